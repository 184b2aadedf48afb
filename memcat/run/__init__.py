"""Runs an agent whose memory lives on object storage, so that it outlives the container."""
