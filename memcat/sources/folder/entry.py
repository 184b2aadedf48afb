"""A file as the listing of its store found it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from sys import intern
from typing import Literal, Self

from memcat.formats.prefilter import Prefiltered
from memcat.records import Prefilter
from memcat.sources.folder.rules import Files

Form = Literal["file", "git", "lance", "name"]


@dataclass(slots=True)
class Entry:
    path: str
    name: str  # relative to the source's base, with forward slashes
    rule: Files
    form: Form  # only the name of a link or an empty folder is searched
    size: int
    modified_ns: int
    inode: int
    links: int
    # Asks a child process for its prefilter's result. Plugins know the field by this name.
    sifted: Callable[[Entry, Prefilter], Prefiltered | None] | None = None
    silent_for: Prefilter | None = None  # the last triggers, if they found nothing in it


class EntryInFolder(Entry):
    """Shares its folder's path and name, whose copies would be half of a listing's memory."""

    __slots__ = ("_name_end", "_name_start", "_path_end", "_path_start")

    def share_folder(self) -> Self:
        path, name = self.path, self.name
        if (end := name.rpartition("/")[2]) and path.endswith(end):
            self._path_start = intern(path.removesuffix(end))
            self._name_start = intern(name.removesuffix(end))
            self._path_end = self._name_end = end
        return self

    @property
    def path(self) -> str:
        return self._path_start + self._path_end

    @path.setter
    def path(self, path: str) -> None:
        self._path_start, self._path_end = "", path

    @property
    def name(self) -> str:
        return self._name_start + self._name_end

    @name.setter
    def name(self, name: str) -> None:
        self._name_start, self._name_end = "", name
