"""The decision log: the server's ledger, newest first."""

from __future__ import annotations

from typing import Annotated

from fastapi import Depends, Response

from memcat.policy.decide import ACTIONS
from memcat.server.console.page_route import page_router
from memcat.server.console.visit import Visit, Visiting
from memcat.server.fleet.decision_log import LogFilter
from memcat.server.fleet.hold_uptake import ABANDONED, TAKEN
from memcat.server.fleet.paging import Item

# Recorded, though not decided.
_RESULTS = ("request-plan", "request-erase", "request-end", TAKEN, ABANDONED)
_NOTHING: Item = {"items": [], "names": {}, "older": None}

router = page_router("/log")


@router.get("")
def log(visit: Visiting, wanted: Annotated[LogFilter, Depends()]) -> Response:
    return visit.attempt(
        lambda: _page(visit, visit.desk.log(**vars(wanted))), lambda: _page(visit, _NOTHING)
    )


@router.post("/verify")
def verify(visit: Visiting) -> Response:
    visit.clear("log-view")
    return visit.show("log_check", faults=visit.server.ledger.verify())


def _page(visit: Visit, found: Item) -> Response:
    return visit.show("log", actions=sorted({*ACTIONS, *_RESULTS}), **found)
