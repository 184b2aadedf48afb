"""Signed receipts, and their pages."""
