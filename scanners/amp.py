"""Amp. Only its older releases keep whole threads on this machine."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from memcat.plugin import (
    AgentFolder,
    Entry,
    Env,
    Files,
    LocalScanner,
    Origin,
    Record,
    path_of_uri,
    paths_in,
    read_json,
    text_at,
)


class Folder(AgentFolder):
    signed = True
    program = "amp"
    remarks = ("Amp's servers keep every thread. Delete it there too.",)
    rules = (
        Files("{secrets.json,oauth,bin,package}", skip=True),
        Files("{AGENTS.md,AGENT.md}", "instructions"),
        Files("{skills,commands}", "skill"),
        Files("settings.json", follow=True),
        Files("{threads,file-changes}", "transcript", fixed=("id",), single=True),
        Files("history.jsonl", "transcript", fixed=("cwd",)),
    )

    def read_conversations(self) -> Iterator[Origin]:
        for file in paths_in(self.base, "threads/*.json"):
            try:
                uri = text_at(read_json(file)["env"]["initial"]["trees"][0], "uri")
            except (LookupError, TypeError):
                uri = ""
            yield Origin(path_of_uri(uri), file.stem)

    def describe(self, record: Record, entry: Entry) -> None:
        super().describe(record, entry)
        if entry.name == "history.jsonl":
            self.split_lines(record, lambda line: Origin(text_at(line, "cwd")))


class Amp(LocalScanner):
    title = "Amp"
    agent = "amp"
    folder = Folder

    def folders(self, env: Env) -> Iterator[Path]:
        yield env.home / ".amp"
        for kind in ("data", "config", "cache"):
            yield from (base / "amp" for base in env.xdg(kind))
