"""What a user's git repository tracks and ignores. Git itself is not run: it obeys their config."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from memcat.env import Env
from memcat.system.user_files import read_file, refuse_placeholder

if TYPE_CHECKING:
    from dulwich.ignore import IgnoreFilterManager


class Repository:
    def __init__(self, top: Path, env: Env) -> None:
        self.top, self._env = top, env

    @property
    def has_remote(self) -> bool:
        return "[remote " in self._read(self._git_folder / "config")

    def tracks(self, path: Path) -> bool:
        return os.fsencode(path.relative_to(self.top).as_posix()) in self._tracked

    def ignores(self, path: Path) -> bool:
        relative = path.relative_to(self.top)
        folders = (f"{folder.as_posix()}/" for folder in reversed(relative.parents[:-1]))
        return any(map(self._ignored.is_ignored, (*folders, relative.as_posix())))

    @cached_property
    def _git_folder(self) -> Path:
        """In a worktree, `.git` is a file that says where the folder is."""
        pointer = self._read(self.top / ".git").removeprefix("gitdir:").strip()
        return self.top / (self._env.rebase(pointer) if pointer else ".git")

    @cached_property
    def _tracked(self) -> frozenset[bytes]:
        from dulwich.index import Index

        index = self._git_folder / "index"
        with suppress(Exception):  # dulwich raises many kinds; the store is then still reported
            if self._env.allows(index) and index.is_file():
                refuse_placeholder(index)
                return frozenset(Index(index))
        return frozenset()

    @cached_property
    def _ignored(self) -> IgnoreFilterManager:
        from dulwich.ignore import IgnoreFilter, IgnoreFilterManager

        config = self._read(self._env.home / ".gitconfig")
        named = re.findall(r"(?im)^\s*excludesfile\s*=\s*\"?([^\"\n]+)", config)
        files = [self._git_folder / "info/exclude", self._env.xdg("config")[0] / "git/ignore"]
        files += [Path(self._env.rebase(name.strip())) for name in named]
        filters = [IgnoreFilter(os.fsencode(self._read(file)).splitlines()) for file in files]
        return IgnoreFilterManager(str(self.top), filters, ignorecase=False)

    def _read(self, path: Path) -> str:
        with suppress(OSError):
            if self._env.allows(path) and path.is_file():
                return os.fsdecode(read_file(path))
        return ""
