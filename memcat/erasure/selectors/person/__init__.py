"""Selects all about a person. `selector` is the way in."""
