"""No request gets in without a token, or out without a ledger entry."""

from __future__ import annotations

from collections.abc import Sequence
from http import HTTPStatus
from typing import NoReturn

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memcat.policy.decide import ACTIONS
from memcat.server import address, tokens
from memcat.server.errors import ApiError
from memcat.server.gate import Caller
from memcat.server.replica import Server

_NEXT_STEP = "Send 'Authorization: Bearer TOKEN'; `memcat token create` makes one."
_WHY = {
    "no-token": "The request has no bearer token.",
    "unknown-token": "The token is not valid here.",
    "expired-token": "The token has expired.",
    "revoked-token": "The token was revoked.",
}


class Door:
    def __init__(self, app: ASGIApp, server: Server, open_paths: Sequence[str]) -> None:
        """`open_paths`, and the paths under them, need no token."""
        self._app, self._server = app, server
        self._open = frozenset(open_paths)
        self._under_open = tuple(f"{path}/" for path in open_paths if path != "/")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        if scope["type"] == "lifespan" or path in self._open or path.startswith(self._under_open):
            await self._app(scope, receive, send)
            return
        if address.is_mcp(scope) and address.has_foreign_origin(self._server.settings, scope):
            await _refuse_origin(Caller(self._server, scope, None))
        caller = await admit(self._server, scope, _bearer(scope))

        async def checked(message: Message) -> None:
            if message["type"] == "http.response.start" and not caller.recorded:
                status = HTTPStatus(message["status"])
                if status < 400:
                    raise RuntimeError("A route answered without a decision.")
                if status < 500:
                    await _turn_away(caller, scope, status.phrase.lower().replace(" ", "-"))
            await send(message)

        await self._app(scope, receive, checked)


async def admit(server: Server, scope: Scope, secret: str, *, in_session: bool = False) -> Caller:
    """The caller whose token this is. Anyone else gets a ledger entry and a 401."""
    identity, token_id, fault = None, "", "unknown-token" if secret else "no-token"
    if secret.startswith(tokens.PREFIX):
        if token := await server.look_up(tokens.digest_of(secret)):
            identity, token_id = token.identity, token.id
            fault = "" if (status := token.status) == "active" else f"{status}-token"
    elif secret and server.oidc:
        identity = await server.oidc.identify(secret, in_session=in_session)
        if identity:
            await server.look_up("")
            fault = ""
    caller = Caller(server, scope, identity, token_id)
    if fault:
        server.rate.spend(f"address {caller.address}")  # strangers must not fill the ledger
        await server.look_up("")  # so that the entry knows the store
        await _turn_away(caller, scope, fault)
        challenge = address.challenge(server.settings, scope)
        raise ApiError(401, "unauthorized", f"{_WHY[fault]} {_NEXT_STEP}", headers=challenge)
    server.rate.spend(token_id or f"user {caller.identity.user}")
    return caller


async def _refuse_origin(stranger: Caller) -> NoReturn:
    stranger.server.rate.spend(f"address {stranger.address}")
    await stranger.turn_away("connect", "foreign-origin")
    message = "Another site's page sent this. If the address is the server's, set --public-url."
    raise ApiError(403, "foreign-origin", message)


def _bearer(scope: Scope) -> str:
    for name, value in scope["headers"]:
        if name == b"authorization":
            scheme, _, secret = value.decode("latin-1").partition(" ")
            return str(secret.strip()) if scheme.lower() == "bearer" else ""
    return ""


async def _turn_away(caller: Caller, scope: Scope, rule: str) -> None:
    match scope["path"].split("/"):
        case ["", "v1", "stores", store, action] if action in ACTIONS:
            known = store in caller.server.rules.stores
            await caller.turn_away(action, rule, store if known else None)
        case _:
            await caller.turn_away("connect", rule)
