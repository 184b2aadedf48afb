"""Compression and wide encodings: layers that come off before a search and go back on after."""

from __future__ import annotations

import codecs
import io
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Any

from memcat.formats import limits
from memcat.formats.limits import CHUNK, damaged, too_large
from memcat.system.user_files import open_descriptor, open_file

_MAGIC = {
    b"\x1f\x8b\x08": "gzip",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"\x50\x2a\x4d\x18": "zstd",  # starts with a skippable frame
    b"\xfd7zXZ\x00": "xz",
    b"\x78\x9c": "zlib",
    b"\x78\x01": "zlib",
    b"\x78\xda": "zlib",
    b"PK\x03\x04": "zip",
    b"\xff\xfe\x00\x00": "utf-32-le",
    b"\x00\x00\xfe\xff": "utf-32-be",
    b"\xff\xfe": "utf-16-le",
    b"\xfe\xff": "utf-16-be",
}
_MAGICS = tuple(_MAGIC)
_ZLIB_WINDOWS = {"gzip": 31, "zlib": 15}
SMALL_FILE = 32 << 10
_HEAD = 4096  # enough to tell any format
# The high bytes of Latin, Greek, Cyrillic, Hebrew and Arabic letters, and of punctuation.
_HIGH_BYTES = bytes(range(7)) + b"\x1e\x20"


def wrapper_of(head: bytes) -> str | None:
    if head.startswith(_MAGICS):
        return next(name for magic, name in _MAGIC.items() if head.startswith(magic))
    if head.startswith(b"BZh") and head[4:10] == b"1AY&SY":
        return "bzip2"
    sample = head[:256]
    if sample.startswith(b"x^") and _inflates(sample):  # text may start so too
        return "zlib"
    return _unmarked_utf16(sample) if len(sample) >= 8 and 0 in sample else None


def _inflates(sample: bytes) -> bool:
    with suppress(UnicodeError):
        codecs.getincrementaldecoder("utf-8")().decode(sample)
        return False
    try:
        return bool(zlib.decompressobj().decompress(sample))
    except zlib.error:
        return False


def _unmarked_utf16(sample: bytes) -> str | None:
    """Without a byte-order mark, every other byte gives it away."""
    even, odd = sample[0::2], sample[1::2]
    for name, low, high in (("utf-16-le", even, odd), ("utf-16-be", odd, even)):
        is_alphabetic = 0 in high and not high.translate(None, _HIGH_BYTES)
        if low.count(0) <= len(low) // 32 and (is_alphabetic or high.count(0) > len(high) // 2):
            return name
    return None


def is_wrapped(head: bytes) -> bool:
    return wrapper_of(head) is not None


@dataclass
class Unwrapped:
    chunks: Iterator[bytes]
    head: bytes
    wrappers: list[str]  # outermost first

    @property
    def editable(self) -> bool:
        return "zip" not in self.wrappers

    def reader(self) -> io.BufferedReader[Any]:
        return io.BufferedReader(_ChunkReader(self.chunks), CHUNK)


def open_content(content: bytes | str | Path) -> IO[bytes]:
    if isinstance(content, bytes):
        return io.BytesIO(content)
    return open_file(content, buffering=0)


def read_head(path: str | Path, size: int) -> bytes:
    """A file's first bytes, as they are. For thousands of files, this spares most of the time."""
    descriptor = open_descriptor(path)
    try:
        return os.read(descriptor, size)
    finally:
        os.close(descriptor)


def read_if_plain_and_small(path: str | Path) -> bytes | None:
    """None if the file needs `unwrapped`, whose buffers cost more than all of a small file."""
    descriptor = open_descriptor(path)
    try:
        data = os.read(descriptor, SMALL_FILE)
        is_whole = not os.read(descriptor, 1)
    finally:
        os.close(descriptor)
    return data if is_whole and not is_wrapped(data) else None


@contextmanager
def unwrapped(content: bytes | Path, *, transcoded: bool = True) -> Iterator[Unwrapped]:
    with open_content(content) as raw:
        yield unwrap(raw, transcoded=transcoded)


def unwrap(raw: IO[bytes], *, transcoded: bool = True) -> Unwrapped:
    """The plain bytes of a stream. Its chunks raise `Unreadable` where they cannot go on."""
    chunks: Iterator[bytes] = iter(lambda: raw.read(CHUNK), b"")
    wrappers: list[str] = []
    while True:
        head = next(chunks, b"")
        chunks = chain([head], chunks)
        wrapper = None if wrappers and wrappers[-1].startswith("utf") else wrapper_of(head)
        if wrapper and wrapper.startswith("utf") and not transcoded:
            wrapper = None
        if wrapper is None:
            return Unwrapped(chunks, head, wrappers)
        if len(wrappers) == limits.MAX_WRAPPERS:
            raise too_large(f"is packed more than {limits.MAX_WRAPPERS} layers deep")
        if wrapper == "zip" and wrappers:
            raise too_large("is an archive inside a compressed file")
        inner = _zip_members(raw) if wrapper == "zip" else _unpack(wrapper, chunks)
        chunks = _with_full_head(_guarded(wrapper, inner, raw))
        wrappers.append(wrapper)


def wrap(chunks: Iterable[bytes], wrappers: list[str]) -> Iterable[bytes]:
    for wrapper in reversed(wrappers):
        if wrapper.startswith("utf"):
            chunks = _transcode(chunks, "utf-8", wrapper)
        else:
            chunks = _pack(_compressor(wrapper), chunks)
    return chunks


def _guarded(wrapper: str, chunks: Iterator[bytes], raw: IO[bytes]) -> Iterator[bytes]:
    produced = 0
    try:
        for chunk in chunks:
            produced += len(chunk)
            if produced > limits.FREE_EXPANSION and produced > limits.MAX_EXPANSION * raw.tell():
                raise too_large(f"unpacks to over {limits.MAX_EXPANSION} times its size")
            if chunk:
                yield chunk
    except limits.Unreadable:
        raise
    except Exception as error:  # each library has errors of its own
        raise damaged(wrapper) from error


def _with_full_head(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """A stream's first frame may be too short to tell what is inside."""
    head = b""
    try:
        while len(head) < _HEAD and (chunk := next(chunks, b"")):
            head += chunk
    except limits.Unreadable:
        if head:
            yield head
        raise
    if head:
        yield head
    yield from chunks


def _unpack(wrapper: str, chunks: Iterator[bytes]) -> Iterator[bytes]:
    if wrapper.startswith("utf"):
        return _transcode(chunks, wrapper, "utf-8")
    if wrapper in _ZLIB_WINDOWS:
        return _inflate(chunks, _ZLIB_WINDOWS[wrapper])
    if wrapper == "zstd":
        from memcat.formats.zstd import decompress

        return decompress(chunks)
    import bz2
    import lzma

    packed = io.BufferedReader(_ChunkReader(chunks))
    stream = (bz2.BZ2File if wrapper == "bzip2" else lzma.LZMAFile)(packed)
    return iter(lambda: stream.read1(CHUNK), b"")


def _inflate(chunks: Iterator[bytes], window: int) -> Iterator[bytes]:
    member = zlib.decompressobj(window)
    for data in chunks:
        while data:
            if member.eof:
                if not (data := data.lstrip(b"\0")):
                    break
                member = zlib.decompressobj(window)
            yield member.decompress(data, CHUNK)
            data = member.unused_data if member.eof else member.unconsumed_tail
    yield member.flush()
    if not member.eof:
        raise EOFError


def _zip_members(raw: IO[bytes]) -> Iterator[bytes]:
    import zipfile

    with zipfile.ZipFile(raw) as archive:
        for member in archive.infolist():
            yield f"\n{member.filename}\n".encode()
            with archive.open(member) as stream:
                if wrapper_of(stream.read(16)) == "zip":
                    raise too_large("is an archive inside an archive")
                stream.seek(0)
                yield from unwrap(stream).chunks


def _transcode(chunks: Iterable[bytes], source: str, target: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(source)("surrogatepass")
    for chunk in chunks:
        yield decoder.decode(chunk).encode(target, "surrogatepass")
    yield decoder.decode(b"", final=True).encode(target, "surrogatepass")


def _compressor(wrapper: str) -> Any:
    if wrapper in _ZLIB_WINDOWS:
        return zlib.compressobj(wbits=_ZLIB_WINDOWS[wrapper])
    if wrapper == "zstd":
        import zstandard

        return zstandard.ZstdCompressor().compressobj()
    import bz2
    import lzma

    return bz2.BZ2Compressor() if wrapper == "bzip2" else lzma.LZMACompressor()


def _pack(compressor: Any, chunks: Iterable[bytes]) -> Iterator[bytes]:
    for chunk in chunks:
        yield compressor.compress(chunk)
    yield compressor.flush()


class _ChunkReader(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._rest:
            self._rest = memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size] = self._rest[:size]
        self._rest = self._rest[size:]
        return size
