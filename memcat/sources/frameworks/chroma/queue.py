"""Chroma's queue: a log of writes, with their text and vectors, that it replays into the index."""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

_ADD, _UPDATE, _UPSERT, _DELETE = range(4)
_NOBODY = "[erased]"
# A row is never deleted: Chroma would give its number to the next write, and take that for done.
_EMPTY = (
    f"UPDATE embeddings_queue SET operation = {_DELETE}, id = '{_NOBODY}', vector = NULL,"
    " encoding = NULL, metadata = '{}' WHERE seq_id = ?"
)
_VECTOR_ONLY = (
    f"UPDATE embeddings_queue SET operation = {_UPSERT}, metadata = '{{}}' WHERE seq_id = ?"
)


class _Write(NamedTuple):
    number: int
    operation: int
    has_vector: bool


def applied_up_to(connection: sqlite3.Connection, segment: str) -> int:
    query = "SELECT seq_id FROM max_seq_id WHERE segment_id = ?"
    (number,) = connection.execute(query, (segment,)).fetchone() or (0,)
    return int.from_bytes(number) if isinstance(number, bytes) else int(number)


def clear_history(
    connection: sqlite3.Connection,
    collection: str,
    *,
    live: Collection[str] = (),
    stale: Collection[str] = (),
    indexed: Collection[str] = (),
    indexed_up_to: int = 0,
) -> set[str]:
    """Leave nothing of deleted records, and of changed or `stale` ones only the vector that the
    index still waits for. Returns the ids whose vector in the index that one replaces."""
    writes: dict[str, list[_Write]] = defaultdict(list)
    for name, *write in connection.execute(
        "SELECT id, seq_id, operation, vector NOT NULL FROM embeddings_queue"
        f" WHERE substr(topic, -36) = ? AND (id != '{_NOBODY}' OR operation != {_DELETE})"
        " ORDER BY seq_id",
        (collection,),
    ):
        writes[name].append(_Write(*write))
    replaced = set()
    for name, own in writes.items():
        waiting = [write for write in own if write.number > indexed_up_to]
        was_changed = len(own) > 1 or (waiting and name in indexed)
        if name in live and name not in stale and not was_changed:
            continue
        needed = _last_vector(waiting, name in indexed) if name in live else None
        for write in own:
            connection.execute(_VECTOR_ONLY if write is needed else _EMPTY, (write.number,))
        if needed:
            replaced.add(name)
    return replaced


def _last_vector(writes: list[_Write], exists: bool) -> _Write | None:
    """Chroma ignores an add to an id that it has, and an update to one that it lacks."""
    last = None
    for write in writes:
        if write.operation == _DELETE:
            last, exists = None, False
        elif write.has_vector and write.operation != (_ADD if exists else _UPDATE):
            last, exists = write, True
    return last
