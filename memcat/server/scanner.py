"""The scanner of memcat's own team memory, and all else that its server keeps."""

from __future__ import annotations

from collections.abc import Iterator

from memcat.env import Env
from memcat.model import Problem, UsageError
from memcat.records import Source
from memcat.server.discovery import server_sources, team_source
from memcat.sources.scanner import Scanner, StoreConfig


class Team(Scanner):
    title = "memcat team memory"
    evidence = "real program"
    beyond_home = True

    def discover(self, env: Env, entry: StoreConfig | None) -> Iterator[Source | Problem]:
        try:
            if entry:
                yield team_source(entry.name, entry.variables)
            elif "MEMCAT_DATA_DIR" in env.variables:  # not so under --home
                yield from server_sources(env.variables)
        except UsageError as error:
            yield Problem("unavailable", None, None, error.message, error.next_step, True)
