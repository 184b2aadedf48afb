"""Lists a project's folders once, although every scanner looks into them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path


class _Project:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.listings: dict[str, list[os.DirEntry[str]]] = {}
        self.prefixes = (f"{folder}/", f"{folder}{os.sep}")
        self.names: set[str] | None = None  # at its top, whatever their case; None if unknown
        with suppress(OSError):
            self.listings[folder] = _list(folder)
            self.names = {child.name.casefold() for child in self.listings[folder]}


_project: ContextVar[_Project | None] = ContextVar("project", default=None)


@contextmanager
def looking_in(project: Path) -> Iterator[None]:
    """Meanwhile, the functions below answer from what has been listed."""
    token = _project.set(_Project(str(project)))
    try:
        yield
    finally:
        _project.reset(token)


def children_of(folder: str) -> list[os.DirEntry[str]]:
    if (project := _project.get()) is None:
        return _list(folder)
    if folder not in project.listings:
        project.listings[folder] = _list(folder)
    return project.listings[folder]


def lists_none_of(folder: Path, names: tuple[str, ...]) -> bool:
    """Like `is_unlisted`, for several names at the top of the project at once."""
    project = _project.get()
    if project is None or project.names is None or project.folder != str(folder):
        return False
    folded = _folded_if_plain(names)
    return folded is not None and folded.isdisjoint(project.names)


def is_unlisted(path: str) -> bool:
    """Whether the listing of the project's top shows that there is no such path."""
    project = _project.get()
    if project is None or project.names is None or not path.startswith(project.prefixes):
        return False
    name = path[len(project.prefixes[0]) :].partition(os.sep)[0].partition("/")[0]
    return name.casefold() not in project.names and _is_plain(name)


def _is_plain(name: str) -> bool:
    """A disk may find others under a spelling that it does not list: `..`, `PROGRA~1`, accents."""
    return name.isascii() and "~" not in name and name[-1:] not in ". "


@cache
def _folded_if_plain(names: tuple[str, ...]) -> frozenset[str] | None:
    return frozenset(map(str.casefold, names)) if all(map(_is_plain, names)) else None


def _list(folder: str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as children:
        return list(children)
