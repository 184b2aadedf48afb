"""OpenHands, which keeps a folder for each conversation and a file for each event."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from memcat.plugin import (
    AgentFolder,
    Env,
    Files,
    LocalScanner,
    Origin,
    first_field,
    if_readable,
    last_changed,
    paths_in,
)

_FIXED = ("id", "workspace.working_dir", "persistence_dir")


class Folder(AgentFolder):
    signed = True
    program = "openhands"
    rules = (
        Files(
            "{secrets.json,.jwt_secret,.keys,auth,cloud,profiles,agent_settings.json}", skip=True
        ),
        Files("memory", "memory"),
        Files("{skills,microagents}", "skill"),
        Files("projects/*/prompt_history.json", "transcript"),
        # A folder of conversations that was moved has them at its top.
        Files(
            "{conversations,sessions,*/base_state.json,*/events}",
            "transcript",
            fixed=_FIXED,
            single=True,
        ),
    )

    def read_conversations(self) -> Iterator[Origin]:
        for pattern in ("conversations/*/base_state.json", "*/base_state.json"):
            for file in paths_in(self.base, pattern):
                project = first_field(file, "working_dir")
                with if_readable():  # it is saved after each event, so it dates them all
                    time = last_changed(str(file), file.stat().st_mtime)
                    yield Origin(project, file.parent.name, time)


class OpenHands(LocalScanner):
    title = "OpenHands"
    agent = "openhands"
    folder = Folder
    in_project = (
        Files(".openhands/memory", "memory"),
        *(Files(f".openhands/{name}", "skill") for name in ("skills", "microagents")),
    )

    def folders(self, env: Env) -> Iterator[Path | None]:
        yield env.home / ".openhands"
        yield from map(env.variable, ("OPENHANDS_PERSISTENCE_DIR", "OPENHANDS_CONVERSATIONS_DIR"))
