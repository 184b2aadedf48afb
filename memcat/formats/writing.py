"""Applies cuts to a stream. Every other byte stays as it is."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from memcat.formats.wrappers import open_content, unwrap, wrap
from memcat.records import Cut, Part, SourceError


def rewrite(part: Part, cuts: Sequence[Cut]) -> bytes:
    """A part's content after those of the cuts that are in its field."""
    with open_content(part.content) as raw:
        return b"".join(rewritten(part, raw, cuts))


def rewritten(part: Part, raw: IO[bytes], cuts: Sequence[Cut]) -> Iterable[bytes]:
    plain = unwrap(raw)
    return wrap(edited(part, plain.chunks, cuts), plain.wrappers)


def edited(part: Part, plain: Iterator[bytes], cuts: Sequence[Cut]) -> Iterator[bytes]:
    pieces = _spliced(plain, merge(cut for cut in cuts if cut.field == part.field))
    return _padded(pieces) if part.layout.same_length else (piece for piece, _ in pieces)


def merge(cuts: Iterable[Cut]) -> list[Cut]:
    """Sorted cuts that do not overlap. One that covers another absorbs it."""
    merged: list[Cut] = []
    for cut in sorted(cuts, key=lambda cut: (cut.field, cut.start, -cut.end, cut.replacement)):
        last = merged[-1] if merged else None
        if last is None or last.field != cut.field or last.end <= cut.start:
            merged.append(cut)
        elif cut.end > last.end:
            replacement = last.replacement
            if len(replacement) == last.end - last.start:  # an overwrite must keep its length
                replacement = replacement.ljust(cut.end - last.start)
            merged[-1] = Cut(last.field, last.start, cut.end, replacement)
    return merged


def _spliced(chunks: Iterator[bytes], cuts: list[Cut]) -> Iterator[tuple[bytes, int]]:
    """Each piece of the result, with the number of bytes by which it is shorter than before."""
    pending = iter(cuts)
    cut = next(pending, None)
    start = copied = 0
    for chunk in chunks:
        end = start + len(chunk)
        while cut and cut.start < end:
            yield chunk[max(0, copied - start) : cut.start - start], 0
            yield cut.replacement, cut.end - cut.start - len(cut.replacement)
            copied, cut = cut.end, next(pending, None)
        yield chunk[max(0, copied - start) :], 0
        start = end
    if cut or copied > start:
        reason = "It became shorter after it was searched."
        raise SourceError("changed", reason, "Run the purge again.", retryable=True)


def _padded(pieces: Iterator[tuple[bytes, int]]) -> Iterator[bytes]:
    """Make up for what each line lost with blanks at its end, so later offsets still hold."""
    owed = 0
    for piece, lost in pieces:
        if owed > 0 and (newline := piece.find(b"\n")) >= 0:
            newline -= piece[:newline].endswith(b"\r")
            piece, owed = piece[:newline] + b" " * owed + piece[newline:], 0
        owed += lost
        yield piece
    yield b" " * owed
