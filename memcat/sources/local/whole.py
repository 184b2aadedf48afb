"""A database that cannot be edited, such as a graph of hashes: any hit takes the whole file."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from memcat.model import Limit, Problem
from memcat.records import Hint, Record, Source


class WholeDatabase(Source):
    """Presents all rows and left-over bytes as parts of the file's one record."""

    def __init__(self, rows: Source, file: Record) -> None:
        super().__init__(rows.store)
        self.rows, self.file = rows, replace(file, parts=(), editing="whole")

    def records(self, hint: Hint) -> Iterator[Record | Problem | Limit]:
        if hint.triggers is None:
            yield self.file
            return
        parts = []
        for found in self.rows.records(hint):
            if isinstance(found, Record):
                place = " ".join(map(str, found.where.values()))
                parts += [replace(part, field=f"{place} {part.field}") for part in found.parts]
            else:
                yield found
        if parts:
            yield replace(self.file, parts=parts)
