"""On the server's machine, the catalog's holds and suppressions mirror the database's.

Hooks read that copy, and so do commands while the database is out of reach.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from memcat.catalog.holds import LOCAL, Hold, Holds, PastHold
from memcat.catalog.suppressions import Suppression, Suppressions
from memcat.model import UsageError, epoch
from memcat.server import link, location

if TYPE_CHECKING:
    from memcat.server.restrictions import Restrictions


def holds_of(machine: link.Machine) -> Holds:
    if not link.has_server(machine):
        return Holds(machine.database, machine.vault)
    location.need_extra("sqlalchemy")
    return SharedHolds(machine)


def suppressions_of(machine: link.Machine) -> Suppressions:
    if not link.has_server(machine):
        return Suppressions(machine.database, machine.vault)
    location.need_extra("sqlalchemy")
    return SharedSuppressions(machine)


class SharedHolds(Holds):
    def __init__(self, machine: link.Machine) -> None:
        super().__init__(machine.database, machine.vault)
        self._machine = machine

    def active(self) -> list[Hold]:
        with suppress(UsageError), _shared(self._machine) as shared:
            self.synchronise(shared)
        return super().active()

    def past(self) -> list[PastHold]:
        with _shared(self._machine) as shared:
            return sorted([*super().past(), *shared.past_holds()], key=lambda hold: hold.released)

    def add(self, hold: Hold) -> Hold:
        with _shared(self._machine) as shared:
            shared.put([hold])
        self._copy([hold])
        return hold

    def release(self, hold_id: str, by: str = "", reason: str = "") -> Hold:
        hold = next((h for h in self.active() if h.id == hold_id and h.origin == LOCAL), None)
        if hold is None:
            return super().release(hold_id)  # which says why not
        with _shared(self._machine) as shared:
            shared.release(hold_id, hold.ended(by, reason))
        self._drop(hold_id)
        return hold

    def synchronise(self, shared: Restrictions) -> None:
        own = {hold.id: hold for hold in super().active()}
        listed = shared.read()
        known = {*listed.released, *(hold.id for hold in listed.holds)}
        if new := [hold for hold in own.values() if hold.id not in known and hold.origin == LOCAL]:
            shared.put(new, replace=False)
        for hold_id in own.keys() & listed.released:
            self._drop(hold_id)
        self._copy([hold for hold in listed.holds if hold.id not in own])

    def _copy(self, holds: list[Hold]) -> None:
        for hold in holds:
            with self._database.write() as connection:
                connection.execute("DELETE FROM holds WHERE id = ?", [hold.id])
                self._insert(connection, hold)

    def _drop(self, hold_id: str) -> None:
        with self._database.write() as connection:
            connection.execute("DELETE FROM holds WHERE id = ?", [hold_id])


class SharedSuppressions(Suppressions):
    def __init__(self, machine: link.Machine) -> None:
        super().__init__(machine.database, machine.vault)
        self._machine = machine

    def active(self) -> list[Suppression]:
        with suppress(UsageError), _shared(self._machine) as shared:
            return self.synchronise(shared)
        return super().active()

    def add(self, person: Suppression, followed: Sequence[str] = ()) -> Suppression:
        super().add(person, followed)
        # An unreachable database leaves the purge incomplete, and the rerun comes here again.
        with suppress(UsageError), _shared(self._machine) as shared:
            shared.put([person])
        return person

    def release(self, person_id: str) -> None:
        if person_id in {person.id for person in self.active()}:
            with _shared(self._machine) as shared:
                shared.release(person_id)
            if person_id not in {person.id for person in super().active()}:
                return
        super().release(person_id)

    def synchronise(self, shared: Restrictions) -> list[Suppression]:
        """Other machines' people are not copied here: their identifiers stay in one place."""
        own = super().active()
        listed = shared.read()
        everyone = {person.id: person for person in listed.suppressions}
        for person in (person for person in own if person.id not in everyone):
            if listed.released.get(person.id, 0) >= (epoch(person.created) or 0):
                with suppress(UsageError):
                    super().release(person.id)
            else:
                shared.put([person])
                everyone[person.id] = person
        return sorted(everyone.values(), key=lambda person: person.created)


@contextmanager
def _shared(machine: link.Machine) -> Iterator[Restrictions]:
    from sqlalchemy.exc import SQLAlchemyError

    backend = link.open_backend(machine, create=False)
    try:
        yield backend.restrictions
    except SQLAlchemyError:
        raise UsageError(
            f"The server's database {backend.database} cannot be reached, so nothing was changed.",
            "Check that it is running, then run again.",
        ) from None
