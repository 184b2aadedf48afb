"""All that the server keeps, as sources. The `team` scanner asks here."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

from memcat.model import Problem, Store
from memcat.records import Hint, Source
from memcat.server import link, location


def team_source(name: str, variables: Mapping[str, str]) -> Source:
    """The store of one entry in the policy file."""
    store, folder = location.team_store(name), Path(variables["MEMCAT_DATA_DIR"])
    if not (url := location.known_url(folder, variables)):
        return _Elsewhere(store)
    database = link.connect(url, folder, variables).database
    from memcat.server.memory.sources import TeamSource

    return TeamSource(store, database)


def server_sources(variables: Mapping[str, str]) -> Iterator[Source | Problem]:
    """What the database holds, whether or not the policy file still names it."""
    folder = Path(variables["MEMCAT_DATA_DIR"])
    if not (url := location.known_url(folder, variables)):
        return
    backend = link.connect(url, folder, variables)
    from memcat.server.fleet import sources as fleet
    from memcat.server.memory import sources as memory
    from memcat.server.records_source import ServerRecords

    yield ServerRecords(backend.database)
    yield from fleet.sources(backend)
    yield from memory.sources(backend)
    yield from _left_behind(url, folder)


def _left_behind(url: str, folder: Path) -> Iterator[Problem]:
    """A move to another database does not empty the first."""
    from memcat.server.database import Database
    from memcat.server.memory.sources import stores_in

    first, file = location.default_url(folder), folder / location.SQLITE_FILE
    if url != first and file.exists():
        database = Database.open(first)
        try:
            if stores_in(database):
                reason = "The server has moved to another database, and this one holds memories."
                step = f"Delete it, or run again with {location.URL_VARIABLE}={first}."
                yield Problem("unsearched", None, str(file), reason, step)
        finally:
            database.close()


class _Elsewhere(Source):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        store.notes.append("No server has run on this machine.")

    def records(self, hint: Hint) -> Iterator[Problem]:
        reason = "Team memory is in the server's database, and no server has run on this machine."
        step = f"Run this on the server's machine, or set {location.URL_VARIABLE}."
        yield Problem("unreachable", self.store.id, None, reason, step)
