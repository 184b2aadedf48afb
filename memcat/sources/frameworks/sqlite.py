"""A SQLite file that holds the frameworks' tables."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from memcat.model import Limit, Problem, Store
from memcat.records import Account, Change, Hint, Record, Result, SourceError
from memcat.sources.frameworks.layouts import (
    THREAD_ROLES,
    Cells,
    NamedTable,
    TableLayouts,
    describe_by_layout,
    unmatched_tables,
)
from memcat.sources.frameworks.threads import LangGraphThreads, ThreadKey
from memcat.sources.ownership import is_wanted
from memcat.sources.sqlite import RowKey, SqliteSource, Table
from memcat.sources.sqlite.changes import failure
from memcat.sources.sqlite.connect import quoted, reading, writing
from memcat.sources.sqlite.schema import Schema

_FAILURES = (sqlite3.Error, OSError, SourceError)


class FrameworkDatabase(SqliteSource):
    def __init__(self, store: Store, path: Path, named: Sequence[str | NamedTable] = ()) -> None:
        super().__init__(store, path, kind="memory")
        self.named, self.roots = named, [path]
        self.memory_owners: dict[str, tuple[str, ...]] = {}  # Mem0's history names no user
        self._unread: Problem | None = None
        self._hint = Hint()

    @cached_property
    def columns(self) -> dict[str, tuple[str, ...]]:
        try:
            with reading(self.path) as connection:
                return {name: shape.columns for name, shape in Schema(connection).tables.items()}
        except _FAILURES as error:
            self._unread = self.problem(error)
            return {}

    @cached_property
    def layouts(self) -> TableLayouts:
        layouts = TableLayouts(self.columns, self.named)
        # A file that was named as memory is memory throughout, unless it is a framework's that
        # applications share with their own tables: LangGraph's, Mem0's or the OpenAI Agents SDK's.
        is_shared = any(
            layout.role != "sessions" or "message_data" in self.columns[name]
            for name, layout in layouts.tables.items()
        )
        return layouts if is_shared or self.named else TableLayouts(self.columns, ["*"])

    @cached_property
    def threads(self) -> LangGraphThreads:
        tables = {name: self.columns[name] for name in self.layouts.having(*THREAD_ROLES)}
        return LangGraphThreads(self.store, str(self.path), tables)

    def table(self, name: str) -> Table:
        layout = self.layouts.tables.get(name)
        if layout is None:
            return Table(skip=not name.startswith("sqlite_stat"))  # those hold sample values
        return Table(skip=True) if layout.role in THREAD_ROLES else layout.table

    def describe(self, record: Record, row: Cells) -> Record | None:
        layout = self.layouts.tables.get(record.key.table)
        if layout is None:
            return record
        if layout.role == "item-vectors" and (row["prefix"], row["key"]) not in self._orphans:
            return None  # it goes with its item
        if layout.role == "history":
            record.where["memory"] = row["memory_id"]
            record.owners = self.memory_owners.get(row["memory_id"], ())
        if layout.session and layout.session.is_owned_by_parent:
            record.owners = (
                self._inherited.get(record.key.table, {}).get(record.conversation, ""),
            )
        return describe_by_layout(layout, record, row, self._hint)

    @cached_property
    def _inherited(self) -> dict[str, dict[str, str]]:
        with reading(self.path) as connection:
            return self.layouts.inherited_owners(_Session(connection).select)

    @cached_property
    def _orphans(self) -> set[tuple[str, str]]:
        """LangGraph deletes items with foreign keys off, which leaves their vectors."""
        vectors, items = (
            [f"SELECT prefix, key FROM {quoted(name)}" for name in self.layouts.having(role)]
            for role in ("item-vectors", "items")
        )
        with reading(self.path) as connection:
            return set(connection.execute(" EXCEPT ".join([" UNION ".join(vectors), *items])))

    def measure(self) -> Iterable[Problem]:
        if problems := list(super().measure()):
            return problems
        self.store.controls["tables"] = list(self.layouts.tables)
        with reading(self.path) as connection:
            for name in self.layouts.having("checkpoints"):
                query = f"SELECT count(DISTINCT thread_id) FROM {quoted(name)}"
                self.store.items += connection.execute(query).fetchone()[0]
        return [gap for gap in self._gaps() if isinstance(gap, Problem)]

    def accounts(self) -> Iterable[Account]:
        if not self.threads.tables:
            return ()
        try:
            with reading(self.path) as connection:
                return self.threads.accounts(_Session(connection))
        except _FAILURES as error:
            self._unread = self.problem(error)
            return ()

    def records(self, hint: Hint) -> Iterator[Record | Problem | Limit]:
        self._hint = hint
        yield from self._gaps()
        for found in super().records(hint):
            if isinstance(found, Record) and isinstance(found.key, RowKey):
                if is_wanted(found, hint):
                    yield found
            elif found != self._unread:
                yield found
        if self.threads.tables:
            try:
                with reading(self.path) as connection:
                    for found in self.threads.records(_Session(connection), hint):
                        if isinstance(found, Record):
                            found.via = self
                        yield found
            except _FAILURES as error:
                yield self.problem(error)

    def _gaps(self) -> Iterator[Problem | Limit]:
        yield from self.layouts.gaps(self.store)
        if self._unread:
            yield self._unread
        if self.columns and (reason := unmatched_tables(self.named, self.layouts.matched)):
            yield Problem("misconfigured", self.store.id, None, reason, "Correct `tables`.")

    def apply(self, changes: Sequence[Change]) -> Iterator[Result]:
        yield from super().apply([c for c in changes if not isinstance(c.record.key, ThreadKey)])
        for change in (c for c in changes if isinstance(c.record.key, ThreadKey)):
            try:
                with writing(self.path) as connection:
                    connection.execute("BEGIN IMMEDIATE")
                    self.threads.apply(_Session(connection), change)
                    connection.execute("COMMIT")
            except _FAILURES as error:
                yield failure(change, self.problem(error))
            else:
                yield Result(change, "erased")


@dataclass
class _Session:
    connection: sqlite3.Connection

    def select(
        self, table: str, columns: Sequence[str], equal: Mapping[str, str] | None = None
    ) -> Iterator[Sequence[Any]]:
        cells = ", ".join(f"CAST({quoted(column)} AS BLOB)" for column in columns)
        return self._run(f"SELECT {cells} FROM {quoted(table)}", [], equal or {})

    def update(self, table: str, values: Mapping[str, bytes], equal: Mapping[str, str]) -> int:
        cells = ", ".join(f"{quoted(column)} = ?" for column in values)
        query = f"UPDATE {quoted(table)} SET {cells}"
        return self._run(query, list(values.values()), equal).rowcount

    def delete(self, table: str, equal: Mapping[str, str]) -> int:
        return self._run(f"DELETE FROM {quoted(table)}", [], equal).rowcount

    def _run(self, sql: str, values: list[bytes], equal: Mapping[str, str]) -> sqlite3.Cursor:
        where = " AND ".join(f"{quoted(column)} = ?" for column in equal) or "1"
        return self.connection.execute(f"{sql} WHERE {where}", [*values, *equal.values()])
