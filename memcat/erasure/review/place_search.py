"""Finds fingerprinted passages in one part of a record, with little of it in memory at a time."""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from memcat.erasure.review.places import LONGEST_LINE, SKETCH, Marks, Print
from memcat.formats.limits import MEBIBYTE
from memcat.formats.wrappers import unwrapped
from memcat.records import Part

SHORTEST_DISTINCT = 16  # bytes; anything shorter is known only by its whole line
_WINDOW, _BLOCK = 8 * MEBIBYTE, 16 << 10
_FEW = 16  # sketches; to sort out more at once is quicker than to look for each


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
        block = start // _BLOCK
        line = self._first_lines[block] + self.data.count(b"\n", block * _BLOCK, start)
        return Seen(offset, passage, line, self.marks.line(self.data, start, end) == sought.line)

    def search(self, by_sketch: Mapping[str, Sequence[Print]]) -> Iterator[tuple[Print, Seen]]:
        """Many passages may begin alike, and then share the work."""
        for sketch in self._likely(by_sketch):
            by_digest = defaultdict(list)
            for each in by_sketch[sketch]:
                by_digest[each.digest].append(each)
            for at, digest in self._candidates(sketch, {each.size for each in by_sketch[sketch]}):
                for sought in by_digest.get(digest, ()):
                    if seen := self.seen_at(sought, self.start + at):
                        yield sought, seen

    def count(self, passage: bytes) -> int:
        start, stop = self.own.start - self.start, self.own.stop - self.start
        return self.data.count(passage, start, stop + len(passage) - 1)

    def _candidates(self, sketch: str, sizes: Collection[int]) -> Iterator[tuple[int, str]]:
        """Where it fits, with the digest of each size. A short one fits the same bytes often."""
        is_short = len(sketch) < SHORTEST_DISTINCT
        digest = lru_cache(1 << 15)(self.marks.digest) if is_short else self.marks.digest
        bits, own = sketch.encode(), range(self.own.start - self.start, self.own.stop - self.start)
        at = own.start - 1
        while (at := self._sketch.find(bits, at + 1)) in own:
            for size in sizes:
                yield at, digest(self.data[at : at + size])

    def _likely(self, sketches: Collection[str]) -> Collection[str]:
        """A whole sketch is 32 bits, so it is among the numbers that the window's bits make."""
        if len(sketches) <= _FEW or not self.data:
            return sketches
        whole = {int(each, 2) for each in sketches if len(each) == SKETCH}
        bits, size, present = int(self._sketch, 2), 4 * (len(self.data) // SKETCH + 1), set()
        for shift in range(SKETCH):
            numbers = memoryview((bits >> shift).to_bytes(size, sys.byteorder)).cast("I")
            present |= whole.intersection(numbers)
        return [each for each in sketches if len(each) < SKETCH or int(each, 2) in present]

    @cached_property
    def _first_lines(self) -> list[int]:
        """Of each block."""
        starts = range(0, len(self.data), _BLOCK)
        counts = (self.data.count(b"\n", start, start + _BLOCK) for start in starts)
        return list(accumulate(counts, initial=self.first_line))

    @cached_property
    def _sketch(self) -> bytes:
        return self.marks.sketch(self.data)


class PartSearch:
    """`prints` are all that it will be asked for, so that one pass can look for them all."""

    def __init__(self, part: Part, marks: Marks, prints: Collection[Print]) -> None:
        self.part, self._marks = part, marks
        self._prints = {(each.digest, each.line): each for each in prints}
        self._margin = max((each.size for each in prints), default=0) + LONGEST_LINE + 1
        self._shift = 0  # passages come in order, and an edit moves all that follow it alike
        self._ahead = self._read()
        self._window = next(self._ahead)
        self._is_small = len(self._window.own) < _WINDOW

    def find(self, forms: Sequence[Print]) -> list[tuple[Print, Seen]]:
        """Where a passage may be, in any of its forms."""
        expected = ((each, self._seen_at(each, each.offset + self._shift)) for each in forms)
        in_place = [(each, seen) for each, seen in expected if seen and seen.is_same_line]
        return in_place or [(each, seen) for each in forms for seen in self._elsewhere(each)]

    def copies(self, passages: Collection[bytes]) -> Counter[bytes]:
        copies = Counter[bytes]()
        if passages:
            for window in self._windows():
                copies.update({passage: window.count(passage) for passage in passages})
        return copies

    def close(self) -> None:
        self._ahead.close()

    def _elsewhere(self, sought: Print) -> list[Seen]:
        found = self._anywhere[sought.digest, sought.line]
        if len(found) == 1:
            self._shift = found[0].offset - sought.offset
        if unchanged := [seen for seen in found if seen.is_same_line]:
            return unchanged
        return found if len(found) == 1 and sought.size >= SHORTEST_DISTINCT else []

    @cached_property
    def _anywhere(self) -> dict[tuple[str, str], list[Seen]]:
        found: dict[tuple[str, str], list[Seen]] = {key: [] for key in self._prints}
        by_sketch = defaultdict(list)
        for each in self._prints.values():
            by_sketch[each.sketch].append(each)
        for window in self._windows():
            for sought, seen in window.search(by_sketch):
                found[sought.digest, sought.line].append(seen)
        return found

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
