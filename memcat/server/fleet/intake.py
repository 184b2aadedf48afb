"""Opens a request, and moves its due date."""

from __future__ import annotations

import re
import secrets
import time
from datetime import UTC, date, datetime, timedelta
from typing import get_args

from sqlalchemy import Connection, insert, select, update

from memcat.fleet.deadlines import Law, due_date
from memcat.fleet.messages import RequestKind
from memcat.fleet.requester import Requester
from memcat.model import UsageError
from memcat.server.backend import Backend
from memcat.server.errors import ApiError
from memcat.server.fleet import machines
from memcat.server.fleet.paging import storable
from memcat.server.fleet.sealed import WHOLE_REQUEST, person_of, seal
from memcat.server.fleet.states import IS_OPEN, revise
from memcat.server.fleet.tables import requests, waits

_LONGEST_NOTE = 500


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
    day = _day_received(received)
    request = f"request-{secrets.token_hex(5)}"
    row = {
        "id": request,
        "kind": kind,
        "law": law,
        "received": day.isoformat(),
        "due": due_date("gdpr" if law == "gdpr" else "ccpa", day).isoformat(),
        "reference": note(person, ticket),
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
        _link_same_person(backend, connection, request, kind, person)
        connection.execute(insert(requests), row)
        seal(backend, connection, request, WHOLE_REQUEST, person.plain())
        machines.assign(backend.database, connection, requests.c.id == request)
    return request


def extend(backend: Backend, request_id: str, reason: str) -> None:
    with backend.database.write() as connection:
        request = revise(connection, request_id)
        if request.extension:
            raise ApiError(409, "conflict", "The request was extended before. The law allows one.")
        due = due_date(request.law, date.fromisoformat(request.received), extended=True)
        why = required_reason(person_of(backend, connection, request.id), reason)
        same = requests.c.id == request.id
        connection.execute(update(requests).where(same).values(due=due.isoformat(), extension=why))


def note(person: Requester, text: str) -> str:
    """An officer's words, without the person's identifiers, since they go into the receipt."""
    text = " ".join(storable(text).split())
    if len(text) > _LONGEST_NOTE:
        raise UsageError(f"The text is longer than {_LONGEST_NOTE} characters.", "Shorten it.")
    return person.mask.free_text(text)


def required_reason(person: Requester, text: str) -> str:
    if not text.strip():
        raise UsageError("This needs a reason, which goes into the receipt.", "Give a reason.")
    return note(person, text)


def _day_received(written: str) -> date:
    try:
        if not re.fullmatch(r"\d{4}-\d\d-\d\d", written.strip()):
            raise ValueError
        day = date.fromisoformat(written.strip())
    except ValueError:
        raise UsageError("The day of receipt is not a date.", "Write it as YYYY-MM-DD.") from None
    if day > today() + timedelta(days=1):  # the officer may be a time zone ahead
        raise UsageError("The day of receipt is in the future.", "Give the day that it arrived.")
    return day


def _link_same_person(
    backend: Backend, connection: Connection, request: str, kind: str, person: Requester
) -> None:
    others = select(requests.c.id, requests.c.kind).where(IS_OPEN, requests.c.kind != kind)
    for other in connection.execute(others).all():
        if person.is_same_as(person_of(backend, connection, other.id)):
            connection.execute(insert(waits), {kind: request, other.kind: other.id})
