"""Team memory over HTTP, and the way in to its MCP tools."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine
from importlib import import_module
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute

from memcat.server.gate import CALLER, Calling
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


class _Direct(APIRoute):
    """Skips FastAPI's parameter handling: an operation decides before it reads its body."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        return self.endpoint


def _add_route(action: str) -> None:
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
        route_class_override=_Direct,
        name=action,
        operation_id=action,
        description=operation.run.__doc__,
        responses={200: {"model": operation.reply}, **_FAILURES},
        openapi_extra={
            "parameters": _PARAMETERS,
            "requestBody": {"required": True, "content": body},
        },
    )


for _action in OPERATIONS:
    _add_route(_action)


@router.get("/v1/stores")
async def stores(caller: Calling) -> dict[str, Any]:
    """The team stores that the caller may read or write."""
    await caller.clear("describe")
    return {"stores": usable_stores(caller)}


@router.post("/mcp", response_class=Response)
async def mcp(request: Request, caller: Calling) -> Response:
    """The same operations as MCP tools, over streamable HTTP. `?store=NAME` sets the default."""
    # The SDK takes longer to import than the rest of the server takes to start.
    tools = await asyncio.to_thread(import_module, "memcat.server.memory.tools")
    response: Response = await tools.answer(request, caller)
    return response
