"""Triggers over raw bytes, and the engines that run them."""
