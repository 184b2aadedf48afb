"""The company's holds over HTTP. Viewers see what is held, but not whom or why."""

from __future__ import annotations

from fastapi import APIRouter

from memcat.server.fleet import hold_uptake
from memcat.server.fleet.desk_routes import Paging
from memcat.server.fleet.paging import Item
from memcat.server.gate import Calling

_FOR_OFFICERS = ("reason", "subjects", "release_reason")

router = APIRouter(prefix="/v1", tags=["fleet"])


@router.get("/holds")
def holds(caller: Calling, paging: Paging, past: bool = False) -> Item:
    """Holds in force or released, newest first, with how many laptops took or abandoned each."""
    is_officer = caller.decide("request-read").permit
    caller.clear_from_thread("request-read" if is_officer else "view")
    server = caller.server
    listed = server.backend.restrictions.past_holds() if past else server.rules.holds
    with server.database.read() as connection:
        found = hold_uptake.page_of(connection, listed, *paging)
    if not is_officer:
        found["items"] = [_for_viewers(hold) for hold in found["items"]]
    return dict(found)


def _for_viewers(hold: Item) -> Item:
    return {name: value for name, value in hold.items() if name not in _FOR_OFFICERS}
