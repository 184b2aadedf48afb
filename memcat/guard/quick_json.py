"""Parses JSON without importing `json`, which brings in `re` and costs most of a Python start."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Settings:
    strict = False
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def parse_object(data: bytes) -> dict[str, Any]:
    """Raises `ValueError` for anything but a JSON object."""
    text = data.decode("utf-8", "replace").lstrip("\ufeff \t\r\n")
    try:
        from _json import make_scanner

        value = make_scanner(_Settings)(text, 0)[0]  # type: ignore[arg-type]
    except Exception:  # bad input, or a Python without that accelerator
        import json

        value = json.loads(text)
    if not isinstance(value, dict):
        raise ValueError("it is not a JSON object")
    return value
