"""The base of the sources through which `find` and `purge` reach the server's database."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection, Table
from sqlalchemy.exc import SQLAlchemyError

from memcat.model import Limit, Problem, Store
from memcat.records import Change, Hint, Record, Result, Source, SourceError
from memcat.server.database import Database
from memcat.server.scrubbing import awaits_rewrite, scrub

_AGAIN = "Run the purge again."
_BUSY = "Rows were deleted, but the database was too busy to drop their bytes."


class TableSource(Source):
    tables: Sequence[Table]

    def __init__(self, store: Store, database: Database) -> None:
        super().__init__(store)
        self.database = database
        store.remote = database.is_postgres

    def rows(self, hint: Hint) -> Iterator[Record]:
        raise NotImplementedError

    def change(self, connection: Connection, change: Change) -> bool:
        """False if the row is no longer as it was read. It must call `owe_scrub`."""
        raise NotImplementedError

    def change_all(self, connection: Connection, changes: Sequence[Change]) -> list[bool]:
        return [self.change(connection, change) for change in changes]

    def drop_bytes(self) -> bool:
        """False if those of deleted rows may still be on the disk."""
        return scrub(self.database, thorough=True)

    def records(self, hint: Hint) -> Iterator[Record | Problem | Limit]:
        with reachable(self.database):
            yield from (record for record in self.rows(hint) if _is_wanted(record, hint))
            yield from self.residue()

    def apply(self, changes: Sequence[Change]) -> Iterator[Result]:
        with reachable(self.database), self.database.write() as connection:
            applied = self.change_all(connection, changes)
        for change, done in zip(changes, applied, strict=True):
            if done:
                yield Result(change, "erased")
            else:
                reason, path = "It changed after it was searched.", change.record.path
                problem = Problem("changed", self.store.id, path, reason, _AGAIN, True)
                yield Result(change, "failed", problem)

    def settle(self, results: Sequence[Result]) -> Iterator[Result]:
        scrubbed = self.drop_bytes()
        for result in results:
            owed = result.outcome == "erased" and not scrubbed
            yield Result(result.change, "pending", self._busy()) if owed else result

    def tidy(self) -> None:
        self.drop_bytes()

    def residue(self) -> Iterator[Problem | Limit]:
        """What deleted rows may have left behind, where no query can look."""
        if not scrub(self.database):
            yield self._busy()
        if any(awaits_rewrite(self.database, table) for table in self.tables):
            reason = "Forgotten rows were vacuumed; a purge also rewrites their table."
            yield Limit("free-space", reason, self.store.id)
        if self.database.is_postgres:
            reason = "Postgres keeps old rows in its write-ahead log, standbys and backups."
            yield Limit("database-log", reason, self.store.id)

    def _busy(self) -> Problem:
        step = f"End the database's long transactions, and connect as the tables' owner. {_AGAIN}"
        return Problem("pending", self.store.id, None, _BUSY, step, True)


@contextmanager
def reachable(database: Database) -> Iterator[None]:
    try:
        yield
    except SQLAlchemyError as error:
        cause = type(getattr(error, "orig", error)).__name__
        reason = f"The server's database {database} failed with {cause}."
        step = "Check that it is running and has room, then run again."
        raise SourceError("unavailable", reason, step, True) from error


def _is_wanted(record: Record, hint: Hint) -> bool:
    if not hint.triggers or not hint.owners.isdisjoint(record.owners):
        return True
    contents = [part.content for part in record.parts if isinstance(part.content, bytes)]
    return hint.triggers.fires(b"\n".join(contents))
