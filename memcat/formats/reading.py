"""Turns a part into decoded segments, only where triggers fired."""

from __future__ import annotations

import io
import json
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from memcat.formats.jsontext import JsonText
from memcat.formats.limits import CHUNK, MAX_LINE, MEBIBYTE, Unreadable, too_large
from memcat.formats.prefilter import PICTURE, WIDE_RUN, run_prefilter
from memcat.formats.segment import Segment, Style, decode, plain_segment
from memcat.formats.windows import border, windows
from memcat.formats.wrappers import read_if_plain_and_small, unwrapped
from memcat.records import Part, Prefilter

Shape = Literal["text", "json", "lines", "binary", "picture"]

_PACKED = re.compile(r"(\.(gz|zst|zstd|xz|bz2|bak|backup|old|tmp|deleted|reset)\b[^/]*)+$")
_NOTES = ("", "md", "markdown", "mdc", "mdx", "txt", "rst", "org")
_NOT_TEXT = ("binary", "picture")
_TEXT = (*_NOTES[1:], "log", "csv", "tsv")
_CODE = ("py", "js", "mjs", "cjs", "ts", "sh", "bash", "zsh", "ps1", "rb", "go", "rs", "rules")
_SETTINGS = ("toml", "yaml", "yml", "ini", "cfg", "conf", "env")
_BINARY = re.compile(rb"\A[\x80-\x92\x95-\xbf]|\A%PDF-|[\x00-\x06\x0e-\x1a]")
_JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\{\s*"|\[\s*[\[{"])')
_WHOLE_DOCUMENT = 16 * MEBIBYTE
_WHOLE_NOTE = 5 * MEBIBYTE  # split into lines, it takes ten times its size in memory


@lru_cache(maxsize=256)
def extension(name: str) -> str:
    stem, _, suffix = _PACKED.sub("", name.lower()).rpartition("/")[2].rpartition(".")
    return suffix if stem else ""


def is_note_name(name: str) -> bool:
    return extension(name) in _NOTES


def shape_of(name: str, head: bytes) -> Shape:
    suffix = extension(name)
    if PICTURE.match(head):
        return "picture"
    if suffix in ("jsonl", "ndjson"):
        return "lines"
    if suffix in ("json", "jsonc", "ipynb"):
        return "json"
    if _JSON.match(head) and suffix not in ("md", *_SETTINGS):
        return "json"
    if suffix not in _TEXT and _BINARY.search(head, 0, 4096):
        return "binary"
    return "json" if head.startswith(b'"') and _is_json_string(head) else "text"


def segments(part: Part, triggers: Prefilter, *, by_string: bool = False) -> Iterator[Segment]:
    """Raises `Unreadable` after it has yielded all that it could read.

    `by_string` hands over no JSON data in one piece, which is how earlier releases' plans saw it.
    """
    offsets, damage = part.offsets, None
    if offsets is None:
        found = run_prefilter(part.content, triggers)
        offsets, damage = found.offsets, found.damage
    if offsets:
        with unwrapped(part.content) as plain:
            damages: list[Unreadable] = []
            plain.chunks = _until_damaged(plain.chunks, damages)
            shape = shape_of(part.name, plain.head) if plain.editable else "binary"
            for segment in _read(part, shape, plain.reader(), offsets, triggers, by_string):
                if not plain.editable:
                    segment.style = "archive"
                elif "" in part.layout.fixed:
                    segment.style = "fixed"
                yield segment
            damage = damage or next(iter(damages), None)
    if damage:
        raise damage


def text_of(part: Part, limit: int = _WHOLE_DOCUMENT) -> str:
    """The start of a part as text; empty if it is not text."""
    content = part.content
    data = read_if_plain_and_small(content) if isinstance(content, Path) else None
    if data is not None:
        return "" if shape_of(part.name, data) in _NOT_TEXT else decode(data[:limit])
    with unwrapped(content) as plain:
        if shape_of(part.name, plain.head) in _NOT_TEXT:
            return ""
        plain.chunks = _until_damaged(plain.chunks, [])
        return decode(plain.reader().read(limit))


def _read(
    part: Part,
    shape: Shape,
    stream: io.BufferedReader[Any],
    offsets: Sequence[int],
    triggers: Prefilter,
    by_string: bool,
) -> Iterator[Segment]:
    if shape == "picture":
        return
    layout = part.layout
    if shape in ("json", "lines"):
        is_cell = shape == "json" and not extension(part.name) and not layout.fixed
        is_data = layout.note or (is_cell and not by_string)
        whole = shape == "json" and offsets[-1] < _WHOLE_DOCUMENT - MEBIBYTE
        units = _whole(stream, offsets, _WHOLE_DOCUMENT) if whole else _lines(stream, offsets)
        for start, line, data, inside in units:
            text = JsonText(data, start.__add__, line, triggers, layout.fixed, is_data)
            text.by_string = by_string
            yield from text.segments([offset - start for offset in inside])
            yield from _wide_runs(data, start, line)
        return
    style = "binary" if shape == "binary" else _text_style(part)
    stretches: Iterator[tuple[int, int, bytes | bytearray]]
    if style == "note" and offsets[-1] < _WHOLE_NOTE - MEBIBYTE:
        stretches = (unit[:3] for unit in _whole(stream, offsets, _WHOLE_NOTE))
    else:
        stretches = _stretches(stream, offsets)
    for start, line, data in stretches:
        yield plain_segment(data, start, line, style)
        yield from _wide_runs(data, start, line)


def _text_style(part: Part) -> Style:
    if extension(part.name) in (*_CODE, *_SETTINGS):
        return "code"
    return "note" if part.layout.note and is_note_name(part.name) else "prose"


Unit = tuple[int, int, bytes | bytearray, Sequence[int]]  # start, line number, bytes, offsets


def _whole(stream: io.BufferedReader[Any], offsets: Sequence[int], limit: int) -> Iterator[Unit]:
    data = bytearray()
    while len(data) < limit and (chunk := stream.read1(CHUNK)):
        data += chunk
    yield 0, 1, data, offsets


def _lines(stream: io.BufferedReader[Any], offsets: Sequence[int]) -> Iterator[Unit]:
    """The lines that hold an offset. Only a newline ends one, never U+2028."""
    start = number = index = 0
    overlong = False
    while index < len(offsets) and (piece := stream.readline(MEBIBYTE)):
        number += 1
        line: bytes | bytearray = piece
        end = start + len(piece)
        if len(piece) == MEBIBYTE:
            line = bytearray(piece)
            while not piece.endswith(b"\n") and (piece := stream.readline(MEBIBYTE)):
                end += len(piece)
                if end - start <= MAX_LINE and offsets[index] < start + MAX_LINE:
                    line += piece
        if offsets[index] < end:
            following = bisect_left(offsets, end, index)
            if end - start > MAX_LINE:
                overlong = True
            else:
                yield start, number, line, offsets[index:following]
            index = following
        start = end
    if overlong:
        raise too_large(f"has a line longer than {MAX_LINE // MEBIBYTE} MiB with a likely hit")


def _stretches(
    stream: io.BufferedReader[Any], offsets: Sequence[int]
) -> Iterator[tuple[int, int, bytes | bytearray]]:
    position, line = 0, 1
    for start, first, last, end in windows(offsets):
        while position < start and (skipped := stream.read(min(CHUNK, start - position))):
            position, line = position + len(skipped), line + skipped.count(b"\n")
        data = stream.read(end - start)
        low = border(data, 0, first - start, latest=False) if start else 0
        ended = len(data) < end - start
        high = len(data) if ended else border(data, last - start, len(data), latest=True)
        yield start + low, line + data.count(b"\n", 0, low), data[low:high]
        position, line = position + len(data), line + data.count(b"\n")


def _wide_runs(data: bytes | bytearray, start: int, line: int) -> Iterator[Segment]:
    if 0 in data:
        for run in WIDE_RUN.finditer(data):
            base = start + run.start()
            text = run[0].decode("utf-16-le")
            yield Segment(text, "wide", lambda position, base=base: base + 2 * position, line)  # type: ignore[misc]


def _until_damaged(chunks: Iterator[bytes], damages: list[Unreadable]) -> Iterator[bytes]:
    try:
        yield from chunks
    except Unreadable as error:
        damages.append(error)


def _is_json_string(data: bytes) -> bool:
    try:
        return isinstance(json.loads(data), str)
    except ValueError:
        return False
