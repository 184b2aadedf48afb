"""An agent's folder, with the project and the conversation of each record."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from memcat.env import Env
from memcat.formats.jsontext import members
from memcat.formats.lines import line_portions
from memcat.model import NOTE_KINDS, Limit, Problem, Store, epoch
from memcat.records import Change, Hint, Portion, Reach, Record, Source
from memcat.sources.folder import Entry, Files, FolderSource
from memcat.sources.local.processes import holder_of, running_processes
from memcat.sources.local.reasoning import SIGNED, reasoning_cuts
from memcat.sources.local.whole import WholeDatabase
from memcat.sources.sqlite.connect import read_rows
from memcat.sources.sqlite.source import Row

_EVERYWHERE = (
    Files("**/node_modules", skip=True),
    Files(".git", history=False),  # someone keeps the agent's folder under version control
)


class Origin(NamedTuple):
    project: str = ""
    conversation: str = ""
    modified: float | None = None


def origins_in(database: Path, query: str) -> Iterator[Origin]:
    """The query gives each conversation's project, its id and perhaps its time."""
    for project, conversation, *time in read_rows(database, query):
        yield Origin(str(project or ""), str(conversation), *map(epoch, time))


def text_at(value: Any, *keys: str) -> str:
    """A string in an agent's JSON, or "" if the data has another shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value if isinstance(value, str) else ""


class AgentFolder(FolderSource):
    """One project's store if `project` is given. Otherwise it pools those in `conversations`.

    A rule with `fragments` marks an index that the agent rebuilds, and that goes on any change.
    A database whose table "*" only goes whole is deleted as one file.
    """

    rules: ClassVar[tuple[Files, ...]] = ()
    pooled: ClassVar[bool] = False
    signed: ClassVar[bool] = False  # its conversations may hold signed reasoning
    program: ClassVar[str] = ""  # a pattern for a command that keeps its conversation in memory
    remarks: ClassVar[tuple[str, ...]] = ()
    editor_state: Path | None = None  # while an editor has this open, it may write anything back

    def __init__(
        self,
        agent: str,
        env: Env,
        base: Path,
        project: str = "",
        only: Sequence[str | Path] | None = None,
        rules: Sequence[Files] | None = None,
    ) -> None:
        store = Store(agent, str(base), "pooled" if self.pooled else "user")
        all_rules = _completed(tuple(self.rules if rules is None else rules))
        super().__init__(store, env, base, all_rules, only=only)
        if project:
            store.scope, store.projects = "project", [env.rebase(project)]
        elif env.allows(base):
            store.notes += self.remarks
            store.projects = sorted({env.rebase(path) for path in self.projects() if path})
            store.scope = "pooled" if store.projects else store.scope

    def read_conversations(self) -> Iterable[Origin]:
        """Each conversation, for the files and rows that give only its id."""
        return ()

    def projects(self) -> Iterable[str]:
        return (origin.project for origin in self.conversations.values())

    def origin(self, entry: Entry) -> Origin:
        """By default, that of the conversation whose id is a folder above the file, or its name."""
        names = (name.partition(".")[0] for name in entry.name.split("/"))
        return next((self.conversations[n] for n in names if n in self.conversations), Origin())

    @cached_property
    def conversations(self) -> dict[str, Origin]:
        return {origin.conversation: origin for origin in self.read_conversations()}

    def describe(self, record: Record, entry: Entry) -> None:
        self._attribute(record, self.origin(entry))
        if record.kind == "transcript" and not record.conversation:
            record.conversation = record.path
            record.shared = not entry.rule.single  # it may be an index, or a history of prompts

    def describe_row(self, record: Record, row: Row) -> Record | None:
        self._attribute(record, self.conversations.get(record.conversation, Origin()))
        record.shared = record.kind == "transcript" and not record.conversation
        return record

    def _attribute(self, record: Record, origin: Origin) -> None:
        own = self.store.projects if self.store.scope == "project" else record.projects
        record.projects = tuple(map(self.env.rebase, [origin.project] if origin.project else own))
        record.conversation = record.conversation or origin.conversation
        record.modified = origin.modified or record.modified  # a conversation ages as a whole

    def split_lines(self, record: Record, origin: Callable[[dict[str, Any]], Origin]) -> None:
        """Give each line of a JSON Lines file its own origin."""

        def of_line(line: dict[str, Any]) -> tuple[tuple[str, ...], str, float | None]:
            project, name, time = origin(line)
            return (self.env.rebase(project),) if project else record.projects, name, time

        record.portions = lambda: line_portions(Path(record.path), of_line)

    def split_array(
        self, record: Record, origin: Callable[[dict[str, Any]], Origin], *keys: str
    ) -> None:
        """Give each object of a JSON array its own origin. It is the file, or lies under `keys`."""

        def portions() -> Iterator[Portion]:
            data = Path(record.path).read_bytes()
            for _, portion in members(data, *keys):
                with suppress(ValueError, AttributeError):
                    project, name, time = origin(json.loads(data[portion.start : portion.end]))
                    projects = (self.env.rebase(project),) if project else record.projects
                    yield replace(portion, projects=projects, conversation=name, modified=time)

        record.portions = portions

    def database(self, entry: Entry) -> Source:
        rows = super().database(entry)
        return WholeDatabase(rows, self.record(entry)) if _goes_whole(entry) else rows

    def records(self, hint: Hint) -> Iterator[Record | Problem | Limit]:
        unattributed = False
        for found in super().records(hint):
            if isinstance(found, Record) and found.kind == "transcript":
                unattributed |= not (found.projects or found.portions)
            yield found
        if unattributed and hint.triggers is None and hint.before is None:
            reason = "Some of its records do not say which project they came from, so they stay."
            yield Limit("no-project", reason, self.store.id)

    def related(self, reach: Reach) -> Iterator[Change | Problem]:
        yield from super().related(reach)
        deleted = {c.record.path for c in reach.changes if c.delete and not c.record.via}
        for entry in self.entries:
            is_sidecar = entry.path.endswith(("-wal", "-shm", "-journal"))
            if is_sidecar and entry.path.rpartition("-")[0] in deleted:
                yield Change(self.record(entry), delete=True, reason="It goes with its database.")
            elif entry.rule.fragments and reach.whole and reach.changes:
                reason = "This index is made from what is erased. The agent builds it again."
                yield Change(self.record(entry), delete=True, reason=reason)
        if self.signed and not reach.whole and self._is_reached(reach):
            yield from self._reasoning(reach.conversations)

    def _is_reached(self, reach: Reach) -> bool:
        """With no changes, an interrupted purge is being finished."""
        paths = {change.record.path for change in reach.changes}
        return not paths or any(entry.path in paths for entry in self.entries)

    def _reasoning(self, conversations: frozenset[str]) -> Iterator[Change]:
        for record in self.records(Hint(SIGNED)):
            if not isinstance(record, Record) or record.editing != "edit":
                continue
            parts = record.parts if record.conversation in conversations else ()
            if cuts := [cut for part in parts for cut in reasoning_cuts(part)]:
                yield Change(record, cuts=cuts, reason="Signed reasoning cannot be edited.")

    @cached_property
    def _index_databases(self) -> list[str]:
        names = (".db", ".sqlite", ".sqlite3")
        return [e.path for e in self.entries if e.rule.fragments and e.name.endswith(names)]

    def user_of(self, record: Record) -> str | None:
        if isinstance(record.key, Entry) and record.key.rule.fragments:
            return next(filter(None, map(holder_of, [*self._index_databases, record.path])), None)
        if record.kind not in NOTE_KINDS and self.editor_state:
            return holder_of(str(self.editor_state)) or super().user_of(record)
        if record.kind == "transcript" and self.program and record.modified:
            for process in running_processes(self.env, self.program):
                if process.started <= record.modified and process.works_in(record.projects):
                    return process.description
        return super().user_of(record)


@lru_cache(maxsize=256)
def _completed(rules: tuple[Files, ...]) -> tuple[Files, ...]:
    """People link their notes and each of their skills, and keep them in their own git."""
    own = [
        replace(rule, history=False, follow=True) if rule.kind in NOTE_KINDS else rule
        for rule in rules
    ]
    own += [replace(rule, glob=f"{rule.glob}/*") for rule in own if rule.kind == "skill"]
    return (*_EVERYWHERE, *own)


def _goes_whole(entry: Entry) -> bool:
    tables = entry.rule.tables
    return entry.rule.fragments or ("*" in tables and tables["*"].editing == "whole")
