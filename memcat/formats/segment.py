"""Decoded text that remembers which bytes it came from, so an edit touches only those."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Style = Literal[
    "note",  # Markdown: passages are removed
    "prose",  # a conversation, log or cell: sentences are replaced
    "code",  # a script or settings, which must keep its syntax
    "identifier",  # a key or a name: only the identifier goes
    "number",  # a JSON number, which must stay one
    "binary",  # the identifier is overwritten, byte for byte
    "wide",  # the same, in UTF-16
    "fixed",  # the agent needs it as it is
    "archive",  # inside a zip file, which cannot be edited
]


@dataclass(slots=True)
class Segment:
    text: str
    style: Style
    byte_at: Callable[[int], int]  # from a position in `text` to one in the unwrapped part
    line: int  # where it starts
    path: str = ""  # of JSON keys
    spans_lines: bool = True  # a newline in `text` is one in the file
    # Only where JSON is read by string: the JSON text around this one, and its span there.
    surroundings: Callable[[], tuple[Segment, int, int]] | None = None
    is_json: bool = False  # a piece of data with its brackets and quotes, which must stay valid
    _counted: tuple[int, int] = (0, 0)

    def line_at(self, position: int) -> int:
        if not self.spans_lines:
            return self.line
        start, lines = self._counted if self._counted[0] <= position else (0, 0)
        self._counted = (position, lines + self.text.count("\n", start, position))
        return self.line + self._counted[1]


def decode(data: bytes | bytearray) -> str:
    """UTF-8, with any other byte kept as a stand-in character that encodes back to it."""
    return data.decode("utf-8", "surrogateescape")


def byte_positions(text: str, base: int) -> Callable[[int], int]:
    """Maps positions in what `decode` gave to positions in its bytes, which start at `base`."""
    if text.isascii():
        return base.__add__
    last, byte = 0, base

    def byte_at(position: int) -> int:
        # Calls come in order, so measuring from the previous one keeps many cuts linear.
        nonlocal last, byte
        low, high = sorted((last, position))
        size = len(text[low:high].encode("utf-8", "surrogateescape"))
        last, byte = position, byte + (size if position >= last else -size)
        return byte

    return byte_at


def plain_segment(data: bytes | bytearray, base: int, line: int, style: Style) -> Segment:
    text = decode(data)
    return Segment(text, style, byte_positions(text, base), line)
