"""Checks on the stores and on the source of an agent, one file a check."""
