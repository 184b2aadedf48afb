"""Finds fingerprinted passages in one part of a record, with little of it in memory at a time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Generator, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from memcat.erasure.review.places import LONGEST_LINE, Marks, Print
from memcat.formats.limits import MEBIBYTE
from memcat.formats.wrappers import unwrapped
from memcat.records import Part

SHORTEST_DISTINCT = 16  # bytes; anything shorter is known only by its whole line
_WINDOW = 8 * MEBIBYTE


class Seen(NamedTuple):
    offset: int
    passage: bytes
    line: int
    is_same_line: bool


@dataclass
class _Window:
    """It answers for passages that start in `own`. Its `data` goes on to both sides."""

    own: range
    start: int  # of `data`, in the part
    data: bytes
    first_line: int
    marks: Marks

    def seen_at(self, sought: Print, offset: int) -> Seen | None:
        start, end = offset - self.start, offset - self.start + sought.size
        if self.marks.digest(passage := self.data[start:end]) != sought.digest:
            return None
        line = self.first_line + self.data.count(b"\n", 0, start)
        return Seen(offset, passage, line, self.marks.line(self.data, start, end) == sought.line)

    def search(self, sought: Print) -> Iterator[Seen]:
        sketch, position = sought.sketch.encode(), self.own.start - self.start
        while (position := self._sketch.find(sketch, position)) >= 0:
            if self.start + position not in self.own:
                return
            if seen := self.seen_at(sought, self.start + position):
                yield seen
            position += 1

    def count(self, passage: bytes) -> int:
        start, stop = self.own.start - self.start, self.own.stop - self.start
        return self.data.count(passage, start, stop + len(passage) - 1)

    @cached_property
    def _sketch(self) -> bytes:
        return self.marks.sketch(self.data)


class PartSearch:
    """A small part is read once. A large one is read again for each search through it."""

    def __init__(self, part: Part, marks: Marks, longest_passage: int) -> None:
        self.part, self._marks = part, marks
        self._margin = longest_passage + LONGEST_LINE + 1
        self._shift = 0  # passages come in order, and an edit moves all that follow it alike
        self._ahead = self._read()
        self._window = next(self._ahead)
        self._is_small = len(self._window.own) < _WINDOW

    def find(self, sought: Print) -> list[Seen]:
        """Where the passage may be."""
        expected = self._seen_at(sought, sought.offset + self._shift)
        if expected and expected.is_same_line:
            return [expected]
        found = [seen for window in self._windows() for seen in window.search(sought)]
        if len(found) == 1:
            self._shift = found[0].offset - sought.offset
        if unchanged := [seen for seen in found if seen.is_same_line]:
            return unchanged
        return found if len(found) == 1 and sought.size >= SHORTEST_DISTINCT else []

    def copies(self, passages: Collection[bytes]) -> Counter[bytes]:
        copies = Counter[bytes]()
        for window in self._windows() if passages else ():
            copies.update({passage: window.count(passage) for passage in passages})
        return copies

    def close(self) -> None:
        self._ahead.close()

    def _seen_at(self, sought: Print, offset: int) -> Seen | None:
        if 0 <= offset < self._window.own.start:
            self._ahead.close()
            self._ahead = self._read()
            self._window = next(self._ahead)
        while offset >= self._window.own.stop and (window := next(self._ahead, None)):
            self._window = window
        return self._window.seen_at(sought, offset) if offset in self._window.own else None

    def _windows(self) -> Iterator[_Window]:
        return iter([self._window]) if self._is_small else self._read()

    def _read(self) -> Generator[_Window, None, None]:
        data, start, own, line = bytearray(), 0, 0, 1
        with unwrapped(self.part.content) as plain:
            for chunk in plain.chunks:
                data += chunk
                while start + len(data) >= own + _WINDOW + self._margin:
                    yield _Window(range(own, own + _WINDOW), start, bytes(data), line, self._marks)
                    own += _WINDOW
                    done = max(own - self._margin - start, 0)
                    start, line = start + done, line + data.count(b"\n", 0, done)
                    del data[:done]
        yield _Window(range(own, start + len(data)), start, bytes(data), line, self._marks)
