"""Legal holds. Reasons and identifiers may name a person, so they are stored encrypted."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Literal

from memcat.catalog.database import Database
from memcat.catalog.vault import Vault
from memcat.model import UsageError, timestamp

LOCAL = "local"
_SEALED = ("reason", "subjects", "machine", "placed_by")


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
    machine: str | None = None  # the laptop whose store it is; others may have the same id
    placed_by: str = ""

    def ended(self, by: str, reason: str) -> PastHold:
        return PastHold(**asdict(self), released_by=by, release_reason=reason)

    @property
    def how_it_ends(self) -> str:
        """The next step for whoever it stops."""
        if self.origin == LOCAL:
            return f"When it ends, run `memcat hold release {self.id}`"
        return f"Only the {self.origin}'s privacy officer can release it. After that, sync"


@dataclass
class PastHold(Hold):
    """It binds nothing, and is kept as the record of what was held."""

    released: str = field(default_factory=timestamp)
    released_by: str = ""
    release_reason: str = ""


class Holds:
    def __init__(self, database: Database, vault: Vault) -> None:
        self._database, self._vault = database, vault

    def active(self) -> list[Hold]:
        return [
            self._open(row) for row in self._database.rows("SELECT * FROM holds ORDER BY rowid")
        ]

    def past(self) -> list[PastHold]:
        rows = self._database.rows("SELECT sealed FROM past_holds ORDER BY rowid")
        return [PastHold(**self._vault.decrypt(row["sealed"])) for row in rows]

    def add(self, hold: Hold) -> Hold:
        with self._database.write() as connection:
            self._insert(connection, hold)
        return hold

    def release(self, hold_id: str, by: str = "", reason: str = "") -> Hold:
        hold = next((hold for hold in self.active() if hold.id == hold_id), None)
        if hold is None:
            raise UsageError(f"There is no hold {hold_id!r}.", "`memcat hold list` shows the ids.")
        if hold.origin != LOCAL:
            raise UsageError(f"The {hold.origin} set {hold.id}.", "Ask for its release there.")
        with self._database.write() as connection:
            connection.execute("DELETE FROM holds WHERE id = ?", [hold.id])
            self._keep(connection, hold.ended(by, reason))
        return hold

    def replace(self, origin: str, holds: Sequence[Hold], reason: str = "") -> None:
        """Make these the only holds of that origin. `reason` is why any other ended."""
        staying = {hold.id for hold in holds}
        ending = [h for h in self.active() if h.origin == origin and h.id not in staying]
        with self._database.write() as connection:
            for hold in ending:
                self._keep(connection, hold.ended("", reason))
            connection.execute("DELETE FROM holds WHERE origin = ?", [origin])
            for hold in holds:
                hold.origin = origin
                self._insert(connection, hold)

    def _keep(self, connection: sqlite3.Connection, hold: PastHold) -> None:
        connection.execute("INSERT INTO past_holds VALUES (?)", [self._vault.encrypt(asdict(hold))])

    def _insert(self, connection: sqlite3.Connection, hold: Hold) -> None:
        sealed = self._vault.encrypt({name: getattr(hold, name) for name in _SEALED})
        row = (hold.id, hold.kind, hold.store or hold.client, sealed, hold.origin, hold.created)
        connection.execute("INSERT INTO holds VALUES (?, ?, ?, ?, ?, ?)", row)

    def _open(self, row: sqlite3.Row) -> Hold:
        target = {row["kind"]: row["target"]} if row["target"] else {}
        facts = {name: row[name] for name in ("kind", "origin", "created", "id")}
        return Hold(**facts, **target, **self._vault.decrypt(row["sealed"]))
