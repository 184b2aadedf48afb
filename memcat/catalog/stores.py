"""The stores that the last scan of a home found."""

from __future__ import annotations

import json
from collections.abc import Sequence

from memcat.catalog.database import Database
from memcat.model import Policy, Store, to_json


class Catalog:
    def __init__(self, database: Database, home: str) -> None:
        self._database, self._home = database, home

    def stores(self) -> list[Store]:
        query = "SELECT id, store FROM stores WHERE home = ? ORDER BY rowid"
        stores = []
        for row in self._database.rows(query, self._home):
            fields = json.loads(row["store"])
            stores.append(Store(**fields | {"id": row["id"], "policy": Policy(**fields["policy"])}))
        return stores

    def replace(self, stores: Sequence[Store]) -> None:
        rows = [(store.id, self._home, json.dumps(to_json(store))) for store in stores]
        with self._database.write() as connection:
            connection.execute("DELETE FROM stores WHERE home = ?", [self._home])
            connection.executemany("REPLACE INTO stores (id, home, store) VALUES (?, ?, ?)", rows)
