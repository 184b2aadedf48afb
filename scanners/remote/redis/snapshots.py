"""The text in a server's files, where a snapshot compresses each longer string with LZF."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from memcat.plugin import file_chunks

_LENGTH = rb"([\x00-\x3f]|[\x40-\x7f].|\x80.{4})"
# A mark, the packed and the plain length, then a first piece that is literal.
_COMPRESSED = re.compile(rb"\xc3(?=" + _LENGTH * 2 + rb"[\x00-\x1f])", re.DOTALL)


def contents(path: Path) -> Iterator[bytes]:
    """A file's bytes, and what its compressed strings hold. Those are found by their look, so
    that no version's layout has to be known."""
    with path.open("rb") as file:
        is_snapshot = file.read(5) in (b"REDIS", b"VALKE")
        for start, chunk in file_chunks(path):
            done = 0
            if is_snapshot:
                for found in _COMPRESSED.finditer(chunk):
                    packed, size = (_length(found[number]) for number in (1, 2))
                    if found.start() < done or packed >= size:
                        continue
                    file.seek(start + found.end(2))
                    if len(plain := _unpacked(file, packed)) == size:
                        yield from (chunk[done : found.start()], plain)
                        done = found.end(2) + packed
            yield chunk[done:]


def _length(data: bytes) -> int:
    return int.from_bytes(bytes([data[0] & 0x3F]) + data[1:])


def _unpacked(file: BinaryIO, packed: int) -> bytes:
    """Empty if the bytes are not LZF."""
    plain, end = bytearray(), file.tell() + packed
    while file.tell() < end and (head := file.read(1)):
        length, high = head[0] >> 5, head[0] & 0x1F
        if not length:
            plain += file.read(high + 1)
            continue
        if length == 7:
            length += int.from_bytes(file.read(1))
        distance, length = (high << 8) + int.from_bytes(file.read(1)) + 1, length + 2
        if distance > len(plain):
            return b""
        earlier = plain[len(plain) - distance : len(plain) - distance + length]
        plain += (earlier * (length // len(earlier) + 1))[:length]
    return bytes(plain)
