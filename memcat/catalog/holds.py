"""Legal holds. Reasons and identifiers may name a person, so they are stored encrypted."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from memcat.catalog.database import Database
from memcat.catalog.vault import Vault
from memcat.model import UsageError, timestamp

LOCAL = "local"


@dataclass
class Hold:
    kind: Literal["store", "client", "subject"]
    reason: str
    store: str | None = None  # an id, or the name of an entry in the policy file
    client: str | None = None
    subjects: list[str] = field(default_factory=list)
    origin: str = LOCAL  # any other can be released only where it was made
    created: str = field(default_factory=timestamp)
    id: str = field(default_factory=lambda: f"hold-{os.urandom(4).hex()}")


class Holds:
    def __init__(self, database: Database, vault: Vault) -> None:
        self._database, self._vault = database, vault

    def active(self) -> list[Hold]:
        return [
            self._open(row) for row in self._database.rows("SELECT * FROM holds ORDER BY rowid")
        ]

    def add(self, hold: Hold) -> Hold:
        with self._database.write() as connection:
            self._insert(connection, hold)
        return hold

    def release(self, hold_id: str) -> Hold:
        hold = next((hold for hold in self.active() if hold.id == hold_id), None)
        if hold is None:
            raise UsageError(f"There is no hold {hold_id!r}.", "`memcat hold list` shows the ids.")
        if hold.origin != LOCAL:
            raise UsageError(f"The {hold.origin} set {hold.id}.", "Ask for its release there.")
        with self._database.write() as connection:
            connection.execute("DELETE FROM holds WHERE id = ?", [hold.id])
        return hold

    def replace(self, origin: str, holds: Sequence[Hold]) -> None:
        """Make these the only holds of that origin."""
        with self._database.write() as connection:
            connection.execute("DELETE FROM holds WHERE origin = ?", [origin])
            for hold in holds:
                hold.origin = origin
                self._insert(connection, hold)

    def _insert(self, connection: sqlite3.Connection, hold: Hold) -> None:
        sealed = self._vault.encrypt({"reason": hold.reason, "subjects": hold.subjects})
        row = (hold.id, hold.kind, hold.store or hold.client, sealed, hold.origin, hold.created)
        connection.execute("INSERT INTO holds VALUES (?, ?, ?, ?, ?, ?)", row)

    def _open(self, row: sqlite3.Row) -> Hold:
        target = {row["kind"]: row["target"]} if row["target"] else {}
        facts = {name: row[name] for name in ("kind", "origin", "created", "id")}
        return Hold(**facts, **target, **self._vault.decrypt(row["sealed"]))
