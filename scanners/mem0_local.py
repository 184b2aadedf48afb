"""Mem0's open-source library: Qdrant folders, entities, history and messages."""

from __future__ import annotations

import base64
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from memcat.plugin import (
    Change,
    Env,
    Hint,
    Limit,
    Problem,
    Reach,
    Record,
    Result,
    Row,
    Scanner,
    Source,
    SourceError,
    SqliteSource,
    Store,
    StoreConfig,
    Table,
    failure,
    read_rows,
    try_lock,
    writer_of,
)

from .sql.inert import Undecodable, read_pickle
from .sql.layouts import describe_memory
from .sql.mem0 import default_folder, derived_changes, linked_memories
from .sqlite import FrameworkDatabase

_HISTORY, _NODE_VECTORS = "history.db", "vector_store.db"
_HARD_CODED = Path("/tmp/qdrant")  # Mem0 ignores TMPDIR


@dataclass
class Options:
    path: str | None = None  # the Qdrant folder, or a folder that holds it and history.db
    history: str | None = None  # Mem0's `history_db_path`


class Mem0Local(Scanner):
    title = "Mem0 (open source)"
    evidence = "real library"
    options = Options

    def discover(self, env: Env, entry: StoreConfig | None) -> Iterable[Source | Problem]:
        location, folders, files = _configured(env, entry) if entry else _default(env)
        folders = [folder for folder in folders if env.allows(folder)]
        files = [file for file in files if env.allows(file)]
        if folders or files:
            store = Store("mem0-local", str(location), "pooled", ["memory", "transcript"])
            store.name = entry.name if entry else None
            yield Installation(store, folders, files)


def _default(env: Env) -> tuple[Path, list[Path], list[Path]]:
    homes = list(dict.fromkeys([default_folder(env), env.home / ".mem0"]))
    files = [home / name for home in homes for name in (_NODE_VECTORS, _HISTORY)]
    files = [file for file in files if os.path.lexists(file)]
    folders = [folder for home in homes for folder in _qdrant_folders(home)]
    # A temp folder is shared, and Qdrant has other uses.
    for folder in (temp / "qdrant" for temp in env.temp_folders):
        if (folder / "collection/mem0").is_dir() and _is_callers(folder):
            folders.append(folder)
    for folder in (*(temp / "qdrant" for temp in env.temp_folders), _HARD_CODED):
        if folder not in folders and env.allows(folder) and _shares_a_memory(folder, files):
            folders.append(folder)
    return next(iter([*(file.parent for file in files), *folders, *homes])), folders, files


def _configured(env: Env, entry: StoreConfig) -> tuple[Path, list[Path], list[Path]]:
    options: Options = entry.options
    path, history = (entry.path(env, p) if p else None for p in (options.path, options.history))
    for named in filter(None, (path, history)):
        if env.allows(named) and not named.exists():
            raise SourceError("missing", f"{named} does not exist.", "Correct the policy file.")
    if path is None or path.is_file():
        location, folders, files = _default(env)
        named_files = [file for file in (path, history) if file]
        folders = [f for f in folders if not named_files or _shares_a_memory(f, named_files)]
        return path or history or location, folders, named_files or files
    folders = _qdrant_folders(path)
    files = [path / name for name in (_NODE_VECTORS, _HISTORY) if (path / name).exists()]
    if history:
        files.append(history)
    elif path / _HISTORY not in files:
        nearby = (path.parent / _HISTORY, default_folder(env) / _HISTORY)
        files += [file for file in nearby if file.exists()][:1]
    if not folders and not any(file.parent == path for file in files):
        reason = f"{path} holds neither a local Qdrant store nor a Mem0 database."
        step = "Set `path` to the vector store's folder. For pgvector, use `type: postgres`."
        raise SourceError("misconfigured", reason, step)
    return path, folders, list(dict.fromkeys(files))


def _qdrant_folders(folder: Path) -> list[Path]:
    markers = [*folder.glob("collection"), *folder.glob("*/collection")]
    return [marker.parent for marker in markers if _collections(marker.parent)]


def _collections(folder: Path) -> list[Path]:
    files = sorted(folder.glob("collection/*/storage.sqlite"))
    return [file for file in files if file.parent.name != "mem0migrations"]


def _is_callers(folder: Path) -> bool:
    return not hasattr(os, "getuid") or folder.stat().st_uid == os.getuid()


def _shares_a_memory(folder: Path, histories: list[Path]) -> bool:
    """Whether one of these histories was written together with this Qdrant folder."""
    for file in _collections(folder) if histories else ():
        for (key,) in read_rows(file, "SELECT id FROM points ORDER BY rowid DESC LIMIT 20"):
            query = "SELECT 1 FROM history WHERE memory_id = ? LIMIT 1"
            if any(read_rows(history, query, [_point_id(key)]) for history in histories):
                return True
    return False


def _point_id(key: str) -> str:
    try:
        return str(read_pickle(base64.b64decode(key)))
    except (Undecodable, ValueError, TypeError):
        return str(key)


class Collection(SqliteSource):
    """One collection of local Qdrant, whose points are pickles."""

    def __init__(self, store: Store, path: Path) -> None:
        points = Table("memory", columns=("point",), editing="whole")
        super().__init__(store, path, kind="memory", tables={"points": points})

    def describe(self, record: Record, row: Row) -> Record:
        point = row.get("point")
        if isinstance(point, bytes):
            with suppress(Undecodable, RecursionError, ValueError):  # it is then searched as bytes
                describe_memory(record, _point_id(str(row["id"])), _payload(read_pickle(point)))
        return record


def _payload(point: Any) -> dict[str, Any]:
    states = [s for s in point if isinstance(s, dict)] if isinstance(point, list) else []
    for state in states:
        fields = state.get("__dict__", state)
        if isinstance(fields, dict) and isinstance(payload := fields.get("payload"), dict):
            return payload
    raise Undecodable


class Installation(Source):
    """Vectors and history are one store, as only the vectors say whose a history row is."""

    def __init__(self, store: Store, folders: list[Path], files: list[Path]) -> None:
        super().__init__(store)
        self.folders, self.roots = folders, [*folders, *files]
        databases = [FrameworkDatabase(store, file) for file in files]
        self.histories = [d for d in databases if not d.layouts.having("memories")]
        self.vectors: list[SqliteSource] = [
            *(Collection(store, file) for folder in folders for file in _collections(folder)),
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
        for found in derived_changes(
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
