"""The decision log: the server's ledger, newest first."""

from __future__ import annotations

from typing import Annotated

from fastapi import Query, Response

from memcat.model import epoch, timestamp
from memcat.policy.decide import ACTIONS
from memcat.server.console.page_route import page_router
from memcat.server.console.visit import Visiting
from memcat.server.fleet.paging import PAGE_SIZE, storable

_RESULTS = ("request-plan", "request-erase", "request-end")  # recorded, though not decided

router = page_router("/log")


@router.get("")
def log(
    visit: Visiting,
    action: str = "",
    outcome: str = "",
    until: Annotated[str, Query(pattern=r"^([12]\d{3}-\d\d-\d\d(T\d\d:\d\d:\d\dZ)?)?$")] = "",
    skip: Annotated[int, Query(ge=0, le=100_000)] = 0,
) -> Response:
    """A page starts at the second or day `until`, less the `skip` entries already shown of it."""
    visit.clear("log-view")
    last_second = epoch(until if "T" in until else f"{until}T23:59:59Z") if until else None
    before = None if last_second is None else timestamp(last_second + 1)
    chosen = {"action": action, "outcome": outcome}
    filters = {name: storable(value) for name, value in chosen.items() if value}
    read = visit.server.ledger.entries(skip + PAGE_SIZE + 1, before=before, **filters)
    older = None
    if len(read) > skip + PAGE_SIZE:
        read.pop()
        older = {"until": read[-1].time, "skip": sum(e.time == read[-1].time for e in read)}
    actions = sorted({*ACTIONS, *_RESULTS})
    return visit.show("log", entries=read[skip:], older=older, actions=actions)


@router.post("/verify")
def verify(visit: Visiting) -> Response:
    visit.clear("log-view")
    return visit.show("log_check", faults=visit.server.ledger.verify())
