"""One transaction that edits and deletes rows, and keeps the rest of the database in step."""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import count
from typing import Any

from memcat.records import SourceError
from memcat.sources.sqlite import fulltext
from memcat.sources.sqlite.connect import quoted
from memcat.sources.sqlite.references import DERIVED, Reference, references
from memcat.sources.sqlite.rows import RowKey, searchable
from memcat.sources.sqlite.schema import Schema, Shape, Virtual, sql_tokens, unquoted
from memcat.sources.sqlite.tables import Table
from memcat.sources.sqlite.vectors import delete_vectors

ERASED = "[erased]"
Key = tuple[Any, ...]
_COLLISIONS = (
    "SQLITE_CONSTRAINT_UNIQUE",
    "SQLITE_CONSTRAINT_PRIMARYKEY",
    "SQLITE_CONSTRAINT_ROWID",
)
_WRITES = (sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)


def _bound(template: str, values: Sequence[object]) -> tuple[str, list[object]]:
    """Fill in the `?` marks outside names. Text that is not valid UTF-8 must travel as a blob."""
    parameters = list(values)
    tokens = sql_tokens(template) if any(map(_is_malformed, values)) else []
    for number, at in enumerate(at for at, token in enumerate(tokens) if token == "?"):
        if _is_malformed(values[number]):
            tokens[at], parameters[number] = "CAST(? AS TEXT)", searchable(values[number])
    return " ".join(tokens) or template, parameters


def _is_malformed(value: object) -> bool:
    return isinstance(value, str) and value.encode("utf-8", "ignore") != searchable(value)


def _numbered(value: object, number: int) -> object:
    """A variant of an erased value, for a column whose values must differ."""
    if isinstance(value, int):
        return -number
    mark, variant = ERASED.encode(), f"{ERASED[:-1]}-{number}]".encode()
    data = searchable(value)
    data = data.replace(mark, variant, 1) if mark in data else data + variant
    return data if isinstance(value, bytes) else data.decode("utf-8", "surrogateescape")


class Transaction:
    def __init__(self, connection: sqlite3.Connection, settings: Callable[[str], Table]) -> None:
        self.connection = connection
        connection.execute("BEGIN IMMEDIATE")
        self.schema = Schema(connection)
        self.references = references(connection, self.schema, settings)
        self._triggers = self._suspend_triggers()
        self._touched: set[str] = set()
        self._numbers = count(2)
        self._contentless = [index for index in self.schema.indexes if not index.content]
        # For each contentless index: the table and the old cells behind each document.
        self._before: dict[str, dict[tuple[str, int], Key]] = defaultdict(dict)
        connection.set_authorizer(self._note_write)

    def run(self, sql: str, values: Sequence[object] = ()) -> sqlite3.Cursor:
        return self.connection.execute(*_bound(sql, values))

    def cells(self, table: str, columns: Sequence[str], key: Key) -> Key | None:
        shape = self.schema.tables.get(table)
        if shape is None:
            return None
        selected = ", ".join(map(quoted, columns)) or "1"
        query = f"SELECT {selected} FROM {quoted(table)} WHERE {shape.by_key}"
        row = self.run(query, key).fetchone()
        return None if row is None else tuple(row[: len(columns)])

    @contextmanager
    def step(self) -> Iterator[None]:
        """All or nothing, without ending the transaction."""
        self.run("SAVEPOINT step")
        try:
            yield
        except (sqlite3.Error, SourceError):
            if self.connection.in_transaction:
                self.run("ROLLBACK TO step")
            raise
        finally:
            if self.connection.in_transaction:
                self.run("RELEASE step")

    def update(self, row: RowKey, values: Mapping[str, object]) -> None:
        shape = self.schema.tables[row.table]
        self._prepare(shape, row.values)
        followers = []
        for reference in self.references[shape.name]:
            if reference.on_delete == DERIVED:
                self._delete_referring(shape, row.values, reference, set())
            elif values.keys() & set(reference.ours):
                followers.append((reference, self._referring(shape, row.values, reference)))
        values = self._write(shape, row.values, values)
        for reference, keys in followers:
            pairs = zip(reference.theirs, reference.ours, strict=True)
            renamed = {theirs: values[ours] for theirs, ours in pairs if ours in values}
            for key in keys:
                self.update(RowKey(reference.table, key, ()), renamed)

    def _write(self, shape: Shape, key: Key, values: Mapping[str, object]) -> Mapping[str, object]:
        # OR ABORT overrules a column's ON CONFLICT REPLACE, which would delete the other row.
        assignments = ", ".join(f"{quoted(column)} = ?" for column in values)
        query = f"UPDATE OR ABORT {quoted(shape.name)} SET {assignments} WHERE {shape.by_key}"
        attempt = values
        for tries in count():
            try:
                self.run(query, [*attempt.values(), *key])
                break
            except sqlite3.IntegrityError as error:
                if error.sqlite_errorname not in _COLLISIONS or tries > 10_000:
                    raise
                number = next(self._numbers)
                named = {c for c in values if f"{shape.name}.{c}," in f"{error},"} or set(values)
                attempt = {**attempt, **{c: _numbered(values[c], number) for c in named}}
        return attempt

    def is_needed(self, row: RowKey) -> bool:
        """Whether a foreign key forbids deleting this row."""
        shape = self.schema.tables[row.table]
        return any(
            (reference.table, key) != row[:2]
            for reference in self.references[shape.name]
            if reference.on_delete in ("NO ACTION", "RESTRICT")
            for key in self._referring(shape, row.values, reference)
        )

    def blank(self, row: RowKey, kept: Sequence[str]) -> None:
        """Erase all text of a row that must stay, but for the keys that tie it to others."""
        shape = self.schema.tables[row.table]
        keys = {
            c for ref in self.references[shape.name] for c in ref.ours if ref.on_delete != DERIVED
        }
        for others in self.references.values():
            keys.update(c for ref in others if ref.table == shape.name for c in ref.theirs)
        columns = [c for c in row.columns if c not in (*keys, *kept, *shape.generated)]
        values: dict[str, object] = {
            column: ERASED if isinstance(cell, str) else ERASED.encode()
            for column, cell in zip(
                columns, self.cells(row.table, columns, row.values) or (), strict=False
            )
            if isinstance(cell, str | bytes)
        }
        if values:
            self.update(row, values)

    def delete(self, table: str, key: Key, seen: set[tuple[str, Key]] | None = None) -> None:
        seen = set() if seen is None else seen
        if (table, key) in seen:
            return
        seen.add((table, key))
        shape = self.schema.tables[table]
        self._prepare(shape, key)
        for reference in self.references[table]:
            if reference.on_delete in ("CASCADE", DERIVED):
                self._delete_referring(shape, key, reference, seen)
            elif reference.on_delete.startswith("SET"):
                cleared = ", ".join(f"{quoted(column)} = NULL" for column in reference.theirs)
                where = reference.where(table, shape.by_key)
                self.run(
                    f"UPDATE OR ABORT {quoted(reference.table)} SET {cleared} WHERE {where}", key
                )
        self.run(f"DELETE FROM {quoted(table)} WHERE {shape.by_key}", key)

    def empty(self, table: str) -> None:
        shape = self.schema.tables.get(table)
        if shape and (self.references[table] or self.schema.indexes):
            selected = ", ".join(map(quoted, shape.key))
            for key in self.run(f"SELECT {selected} FROM {quoted(table)}").fetchall():
                self.delete(table, key)
        elif shape:
            self.run(f"DELETE FROM {quoted(table)}")

    def commit(self) -> None:
        self.connection.set_authorizer(None)
        for index in self.schema.indexes:
            if not index.content:
                self._reindex(index)
            elif self._feeds(index, self._touched) and index.usable:
                fulltext.rebuild(self.connection, index)
        for sql in self._triggers:
            self.connection.execute(sql)
        self.connection.execute("COMMIT")

    def _referring(self, shape: Shape, key: Key, reference: Reference) -> list[Key]:
        selected = ", ".join(map(quoted, self.schema.tables[reference.table].key))
        where = reference.where(shape.name, shape.by_key)
        return self.run(
            f"SELECT {selected} FROM {quoted(reference.table)} WHERE {where}", key
        ).fetchall()

    def _delete_referring(
        self, shape: Shape, key: Key, reference: Reference, seen: set[tuple[str, Key]]
    ) -> None:
        virtual = next((t for t in self.schema.virtual if t.name == reference.table), None)
        if reference.table in self.schema.tables:
            for other in self._referring(shape, key, reference):
                self.delete(reference.table, other, seen)
        elif virtual and virtual.module == "vec0" and not virtual.usable:
            ours = self.cells(shape.name, reference.ours, key) or ()
            delete_vectors(self.connection, self.schema, virtual, ours)
        elif virtual and not virtual.is_full_text:
            where = reference.where(shape.name, shape.by_key)
            self.run(f"DELETE FROM {quoted(reference.table)} WHERE {where}", key)

    def _suspend_triggers(self) -> list[str]:
        """Drop the triggers that could copy old text, bump a date or refuse; return their SQL."""
        risky = {"insert", "update", "replace", "raise"}
        risky.update(table.name.lower() for table in self.schema.virtual)
        query = "SELECT name, sql FROM sqlite_master WHERE type = 'trigger' ORDER BY rowid"
        suspended = []
        for name, sql in self.connection.execute(query).fetchall():
            if risky & {unquoted(token).lower() for token in sql_tokens(sql)}:
                self.connection.execute(f"DROP TRIGGER {quoted(name)}")
                suspended.append(sql)
        return suspended

    def _note_write(self, action: int, table: str | None, *_: object) -> int:
        if action in _WRITES and table:
            self._touched.add(table.lower())
        return sqlite3.SQLITE_OK

    def _feeds(self, index: Virtual, tables: set[str]) -> bool:
        if index.content == index.name or self.schema.table(index.content):
            return index.content.lower() in tables
        return bool(index.content and tables)  # a view, which may draw on any table

    def _prepare(self, shape: Shape, key: Key) -> None:
        for index in self.schema.indexes:
            if not index.usable and self._feeds(index, {shape.name.lower()}):
                raise fulltext.unusable(index)
        for index in self._contentless:
            if shape.has_rowid and set(index.columns) <= set(shape.columns):
                cells = self.cells(shape.name, index.columns, key)
                self._before[index.name].setdefault((shape.name, key[0]), cells or ())

    def _reindex(self, index: Virtual) -> None:
        """Follow the edits in a contentless index, where a document was just one of the rows."""
        before = self._before[index.name]
        if not before or not index.usable:
            return
        indexed = fulltext.contents(self.connection, index, {rowid for _, rowid in before})
        with closing(fulltext.Tokenizer(index)) as tokenizer:
            edited = {
                rowid: self.cells(table, index.columns, (rowid,))
                for (table, rowid), cells in before.items()
                if set() < tokenizer.terms(cells) <= {p.term for p in indexed.get(rowid, ())}
            }
        if edited:
            fulltext.forget(self.connection, index, edited)
        columns = ", ".join(map(quoted, index.columns))
        slots = ", ?" * len(index.columns)
        query = f"INSERT INTO {quoted(index.name)}(rowid, {columns}) VALUES (?{slots})"
        for rowid, cells in edited.items():
            if cells:
                self.run(query, (rowid, *cells))
