"""The catalog's database file. It holds stores, rules and the ledger, and no remembered text."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from memcat.catalog.private import write_private
from memcat.model import UsageError

FILE_NAME = "catalog.db"
VERSION = 2  # the number of migrations


class Database:
    """Plain sqlite3, so that the hook stays quick; sqlite-utils is loaded only to migrate."""

    def __init__(self, data_dir: Path) -> None:
        self.path = data_dir / FILE_NAME
        # Keys alone prove nothing: `audit` and `enroll` make them without a catalog.
        self._keys, self._receipts = data_dir / "keys", data_dir / "receipts"
        self._witness = self._keys / "had-catalog"

    @property
    def is_lost(self) -> bool:
        """Whether the catalog was deleted or emptied, and holds may have gone with it."""
        try:
            if not self._keys.exists():
                return False
            if not self.path.exists():
                had_one = self._witness.exists() or any(self._receipts.glob("*.json"))
                return had_one and not self.path.exists()  # unless another command just made it
            with closing(sqlite3.connect(self.path, timeout=30)) as connection:
                return _version(connection) == 0
        except (sqlite3.Error, OSError):
            return False  # using it says why it cannot be read

    def refuse_if_lost(self) -> None:
        if self.is_lost:
            raise UsageError(
                f"memcat's catalog {self.path} was deleted or emptied, so the legal holds, "
                "the suppressed people and the ledger are unknown.",
                "Restore it from a backup. If there is none, run `memcat log --accept-loss`, "
                "and place the holds again.",
            )

    def start_anew(self) -> None:
        """Put an empty catalog in the place of one that is lost."""
        if not self.is_lost:
            raise UsageError(f"{self.path} is not lost.", "Leave out --accept-loss.")
        for suffix in ("-journal", "-wal", "-shm"):  # SQLite would replay them into the new one
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)
        write_private(self.path, _empty_catalog())

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        """Reading never creates the catalog."""
        if not self.path.exists():
            self.refuse_if_lost()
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
            self.refuse_if_lost()
            if not self.path.exists():
                write_private(self.path, _empty_catalog(), replace=False)
            with closing(
                sqlite3.connect(self.path, timeout=30, isolation_level=None)
            ) as connection:
                connection.execute("PRAGMA secure_delete = ON")
                connection.execute("PRAGMA fullfsync = ON")  # macOS's plain sync is not enough
                self._upgrade(connection)
                connection.row_factory = sqlite3.Row
                yield connection
            self._leave_witness()
        except (sqlite3.Error, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            raise UsageError(
                f"memcat cannot use its catalog {self.path}: {cause}.",
                "Check that file and the free space, or choose another folder with --data-dir.",
            ) from None

    def _leave_witness(self) -> None:
        with suppress(OSError):  # a folder that cannot be written can still be read
            if self._keys.exists():
                write_private(self._witness, b"", replace=False)

    def _upgrade(self, connection: sqlite3.Connection) -> None:
        version = _version(connection)
        if version > VERSION:
            raise UsageError(f"A newer memcat wrote {self.path}.", "Upgrade memcat.")
        if version < VERSION:
            from memcat.catalog.migrations import migrate

            migrate(connection)


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _empty_catalog() -> bytes:
    """A catalog appears with its tables, so that one without them is never just being made."""
    from memcat.catalog.migrations import migrate

    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        migrate(connection)
        return connection.serialize()
