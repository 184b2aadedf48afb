"""Helps scanners read an agent's own JSON and JSON Lines, however torn."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from memcat.formats.jsontext import TOKEN
from memcat.formats.limits import CHUNK, MAX_LINE, MEBIBYTE, Unreadable, too_large
from memcat.formats.segment import decode
from memcat.formats.wrappers import is_wrapped, read_head, read_if_plain_and_small, unwrapped
from memcat.records import Cut, Portion

Object = dict[str, Any]
_PARSED_WHOLE, _LONGEST_FIELD = 4 * MEBIBYTE, 64 << 10
_NEAR = 16 << 10


def read_json(path: Path) -> Object:
    """The object in a file; empty if there is none. The search reports an unreadable file."""
    with suppress(OSError, Unreadable):
        if path.is_file():
            if (data := read_if_plain_and_small(path)) is not None:
                return _parse(data)
            with unwrapped(path) as plain:
                return _parse(plain.reader().read(MAX_LINE))
    return {}


def json_lines(path: Path, containing: bytes = b"") -> Iterator[tuple[int, int, Object]]:
    """The start, end and object of each line that holds `containing`. A torn one is empty."""
    with suppress(OSError, Unreadable):
        yield from _objects(path, containing)


def line_portions(
    path: Path, origin: Callable[[Object], tuple[tuple[str, ...], str, float | None]]
) -> Iterator[Portion]:
    """A portion a line. `origin` gives a line's projects, conversation and time.

    Nothing else reads the file in a purge by origin, so this raises where it cannot.
    """
    return (Portion(start, end, *origin(line)) for start, end, line in _objects(path))


def object_cuts(path: Path, marker: bytes, replace: Callable[[bytes], bytes]) -> list[Cut]:
    """Cuts that replace each object, at any depth, in which the pattern `marker` starts a field."""
    pattern, cuts = re.compile(marker), []
    for start, line in _lines(path):
        if not (marks := {found.start() for found in pattern.finditer(line)}):
            continue
        opened: list[int] = []
        marked = set()
        for token in TOKEN.finditer(line):
            if token.lastindex:
                if token.start() in marks and opened:
                    marked.add(opened[-1])
            elif token[0] in b"{[":
                opened.append(token.start())
            elif opened and (low := opened.pop()) in marked:
                replacement = replace(bytes(memoryview(line)[low : token.end()]))
                cuts.append(Cut("content", start + low, start + token.end(), replacement))
    return cuts


def _objects(path: Path, containing: bytes = b"") -> Iterator[tuple[int, int, Object]]:
    for start, line in _lines(path):
        if len(line) >= MAX_LINE:
            raise too_large(f"has a line longer than {MAX_LINE // MEBIBYTE} MiB")
        if containing in line:
            fields = _parse(line if len(line) <= _PARSED_WHOLE else _short_fields(line))
            yield start, start + len(line), fields


def _short_fields(line: bytes | bytearray) -> bytes:
    """The object on a line, with null for each value that is long or nested."""
    kept, depth, copied = bytearray(), 0, 0
    for token in TOKEN.finditer(line):
        start, end = token.span()
        step = 0 if token.lastindex else 1 if line[start] in b"{[" else -1
        if depth == 1 and (step > 0 or end - start > _LONGEST_FIELD):
            kept += line[copied:start] + b"null"
        if depth > 1 or end - start > _LONGEST_FIELD:
            copied = end
        depth += step
    return bytes(kept + line[copied:]) if depth == 0 else b""


def _lines(path: Path) -> Iterator[tuple[int, bytes | bytearray]]:
    if path.is_file():
        with unwrapped(path) as plain:
            yield from stream_lines(plain.reader())


def stream_lines(stream: io.BufferedReader[Any]) -> Iterator[tuple[int, bytes | bytearray]]:
    """Each line and its start. One that is past the limit comes in pieces."""
    start = 0
    while line := _read_line(stream):
        yield start, line
        start += len(line)


def _read_line(stream: io.BufferedReader[Any]) -> bytes | bytearray:
    """At most `MAX_LINE` bytes. The stream's own method needs twice a line's size."""
    piece = stream.readline(MEBIBYTE)
    if len(piece) < MEBIBYTE:
        return piece
    line = bytearray(piece)
    while len(line) < MAX_LINE and piece[-1:] not in (b"\n", b""):
        line += (piece := stream.readline(MEBIBYTE))
    return line


def _parse(data: bytes | bytearray) -> Object:
    try:
        value = json.loads(decode(data).removeprefix("\ufeff"), strict=False)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def first_field(path: str | Path, name: str, within: int = 8 * MEBIBYTE) -> str:
    """The first text value of a field, without parsing the lines; empty if there is none."""
    pattern, tail = _field_pattern(name), b""
    with suppress(OSError, Unreadable, ValueError):
        # Most lie near the start, and a home has thousands of files.
        head = read_head(path, min(within, _NEAR))
        if found := pattern.search(head):
            return _string(found[1])
        if is_wrapped(head) or len(head) == _NEAR < within:
            with unwrapped(Path(path)) as plain:
                for chunk in islice(plain.chunks, within // CHUNK + 1):
                    if found := pattern.search(tail + chunk[:within]):
                        return _string(found[1])
                    tail = chunk[-4096:]
    return ""


@lru_cache(256)
def _string(quoted: bytes) -> str:
    return str(json.loads(decode(quoted)))


@cache
def _field_pattern(name: str) -> re.Pattern[bytes]:
    return re.compile(rb'"%s": ?("(?:[^"\\\n]++|\\.)*+")' % name.encode())
