"""An agent's running processes."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from memcat.env import Env, is_within
from memcat.sources.processes import describe_process, writer_of


class Process(NamedTuple):
    description: str
    started: float
    folder: str
    variables: Mapping[str, str]

    def works_in(self, projects: Sequence[str]) -> bool:
        return not projects or any(is_within(self.folder, project) for project in projects)


def holder_of(path: str) -> str | None:
    """Like `writer_of`, which takes a while to be sure, for a file asked about again and again."""
    return _holder_of(path, int(time.monotonic()))


@lru_cache(maxsize=32)
def _holder_of(path: str, second: int) -> str | None:
    return writer_of(path)


def running_processes(env: Env, command: str) -> list[Process]:
    """The processes with this home whose program, or script, has a path that ends like this."""
    return _running(env.home, command, int(time.monotonic()))


@lru_cache(maxsize=8)
def _running(home: Path, command: str, second: int) -> list[Process]:
    import psutil

    pattern = re.compile(rf"(?:^|/)(?:{command})(?:\.(?:[cm]?js|exe|cmd))?$")
    found = []
    for process in psutil.process_iter(["cmdline"]):
        words = [word for word in process.info["cmdline"] or () if not word.startswith("-")]
        if not any(pattern.search(word.replace("\\", "/")) for word in words[:2]):
            continue
        try:
            variables, started, folder = process.environ(), process.create_time(), process.cwd()
        except (psutil.Error, OSError):
            continue  # it has ended, or is another user's
        its_home = variables.get("USERPROFILE") or variables.get("HOME") or home
        description = describe_process(process.pid)
        if description and os.path.realpath(its_home) == os.path.realpath(home):
            found.append(Process(description, started, folder, variables))
    return found
