"""Answers a recall: ranks the memories in its scope, and folds those that say the same."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from sqlalchemy import select, update

from memcat.server.database import Database
from memcat.server.memory import rows
from memcat.server.memory.bodies import Memory, Recall
from memcat.server.memory.ranking import Ranking, by_words
from memcat.server.memory.scope import Scope
from memcat.server.memory.tables import memories
from memcat.server.memory.words import terms

if TYPE_CHECKING:
    from memcat.server.memory.vectors import Vectors

_EVERYTHING = "*"
_DEFAULT_COUNT = 5
_DEPTH, _BLENDED = 200, 50  # candidates for each word, and for each measure
_EFFORTS = (1, 10)  # times as many, if copies of a few memories filled the first look
_PAGE = 50


def search(
    database: Database, store: str, asked: Recall, vectors: Vectors | None = None
) -> list[Memory]:
    count, now = asked.k or _DEFAULT_COUNT, rows.now()
    words = terms(asked.query)
    meaning = vectors.prepare(store, asked.query) if vectors and words else None

    def rank(effort: int) -> Ranking:
        ranking = by_words(scope, words, max(_DEPTH, count) * effort)
        if vectors and meaning is not None:
            return vectors.blend(scope, meaning, ranking, max(_BLENDED, count) * effort)
        return ranking

    with database.snapshot() as connection:
        scope = Scope(connection, store, asked, now)
        if asked.query.strip() == _EVERYTHING:
            found = _newest(scope, count)
        else:
            found = _best(scope, rank, count)
    _note_recall(database, [id for each in found for id in (each.id, *each.duplicates)], now)
    return found


def with_copies(database: Database, store: str, ids: Sequence[str]) -> set[str]:
    """These memories, and those that a recall shows as one with them."""
    found = set(ids)
    for row in rows.each(database, memories.c.store == store, memories.c.id.in_(ids)):
        asked = Recall.model_construct(agent_id="", query=_EVERYTHING, user_id=row.user_id)
        with database.snapshot() as connection:
            scope = Scope(connection, store, asked, rows.now())
            # Case decides how an identifier is split, and copies may differ in case.
            having = scope.select(memories.c.seq, having=terms(row.content.casefold()))
            alike = rows.numbered(connection, connection.scalars(having).all(), rows.COLUMNS)
            found |= {each.id for each in alike if rows.gist(each) == rows.gist(row)}
    return found


def _newest(scope: Scope, count: int) -> list[Memory]:
    """A listing, so it shows each copy."""
    (newest,) = scope.newest([[]], max(count, _PAGE))
    return [_memory(row, 0) for row in _in_order(scope, newest)][:count]


def _best(scope: Scope, rank: Callable[[int], Ranking], count: int) -> list[Memory]:
    for effort in _EFFORTS:
        scores, is_cut = rank(effort)
        found = _folded(scope, scores, count)
        if len(found) == count or not is_cut:
            break
    return found


def _folded(scope: Scope, scores: Mapping[int, float], count: int) -> list[Memory]:
    """The best, and among equals the newest. Each stands for its copies."""
    found: dict[tuple[str, str], Memory] = {}
    for row in _in_order(scope, sorted(scores, key=lambda seq: (scores[seq], seq), reverse=True)):
        gist = rows.gist(row)
        if gist in found:
            found[gist].duplicates.append(row.id)
        elif len(found) < count:
            found[gist] = _memory(row, scores[row.seq])
        else:
            break
    return list(found.values())


def _in_order(scope: Scope, seqs: Sequence[int]) -> Iterator[rows.Stored]:
    for start in range(0, len(seqs), _PAGE):
        page = seqs[start : start + _PAGE]
        read = {row.seq: row for row in rows.numbered(scope.connection, page, rows.COLUMNS)}
        yield from (read[seq] for seq in page if rows.fits(read[seq], scope.filter))


def _note_recall(database: Database, ids: Sequence[str], now: int) -> None:
    """For `no_recall_in_days`. Once an hour is exact enough, and most recalls then only read."""
    long_ago = memories.c.recalled.is_(None) | (memories.c.recalled < now - rows.DAY // 24)
    stale = select(memories.c.id).where(memories.c.id.in_(ids), long_ago)
    with database.read() as connection:
        if not (ids and connection.scalar(stale.limit(1))):
            return
    unlocked = memories.c.id.in_(stale.with_for_update(skip_locked=True))
    with database.write() as connection:
        connection.execute(update(memories).where(unlocked).values(recalled=now))


def _memory(row: rows.Stored, score: float) -> Memory:
    return Memory(
        id=row.id,
        type=row.type,
        content=row.content,
        score=score,
        metadata=json.loads(row.metadata),
        created_at=row.created,
        source_store=row.store,
        agent_id=row.agent_id,
        user_id=row.user_id or None,
        source=row.source or None,
        confidence=row.confidence,
        expires_at=row.expires,
        written_by=json.loads(row.authors),
        duplicates=[],
    )
