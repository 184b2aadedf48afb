"""Takes back what officers did: the identifiers at intake, an approval, giving up on a machine."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, case, select, update

from memcat.fleet.deadlines import due_date
from memcat.fleet.requester import Requester
from memcat.model import UsageError
from memcat.server.backend import Backend
from memcat.server.errors import ApiError
from memcat.server.fleet import history, intake, machines, states
from memcat.server.fleet.browsing import machine_names
from memcat.server.fleet.plans import plan_again
from memcat.server.fleet.sealed import IDENTIFIERS, WHOLE_REQUEST, person_of, seal, unseal
from memcat.server.fleet.tables import passages, requests, tasks


@dataclass(frozen=True)
class Amendment:
    subjects: Sequence[str] = ()  # to add
    drop: Sequence[str] = ()  # subjects, or a namesake's identifiers
    namesakes: Sequence[str] = ()  # to add
    received: str = ""
    reason: str = ""


def amend(backend: Backend, officer: str, request_id: str, amendment: Amendment) -> None:
    with backend.database.write() as connection:
        request = states.revise(connection, request_id)
        before = person_of(backend, connection, request.id)
        person = before.amended(amendment.subjects, amendment.drop, amendment.namesakes)
        changes = _differences(before, person)
        if changes:
            _replace_person(backend, connection, request, person)
        if amendment.received:
            changes += _move_dates(connection, request, amendment.received)
        if not changes:
            step = "Add or drop an identifier, or give another day of receipt."
            raise UsageError("That would change nothing.", step)
        why = intake.note(person, intake.note(before, amendment.reason))
        text = f"Amended: {', '.join(changes)}"
        history.record(connection, request, "amend", text, person.mask.account(officer), why)


def withdraw(backend: Backend, officer: str, request_id: str, reason: str) -> None:
    """For each machine that is not erasing just now. Its plan awaits an approval again."""
    with backend.database.write() as connection:
        request = states.revise(connection, request_id)
        person = person_of(backend, connection, request.id)
        chosen = (tasks.c.request == request.id) & states.may_withdraw()
        unapprove = update(passages).where(passages.c.request == request.id)
        if request.kind == "erasure":  # a disclosure can be taken back wherever its machine stands
            theirs = passages.c.machine.in_(select(tasks.c.machine).where(chosen))
            unapprove = unapprove.where(theirs)
        connection.execute(unapprove.values(approved=0))
        again = {
            "state": states.REVIEWED,
            "outcome": case((tasks.c.outcome == "kept", "found"), else_=tasks.c.outcome),
            "approver": None,
            "revision": request.revision,
        }
        count = connection.execute(update(tasks).where(chosen).values(again)).rowcount
        if not count:
            message = "No approval can be taken back: none was given, or its machines have acted."
            raise ApiError(409, "conflict", message)
        text = f"Approval withdrawn for {_counted(count, 'machine')}"
        by, why = person.mask.account(officer), intake.note(person, reason)
        history.record(connection, request, "withdraw", text, by, why)


def reopen(
    backend: Backend, officer: str, request_id: str, names: Sequence[str], reason: str
) -> None:
    """Ask machines again that an officer stopped waiting for. Each sends a fresh plan."""
    if not names:
        raise UsageError("No machine was named.", "Give the id or name of one.")
    with backend.database.write() as connection:
        request = states.revise(connection, request_id)
        person = person_of(backend, connection, request.id)
        chosen = machine_names(connection, {machines.resolve(connection, name) for name in names})
        for machine, name in chosen.items():
            closed = update(tasks).filter_by(request=request.id, machine=machine)
            closed = closed.filter_by(state=states.CLOSED)
            if not connection.execute(closed.values(state=states.WAITING, reason=None)).rowcount:
                raise ApiError(409, "conflict", f"Nobody stopped waiting for {name}.")
        plan_again(backend, connection, request.id, tasks.c.machine.in_(chosen))
        by, why = person.mask.account(officer), intake.note(person, reason)
        asked = person.mask.free_text(", ".join(sorted(chosen.values())))
        history.record(connection, request, "reopen", f"Asked {asked} again", by, why)


def _replace_person(
    backend: Backend, connection: Connection, request: Row[Any], person: Requester
) -> None:
    seal(backend, connection, request.id, WHOLE_REQUEST, person.plain())
    seal(backend, connection, request.id, IDENTIFIERS, {})
    intake.relate(backend, connection, request.id, request.kind, person)
    changes = {"reference": intake.reference_of(person, request.reference), "exported": None}
    connection.execute(update(requests).where(requests.c.id == request.id).values(changes))
    # A machine that is erasing must still hand in its receipt. It plans again after that.
    at_work = select(tasks.c.machine).filter_by(request=request.id, state=states.ERASING)
    for machine in connection.scalars(at_work).all():
        details = unseal(backend, connection, request.id, machine)
        seal(backend, connection, request.id, machine, details | {"outdated": True})
    plan_again(backend, connection, request.id, tasks.c.state != states.ERASING)


def _move_dates(connection: Connection, request: Row[Any], received: str) -> list[str]:
    day = intake.day_received(received)
    if day.isoformat() == request.received:
        return []
    due = due_date(request.law, day, extended=bool(request.extension))
    dates = {"received": day.isoformat(), "due": due.isoformat()}
    connection.execute(update(requests).where(requests.c.id == request.id).values(dates))
    return [f"the day of receipt moved from {request.received} to {day}"]


def _differences(before: Requester, after: Requester) -> list[str]:
    changes = []
    for old, new, noun in (
        (set(before.identifiers), set(after.identifiers), "identifier"),
        (set(before.exclude), set(after.exclude), "namesake's identifier"),
    ):
        for verb, differing in (("added", new - old), ("dropped", old - new)):
            if differing:
                changes.append(f"{_counted(len(differing), noun)} {verb}")
    return changes


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
