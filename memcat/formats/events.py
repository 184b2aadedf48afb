"""Reads any agent's transcript as who said, called and got back what.

It goes by the shapes of the model vendors' messages, which agents save almost unchanged.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from memcat.formats.limits import MAX_LINE, MEBIBYTE
from memcat.formats.reading import shape_of
from memcat.formats.segment import decode
from memcat.formats.wrappers import unwrapped
from memcat.model import epoch
from memcat.records import Part

_CALLS = ("tool_use", "server_tool_use", "function_call", "custom_tool_call", "local_shell_call")
_RESULTS = ("tool_result", "function_call_output", "custom_tool_call_output")
_DEEPEST = 12
# What agents put into a user's turn without the user typing it.
_INJECTED = ("<", "# AGENTS.md", "This session is being continued")


@dataclass
class Event:
    kind: Literal["typed", "pasted", "call", "result"]
    text: str
    line: int = 0
    call_id: str = ""
    tool: str = ""
    arguments: dict[str, Any] = field(default_factory=dict)
    time: float | None = None


def events(part: Part, wanted: Callable[[bytes], bool] | None = None) -> Iterator[Event]:
    """In order, each result with its call's tool and arguments. `wanted` picks lines."""
    calls: dict[str, Event] = {}
    for line, data in _documents(part):
        if wanted and not wanted(data):
            continue
        document = _parsed(decode(data).removeprefix("\ufeff"))
        time = epoch(document.get("timestamp")) if isinstance(document, dict) else None
        for event in _events(document, 0):
            event.line, event.time = line, time
            if event.kind == "call":
                calls[event.call_id] = Event("call", "", tool=event.tool, arguments=event.arguments)
            elif event.kind == "result" and not event.tool and (call := calls.get(event.call_id)):
                event.tool, event.arguments = call.tool, call.arguments
            yield event


def _documents(part: Part) -> Iterator[tuple[int, bytes]]:
    with unwrapped(part.content) as plain:
        shape, stream = shape_of(part.name, plain.head), plain.reader()
        if shape == "json":
            yield 1, stream.read(MAX_LINE)
        elif shape == "lines":
            number = 1
            while data := stream.readline(16 * MEBIBYTE):
                yield number, data
                number += data.endswith(b"\n")


def _parsed(text: Any) -> Any:
    try:
        return json.loads(text, strict=False) if isinstance(text, str) else text
    except (ValueError, RecursionError):
        return text


def _events(node: Any, depth: int) -> Iterator[Event]:
    if isinstance(node, list) and depth < _DEEPEST:
        for item in node:
            yield from _events(item, depth + 1)
    if not isinstance(node, dict) or depth >= _DEEPEST:
        return
    kind = node.get("type")
    if kind in ("api-request-blob", "compacted") or node.get("isMeta"):
        return  # copies of other records, and the agent's own remarks
    call_id = str(node.get("call_id") or node.get("tool_use_id") or node.get("id") or "")
    if kind in _CALLS:
        given = node.get("input") or node.get("arguments") or node.get("action")
        yield _call(node.get("name") or kind, given, call_id)
    elif kind in _RESULTS or node.get("role") == "tool":
        text = _strings(node.get("content") or node.get("output"))
        yield Event("result", text, call_id=str(node.get("tool_call_id") or call_id))
    elif kind == "function" and isinstance(called := node.get("function"), dict):
        yield _call(called.get("name"), called.get("arguments"), call_id)
    elif kind == "tool" and isinstance(state := node.get("state"), dict):  # OpenCode
        yield from _exchange(node.get("tool"), state.get("input"), state.get("output"))
    elif "name" in node and "args" in node:  # Gemini
        yield from _exchange(node["name"], node["args"], node.get("result"))
    elif kind == "file" and "filename" in node:  # a file that the user mentioned with @
        yield from _exchange("Read", {"path": node["filename"]}, node.get("content"))
    else:
        if "user" in (node.get("role"), kind):
            yield from _typed(node.get("content"))
        for key, value in node.items():
            if key != "toolUseResult":
                is_delegated = node.get("isSidechain")  # the parent agent wrote these prompts
                inner = _events(value, depth + 1)
                yield from (e for e in inner if not (is_delegated and e.kind == "typed"))


def _typed(content: Any) -> Iterator[Event]:
    for block in content if isinstance(content, list) else [content]:
        text = block.get("text") if isinstance(block, dict) else block
        if isinstance(text, str):
            own, _, pasted = text.partition("<pasted_content")
            if pasted:
                yield Event("pasted", pasted)
            if not own.lstrip().startswith(_INJECTED):
                yield Event("typed", own)


def _call(tool: Any, given: Any, call_id: str = "") -> Event:
    arguments = _parsed(given)
    arguments = arguments if isinstance(arguments, dict) else {"command": given}
    return Event("call", _strings(arguments), 0, call_id, str(tool), arguments)


def _exchange(tool: Any, given: Any, output: Any) -> Iterator[Event]:
    call = _call(tool, given)
    yield call
    yield Event("result", _strings(output), tool=call.tool, arguments=call.arguments)


def _strings(node: Any, depth: int = 0) -> str:
    if isinstance(node, str):
        return node
    items = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    return "\n".join(_strings(item, depth + 1) for item in items if depth < _DEEPEST)
