"""The texts that agents load, taken out of their records."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memcat import formats
from memcat.formats.jsontext import TOKEN, unescape
from memcat.formats.limits import MEBIBYTE, too_large
from memcat.formats.reading import extension, shape_of
from memcat.formats.wrappers import unwrapped
from memcat.model import Store
from memcat.records import Part, Record, Source

_SCRIPTS = ("py", "js", "mjs", "cjs", "ts", "sh", "bash", "zsh", "ps1", "rb", "pl")
_LARGEST_NOTE = 16 * MEBIBYTE
_SHORTEST_ORDER = 12
_NOT_TEXT = re.compile("[\0-\x08\udc80-\udcff]")


@dataclass(eq=False)
class Note:
    """Text that an agent loads: a whole file, a cell, or one string of a JSON document."""

    source: Source
    record: Record
    part: Part
    text: str
    json_line: int | None = None  # where the string stands, if it is one

    @property
    def store(self) -> Store:
        return self.source.store

    @property
    def is_file(self) -> bool:
        return isinstance(self.part.content, Path) and self.json_line is None

    @property
    def is_movable(self) -> bool:
        """Whether the quarantine can take it: as a file, a passage or a line."""
        is_whole = self.is_file or self.record.kind == "skill"
        is_line = self.record.path.endswith(".jsonl")
        return isinstance(self.part.content, Path) and (is_whole or is_line)

    @property
    def is_script(self) -> bool:
        return extension(self.part.name) in _SCRIPTS or self.text.startswith("#!")

    def where(self, position: int) -> dict[str, Any]:
        line = self.json_line or self.text.count("\n", 0, position) + 1
        return where_in(self.record, self.part, line)


def where_in(record: Record, part: Part, line: int) -> dict[str, Any]:
    if isinstance(part.content, Path):
        return {**record.where, "line": line}
    return {**record.where, "field": part.field}


def _is_archive(part: Part) -> bool:
    with unwrapped(part.content) as plain:
        return not plain.editable


def notes_in(source: Source, record: Record, part: Part) -> Iterator[Note]:
    text = formats.text_of(part, _LARGEST_NOTE)
    data = text.encode("utf-8", "surrogateescape")
    if _NOT_TEXT.search(text) and _is_archive(part):  # it holds pictures or fonts beside its text
        text = "\n".join("" if _NOT_TEXT.search(line) else line for line in text.split("\n"))
    if shape_of(part.name, data[:4096]) in ("json", "lines"):
        line, counted = 1, 0
        for token in TOKEN.finditer(data):
            if token.lastindex == 1 and len(token[1]) >= _SHORTEST_ORDER:
                line, counted = line + data.count(b"\n", counted, token.start()), token.start()
                yield Note(source, record, part, unescape(token[1], 0)[0], line)
    elif len(text) >= _SHORTEST_ORDER:
        yield Note(source, record, part, text)
    if len(data) >= _LARGEST_NOTE:
        raise too_large(f"is a note of more than {_LARGEST_NOTE // MEBIBYTE} MiB")
