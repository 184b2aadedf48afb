"""One Postgres schema as a source."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from psycopg import sql

from memcat.plugin import (
    THREAD_ROLES,
    Account,
    Change,
    FrameworkDatabase,
    Hint,
    LangGraphThreads,
    Limit,
    Problem,
    Reach,
    Record,
    Result,
    Source,
    SourceError,
    Store,
    TableLayouts,
    ThreadKey,
    epoch,
    failure,
    is_wanted,
    mem0_related_changes,
    timestamp,
)

from .catalog import Relation
from .connection import Server, Session, postgres_errors
from .options import Options
from .rows import Rows

Found = Record | Problem | Limit
_BATCH = 100


class PostgresSchema(Source):
    def __init__(
        self,
        store: Store,
        server: Server,
        database: str,
        name: str,
        relations: dict[str, Relation],
        layouts: TableLayouts,
        options: Options,
        mem0_histories: Sequence[Path],
    ) -> None:
        super().__init__(store)
        self.server, self.database, self.name = server, database, name
        self.relations, self.layouts, self.options = relations, layouts, options
        self.mem0_histories = mem0_histories
        threads = {table: relations[table].types for table in layouts.having(*THREAD_ROLES)}
        self.threads = LangGraphThreads(store, f"{store.location}/checkpoints", threads)
        # Here a foreign key ties every vector to its item, so none is left over.
        self.rows = {
            table: Rows(store.location, table, relations[table], layouts)
            for table, layout in layouts.tables.items()
            if layout.role not in (*THREAD_ROLES, "item-vectors")
        }

    @contextmanager
    def _session(self, writing: bool = False) -> Iterator[Session]:
        types = {table: relation.types for table, relation in self.relations.items()}
        with self.server.connect(self.database, writing) as connection:
            yield Session(connection, self.name, types, for_update=writing)

    def measure(self) -> Iterator[Problem]:
        store, items = self.store, 0
        times: list[float] = []
        counted = dict.fromkeys(self.rows, "count(*)")
        counted |= dict.fromkeys(self.layouts.having("checkpoints"), "count(DISTINCT thread_id)")
        with self._session() as session:
            for table, count in counted.items():
                column = self.layouts.tables[table].table.modified
                latest = sql.Identifier(column) if column in session.types[table] else sql.NULL
                query = sql.SQL("SELECT {}, max({}::text) FROM {}").format(
                    sql.SQL(count), latest, sql.Identifier(self.name, table)
                )
                try:
                    with postgres_errors():
                        self.server.begin_reading(session.connection)
                        ((rows, modified),) = session.connection.execute(query)
                except SourceError as error:
                    yield error.problem(store.id, f"{store.location}/{table}")
                else:
                    items, times = items + rows, [*times, epoch(modified) or 0]
            self.server.begin_reading(session.connection)
            store.controls = _controls(session) | {"tables": list(self.layouts.tables)}
        store.items = items
        store.bytes = sum(self.relations[table].size for table in self.layouts.tables)
        store.modified = timestamp(max(times)) if any(times) else None
        yield from (gap for gap in self.layouts.gaps(store) if isinstance(gap, Problem))

    def accounts(self) -> Iterable[Account]:
        if not self.threads.tables:
            return ()
        with self._session() as session:
            return self.threads.accounts(session)

    def records(self, hint: Hint) -> Iterator[Found]:
        yield from self.layouts.gaps(self.store)
        yield from self._limits()
        with self._session() as session:
            for table, rows in self.rows.items():
                found = (r for r in rows.records(session, hint) if is_wanted(r, hint))
                yield from self._guarded(session, map(self._unless_view, found), table)
            yield from self._guarded(session, self.threads.records(session, hint), "checkpoints")

    def _guarded(self, session: Session, found: Iterable[Found], table: str) -> Iterator[Found]:
        try:
            with postgres_errors():
                self.server.begin_reading(session.connection)
                yield from found
        except SourceError as error:
            yield error.problem(self.store.id, f"{self.store.location}/{table}")

    def _unless_view(self, record: Record) -> Record:
        if self.relations[record.key.table].is_view:
            step = "Erase its source tables, then run REFRESH MATERIALIZED VIEW."
            reason = "It is in a materialised view, which cannot be edited."
            record.editing = "never"
            record.obstacle = Problem("unsupported", self.store.id, record.path, reason, step)
        return record

    def _limits(self) -> Iterator[Limit]:
        reason = (
            "Postgres keeps old rows in its write-ahead log, in backups and branches, and while"
            " an older transaction is open. memcat cannot search those."
        )
        yield Limit("old-rows", reason, self.store.id)
        if kept := [table for table in self.layouts.tables if not self._may_rewrite(table)]:
            reason = (
                "These tables belong to another role or are larger than `rewrite_up_to_mb`, so"
                f" erased rows stay in their files until VACUUM FULL: {', '.join(kept)}."
            )
            yield Limit("not-rewritten", reason, self.store.id)

    def _may_rewrite(self, table: str) -> bool:
        relation = self.relations[table]
        return relation.owned and relation.size <= self.options.rewrite_up_to_mb * 1e6

    def related(self, reach: Reach) -> Iterator[Change | Problem]:
        tables = {f"{self.store.location}/{t}": t for t in self.layouts.having("memories")}

        def vectors(hint: Hint) -> Iterator[Record]:
            with self._session() as session:
                for table in tables.values():
                    yield from self.rows[table].records(session, hint)

        histories = (FrameworkDatabase(self.store, path) for path in self.mem0_histories)
        return mem0_related_changes(reach, tables.__contains__, vectors, histories)

    def apply(self, changes: Sequence[Change]) -> Iterator[Result]:
        done = 0
        changes = sorted(changes, key=self._has_children)  # which must have gone before it can
        try:
            with self._session(writing=True) as session:
                for start in range(0, len(changes), _BATCH):
                    yield from self._commit(session, changes[start : start + _BATCH])
                    done = start + _BATCH
        except SourceError as error:
            yield from (self._failed(change, error) for change in changes[done:])

    def _has_children(self, change: Change) -> bool:
        key = change.record.key
        return not isinstance(key, ThreadKey) and any(self.layouts.children(key.table))

    def _commit(self, session: Session, changes: Sequence[Change]) -> list[Result]:
        """One transaction for all, or else one for each, so that a bad row stops no other."""
        try:
            with postgres_errors(), self.server.transaction(session.connection):
                for change in changes:
                    key = change.record.key
                    target = self.threads if isinstance(key, ThreadKey) else self.rows[key.table]
                    target.apply(session, change)
        except SourceError as error:
            # Waiting out a table's lock once for each row would take minutes.
            if len(changes) == 1 or error.code in ("in-use", "unavailable"):
                return [self._failed(change, error) for change in changes]
            return [result for change in changes for result in self._commit(session, [change])]
        return [Result(change, "erased") for change in changes]

    def _failed(self, change: Change, error: SourceError) -> Result:
        return failure(change, error.problem(self.store.id, change.record.path))

    def settle(self, results: Sequence[Result]) -> Iterator[Result]:
        erased = [result for result in results if result.outcome == "erased"]
        problems: dict[str, Problem] = {}
        for table in sorted({table for result in erased for table in self._touched(result)}):
            # ANALYZE replaces the sample values that the planner keeps.
            how = "FULL, ANALYZE" if self._may_rewrite(table) else "ANALYZE"
            query = sql.SQL("VACUUM ({}) {}").format(sql.SQL(how), sql.Identifier(self.name, table))
            try:
                with self._session(writing=True) as session:
                    self._await_lock(session, table)
                    session.connection.execute(query)
            except SourceError as error:
                problems[table] = replace(
                    error.problem(self.store.id, f"{self.store.location}/{table}"),
                    reason=f"The rows are gone, but the table's files keep them. {error.reason}",
                    next_step=f"When the table is idle, run: {query.as_string()}",
                    retryable=False,
                )
        for result in results:
            stuck = [problems[table] for table in self._touched(result) if table in problems]
            yield failure(result.change, stuck[0]) if stuck and not result.problem else result

    def _await_lock(self, session: Session, table: str) -> None:
        """VACUUM runs outside any transaction, so it can be given no time limit of its own."""
        mode = "ACCESS EXCLUSIVE" if self._may_rewrite(table) else "SHARE UPDATE EXCLUSIVE"
        query = sql.SQL("LOCK {} IN {} MODE").format(
            sql.Identifier(self.name, table), sql.SQL(mode)
        )
        with self.server.transaction(session.connection):
            session.connection.execute(query)

    def _touched(self, result: Result) -> list[str]:
        key = result.change.record.key
        if isinstance(key, ThreadKey):
            return list(self.threads.tables)
        return [key.table, *(d[0] for d in self.layouts.tables[key.table].table.dependents)]


def _controls(session: Session) -> dict[str, object]:
    query = "SELECT current_setting('archive_mode') <> 'off', count(*) FROM pg_replication_slots"
    ((archived, slots),) = session.connection.execute(query)
    encrypted = session.connection.pgconn.ssl_in_use
    return {"wal_archiving": archived, "replication_slots": slots, "tls": encrypted}
