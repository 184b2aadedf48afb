"""Chroma's database, with the vector indexes beside it, as a source."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from memcat.model import Limit, Problem, Store, epoch
from memcat.records import Change, Hint, Part, Record, Result, SourceError
from memcat.sources.drafts import remove_drafts
from memcat.sources.frameworks.chroma import erasing
from memcat.sources.frameworks.chroma.index import VectorIndex, index_folders
from memcat.sources.frameworks.documents import raw_residue, residue, time_in
from memcat.sources.local.processes import holder_of
from memcat.sources.ownership import (
    as_bytes,
    as_json,
    from_json,
    is_wanted,
    json_object,
    owners_in,
    owners_of_conversation,
    without_owners,
)
from memcat.sources.sqlite import RowKey, SqliteSource, Table
from memcat.sources.sqlite.changes import failure
from memcat.sources.sqlite.connect import reading, writing
from memcat.sources.sqlite.rows import as_text, wanted_rows

CHROMA_FILE = "chroma.sqlite3"
_DOCUMENT = "chroma:document"
_FAILURES = (sqlite3.Error, OSError, SourceError)
_TABLES = {
    "embedding*": Table(skip=True),  # the records, which `ChromaDatabase` puts together
    "migrations": Table(skip=True),
    "*": Table(fixed=("id", "name", "key", "tenant_id")),
}
_VALUE = "coalesce(string_value, int_value, float_value, bool_value)"
_QUEUE = (
    "SELECT seq_id, substr(topic, -36), CAST(q.id AS BLOB), CAST(metadata AS BLOB),"
    " CAST(name AS BLOB) FROM embeddings_queue q"
    " LEFT JOIN collections c ON c.id = substr(topic, -36)"
)


class _Queued(NamedTuple):
    collection: str
    id: str


class ChromaDatabase(SqliteSource):
    """A record goes whole, as only the application's model could embed an edited one."""

    def __init__(self, store: Store, path: Path) -> None:
        super().__init__(store, path, kind="memory", tables=_TABLES)

    def files(self) -> list[Path]:
        return [self.path, *index_folders(self.path.parent)]

    def measure(self) -> Iterable[Problem]:
        if problems := list(super().measure()):
            return problems
        try:
            with reading(self.path) as connection:
                (self.store.items,) = connection.execute(
                    "SELECT count(*) FROM embeddings"
                ).fetchone()
        except _FAILURES as error:
            return [self.problem(error)]
        return []

    def records(self, hint: Hint) -> Iterator[Record | Problem | Limit]:
        if hint.triggers:  # otherwise records go by age or origin, and Chroma's settings must stay
            yield from super().records(hint)
        try:
            with reading(self.path) as connection:
                for row in wanted_rows(_select(connection), hint, ()):
                    if is_wanted(record := self._live(row, hint), hint):
                        yield record
                if hint.triggers:
                    yield from self._in_queue(connection, hint)
                    yield from self._without_record(connection, hint)
                    yield from self._in_indexes(connection, hint)
        except _FAILURES as error:
            yield self.problem(error)

    def _live(self, row: Sequence[Any], hint: Hint) -> Record:
        number, name, collection, created, *_ = row
        where, fields = {"table": "embeddings", "row": number}, _fields(row)
        record = Record(
            str(self.path), "memory", where=where, key=number, editing="whole", via=self
        )
        record.version, record.modified = row, time_in(fields) or epoch(created)
        return _describe(record, name, collection, fields, hint)

    def _in_queue(self, connection: sqlite3.Connection, hint: Hint) -> Iterator[Record]:
        """Earlier states of records. What the record still says is not reported twice."""
        for number, owner, name, text, collection in wanted_rows(
            connection.execute(_QUEUE), hint, ()
        ):
            fields, key = json_object(text), _Queued(owner, as_text(name))
            same = "e.segment_id IN (SELECT id FROM segments WHERE collection = ?)"
            live = _select(connection, f"{same} AND e.embedding_id = ?", key).fetchone()
            now = _fields(live) if live else {}
            if live and all(now.get(field) == value for field, value in fields.items()):
                continue
            if fields or key.id != "[erased]":
                record = residue(self, self.path, {"residue": "queue", "row": number}, [])
                record.key = key
                yield _describe(record, name, collection, fields, hint)

    def _without_record(self, connection: sqlite3.Connection, hint: Hint) -> Iterator[Record]:
        texts = dict.fromkeys(erasing.metadata_tables(connection), "string_value")
        for table, column in (texts | {f"{erasing.FULL_TEXT}_content": "c0"}).items():
            rows = connection.execute(
                f"SELECT rowid, CAST({column} AS BLOB) FROM {table}"
                f" WHERE id NOT IN (SELECT id FROM embeddings) AND {column} NOT NULL"
            )
            for number, text in wanted_rows(rows, hint, ()):
                where = {"residue": table, "row": number}
                yield residue(self, self.path, where, [Part(column, text)])

    def _in_indexes(self, connection: sqlite3.Connection, hint: Hint) -> Iterator[Record | Limit]:
        abandoned = set(erasing.abandoned_indexes(connection, self.path.parent))
        has_old_vectors = bool(abandoned)
        for index in map(VectorIndex, index_folders(self.path.parent)):
            has_old_vectors = has_old_vectors or index.deleted_vectors() > 0
            for path, start in index.spare_room():
                yield from raw_residue(self, path, hint, start)
            if index.folder in abandoned and index.names.exists():
                yield from raw_residue(self, index.names, hint)
        if has_old_vectors:
            reason = (
                "Chroma keeps the vectors of records that it has deleted, and nothing says whose"
                " they were. memcat overwrites them all when it erases anything in this store."
            )
            yield Limit("deleted-vectors", reason, self.store.id, str(self.path))

    def user_of(self, record: Record) -> str | None:
        return holder_of(str(self.path))  # it would write its index back from memory

    def apply(self, changes: Sequence[Change]) -> Iterator[Result]:
        yield from super().apply([c for c in changes if isinstance(c.record.key, RowKey)])
        own = [change for change in changes if not isinstance(change.record.key, RowKey)]
        problems = {c: c.record.obstacle for c in own if c.record.obstacle}
        try:
            if own:
                problems |= self._erase(own)
        except _FAILURES as error:
            problems = dict.fromkeys(own, self.problem(error))
        for change in own:
            yield (
                failure(change, problems[change])
                if change in problems
                else Result(change, "erased")
            )

    def _erase(self, changes: Sequence[Change]) -> dict[Change, Problem]:
        """Returns the changes whose record is no longer as planned."""
        changed = SourceError("changed", "It changed after the search.", "Run again.", True)
        rows, problems = [], {}
        with writing(self.path) as connection:
            connection.execute("BEGIN IMMEDIATE")
            for change in (c for c in changes if isinstance(c.record.key, int)):
                now = _select(connection, "e.id = ?", [change.record.key]).fetchone()
                if now == change.record.version:
                    rows.append(change.record.key)
                elif now:
                    problems[change] = self.problem(changed)
            stale = [c.record.key for c in changes if isinstance(c.record.key, _Queued)]
            erasing.erase(connection, self.path.parent, rows, stale)
        return problems

    def tidy(self) -> None:
        for folder in index_folders(self.path.parent):
            remove_drafts(folder)


def _select(
    connection: sqlite3.Connection, condition: str = "1", values: Sequence[object] = ()
) -> sqlite3.Cursor:
    """Each record's row number, id, collection and time, then its fields as pairs in JSON."""
    pairs = ", ".join(
        f"(SELECT CAST(json_group_array(json_array(key, {_VALUE})) AS BLOB) FROM {table}"
        " WHERE id = e.id)"
        for table in erasing.metadata_tables(connection)
    )
    return connection.execute(
        f"SELECT e.id, CAST(e.embedding_id AS BLOB), CAST(c.name AS BLOB), e.created_at, {pairs}"
        " FROM embeddings e LEFT JOIN segments s ON s.id = e.segment_id"
        f" LEFT JOIN collections c ON c.id = s.collection WHERE {condition}",
        values,
    )


def _fields(row: Sequence[Any]) -> dict[str, Any]:
    single, *listed = map(from_json, row[4:])
    lists: dict[str, list[Any]] = {}
    if listed:
        for name, value in listed[0]:
            lists.setdefault(name, []).append(value)
    return dict(single) | lists


def _describe(
    record: Record, name: bytes, collection: bytes | None, fields: dict[str, Any], hint: Hint
) -> Record:
    record.name = as_text(name)
    # Applications often give each user a collection.
    record.owners = owners_of_conversation(as_text(collection), owners_in(fields), hint)
    metadata = without_owners(fields)
    if document := metadata.pop(_DOCUMENT, None):
        record.parts = [Part("document", as_bytes(str(document)))]
    if metadata:
        record.parts = [*record.parts, Part("metadata", as_json(metadata))]
    return record
