"""Records for what a database holds outside its rows."""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memcat.model import Kind, Limit, Problem
from memcat.records import Part, Prefilter, Record, Source
from memcat.sources.sqlite.failures import damaged, is_damage
from memcat.sources.sqlite.fulltext import stale_entries
from memcat.sources.sqlite.pages import Pages
from memcat.sources.sqlite.residue import Leftover, Sweep
from memcat.sources.sqlite.rows import searchable
from memcat.sources.sqlite.schema import Schema

_PARTS_PER_RECORD, _MOST_REMEMBERED = 200, 100_000


@dataclass
class Hidden:
    source: Source
    path: Path
    kind: Kind
    triggers: Prefilter | None

    def records(
        self, connection: sqlite3.Connection, schema: Schema, pages: Pages, any_row: bool
    ) -> Iterator[Record | Problem | Limit]:
        store, path = self.source.store.id, str(self.path)
        for table in schema.opaque():
            reason = f"The {table.module} table {table.name} was searched only for plain text."
            if table.module == "vec0":
                reason += " Its vectors cannot be searched, and go only with rows tied to them."
            yield Limit("opaque-table", reason, store, path)
        if self.triggers is None:
            if pages.is_mid_write():
                reason = "A write to the database did not finish, and undoing it may restore rows."
                step = "Let its own program or the sqlite3 shell read it once, then run again."
                yield Problem("unfinished-write", store, path, reason, step, retryable=True)
            return
        yield from self._definitions(connection, self.triggers)
        sweep = Sweep(pages, self.triggers)
        yield from self._grouped(sweep.leftovers())
        try:
            for index in schema.indexes:
                for entry, text in stale_entries(connection, index, self.triggers.words):
                    where = {
                        "residue": "full-text index",
                        "table": index.name,
                        "row": entry.document,
                    }
                    yield self._record([Part("tokens", text.encode())], where, key=entry)
        except IndexError:
            yield from self._damaged(sweep)
            return
        # Pages that look alive but belong to no row: lost from their tree, or a broken index.
        if sweep.live_bytes_fire and not any_row and not _is_sound(connection):
            yield from self._damaged(sweep)

    def salvage(self) -> Iterator[Record | Problem]:
        """The raw bytes of a damaged database."""
        with ExitStack() as files:
            sweep = Sweep(Pages(self.path, files), self.triggers) if self.triggers else None
            yield from self._damaged(sweep)

    def _damaged(self, sweep: Sweep | None) -> Iterator[Record | Problem]:
        problem = damaged(self.source.store.id, str(self.path))
        yield problem
        if sweep:
            yield from self._grouped(sweep.everything(), problem)

    def _definitions(self, connection: sqlite3.Connection, triggers: Prefilter) -> Iterator[Record]:
        reason = "It is in the definition of a table, view or trigger, which the application needs."
        step = "Rename or drop that object, then run again."
        problem = Problem("in-schema", self.source.store.id, str(self.path), reason, step)
        for rowid, sql in connection.execute("SELECT rowid, sql FROM sqlite_master").fetchall():
            if triggers.fires(text := searchable(sql)):
                where = {"table": "sqlite_master", "row": rowid}
                yield self._record([Part("sql", text)], where, problem)

    def _grouped(
        self, leftovers: Iterable[Leftover], obstacle: Problem | None = None
    ) -> Iterator[Record]:
        """A deleted log may leave thousands of copies of one text, so each is reported once."""
        seen: set[int] = set()
        waiting: dict[str, list[Part]] = defaultdict(list)
        batches: dict[str, int] = defaultdict(int)

        def flush(place: str) -> Record:
            batches[place] += 1
            where = {"residue": place} | ({"batch": batches[place]} if batches[place] > 1 else {})
            return self._record(waiting.pop(place), where, obstacle)

        for leftover in leftovers:
            if hash(leftover) in seen:
                continue
            if len(seen) < _MOST_REMEMBERED:
                seen.add(hash(leftover))
            parts = waiting[leftover.place]
            parts.append(Part(f"fragment {len(parts) + 1}", leftover.text))
            if len(parts) == _PARTS_PER_RECORD:
                yield flush(leftover.place)
        yield from map(flush, list(waiting))

    def _record(
        self,
        parts: list[Part],
        where: dict[str, Any],
        obstacle: Problem | None = None,
        key: object = None,
    ) -> Record:
        record = Record(str(self.path), self.kind, parts, where, key, via=self.source)
        record.editing, record.obstacle = "never" if obstacle else "residue", obstacle
        return record


def _is_sound(connection: sqlite3.Connection) -> bool:
    try:
        findings = connection.execute("PRAGMA quick_check(20)").fetchall()
    except sqlite3.DatabaseError as error:
        return not is_damage(error)  # it may only lack one of the application's functions
    return not any("page" in finding.lower() for (finding,) in findings)
