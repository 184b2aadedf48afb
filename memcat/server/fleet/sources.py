"""The inventory as a store, since a laptop's name or a project's path can name a person."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from sqlalchemy import Connection, func, select, update

from memcat.model import Limit, Problem, Store
from memcat.records import Change, Hint, Part, Record, Source
from memcat.server.backend import Backend
from memcat.server.database import Database
from memcat.server.fleet import inventory
from memcat.server.fleet.machines import LAPTOP
from memcat.server.fleet.tables import machines, store_facts, stores, totals
from memcat.server.scrubbing import owe_scrub
from memcat.server.table_source import TableSource, reachable

_UNSEARCHED = (
    "Fleet requests were not searched. An open one keeps its passages, encrypted, until it is"
    " closed; a signed receipt names its officers and laptops."
)


def sources(backend: Backend) -> Iterator[Source]:
    with backend.database.read() as connection:
        has_fleet = connection.scalar(select(machines.c.id).filter_by(kind=LAPTOP).limit(1))
    if has_fleet:
        yield FleetInventory(backend.database)


class FleetInventory(TableSource):
    tables = (machines, stores, store_facts, totals)

    def __init__(self, database: Database) -> None:
        store = Store("memcat", "server://fleet", "team", ["cache"], id="memcat-fleet")
        store.notes.append("What laptops reported. One that still has a name reports it again.")
        super().__init__(store, database)

    def measure(self) -> Iterable[Problem]:
        with reachable(self.database), self.database.read() as connection:
            self.store.items = int(connection.scalar(select(func.sum(machines.c.stores))) or 0)
        self.store.bytes = None
        return ()

    def records(self, hint: Hint) -> Iterator[Record | Problem | Limit]:
        if hint.triggers:  # it is not memory, so only a search for something concerns it
            yield from super().records(hint)
            yield Limit("fleet-requests", _UNSEARCHED, self.store.id)

    def rows(self, hint: Hint) -> Iterator[Record]:
        names = select(machines.c.id, machines.c.name).filter_by(kind=LAPTOP)
        with self.database.snapshot() as connection:
            for machine, name in connection.execute(names):
                yield _record(machine, None, Part("name", name.encode()))
            facts = connection.execute(select(store_facts).execution_options(yield_per=2000))
            for machine, store, text in facts:
                yield _record(machine, store, Part("facts", text.encode(), name="row.json"))

    def change(self, connection: Connection, change: Change) -> bool:
        """The laptop's whole report goes. Its next sync sends what it has then."""
        machine, store = change.record.key
        inventory.forget(connection, machine)
        if not store:
            nameless = update(machines).values(name=machine, search=machine)
            connection.execute(nameless.filter_by(id=machine))
        for table in self.tables:
            owe_scrub(connection, table)
        return True


def _record(machine: str, store: str | None, part: Part) -> Record:
    path = "/".join(filter(None, ["server://fleet", machine, store]))
    return Record(path, "cache", [part], key=(machine, store), editing="whole")
