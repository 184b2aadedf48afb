"""Codex's rollouts, the databases that repeat them, and all else in its folder."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any

from memcat.plugin import (
    CODEX,
    CONVERSATION_ID,
    Change,
    Entry,
    Files,
    FolderSource,
    Problem,
    Reach,
    Record,
    Row,
    SourceError,
    Store,
    Table,
    codex_cuts,
    epoch,
    line_portions,
    try_lock,
    writer_of,
)

from .threads import AGENT, Threads, moved_folder

_OF_THREAD = Table("transcript", "thread_id", fixed=("thread_id", "turn_id", "item_id"))
TABLES = {
    "threads": Table("transcript", "id", "cwd", fixed=("id", "cwd", "rollout_path")),
    "thread_spawn_edges": Table("transcript", "child_thread_id"),
    "*thread*": _OF_THREAD,
    "queued_items": _OF_THREAD,
    "stage1_outputs": replace(_OF_THREAD, kind="memory", notes=("raw_memory", "rollout_summary")),
    # The interface logs each streamed piece of an answer as a row of its own.
    "logs": Table("cache", "thread_id", modified="ts", fragments=True),
    "remote_control_enrollments": Table(skip=True),
    "*": Table(conversation="thread_id"),
}
_RULES = (
    Files("{auth.json,.credentials.json,secrets,.sandbox-secrets,.sandbox-bin}", skip=True),
    Files("{packages,tmp,.tmp,bin,skills,vendor_imports,worktrees,**/node_modules}", skip=True),
    Files("**/.git", skip=True),
    Files("db-backups/**/logs*", editing="whole", fragments=True),
    Files("db-backups", editing="whole"),
    Files("**/*.{sqlite,db}", tables=TABLES),
    # The thread history and every fork keep byte offsets into a rollout.
    Files("{,archived_}sessions", "transcript", same_length=True, fixed=CODEX.fixed, follow=True),
    Files("{history,session_index}.jsonl", "transcript", fixed=("session_id", "id")),
    Files("**/codex-tui.log", fragments=True),
    Files("plugins", "skill", summary=True),
    Files("{config.toml,*.config.toml}", follow=True),
    Files("hooks.json", follow=True),
)
_MOST_LOCKS = 200  # each takes a file descriptor


class Conversations(FolderSource):
    def __init__(self, threads: Threads, base: Path) -> None:
        env, paths = threads.env, threads.databases("*.sqlite*")
        paths = [p for p in paths if p.parent != threads.root and not p.name.startswith("memories")]
        if base == threads.root:
            logs = moved_folder(env, base / "config.toml", "log_dir")
            traces = env.variable("CODEX_ROLLOUT_TRACE_ROOT")
            paths += filter(None, [base, logs and logs / "codex-tui.log", traces])
        store = Store(AGENT, str(base), "pooled", ["transcript"], threads.projects)
        super().__init__(store, env, base, _RULES, only=paths)
        self.threads = threads
        self._locks = threads.root / "thread-writer-locks"

    def measure(self) -> list[Problem]:
        problems = list(super().measure())
        self.store.kinds = [kind for kind in self.store.kinds if kind != "memory"]
        return problems

    def describe(self, record: Record, entry: Entry) -> None:
        if entry.name in ("history.jsonl", "session_index.jsonl"):
            record.portions = partial(line_portions, Path(entry.path), self._line_origin)
        elif not entry.name.startswith(self._locks.name) and (
            thread := CONVERSATION_ID.search(entry.name)
        ):
            self._attribute(record, thread[0])

    def describe_row(self, record: Record, row: Row) -> Record:
        record.summary = record.kind == "memory"
        if record.conversation:
            self._attribute(record, record.conversation)
        return record

    def related(self, reach: Reach) -> Iterator[Change | Problem]:
        yield from super().related(reach)
        if reach.whole:
            yield from self._fragments_of(reach.conversations)
        else:
            yield from self._reasoning_in(reach.conversations)

    def _fragments_of(self, conversations: frozenset[str]) -> Iterator[Change]:
        for entry in self.entries:
            is_copy = entry.rule.fragments or entry.name.startswith("db-backups/")
            if is_copy and entry.size and not conversations.isdisjoint(_threads_in(entry)):
                reason = "It cannot be edited, and holds part of a conversation that goes."
                yield Change(self.record(entry), delete=True, reason=reason)

    def _reasoning_in(self, conversations: frozenset[str]) -> Iterator[Change]:
        # A fork is sent its parent's text, and reasons about it.
        affected = {fork for thread in conversations for fork in self.threads.family(thread)}
        for entry in self.entries:
            thread = CONVERSATION_ID.search(entry.name)
            if entry.rule.same_length and entry.size and thread and thread[0] in affected:
                record = self.record_to_edit(entry)
                if cuts := codex_cuts(Path(entry.path)):
                    reason = "Encrypted reasoning in a conversation with a hit."
                    yield Change(record, cuts=cuts, reason=reason)

    def user_of(self, record: Record) -> str | None:
        lock = self._locks / f"{record.conversation}.lock"
        if CONVERSATION_ID.fullmatch(record.conversation) and record.kind == "transcript":
            with suppress(FileNotFoundError), open(lock, "rb") as file:
                if not try_lock(file.fileno()):
                    holder = writer_of(str(lock)) or "Codex"
                    return (
                        f"{holder}, until a minute after you quit or `codex app-server daemon stop`"
                    )
        return super().user_of(record)

    @contextmanager
    def locked(self, changes: Sequence[Change]) -> Iterator[None]:
        """While memcat holds a conversation's lock, Codex will not resume it."""
        threads = {c.record.conversation for c in changes if c.record.kind == "transcript"}
        with ExitStack() as held:
            if self._locks.is_dir() and len(threads) <= _MOST_LOCKS:
                for thread in sorted(filter(CONVERSATION_ID.fullmatch, threads)):
                    held.enter_context(self._lock(thread))
            yield

    def kept_folders(self) -> list[Path]:
        return [self.base, *(self.base / entry.name.partition("/")[0] for entry in self.entries)]

    @contextmanager
    def _lock(self, thread: str) -> Iterator[None]:
        path = self._locks / f"{thread}.lock"
        with self._coordinating():
            is_new = not path.exists()
            file = open(path, "ab")  # noqa: SIM115  (it outlives the coordination lock)
        with file:
            if not try_lock(file.fileno()):
                reason = "Codex resumed one of its conversations just now."
                raise SourceError("in-use", reason, "Quit Codex, and run again.", retryable=True)
            try:
                yield
            finally:
                with self._coordinating(), suppress(OSError):
                    if is_new:
                        _remove_lock(path, file)

    @contextmanager
    def _coordinating(self) -> Iterator[None]:
        """Codex creates and removes lock files under this lock."""
        path = self._locks / ".coordination.lock"
        with open(path if path.exists() else os.devnull, "rb") as file:
            try_lock(file.fileno(), seconds=2)
            yield

    def _attribute(self, record: Record, thread: str) -> None:
        self.threads.attribute(record, thread)
        if record.kind == "transcript":
            # It cannot go without its forks, which read its file.
            record.forks = self.threads.family(thread)[1:]
            record.summary = bool(record.forks)
            projects = map(self.threads.project_of, record.forks)
            record.projects = tuple(dict.fromkeys(sum(projects, record.projects)))

    def _line_origin(self, line: dict[str, Any]) -> tuple[tuple[str, ...], str, float | None]:
        thread = str(line.get("session_id") or line.get("id") or "")
        written = epoch(line.get("ts") or line.get("updated_at"))
        return self.threads.project_of(thread), thread, self.threads.last_change(thread) or written


def _remove_lock(path: Path, file: IO[bytes]) -> None:
    try:
        path.unlink()  # while it is locked, so that nobody takes a lock on a file that is gone
    except PermissionError:  # Windows deletes no open file, which keeps that from happening too
        file.close()
        path.unlink()


def _threads_in(entry: Entry) -> Iterator[str]:
    with open(entry.path, encoding="latin-1") as file:
        text = ""
        while chunk := file.read(1 << 20):
            text = text[-36:] + chunk
            yield from CONVERSATION_ID.findall(text)
