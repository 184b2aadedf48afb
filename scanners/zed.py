"""Zed's agent. A thread is one row, as JSON or as zstd JSON."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from memcat.plugin import (
    AgentFolder,
    Env,
    Files,
    LocalScanner,
    Record,
    Row,
    Table,
    read_rows,
    text_at,
)

_THREADS = Table(
    "transcript", "id", modified="updated_at", fixed=("id", "data_type", "folder_paths")
)
_PROGRAMS = "extensions,remote_extensions,languages,node,prettier,copilot,external_agents"


class Folder(AgentFolder):
    signed = True
    rules = (
        Files(f"{{{_PROGRAMS},debug_adapters,remote_servers,development_credentials}}", skip=True),
        Files("threads/threads.db*", "transcript", tables={"threads": _THREADS}),
        Files("conversations", "transcript", single=True),
        Files("db", tables={"editors": Table(skip=True)}),  # the user's own unsaved files
        Files("AGENTS.md", "instructions"),
        Files("settings.json", follow=True),
    )

    def projects(self) -> Iterator[str]:
        query = "SELECT DISTINCT folder_paths FROM threads"
        for (folders,) in read_rows(self.base / "threads/threads.db", query):
            yield from str(folders or "").splitlines()

    def describe_row(self, record: Record, row: Row) -> Record | None:
        record.projects = tuple(text_at(row, "folder_paths").splitlines())
        return super().describe_row(record, row)


class Zed(LocalScanner):
    title = "Zed"
    agent = "zed"
    folder = Folder
    in_project = (Files(".rules", "instructions"),)

    def folders(self, env: Env) -> Iterator[Path]:
        yield from (base / "zed" for base in (*env.xdg("data"), *env.xdg("config")))
        yield from (base / "Zed" for base in (*env.app_folders[-2:], env.local_app_data))
        yield env.home / ".var/app/dev.zed.Zed/data/zed"
