"""What laptops call. Each call is signed with the laptop's key; only the first has a token."""

from __future__ import annotations

import json
from typing import Annotated, Any, NoReturn

from anyio import from_thread
from fastapi import APIRouter, Depends, Request
from sqlalchemy import Row
from starlette.responses import Response

from memcat.catalog.holds import Hold
from memcat.catalog.vault import is_signed_by
from memcat.fleet.company import ORIGIN
from memcat.fleet.envelope import ROUTES, Action, Call, laptop_id, sign_reply
from memcat.fleet.full_report import FullReport
from memcat.fleet.link import STALE_COUNTER
from memcat.fleet.messages import About, Answer, CheckIn, CompanyHold, Instructions
from memcat.model import to_json
from memcat.policy.decide import Identity
from memcat.policy.holds import binding_on
from memcat.server.errors import ApiError
from memcat.server.fleet import dispatch, hold_uptake, inventory, machines
from memcat.server.gate import Caller, Calling
from memcat.server.replica import Server

SIGNED = tuple(f"{ROUTES}/{action}" for action in ("sync", "report", "answer", "leave"))

_DESCRIBED: dict[str, Any] = {
    "requestBody": {"content": {"application/json": {"schema": {"type": "object"}}}}
}
_KEY_ONLY = {**_DESCRIBED, "security": []}
_GONE = {
    machines.REVOKED: "This laptop was revoked. `memcat fleet leave` ends its enrolment.",
    machines.LEFT: "This laptop has left. `memcat enroll` with a token brings it back.",
    None: "This laptop is not enrolled here. `memcat enroll` with a token adds it.",
}

router = APIRouter(prefix=ROUTES, tags=["laptops"])


class Visit:
    """A call whose signature is good and whose counter is new, from a laptop that may call."""

    def __init__(self, request: Request, caller: Caller, action: Action, content: bytes) -> None:
        self.server, self._caller, self._action = caller.server, caller, action
        self.call = self._authentic(content)
        self.key = self.call.signature.key
        with self.server.database.read() as connection:
            self._machine = machines.get(connection, laptop_id(self.key))
        self._admit(request)

    @property
    def machine(self) -> Row[Any]:
        assert self._machine
        return self._machine

    def clear(self, **detail: str) -> None:
        self._caller.clear_from_thread(self._action, detail=detail)

    def refuse(self, error: ApiError) -> NoReturn:
        from_thread.run(self._caller.turn_away, self._action, error.code)
        raise error

    def reply(self, body: dict[str, Any]) -> Response:
        signed = sign_reply(self.server.vault, self.call, body)
        return Response(json.dumps(signed), media_type="application/json")

    def _authentic(self, content: bytes) -> Call:
        own_key = self.server.vault.public_key
        recipients = (own_key, "") if self._action == "enroll" else (own_key,)
        try:
            document = json.loads(content)
            call = Call.model_validate(document)
        except (ValueError, RecursionError):
            self._refuse_stranger("bad-signature", "The call is not a signed one.")
        if call.action != self._action or not is_signed_by(document, call.signature.key):
            self._refuse_stranger("bad-signature", "The call's signature does not fit it.")
        if call.server not in recipients:
            self._refuse_stranger("other-server", "The call is for a server with another key.")
        return call

    def _admit(self, request: Request) -> None:
        server, machine = self.server, self._machine
        is_joining = self._action == "enroll"
        if not machine:
            if is_joining:
                return
            self._refuse_stranger("unknown-laptop", _GONE[None])
        if not is_joining:
            identity = Identity(machine.id, role="laptop")
            self._caller = Caller(server, request.scope, identity)
            from_thread.run_sync(server.rate.spend, machine.id)
        if machine.status == machines.REVOKED or (
            machine.status == machines.LEFT and not is_joining
        ):
            self.refuse(ApiError(403, f"{machine.status}-laptop", _GONE[machine.status]))
        if not machines.advance(server.database, machine.id, self.call.counter):
            message = "This call, or a later one, was received before."
            self.refuse(ApiError(409, STALE_COUNTER, message, counter=machine.counter))

    def _refuse_stranger(self, code: str, message: str) -> NoReturn:
        # Strangers must not fill the ledger.
        from_thread.run_sync(self.server.rate.spend, f"address {self._caller.address}")
        self.refuse(ApiError(401, code, message))


async def _content(request: Request) -> bytes:
    return await request.body()


def _visit(action: Action) -> Any:
    def admit(request: Request, content: Annotated[bytes, Depends(_content)]) -> Visit:
        stranger = Caller(request.app.state.server, request.scope, None)
        return Visit(request, stranger, action, content)

    return Depends(admit)


@router.post("/enroll", openapi_extra=_DESCRIBED)
def enroll(
    request: Request, caller: Calling, content: Annotated[bytes, Depends(_content)]
) -> Response:
    """Join the fleet, with an enrolment token."""
    caller.clear_from_thread("enroll")
    visit = Visit(request, caller, "enroll", content)
    about = About.model_validate(visit.call.body)
    laptop = machines.enrol(caller.server.database, visit.key, about, visit.call.counter)
    return visit.reply({"laptop": laptop})


@router.post("/sync", openapi_extra=_KEY_ONLY)
def sync(visit: Annotated[Visit, _visit("sync")]) -> Response:
    """Fetch the company's policy, its holds, and this laptop's orders."""
    visit.clear()
    server, asked = visit.server, CheckIn.model_validate(visit.call.body)
    orders = dispatch.orders_for(server.backend, visit.machine, **asked.plain())
    with server.database.read() as connection:
        open_requests = dispatch.open_requests(connection, visit.machine.id)
    holds = _holds_for(visit)
    if not asked.preview:
        hold_uptake.offer(server.database, visit.machine.id, holds)
    company = _company(server, holds)
    instructions = Instructions(**company, orders=orders, open_requests=open_requests)
    return visit.reply(instructions.plain())


@router.post("/report", openapi_extra=_KEY_ONLY)
def report(visit: Annotated[Visit, _visit("report")]) -> Response:
    """Replace this laptop's stores and findings."""
    visit.clear()
    told = FullReport.model_validate(visit.call.body)
    inventory.save(visit.server.database, visit.machine.id, told)
    hold_uptake.confirm(visit.server.backend, visit.machine.id)
    return visit.reply({})


@router.post("/answer", openapi_extra=_KEY_ONLY)
def answer(visit: Annotated[Visit, _visit("answer")]) -> Response:
    """Answer one order with a signed receipt, and the passages that need a review."""
    backend, told = visit.server.backend, Answer.model_validate(visit.call.body)
    try:
        receipt = dispatch.check(backend, visit.machine, told)
    except ApiError as error:
        visit.refuse(error)
    visit.clear(request=receipt.request)
    dispatch.accept(backend, visit.machine, told, receipt)
    return visit.reply({})


@router.post("/leave", openapi_extra=_KEY_ONLY)
def leave(visit: Annotated[Visit, _visit("leave")]) -> Response:
    """Leave the fleet. The server forgets this laptop's inventory."""
    visit.clear()
    hold_uptake.abandon(visit.server.backend, visit.machine.id, _holds_for(visit))
    with visit.server.database.write() as connection:
        machines.retire(connection, visit.machine.id, machines.LEFT)
    return visit.reply({})


def _holds_for(visit: Visit) -> list[Hold]:
    from_thread.run(visit.server.look_up, "")  # so that a hold set a moment ago is among them
    holds = binding_on(visit.machine.id, visit.server.rules.holds)
    # The server's machine may be enrolled too.
    return [hold for hold in holds if hold.origin != ORIGIN]


def _company(server: Server, holds: list[Hold]) -> dict[str, Any]:
    file = server.workspace.config.file
    told = [{name: getattr(hold, name) for name in CompanyHold.model_fields} for hold in holds]
    return {"clients": to_json(file.clients), "policies": to_json(file.policies), "holds": told}
