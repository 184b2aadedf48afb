"""Reads requests: their progress, their machines, their passages and the access report."""

from __future__ import annotations

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Select,
    Table,
    case,
    func,
    literal,
    select,
    update,
)

from memcat.fleet.combined import ONLY_POSSIBLE
from memcat.fleet.messages import REFUSALS
from memcat.fleet.requester import Requester
from memcat.model import Policy, UsageError
from memcat.reports.access_report import Disclosed, Report, build_report
from memcat.server.backend import Backend
from memcat.server.errors import ApiError
from memcat.server.fleet import plans, states
from memcat.server.fleet.browsing import machine_names
from memcat.server.fleet.history import history_of
from memcat.server.fleet.intake import first_due, today
from memcat.server.fleet.paging import Item, Page, containing, equal, moment, paginate
from memcat.server.fleet.review import GROUPS, Look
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
_ALIKE = (passages.c.request, passages.c.digest, passages.c.decision, passages.c.reason)
_IN_CONFLICT = case((GROUPS["conflicts"], 1), else_=0)


@dataclass(frozen=True)
class PassageFilter:
    machine: str | None = None
    decision: str | None = None
    group: str | None = None  # one of `GROUPS`
    id: str | None = None
    undecided: bool = False  # only those that have not been approved yet
    states: Sequence[str] = ()  # of their machines
    fold: bool = False  # copies that are decided alike are one passage, wherever they are


def list_requests(
    backend: Backend,
    page: int,
    size: int,
    *,
    ended: bool | None,
    text: str | None,
    with_person: bool,
) -> Page:
    """Open ones first, by due date; then those that ended, the latest first."""
    order = (func.coalesce(requests.c.ended, time.time() + 1).desc(), requests.c.due, requests.c.id)
    chosen = [] if ended is None else [~states.IS_OPEN if ended else states.IS_OPEN]
    words = requests.c.id + " " + requests.c.reference + " " + requests.c.kind
    words += " " + requests.c.received + " " + func.coalesce(requests.c.outcome, "")
    query = select(requests).where(*chosen, *containing(func.lower(words), text)).order_by(*order)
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
        twins = requests.c.id.in_(json.loads(request.duplicates or "[]"))
        duplicates = list(connection.scalars(select(requests.c.id).where(twins, states.IS_OPEN)))
        learned = plans.learned_identifiers(backend, connection, request.id) if with_person else []
        withdrawable = _count(connection, tasks, request, states.may_withdraw())
        undecided = _count(connection, passages, request, GROUPS["undecided"])
        conflicts = _count(connection, passages, request, GROUPS["conflicts"])
    # The server answers at once, and that alone says nothing about the spelling.
    done = summary["progress"][states.DONE]
    has_answers = done > 1 or (done and not summary["progress"][states.WAITING])
    return summary | {
        "found": int(found or 0),
        "erased": int(erased or 0),
        "nothing_found": bool(has_answers and not (found or erased or request.ending)),
        "undecided": undecided,
        "conflicts": conflicts,
        "withdrawable": withdrawable,
        "duplicates": duplicates,
        "identifiers": learned,
    }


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
    backend: Backend, request_id: str, page: int, size: int, wanted: PassageFilter, look: Look
) -> Page:
    """By machine."""
    with backend.database.snapshot() as connection:
        request = states.find_request(connection, request_id)
        chosen = equal(passages, request=request.id, machine=wanted.machine, id=wanted.id)
        chosen += equal(passages, decision=wanted.decision)
        if wanted.group and wanted.group not in GROUPS:
            raise UsageError("There is no such group.", f"Give one of {', '.join(GROUPS)}.")
        if wanted.group:
            chosen.append(GROUPS[wanted.group])
        if wanted.undecided:
            chosen.append(passages.c.approved == 0)
        if wanted.states or look.revision is not None:
            shown = select(tasks.c.machine).where(tasks.c.request == request.id, look.saw())
            shown = shown.where(tasks.c.state.in_(wanted.states or states.STATES))
            chosen.append(passages.c.machine.in_(shown))
        query = _folded(chosen) if wanted.fold else _unfolded(chosen)
        query = query.order_by(passages.c.machine, passages.c.position)
        is_access = request.kind == "access" and not request.ending
        person = person_of(backend, connection, request.id) if is_access else None
        describe = partial(_passage, backend, person=person)
        # Folded ones are counted without the join that gives each its text.
        groups = select(literal(1)).where(*chosen).group_by(*_ALIKE) if wanted.fold else None
        found = paginate(connection, query, describe, page, size, counted=groups)
        names = machine_names(connection, {item["machine"] for item in found["items"]})
    for item in found["items"]:
        item["machine_name"] = names[item["machine"]]
    return found


def access_report(backend: Backend, request_id: str, company: str | None) -> Report:
    """Only what was approved. It says that it is incomplete unless every machine is done."""
    with backend.database.snapshot() as connection:
        request = states.find_open_request(connection, request_id)
        if request.kind != "access":
            raise ApiError(409, "conflict", "Only an access request has a report.")
        person = person_of(backend, connection, request.id)
        own = select(passages).filter_by(request=request.id)
        disclosed, withheld, unreviewed = [], set(), set()
        stores: dict[str, dict[str, Any]] = {}  # by machine
        for row in connection.execute(own.order_by(passages.c.machine, passages.c.position)).all():
            sealed = backend.vault.decrypt(row.sealed)
            if sealed["action"] == "scrub":  # a database's residue runs into other people's rows
                continue
            if not row.approved or row.reason == ONLY_POSSIBLE:
                unreviewed.add(row.digest)
            elif row.decision != plans.INCLUDE:
                withheld.add(row.digest)
            else:
                if row.machine not in stores:
                    details = unseal(backend, connection, request.id, row.machine)
                    stores[row.machine] = details.get("stores", {})
                disclosed.append(_disclosed(row, sealed, person, stores[row.machine]))
        complete = not _count(connection, tasks, request, tasks.c.state != states.DONE)
    report = build_report(
        [each.text for each in person.identifiers],
        disclosed,
        company=company,
        complete=complete,
        withheld=len(withheld),
        unreviewed=len(unreviewed),
    )
    unchanged = (requests.c.id == request.id) & (requests.c.revision == request.revision)
    with backend.database.write() as connection:
        connection.execute(update(requests).where(unchanged).values(exported=time.time()))
    return report


def _disclosed(
    row: Row[Any], sealed: plans.Sealed, person: Requester, stores: dict[str, Any]
) -> Disclosed:
    store = stores.get(sealed["store"], {})
    # The first release tells only the policy of the whole store.
    policy = Policy(**sealed.get("policy", store.get("policy", {})))
    store_id = f"{row.machine}/{sealed['store']}"  # two laptops may use the same id
    redacted, agent = plans.redacted_of(sealed, person), store.get("agent", "unknown")
    return Disclosed(redacted, store_id, agent, sealed["kind"], policy, row.hits)


def _count(
    connection: Connection, table: Table, request: Row[Any], condition: ColumnElement[bool]
) -> int:
    query = select(func.count()).where(table.c.request == request.id, condition)
    return connection.scalar(query) or 0


def _unfolded(chosen: Sequence[ColumnElement[bool]]) -> Select[Any]:
    alone = (passages.c.hits.label("copies"), literal(1).label("machines"))
    return select(passages, *alone, _IN_CONFLICT.label("conflict")).where(*chosen)


def _folded(chosen: Sequence[ColumnElement[bool]]) -> Select[Any]:
    groups = (
        select(
            func.min(passages.c.id).label("first"),
            func.sum(passages.c.hits).label("copies"),
            func.count(passages.c.machine.distinct()).label("machines"),
            func.max(_IN_CONFLICT).label("conflict"),
            passages.c.request,
        )
        .where(*chosen)
        .group_by(*_ALIKE)
        .subquery()
    )
    is_first = (passages.c.request == groups.c.request) & (passages.c.id == groups.c.first)
    return select(passages, *groups.c["copies", "machines", "conflict"]).join(groups, is_first)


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
    history, due = history_of(request), first_due(request)
    return {
        **{name: getattr(request, name) for name in shown},
        "status": request.ending
        or states.status_of(progress, paused=paused, held_back=bool(waits_for)),
        "first_due": due,
        "extended_late": any(e["action"] == "extend" and e["time"][:10] > due for e in history),
        "history": history,
        "outcome": request.outcome,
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


def _passage(backend: Backend, row: Row[Any], person: Requester | None) -> Item:
    """With the `person` of an access request, also as it will be sent."""
    sealed = backend.vault.decrypt(row.sealed)
    redacted = plans.redacted_of(sealed, person) if person else None
    return {
        "id": row.id,
        "machine": row.machine,
        **plans.as_sent_by_machine(sealed).model_dump(exclude={"hits"}),
        "sent": redacted and ("" if sealed["action"] == "scrub" else redacted.sent),
        "redacted": redacted and redacted.plain(),
        "copies": int(row.copies),
        "machines": row.machines,
        "decision": row.decision,
        "reason": row.reason or None,
        "in_snapshot": bool(row.snapshot),
        "conflict": bool(row.conflict),
        "approved": bool(row.approved),
    }
