"""Text that no query returns but the files still hold."""

from __future__ import annotations

import re
import zlib
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import BinaryIO, NamedTuple

from memcat.formats.prefilter import WIDE_RUN
from memcat.records import Prefilter
from memcat.sources.sqlite.connect import lenient
from memcat.sources.sqlite.pages import TREE_PAGES, Copy, Pages, number_at
from memcat.sources.sqlite.rows import from_hex, searchable

_CONTEXT = 320  # bytes kept on each side of a trigger or a page border
_CHUNK, _MOST_UNPACKED = 1 << 18, 1 << 24
_UNPRINTABLE = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]+")
# What may be the page number that ends a cell and leads to its overflow.
_LINK = re.compile(rb"\0(?:(?<=[^\0]\0)|(?<=[^\0]\0\0))(?=[\0-\x1f])")
_WORD_PART, _LONG_SPELLING = re.compile(r"[\w\udc80-\udcff]"), 10
_HEX_RUN = re.compile(rb"[0-9a-fA-F]{66,}")  # longer than a hash
_ZSTD = b"\x28\xb5\x2f\xfd"
_COMPRESSED = re.compile(rb"\x1f\x8b\x08|\x78\x9c|" + re.escape(_ZSTD))


class Leftover(NamedTuple):
    place: str  # "free space", "wal", "journal" or "damaged file"
    text: bytes


def _unwrapped(data: bytes) -> Iterator[bytes]:
    """What is left of the compressed, hexadecimal and UTF-16 cells that start in these bytes."""
    yield from (run[::2] for run in WIDE_RUN.findall(data) if len(run) > 8)
    for run in _HEX_RUN.findall(data):
        for start in (0, 1):
            yield from_hex(run[start : len(run) - (len(run) - start) % 2])
    for found in _COMPRESSED.finditer(data):
        yield _unpacked(data[found.start() :])


def _unpacked(data: bytes) -> bytes:
    """The first stream in the data, up to where it ends or was overwritten."""
    import zstandard

    is_zstd = data.startswith(_ZSTD)
    stream = zstandard.ZstdDecompressor().decompressobj() if is_zstd else zlib.decompressobj(47)
    plain = bytearray()
    with suppress(zlib.error, zstandard.ZstdError):
        for at in range(0, len(data), 128):
            plain += stream.decompress(data[at : at + 128])
            if stream.eof or len(plain) > _MOST_UNPACKED:
                break
    return bytes(plain)


class Sweep:
    """One search of a database's dead bytes."""

    def __init__(self, pages: Pages, triggers: Prefilter) -> None:
        self.pages, self.triggers = pages, triggers
        self.live_bytes_fire = False
        spellings = sorted({r"[\W_]{0,3}".join(map(re.escape, w)) for w in triggers.words}, key=len)
        self._spelling = re.compile("|".join(reversed(spellings)) or "(?!)", re.IGNORECASE)
        self._dead_overflow: dict[int, list[Copy]] = defaultdict(list)

    def leftovers(self) -> Iterator[Leftover]:
        pages = self.pages
        for copy in chain(map(pages.in_main_file, pages.free), self._stale(), pages.journaled()):
            if copy.number and pages.read(copy, 1) == b"\0":
                self._dead_overflow[copy.number].append(copy)
        for number, start in pages.free.items():
            if not start and number in pages.newest:
                self._dead_overflow[number].append(pages.newest[number])
        yield from self._in_current_pages()
        for copy in self._stale():
            yield from self._in_old_version(copy, "wal" if copy.file is pages.wal else "free space")
        if pages.journal:
            yield from self._in_file(pages.journal, "journal")
            for copy in pages.journaled():
                for text in self._across_borders(copy, pages.read(copy), 0):
                    yield Leftover("journal", text)

    def everything(self) -> Iterator[Leftover]:
        """All raw bytes, for a database whose structure cannot be trusted."""
        for file in filter(None, (self.pages.main, self.pages.wal, self.pages.journal)):
            yield from self._in_file(file, "damaged file")

    def _stale(self) -> Iterator[Copy]:
        """The versions of pages that are superseded, uncommitted or past the database's end."""
        pages = self.pages
        replaced = (number for number in pages.newest if number <= min(pages.in_main, pages.count))
        yield from map(
            pages.in_main_file, chain(replaced, range(pages.count + 1, pages.in_main + 1))
        )
        for copy in pages.frames():
            if pages.newest.get(copy.number) != copy or copy.number > pages.count:
                yield copy

    def _in_current_pages(self) -> Iterator[Leftover]:
        pages, step = self.pages, max(_CHUNK // self.pages.size, 1)
        for first in range(1, pages.count + 1, step):
            numbers = range(first, min(first + step, pages.count + 1))
            batch = [pages.current(number) for number in numbers]
            fired = self._fires(b"".join(batch))
            self.live_bytes_fire |= fired
            dead = []
            for number, page in zip(numbers, batch, strict=True):
                for start, end in self._dead_ranges(number, page, fired):
                    if end - start > 3 and page.count(0, start, end) < end - start:
                        dead.append(page[start:end])
                        copy = pages.newest.get(number) or pages.in_main_file(number)
                        for text in self._across_borders(copy, page[:end], start):
                            yield Leftover("free space", text)
            yield from (Leftover("free space", text) for text in self._texts(b"\0\0".join(dead)))

    def _dead_ranges(self, number: int, page: bytes, fired: bool) -> Iterator[tuple[int, int]]:
        pages = self.pages
        if number in pages.free:
            yield pages.free[number], len(page)
        elif len(page) < pages.size or pages.is_pointer_map(number):
            return
        elif page[100 if number == 1 else 0] in TREE_PAGES:
            yield from pages.gaps(number, page)
        # Finding where an overflow chain ends means parsing every cell, so it waits for a reason.
        elif fired and not number_at(page, 0) and self._fires(page):
            yield pages.tails.get(number, 0), len(page)

    def _in_old_version(self, copy: Copy, place: str) -> Iterator[Leftover]:
        page = self.pages.read(copy)
        exists = 0 < copy.number <= self.pages.count
        current = self.pages.current(copy.number) if exists else b""
        if page == current:
            return
        unchanged: set[bytes] | None = None
        for text in chain(self._texts(page), self._across_borders(copy, page, 0)):
            # What the current version holds too is reported once, as a row or as free space.
            unchanged = set(self._texts(current)) if unchanged is None else unchanged
            if text not in unchanged:
                yield Leftover(place, text)

    def _in_file(self, file: BinaryIO, place: str) -> Iterator[Leftover]:
        offset = 0
        while chunk := self.pages.read(Copy(0, file, offset), _CHUNK + 2 * _CONTEXT):
            yield from (Leftover(place, text) for text in self._texts(chunk))
            offset += _CHUNK

    def _across_borders(self, copy: Copy, page: bytes, start: int) -> Iterator[bytes]:
        """Text that a dead cell or overflow page began and another dead page carries on."""
        if not self._dead_overflow or not page:
            return
        if not start and not page[0]:
            borders = [(min(len(page), self.pages.usable), number_at(page, 0))]
        else:
            links = (link.start() for link in _LINK.finditer(page, start, len(page.rstrip(b"\0"))))
            borders = [(at, number_at(page, at)) for at in links]
        for border, number in borders:
            for following in self._successors(copy, number):
                before = page[max(start, border - _CONTEXT) : border]
                yield from self._texts(before + self.pages.read(following, 4 + _CONTEXT)[4:])

    def _successors(self, copy: Copy, number: int) -> list[Copy]:
        """The dead versions of a page that may have been written together with this copy."""
        versions = self._dead_overflow.get(number, ())
        if len(versions) <= 3:
            return list(versions)
        logged = sorted(
            (v for v in versions if v.file is not self.pages.main), key=lambda v: v.offset
        )
        at = bisect(logged, copy.offset, key=lambda version: version.offset)
        return [self.pages.in_main_file(number), logged[0], *logged[max(at - 1, 0) : at + 1]]

    def _readings(self, data: bytes) -> Iterator[bytes]:
        yield data
        if self.pages.encoding != "utf-8":
            for shift in (0, 1):  # a cell may start at an odd offset
                yield data[shift:].decode(self.pages.encoding, "replace").encode()

    def _fires(self, data: bytes) -> bool:
        return any(map(self.triggers.fires, self._readings(data)))

    def _texts(self, data: bytes) -> Iterator[bytes]:
        """The printable text around each trigger."""
        for reading in filter(self.triggers.fires, chain(self._readings(data), _unwrapped(data))):
            for start, end in _windows(self.triggers.offsets(reading)):
                runs = _UNPRINTABLE.split(self._set_apart(reading[start:end]))
                yield from filter(self.triggers.fires, runs)

    def _set_apart(self, data: bytes) -> bytes:
        """Cells lie side by side, so a name runs into its neighbours and would be no word.

        A short spelling could be part of a longer word, so it needs a row header that gives a
        text of just its length.
        """
        text = lenient(data)

        def spaced(found: re.Match[str]) -> str:
            start, end = found.span()
            size = len(searchable(found[0]))
            if size < _LONG_SPELLING and chr(13 + 2 * size) not in text[:start]:
                return found[0]
            runs_on = (_WORD_PART.match(text[at : at + 1]) for at in (start - 1, end))
            return found[0].join(" " if glued else "" for glued in runs_on)

        return searchable(self._spelling.sub(spaced, text))


def _windows(offsets: list[int]) -> list[tuple[int, int]]:
    windows: list[tuple[int, int]] = []
    for offset in sorted(offsets):
        start = windows.pop()[0] if windows and offset - _CONTEXT < windows[-1][1] else None
        windows.append((max(offset - _CONTEXT, 0) if start is None else start, offset + _CONTEXT))
    return windows
