"""Checking planned changes against the rows as they are now, and carrying them out in order."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from memcat.model import Problem
from memcat.records import Change, Result, SourceError
from memcat.sources.sqlite.connect import writing
from memcat.sources.sqlite.editing import Transaction
from memcat.sources.sqlite.rows import RowKey, version_of
from memcat.sources.sqlite.tables import Table

Row = Mapping[str, object]


def failure(change: Change, problem: Problem) -> Result:
    return Result(change, "in-use" if problem.code == "in-use" else "failed", problem)


def apply_changes(
    path: Path,
    changes: Sequence[Change],
    settings: Callable[[str], Table],
    new_values: Callable[[Change, Row], Row],
) -> dict[Change, Exception]:
    """Commit what can be done, and return why the rest could not."""
    with writing(path) as connection:
        batch = _Batch(Transaction(connection, settings), settings)
        # All rows are checked before any is written, as one edit may carry over to another row.
        for change in changes:
            batch.check(change, new_values)
        if batch.edits or batch.deletions or batch.logs:
            batch.carry_out()
        return batch.errors


class _Batch:
    def __init__(self, transaction: Transaction, settings: Callable[[str], Table]) -> None:
        self.transaction, self.settings = transaction, settings
        self.errors: dict[Change, Exception] = {}
        self.edits: list[tuple[Change, Row, Row]] = []  # with the row as it is, and the new cells
        self.deletions: list[Change] = []
        self.logs: list[Change] = []

    def check(self, change: Change, new_values: Callable[[Change, Row], Row]) -> None:
        key = change.record.key
        if not isinstance(key, RowKey):
            self.logs.append(change)
            return
        cells = self.transaction.cells(key.table, key.columns, key.values)
        if cells is None:
            return
        row = dict(zip(key.columns, cells, strict=True))
        values = {} if change.delete else new_values(change, row)
        if version_of(cells) == change.record.version:
            if change.delete:
                self.deletions.append(change)
            elif values:
                self.edits.append((change, row, values))
        elif change.delete or any(row.get(column) != new for column, new in values.items()):
            reason = "A row changed after it was read, so it was left alone."
            self.errors[change] = SourceError("changed", reason, "Run again.", True)

    def carry_out(self) -> None:
        transaction = self.transaction
        for change in self.logs:
            self._attempt(change, transaction.empty, change.record.key)
        needed = self._delete_all()
        for change in needed:
            key = change.record.key
            self._attempt(change, transaction.blank, key, self.settings(key.table).fixed)
        # A key that others refer to goes first, and takes them along.
        self.edits.sort(key=lambda edit: not transaction.references[edit[0].record.key.table])
        for change, row, values in self.edits:
            self._attempt(change, self._edit, change.record.key, row, values)
        transaction.commit()

    def _delete_all(self) -> list[Change]:
        """Delete rows that refer to others before those others. Returns what cannot go."""
        waiting = self.deletions
        while True:
            needed = []
            for change in waiting:
                key = change.record.key
                if self.transaction.is_needed(key):
                    needed.append(change)
                else:
                    self._attempt(change, self.transaction.delete, key.table, key.values)
            if len(needed) == len(waiting):
                return needed
            waiting = needed[::-1]

    def _edit(self, key: RowKey, row: Row, values: Row) -> None:
        now = self.transaction.cells(key.table, list(values), key.values) or ()
        pairs = zip(values.items(), now, strict=False)
        if untouched := {column: new for (column, new), cell in pairs if cell == row[column]}:
            self.transaction.update(key, untouched)

    def _attempt(self, change: Change, act: Callable[..., None], *arguments: object) -> None:
        try:
            with self.transaction.step():
                act(*arguments)
        except (sqlite3.Error, SourceError) as error:
            if not self.transaction.connection.in_transaction:  # a full disk ends it
                raise
            self.errors[change] = error
