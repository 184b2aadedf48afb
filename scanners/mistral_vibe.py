"""Mistral Vibe."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from memcat.plugin import (
    AgentFolder,
    Env,
    Files,
    LocalScanner,
    Origin,
    Source,
    first_field,
    paths_in,
    read_text,
    setting_values,
)

_FIXED = ("session_id", "environment.working_directory")


class Folder(AgentFolder):
    program = "vibe"
    rules = (
        Files("{.env,worktrees}", skip=True),  # a worktree holds the user's own files
        Files("{AGENTS.md,instructions.md}", "instructions"),
        Files("{skills,prompts,agents}", "skill"),
        Files("config.toml", follow=True),
        Files("{logs/session,session_*,plans}", "transcript", fixed=_FIXED, single=True),
        Files("vibehistory", "transcript"),
    )

    def read_conversations(self) -> Iterator[Origin]:
        for pattern in ("logs/session/*/meta.json", "session_*/meta.json"):
            for file in paths_in(self.base, pattern):
                yield Origin(first_field(file, "working_directory"), file.parent.name)


class MistralVibe(LocalScanner):
    title = "Mistral Vibe"
    agent = "mistral-vibe"
    folder = Folder
    in_project = tuple(Files(f".vibe/{name}", "skill") for name in ("skills", "prompts"))

    def folders(self, env: Env) -> Iterable[Path | None]:
        return [env.variable("VIBE_HOME"), env.home / ".vibe"]

    def sources(self, env: Env, root: Path) -> Iterator[Source]:
        yield Folder(self.agent, env, root)
        saved = setting_values("save_dir", read_text(root / "config.toml"))
        for moved in filter(None, map(env.locate, saved)):
            # The folder may hold the user's own files too.
            sessions = [file.parent for file in paths_in(moved, "session_*/messages.jsonl")]
            if sessions and not moved.is_relative_to(root):
                yield Folder(self.agent, env, moved, only=sessions)
