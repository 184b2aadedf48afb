"""Reads an agent's source for memory that it keeps locally, and would lose in a container."""

from .tree import audit_code

__all__ = ["audit_code"]
