"""The catalog's database file. It holds stores, rules and the ledger, and no remembered text."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from memcat.catalog.private import private_folder
from memcat.model import UsageError

FILE_NAME = "catalog.db"
VERSION = 1  # the number of migrations


class Database:
    """Plain sqlite3, so that the hook stays quick; sqlite-utils is loaded only to migrate."""

    def __init__(self, data_dir: Path) -> None:
        self.path = data_dir / FILE_NAME

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        """Reading never creates the catalog."""
        if not self.path.exists():
            return []
        with self._connect() as connection:
            return connection.execute(query, values).fetchall()

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        with self._connect() as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            connection.execute("COMMIT")

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            private_folder(self.path.parent)
            if not self.path.exists():
                os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
            with closing(sqlite3.connect(self.path, 30, isolation_level=None)) as connection:
                connection.execute("PRAGMA secure_delete = ON")
                self._upgrade(connection)
                connection.row_factory = sqlite3.Row
                yield connection
        except (sqlite3.Error, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            raise UsageError(
                f"memcat cannot use its catalog {self.path}: {cause}.",
                "Check that file and the free space, or choose another folder with --data-dir.",
            ) from None

    def _upgrade(self, connection: sqlite3.Connection) -> None:
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > VERSION:
            raise UsageError(f"A newer memcat wrote {self.path}.", "Upgrade memcat.")
        if version < VERSION:
            from memcat.catalog.migrations import migrate

            migrate(connection)
