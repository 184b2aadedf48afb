"""The desk over HTTP, for `memcat request` and `memcat fleet` on another machine."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Depends

from memcat.fleet.deadlines import Law
from memcat.fleet.messages import Message, RequestKind
from memcat.server.fleet.decision_log import LogFilter
from memcat.server.fleet.desk import Desk
from memcat.server.fleet.paging import PAGE_SIZE, Item
from memcat.server.gate import Caller, Calling

router = APIRouter(prefix="/v1", tags=["fleet"])


def desk_of(caller: Caller) -> Desk:
    """For a route written with a plain `def`."""
    company = caller.server.workspace.config.file.company
    return Desk(caller.server.backend, caller.identity, caller.clear_from_thread, company)


async def _desk(caller: Calling) -> Desk:
    return desk_of(caller)


async def _paging(page: int = 1, size: int = PAGE_SIZE) -> tuple[int, int]:
    return page, size


AtDesk = Annotated[Desk, Depends(_desk)]
Paging = Annotated[tuple[int, int], Depends(_paging)]
Maybe = str | None


class Intake(Message):
    kind: RequestKind
    law: Law
    received: str
    subjects: list[str]
    namesakes: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()  # STORE=ID
    reference: str = ""


class Reason(Message):
    reason: str = ""


class Approval(Message):
    revision: int | None = None


class Review(Approval, Reason):
    keep: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    all_copies: bool = False


class Redaction(Approval):
    passage: str
    black_out: tuple[str, ...] = ()
    restore: tuple[str, ...] = ()


class Amendment(Reason):
    subjects: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    namesakes: tuple[str, ...] = ()
    received: str = ""


class Closure(Reason):
    machines: tuple[str, ...] = ()


class Revocation(Message):
    machine: str


@router.get("/fleet/key")
def key(desk: AtDesk) -> Item:
    """The public key that checks combined receipts."""
    return desk.key()


@router.get("/fleet/machines")
def machines(desk: AtDesk, paging: Paging, status: Maybe = None, text: Maybe = None) -> Item:
    """Laptops, and the stores that the server searches itself."""
    return dict(desk.machines(*paging, status=status, text=text))


@router.get("/fleet/stores")
def stores(
    desk: AtDesk,
    paging: Paging,
    machine: Maybe = None,
    agent: Maybe = None,
    scope: Maybe = None,
    client: Maybe = None,
    text: Maybe = None,
) -> Item:
    """Every store that was reported, largest first."""
    chosen = {"machine": machine, "agent": agent, "scope": scope, "client": client, "text": text}
    return dict(desk.stores(paging[0], paging[1], **chosen))


@router.get("/fleet/findings")
def findings(
    desk: AtDesk,
    paging: Paging,
    machine: Maybe = None,
    check: Maybe = None,
    severity: Maybe = None,
    fold: bool = False,
) -> Item:
    """Every finding that was reported, worst first. Folded, with its meaning and next step."""
    return dict(desk.findings(*paging, fold=fold, machine=machine, check=check, severity=severity))


@router.get("/fleet/log")
def log(desk: AtDesk, wanted: Annotated[LogFilter, Depends()], size: int = PAGE_SIZE) -> Item:
    """What the server permitted or refused, newest first."""
    return desk.log(size, **vars(wanted))


@router.get("/holds")
def holds(desk: AtDesk, paging: Paging, past: bool = False) -> Item:
    """Holds in force or released, newest first, with how many laptops took or abandoned each."""
    return dict(desk.holds(*paging, past))


@router.get("/holds/{hold}")
def hold(desk: AtDesk, hold: str, paging: Paging) -> Item:
    """One hold, and which laptops took it, have yet to, or left under it."""
    return desk.hold(hold, *paging)


@router.post("/fleet/revoke")
def revoke(desk: AtDesk, body: Revocation) -> Item:
    """Refuse a laptop's key from now on."""
    return desk.revoke(body.machine)


@router.post("/requests", status_code=201)
def create(desk: AtDesk, body: Intake) -> Item:
    """Open an access or erasure request."""
    return desk.create(**body.model_dump())


@router.get("/requests")
def requests(desk: AtDesk, paging: Paging, ended: bool | None = None, text: Maybe = None) -> Item:
    """Open requests by due date, then those that have ended."""
    return dict(desk.requests(*paging, ended, text))


@router.get("/requests/{request}")
def show(desk: AtDesk, request: str) -> Item:
    """One request's status and progress."""
    return desk.request(request)


@router.get("/requests/{request}/machines")
def tasks(desk: AtDesk, request: str, paging: Paging, state: Maybe = None) -> Item:
    """Its progress by machine."""
    return dict(desk.tasks(request, *paging, state))


@router.get("/requests/{request}/passages")
def passages(
    desk: AtDesk,
    request: str,
    paging: Paging,
    machine: Maybe = None,
    decision: Maybe = None,
    group: Maybe = None,
    fold: bool = False,
) -> Item:
    """What the machines found, and what was decided."""
    return dict(desk.passages(request, *paging, machine, decision=decision, group=group, fold=fold))


@router.get("/requests/{request}/report")
def report(desk: AtDesk, request: str) -> Item:
    """The access report, masked so that it can be sent."""
    return desk.report(request)


@router.get("/requests/{request}/receipt")
def receipt(desk: AtDesk, request: str) -> Item:
    """The combined receipt of a request that has ended."""
    return desk.receipt(request)


@router.post("/requests/{request}/amend")
def amend(desk: AtDesk, request: str, body: Amendment) -> Item:
    """Correct the identifiers or the day of receipt. New identifiers make machines plan again."""
    return desk.amend(request, **body.model_dump())


@router.post("/requests/{request}/redact")
def redact(desk: AtDesk, request: str, body: Redaction) -> Item:
    """Black out or restore words of a passage in the access report."""
    return desk.redact(request, **body.model_dump())


@router.post("/requests/{request}/withdraw")
def withdraw(desk: AtDesk, request: str, body: Reason | None = None) -> Item:
    """Take back the approval of every machine that has not acted on it."""
    return desk.withdraw(request, (body or Reason()).reason)


@router.post("/requests/{request}/reopen")
def reopen(desk: AtDesk, request: str, body: Closure) -> Item:
    """Ask machines again that an officer stopped waiting for."""
    return desk.reopen(request, **body.model_dump())


@router.post("/requests/{request}/extend")
def extend(desk: AtDesk, request: str, body: Reason) -> Item:
    """Take the one extension that the law allows."""
    return desk.extend(request, body.reason)


@router.post("/requests/{request}/review")
def review(desk: AtDesk, request: str, body: Review | None = None) -> Item:
    """Decide what stays, and pass the plans on for approval."""
    return desk.review(request, **(body or Review()).model_dump())


@router.post("/requests/{request}/approve")
def approve(desk: AtDesk, request: str, body: Approval | None = None) -> Item:
    """Approve the plans that another officer reviewed."""
    return desk.approve(request, (body or Approval()).revision)


@router.post("/requests/{request}/resume")
def resume(desk: AtDesk, request: str) -> Item:
    """Let every machine erase, though one of the first failed."""
    return desk.resume(request)


@router.post("/requests/{request}/close")
def close(desk: AtDesk, request: str, body: Closure | None = None) -> Item:
    """Sign the receipt and destroy the passages; or, given machines, stop waiting for those."""
    return desk.close(request, **(body or Closure()).model_dump())


@router.post("/requests/{request}/cancel")
def cancel(desk: AtDesk, request: str, body: Reason | None = None) -> Item:
    """Stop a request. What was erased stays erased."""
    return desk.cancel(request, (body or Reason()).reason)
