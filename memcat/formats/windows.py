"""Cuts content that is too long to decode whole into stretches around its triggers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from memcat.formats.limits import MEBIBYTE

MARGIN = 32 << 10
_SAFE_BORDERS = (
    re.compile(rb"\n|\\n"),
    re.compile(rb" "),
    # No blank at all: between two characters, and outside any escape.
    re.compile(rb"(?<=[^\\]{6})(?![\x80-\xbf])|(?<!\\)(?=\\(?!u[dD][c-fC-F]))"),
)
_CLEARANCE = 256  # between a border and the nearest trigger, so that no name is split


def windows(offsets: Sequence[int]) -> Iterator[tuple[int, int, int, int]]:
    """Stretches that do not overlap, as (start, first trigger, last trigger, end)."""
    start, first = max(0, offsets[0] - MARGIN), offsets[0]
    for last, following in pairwise(offsets):
        gap, size = following - last, last - first
        if gap > 2 * MARGIN or (size > MEBIBYTE and gap > 2 * _CLEARANCE):
            margin = min(MARGIN, gap // 2)
            yield start, first, last, last + margin
            start, first = following - margin, following
    yield start, first, offsets[-1], offsets[-1] + MARGIN


def border(data: bytes | bytearray, low: int, high: int, *, latest: bool) -> int:
    """A place in `data[low:high]` where it can be split, as far from the triggers as possible."""
    low, high = (
        (min(low + _CLEARANCE, high), high) if latest else (low, max(low, high - _CLEARANCE))
    )
    for pattern in _SAFE_BORDERS:
        places = (found.end() for found in pattern.finditer(data, low, high))
        if (place := max(places, default=None) if latest else next(places, None)) is not None:
            return place
    return high if latest else low
