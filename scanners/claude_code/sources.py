"""Claude Code's stores. All under its folder is searched; the rules only classify."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from memcat.plugin import (
    CLAUDE_CODE,
    CONVERSATION_ID,
    LONGEST_SLUG,
    Change,
    Entry,
    Env,
    Files,
    FolderSource,
    Hint,
    Limit,
    Portion,
    Problem,
    Reach,
    Record,
    Row,
    Store,
    claude_code_cuts,
    epoch,
    first_field,
    is_within,
    line_portions,
    members,
    project_slug,
    read_json,
)

from .note_origins import attribute_note
from .origins import Origins
from .pictures import erased_pictures, is_pasted_picture

AGENT = CLAUDE_CODE.name
CUSTOMISATIONS = (
    Files("CLAUDE{,.local}.md", "instructions", follow=True),
    Files("{rules,output-styles}{,/*,/*/*}", "instructions", follow=True),
    Files("{skills,commands,agents}{,/*,/*/*}", "skill", follow=True),
    Files("agent-memory{,-local}{,/*}", "memory", follow=True),
)
_NOT_OURS = Files("**/{.git,node_modules}", skip=True)
_USER_RULES = (
    _NOT_OURS,
    Files("{.credentials.json,ide,local,downloads}", skip=True),
    *CUSTOMISATIONS,
    Files("plugins/{store,data}"),
    Files("plugins{,/marketplaces/*,/cache/*,/cache/*/*}", "skill", summary=True, follow=True),
    Files("history.jsonl", "transcript", fixed=("project", "sessionId"), fixed_name=True),
    Files("paste-cache", "transcript"),
    # A rewind would write an edited snapshot into the user's own file.
    Files("file-history", editing="whole"),
    Files("{,backups/}.claude.json*", fixed=("projects.*",), follow=True),
    Files("jobs/*/state.json", fixed=("cwd", "sessionId", "resumeSessionId", "linkScanPath")),
    Files("sessions", fixed=("cwd", "sessionId")),
    Files("plans", "memory", summary=True, follow=True),
    Files("projects/*/memory", "memory", follow=True),
    Files("projects{,/*}", "transcript", fixed=CLAUDE_CODE.fixed, follow=True),
    Files("{settings*.json,keybindings.json,hooks,hooks/*,scripts,statusline*}", follow=True),
)
_PROJECT_RULES = (
    _NOT_OURS,
    Files("memory", "memory", follow=True),
    Files("sessions-index.json", "transcript", fixed=("entries.projectPath", "entries.fullPath")),
    Files("**", "transcript", fixed=CLAUDE_CODE.fixed),
)
_OF_JOB = re.compile(r"(?:jobs(?=/[^/]+/)|daemon/[^/]+)/([^/]+)")


class _Conversations(FolderSource):
    origins: Sequence[Origins]
    own_folder = ""  # where the conversations that its files belong to are kept, as a rule

    def describe(self, record: Record, entry: Entry) -> None:
        if session := CONVERSATION_ID.search(entry.name):
            self._attribute(record, session[0])

    def describe_row(self, record: Record, row: Row) -> Record:
        if isinstance(session := row.get("session_id"), str):
            self._attribute(record, session)
        return record

    def user_of(self, record: Record) -> str | None:
        live = (origins.running().get(record.conversation) for origins in self.origins)
        return (record.conversation and next(filter(None, live), None)) or super().user_of(record)

    def related(self, reach: Reach) -> Iterator[Change | Problem]:
        if reach.whole:
            return
        pictures = [entry for entry in self.entries if is_pasted_picture(entry.name)]
        for entry in erased_pictures(pictures, reach.changes):
            reason = "The cached copy of a pasted picture that goes."
            yield Change(self.record(entry), delete=True, reason=reason)
        for entry in self.entries:
            if (
                entry.name.endswith(".jsonl")
                and entry.rule.fixed == CLAUDE_CODE.fixed
                and entry.size
            ):
                yield from self._without_reasoning(entry, reach)

    def _without_reasoning(self, entry: Entry, reach: Reach) -> Iterator[Change]:
        named = CONVERSATION_ID.search(entry.name)
        if (named[0] if named else self.record(entry).conversation) in reach.conversations:
            record = self.record_to_edit(entry)
            if cuts := claude_code_cuts(Path(entry.path)):
                yield Change(
                    record, cuts=cuts, reason="Signed reasoning in a conversation with a hit."
                )

    def _attribute(self, record: Record, session: str) -> None:
        record.conversation = session
        for origins in self.origins:
            record.projects = record.projects or origins.project_of(session, self.own_folder)
            record.modified = origins.last_change(session, self.own_folder) or record.modified


class ProjectFolder(_Conversations):
    def __init__(self, origins: Origins, folder: Path) -> None:
        store = Store(AGENT, str(folder), "project", ["memory", "transcript"])
        store.projects = sorted(
            {*origins.projects_of(folder.name), *origins.sharing_memory(folder)}
        )
        super().__init__(store, origins.env, folder, _PROJECT_RULES)
        self.origins, self.own_folder = [origins], str(folder)
        if len(store.projects) > 1:
            store.notes.append("Several projects share this folder's memory.")

    def measure(self) -> list[Problem]:
        self.store.controls |= self.origins[0].clean_up
        return list(super().measure())

    def recognises(self, project: str) -> bool:
        if self.env.confined and Path(project).is_relative_to(self.env.home):
            ending = project_slug(project.removeprefix(str(self.env.home)))
            pattern = rf"(?:\w-)?-(?:home-[^-]+{ending}|Users-[^-]+(?i:{ending}))"
            return bool(re.fullmatch(pattern, self.base.name))
        own = self.base.with_name(self.base.name[:LONGEST_SLUG])
        slugs = (project_slug(unicodedata.normalize(form, project)) for form in ("NFC", "NFD"))
        return any(is_within(str(own), str(own.with_name(slug))) for slug in slugs if slug)

    def records(self, hint: Hint) -> Iterator[Record | Problem | Limit]:
        yield from super().records(hint)
        if hint.triggers and self.entries:
            name = " ".join([self.base.name, *self.store.projects])
            name = name.replace(str(self.env.home), "~") if self.env.confined else name
            if hint.triggers.fires(name.encode("utf-8", "replace")):
                yield Record(str(self.base), "cache", name=name, fixed_name=True)

    def describe(self, record: Record, entry: Entry) -> None:
        if entry.name == "memory":
            record.projects = tuple(self.origins[0].projects_of(self.base.name))
        elif entry.rule.kind == "memory":
            attribute_note(record, self.origins[0] if len(self.store.projects) > 1 else None)
        elif entry.name == "sessions-index.json":
            record.portions = partial(self._index_entries, Path(entry.path))
        else:
            super().describe(record, entry)
            if not record.conversation and entry.name.count("/") + entry.name.count(".jsonl"):
                self._attribute(record, entry.name.partition("/")[0].removesuffix(".jsonl"))

    def kept_folders(self) -> list[Path]:
        return [self.base.parent]  # Claude Code makes a project's folders again as it needs them

    def _index_entries(self, path: Path) -> Iterator[Portion]:
        data, origins = path.read_bytes(), self.origins[0]
        for _, portion in members(data, "entries"):
            found = CONVERSATION_ID.search(
                data[portion.start : portion.end].decode(errors="replace")
            )
            session = found[0] if found else ""
            projects = origins.project_of(session) or tuple(self.store.projects)
            modified = origins.last_change(session) or path.stat().st_mtime
            yield replace(portion, projects=projects, conversation=session, modified=modified)


class UserFiles(_Conversations):
    def __init__(self, origins: Origins) -> None:
        root = origins.root
        store = Store(AGENT, str(root), "user", ["cache"])
        super().__init__(store, origins.env, root, _USER_RULES, only=[root, *origins.state_files])
        self.origins = [origins]

    def describe(self, record: Record, entry: Entry) -> None:
        path, origins = Path(entry.path), self.origins[0]
        if entry.name == "history.jsonl":
            record.portions = partial(line_portions, path, _prompt_origin)
            for part in record.parts:
                part.layout = replace(part.layout, speech=frozenset({"display"}))
        elif path.name.startswith(".claude.json") and entry.form == "file":
            record.portions = partial(_project_settings, path)
        elif entry.name.startswith("paste-cache/"):
            record.projects = origins.pasted_in(path.stem)
        elif entry.name.startswith("plans/"):
            record.projects = origins.planned_in(path.stem)
        elif entry.name.startswith("sessions/"):
            state = read_json(path)
            record.conversation = str(state.get("sessionId") or "")
            record.projects = _text_in(state, "cwd")
        elif job := _OF_JOB.match(entry.name):
            state = read_json(self.base / "jobs" / job[1] / "state.json")
            record.projects = _text_in(state, "cwd")
            for session in _text_in(state, "sessionId"):
                self._attribute(record, session)
        elif entry.rule.kind in ("cache", "transcript"):
            super().describe(record, entry)
            if entry.name.startswith("projects/") and not record.projects:
                record.projects = tuple(origins.projects_of(entry.name.split("/")[1]))

    def kept_folders(self) -> list[Path]:
        return [self.base, *(self.base / entry.name.partition("/")[0] for entry in self.entries)]


class SideFiles(_Conversations):
    """A folder outside the config folder, with a subfolder for each project."""

    def __init__(self, env: Env, folder: Path, origins: Sequence[Origins]) -> None:
        super().__init__(Store(AGENT, str(folder), "user", ["cache"]), env, folder, [_NOT_OURS])
        self.origins = origins

    def describe(self, record: Record, entry: Entry) -> None:
        super().describe(record, entry)
        if "/mcp-logs-" in entry.name and entry.form == "file":
            record.projects = tuple(filter(None, [first_field(entry.path, "cwd")]))
            if session := first_field(entry.path, "sessionId"):
                self._attribute(record, session)
        for origins in self.origins:
            record.projects = record.projects or tuple(
                origins.projects_of(entry.name.split("/")[0])
            )


class Memory(FolderSource):
    """Notes or plans that a setting has moved. One user-wide setting pools every project's."""

    def __init__(self, origins: Origins, folder: Path, project: str, *, is_plans: bool) -> None:
        store = Store(AGENT, str(folder), "project" if project else "pooled", ["memory"])
        store.projects = [project] if project else origins.projects
        rules = [_NOT_OURS, Files("**", "memory", summary=is_plans)]
        super().__init__(store, origins.env, folder, rules)
        self.origins = origins

    def describe(self, record: Record, entry: Entry) -> None:
        if self.store.scope != "pooled":
            attribute_note(record, None)
        elif entry.rule.summary:
            record.projects = self.origins.planned_in(Path(entry.path).stem)
        else:
            attribute_note(record, self.origins)


def _prompt_origin(line: dict[str, Any]) -> tuple[tuple[str, ...], str, float | None]:
    return _text_in(line, "project"), str(line.get("sessionId") or ""), epoch(line.get("timestamp"))


def _project_settings(path: Path) -> Iterator[Portion]:
    for project, portion in members(path.read_bytes(), "projects"):
        yield replace(portion, projects=(project,))


def _text_in(fields: dict[str, Any], name: str) -> tuple[str, ...]:
    return (fields[name],) if isinstance(fields.get(name), str) else ()
