"""The file format (https://sqlite.org/fileformat.html), as far as it tells live bytes from dead."""

from __future__ import annotations

import os
import struct
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, NamedTuple

MAGIC = b"SQLite format 3\0"
INDEX_INTERIOR, TABLE_INTERIOR, INDEX_LEAF, TABLE_LEAF = TREE_PAGES = (2, 5, 10, 13)
_WAL_HEADER, _FRAME_HEADER, _JOURNAL_SECTOR = 32, 24, 512
_JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")
_ENCODINGS = {2: "utf-16-le", 3: "utf-16-be"}


def is_sqlite(head: bytes) -> bool:
    return head.startswith(MAGIC)


def sidecar(path: Path, suffix: str) -> Path:
    """SQLite keeps `-wal`, `-shm` and `-journal` beside the file that a link points to."""
    return Path((os.path.realpath(path) if os.path.islink(path) else str(path)) + suffix)


def varint(data: bytes, at: int) -> tuple[int, int]:
    """A number, and the offset after it."""
    value = 0
    for index in range(at, at + 8):
        byte = data[index]
        value = value << 7 | byte & 0x7F
        if byte < 0x80:
            return value, index + 1
    return value << 8 | data[at + 8], at + 9


def number_at(data: bytes, at: int, size: int = 4) -> int:
    return int.from_bytes(data[at : at + size], "big")


class Copy(NamedTuple):
    """Where one version of a page lies."""

    number: int
    file: BinaryIO
    offset: int


def _checksum(data: bytes, order: str, sums: tuple[int, int]) -> tuple[int, int]:
    first, second = sums
    for even, odd in struct.iter_unpack(f"{order}II", data):
        first = (first + even + second) & 0xFFFFFFFF
        second = (second + odd + first) & 0xFFFFFFFF
    return first, second


def committed_frames(wal: BinaryIO) -> Iterator[list[Copy]]:
    """The pages of each transaction that SQLite would accept, oldest first."""
    wal.seek(0)
    header = wal.read(_WAL_HEADER)
    if len(header) < _WAL_HEADER or number_at(header, 0) | 1 != 0x377F0683:
        return
    order, page_size = ">" if header[3] & 1 else "<", number_at(header, 8)
    sums = _checksum(header[:24], order, (0, 0))
    if sums != struct.unpack(">II", header[24:]) or not _is_page_size(page_size):
        return
    pending, size = [], _FRAME_HEADER + page_size
    while len(frame := wal.read(size)) == size and frame[8:16] == header[16:24]:
        sums = _checksum(frame[:8] + frame[_FRAME_HEADER:], order, sums)
        if sums != struct.unpack(">II", frame[16:24]):
            return
        pending.append(Copy(number_at(frame, 0), wal, wal.tell() - page_size))
        if number_at(frame, 4):
            yield pending
            pending = []


def _is_page_size(size: int) -> bool:
    return 512 <= size <= 65536 and size.bit_count() == 1


def size_of(file: BinaryIO) -> int:
    return os.fstat(file.fileno()).st_size


class Pages:
    """A database's files, with the WAL laid over the main one as SQLite sees it.

    Closing any handle on a file drops the process's POSIX locks on it, so the stack must outlive
    every connection to the database.
    """

    def __init__(self, path: Path, stack: ExitStack) -> None:
        def beside(suffix: str) -> BinaryIO | None:
            file = sidecar(path, suffix)
            try:
                return stack.enter_context(file.open("rb")) if file.is_file() else None
            except FileNotFoundError:  # its writer has just finished
                return None

        self.main: BinaryIO = stack.enter_context(path.open("rb"))
        self.wal, self.journal = beside("-wal"), beside("-journal")
        size = number_at(self.main.read(18), 16, 2)
        self.size = 65536 if size == 1 else size if _is_page_size(size) else 4096
        transactions = committed_frames(self.wal) if self.wal else ()
        self.newest = {copy.number: copy for frames in transactions for copy in frames}
        header = self.current(1).ljust(100, b"\0")
        self.usable = self.size - header[20]
        self.encoding = _ENCODINGS.get(number_at(header, 56), "utf-8")
        self.in_main = -(-size_of(self.main) // self.size)
        present = max([self.in_main, *self.newest])
        stated = number_at(header, 28) if header[24:28] == header[92:96] else 0
        self.count = min(stated or present, present)
        self._first_trunk = number_at(header, 32)
        self._has_pointer_maps = bool(number_at(header, 52))

    def read(self, copy: Copy, size: int | None = None) -> bytes:
        copy.file.seek(copy.offset)
        return copy.file.read(size or self.size)

    def in_main_file(self, number: int) -> Copy:
        return Copy(number, self.main, (number - 1) * self.size)

    def current(self, number: int) -> bytes:
        return self.read(self.newest.get(number) or self.in_main_file(number))

    def frames(self) -> Iterator[Copy]:
        """Every page in the WAL: current, superseded, rolled back or from an earlier round."""
        return self._numbered(self.wal, _WAL_HEADER, _FRAME_HEADER, 0)

    def journaled(self) -> Iterator[Copy]:
        return self._numbered(self.journal, _JOURNAL_SECTOR, 4, 4)

    def is_mid_write(self) -> bool:
        """Whether the journal waits to be rolled back. A spent one has lost its header."""
        return self.journal is not None and self.read(Copy(0, self.journal, 0), 8) == _JOURNAL_MAGIC

    def _numbered(self, file: BinaryIO | None, start: int, lead: int, trail: int) -> Iterator[Copy]:
        if file:
            for offset in range(start, size_of(file), lead + self.size + trail):
                file.seek(offset)
                yield Copy(number_at(file.read(4), 0), file, offset + lead)

    @cached_property
    def free(self) -> dict[int, int]:
        """Each free page, with the offset where its old content starts."""
        pages: dict[int, int] = {}
        trunk = self._first_trunk
        while 0 < trunk <= self.count and trunk not in pages:
            page = self.current(trunk)
            end = min(8 + 4 * number_at(page, 4), len(page))
            pages.update({number_at(page, at): 0 for at in range(8, end, 4)})
            pages[trunk] = end
            trunk = number_at(page, 0)
        return pages

    def is_pointer_map(self, number: int) -> bool:
        return self._has_pointer_maps and (number - 2) % (self.usable // 5 + 1) == 0

    def gaps(self, number: int, page: bytes) -> Iterator[tuple[int, int]]:
        """The unallocated space and the free blocks of a tree page."""
        top = 100 if number == 1 else 0
        kind, block, cells, content = struct.unpack_from(">BHHH", page, top)
        yield top + (8 if kind >= INDEX_LEAF else 12) + 2 * cells, content or 65536
        while block:
            following = number_at(page, block, 2)
            yield block + 4, block + number_at(page, block + 2, 2)
            block = following if following > block else 0

    @cached_property
    def tails(self) -> dict[int, int]:
        """The last page of each overflow chain, with the offset where its payload ends."""
        tails, room = {}, self.usable - 4
        for number in range(1, self.count + 1):
            if number in self.free or self.is_pointer_map(number):
                continue
            for link, spilled in self._overflows(number, self.current(number)):
                while spilled > room and 0 < link <= self.count:
                    link, spilled = number_at(self.current(link), 0), spilled - room
                tails[link] = 4 + spilled
        return tails

    def _overflows(self, number: int, page: bytes) -> Iterator[tuple[int, int]]:
        """For each cell that does not fit its page: its first overflow page, and the bytes left."""
        top = 100 if number == 1 else 0
        most = (self.usable - 12) * 64 // 255 - 23
        least = (self.usable - 12) * 32 // 255 - 23
        try:
            kind = page[top]
            if kind not in (TABLE_LEAF, INDEX_LEAF, INDEX_INTERIOR):
                return
            most = self.usable - 35 if kind == TABLE_LEAF else most
            child = 4 if kind == INDEX_INTERIOR else 0
            for cell in struct.unpack_from(
                f">{number_at(page, top + 3, 2)}H", page, top + 8 + child
            ):
                payload, at = varint(page, cell + child)
                if most < payload <= self.count * self.size:
                    at = varint(page, at)[1] if kind == TABLE_LEAF else at
                    local = least + (payload - least) % (self.usable - 4)
                    local = local if local <= most else least
                    yield number_at(page, at + local), payload - local
        except (IndexError, struct.error):
            return  # damaged, or being rewritten; its chains then count as dead
