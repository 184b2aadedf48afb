"""Resolves many paths, most of which lie in the same folders."""

from __future__ import annotations

import os

from memcat import system


class RealPaths:
    """Like `os.path.realpath`, but it asks about each folder only once.

    It does not notice a link that changes afterwards, so keep one only for a single look.
    """

    def __init__(self) -> None:
        self._folders: dict[str, str] = {}

    def of(self, path: str) -> str:
        folder, _, name = path.rpartition("/")
        is_plain = folder and name not in ("", ".", "..") and not system.current.respells_names
        if not is_plain or os.path.islink(path):
            return os.path.realpath(path)
        return f"{self.of_folder(folder).rstrip('/')}/{name}"

    def of_folder(self, folder: str) -> str:
        if folder not in self._folders:
            self._folders[folder] = self.of(folder)
        return self._folders[folder]
