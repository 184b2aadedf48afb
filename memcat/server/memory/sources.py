"""A team store, as `find`, `purge`, `expire`, `audit` and `export` see it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, select

from memcat.formats import rewrite
from memcat.model import Problem, Store, timestamp
from memcat.records import Change, Hint, Layout, Part, Record
from memcat.server.backend import Backend
from memcat.server.database import Database
from memcat.server.location import team_store
from memcat.server.memory import rows
from memcat.server.memory.tables import TEXTS, memories
from memcat.server.table_source import TableSource, reachable

_JSON = ("metadata", "authors")
_TITLES = ("entity_name", "title")


class TeamSource(TableSource):
    tables = (memories,)

    def __init__(
        self, store: Store, database: Database, only: Sequence[ColumnElement[bool]] = ()
    ) -> None:
        super().__init__(store, database)
        self._only = only
        self._in_store = memories.c.store == store.id

    def measure(self) -> Iterable[Problem]:
        facts = (
            func.count(),
            func.sum(func.length(memories.c.content)),
            func.max(memories.c.created),
        )
        with reachable(self.database), self.database.read() as connection:
            count, size, newest = connection.execute(select(*facts).where(self._in_store)).one()
        self.store.items, self.store.bytes = count, size or 0
        self.store.modified = timestamp(newest / 1000) if newest else None
        return ()

    def rows(self, hint: Hint) -> Iterator[Record]:
        old = [] if hint.before is None else [memories.c.created < int(hint.before * 1000)]
        for row in rows.each(self.database, self._in_store, *self._only, *old):
            metadata = json.loads(row.metadata)
            titles = [title for key in _TITLES if isinstance(title := metadata.get(key), str)]
            yield Record(
                f"{self.store.location}/{row.id}",
                "memory",
                [
                    _part(name, text)
                    for name in TEXTS
                    if (text := getattr(row, name)) not in ("", "{}")
                ],
                where={"id": row.id},
                key=row,
                version=row.version,
                modified=row.created / 1000,
                title=titles[0] if titles else "",
                owners=(row.user_id,) if row.user_id else (),
            )

    def change(self, connection: Connection, change: Change) -> bool:
        row, cut = change.record.key, {cut.field for cut in change.cuts}
        parts = [part for part in change.record.parts if part.field in cut]
        values = {part.field: rewrite(part, change.cuts).decode(errors="replace") for part in parts}
        if change.delete or not values.get("content", row.content).strip():
            done = bool(rows.erase(connection, [row]))
        else:
            done = rows.edit(connection, row, **_well_shaped(values))
        return done or not connection.scalar(select(memories.c.seq).where(memories.c.id == row.id))


def sources(backend: Backend) -> list[TeamSource]:
    return [TeamSource(team_store(name), backend.database) for name in stores_in(backend.database)]


def stores_in(database: Database) -> list[str]:
    """Each store that has memories, also one whose entry has left the policy file."""
    with reachable(database), database.read() as connection:
        return sorted(connection.scalars(select(memories.c.store).distinct()))


def _part(field: str, text: str) -> Part:
    if field == "content":
        return Part(field, text.encode(), Layout(note=True), "memory.md")
    return Part(field, text.encode(), name=f"{field}.json" if field in _JSON else f"{field}.txt")


def _well_shaped(values: dict[str, Any]) -> dict[str, Any]:
    """A cut may leave a string where an object stood."""
    if "metadata" in values and not isinstance(json.loads(values["metadata"]), dict):
        values["metadata"] = "{}"
    if "authors" in values:
        left = json.loads(values["authors"])
        authors = left if isinstance(left, list) else [left]
        values["authors"] = rows.as_json(
            [a if isinstance(a, dict) else {"user": a} for a in authors]
        )
    return values
