"""Reads requests: their progress, their machines, their passages and the access report."""

from __future__ import annotations

import json
import time
from collections.abc import Sequence
from datetime import date
from typing import Any

from sqlalchemy import Connection, Row, case, func, select, update

from memcat.fleet.messages import REFUSALS
from memcat.model import Hit, Policy, Store
from memcat.reports.access_report import Report, build_report
from memcat.server.backend import Backend
from memcat.server.errors import ApiError
from memcat.server.fleet import states
from memcat.server.fleet.browsing import machine_names
from memcat.server.fleet.intake import today
from memcat.server.fleet.paging import Item, Page, containing, equal, moment, paginate
from memcat.server.fleet.review import INCLUDE, Look
from memcat.server.fleet.sealed import people_of, person_of, unseal
from memcat.server.fleet.tables import machines, passages, requests, tasks

_EXPLANATIONS = {
    **REFUSALS,
    "held": "A legal hold covers some of it.",
    "in-use": "A running agent holds some of it.",
    "pending": "The vendor has accepted the delete, and not yet carried it out.",
    "failed": "Some of it could not be erased.",
    "problems": "Some of it could not be searched or erased.",
    "came-back": "The person was found again after the erasure.",
}


def list_requests(
    backend: Backend, page: int, size: int, *, ended: bool | None, with_person: bool
) -> Page:
    """Open ones first, by due date; then those that ended, the latest first."""
    order = (func.coalesce(requests.c.ended, time.time() + 1).desc(), requests.c.due, requests.c.id)
    chosen = [] if ended is None else [~states.IS_OPEN if ended else states.IS_OPEN]
    query = select(requests).where(*chosen).order_by(*order)
    with backend.database.snapshot() as connection:
        found = paginate(connection, query, lambda row: {"row": row}, page, size)
        rows = [item["row"] for item in found["items"]]
        return {**found, "items": _summaries(backend, connection, rows, with_person)}


def show_request(backend: Backend, request_id: str, *, with_person: bool) -> Item:
    with backend.database.snapshot() as connection:
        request = states.find_request(connection, request_id)
        sums = select(func.sum(tasks.c.passages), func.sum(tasks.c.erased))
        found, erased = connection.execute(sums.where(tasks.c.request == request.id)).one()
        [summary] = _summaries(backend, connection, [request], with_person)
    return {**summary, "found": int(found or 0), "erased": int(erased or 0)}


def list_tasks(
    backend: Backend,
    request_id: str,
    page: int,
    size: int,
    *,
    state: str | None,
    text: str | None,
    with_person: bool,
) -> Page:
    """Those that need an officer first, the settled last. `state` may be "outstanding"."""
    urgency = (
        states.REFUSED,
        states.INCOMPLETE,
        *states.STATES[1:5],
        states.WAITING,
        states.CLOSED,
    )
    rank = case({name: place for place, name in enumerate(urgency)}, value=tasks.c.state, else_=99)
    in_state = [states.outstanding()] if state == "outstanding" else equal(tasks, state=state)
    with backend.database.snapshot() as connection:
        request = states.find_request(connection, request_id)
        query = (
            select(tasks, machines.c.name, machines.c.kind, machines.c.status, machines.c.seen)
            .join_from(tasks, machines, tasks.c.machine == machines.c.id)
            .where(tasks.c.request == request.id, *in_state, *containing(machines.c.search, text))
            .order_by(rank, tasks.c.passages.desc(), machines.c.name, machines.c.id)
        )
        found = paginate(connection, query, _task, page, size)
        for task in found["items"]:
            if with_person and task["explanation"]:  # paths and reasons may name the person
                details = unseal(backend, connection, request.id, task["id"])
                task["problems"] = details.get("problems", [])
        return found


def list_passages(
    backend: Backend,
    request_id: str,
    page: int,
    size: int,
    *,
    machine: str | None,
    decision: str | None,
    undecided: bool,
    in_states: Sequence[str],
    look: Look,
) -> Page:
    """By machine. With `undecided`, only those that have not been approved yet."""
    with backend.database.snapshot() as connection:
        request = states.find_request(connection, request_id)
        chosen = equal(passages, request=request.id, machine=machine, decision=decision)
        if in_states or look.revision is not None:
            shown = select(tasks.c.machine).where(tasks.c.request == request.id, look.saw())
            shown = shown.where(tasks.c.state.in_(in_states or states.STATES))
            chosen.append(passages.c.machine.in_(shown))
        query = select(passages).where(*chosen, *([passages.c.approved == 0] if undecided else []))
        query = query.order_by(passages.c.machine, passages.c.position)
        found = paginate(connection, query, lambda row: _passage(backend, row), page, size)
        names = machine_names(connection, {item["machine"] for item in found["items"]})
    for item in found["items"]:
        item["machine_name"] = names[item["machine"]]
    return found


def access_report(backend: Backend, request_id: str) -> Report:
    """Only what was approved. It says that it is incomplete unless every machine is done."""
    with backend.database.snapshot() as connection:
        request = states.find_open_request(connection, request_id)
        if request.kind != "access":
            raise ApiError(409, "conflict", "Only an access request has a report.")
        person = person_of(backend, connection, request.id)
        approved = select(passages).filter_by(request=request.id, approved=1, decision=INCLUDE)
        hits, stores = [], {}
        for row in connection.execute(approved.order_by(passages.c.machine, passages.c.position)):
            passage = backend.vault.decrypt(row.sealed)
            store = f"{row.machine}/{passage['store']}"  # two laptops may use the same id
            if store not in stores:
                told = unseal(backend, connection, request.id, row.machine).get("stores", {})
                stores[store] = _store(store, told.get(passage["store"], {}))
            hit = Hit(row.id, store, "", {}, passage["kind"], passage["text"])
            hit.action = passage["action"]
            hits += [hit] * row.hits
        unfinished = select(func.count()).where(
            tasks.c.request == request.id, tasks.c.state != states.DONE
        )
        complete = not connection.scalar(unfinished)
    report = build_report(person.identifiers, hits, stores.values(), complete=complete)
    unchanged = (requests.c.id == request.id) & (requests.c.revision == request.revision)
    with backend.database.write() as connection:
        connection.execute(update(requests).where(unchanged).values(exported=time.time()))
    return report


def _summaries(
    backend: Backend, connection: Connection, rows: Sequence[Row[Any]], with_person: bool
) -> list[Item]:
    open_ids = [row.id for row in rows if not row.ending]
    counts = select(tasks.c.request, tasks.c.state, func.count())
    counts = counts.where(tasks.c.request.in_(open_ids)).group_by(tasks.c.request, tasks.c.state)
    none = dict.fromkeys(states.STATES, 0)
    progress = {row.id: none | json.loads(row.tally or "{}") for row in rows}
    for request, state, count in connection.execute(counts):
        progress[request][state] = count
    waits = states.open_access_requests(connection, open_ids)
    people = people_of(backend, connection, open_ids) if with_person else {}
    return [
        _summary(connection, row, progress[row.id], waits.get(row.id, [])) | people.get(row.id, {})
        for row in rows
    ]


def _summary(
    connection: Connection, request: Row[Any], progress: dict[str, int], waits_for: list[str]
) -> Item:
    shown = ("id", "kind", "law", "received", "due", "extension", "reference", "revision")
    has_answers = any(
        progress[s] for s in states.STATES if s not in (states.WAITING, *states.SETTLED)
    )
    paused = has_answers and states.is_paused(connection, request)
    days_left = None if request.ending else (date.fromisoformat(request.due) - today()).days
    settled = sum(progress[state] for state in states.SETTLED)
    return {
        **{name: getattr(request, name) for name in shown},
        "status": request.ending
        or states.status_of(progress, paused=paused, held_back=bool(waits_for)),
        "days_left": days_left,
        "overdue": days_left is not None and days_left < 0,
        "progress": progress,
        "total": sum(progress.values()),
        "outstanding": sum(progress.values()) - settled,
        "paused": paused,
        "waits_for": waits_for,
        "created": moment(request.created),
        "created_by": request.created_by,
        "exported": moment(request.exported),
        "ended": moment(request.ended),
        "subjects": None,
        "namesakes": None,
        "ids": None,
    }


def _task(row: Row[Any]) -> Item:
    shown = ("name", "kind", "state", "passages", "erased", "approver", "reason")
    return {
        "id": row.machine,
        **{name: getattr(row, name) for name in shown},
        "reviewer": None if row.state == states.PLANNED else row.reviewer,
        "outcome": row.outcome or None,
        "explanation": _EXPLANATIONS.get(row.outcome),
        "problems": [],
        "machine_status": row.status,
        "seen": moment(row.seen),
        "answered": moment(row.answered),
    }


def _passage(backend: Backend, row: Row[Any]) -> Item:
    passage = backend.vault.decrypt(row.sealed)
    return {
        "id": row.id,
        "machine": row.machine,
        **{name: value for name, value in passage.items() if name != "hits"},
        "copies": row.hits,
        "decision": row.decision,
        "reason": row.reason or None,
        "approved": bool(row.approved),
    }


def _store(store_id: str, facts: dict[str, Any]) -> Store:
    policy = Policy(**facts.get("policy", {}))
    return Store(facts.get("agent", "unknown"), "", "user", policy=policy, id=store_id)
