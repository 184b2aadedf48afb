"""CrewAI, which keeps each project's memory, knowledge and task outputs in a data folder."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from memcat.plugin import (
    CHROMA_FILE,
    AgentFolder,
    Env,
    Files,
    LocalScanner,
    Record,
    Row,
    Source,
    Table,
    distinct,
    is_present,
    json_object,
    owners_in,
    paths_in,
)

_MARKS = ("memory/memories.lance", "latest_kickoff_task_outputs.db", "flow_states.db")
# The folder is named after the project, so another program of that name may share it.
_OWN = ("memory", "knowledge", "short_term", "entities", "long_term_memory_storage.db", CHROMA_FILE)
_FLOW = ("flow_uuid",)
_TABLES = {
    "flow_states": Table("transcript", "flow_uuid", modified="timestamp", fixed=_FLOW),
    "pending_feedback": Table("transcript", "flow_uuid", modified="created_at", fixed=_FLOW),
    "*": Table("transcript", modified="timestamp"),
}


class Folder(AgentFolder):
    pooled = True
    rules = (
        Files("{latest_kickoff_task_outputs,flow_states}.db*", "transcript", tables=_TABLES),
        Files("**", "memory"),
    )

    def describe_row(self, record: Record, row: Row) -> Record | None:
        """A flow's state, or a task's inputs, may say whose it is."""
        stated = owners_in(json_object(row.get("state_json") or row.get("inputs")))
        record.owners = distinct([*record.owners, *stated, record.conversation])
        return super().describe_row(record, row)


class CrewAi(LocalScanner):
    title = "CrewAI"
    evidence = "real library"
    agent = "crewai"

    def folders(self, env: Env) -> Iterator[Path]:
        bases = [*env.xdg("data"), env.home / "Library/Application Support"]
        candidates = [env.variable("CREWAI_STORAGE_DIR")]
        for base in (*bases, env.local_app_data / "CrewAI"):
            candidates += paths_in(base)
        for folder in filter(None, candidates):
            # Most of these are other programs' folders, so one that is closed is no problem.
            if any(os.path.exists(f"{folder}/{mark}") for mark in _MARKS):
                yield folder

    def sources(self, env: Env, root: Path) -> Iterator[Source]:
        own = [name for name in (*_OWN, *_MARKS[1:]) if is_present(root / name)]
        yield Folder(self.agent, env, root, only=own or None)
