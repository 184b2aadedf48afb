"""Databases that a purge has begun to change, and has not yet cleared of the old text.

Once rows are deleted, no search by project or age leads to their database again. Yet its
write-ahead log may keep them, and the journal of a killed purge would bring them back.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable
from pathlib import Path

from memcat.catalog.private import write_private
from memcat.erasure.target import Target
from memcat.model import Problem
from memcat.records import SourceError
from memcat.sources.sqlite.failures import explain
from memcat.sources.sqlite.scrub import scrub
from memcat.workspace import Workspace

_PASSING = ("in-use", "locked", "disk-full", "io-error")


class PendingWork:
    """Use it only under the purge lock, if any target lies in an SQLite file."""

    def __init__(self, workspace: Workspace) -> None:
        self._vault, self._path = workspace.vault, workspace.data_dir / "unsettled.sealed"
        self._stores: dict[str, str] = {}  # by the database's path
        self._problems: dict[str, Problem] = {}
        if self._path.exists():
            self._stores = self._vault.decrypt(self._path.read_text())

    @property
    def problems(self) -> list[Problem]:
        return [problem for path, problem in self._problems.items() if path in self._stores]

    def settle(self, stores: Iterable[str]) -> bool:
        """Finish what earlier purges left in these stores. Says whether there was anything."""
        wanted = set(stores)
        pending = {path: store for path, store in self._stores.items() if store in wanted}
        for path, store in pending.items():
            try:
                if Path(path).exists():
                    scrub(Path(path), [])
            except (sqlite3.Error, OSError, SourceError) as error:
                self._problems[path] = explain(error, store, path)
        self._save(without=pending.keys() - self._problems.keys())
        return bool(pending)

    def begin(self, targets: Iterable[Target]) -> None:
        if databases := {path: each.hit.store for each in targets if (path := _database(each))}:
            self._stores |= databases
            self._save()

    def end(self, targets: list[Target]) -> None:
        stuck = (each for each in targets if each.obstacle and each.obstacle.code in _PASSING)
        if settled := set(map(_database, targets)) - set(map(_database, stuck)) - {""}:
            self._save(without=settled)

    def _save(self, without: Iterable[str] = ()) -> None:
        for path in without:
            self._stores.pop(path, None)
        if self._stores:
            write_private(self._path, self._vault.encrypt(self._stores).encode())
        else:
            self._path.unlink(missing_ok=True)


def _database(target: Target) -> str:
    writer = target.record.via or target.source
    return str(writer.database_file or "")
