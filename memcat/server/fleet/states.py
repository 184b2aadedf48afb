"""Where each machine stands in a request, and what that makes of the request.

    waiting -> planned -> reviewed -> approved -> erasing -> done

A machine with nothing to show or to erase goes straight to `done`. One that answers but cannot
finish is `refused` or `incomplete`, and is asked again. New passages send it back to `planned`.
An officer can end any of these as `closed`, with a reason. Amending the request, or asking a
closed machine again, leads back to `waiting`, and withdrawing an approval to `reviewed`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, exists, select, text, update

from memcat.server.errors import ApiError
from memcat.server.fleet.paging import storable
from memcat.server.fleet.tables import requests, tasks, waits

WAITING, PLANNED, REVIEWED, APPROVED = "waiting", "planned", "reviewed", "approved"
ERASING, REFUSED, INCOMPLETE, DONE, CLOSED = "erasing", "refused", "incomplete", "done", "closed"
STATES = (WAITING, PLANNED, REVIEWED, APPROVED, ERASING, REFUSED, INCOMPLETE, DONE, CLOSED)
SETTLED = (DONE, CLOSED)

PILOTS = 3  # laptops that must erase without a failure before the rest may
_MEMBERSHIP_LOCK = 0x666C656574

IS_OPEN = requests.c.ending.is_(None)


def status_of(progress: Mapping[str, int], *, paused: bool, held_back: bool) -> str:
    """An open request's status names what it needs next."""
    erasing = progress[APPROVED] or progress[ERASING]
    steps = {
        "needs-approval": progress[REVIEWED],
        "needs-review": progress[PLANNED],
        "paused": paused,
        "waits-for-access": erasing and held_back,
        "erasing": erasing,
        "outstanding": progress[WAITING],
        "needs-attention": progress[REFUSED] or progress[INCOMPLETE],
    }
    return next((status for status, applies in steps.items() if applies), "complete")


def is_paused(connection: Connection, request: Row[Any]) -> bool:
    """Whether one of the first machines failed to erase."""
    failed = exists().where(
        tasks.c.request == request.id, outstanding(), tasks.c.outcome == "failed"
    )
    return request.proven < PILOTS and bool(connection.scalar(select(failed)))


def open_access_requests(connection: Connection, erasures: Sequence[str]) -> dict[str, list[str]]:
    """By erasure, those about the same person, which must be answered before the evidence goes."""
    found: dict[str, list[str]] = {}
    for erasure, access in connection.execute(select(waits).where(waits.c.erasure.in_(erasures))):
        found.setdefault(erasure, []).append(access)
    return found


def outstanding() -> ColumnElement[bool]:
    return tasks.c.state.in_([state for state in STATES if state not in SETTLED])


def may_withdraw() -> ColumnElement[bool]:
    """Holds for a machine whose approval has yet to take effect, or erases nothing."""
    unerased = (tasks.c.state == DONE) & tasks.c.outcome.in_(("found", "kept"))
    to_come = tasks.c.state.in_((APPROVED, REFUSED, INCOMPLETE))
    return tasks.c.approver.is_not(None) & (to_come | unerased)


def find_request(connection: Connection, request_id: str) -> Row[Any]:
    query = select(requests).where(requests.c.id == storable(request_id))
    if request := connection.execute(query).first():
        return request
    message = "No request has this id. `memcat request list` shows them."
    raise ApiError(404, "not-found", message)


def find_open_request(connection: Connection, request_id: str) -> Row[Any]:
    request = find_request(connection, request_id)
    if request.ending:
        message = f"The request was {request.ending}. Only its receipt remains."
        raise ApiError(409, "ended", message)
    return request


def revise(connection: Connection, request_id: str) -> Row[Any]:
    """Lock an open request for this transaction, and give it a new revision."""
    same = requests.c.id == storable(request_id)
    connection.execute(update(requests).where(same).values(revision=requests.c.revision + 1))
    return find_open_request(connection, request_id)


def lock_membership(connection: Connection) -> None:
    """Keeps a machine that joins from slipping past a request that opens or ends just then."""
    if connection.dialect.name == "postgresql":  # on SQLite the transaction is the lock
        connection.execute(text("SELECT pg_advisory_xact_lock(:id)"), {"id": _MEMBERSHIP_LOCK})
