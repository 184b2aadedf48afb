"""Mem0's vectors, entities, history and messages, searched and erased together."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from memcat.plugin import (
    Change,
    FrameworkDatabase,
    Hint,
    Limit,
    Problem,
    Reach,
    Record,
    Result,
    Source,
    SqliteSource,
    Store,
    failure,
    linked_memories,
    mem0_related_changes,
    read_rows,
    try_lock,
    writer_of,
)

from .qdrant import Collection, collections


class Installation(Source):
    """Vectors and history are one store, as only the vectors say whose a history row is."""

    def __init__(self, store: Store, folders: list[Path], files: list[Path]) -> None:
        super().__init__(store)
        self.folders, self.roots = folders, [*folders, *files]
        databases = [FrameworkDatabase(store, file) for file in files]
        self.histories = [d for d in databases if not d.layouts.having("memories")]
        self.vectors: list[SqliteSource] = [
            *(Collection(store, file) for folder in folders for file in collections(folder)),
            *(database for database in databases if database not in self.histories),
        ]
        self._busy: Problem | None = None
        self._locking = False
        self._history_failed: Problem | None = None

    def measure(self) -> Iterator[Problem]:
        store, items, size, times = self.store, 0, 0, []
        for database in (*self.vectors, *self.histories):
            yield from database.measure()
            items, size = items + (store.items or 0), size + (store.bytes or 0)
            times.append(store.modified or "")
            store.items = store.bytes = 0
        store.items, store.bytes, store.modified = items, size, max(times, default="") or None
        store.controls = {"expiry_days": None, "paths": list(map(str, self.roots))}

    def records(self, hint: Hint) -> Iterator[Record | Problem | Limit]:
        owners: dict[str, tuple[str, ...]] = {}
        for found in self._read(self.vectors, hint):
            if isinstance(found, Record) and "memory" in found.where:
                owners[found.where["memory"]] = found.owners
                # Mem0's own delete may leave the entities, and they still know the owner.
                for memory in linked_memories(found):
                    owners.setdefault(memory, found.owners)
            yield found
        for history in self.histories:
            history.memory_owners = owners
        yield from self._read(self.histories, hint)
        yield from self._limits()

    def _read(
        self, databases: Iterable[SqliteSource], hint: Hint
    ) -> Iterator[Record | Problem | Limit]:
        for database in databases:
            for found in database.records(hint):
                if isinstance(found, Record):
                    found.via = None
                elif isinstance(found, Problem) and found.retryable and database in self.histories:
                    self._history_failed = found
                yield found

    def _limits(self) -> Iterator[Limit]:
        if not self.vectors:
            reason = "Only Mem0's history is here. Its vectors are covered if the policy file"
            step = "names them, as `mem0-local` (Qdrant) or `postgres` (pgvector)."
            yield Limit("no-vector-store", f"{reason} {step}", self.store.id)
        for history in self.histories:
            if read_rows(history.path, "SELECT 1 FROM history WHERE is_deleted LIMIT 1"):
                reason = (
                    "Mem0 keeps the history of memories that it has deleted, without their user."
                    " Those rows are found only if their text names the person."
                )
                yield Limit("ownerless-history", reason, self.store.id, str(history.path))

    def related(self, reach: Reach) -> Iterator[Change | Problem]:
        paths = {str(database.path) for database in self.vectors}
        for found in mem0_related_changes(
            reach, paths.__contains__, lambda hint: self._read(self.vectors, hint), self.histories
        ):
            if isinstance(found, Change):
                found.record.via = None
            yield found

    def user_of(self, record: Record) -> str | None:
        if self._locking:
            return None
        with ExitStack() as stack:
            return self._take_locks(stack)

    @contextmanager
    def locked(self, changes: Sequence[Change]) -> Iterator[None]:
        with ExitStack() as stack:
            if user := self._take_locks(stack):
                reason = f"{user} has the vector store open, and holds its points in memory."
                step = "Stop it and run again."
                self._busy = Problem("in-use", self.store.id, None, reason, step, True)
            self._locking = True
            try:
                yield
            finally:
                self._busy, self._locking = None, False

    def _take_locks(self, stack: ExitStack) -> str | None:
        """Qdrant's own locks. Returns the holder of one that is taken."""
        for lock in (folder / ".lock" for folder in self.folders):
            if lock.is_file() and not try_lock(stack.enter_context(lock.open("rb")).fileno()):
                return writer_of(str(lock)) or "A program that uses Mem0"
        return None

    def apply(self, changes: Sequence[Change]) -> Iterator[Result]:
        for database in (*self.histories, *self.vectors):
            own = [change for change in changes if change.record.path == str(database.path)]
            # Without its vector, a rerun could not tell whose a left-over history row is.
            blocker = self._busy or (self._history_failed if database in self.vectors else None)
            if blocker:
                yield from (failure(c, replace(blocker, path=c.record.path)) for c in own)
                continue
            for result in database.apply(own):
                if result.problem and database in self.histories:
                    self._history_failed = result.problem
                yield result

    def settle(self, results: Sequence[Result]) -> Iterator[Result]:
        for database in (*self.histories, *self.vectors):
            path = str(database.path)
            yield from database.settle([r for r in results if r.change.record.path == path])
