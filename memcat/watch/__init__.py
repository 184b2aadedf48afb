"""Keeps watch over a laptop's stores."""
