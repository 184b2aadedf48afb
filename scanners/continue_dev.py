"""Continue, in an editor or on the command line."""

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
    path_of_uri,
    read_objects,
    text_at,
)

_FIXED = ("sessionId", "workspaceDirectory")


def _session(item: dict[str, Any]) -> Origin:
    return Origin(path_of_uri(text_at(item, "workspaceDirectory")), text_at(item, "sessionId"))


class Folder(AgentFolder):
    pooled = True
    program = "cn"
    rules = (
        Files("{.env,auth.json,.utils,types,out}", skip=True),
        Files("rules", "instructions"),
        Files("{prompts,skills,agents}", "skill"),
        Files("config.*", follow=True),
        Files("sessions/sessions.json", "transcript", fixed=_FIXED),
        Files("sessions", "transcript", fixed=_FIXED, single=True),
        Files("{dev_data,logs/prompt.log,input_history.json}", "transcript"),
        Files("index/{index.sqlite*,autocompleteCache.sqlite*,lancedb}", fragments=True),
    )

    def read_conversations(self) -> Iterator[Origin]:
        return map(_session, read_objects(self.base / "sessions/sessions.json"))

    def describe(self, record: Record, entry: Entry) -> None:
        super().describe(record, entry)
        if entry.name == "sessions/sessions.json":
            self.split_array(record, _session)


class Continue(LocalScanner):
    title = "Continue"
    agent = "continue"
    folder = Folder
    in_project = (
        *(Files(name, "instructions") for name in (".continuerules", ".continue/rules")),
        *(Files(f".continue/{name}", "skill") for name in ("prompts", "skills")),
    )

    def folders(self, env: Env) -> Iterable[Path | None]:
        return [env.variable("CONTINUE_GLOBAL_DIR"), env.home / ".continue"]
