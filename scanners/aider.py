"""Aider. It has no central store: its histories lie in each project."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from memcat.plugin import (
    AgentFolder,
    Env,
    Files,
    LocalScanner,
    Problem,
    Source,
    Table,
    is_folder,
    is_present,
    read_text,
    setting_values,
)

_HISTORIES = (".aider.chat.history.md", ".aider.input.history", ".aider.llm.history")
_CACHES = tuple(f".aider.tags.cache.v{version}" for version in (1, 3, 4))
_MOVED_BY = ("chat-history-file", "input-history-file", "llm-history-file")


class Histories(AgentFolder):
    program = "aider"
    rules = (
        Files(".aider.tags.cache.*/cache.db*", tables={"*": Table(editing="whole")}),
        Files(".aider.tags.cache.*", editing="whole"),
        Files("**", "transcript"),
    )


class Aider(LocalScanner):
    title = "Aider"
    agent = "aider"
    evidence = "real program, outside CI"
    lists_no_projects = True

    def folders(self, env: Env) -> Iterator[Path | None]:
        return (env.variable(_variable(setting)) for setting in _MOVED_BY)

    def sources(self, env: Env, root: Path) -> Iterator[Source | Problem]:
        return (
            self.discover_in(env, root)
            if is_folder(root)
            else iter([Histories(self.agent, env, root)])
        )

    def discover_in(self, env: Env, project: Path) -> Iterator[Source | Problem]:
        names = [*_HISTORIES, *_CACHES]
        for file in (f"{project}/.aider.conf.yml", f"{project}/.env"):
            text = read_text(file)
            if "history" in text.lower():
                for setting in _MOVED_BY:
                    moved = setting_values(f"{re.escape(setting)}|{_variable(setting)}", text)
                    names += map(env.rebase, moved)
        if only := [name for name in names if is_present(os.path.join(project, name))]:
            origin = "" if project == env.home else str(project)
            yield Histories(self.agent, env, project, origin, list(dict.fromkeys(only)))


def _variable(setting: str) -> str:
    return f"AIDER_{setting.upper().replace('-', '_')}"
