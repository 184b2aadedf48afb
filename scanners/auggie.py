"""Auggie, Augment's command line."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from memcat.plugin import AgentFolder, Env, Files, LocalScanner, Origin, first_field, paths_in


class Folder(AgentFolder):
    program = "auggie"
    remarks = ("Augment's servers keep an index of each project too.",)
    rules = (
        Files("{session.json,.auggie.json,*oauth*,binaries}", skip=True),  # the first is its login
        Files("{rules,user-guidelines.md}", "instructions"),
        Files("knowledgebase", "memory"),
        Files("{skills,commands,agents}", "skill"),
        Files("settings.json", follow=True),
        Files("{sessions,plans}", "transcript", fixed=("sessionId",), single=True),
        Files("prompt-history.jsonl", "transcript"),
    )

    def read_conversations(self) -> Iterator[Origin]:
        for file in paths_in(self.base, "sessions/*.json"):
            yield Origin(first_field(file, "folder_root"), file.stem)


class Auggie(LocalScanner):
    title = "Auggie"
    agent = "auggie"
    folder = Folder
    in_project = (
        *(Files(name, "instructions") for name in (".augment/rules", ".augment-guidelines")),
        *(Files(f".augment/{name}", "skill") for name in ("skills", "commands", "agents")),
    )

    def folders(self, env: Env) -> Iterable[Path]:
        return [env.home / ".augment"]
