"""The text in a protobuf message. In its raw bytes, a word runs into the length before it."""

from __future__ import annotations

from collections.abc import Iterator

_FIXED_SIZES = {1: 8, 5: 4}
_DEEPEST = 24


def protobuf_strings(data: bytes, depth: int = 0) -> Iterator[bytes]:
    """The innermost fields, or the data itself if it is no message."""
    try:
        fields = list(_fields(data)) if depth < _DEEPEST else []
    except (IndexError, KeyError):
        fields = []
    # Plain text can happen to parse as a message, which would drop some of its letters.
    if not fields or all(byte >= 0x20 for byte in data):
        yield data
    for field in fields:
        yield from protobuf_strings(field, depth + 1)


def _fields(data: bytes) -> Iterator[bytes]:
    at = 0
    while at < len(data):
        tag, at = _varint(data, at)
        if tag & 7 == 0:
            _, at = _varint(data, at)
        elif tag & 7 == 2:
            size, at = _varint(data, at)
            yield data[at : at + size]
            at += size
        else:
            at += _FIXED_SIZES[tag & 7]
    if at > len(data):
        raise IndexError


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for shift in range(0, 70, 7):
        value, at = value | (data[at] & 0x7F) << shift, at + 1
        if data[at - 1] < 0x80:
            return value, at
    raise IndexError
