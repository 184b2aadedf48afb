"""Which project each Codex conversation ran in, and whether it is running."""

from __future__ import annotations

import os
import tomllib
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from memcat.plugin import (
    CODEX,
    CONVERSATION_ID,
    Env,
    Record,
    first_field,
    last_changed,
    read_rows,
)

AGENT = CODEX.name


def moved_folder(env: Env, config: Path, setting: str) -> Path | None:
    with suppress(OSError, ValueError):
        if config.is_file() and env.allows(config):
            value = tomllib.loads(config.read_text("utf-8-sig")).get(setting)
            if isinstance(value, str) and value.strip():
                return env.locate(str(config.parent / env.rebase(value)))
    return None


class Threads:
    def __init__(self, env: Env, root: Path, database_folders: list[Path]) -> None:
        self.env, self.root, self.database_folders = env, root, database_folders

    def databases(self, pattern: str) -> list[Path]:
        """Each release numbers its own, and the older ones stay."""
        found: list[Path] = []
        for folder in dict.fromkeys(self.database_folders):
            with suppress(OSError):
                found += sorted(filter(self.env.allows, folder.glob(pattern)))
        return found

    @property
    def projects(self) -> list[str]:
        return sorted(set(self._cwds.values()))

    def project_of(self, thread: str) -> tuple[str, ...]:
        return (self._cwds[thread],) if thread in self._cwds else ()

    def last_change(self, thread: str) -> float | None:
        """A fork reads its parent's file, so the parent is as young as its youngest fork."""
        times = []
        for each in self.family(thread):
            with suppress(OSError):
                times += [last_changed(path) for path in self.rollouts.get(each, ())]
        return max(times, default=None)

    def attribute(self, record: Record, thread: str) -> None:
        record.conversation = thread
        record.projects = record.projects or self.project_of(thread)
        record.modified = self.last_change(thread) or record.modified

    def family(self, thread: str) -> list[str]:
        """The conversation, and all that were forked from it."""
        family = [thread]
        for member in family:
            family += [fork for fork in self._forks.get(member, ()) if fork not in family]
        return family

    @cached_property
    def rollouts(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for top in filter(
            self.env.allows, (self.root / name for name in CODEX.conversation_folders)
        ):
            for folder, _, names in os.walk(top):
                for name in names:
                    path = os.path.join(folder, name)
                    if (thread := CONVERSATION_ID.search(name)) and not os.path.islink(path):
                        found[thread[0]].append(path)
        return found

    @cached_property
    def _cwds(self) -> dict[str, str]:
        cwds = {}
        for database in self.databases("state*.sqlite"):
            for thread, cwd in read_rows(database, "SELECT id, cwd FROM threads"):
                cwds[str(thread)] = str(cwd or "")
        for thread, paths in self.rollouts.items():
            cwds[thread] = cwds.get(thread) or first_field(paths[0], "cwd")
        return {thread: cwd for thread, cwd in cwds.items() if cwd}

    @cached_property
    def _forks(self) -> dict[str, list[str]]:
        forks = defaultdict(list)
        for thread, paths in self.rollouts.items():
            forks[first_field(paths[0], "forked_from_id", within=4096)].append(thread)
        forks.pop("", None)
        return forks
