"""The ledger in the server's database. Each process writes a chain of its own."""

from __future__ import annotations

import json
import secrets
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, or_, select, text

from memcat.catalog.chain import GENESIS, Entry, breaks
from memcat.server.database import Database
from memcat.server.tables import ledger, ledger_actors, ledger_details, ledger_heads

WHO = "who"  # this part of a detail is stored once for each actor
_COLUMNS = tuple(column.name for column in ledger.c)
# Word for word the condition of the index `ledger_notable`, or no database would use that.
NOTABLE = text(
    "(outcome = 'refuse' OR action NOT IN ('view', 'log-view', 'request-read', 'describe',"
    " 'metrics', 'sync', 'report', 'remember', 'recall'))"
)
_MOVE_HEAD = "ON CONFLICT (chain) DO UPDATE SET seq = excluded.seq, hash = excluded.hash"


class ServerLedger:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._head: tuple[int, str]
        self._start_chain()

    def append(self, *entries: Entry) -> None:
        with self.recording(entries):
            pass

    @contextmanager
    def recording(self, entries: Sequence[Entry]) -> Iterator[Connection]:
        """A transaction that begins with these entries. Keep it short: other entries wait."""
        with self._lock:
            seq, last = self._head
            for entry in entries:
                entry.seal(self._chain, seq, last)
                seq, last = entry.seq, entry.hash
            committing = False
            try:
                with self._database.write() as connection:
                    self._insert(connection, entries)
                    yield connection
                    committing = True
            except BaseException:
                if committing:  # it may have gone through, so this chain's end is unknown
                    self._start_chain()
                raise
            self._head = seq, last

    def entries(
        self,
        limit: int | None = None,
        *,
        before: str | None = None,
        where: Sequence[Any] = (),
        **equal: str,
    ) -> list[Entry]:
        """Newest first. `equal` filters on columns, such as `outcome="refuse"`."""
        same_entry = (ledger.c.chain == ledger_details.c.chain) & (
            ledger.c.seq == ledger_details.c.seq
        )
        query = (
            select(ledger, ledger_details.c.detail, ledger_actors.c.identity)
            .outerjoin(ledger_details, same_entry)
            .outerjoin(ledger_actors, ledger.c.actor == ledger_actors.c.id)
            .where(*where, *(ledger.c[name] == value for name, value in equal.items()))
            .order_by(ledger.c.time.desc(), ledger.c.chain.desc(), ledger.c.seq.desc())
            .limit(limit)
        )
        if before:
            query = query.where(ledger.c.time < before)
        with self._database.read() as connection:
            return [_entry(row) for row in connection.execute(query)]

    def verify(self) -> list[str]:
        """Each way in which the ledger was tampered with."""
        with self._database.snapshot() as connection:
            heads = {
                row.chain: (row.seq, row.hash) for row in connection.execute(select(ledger_heads))
            }
            query = select(ledger).order_by(ledger.c.chain, ledger.c.seq)
            rows = connection.execute(query.execution_options(yield_per=5000))
            return list(breaks((Entry(**row._asdict()) for row in rows), heads))

    def _start_chain(self) -> None:
        self._chain, self._head = f"server-{secrets.token_hex(6)}", (0, GENESIS)

    def _insert(self, connection: Connection, entries: Sequence[Entry]) -> None:
        if not entries:
            return
        rows = [{name: getattr(entry, name) for name in _COLUMNS} for entry in entries]
        details = [
            {"chain": entry.chain, "seq": entry.seq, "detail": json.dumps(own)}
            for entry in entries
            if (own := {name: value for name, value in entry.detail.items() if name != WHO})
        ]
        who = {entry.actor: entry.detail[WHO] for entry in entries if WHO in entry.detail}
        # Sorted, so that replicas take their locks in one order.
        actors = [{"id": actor, "identity": json.dumps(who[actor])} for actor in sorted(who)]
        head = {"chain": self._chain, "seq": entries[-1].seq, "hash": entries[-1].hash}
        self._database.insert_many(connection, ledger, rows)
        self._database.insert_many(connection, ledger_details, details)
        self._database.insert_many(connection, ledger_actors, actors, "ON CONFLICT DO NOTHING")
        self._database.insert_many(connection, ledger_heads, [head], _MOVE_HEAD)


def done_by(user: str) -> ColumnElement[bool]:
    actors = select(ledger_actors.c.id).where(_has_field(ledger_actors.c.identity, "user", user))
    return ledger.c.actor.in_(actors.correlate(None))


def about_hold(hold: str) -> ColumnElement[bool]:
    return _has_field(ledger_details.c.detail, "hold", hold)


def about_machine(machine: str) -> ColumnElement[bool]:
    return or_(done_by(machine), _has_field(ledger_details.c.detail, "machine", machine))


def _has_field(document: ColumnElement[str], name: str, value: str) -> ColumnElement[bool]:
    return document.contains(json.dumps({name: value})[1:-1], autoescape=True)


def _entry(row: Row[Any]) -> Entry:
    detail = json.loads(row.detail or "{}")
    if row.identity:
        detail[WHO] = json.loads(row.identity)
    return Entry(**{name: getattr(row, name) for name in _COLUMNS}, detail=detail)
