"""The people who were erased and must stay so. Their identifiers are stored encrypted."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any

from memcat.catalog.database import Database
from memcat.catalog.vault import Vault
from memcat.model import UsageError, timestamp


@dataclass
class Suppression:
    subjects: list[str]
    exclude: list[str] = field(default_factory=list)  # a namesake's identifiers, from --not
    home: str = ""  # where they were erased
    narrowing: dict[str, Any] = field(default_factory=dict)  # `watch` erases no wider than this
    created: str = field(default_factory=timestamp)
    id: str = ""


class Suppressions:
    def __init__(self, database: Database, vault: Vault) -> None:
        self._database, self._vault = database, vault

    def active(self) -> list[Suppression]:
        rows = self._database.rows("SELECT * FROM suppressions ORDER BY rowid")
        return [
            Suppression(**self._vault.decrypt(row["sealed"]), created=row["created"], id=row["id"])
            for row in rows
        ]

    def add(self, person: Suppression) -> Suppression:
        """The same person again replaces the earlier entry."""
        same = json.dumps([sorted(map(str.casefold, person.subjects)), person.home])
        person.id = f"person-{self._vault.fingerprint(same)[:8]}"
        secret = {"subjects": person.subjects, "exclude": person.exclude, "home": person.home}
        sealed = self._vault.encrypt(secret | {"narrowing": person.narrowing})
        with self._database.write() as connection:
            row = (person.id, sealed, person.created)
            connection.execute("REPLACE INTO suppressions VALUES (?, ?, ?)", row)
        return person

    def release(self, person_id: str) -> None:
        with self._database.write() as connection:
            gone = connection.execute("DELETE FROM suppressions WHERE id = ?", [person_id]).rowcount
        if not gone:
            step = "`memcat suppressed list` shows the ids."
            raise UsageError(f"Nobody is suppressed as {person_id!r}.", step)
