"""Records of stores that have no fixed schema, and the text that their files keep of old ones."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from memcat.model import epoch
from memcat.records import Hint, Part, Record, Source
from memcat.sources.sqlite.rows import wanted_rows

_TIMES = ("updated_at", "updatedAt", "created_at", "createdAt", "timestamp")
_PRINTABLE = re.compile(rb"[^\x00-\x1f\x7f]{4,}")
_CHUNK, _OVERLAP = 1 << 20, 1 << 10


def time_in(fields: Mapping[str, Any]) -> float | None:
    """When a record last changed, if a field of one of the usual names says so."""
    for value in filter(None, map(fields.get, _TIMES)):
        is_number = isinstance(value, str) and value.replace(".", "", 1).isdecimal()
        if seconds := epoch(float(value) if is_number else value):
            return seconds
    return None


def wanted_texts(data: Iterable[bytes], hint: Hint) -> Iterator[bytes]:
    """The stretches of text in binary data that may name the person or one of their ids."""
    texts = ((text,) for chunk in data for text in _PRINTABLE.findall(chunk))
    # Bytes that are not UTF-8 are lengths and marks between strings.
    pieces = (
        (piece.encode(),)
        for (text,) in wanted_rows(texts, hint, ())
        for piece in text.decode(errors="replace").split("\ufffd")
    )
    return (text for (text,) in wanted_rows(pieces, hint, ()))


def file_chunks(path: Path, start: int = 0) -> Iterator[tuple[int, bytes]]:
    """Each with where it starts. They overlap, so that no name is cut in two."""
    with path.open("rb") as file:
        while True:
            file.seek(start)
            yield start, (chunk := file.read(_CHUNK + _OVERLAP))
            if len(chunk) <= _CHUNK:
                return
            start += _CHUNK


def residue(source: Source, path: Path | str, where: dict[str, Any], parts: list[Part]) -> Record:
    """Text that the store no longer shows."""
    return Record(str(path), "memory", parts, where, editing="residue", via=source)


def raw_residue(source: Source, path: Path, hint: Hint, start: int = 0) -> Iterator[Record]:
    chunks = (chunk for _, chunk in file_chunks(path, start))
    texts = dict.fromkeys(wanted_texts(chunks, hint))
    if parts := [Part(f"fragment {number}", text) for number, text in enumerate(texts, 1)]:
        yield residue(source, path, {"residue": "file"}, parts)
