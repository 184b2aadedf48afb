"""Streaming zstd that notices a cut-off file, which the library's own reader does not."""

from __future__ import annotations

from collections.abc import Iterator

import zstandard

# A block of four bytes can unpack to 128 KiB, and the library takes no limit on its output.
# So the feed starts small, and grows only while the output stays modest.
_SMALLEST_FEED, _LARGEST_FEED, _MODEST_OUTPUT = 256, 32 << 10, 256 << 10


def decompress(chunks: Iterator[bytes]) -> Iterator[bytes]:
    decompressor = zstandard.ZstdDecompressor()
    frame = decompressor.decompressobj()
    feed = 4 * _SMALLEST_FEED
    for chunk in chunks:
        position = 0
        while position < len(chunk):
            if frame.eof:
                frame = decompressor.decompressobj()
            piece = chunk[position : position + feed]
            plain = frame.decompress(piece)
            position += len(piece) - len(frame.unused_data)
            if len(plain) > 4 * _MODEST_OUTPUT:
                feed = _SMALLEST_FEED
            elif len(plain) < _MODEST_OUTPUT:
                feed = min(2 * feed, _LARGEST_FEED)
            yield plain
    if not frame.eof:
        raise EOFError
