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
        self._prefix = os.path.join(top, "")
        self._ignored_folders = {"": False}

    @property
    def has_remote(self) -> bool:
        return "[remote " in self._read(self._git_folder / "config")

    def tracks(self, path: str) -> bool:
        return os.fsencode(self._name_of(path)) in self._tracked

    def ignores(self, path: str) -> bool:
        name = self._name_of(path)
        return self._ignores_folder(name.rpartition("/")[0]) or bool(self._ignored.is_ignored(name))

    def _name_of(self, path: str) -> str:
        return path[len(self._prefix) :].replace(os.sep, "/")

    def _ignores_folder(self, name: str) -> bool:
        if name not in self._ignored_folders:
            is_inside_one = self._ignores_folder(name.rpartition("/")[0])
            self._ignored_folders[name] = is_inside_one or bool(
                self._ignored.is_ignored(f"{name}/")
            )
        return self._ignored_folders[name]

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
