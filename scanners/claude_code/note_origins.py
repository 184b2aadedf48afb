"""Which project a note came from, and each line of the index of notes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path

from memcat.plugin import Conventions, Part, Portion, Record, SourceError, front_matter, text_of

from .origins import Origins

_NOTE_LINK = re.compile(rb"\]\((?:\./)?([^)/\n]+)\)")


def attribute_note(record: Record, origins: Origins | None) -> None:
    """Where projects share a memory, a note is that of the conversation which wrote it."""
    if Conventions().is_note_index(record.path) and record.parts:
        record.portions = partial(_index_lines, Path(record.path), origins)
    elif origins and record.parts and record.path.endswith(".md"):
        record.projects = _origin_of_note(Path(record.path), origins)


def _origin_of_note(path: Path, origins: Origins | None) -> tuple[str, ...]:
    if origins is None:
        return ()
    try:
        text = text_of(Part("content", path), 8192) if os.path.isfile(path) else ""
    except (OSError, SourceError):
        return ()
    return origins.project_of(front_matter(text).get("originSessionId", ""))


def _index_lines(path: Path, origins: Origins | None) -> Iterator[Portion]:
    lines = path.read_bytes().splitlines(keepends=True)
    for line, end in zip(lines, accumulate(map(len, lines)), strict=True):
        if link := _NOTE_LINK.search(line):
            note = path.with_name(os.fsdecode(link[1]))
            modified = (note if os.path.exists(note) else path).stat().st_mtime
            yield Portion(end - len(line), end, _origin_of_note(note, origins), "", modified)
        elif line.strip() and not line.startswith(b"#"):
            yield Portion(end - len(line), end, modified=path.stat().st_mtime)
