"""The memories among which one recall searches."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, cast, column, false, func, select, table
from sqlalchemy.dialects.postgresql import TSQUERY

from memcat.server.memory import rows
from memcat.server.memory.bodies import Recall
from memcat.server.memory.indexing import store_tag, tag
from memcat.server.memory.tables import memories

_FTS = table("memories_fts", column("rowid"), column("memories_fts"))
_STEMS: ColumnElement[Any] = column("stems")
_SAMPLE = 1000  # the newest memories, which show how common a word is
_DENSE = 40  # of those; from here on, walking back from the newest beats Postgres's index
_FEW = 1000
_MOST_TAGS = 32  # `rows.fits` checks all of a filter anyway
# Until its statistics know of a store, Postgres would sort all of it to find the newest. A sort
# that it still needs then looks costly enough to compile, which takes longer than the search.
_PREFER_INDEX_ORDER = "SET LOCAL enable_sort = off; SET LOCAL jit = off"


class Scope:
    def __init__(self, connection: Connection, store: str, asked: Recall, now: int) -> None:
        """`connection` is in a snapshot."""
        self.connection, self.store, self.filter = connection, store, asked.filter
        self.is_postgres = connection.dialect.name == "postgresql"
        if self.is_postgres:
            connection.exec_driver_sql(_PREFER_INDEX_ORDER)
        self._in_store = memories.c.store == store
        seq = select(memories.c.seq).where(self._in_store).limit(1)
        ends = (seq.order_by(order) for order in (memories.c.seq, memories.c.seq.desc()))
        first, last = connection.execute(select(*(end.scalar_subquery() for end in ends))).one()
        self.first: int = first or 0
        self.last: int = last or 0

        live = memories.c.expires.is_(None) | (memories.c.expires > now)
        self._conditions: list[ColumnElement[bool]] = [memories.c.archived.is_(None), live]
        self._tags = [[store_tag(store)]]  # a memory has one tag of each list
        self._narrow(asked)
        if asked.fresher_than_days is not None:
            self._narrow_by_age(now - asked.fresher_than_days * rows.DAY)

    def _narrow(self, asked: Recall) -> None:
        if asked.user_id:
            self._conditions.append(memories.c.user_id == asked.user_id)
            self._tags.append([tag("user_id", asked.user_id)])
        if asked.types:
            self._conditions.append(memories.c.type.in_(set(asked.types)))
            self._tags.append([tag("type", name) for name in set(asked.types)])
        for key, value in (asked.filter or {}).items():
            if key != "confidence":
                self._tags.append([tag(key, value)])
            elif isinstance(value, int | float) and 0 <= value <= 1:  # it changes, so has no tag
                self._conditions.append(memories.c.confidence == float(value))
            else:
                self._conditions.append(false())

    def _narrow_by_age(self, since: int) -> None:
        is_fresh = memories.c.created >= since
        self._conditions.append(is_fresh)
        some = select(memories.c.seq).where(self._in_store, is_fresh).order_by(memories.c.created)
        fresh = self.connection.scalars(some.limit(_FEW)).all()
        if len(fresh) < _FEW:
            self.first = min(fresh, default=self.last + 1)

    def select(self, *columns: Any, having: Sequence[str] = ()) -> Select[Any]:
        """From all of its memories that have these stems."""
        query = select(*columns).where(*self._conditions)
        # Adding nothing to a column hides its index from planners that know nothing of words.
        query = query.where(memories.c.store + "" == self.store)
        if self.is_postgres:
            is_match = _STEMS.bool_op("@@")(self._tsquery(having))
            return query.where(is_match, memories.c.seq + 0 >= self.first)
        query = query.select_from(_FTS).join(memories, memories.c.seq == _FTS.c.rowid + 0)
        is_match = _FTS.c.memories_fts.bool_op("MATCH")(self._written(having, '"', " AND ", " OR "))
        return query.where(is_match, _FTS.c.rowid >= self.first)

    def newest(self, groups: Sequence[Sequence[str]], count: int) -> list[Sequence[int]]:
        """For each group of stems, the `seq` of the newest memories that have all of it."""
        if self.first > self.last or not groups:
            return [[] for _ in groups]
        if self.is_postgres:
            queries = self._newest_on_postgres(groups)
        else:
            latest = _FTS.c.rowid.desc()
            queries = [self.select(memories.c.seq, having=g).order_by(latest) for g in groups]
        return [self.connection.scalars(query.limit(count)).all() for query in queries]

    def _newest_on_postgres(self, groups: Sequence[Sequence[str]]) -> list[Select[Any]]:
        """Its index gives all matches and in no order, which is too much for a common word."""
        walk = select(memories.c.seq).where(self._in_store, memories.c.seq >= self.first)
        walk = walk.order_by(memories.c.seq.desc())
        # As a function, the match cannot use that index.
        matches = [func.ts_match_vq(_STEMS, self._tsquery(group)) for group in groups]
        sample = walk.add_columns(_STEMS).limit(_SAMPLE).subquery()
        counts = select(*(func.count().filter(match) for match in matches)).select_from(sample)
        queries = []
        for group, match, count in zip(
            groups, matches, self.connection.execute(counts).one(), strict=True
        ):
            if count >= _DENSE:
                queries.append(walk.where(match, *self._conditions))
            else:
                indexed = self.select(memories.c.seq, having=group)
                queries.append(indexed.order_by((memories.c.seq + 0).desc()))
        return queries

    def _tsquery(self, stems: Sequence[str]) -> ColumnElement[Any]:
        return cast(self._written(stems, "'", " & ", " | "), TSQUERY)

    def _written(self, stems: Sequence[str], quote: str, both: str, either: str) -> str:
        """No stem or tag holds a quote or a backslash."""
        choices = [*([stem] for stem in stems), *self._tags[:_MOST_TAGS]]
        return both.join(
            f"({either.join(quote + token + quote for token in choice)})" for choice in choices
        )
