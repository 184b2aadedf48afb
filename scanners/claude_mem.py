"""claude-mem, which keeps observations and summaries of Claude Code's sessions."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PureWindowsPath

from memcat.plugin import (
    AgentFolder,
    Env,
    Files,
    LocalScanner,
    Record,
    Row,
    Source,
    Table,
    read_json,
    read_rows,
    read_text,
    text_at,
)

_TABLES = {
    "api_keys": Table(skip=True),
    "observations": Table("memory", title="title", modified="created_at_epoch"),
    "session_summaries": Table("memory", modified="created_at_epoch"),
    "sdk_sessions": Table("transcript", "content_session_id"),
    "*": Table("transcript", "content_session_id", modified="created_at_epoch"),
}


class Folder(AgentFolder):
    pooled = True
    rules = (
        Files("{.env,*.pem,vector-db/venv}", skip=True),
        # The worker fills Chroma again from the database, once its progress file is gone too.
        Files("{chroma,vector-db,chroma-sync-state.json}", fragments=True),
        Files("{claude-mem.db*,backups}", "memory", tables=_TABLES),
        Files("corpora", "memory"),
    )

    @cached_property
    def paths(self) -> dict[str, set[str]]:
        """claude-mem knows a project only by the last part of its path."""
        known = read_json(self.env.home / ".claude.json").get("projects")
        paths = defaultdict(set)
        if isinstance(known, dict):
            for path in known:
                paths[PureWindowsPath(path).name].add(path)
        return paths

    def projects(self) -> Iterator[str]:
        rows = read_rows(self.base / "claude-mem.db", "SELECT DISTINCT project FROM sdk_sessions")
        return (path for (name,) in rows for path in self.paths.get(name, ()))

    def describe_row(self, record: Record, row: Row) -> Record | None:
        record.projects = tuple(sorted(self.paths.get(text_at(row, "project"), ())))
        return super().describe_row(record, row)


class ClaudeMem(LocalScanner):
    title = "claude-mem"
    agent = "claude-mem"

    def folders(self, env: Env) -> Iterator[Path | None]:
        yield from (env.variable("CLAUDE_MEM_DATA_DIR"), default := env.home / ".claude-mem")
        settings = read_json(default / "settings.json")
        yield env.locate(text_at(settings.get("env", settings), "CLAUDE_MEM_DATA_DIR"))

    def sources(self, env: Env, root: Path) -> Iterator[Source]:
        yield Folder(self.agent, env, root)
        for project, files in _context_files(env, root / "claude-mem.db").items():
            rules = [Files("**", "memory")]
            yield AgentFolder(self.agent, env, project, str(project), files, rules)


def _context_files(env: Env, database: Path) -> dict[Path, list[Path]]:
    """It writes recent activity into a CLAUDE.md beside the files that a session touched."""
    touched = {
        os.path.dirname(str(file))
        for column in ("files_read", "files_modified")
        for (file,) in read_rows(
            database,
            f"SELECT DISTINCT value FROM observations, json_each({column})"
            f" WHERE json_valid({column})",
        )
    }
    found = defaultdict(list)
    for folder in filter(None, map(env.locate, sorted(touched))):
        if "<claude-mem-context>" in read_text(folder / "CLAUDE.md"):
            # The one at the top of a repository is Claude Code's own.
            top = next((f for f in (folder, *folder.parents) if os.path.lexists(f / ".git")), None)
            if top != folder:
                found[top or folder].append(folder / "CLAUDE.md")
    return found
