"""Recall by meaning: gives each memory a vector, and finds those nearest to a query's."""

from __future__ import annotations

import heapq
import logging
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Select, select, update

from memcat.server.database import Database
from memcat.server.memory import rows
from memcat.server.memory.embedder import Embedder, Vector
from memcat.server.memory.ranking import Ranking
from memcat.server.memory.scope import Scope
from memcat.server.memory.tables import memories
from memcat.server.memory.vector_extensions import distance, need_extension

_BATCH = 32
_IDLE_SECONDS = 1
_JUST_WRITTEN = 60_000  # ms
_WORDS, _CONFIDENCE = 0.35, 0.2  # their weights beside a cosine
_UNRELATED = 0.15  # a cosine below which only a shared word makes a match
_TOO_FEW_TO_TELL = 4  # candidates; what so few share may be the very thing that was asked for

log = logging.getLogger(__name__)


class Vectors:
    def __init__(self, database: Database, embedder: Embedder) -> None:
        self._database, self._embedder = database, embedder
        need_extension(database)
        of_another_model = update(memories).where(memories.c.embedder != embedder.id)
        with database.write() as connection:
            connection.execute(of_another_model.values(vector=None, embedder=None))

    @contextmanager
    def kept_up(self) -> Iterator[None]:
        """Meanwhile, memories without a vector get one, whichever process wrote or edited them."""
        stop = threading.Event()
        worker = threading.Thread(target=self._keep_up, args=(stop,), name="embedding")
        worker.start()
        try:
            yield
        finally:
            stop.set()
            worker.join()

    def _keep_up(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                embedded = self.embed_waiting()
            except Exception:
                log.exception("embedding-failed")
                embedded = 0
            if not embedded:
                stop.wait(_IDLE_SECONDS)

    def embed_waiting(self, *conditions: ColumnElement[bool]) -> int:
        """One batch, newest first."""
        query: Select[Any] = select(*rows.COLUMNS).where(memories.c.embedder.is_(None), *conditions)
        with self._database.read() as connection:
            waiting = connection.execute(query.order_by(memories.c.seq.desc()).limit(_BATCH)).all()
        made = [(row, self._embedder.embed(row.content)) for row in waiting]
        if made:
            with self._database.write() as connection:
                for row, vector in made:
                    # Only if it is unchanged: a purge may have cut the text meanwhile.
                    stored = vector.tolist() if self._database.is_postgres else vector.tobytes()
                    rows.mark(connection, [row], vector=stored, embedder=self._embedder.id)
        return len(made)

    def prepare(self, store: str, query: str) -> Vector:
        """The query's vector. What was just written gets its own first, so that it is found."""
        is_new = memories.c.created > rows.now() - _JUST_WRITTEN
        self.embed_waiting(memories.c.store == store, is_new)
        return self._embedder.embed(query)

    def blend(self, scope: Scope, query: Vector, by_words: Ranking, count: int) -> Ranking:
        """Score the `count` best by words, and the `count` nearest, by both measures."""
        highest = max(by_words.scores.values(), default=0) or 1
        shares = {seq: score / highest for seq, score in by_words.scores.items()}
        best = heapq.nlargest(count, shares, key=lambda seq: (shares[seq], seq))
        embedded = scope.select(memories.c.seq).where(memories.c.embedder == self._embedder.id)
        nearest_first = embedded.order_by(distance(query, scope.is_postgres))
        nearest = scope.connection.scalars(nearest_first.limit(count)).all()
        wanted = (memories.c.seq, memories.c.confidence, memories.c.embedder, memories.c.vector)
        read = list(rows.numbered(scope.connection, {*best, *nearest}, wanted))
        vectors = {r.seq: _loaded(r.vector) for r in read if r.embedder == self._embedder.id}
        closeness = _closeness(vectors, query)

        scores, closest = {}, max(closeness.values(), default=0)
        for row in read:
            share = shares.get(row.seq, 0)
            if row.seq in shares or vectors[row.seq] @ query >= _UNRELATED:
                meaning = closeness.get(row.seq, closest * share)  # its vector is still to come
                scores[row.seq] = 1 + meaning + _WORDS * share + _CONFIDENCE * row.confidence
        return Ranking(scores, len(scores) >= count)


def _closeness(vectors: Mapping[int, Vector], query: Vector) -> dict[int, float]:
    """Cosines without what all the candidates share, such as one name, which tells none apart."""
    if not vectors:
        return {}
    matrix = np.stack(list(vectors.values()))
    shared = matrix.sum(axis=0) / (len(matrix) + _TOO_FEW_TO_TELL)
    matrix, asked = matrix - shared, query - shared
    cosines = matrix @ asked / np.linalg.norm(matrix, axis=1) / np.linalg.norm(asked)
    return dict(zip(vectors, cosines.tolist(), strict=True))


def _loaded(stored: bytes | list[float]) -> Vector:
    if isinstance(stored, bytes):
        return np.frombuffer(stored, np.float32)
    return np.array(stored, np.float32)
