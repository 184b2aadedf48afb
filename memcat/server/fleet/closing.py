"""Ends a request: one combined receipt is signed, and all that names the person is destroyed."""

from __future__ import annotations

import json
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    and_,
    case,
    delete,
    exists,
    func,
    insert,
    or_,
    select,
    update,
)

from memcat.fleet import combined
from memcat.fleet.requester import Requester
from memcat.model import timestamp
from memcat.receipts.fleet_model import FLEET_FORMAT, FleetReceipt, KeptHits, MachineLine
from memcat.server.backend import Backend
from memcat.server.errors import ApiError
from memcat.server.fleet import states
from memcat.server.fleet.history import history_of
from memcat.server.fleet.intake import first_due, note, required_reason
from memcat.server.fleet.machines import LAPTOP, resolve
from memcat.server.fleet.plans import INCLUDE, KEEP
from memcat.server.fleet.sealed import WHOLE_REQUEST, destroy, person_of
from memcat.server.fleet.tables import machines, passages, receipts, requests, tasks, waits
from memcat.server.scrubbing import scrub


def close_machines(backend: Backend, request_id: str, names: Sequence[str], reason: str) -> None:
    """Stop waiting for these machines. The request stays open."""
    with backend.database.write() as connection:
        request = states.revise(connection, request_id)
        why = required_reason(person_of(backend, connection, request.id), reason)
        for machine, name in {resolve(connection, name): name for name in names}.items():
            if not _give_up(connection, request, why, tasks.c.machine == machine):
                raise ApiError(409, "conflict", f"{name} is not outstanding in this request.")


def end(backend: Backend, officer: str, request_id: str, reason: str, *, cancel: bool) -> None:
    with backend.database.write() as connection:
        states.lock_membership(connection)
        request = states.revise(connection, request_id)
        person = person_of(backend, connection, request.id)
        why = note(person, reason)
        if not (why or cancel):
            _insist_on_finished(connection, request)
        _give_up(connection, request, why or "The request was cancelled.")
        receipt = _combine(connection, request, person, officer, why, cancel)
        same_request = receipts.c.request == request.id
        connection.execute(delete(receipts).where(same_request))
        signed = json.dumps(backend.vault.sign(receipt))
        row = {"request": request.id, "machine": WHOLE_REQUEST, "signed": signed}
        connection.execute(insert(receipts), row)
        ending = {"ending": "cancelled" if cancel else "closed", "ended": time.time()}
        ending["outcome"] = "cancelled" if cancel else receipt["status"]
        ending["tally"] = json.dumps(Counter(each["state"] for each in receipt["machines"]))
        connection.execute(update(requests).where(requests.c.id == request.id).values(ending))
        either = or_(waits.c.erasure == request.id, waits.c.access == request.id)
        connection.execute(delete(waits).where(either))
        destroy(connection, request.id)
    backend.ledger.append(backend.entry(None, "request-end", receipt["status"], ref=request.id))
    scrub(backend.database)  # if the database is too busy, the server's upkeep does it


def combined_receipt(connection: Connection, request_id: str) -> dict[str, Any]:
    request = states.find_request(connection, request_id)
    query = select(receipts.c.signed).filter_by(request=request.id, machine=WHOLE_REQUEST)
    if signed := connection.scalar(query):
        return dict(json.loads(signed))
    raise ApiError(409, "conflict", "The receipt is signed when the request is closed.")


def _insist_on_finished(connection: Connection, request: Row[Any]) -> None:
    pending_work = select(func.count()).where(tasks.c.request == request.id, states.outstanding())
    if count := connection.scalar(pending_work):
        raise ApiError(
            409,
            "outstanding",
            f"{count} of the machines and stores {'has' if count == 1 else 'have'} not finished."
            " Wait for them, or give a reason to close without them.",
        )
    disclosed = exists().where(
        passages.c.request == request.id, passages.c.approved == 1, passages.c.decision == INCLUDE
    )
    if request.kind == "access" and not request.exported and connection.scalar(select(disclosed)):
        raise ApiError(
            409,
            "not-exported",
            "Closing destroys the passages, and the access report has not been exported."
            " Export it first, or give a reason to close without it.",
        )


def _give_up(
    connection: Connection, request: Row[Any], reason: str, *which: ColumnElement[bool]
) -> int:
    """The outcome then says where the machine had got to."""
    has_outcome = tasks.c.state.in_((states.REFUSED, states.INCOMPLETE))
    reached = case(
        (has_outcome, tasks.c.outcome),
        (tasks.c.state == states.WAITING, "no-answer"),
        (tasks.c.state.in_((states.PLANNED, states.REVIEWED)), "not-approved"),
        else_="no-receipt",
    )
    reviewer = case((tasks.c.state != states.PLANNED, tasks.c.reviewer))
    statement = update(tasks).where(tasks.c.request == request.id, states.outstanding(), *which)
    statement = statement.values(reviewer=reviewer)
    closed = statement.values(state=states.CLOSED, outcome=reached, reason=reason, order_id=None)
    return connection.execute(closed).rowcount


def _combine(
    connection: Connection,
    request: Row[Any],
    person: Requester,
    officer: str,
    reason: str,
    cancelled: bool,
) -> FleetReceipt:
    entries = _machine_entries(connection, request, person)
    asked = select(tasks.c.machine).where(tasks.c.request == request.id)
    former = exists().where(machines.c.kind == LAPTOP, machines.c.id.not_in(asked))
    unasked = connection.scalar(select(former))
    # An identifier may have been added since an officer wrote it.
    history = history_of(request)
    for event in history:
        event["reason"] = person.mask.free_text(event["reason"])
        event["text"] = person.mask.free_text(event["text"], kinds=("email",))  # dates stay
    shown = ("kind", "law", "received", "due", "extension", "reference", "created_by")
    return {
        "format": FLEET_FORMAT,
        "id": request.id,
        "scope": {name: getattr(request, name) for name in shown}
        | {"extension": request.extension and person.mask.free_text(request.extension)}
        | {"first_due": first_due(request), "history": history},
        "closed": timestamp(),
        "closed_by": person.mask.account(officer),
        "reason": reason or None,
        "cancelled": cancelled,
        **combined.conclusions(entries, request.kind, cancelled=cancelled),
        **combined.notes(entries, request.kind, has_former_laptops=bool(unasked)),
        "machines": entries,
        "supersedes": None,
    }


def _machine_entries(
    connection: Connection, request: Row[Any], person: Requester
) -> list[MachineLine]:
    masked = cache(person.mask.free_text)  # an identifier may be newer than a reason
    reasons = (
        select(passages.c.machine, passages.c.reason, func.sum(passages.c.hits))
        .filter_by(request=request.id, decision=KEEP, approved=1)
        .group_by(passages.c.machine, passages.c.reason)
    )
    kept: dict[str, list[KeptHits]] = defaultdict(list)
    for machine, reason, hits in connection.execute(reasons):
        why = reason if reason == combined.ONLY_POSSIBLE else masked(reason)
        kept[machine].append({"reason": why, "hits": int(hits)})
    own = and_(receipts.c.request == tasks.c.request, receipts.c.machine == tasks.c.machine)
    query = (
        select(tasks, machines.c.name, machines.c.kind, machines.c.key, receipts.c.signed)
        .join_from(tasks, machines, tasks.c.machine == machines.c.id)
        .outerjoin(receipts, own)
        .where(tasks.c.request == request.id)
        .order_by(machines.c.kind, machines.c.name, machines.c.id)
    )
    rows = connection.execute(query).all()
    officers = {
        name: person.mask.account(name)
        for name in {n for r in rows for n in (r.reviewer, r.approver) if n}
    }
    signed = {row.machine: json.loads(row.signed or "[]") for row in rows}
    for machine, own_receipts in signed.items():
        if hits := max((each["namesakes"] for each in own_receipts), default=0):
            kept[machine].append({"reason": "It carries a namesake's identifier.", "hits": hits})
    # Masked together, which is far quicker than one by one. A name is a single line.
    names = person.mask.free_text(" |\n".join(row.name for row in rows)).split(" |\n")
    return [
        {
            "id": row.machine,
            "name": name,
            "kind": row.kind,
            "key": row.key,
            "state": row.state,
            "outcome": row.outcome,
            "reason": row.reason and masked(row.reason),
            "reviewed_by": officers.get(row.reviewer),
            "approved_by": officers.get(row.approver),
            "kept": kept[row.machine],
            "receipts": signed[row.machine],
        }
        for row, name in zip(rows, names, strict=True)
    ]
