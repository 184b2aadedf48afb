"""This machine's ledger."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator
from itertools import islice
from typing import Any

from memcat.catalog.chain import GENESIS, Entry, breaks
from memcat.catalog.database import Database

CHAIN = "local"  # the database's lock makes all of a machine's writers one
LOSS = "catalog-lost"  # the action of the first entry of a catalog that replaced a lost one
_PAGE = 2000  # entries read under one lock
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
        return list(islice(self._read(newest_first=True), limit))[::-1]

    def faults(self) -> list[str]:
        """Each sign of tampering; none if the ledger is whole."""
        # One statement sees one moment. What is appended after it is left for the next check.
        moment = self._database.rows(
            "SELECT * FROM (SELECT count(*) AS entries FROM ledger) LEFT JOIN ledger_heads ON true"
        )
        heads = {row["chain"]: (row["seq"], row["hash"]) for row in moment if row["chain"]}
        entries = islice(self._read(newest_first=False), moment[0]["entries"] if moment else 0)
        return list(breaks(entries, heads))

    def _read(self, *, newest_first: bool) -> Iterator[Entry]:
        """A page at a time, since even a reader keeps the hook from logging its decision."""
        beyond, direction = ("<", "DESC") if newest_first else (">", "ASC")
        select = "SELECT * FROM ledger LEFT JOIN ledger_details USING (chain, seq)"
        order = f"ORDER BY chain {direction}, seq {direction} LIMIT {_PAGE}"
        page = self._database.rows(f"{select} {order}")
        while page:
            yield from map(_entry, page)
            query = f"{select} WHERE (chain, seq) {beyond} (?, ?) {order}"
            page = self._database.rows(query, page[-1]["chain"], page[-1]["seq"])


def _entry(row: sqlite3.Row) -> Entry:
    fields: dict[str, Any] = {column: row[column] for column in _COLUMNS}
    return Entry(**fields, detail=json.loads(row["detail"] or "{}"))
