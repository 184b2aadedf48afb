"""Holds and suppressions in the server's database, where every replica sees them."""

from __future__ import annotations

import secrets
import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple

from sqlalchemy import Connection, select

from memcat.catalog.holds import Hold, PastHold
from memcat.catalog.suppressions import Suppression
from memcat.catalog.vault import Vault
from memcat.server.database import Database
from memcat.server.scrubbing import owe_scrub
from memcat.server.tables import restrictions

_STAMP = "restrictions"


class Listed(NamedTuple):
    holds: list[Hold]
    suppressions: list[Suppression]
    released: dict[str, float]  # when, by id; so that no machine's copy brings one back


class Restrictions:
    def __init__(self, database: Database, vault: Vault) -> None:
        self._database, self._vault = database, vault

    def stamp(self, connection: Connection) -> str | None:
        """It changes whenever the lists do."""
        return self._database.setting(connection, _STAMP)

    def read(self) -> Listed:
        listed = Listed([], [], {})
        with self._database.read() as connection:
            rows = connection.execute(select(restrictions).order_by(restrictions.c.id)).all()
        for row in rows:
            if row.released is not None:
                listed.released[row.id] = row.released
            elif row.kind == "hold":
                listed.holds.append(Hold(**self._vault.decrypt(row.sealed)))
            else:
                listed.suppressions.append(Suppression(**self._vault.decrypt(row.sealed)))
        return listed

    def holds(self) -> list[Hold]:
        in_force = select(restrictions.c.sealed).filter_by(kind="hold", released=None)
        with self._database.read() as connection:
            rows = connection.scalars(in_force.order_by(restrictions.c.id)).all()
        return [Hold(**self._vault.decrypt(sealed)) for sealed in rows]

    def past_holds(self) -> list[PastHold]:
        ended = select(restrictions.c.sealed).where(
            restrictions.c.released.is_not(None), restrictions.c.sealed != ""
        )
        with self._database.read() as connection:
            rows = connection.scalars(ended.order_by(restrictions.c.released)).all()
        return [PastHold(**self._vault.decrypt(sealed)) for sealed in rows]

    def put(self, items: Sequence[Hold | Suppression], *, replace: bool = True) -> None:
        with self._database.write() as connection:
            self._database.set_setting(connection, _STAMP, secrets.token_hex(8))
            for item in items:
                kind = "hold" if isinstance(item, Hold) else "suppression"
                values = {"sealed": self._vault.encrypt(asdict(item)), "released": None}
                add = self._database.insert(restrictions).values(id=item.id, kind=kind, **values)
                if replace:
                    connection.execute(
                        add.on_conflict_do_update(index_elements=["id"], set_=values)
                    )
                else:
                    connection.execute(add.on_conflict_do_nothing())

    def release(self, item_id: str, record: PastHold | None = None) -> None:
        """Of a hold, its record stays. Of a suppression, only that it was released."""
        sealed = self._vault.encrypt(asdict(record)) if record else ""
        this = restrictions.update().where(
            restrictions.c.id == item_id, restrictions.c.released.is_(None)
        )
        with self._database.write() as connection:
            self._database.set_setting(connection, _STAMP, secrets.token_hex(8))
            connection.execute(this.values(sealed=sealed, released=time.time()))
            owe_scrub(connection, restrictions)
