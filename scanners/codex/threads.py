"""Which project each Codex conversation ran in, and whether it is running."""

from __future__ import annotations

import os
import re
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
    read_file,
    read_rows,
)

AGENT = CODEX.name
_WORKTREE = re.compile(r".*codex[^/\\]*[/\\]worktrees[/\\][^/\\]+[/\\]([^/\\]+)")


def moved_folder(env: Env, config: Path, setting: str) -> Path | None:
    with suppress(OSError, ValueError):
        if config.is_file() and env.allows(config):
            value = tomllib.loads(read_file(config).decode("utf-8-sig")).get(setting)
            if isinstance(value, str) and value.strip():
                return env.locate(str(config.parent / env.rebase(value)))
    return None


class Threads:
    def __init__(self, env: Env, root: Path, database_folders: list[Path]) -> None:
        self.env, self.root, self.database_folders = env, root, database_folders
        self._marks: dict[str, set[str]] = {}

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
    def rollouts(self) -> dict[str, tuple[str, ...]]:
        found: dict[str, tuple[str, ...]] = {}
        for top in filter(
            self.env.allows, (self.root / name for name in CODEX.conversation_folders)
        ):
            for folder, _, names in os.walk(top):
                for name in names:
                    path = os.path.join(folder, name)
                    if (thread := CONVERSATION_ID.search(name)) and not os.path.islink(path):
                        found[thread[0]] = (*found.get(thread[0], ()), path)
        return found

    @cached_property
    def _cwds(self) -> dict[str, str]:
        cwds = {}
        for database in self.databases("state*.sqlite"):
            for thread, cwd in read_rows(database, "SELECT id, cwd FROM threads"):
                cwds[str(thread)] = str(cwd or "")
        for thread, paths in self.rollouts.items():
            cwds[thread] = cwds.get(thread) or first_field(paths[0], "cwd")
        removed = {thread for thread, cwd in cwds.items() if self._is_removed_worktree(cwd)}
        others = {thread: cwd for thread, cwd in cwds.items() if cwd and thread not in removed}
        return others | {each: self._repository(each, cwds[each], others) for each in removed}

    def _is_removed_worktree(self, cwd: str) -> bool:
        worktree = _WORKTREE.match(cwd)
        return bool(worktree and not os.path.lexists(f"{self.env.rebase(worktree[0])}/.git"))

    def _repository(self, thread: str, cwd: str, others: dict[str, str]) -> str:
        """For a removed worktree: the one folder of its name with the same remote or commit."""
        name = _WORKTREE.findall(cwd)[0]
        marks = self._git_marks(thread)
        found = {
            folder[0]
            for other, path in others.items()
            if not _WORKTREE.match(path)
            and (folder := re.match(rf".*?[/\\]{re.escape(name)}(?=[/\\]|\Z)", path))
            and marks & self._git_marks(other)
        }
        return found.pop() if len(found) == 1 else cwd

    def _git_marks(self, thread: str) -> set[str]:
        if thread not in self._marks:
            paths, fields = self.rollouts.get(thread, ()), ("repository_url", "commit_hash")
            marks = (first_field(path, field, 256 << 10) for path in paths for field in fields)
            self._marks[thread] = set(filter(None, marks))
        return self._marks[thread]

    @cached_property
    def _forks(self) -> dict[str, list[str]]:
        forks = defaultdict(list)
        for thread, paths in self.rollouts.items():
            if parent := first_field(paths[0], "forked_from_id", within=4096):
                forks[parent].append(thread)
        return forks
