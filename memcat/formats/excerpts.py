"""A stretch of a segment, and the cuts of bytes that its edits come to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from memcat.formats.segment import Segment
from memcat.passages.model import ERASED, ERASED_WORD, Span
from memcat.records import Cut, Part

_ERASED_BYTES = ERASED.encode()  # one for all, as a name can have 100,000 hits


@dataclass(slots=True)
class Excerpt:
    segment: Segment
    span: Span
    edits: Sequence[tuple[int, int, str]]

    @property
    def text(self) -> str:
        return self.segment.text[self.span[0] : self.span[1]].strip()

    def cuts(self, part: Part) -> list[Cut]:
        cuts, style = [], self.segment.style
        for start, end, replacement in self.edits:
            low, high = self.segment.byte_at(start), self.segment.byte_at(end)
            if style == "wide":
                encoded = _fit(replacement, end - start).ljust(end - start).encode("utf-16-le")
            elif style == "binary":
                encoded = _fit(replacement, high - low).ljust(high - low).encode()
            elif part.layout.same_length:
                encoded = _fit(replacement, high - low).encode()
            else:
                encoded = _ERASED_BYTES if replacement == ERASED else replacement.encode()
            cuts.append(Cut(part.field, low, high, encoded))
        return cuts


def _fit(replacement: str, room: int) -> str:
    if len(replacement) <= room:
        return replacement
    if replacement == ERASED and room >= 2:
        return f"[{ERASED_WORD[: room - 2]}]"
    return ERASED_WORD[:room]
