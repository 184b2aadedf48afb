"""Selects all that came from a project or a client."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator, Sequence
from typing import Any

from memcat.erasure.excerpt_targets import note_line_target
from memcat.erasure.selector import Selector
from memcat.erasure.selectors.note_lines import (
    NoteLine,
    NoteLines,
    is_setting,
    note_lines_of,
    statements_of,
    weakened,
)
from memcat.erasure.selectors.note_texts import note_texts, text_if_there
from memcat.erasure.selectors.shared_notes import SharedNotes, is_shared_note
from memcat.erasure.selectors.whole_records import Verdict, WholeSelector
from memcat.erasure.target import RecordKey, Target, key_of
from memcat.formats import segments
from memcat.formats.excerpts import Excerpt
from memcat.formats.limits import Unreadable
from memcat.formats.segment import Segment
from memcat.model import NOTE_KINDS, Problem, Skipped
from memcat.passages.model import ERASED
from memcat.records import Hint, Portion, Record, Source
from memcat.subject.prefilter.triggers import Triggers
from memcat.workspace import SearchScope, Workspace

# A pooled summary's section on one project, as a conversation quotes it.
_SECTION = re.compile(
    r"(?m)^#{2,4} +`?([/~A-Z][^\n`]*?)`?(?:\r?\n(?:[ \t]*[-*] [^\n]*|#{4} [^\n]*|))+$"
)


class Projects(WholeSelector):
    def __init__(self, origin: SearchScope, asked_at: float | None = None) -> None:
        """With `asked_at`, it finishes that request, and leaves whatever was begun since."""
        self._origin, self._is_late = origin, asked_at is not None
        self._asked_at = asked_at or time.time()
        self._conversations: set[str] = set()  # their records may no longer say where they ran
        self._copied_lines: dict[NoteLine, None] = {}
        self._projects: set[str] = set()
        self._is_wanted: dict[str, bool] = {}  # by project
        self._pools: set[str] = set()  # the agents that shared these projects' notes with others

    def scope(self, person: int, workspace: Workspace) -> dict[str, Any]:
        return {"kind": "client" if self._origin.clients else "project"}

    def prepare(self, workspace: Workspace, sources: Sequence[Source]) -> list[Problem]:
        self._config, self._sources = workspace.config, sources
        self._shared_notes = SharedNotes(self._origin.clients, self._config, sources)
        return super().prepare(workspace, sources)

    def select(self, source: Source, record: Record) -> Iterator[Target | Problem | Skipped]:
        found = list(super().select(source, record))
        yield from found
        is_whole_client = self._origin.clients and not self._origin.projects
        is_taken = any(isinstance(each, Target) for each in found)
        if is_whole_client and not is_taken and is_shared_note(source, record):
            known = {line.text for line in self._copied_lines if line.note == record.path}
            is_new = self._is_late and (record.modified or 0) > self._asked_at
            yield from self._shared_notes.select(source, record, known, only_known=is_new)

    def wants(self, project: str) -> bool:
        if project not in self._is_wanted:
            self._is_wanted[project] = self._origin.wants_project(project, self._config)
        return self._is_wanted[project]

    def judge(self, source: Source, record: Record, origin: Portion) -> Verdict:
        store = source.store
        wanted = [project for project in origin.projects if self.wants(project)]
        is_new = self._is_late and (origin.modified or 0) > self._asked_at
        if is_new and origin.conversation not in self._conversations:
            return "leave"
        if not wanted:
            is_theirs = self._origin.wants_all_of(store, self._config)
            is_known = not origin.projects and origin.conversation in self._conversations
            if is_theirs or is_known:
                return "take"
            is_note = record.kind == "memory" and record.parts and record.name
            is_pool = store.scope == "pooled" and any(map(self.wants, store.projects))
            if is_note and is_pool and not origin.projects:
                reason = "Nothing says which project this pooled note came from, so it was left."
                return Skipped(store.id, reason, record.path)
            return "leave"
        if record.kind in ("instructions", "skill") and store.scope == "project":
            reason = "The project's own instructions and skills stay with its folder."
            return Skipped(store.id, reason, record.path)
        if len(wanted) < len(origin.projects) and not origin.merged:
            other = next(project for project in origin.projects if project not in wanted)
            reason = f"It may also belong to {other}, so it was left."
            step = "Look at it and delete it yourself, or purge both projects in one run."
            return Problem("shared", store.id, record.path, reason, step)
        self._projects.update(wanted)
        return "take"

    def conclude(self, targets: list[Target]) -> list[Target]:
        self._conversations.update(filter(None, (each.record.conversation for each in targets)))
        copied_lines: list[NoteLine] = []
        for each in targets:
            store, record = each.source.store, each.record
            is_note = record.kind in NOTE_KINDS and record.parts and not record.via
            if is_note and (store.scope != "project" or not all(map(self.wants, store.projects))):
                text = each.hit.text if each.cuts else text_if_there(record)
                lines = (line for line in statements_of(text) if not is_setting(line))
                copied_lines += note_lines_of(lines, "anywhere", 0, record.path)
                self._pools.add(store.agent)
            elif store.scope == "pooled":
                self._pools.add(store.agent)
        pooling = [source for source in self._sources if source.store.agent in self._pools]
        texts = (text for _, text in note_texts(pooling)) if copied_lines else ()
        self._copied_lines |= dict.fromkeys(weakened(copied_lines, texts))
        return targets

    def follow_up(self, targets: Sequence[Target]) -> Selector | None:
        pooled = (each for each in targets if each.source.store.agent in self._pools)
        going = {each.key for each in pooled if each.hit.action == "delete"}
        return _Loaded(self, going) if self._pools else None

    def request(self, person: int) -> dict[str, Any]:
        return {
            "kind": "origin",
            "asked": [sorted(self._origin.projects), sorted(self._origin.clients)],
            "asked_at": self._asked_at,
            "conversations": sorted(self._conversations),
            "phrases": [
                [note_line.text, note_line.reach, note_line.note]
                for note_line in self._copied_lines
            ],
            "projects": sorted(self._projects),
            "pools": sorted(self._pools),
        }

    def resume(self, request: dict[str, Any]) -> int | None:
        if request["kind"] != "origin" or request["asked"] != self.request(0)["asked"]:
            return None
        self._conversations.update(request["conversations"])
        self._projects.update(request["projects"])
        self._pools.update(request["pools"])
        for text, reach, note in request["phrases"]:
            self._copied_lines[NoteLine(text, reach, 0, note)] = None
        return 0


class _Loaded(Selector):
    """The erased notes, in other projects' conversations that loaded them."""

    def __init__(self, projects: Projects, going: set[RecordKey]) -> None:
        self._wants, self._env, self._agents = projects.wants, projects.env, projects._pools
        self._going, self._note_lines = going, NoteLines(projects._copied_lines)
        folders = {re.split(r"[/\\]", project)[-1] for project in projects._projects}
        self._triggers = Triggers([], [*self._note_lines.literals, *filter(None, folders)])

    def hint(self, source: Source) -> Hint | None:
        return Hint(self._triggers) if source.store.agent in self._agents else None

    def select(self, source: Source, record: Record) -> Iterator[Target | Problem]:
        is_going = key_of(source, record) in self._going
        if is_going or (record.kind in NOTE_KINDS and not record.via):
            return
        for part in record.parts:
            try:
                for segment in segments(part, self._triggers):
                    sections = list(self._sections(segment))
                    spans = [passage.span for _, passage in sections]
                    for note_line, passage in sections + self._note_lines.find(segment, spans, ""):
                        yield note_line_target(source, record, part, note_line, passage)
            except Unreadable as error:
                yield error.problem(source.store.id, record.path)

    def _sections(self, segment: Segment) -> Iterator[tuple[NoteLine, Excerpt]]:
        """These also catch what an older summary said."""
        if segment.style == "prose":
            for found in _SECTION.finditer(segment.text):
                if self._wants(self._env.rebase(found[1].strip())):
                    span = (found.start(), found.start() + len(found[0].rstrip()))
                    yield NoteLine("", "anywhere", 0, ""), Excerpt(segment, span, [(*span, ERASED)])
