"""Ranked full-text search. Each word found counts by its rarity in the store.

The database's own rank (BM25 or ts_rank) only refines that: alone, one ignores words that are
common in a small store, and the other knows nothing of rarity.
"""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from itertools import islice
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Double,
    Select,
    case,
    column,
    func,
    literal,
    literal_column,
    select,
    table,
    update,
)

from memcat.server.database import Database
from memcat.server.memory import rows
from memcat.server.memory.bodies import Memory, Recall
from memcat.server.memory.tables import memories
from memcat.server.memory.words import terms

_EVERYTHING = "*"
_DEFAULT_COUNT = 5
_COMMON = 1000  # a word in this many memories says as little as one in all of them
_REFINEMENT = 0.25
_STEMS: ColumnElement[Any] = literal_column("stems")
_INDEX = table("memories_fts", column("rowid"), column("memories_fts"))


def search(database: Database, store: str, asked: Recall) -> list[Memory]:
    words, count, now = terms(asked.query), asked.k or _DEFAULT_COUNT, rows.now()
    if not words and asked.query.strip() != _EVERYTHING:
        return []
    with database.snapshot() as connection:
        if not words:
            query: Select[Any] = select(*rows.COLUMNS, literal(0.0).label("score"))
        else:
            query = _ranked(connection, store, words, database.is_postgres)
        query = query.where(*_conditions(store, asked, now)).order_by(memories.c.seq.desc())
        query = query.execution_options(yield_per=500) if asked.filter else query.limit(count)
        with connection.execute(query) as ranked:
            found = list(islice((row for row in ranked if rows.fits(row, asked.filter)), count))
    _note_recall(database, found, now)
    return [_memory(row) for row in found]


def _conditions(store: str, asked: Recall, now: int) -> list[ColumnElement[bool]]:
    live = memories.c.expires.is_(None) | (memories.c.expires > now)
    conditions = [memories.c.store == store, memories.c.archived.is_(None), live]
    if asked.user_id:
        conditions.append(memories.c.user_id == asked.user_id)
    if asked.types:
        conditions.append(memories.c.type.in_(set(asked.types)))
    if asked.fresher_than_days is not None:
        conditions.append(memories.c.created >= now - asked.fresher_than_days * rows.DAY)
    return conditions


def _ranked(
    connection: Connection, store: str, words: Sequence[str], postgres: bool
) -> Select[Any]:
    has = _has_stem if postgres else _has_token

    def frequency(word: str) -> Any:
        some = select(memories.c.seq).where(memories.c.store == store, has(word)).limit(_COMMON)
        return select(func.count()).select_from(some.subquery()).scalar_subquery()

    counts = connection.execute(select(*map(frequency, words))).one()
    rarity = sum(
        case((has(word), math.log(1 + _COMMON / (count + 0.5))), else_=0.0)
        for word, count in zip(words, counts, strict=True)
    )
    query = select(*rows.COLUMNS)
    if postgres:
        rank: Any = func.ts_rank(_STEMS, _tsquery(*words), 1, type_=Double)
        query = query.where(_has_stem(*words))
    else:
        rank = -func.bm25(_INDEX.c.memories_fts, type_=Double)
        query = query.join_from(_INDEX, memories, _INDEX.c.rowid == memories.c.seq)
        query = query.where(_fts_match(*words))
    score = (rarity * (1 + _REFINEMENT * rank / (1 + rank)) * (1 + memories.c.confidence)).label(
        "score"
    )
    return query.add_columns(score).order_by(score.desc())


def _has_stem(*words: str) -> ColumnElement[bool]:
    return _STEMS.bool_op("@@")(_tsquery(*words))


def _tsquery(*words: str) -> Any:
    return func.to_tsquery(literal_column("'memcat'"), " | ".join(f"'{word}'" for word in words))


def _has_token(word: str) -> ColumnElement[bool]:
    return memories.c.seq.in_(select(_INDEX.c.rowid).where(_fts_match(word)).correlate(None))


def _fts_match(*words: str) -> ColumnElement[bool]:
    return _INDEX.c.memories_fts.bool_op("MATCH")(" OR ".join(f'"{word}"' for word in words))


def _note_recall(database: Database, found: Sequence[rows.Stored], now: int) -> None:
    """For `no_recall_in_days`. Once an hour is exact enough, and most recalls then only read."""
    if stale := [row.id for row in found if (row.recalled or 0) < now - rows.DAY // 24]:
        free = select(memories.c.id).where(memories.c.id.in_(stale))
        unlocked = memories.c.id.in_(free.with_for_update(skip_locked=True))
        with database.write() as connection:
            connection.execute(update(memories).where(unlocked).values(recalled=now))


def _memory(row: rows.Stored) -> Memory:
    return Memory(
        id=row.id,
        type=row.type,
        content=row.content,
        score=row.score,
        metadata=json.loads(row.metadata),
        created_at=row.created,
        source_store=row.store,
        agent_id=row.agent_id,
        user_id=row.user_id or None,
        source=row.source or None,
        confidence=row.confidence,
        expires_at=row.expires,
        written_by=json.loads(row.authors),
    )
