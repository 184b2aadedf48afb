"""Factory's Droid."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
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
    first_field,
    paths_in,
    text_at,
)


def _listed(item: dict[str, Any]) -> Origin:
    return Origin(text_at(item, "cwd"), text_at(item, "sessionId"))


class Folder(AgentFolder):
    signed = True
    program = "droid"
    remarks = ("With session sync on, Factory's servers keep a copy too.",)
    rules = (
        Files("{auth.*,*oauth*,config.json,certs,bin,updates}", skip=True),
        Files("memories.md", "memory", summary=True),
        Files("{AGENTS.md,rules}", "instructions"),
        Files("{skills,commands,droids}", "skill"),
        Files("settings.json", follow=True),
        Files("{sessions,specs}", "transcript", fixed=("cwd", "id", "parentId"), single=True),
        Files("{history.json,sessions-index.json}", "transcript"),
    )

    def read_conversations(self) -> Iterator[Origin]:
        for pattern in ("sessions/*/*.jsonl", "sessions/*.jsonl"):
            for file in paths_in(self.base, pattern):
                yield Origin(first_field(file, "cwd"), file.stem)

    def describe(self, record: Record, entry: Entry) -> None:
        super().describe(record, entry)
        if entry.name == "sessions-index.json":
            self.split_array(record, _listed, "entries")


class FactoryDroid(LocalScanner):
    title = "Factory Droid"
    agent = "factory-droid"
    folder = Folder
    in_project = (
        Files(".factory/memories.md", "memory", summary=True),
        Files(".factory/rules", "instructions"),
        *(Files(f".factory/{name}", "skill") for name in ("skills", "commands", "droids")),
    )

    def folders(self, env: Env) -> Iterable[Path]:
        return [env.home / ".factory"]
