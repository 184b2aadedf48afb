"""This machine's ledger."""

from __future__ import annotations

import json
import sqlite3
from typing import Any

from memcat.catalog.chain import GENESIS, Entry, breaks
from memcat.catalog.database import Database

CHAIN = "local"  # the database's lock makes all of a machine's writers one
LOSS = "catalog-lost"  # the action of the first entry of a catalog that replaced a lost one
_COLUMNS = (
    *("chain", "seq", "time", "action", "outcome", "ref"),
    *("store", "actor", "rule", "previous", "hash"),
)


class Ledger:
    def __init__(self, database: Database) -> None:
        self._database = database

    def append(self, entry: Entry) -> Entry:
        with self._database.write() as connection:
            query = "SELECT seq, hash FROM ledger_heads WHERE chain = ?"
            entry.seal(CHAIN, *(connection.execute(query, [CHAIN]).fetchone() or (0, GENESIS)))
            connection.execute(
                f"INSERT INTO ledger ({', '.join(_COLUMNS)}) VALUES (?{', ?' * 10})",
                [getattr(entry, column) for column in _COLUMNS],
            )
            place = (entry.chain, entry.seq)
            connection.execute("REPLACE INTO ledger_heads VALUES (?, ?, ?)", (*place, entry.hash))
            if entry.detail:
                detail = json.dumps(entry.detail)
                connection.execute("INSERT INTO ledger_details VALUES (?, ?, ?)", (*place, detail))
        return entry

    def accept_loss(self) -> None:
        """Go on with an empty catalog, whose ledger says for good that it is not the first."""
        self._database.start_anew()
        self.append(Entry(LOSS, "accepted"))

    def lost_before(self) -> str | None:
        """When the loss of an earlier ledger was accepted, if there was one."""
        query = "SELECT time FROM ledger WHERE chain = ? AND seq = 1 AND action = ?"
        return next((row["time"] for row in self._database.rows(query, CHAIN, LOSS)), None)

    def entries(self, limit: int | None = None) -> list[Entry]:
        """The latest entries, oldest first."""
        query = "SELECT * FROM ledger LEFT JOIN ledger_details USING (chain, seq) ORDER BY seq DESC"
        rows = self._database.rows(f"{query} LIMIT ?", -1 if limit is None else limit)
        return [_entry(row) for row in reversed(rows)]

    def faults(self) -> list[str]:
        """Each sign of tampering; none if the ledger is whole."""
        if not self._database.path.exists():
            self._database.refuse_if_lost()
            return []
        with self._database.write() as connection:  # so that nothing is added between the reads
            heads = connection.execute("SELECT * FROM ledger_heads").fetchall()
            rows = connection.execute("SELECT *, NULL AS detail FROM ledger ORDER BY chain, seq")
            ends = {head["chain"]: (head["seq"], head["hash"]) for head in heads}
            return list(breaks(map(_entry, rows), ends))


def _entry(row: sqlite3.Row) -> Entry:
    fields: dict[str, Any] = {column: row[column] for column in _COLUMNS}
    return Entry(**fields, detail=json.loads(row["detail"] or "{}"))
