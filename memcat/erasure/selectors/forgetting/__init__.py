"""Selects what `forget` is given: passages, notes and conversations."""
