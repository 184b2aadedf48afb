"""Reads and changes memories. It decides nothing."""

from __future__ import annotations

import json
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, select, tuple_, update

from memcat.server.database import Database
from memcat.server.memory.indexing import TAGGED_COLUMNS, indexed
from memcat.server.memory.tables import TEXTS, memories
from memcat.server.scrubbing import owe_scrub

DAY = 86_400_000
COLUMNS = [column for column in memories.c if column.name not in ("words", "vector")]
_FILTERED_COLUMNS = (*TAGGED_COLUMNS, "confidence")
_PAGE = 1000

Stored = Row[Any]


def now() -> int:
    return int(time.time() * 1000)


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def text_of(row: Stored) -> str:
    """All in a memory that could name someone."""
    return "\n".join(getattr(row, name) for name in TEXTS)


def gist(row: Stored) -> tuple[str, str]:
    """Memories with the same gist are copies of each other."""
    return row.user_id, " ".join(row.content.casefold().split()).rstrip(".!。")


def each(database: Database, *conditions: ColumnElement[bool]) -> Iterator[Stored]:
    """Oldest first, a page at a time, so that no transaction stays open."""
    query, last = select(*COLUMNS).where(*conditions).order_by(memories.c.seq).limit(_PAGE), 0
    while True:
        with database.read() as connection:
            page = connection.execute(query.where(memories.c.seq > last)).all()
        yield from page
        if len(page) < _PAGE:
            return
        last = page[-1].seq


def numbered(
    connection: Connection, seqs: Iterable[int], columns: Sequence[ColumnElement[Any]]
) -> Iterator[Stored]:
    ordered = sorted(seqs)
    for start in range(0, len(ordered), _PAGE):
        page = ordered[start : start + _PAGE]
        yield from connection.execute(select(*columns).where(memories.c.seq.in_(page))).all()


def fits(row: Stored, wanted: Mapping[str, Any] | None) -> bool:
    """Whether each key of a filter has its value, in the memory or else in its metadata."""
    if not wanted:
        return True
    own = {name: getattr(row, name) for name in _FILTERED_COLUMNS if getattr(row, name) != ""}
    metadata = json.loads(row.metadata)
    facts = {**metadata, **{f"metadata.{key}": value for key, value in metadata.items()}, **own}
    return all(key in facts and _same(facts[key], value) for key, value in wanted.items())


def _same(one: Any, other: Any) -> bool:
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def erase(connection: Connection, rows: Sequence[Stored]) -> list[str]:
    """Delete those that are still as they were read, and give their ids. Scrub afterwards."""
    gone: list[str] = []
    for unchanged in _pages(rows):
        gone += connection.scalars(delete(memories).where(unchanged).returning(memories.c.id))
    if gone:
        owe_scrub(connection, memories)
    return gone


def edit(connection: Connection, row: Stored, **values: Any) -> bool:
    """False if it has changed since it was read. Scrub afterwards."""
    values |= {"words": indexed(row._asdict() | values), "version": row.version + 1}
    values |= {"vector": None, "embedder": None}  # it would still tell of the old text
    owe_scrub(connection, memories)
    return bool(mark(connection, [row], **values))


def mark(connection: Connection, rows: Sequence[Stored], **values: Any) -> list[str]:
    """Set values in those that are still as they were read, and give their ids."""
    statement = update(memories).values(values).returning(memories.c.id)
    return [id for page in _pages(rows) for id in connection.scalars(statement.where(page))]


def _pages(rows: Sequence[Stored]) -> Iterator[ColumnElement[bool]]:
    for start in range(0, len(rows), _PAGE):
        page = rows[start : start + _PAGE]
        versions = tuple_(memories.c.id, memories.c.version).in_([(r.id, r.version) for r in page])
        yield memories.c.id.in_([row.id for row in page]) & versions
