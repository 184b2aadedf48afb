"""Cursor: the editor's databases, and the command line's sessions."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from memcat.plugin import (
    CURSOR,
    AgentFolder,
    EditorFolder,
    Entry,
    Env,
    Files,
    LocalScanner,
    Origin,
    Record,
    Row,
    Source,
    Table,
    editor_rules,
    editor_sources,
    editor_user_folders,
    editor_workspaces,
    epoch,
    protobuf_strings,
    read_rows,
    text_at,
)

# Keyed by a hash of their content, or copies of files that Cursor can restore.
_UNEDITABLE = re.compile(r"agentKv:|checkpointId:|ofsContent:|inlineDiff|composer\.content\.")
_HASHED = Table("transcript", hex=("value", "data"))


def _decoded(record: Record) -> Record:
    """For a record that only goes whole, so that positions in it do not matter."""
    record.editing = "whole"
    record.parts = [
        replace(part, content=b"\n".join(protobuf_strings(part.content)))
        if isinstance(part.content, bytes) and not part.content.startswith((b'{"', b"\x1f\x8b"))
        else part
        for part in record.parts
    ]
    return record


class Editor(EditorFolder):
    pooled = True
    rules = editor_rules(
        Files("**/anysphere.*"),
        cursorDiskKV=replace(_HASHED, fixed=("key",)),
        composerHeaders=Table("transcript", conversation="composerId"),
    )

    def projects(self) -> Iterator[str]:
        return (project for _, project in editor_workspaces(self.base))

    def read_conversations(self) -> Iterator[Origin]:
        query = "SELECT value FROM ItemTable WHERE key = 'composer.composerData'"
        projects = {folder.name: project for folder, project in editor_workspaces(self.base)}
        for name, project in projects.items():
            for (value,) in read_rows(self.base / "workspaceStorage" / name / "state.vscdb", query):
                with suppress(ValueError, TypeError, KeyError, AttributeError):
                    for chat in json.loads(value)["allComposers"]:
                        time = epoch(chat.get("lastUpdatedAt"))
                        yield Origin(project, text_at(chat, "composerId"), time)
        query = "SELECT composerId, workspaceId, lastUpdatedAt FROM composerHeaders"
        for chat, name, time in read_rows(self.base / "globalStorage/state.vscdb", query):
            yield Origin(projects.get(name, ""), str(chat), epoch(time))

    def origin(self, entry: Entry) -> Origin:
        return Origin()

    def describe_row(self, record: Record, row: Row) -> Record | None:
        if record.key.table == "cursorDiskKV":
            key = text_at(row, "key")
            if _UNEDITABLE.match(key):
                _decoded(record)
            if not key.startswith("agentKv:"):
                record.conversation = key.partition(":")[2].partition(":")[0]
        return super().describe_row(record, row)


class Home(AgentFolder):
    pooled = True
    program = "cursor-agent|cursor-agent/versions/[^/]+/index"
    rules = (
        Files("{extensions,worktrees,auth.json,**/mcp-auth.json}", skip=True),
        Files("rules", "instructions"),
        Files("{skills*,commands,agents,plugins}", "skill"),
        Files("mcp.json", follow=True),
        Files("**/store.db*", "transcript", tables={"*": replace(_HASHED, editing="whole")}),
        Files(
            "{chats/*/*/*,projects/*/agent-{transcripts,tools},plans}", "transcript", single=True
        ),
        Files("{chats,projects,prompt_history.json}", "transcript"),
    )

    @cached_property
    def folders(self) -> dict[str, str]:
        """The project behind each folder name, as far as the editor knows the projects."""
        found = {}
        for user in editor_user_folders(self.env, CURSOR):
            for _, path in editor_workspaces(user):
                digest = hashlib.md5(path.encode(errors="replace"), usedforsecurity=False)
                found[digest.hexdigest()] = found[re.sub(r"[\W_]+", "-", path).strip("-")] = path
        return found

    def projects(self) -> Iterator[str]:
        return (self.folders.get(path.name, "") for path in self.base.glob("[cp][hr]*/*"))

    def origin(self, entry: Entry) -> Origin:
        return Origin(self.folders.get(entry.name.partition("/")[2].partition("/")[0], ""))

    def describe_row(self, record: Record, row: Row) -> Record | None:
        is_session = record.path.endswith("store.db")
        return _decoded(record) if is_session else super().describe_row(record, row)


class Cursor(LocalScanner):
    title = "Cursor (editor and command line)"
    agent = "cursor"
    in_project = (
        *(Files(name, "instructions") for name in (".cursorrules", ".cursor/rules")),
        *(Files(f".cursor/{name}", "skill") for name in ("skills", "commands", "agents")),
        Files(".cursor/plans", "transcript", single=True),
    )

    def folders(self, env: Env) -> Iterator[Path | None]:
        yield from editor_user_folders(env, CURSOR)
        yield from (env.variable("CURSOR_CONFIG_DIR"), env.home / ".cursor")
        for folder in (base / "cursor" for base in env.xdg("config")):
            if not (folder / "User").exists():  # the editor's own, where case is ignored
                yield folder
            else:
                yield folder / "chats"

    def sources(self, env: Env, root: Path) -> list[Source]:
        if root.name == "User":
            return [*editor_sources(Editor, self.agent, env, root, editor_workspaces(root))]
        return [Home(self.agent, env, root)]
