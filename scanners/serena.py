"""Serena, an MCP server that keeps memories in each project."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from memcat.plugin import AgentFolder, Env, Files, LocalScanner, read_text

_PROJECTS = re.compile(r"(?m)^projects:.*\n((?:[ \t]*(?:[-#].*)?\n)*)")


class Folder(AgentFolder):
    rules = (
        Files("language_servers", skip=True),
        Files("memories", "memory"),
        Files("{contexts,modes,prompt_templates}", "instructions"),
        Files("serena_config.yml", follow=True),
    )

    def projects(self) -> Iterator[str]:
        for listed in _PROJECTS.findall(read_text(self.base / "serena_config.yml") + "\n"):
            yield from (path.strip("\"' \r") for path in re.findall(r"(?m)^\s*- (.+)", listed))


class Serena(LocalScanner):
    title = "Serena"
    agent = "serena"
    folder = Folder
    in_project = (
        Files(".serena/memories", "memory"),
        Files(".serena/cache", editing="whole"),  # pickled symbols, which it builds again
    )

    def folders(self, env: Env) -> Iterable[Path | None]:
        return [env.variable("SERENA_HOME"), env.home / ".serena"]
