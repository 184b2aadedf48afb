"""Team memory over HTTP, and the way in to its MCP tools."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from fastapi import APIRouter, Request, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from memcat.server.errors import EXPECTED, as_api_error
from memcat.server.gate import CALLER, Caller, Calling
from memcat.server.memory.call import Call, usable_stores
from memcat.server.memory.operations import OPERATIONS, perform, schema_of
from memcat.server.memory.removal import erase_lapsed

router = APIRouter(tags=["team memory"])
upkeep = erase_lapsed

_PARAMETERS = [{"name": "name", "in": "path", "required": True, "schema": {"type": "string"}}]
_FAILURES: dict[int | str, dict[str, Any]] = {
    401: {"description": "No valid token"},
    403: {"description": "Refused; `error.rule` says why"},
    413: {"description": "Too large"},
    422: {"description": "The body is not valid"},
    429: {"description": "Too many requests; see Retry-After"},
    503: {"description": "The ledger cannot be written, so nothing was done"},
}


def _add_route(action: str) -> Any:
    async def route(request: Request) -> Response:
        key = request.headers.get("idempotency-key", "")
        call = Call(request.scope[CALLER], request.path_params["name"], "http", key)
        reply = await perform(call, action, await request.body())
        headers = {"Idempotent-Replayed": "true"} if call.replayed else None
        return Response(reply.model_dump_json(), headers=headers, media_type="application/json")

    operation = OPERATIONS[action]
    body = {"application/json": {"schema": schema_of(operation.request)}}
    router.add_api_route(
        f"/v1/stores/{{name}}/{action}",
        route,
        methods=["POST"],
        name=action,
        operation_id=action,
        description=operation.run.__doc__,
        responses={200: {"model": operation.reply}, **_FAILURES},
        openapi_extra={
            "parameters": _PARAMETERS,
            "requestBody": {"required": True, "content": body},
        },
    )
    return router.routes[-1]


_ROUTES = {action: _add_route(action) for action in OPERATIONS}


class Shortcut:
    """Calls the operations' routes directly. FastAPI's layers cost more than the ledger."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        match scope.get("method"), scope.get("path", "").split("/"):
            case "POST", ["", "v1", "stores", name, action] if name and action in _ROUTES:
                scope["route"], scope["path_params"] = _ROUTES[action], {"name": name}
                try:
                    response = await _ROUTES[action].endpoint(Request(scope, receive))
                except EXPECTED as error:
                    response = as_api_error(error).response()
                await response(scope, receive, send)
            case _:
                await self._app(scope, receive, send)


@router.get("/v1/stores")
async def stores(caller: Calling) -> dict[str, Any]:
    """The team stores that the caller may read or write."""
    await caller.clear("describe")
    return {"stores": usable_stores(caller)}


@router.post("/mcp", response_class=Response)
@router.post("/mcp/", include_in_schema=False)
async def mcp(request: Request, caller: Calling) -> Response:
    """The same operations as MCP tools, over streamable HTTP. `?store=NAME` sets the default."""
    answer = await asyncio.to_thread(_load_tools)
    return await answer(request, caller)


def _load_tools() -> Callable[[Request, Caller], Awaitable[Response]]:
    """The SDK takes longer to import than the rest of the server takes to start."""
    from memcat.server.memory.tools import answer

    return answer
