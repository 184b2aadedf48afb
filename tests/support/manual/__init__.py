"""Reads the pages of the manual, and replays their examples."""
