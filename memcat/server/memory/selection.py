"""The memories that one call is about, as the engine selects and erases them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import ColumnElement, Connection

from memcat.erasure.plan import Job
from memcat.erasure.routine import erase_in, plan_in
from memcat.erasure.selector import Selector
from memcat.erasure.target import Target, target
from memcat.model import Limit, Problem, Store
from memcat.records import Change, Record, Source, SourceError
from memcat.server.database import Database
from memcat.server.errors import ApiError
from memcat.server.memory import rows
from memcat.server.memory.rows import Stored
from memcat.server.memory.sources import TeamSource
from memcat.server.replica import Server

_CONFLICT = "conflict"


@dataclass
class Outcome:
    changed: list[str]  # ids
    left: int = 0  # still there, as they changed after they were selected
    scrubbed: bool = True


class Selection:
    """It reads and writes the database, so make and use it off the event loop."""

    def __init__(
        self,
        server: Server,
        store: str,
        conditions: Sequence[ColumnElement[bool]],
        wanted: Callable[[Stored], bool],
        scrub: Callable[[], bool],
    ) -> None:
        rules = server.rules
        self._job = Job(rules.workspace, _Memories(wanted))
        self._source = _Live(replace(rules.stores[store].store), server.database, conditions, scrub)
        plan = plan_in(self._job, self._source, rules.holds)
        _raise_faults(plan.problems)
        self._targets = {each.record.key.id: each for each in plan.erasable}
        self.free: list[Stored] = [each.record.key for each in plan.erasable]
        self.held = len(plan.targets) - len(self.free)

    def erase(self, going: Sequence[Stored]) -> Outcome:
        if not going:  # whoever asks again must learn whether the bytes have gone by now
            return Outcome([], scrubbed=self._source.drop_bytes())
        erased = erase_in(self._job, self._source, [self._targets[row.id] for row in going])
        _raise_faults(erased.problems)
        scrubbed = all(problem.code != "pending" for problem in erased.problems)
        return Outcome([each.record.key.id for each in erased.gone], len(erased.left), scrubbed)

    def merge(self, losers: Sequence[Stored], survivor: Stored, values: dict[str, Any]) -> Outcome:
        """The survivor gets these values and all the losers go, or nothing changes."""
        self._source.merged = survivor, values
        return self.erase(losers)


class _Memories(Selector):
    whole = True

    def __init__(self, wanted: Callable[[Stored], bool]) -> None:
        self._wanted = wanted

    def select(self, source: Source, record: Record) -> Iterator[Target]:
        if self._wanted(record.key):
            yield target(source, record, rows.text_of(record.key), "chosen")


class _Live(TeamSource):
    """A store that is being served: its scrub is the quick one, which calls share."""

    def __init__(
        self,
        store: Store,
        database: Database,
        conditions: Sequence[ColumnElement[bool]],
        scrub: Callable[[], bool],
    ) -> None:
        super().__init__(store, database, conditions)
        self._scrub = scrub
        self.merged: tuple[Stored, dict[str, Any]] | None = None

    def change_all(self, connection: Connection, changes: Sequence[Change]) -> list[bool]:
        # Unchanged rows only: text that a purge cut meanwhile must not come back in a merge.
        gone = set(rows.erase(connection, [change.record.key for change in changes]))
        if self.merged:
            survivor, values = self.merged
            if len(gone) < len(changes) or not rows.edit(connection, survivor, **values):
                raise SourceError(_CONFLICT, "These memories changed meanwhile.", "Ask again.")
        return [change.record.key.id in gone for change in changes]

    def drop_bytes(self) -> bool:
        return self._scrub()

    def residue(self) -> Iterator[Problem | Limit]:
        return iter(())  # `settle` reports it, and a search must stay cheap


def _raise_faults(problems: Sequence[Problem]) -> None:
    for problem in problems:
        if problem.code == _CONFLICT:
            raise ApiError(409, _CONFLICT, f"{problem.reason} {problem.next_step}")
        if problem.code == "unavailable":  # its reason names the database, which is not for callers
            message = "The database cannot be reached. Try again shortly."
            raise ApiError(503, problem.code, message, headers={"Retry-After": "1"})
        if problem.code not in ("held", "changed", "pending"):
            raise ApiError(500, "internal", problem.reason)
