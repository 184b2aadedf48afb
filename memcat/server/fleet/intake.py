"""Opens a request, and moves its due date."""

from __future__ import annotations

import json
import re
import secrets
import time
from datetime import UTC, date, datetime, timedelta
from typing import Any, get_args

from sqlalchemy import Connection, Row, delete, insert, or_, select, update

from memcat.fleet.deadlines import Law, due_date
from memcat.fleet.messages import RequestKind
from memcat.fleet.requester import Requester
from memcat.model import UsageError
from memcat.server.backend import Backend
from memcat.server.errors import ApiError
from memcat.server.fleet import history, machines
from memcat.server.fleet.paging import storable
from memcat.server.fleet.sealed import WHOLE_REQUEST, person_of, seal
from memcat.server.fleet.states import IS_OPEN, revise
from memcat.server.fleet.tables import requests, waits

_LONGEST_NOTE = 500
_EARLIEST_YEAR = 2016  # neither law is older


def today() -> date:
    return datetime.now(UTC).date()


def create(
    backend: Backend,
    officer: str,
    kind: str,
    law: str,
    received: str,
    person: Requester,
    ticket: str,
) -> str:
    if kind not in get_args(RequestKind):
        raise UsageError("The kind of request is not known.", "Give access or erasure.")
    if law not in get_args(Law):
        raise UsageError("The law is not known.", "Give gdpr or ccpa.")
    day = day_received(received)
    request = f"request-{secrets.token_hex(5)}"
    row = {
        "id": request,
        "kind": kind,
        "law": law,
        "received": day.isoformat(),
        "due": due_date("gdpr" if law == "gdpr" else "ccpa", day).isoformat(),
        "reference": reference_of(person, ticket),
        "created_by": person.mask.account(officer),
        "created": time.time(),
        "revision": 0,
        "proven": 0,
    }
    with backend.database.write() as connection:
        # The server always takes part, so a request stays open until its stores have joined.
        machines.add_server(backend.database, connection)
        for entry, _ in person.ids:
            if not machines.get(connection, machines.store_id(entry)):
                step = "Give the name of an entry in the server's policy file."
                raise UsageError("An id names a store that the server does not have.", step)
        connection.execute(insert(requests), row)
        relate(backend, connection, request, kind, person)
        seal(backend, connection, request, WHOLE_REQUEST, person.plain())
        machines.assign(backend.database, connection, requests.c.id == request)
    return request


def extend(backend: Backend, officer: str, request_id: str, reason: str) -> None:
    with backend.database.write() as connection:
        request = revise(connection, request_id)
        if request.extension:
            raise ApiError(409, "conflict", "The request was extended before. The law allows one.")
        due = due_date(request.law, date.fromisoformat(request.received), extended=True)
        person = person_of(backend, connection, request.id)
        why = required_reason(person, reason)
        text = f"Extended from {request.due} to {due}"
        if today().isoformat() > request.due:
            text += ", when it was already overdue"
        history.record(connection, request, "extend", text, person.mask.account(officer), why)
        same = requests.c.id == request.id
        connection.execute(update(requests).where(same).values(due=due.isoformat(), extension=why))


def first_due(request: Row[Any]) -> str:
    """The due date before any extension."""
    return due_date(request.law, date.fromisoformat(request.received)).isoformat()


def note(person: Requester, text: str) -> str:
    """An officer's words, without the person's identifiers, since they go into the receipt."""
    return person.mask.free_text(_one_line(text))


def reference_of(person: Requester, ticket: str) -> str:
    """A ticket's number may look like a phone number, and stays unless it is the person's."""
    return person.mask.free_text(_one_line(ticket), kinds=("email",))


def required_reason(person: Requester, text: str) -> str:
    if not text.strip():
        raise UsageError("This needs a reason, which goes into the receipt.", "Give a reason.")
    return note(person, text)


def day_received(written: str) -> date:
    try:
        if not re.fullmatch(r"\d{4}-\d\d-\d\d", written.strip()):
            raise ValueError
        day = date.fromisoformat(written.strip())
    except ValueError:
        raise UsageError("The day of receipt is not a date.", "Write it as YYYY-MM-DD.") from None
    if day > today() + timedelta(days=1):  # the officer may be a time zone ahead
        raise UsageError("The day of receipt is in the future.", "Give the day that it arrived.")
    if day.year < _EARLIEST_YEAR:
        raise UsageError(f"The day of receipt is in the year {day.year}.", "Check the year.")
    return day


def relate(
    backend: Backend, connection: Connection, request: str, kind: str, person: Requester
) -> None:
    """Note the open requests about the same person: duplicates, or those of the other kind."""
    either = or_(waits.c.erasure == request, waits.c.access == request)
    connection.execute(delete(waits).where(either))
    others = select(requests.c.id, requests.c.kind).where(IS_OPEN, requests.c.id != request)
    duplicates = []
    for other in connection.execute(others).all():
        if not person.is_same_as(person_of(backend, connection, other.id)):
            continue
        if other.kind == kind:
            duplicates.append(other.id)
        else:
            connection.execute(insert(waits), {kind: request, other.kind: other.id})
    same = requests.c.id == request
    connection.execute(update(requests).where(same).values(duplicates=json.dumps(duplicates)))


def _one_line(text: str) -> str:
    text = " ".join(storable(text).split())
    if len(text) > _LONGEST_NOTE:
        raise UsageError(f"The text is longer than {_LONGEST_NOTE} characters.", "Shorten it.")
    return text
