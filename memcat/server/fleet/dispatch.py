"""Hands each machine its orders, and takes its signed answers."""

from __future__ import annotations

import json
import secrets
import time
from typing import Any

from pydantic import ValidationError
from sqlalchemy import Connection, Row, func, select, update

from memcat.catalog.vault import is_signed_by
from memcat.erasure.review.earlier_rules import RULES
from memcat.fleet.combined import ONLY_POSSIBLE
from memcat.fleet.envelope import Signature
from memcat.fleet.messages import Answer, MachineReceipt, Order, Passage
from memcat.model import WORST_FIRST
from memcat.server.backend import Backend
from memcat.server.errors import ApiError
from memcat.server.fleet import machines, plans, states
from memcat.server.fleet.plans import INCLUDE
from memcat.server.fleet.sealed import people_of, seal, unseal
from memcat.server.fleet.states import APPROVED, ERASING, INCOMPLETE, PILOTS, REFUSED, WAITING
from memcat.server.fleet.tables import machines as machines_table
from memcat.server.fleet.tables import passages, receipts, requests, tasks

PILOT_PATIENCE = 3600  # seconds until a pilot that went silent gives up its place
ANSWERABLE = (WAITING, ERASING, REFUSED, INCOMPLETE)
_UNAPPROVED = (states.PLANNED, states.REVIEWED)


def open_requests(connection: Connection, machine: str) -> list[str]:
    query = select(requests.c.id).join(tasks, tasks.c.request == requests.c.id)
    return list(connection.scalars(query.where(states.IS_OPEN, tasks.c.machine == machine)))


def orders_for(
    backend: Backend, machine: Row[Any], *, preview: bool = False, retry_after: int = 0
) -> list[Order]:
    """What this machine is to do now, access requests first. A preview starts no erasure."""
    is_first_try = tasks.c.state.in_((WAITING, APPROVED, ERASING))
    query = (
        select(tasks, requests.c.kind)
        .join(requests, tasks.c.request == requests.c.id)
        .where(tasks.c.machine == machine.id, tasks.c.state.in_((*ANSWERABLE, APPROVED)))
        .where(states.IS_OPEN)
        .order_by(requests.c.kind, requests.c.due)
    )
    if retry_after:
        query = query.where(is_first_try | (tasks.c.answered < time.time() - retry_after))
    with backend.database.read() as connection:
        due = connection.execute(query).all()
        people = people_of(backend, connection, [task.request for task in due]) if due else {}
    return [
        _order(backend, machine, task, people[task.request])
        for task in due
        if task.request in people
        and (task.step == "plan" or (not preview and _release(backend, machine, task)))
    ]


def passages_by_earlier_rules(backend: Backend, machine: str, request: str) -> list[Passage]:
    """For one of the server's own stores, whose plan an earlier release made."""
    with backend.database.read() as connection:
        if unseal(backend, connection, request, machine).get("rules") == RULES:
            return []
        query = select(passages.c.sealed).filter_by(request=request, machine=machine)
        sealed = connection.scalars(query).all()
    return [plans.as_sent_by_machine(backend.vault.decrypt(each)) for each in sealed]


def check(backend: Backend, machine: Row[Any], answer: Answer) -> MachineReceipt:
    """The answer's receipt, if this machine signed it for the order that it has now."""
    if not is_signed_by(answer.receipt, machine.key or backend.vault.public_key):
        raise ApiError(403, "forged-receipt", "The receipt does not bear this machine's signature.")
    if answer.receipt["signature"].keys() != Signature.model_fields.keys():
        raise ApiError(403, "forged-receipt", "The receipt's signature carries something else.")
    signed = {name: value for name, value in answer.receipt.items() if name != "signature"}
    try:
        receipt = MachineReceipt.model_validate(signed)
    except ValidationError:
        receipt = None
    # It is kept as signed, so it may hold nothing that validation skipped or filled in.
    if not receipt or receipt.machine != machine.id or receipt.plain() != signed:
        raise ApiError(403, "forged-receipt", "The receipt is not one that this machine issues.")
    with backend.database.read() as connection:
        _ordered_task(connection, receipt)
    return receipt


def accept(backend: Backend, machine: Row[Any], answer: Answer, receipt: MachineReceipt) -> None:
    """Record an answer that passed `check`."""
    with backend.database.read() as connection:
        kind = states.find_open_request(connection, receipt.request).kind
        rows = plans.rows_of(backend, connection, kind, receipt, answer)
    with backend.database.write() as connection:
        request = states.revise(connection, receipt.request)
        task = _ordered_task(connection, receipt)
        rows = [{**row, "position": task.passages + index} for index, row in enumerate(rows)]
        suffix = "ON CONFLICT DO NOTHING RETURNING id"
        new = len(backend.database.insert_many(connection, passages, rows, suffix))
        is_outdated = _keep_details(backend, connection, receipt, answer)
        if answer.context and not is_outdated:
            plans.note_identifiers(backend, connection, request.id, answer.context)
        _keep_receipt(backend, connection, receipt, answer.receipt)
        outcome = _outcome(receipt, task)
        changes = {
            "state": _next_state(receipt, new, task),
            "outcome": outcome,
            "revision": request.revision,
            "passages": task.passages + new,
            "erased": min(task.erased + receipt.erased, 2**31 - 1),
            "order_id": secrets.token_hex(12),
            "answered": time.time(),
            **({"reviewer": None, "approver": None} if new else {}),
        }
        connection.execute(_update(task).values(changes))
        if is_outdated:
            plans.plan_again(backend, connection, request.id, tasks.c.machine == machine.id)
        if machine.kind == machines.LAPTOP and receipt.erased and not receipt.failed:
            proven = request.proven + (not task.erased or task.outcome == "failed")
            same = requests.c.id == request.id
            connection.execute(update(requests).where(same).values(proven=proven))
    entry = backend.entry(
        None, f"request-{receipt.step}", outcome, ref=request.id, store=machine.id
    )
    backend.ledger.append(entry)


def _release(backend: Backend, machine: Row[Any], task: Row[Any]) -> bool:
    """Whether this machine may erase now. If so, it counts as having begun."""
    with backend.database.write() as connection:
        locked = select(requests).where(requests.c.id == task.request).with_for_update()
        request = connection.execute(locked).one()
        if request.ending or states.open_access_requests(connection, [request.id]):
            return False
        current = select(tasks.c.state, tasks.c.order_id)
        current = current.filter_by(request=task.request, machine=task.machine)
        state, order = connection.execute(current).one()
        if order != task.order_id or state not in (*ANSWERABLE, APPROVED):
            return False  # an officer withdrew the approval or amended the request just now
        has_begun = task.state == ERASING or task.outcome == "failed"
        if request.proven < PILOTS and not has_begun:
            if states.is_paused(connection, request):
                return False
            is_laptop = machine.kind == machines.LAPTOP
            if is_laptop and request.proven + _pilots_at_work(connection, request.id) >= PILOTS:
                return False
        start = _update(task).where(tasks.c.state == APPROVED)
        connection.execute(start.values(state=ERASING, ordered=time.time()))
    return True


def _pilots_at_work(connection: Connection, request: str) -> int:
    query = (
        select(func.count())
        .join_from(tasks, machines_table, tasks.c.machine == machines_table.c.id)
        .where(tasks.c.request == request, tasks.c.state == ERASING)
        .where(tasks.c.ordered > time.time() - PILOT_PATIENCE)
        .where(machines_table.c.kind == machines.LAPTOP)
    )
    return connection.scalar(query) or 0


def _order(backend: Backend, machine: Row[Any], task: Row[Any], person: dict[str, Any]) -> Order:
    hits: dict[str, list[str]] = {"approved": [], "kept": [], "passed_over": []}
    if task.passages:
        decided = select(passages).filter_by(request=task.request, machine=machine.id, approved=1)
        with backend.database.read() as connection:
            for row in connection.execute(decided):
                left = "passed_over" if row.reason == ONLY_POSSIBLE else "kept"
                ids = backend.vault.decrypt(row.sealed)["hits"]
                hits["approved" if row.decision == INCLUDE else left] += ids
    own = f"{machine.name}=" if machine.kind == machines.STORE else "="
    person["ids"] = [written for written in person["ids"] if written.startswith(own)]
    step = {"id": task.order_id, "request": task.request, "kind": task.kind, "step": task.step}
    return Order.model_validate(step | person | hits)


def _ordered_task(connection: Connection, receipt: MachineReceipt) -> Row[Any]:
    # A machine may have been trying again when its approval was withdrawn. Its receipt counts.
    was_withdrawn = tasks.c.state.in_(_UNAPPROVED) & (tasks.c.step == "erase")
    query = select(tasks).where(
        tasks.c.request == receipt.request,
        tasks.c.machine == receipt.machine,
        tasks.c.order_id == receipt.order,
        tasks.c.step == receipt.step,
        tasks.c.state.in_(ANSWERABLE) | was_withdrawn,
    )
    if task := connection.execute(query).first():
        return task
    message = "This receipt answers no open order: it was sent before, or the request has ended."
    raise ApiError(409, "replayed-receipt", message)


def _update(task: Row[Any]) -> Any:
    return update(tasks).where(tasks.c.request == task.request, tasks.c.machine == task.machine)


def _next_state(receipt: MachineReceipt, new_passages: int, task: Row[Any]) -> str:
    if new_passages:
        return states.PLANNED
    if task.state in _UNAPPROVED:
        return str(task.state)
    if receipt.refusal:
        return REFUSED
    return states.DONE if receipt.status == "complete" else INCOMPLETE


def _outcome(receipt: MachineReceipt, task: Row[Any]) -> str:
    if receipt.refusal:
        return receipt.refusal
    if receipt.failed:
        return "failed"
    if receipt.status == "incomplete":
        outcomes = {store.outcome for store in receipt.stores}
        obstacle = next((each for each in WORST_FIRST[1:4] if each in outcomes), None)
        return obstacle or ("problems" if receipt.problems else "came-back")
    if receipt.step == "erase":
        return "erased" if receipt.erased or task.erased else "clean"
    if receipt.found:
        return "found"
    return "erased" if task.erased else "clean"


def _keep_details(
    backend: Backend, connection: Connection, receipt: MachineReceipt, answer: Answer
) -> bool:
    """Returns whether the request was amended while the machine was erasing."""
    earlier = unseal(backend, connection, receipt.request, receipt.machine)
    if earlier or answer.stores or answer.problems:
        details = {
            "stores": earlier.get("stores", {}) | {s.id: s.plain() for s in answer.stores},
            "problems": [problem.plain() for problem in answer.problems],
            "rules": earlier.get("rules") if earlier else RULES,  # of the server's first answer
            "decided": earlier.get("decided", {}),
        }
        seal(backend, connection, receipt.request, receipt.machine, details)
    return bool(earlier.get("outdated"))


def _keep_receipt(
    backend: Backend, connection: Connection, receipt: MachineReceipt, signed: dict[str, Any]
) -> None:
    """Keep the first, those that erased something, and the last: retries must not pile up."""
    key = {"request": receipt.request, "machine": receipt.machine}
    stored = connection.scalar(select(receipts.c.signed).filter_by(**key))
    earlier = json.loads(stored or "[]")
    kept = [*earlier[:1], *(each for each in earlier[1:] if each["erased"]), signed]
    row = {**key, "signed": json.dumps(kept)}
    statement = backend.database.insert(receipts).values(row)
    connection.execute(statement.on_conflict_do_update(index_elements=list(key), set_=row))
