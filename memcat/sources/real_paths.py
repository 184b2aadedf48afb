"""Resolves many paths, most of which lie in the same folders."""

from __future__ import annotations

import os


class RealPaths:
    """Like `os.path.realpath`, but it asks about each folder only once.

    It does not notice a link that changes afterwards, so keep one only for a single look.
    """

    def __init__(self) -> None:
        self._folders: dict[str, str] = {}

    def of(self, path: str) -> str:
        folder, _, name = path.rpartition("/")
        # Windows also spells each name anew, so there only the whole path gives the answer.
        if os.name == "nt" or not folder or name in ("", ".", "..") or os.path.islink(path):
            return os.path.realpath(path)
        return f"{self.of_folder(folder).rstrip('/')}/{name}"

    def of_folder(self, folder: str) -> str:
        if folder not in self._folders:
            self._folders[folder] = self.of(folder)
        return self._folders[folder]
