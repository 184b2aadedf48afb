"""Codex's memory pool: the summaries, the rows that they are rebuilt from, and their history."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path

from memcat.plugin import (
    CODEX,
    CONVERSATION_ID,
    Change,
    Entry,
    Files,
    FolderSource,
    GitHistory,
    Markdown,
    Portion,
    Problem,
    Reach,
    Record,
    Row,
    SourceError,
    Store,
    as_text,
    byte_positions,
    read_rows,
    try_lock,
)

from .conversations import TABLES
from .threads import AGENT, Threads

_FOLDERS = (*CODEX.memory_folders, "memories_extensions")
_MERGED = ("MEMORY.md", "memory_summary.md", "raw_memories.md")
_RULES = (
    Files("**/*.sqlite", tables=TABLES),
    Files("*.sqlite-*"),
    Files("**/.git"),
    Files("*/phase2_workspace_diff.md", editing="whole"),
    Files("*/skills", "skill"),
    Files("*/extensions/*/instructions.md", "instructions"),
    Files(
        "*/{rollout_summaries,MEMORY.md,memory_summary.md,raw_memories.md}", "memory", summary=True
    ),
)
_CWD = re.compile(r"(?m)(?:\bcwd[=:] ?|^#+ +)`?((?:[/~]|[A-Za-z]:\\)[^\n;,`)]*)")
_HEADER = 4096  # bytes


class Memory(FolderSource):
    def __init__(self, threads: Threads, base: Path) -> None:
        folders = [base / name for name in _FOLDERS if base == threads.root]
        location = next((folder for folder in folders if folder.exists()), base / "memories")
        store = Store(AGENT, str(location), "pooled", ["memory"], threads.projects)
        paths = [*folders, *threads.databases("memories*.sqlite*")]
        super().__init__(store, threads.env, base, _RULES, only=paths, kind="memory")
        self.threads = threads

    def measure(self) -> list[Problem]:
        self.store.projects = sorted({*self.store.projects, *map(self.env.rebase, self._fed_by)})
        problems = list(super().measure())
        self.store.kinds = ["memory", *(kind for kind in self.store.kinds if kind == "skill")]
        return problems

    def describe(self, record: Record, entry: Entry) -> None:
        if entry.form != "file" or not entry.rule.summary:
            return
        path = Path(entry.path)
        if path.name in _MERGED:
            record.portions = partial(self._portions, path)
        else:
            header = _if_readable(path, _HEADER).partition("\n\n")[0]
            record.projects = self._projects_in(header)
            if thread := CONVERSATION_ID.search(header):
                self.threads.attribute(record, thread[0])

    def describe_row(self, record: Record, row: Row) -> Record:
        record.summary = True
        if thread := record.conversation or (
            CONVERSATION_ID.fullmatch(str(row.get("job_key"))) and row["job_key"]
        ):
            self.threads.attribute(record, str(thread))
        return record

    def related(self, reach: Reach) -> Iterator[Change | Problem]:
        """Codex sends the model a diff against its last commit, which would bring the text back."""
        if not any(change.record.kind == "memory" for change in reach.changes):
            return
        reason = "Codex would send the model what was erased, as a diff against this."
        for entry in self.entries:
            if entry.form == "git":
                yield Change(
                    GitHistory(self.store, Path(entry.path)).history(), True, reason=reason
                )
            elif entry.rule.editing == "whole":
                yield Change(self.record(entry), delete=True, reason=reason)

    def user_of(self, record: Record) -> str | None:
        try:
            with self._holding_locks(seconds=0):
                return super().user_of(record)
        except SourceError:
            return "Codex, which is consolidating its memory"

    def locked(self, changes: Sequence[Change]) -> AbstractContextManager[object]:
        return self._holding_locks(seconds=10)

    def kept_folders(self) -> list[Path]:
        """Whether `memories` exists tells Codex which format to use."""
        return [self.base, *self.roots, *(root / "rollout_summaries" for root in self.roots)]

    @contextmanager
    def _holding_locks(self, seconds: float) -> Iterator[None]:
        with ExitStack() as held:
            for path in sorted(self.threads.root.glob("memories*.lock")):
                if not try_lock(held.enter_context(open(path, "rb")).fileno(), seconds):
                    reason = "Codex is consolidating its memory."
                    raise SourceError("in-use", reason, "Run again in a few minutes.", True)
            yield

    @cached_property
    def _fed_by(self) -> tuple[str, ...]:
        """The projects whose conversations are in the pool."""
        projects: set[str] = set()
        for database in self.threads.databases("*.sqlite"):
            for (thread,) in read_rows(database, "SELECT thread_id FROM stage1_outputs"):
                projects.update(self.threads.project_of(str(thread)))
        for entry in self.entries:
            if entry.rule.summary and entry.form == "file":
                projects.update(self._projects_in(_if_readable(Path(entry.path))))
        return tuple(sorted(projects))

    def _portions(self, path: Path) -> Iterator[Portion]:
        """A section is the project's that its own lines point to. The rest is merged from all."""
        text, written = as_text(path.read_bytes()), path.stat().st_mtime
        markdown, byte_at = Markdown(text), byte_positions(text, 0)
        sections = [span for _, span in markdown.sections()]
        starts = [start for start, _ in sections]
        is_rebuilt = path.name == "raw_memories.md"  # its own lines are Codex's, not the model's

        def portion(start: int, end: int, evidence: str) -> Portion:
            projects, threads = self._projects_in(evidence), CONVERSATION_ID.findall(evidence)
            times = [time for thread in threads if (time := self.threads.last_change(thread))]
            origin = projects or self._fed_by
            newest, merged = max(times, default=written), len(projects) != 1
            return Portion(byte_at(start), byte_at(end), origin, "", newest, merged=merged)

        reach = 0
        for (start, end), own_end in zip([(0, 0), *sections], [*starts, len(text)], strict=True):
            if start < reach:
                continue
            own = text[start:own_end]
            if end and len(self._projects_in(own)) == 1:
                yield portion(start, reach := end, own)
                continue
            # The first line is the heading, or the summary's version.
            position = start + len(own.partition("\n")[0]) + 1 if end or own[:2] == "v1" else start
            while position < own_end and not is_rebuilt:
                low, high = markdown.block_at(position).whole
                low, high = max(low, position), max(min(high, own_end), position + 1)
                if text[low:high].strip():
                    yield portion(low, high, text[low:high])
                position = high

    def _projects_in(self, text: str) -> tuple[str, ...]:
        projects = {found.strip() for found in _CWD.findall(text)}
        for thread in CONVERSATION_ID.findall(text):
            projects.update(self.threads.project_of(thread))
        return tuple(sorted(projects))


def _if_readable(path: Path, size: int = -1) -> str:
    with suppress(OSError), open(path, "rb") as file:
        return as_text(file.read(size))
    return ""
