"""Group commit: decisions, and the rows that they permit, reach the disk together."""

from __future__ import annotations

import json
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table, delete, select
from sqlalchemy.exc import DataError, IntegrityError

from memcat.catalog.chain import Entry
from memcat.server.backend import Backend
from memcat.server.batching import Batcher
from memcat.server.database import Database
from memcat.server.errors import ApiError
from memcat.server.tables import replays

REPLAY_SECONDS = 7 * 86400

Answer = dict[str, Any]


class Replay(NamedTuple):
    """A request with an Idempotency-Key. Both values are keyed hashes."""

    key: str
    request: str


class Write(NamedTuple):
    entry: Entry
    table: Table | None = None
    row: Mapping[str, Any] | None = None
    replay: Replay | None = None
    answer: Answer | None = None


class Journal:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._batcher = Batcher(self._commit)

    async def write(self, write: Write) -> Answer | None:
        """Commit it. For a retry, only the entry is, and the first try's answer is returned."""
        earlier = await self._batcher.submit(write)
        if isinstance(earlier, Exception):
            raise earlier
        return earlier

    def _commit(self, writes: Sequence[Write]) -> list[Answer | Exception | None]:
        try:
            return self._commit_together(writes)
        except (DataError, IntegrityError) as error:  # one bad row must not fail its neighbours
            if len(writes) == 1:
                return [error]
            return [self._commit([write])[0] for write in writes]

    def _commit_together(self, writes: Sequence[Write]) -> list[Answer | Exception | None]:
        database = self._backend.database
        with self._backend.ledger.recording([write.entry for write in writes]) as connection:
            earlier = claim(database, connection, [(w.replay, w.answer) for w in writes])
            rows = defaultdict(list)
            for write, seen in zip(writes, earlier, strict=True):
                if write.table is not None and write.row and seen is None:
                    rows[write.table].append(write.row)
            for table, of_table in rows.items():
                database.insert_many(connection, table, of_table)
        return earlier


def claim(
    database: Database,
    connection: Connection,
    requests: Sequence[tuple[Replay | None, Answer | None]],
) -> list[Answer | Exception | None]:
    """Record each request's answer under its key. For a key in use, give the earlier answer."""
    now = time.time()
    first: dict[str, int] = {}
    rows = []
    for index, (replay, answer) in enumerate(requests):
        if replay and first.setdefault(replay.key, index) == index:
            rows.append({**replay._asdict(), "answer": json.dumps(answer), "created": now})
    rows.sort(key=lambda row: row["key"])  # replicas lock keys in one order, so never deadlock
    new = database.insert_many(connection, replays, rows, 'ON CONFLICT DO NOTHING RETURNING "key"')
    fresh = {first[key] for key in new}

    earlier: list[Answer | Exception | None] = [None] * len(requests)
    for index, (replay, _) in enumerate(requests):
        if replay and index not in fresh:
            row = connection.execute(select(replays).where(replays.c.key == replay.key)).one()
            same = row.request == replay.request
            message = "This Idempotency-Key was used for a different request."
            earlier[index] = json.loads(row.answer) if same else ApiError(409, "conflict", message)
    return earlier


def drop_old_replays(database: Database) -> None:
    with database.write() as connection:
        connection.execute(delete(replays).where(replays.c.created < time.time() - REPLAY_SECONDS))
