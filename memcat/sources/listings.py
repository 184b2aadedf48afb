"""Lists a project's folders once, although every scanner looks into them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path


class _Project:
    def __init__(self, folder: str) -> None:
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


def is_unlisted(path: str) -> bool:
    """Whether the listing of the project's top shows that there is no such path."""
    project = _project.get()
    if project is None or project.names is None or not path.startswith(project.prefixes):
        return False
    name = path[len(project.prefixes[0]) :].partition(os.sep)[0].partition("/")[0]
    if name.casefold() in project.names:
        return False
    # A disk may find these under a spelling that it does not list: `..`, `PROGRA~1`, accents.
    return name.isascii() and "~" not in name and name[-1:] not in ". "


def _list(folder: str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as children:
        return list(children)
