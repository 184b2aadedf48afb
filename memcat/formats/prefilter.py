"""Runs triggers over content in chunks, to learn whether and where to decode."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from memcat.formats.limits import CHUNK, MAX_LIKELY_HITS, Unreadable, mixed_encodings, too_large
from memcat.formats.packed import is_binary, packed_hit, runs_into_neighbours
from memcat.formats.wrappers import is_wrapped, unwrapped
from memcat.records import Prefilter
from memcat.system.user_files import open_descriptor

# UTF-16 inside other content: a binary file, or a log that PowerShell appended to.
WIDE_RUN = re.compile(rb"(?:[\t\x20-\xff]\x00){4,}+")
PICTURE = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftyp", re.DOTALL)
_SPACED_BY_ZEROS = re.compile(rb"\0[^\0]\0[^\0]\0")
_GLANCE = CHUNK // 2  # it stays in the processor's cache for all passes


@dataclass(slots=True)
class Prefiltered:
    offsets: list[int] = field(default_factory=list)
    head: bytes = b""
    damage: Unreadable | None = None  # the offsets cover what came before it
    is_wide: bool = False  # it starts as UTF-16 or UTF-32
    is_binary: bool = False  # somewhere, if not at its start


def fires(content: bytes | Path, triggers: Prefilter) -> bool:
    """Whether content may hold a hit. What cannot be read to its end may."""
    if isinstance(content, bytes) and not is_wrapped(content[:256]):
        return _fires(content, triggers) or has_packed_hit(content, triggers)
    found = run_prefilter(content, triggers)
    return bool(found.offsets or found.damage)


def has_packed_hit(data: bytes, triggers: Prefilter) -> bool:
    return is_binary(data) and not PICTURE.match(data) and runs_into_neighbours(data, triggers)


def prefilter_file(path: str, listed_size: int, triggers: Prefilter) -> Prefiltered:
    """Most files are plain text and hold nothing, which one look at their bytes settles."""
    file = open_descriptor(path)  # a file object would cost as much as all of a small file
    try:
        data = os.read(file, min(listed_size + 1, _GLANCE))
        head = data[:4096]
        is_plain = not is_wrapped(head)
        while is_plain and 0 not in data and not triggers.fires(data):
            if not os.read(file, 1):
                return Prefiltered(head=head)
            if len(data) < _GLANCE:
                break  # it has grown since it was listed
            os.lseek(file, -triggers.overlap - 1, os.SEEK_CUR)
            data = os.read(file, _GLANCE)
    finally:
        os.close(file)
    return run_prefilter(Path(path), triggers)


def run_prefilter(content: bytes | Path, triggers: Prefilter) -> Prefiltered:
    if isinstance(content, bytes) and len(content) <= CHUNK and not is_wrapped(content[:256]):
        offsets = _offsets(content, triggers) if _fires(content, triggers) else []
        damage = packed_hit() if has_packed_hit(content, triggers) else None
        return Prefiltered(offsets, content, damage)
    found = Prefiltered()
    fired = False
    try:
        for _, window in _windows(content, triggers.overlap, found):
            if fired := _fires(window, triggers):
                break
        if fired:
            # Lone names count only in a document that fired, so they need a second look.
            for start, window in _windows(content, triggers.overlap, found):
                found.offsets.extend(start + offset for offset in _offsets(window, triggers))
                if len(found.offsets) > MAX_LIKELY_HITS:
                    found.offsets.clear()
                    raise too_large(f"has more than {MAX_LIKELY_HITS:,} likely hits")
        if found.is_wide and _fires_before_transcoding(content, triggers):
            found.damage = mixed_encodings()
        elif found.is_binary:
            windows = _windows(content, triggers.overlap, found)
            if any(runs_into_neighbours(window, triggers) for _, window in windows):
                found.damage = packed_hit()
    except Unreadable as error:
        found.damage = error
    found.offsets = sorted(set(found.offsets))
    return found


def _windows(
    content: bytes | Path, overlap: int, found: Prefiltered
) -> Iterator[tuple[int, bytes]]:
    with unwrapped(content) as plain:
        found.head = plain.head[:4096]
        found.is_wide = any(wrapper.startswith("utf") for wrapper in plain.wrappers)
        if PICTURE.match(plain.head):  # nothing reads on in one, and noise is slow to prefilter
            return
        for start, window in _overlapping(plain.chunks, overlap):
            found.is_binary = found.is_binary or is_binary(window)
            yield start, window


def _overlapping(chunks: Iterator[bytes], overlap: int) -> Iterator[tuple[int, bytes]]:
    """Each chunk, and the seam before it. To join them would copy every byte."""
    position, tail = 0, b""
    for chunk in chunks:
        if tail:
            yield position - len(tail), tail + chunk[:overlap]
        yield position, chunk
        position += len(chunk)
        tail = (tail + chunk[-overlap:])[-overlap:] if overlap else b""


def _fires_before_transcoding(content: bytes | Path, triggers: Prefilter) -> bool:
    """UTF-8 that was appended to a UTF-16 file reads as noise once the file is transcoded."""
    with unwrapped(content, transcoded=False) as raw:
        windows = _overlapping(raw.chunks, triggers.overlap)
        return any(triggers.fires(window) for _, window in windows)


def _fires(data: bytes, triggers: Prefilter) -> bool:
    if triggers.fires(data):
        return True
    is_wide = 0 in data and _SPACED_BY_ZEROS.search(data) is not None
    return is_wide and triggers.fires(data.replace(b"\0", b""))


def _offsets(data: bytes, triggers: Prefilter) -> list[int]:
    offsets = triggers.offsets(data)
    if 0 in data:
        runs = WIDE_RUN.finditer(data)
        offsets = sorted([*offsets, *(run.start() for run in runs if triggers.fires(run[0][::2]))])
    return offsets
