"""Kiro, on the command line and as an editor."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from memcat.plugin import (
    AgentFolder,
    Entry,
    Env,
    Files,
    LocalScanner,
    Origin,
    Record,
    Table,
    first_field,
    paths_in,
    read_objects,
    read_rows,
    text_at,
)

_TABLES = {
    "auth_kv": Table(skip=True),
    "conversations": Table("transcript", "key", project="key", fixed=("key",)),
    "conversations_v2": Table(
        "transcript", "conversation_id", project="key", modified="updated_at", fixed=("key",)
    ),
}
_FIXED = ("cwd", "session_id", "sessionId", "workspaceDirectory")


def _session(item: dict[str, Any]) -> Origin:
    return Origin(text_at(item, "workspaceDirectory"), text_at(item, "sessionId"))


class Folder(AgentFolder):
    program = "kiro-cli|kiro-cli-chat"
    rules = (
        Files("{extensions,secrets.json,bin,bun,node,shell}", skip=True),
        Files("steering", "instructions"),
        Files("{skills,prompts,agents,powers}", "skill"),
        Files("data.sqlite3*", tables=_TABLES),
        Files("workspace-sessions/*/sessions.json", "transcript", fixed=_FIXED),
        Files("{sessions,workspace-sessions,*/*.chat}", "transcript", fixed=_FIXED, single=True),
        Files("{dev_data,.cli_bash_history}", "transcript"),
        Files("index", fragments=True),
    )

    def read_conversations(self) -> Iterator[Origin]:
        for file in paths_in(self.base, "sessions/cli/*.json"):
            yield Origin(first_field(file, "cwd"), file.stem)
        for index in paths_in(self.base, "workspace-sessions/*/sessions.json"):
            yield from map(_session, read_objects(index))

    def projects(self) -> Iterator[str]:
        yield from super().projects()
        for table in ("conversations", "conversations_v2"):
            rows = read_rows(self.base / "data.sqlite3", f"SELECT DISTINCT key FROM {table}")
            yield from (str(key) for (key,) in rows)

    @cached_property
    def _by_hash(self) -> dict[str, Origin]:
        """The editor names the folder of a project's runs after a hash of its path."""
        return {
            hashlib.sha256(path.encode(errors="replace")).hexdigest()[:32]: Origin(path)
            for path in super().projects()
        }

    def origin(self, entry: Entry) -> Origin:
        return self._by_hash.get(entry.name.partition("/")[0]) or super().origin(entry)

    def describe(self, record: Record, entry: Entry) -> None:
        super().describe(record, entry)
        if entry.name.endswith("/sessions.json"):
            self.split_array(record, _session)


class Kiro(LocalScanner):
    title = "Kiro"
    agent = "kiro"
    folder = Folder
    in_project = (Files(".kiro/steering", "instructions"), Files(".kiro/skills", "skill"))

    def folders(self, env: Env) -> Iterator[Path]:
        yield env.home / ".kiro"
        for base in (*env.xdg("data"), *env.app_folders, env.local_app_data):
            yield base / "kiro-cli"
        yield from (base / "Kiro/User/globalStorage/kiro.kiroagent" for base in env.app_folders)
