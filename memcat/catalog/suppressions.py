"""The people who were erased and must stay so. Their identifiers are stored encrypted."""

from __future__ import annotations

import json
from collections.abc import Sequence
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
    # The search scope, under its stored name. `watch` erases no wider than this.
    narrowing: dict[str, Any] = field(default_factory=dict)
    created: str = field(default_factory=timestamp)
    id: str = ""
    follow: bool = True  # whether `watch` follows further identifiers


class Suppressions:
    def __init__(self, database: Database, vault: Vault) -> None:
        self._database, self._vault = database, vault

    def active(self) -> list[Suppression]:
        rows = self._database.rows("SELECT * FROM suppressions ORDER BY rowid")
        return [
            Suppression(**self._vault.decrypt(row["sealed"]), created=row["created"], id=row["id"])
            for row in rows
        ]

    def add(self, person: Suppression, followed: Sequence[str] = ()) -> Suppression:
        """The same subjects again replace the earlier entry. What was `followed` from them is kept
        from one to the next, as the purge destroys the evidence."""
        same = json.dumps([sorted(map(str.casefold, person.subjects)), person.home])
        person.id = f"person-{self._vault.fingerprint(same)[:8]}"
        earlier = (text for each in self.active() if each.id == person.id for text in each.subjects)
        person.subjects = list(dict.fromkeys([*person.subjects, *earlier, *followed]))
        secret = {"subjects": person.subjects, "exclude": person.exclude, "home": person.home}
        sealed = self._vault.encrypt(
            secret | {"narrowing": person.narrowing, "follow": person.follow}
        )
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
