"""One officer reviews the plans, and another approves them.

Each passes the `revision` that they looked at, so what arrived since is not waved through.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, case, exists, func, or_, select, update

from memcat.model import UsageError
from memcat.server.backend import Backend
from memcat.server.errors import ApiError
from memcat.server.fleet import machines
from memcat.server.fleet.intake import required_reason
from memcat.server.fleet.paging import storable
from memcat.server.fleet.sealed import person_of
from memcat.server.fleet.states import (
    APPROVED,
    DONE,
    INCOMPLETE,
    PILOTS,
    PLANNED,
    REVIEWED,
    is_paused,
    revise,
)
from memcat.server.fleet.tables import passages, requests, tasks

INCLUDE, KEEP = "include", "keep"


def mark(
    backend: Backend,
    request_id: str,
    keep: Sequence[str],
    include: Sequence[str],
    reason: str,
) -> None:
    """Decide on passages. Their machines then need a review again."""
    with backend.database.write() as connection:
        request = revise(connection, request_id)
        changed = _decide(backend, connection, request, keep, include, reason)
        again = {"state": PLANNED, "revision": request.revision, "reviewer": None}
        connection.execute(_of(request, tasks.c.machine.in_(changed)).values(again))


def review(
    backend: Backend,
    officer: str,
    request_id: str,
    seen: int | None,
    keep: Sequence[str],
    include: Sequence[str],
    reason: str,
) -> None:
    with backend.database.write() as connection:
        request = revise(connection, request_id)
        changed = _decide(backend, connection, request, keep, include, reason)
        back = _of(request, tasks.c.machine.in_(changed)).values(state=PLANNED, reviewer=None)
        connection.execute(back)
        done = {"state": REVIEWED, "revision": request.revision, "reviewer": officer}
        if not connection.execute(_of(request, *_shown(PLANNED, seen)).values(done)).rowcount:
            message = (
                "No plan that you have seen is waiting for a review. Look at the request again."
            )
            raise ApiError(409, "conflict", message)


def is_own_review(connection: Connection, officer: str, request_id: str) -> bool:
    """Whether all that awaits approval was reviewed by this officer."""
    reviewers = select(tasks.c.reviewer).where(
        tasks.c.request == storable(request_id), tasks.c.state == REVIEWED
    )
    names = {name.casefold() for name in connection.scalars(reviewers.distinct())}
    return names == {officer.casefold()}


def approve(backend: Backend, officer: str, request_id: str, seen: int | None) -> None:
    with backend.database.write() as connection:
        request = revise(connection, request_id)
        chosen = [*_shown(REVIEWED, seen), func.lower(tasks.c.reviewer) != func.lower(officer)]
        covered = select(tasks.c.machine).where(tasks.c.request == request.id, *chosen)
        theirs = (passages.c.request == request.id) & passages.c.machine.in_(covered)
        connection.execute(update(passages).where(theirs).values(approved=1))
        approved = 0
        if request.kind == "erasure":
            to_erase = exists().where(
                passages.c.request == request.id,
                passages.c.machine == tasks.c.machine,
                passages.c.decision == INCLUDE,
            )
            erase = _of(request, *chosen, to_erase)
            values = {"state": APPROVED, "step": "erase", "approver": officer}
            approved += connection.execute(erase.values(values)).rowcount
        searched_all = tasks.c.outcome == "found"
        result = "kept" if request.kind == "erasure" else "found"
        finish = _of(request, *chosen).values(
            state=case((searched_all, DONE), else_=INCOMPLETE),
            outcome=case((searched_all, result), else_=tasks.c.outcome),
            approver=officer,
        )
        if not approved + connection.execute(finish).rowcount:
            raise ApiError(
                409,
                "conflict",
                "No plan that you have seen is waiting for approval."
                " Another officer reviews each first, with `memcat request review`.",
            )
        # An access report that was exported before this lacks what was just approved.
        connection.execute(
            update(requests).where(requests.c.id == request.id).values(exported=None)
        )


def resume(backend: Backend, request_id: str) -> None:
    """Let every machine erase, though one of the first failed."""
    with backend.database.write() as connection:
        request = revise(connection, request_id)
        if not is_paused(connection, request):
            raise ApiError(409, "conflict", "The request is not paused.")
        connection.execute(
            update(requests).where(requests.c.id == request.id).values(proven=PILOTS)
        )


def _of(request: Row[Any], *conditions: ColumnElement[bool]) -> Any:
    return update(tasks).where(tasks.c.request == request.id, *conditions)


def _shown(state: str, seen: int | None) -> list[ColumnElement[bool]]:
    newest = [] if seen is None else [tasks.c.revision <= max(min(seen, 2**31 - 1), -1)]
    return [tasks.c.state == state, *newest]


def _decide(
    backend: Backend,
    connection: Connection,
    request: Row[Any],
    keep: Sequence[str],
    include: Sequence[str],
    reason: str,
) -> set[str]:
    """Each choice names a passage or a whole machine. Returns the machines concerned."""
    if set(keep) & set(include):
        raise UsageError("The same passage is both kept and included.", "Choose one.")
    why = required_reason(person_of(backend, connection, request.id), reason) if keep else ""
    undecided = select(tasks.c.machine).where(
        tasks.c.request == request.id, tasks.c.state.in_((PLANNED, REVIEWED))
    )
    choices = [(each, INCLUDE, "") for each in include] + [(each, KEEP, why) for each in keep]
    changed: set[str] = set()
    # Machines first, so that a choice about one passage overrides that about its machine.
    for written, decision, note in sorted(choices, key=lambda choice: _is_passage(choice[0])):
        name = storable(written) if _is_passage(written) else machines.resolve(connection, written)
        statement = update(passages).where(
            passages.c.request == request.id,
            or_(passages.c.id == name, passages.c.machine == name),
            passages.c.approved == 0,
            passages.c.machine.in_(undecided),
        )
        marked = statement.values(decision=decision, reason=note).returning(passages.c.machine)
        if not (concerned := set(connection.scalars(marked))):
            message = f"{name[:40]} is not a passage or a machine that awaits a decision here."
            raise ApiError(404, "not-found", message)
        changed |= concerned
    return changed


def _is_passage(written: str) -> bool:
    return written.startswith("passage-")
