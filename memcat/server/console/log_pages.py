"""The decision log: the server's ledger, newest first."""

from __future__ import annotations

from typing import Annotated, Any

from fastapi import Query, Response

from memcat.catalog.chain import Entry
from memcat.model import epoch, timestamp
from memcat.policy.decide import ACTIONS
from memcat.server import ledger
from memcat.server.console.page_route import page_router
from memcat.server.console.visit import Visit, Visiting
from memcat.server.errors import ApiError
from memcat.server.fleet import browsing, machines
from memcat.server.fleet.hold_uptake import ABANDONED, TAKEN
from memcat.server.fleet.paging import PAGE_SIZE, storable

# Recorded, though not decided.
_RESULTS = ("request-plan", "request-erase", "request-end", TAKEN, ABANDONED)

router = page_router("/log")


@router.get("")
def log(
    visit: Visiting,
    action: str = "",
    outcome: str = "",
    officer: str = "",
    laptop: str = "",
    hold: str = "",
    routine: str = "",
    until: Annotated[str, Query(pattern=r"^([12]\d{3}-\d\d-\d\d(T\d\d:\d\d:\d\dZ)?)?$")] = "",
    skip: Annotated[int, Query(ge=0, le=100_000)] = 0,
) -> Response:
    """A page starts at the second or day `until`, less the `skip` entries already shown of it."""
    visit.clear("log-view")
    last_second = epoch(until if "T" in until else f"{until}T23:59:59Z") if until else None
    before = None if last_second is None else timestamp(last_second + 1)
    chosen = {"action": action, "outcome": outcome}
    filters = {name: storable(value) for name, value in chosen.items() if value}
    where: list[Any] = [] if routine or action else [ledger.NOTABLE]
    if officer.strip():
        where.append(ledger.done_by(officer.strip()))
    if laptop.strip():
        where.append(ledger.about_machine(_machine_id(visit, laptop.strip())))
    if hold.strip():
        where.append(ledger.about_hold(hold.strip()))
    read = visit.server.ledger.entries(skip + PAGE_SIZE + 1, before=before, where=where, **filters)
    older = None
    if len(read) > skip + PAGE_SIZE:
        read.pop()
        older = {"until": read[-1].time, "skip": sum(e.time == read[-1].time for e in read)}
    actions = sorted({*ACTIONS, *_RESULTS})
    names = _machine_names(visit, read[skip:])
    return visit.show("log", entries=read[skip:], older=older, actions=actions, names=names)


@router.post("/verify")
def verify(visit: Visiting) -> Response:
    visit.clear("log-view")
    return visit.show("log_check", faults=visit.server.ledger.verify())


def _machine_id(visit: Visit, written: str) -> str:
    with visit.server.database.read() as connection:
        try:
            return machines.resolve(connection, written)
        except ApiError as error:
            visit.request.state.error = error.message
            return written


def _machine_names(visit: Visit, entries: list[Entry]) -> dict[str, str]:
    users = {entry.detail[ledger.WHO]["user"] for entry in entries if ledger.WHO in entry.detail}
    named = {entry.detail["machine"] for entry in entries if "machine" in entry.detail}
    with visit.server.database.read() as connection:
        return browsing.machine_names(connection, {storable(str(each)) for each in users | named})
