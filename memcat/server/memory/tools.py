"""The operations as MCP tools. No session is kept, so any replica can answer any message."""

from __future__ import annotations

import json
from importlib.metadata import version
from typing import Any

from fastapi import Request, Response
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Message

from memcat.server.errors import ApiError, as_api_error
from memcat.server.gate import CALLER, Caller
from memcat.server.memory.bodies import Forgotten
from memcat.server.memory.call import Call, usable_stores
from memcat.server.memory.operations import OPERATIONS, perform, schema_of

_INSTRUCTIONS = (
    "The team's shared memory. Recall before you ask the user something that a colleague's agent"
    " may have learned, and remember what will matter to others later."
)
_DEFAULTS = {"remember": {"type": "semantic"}}
_UNLISTED = ("hops", "fusion", "hard_delete", "approval_required", "unique")  # they still work


async def answer(request: Request, caller: Caller) -> Response:
    if not caller.decide("connect").permit:
        await caller.clear("connect")
    body, sent = await request.body(), list[Message]()
    unread = [{"type": "http.request", "body": body}]

    async def receive() -> Message:
        return unread.pop() if unread else await request.receive()

    async def send(message: Message) -> None:
        sent.append(message)

    manager = StreamableHTTPSessionManager(
        _SERVER, json_response=True, stateless=True, max_request_body_size=len(body) + 1
    )
    async with manager.run():
        await manager.handle_request(request.scope, receive, send)
    if not caller.recorded:  # it called no tool, so nothing has happened until this is sent
        await caller.clear("connect")
    headers = {name.decode(): value.decode() for name, value in sent[0]["headers"]}
    return Response(b"".join(part.get("body", b"") for part in sent), sent[0]["status"], headers)


async def _list_tools(context: Any, _params: Any) -> types.ListToolsResult:
    names = [store["name"] for store in usable_stores(context.request.scope[CALLER])]
    store = {
        "type": "string",
        "description": f"One of: {', '.join(names) or '(none)'}. Needed if there are several.",
    }
    return types.ListToolsResult(tools=[_tool(action, store) for action in OPERATIONS])


def _tool(action: str, store: dict[str, str]) -> types.Tool:
    operation = OPERATIONS[action]
    schema = schema_of(operation.request)
    fields = {name: shape for name, shape in schema["properties"].items() if name not in _UNLISTED}
    optional = {"agent_id", *_DEFAULTS.get(action, {})}
    return types.Tool(
        name=action,
        description=operation.run.__doc__,
        input_schema={
            "type": "object",
            "properties": {"store": store, **fields},
            "required": [name for name in schema["required"] if name not in optional],
        },
        annotations=types.ToolAnnotations(
            read_only_hint=action == "recall",
            destructive_hint=action not in ("recall", "remember"),
            open_world_hint=False,
        ),
    )


async def _call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
    request, action = context.request, params.name
    caller: Caller = request.scope[CALLER]
    agent = request.headers.get("user-agent", "").partition("/")[0][:64] or "mcp"
    arguments = {"agent_id": agent, **_DEFAULTS.get(action, {}), **(params.arguments or {})}
    try:
        if action not in OPERATIONS:
            await caller.turn_away("connect", "not-found")
            raise ApiError(404, "not-found", f"The tools are {', '.join(OPERATIONS)}.")
        named = arguments.pop("store", None) or request.query_params.get("store")
        store = str(named) if named else await _only_store(caller, action)
        reply = await perform(Call(caller, store, "mcp"), action, json.dumps(arguments))
    except Exception as error:
        failure = as_api_error(error)
        rule = f" (rule: {failure.facts['rule']})" if "rule" in failure.facts else ""
        text = f"{failure.code.capitalize()}: {failure.message}{rule}"
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)
    return types.CallToolResult(
        content=[types.TextContent(text=reply.model_dump_json())],
        structured_content=reply.model_dump(),
        is_error=isinstance(reply, Forgotten) and reply.stores[0].error is not None,
    )


async def _only_store(caller: Caller, action: str) -> str:
    names = [store["name"] for store in usable_stores(caller)]
    if len(names) > 1:
        await caller.turn_away(action, "invalid")
        raise ApiError(422, "invalid", f"Give `store`, one of: {', '.join(names)}.")
    return str(names[0]) if names else ""  # `decide` refuses the store that has no name


_SERVER = Server(
    "memcat",
    version=version("agent-memcat"),
    instructions=_INSTRUCTIONS,
    on_list_tools=_list_tools,
    on_call_tool=_call_tool,
)
