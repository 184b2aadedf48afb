"""Goose, on the command line and on the desktop."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from memcat.plugin import (
    AgentFolder,
    Env,
    Files,
    LocalScanner,
    Origin,
    Table,
    json_lines,
    origins_in,
    text_at,
)

_TABLES = {
    "sessions": Table("transcript", conversation="id", fixed=("id", "working_dir")),
    "schema_version": Table(skip=True),
    "*": Table("transcript", conversation="session_id"),
}


class Folder(AgentFolder):
    signed = True
    rules = (
        Files("{secrets.yaml,**/oauth,**/tokens.json,githubcopilot,mcp-hermit,models}", skip=True),
        Files("memory", "memory"),
        Files("{.goosehints,AGENTS.md}", "instructions"),
        Files("{skills,recipes}", "skill"),
        Files("config.yaml", follow=True),
        Files("sessions/*.jsonl", "transcript", fixed=("working_dir",), single=True),
        Files("sessions", "transcript", fixed=("working_dir",), tables=_TABLES),
        Files("{history.txt,logs/llm_request*}", "transcript"),
    )

    def read_conversations(self) -> Iterator[Origin]:
        for file in self.base.glob("sessions/*.jsonl"):
            for _, _, head in islice(json_lines(file), 1):
                yield Origin(text_at(head, "working_dir"), file.stem)
        query = "SELECT working_dir, id, updated_at FROM sessions"
        yield from origins_in(self.base / "sessions/sessions.db", query)


class Goose(LocalScanner):
    title = "Goose"
    agent = "goose"
    folder = Folder
    in_project = (
        Files(".goose/memory", "memory"),
        Files(".goosehints", "instructions"),
        Files(".goose/skills", "skill"),
    )

    def folders(self, env: Env) -> Iterator[Path | None]:
        roots = [base / "Block/goose" for base in env.app_folders]
        for kind in ("data", "state", "config"):
            yield from (base / "goose" for base in env.xdg(kind))
            yield from (root / kind for root in (*roots, env.variable("GOOSE_PATH_ROOT")) if root)
