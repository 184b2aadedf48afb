"""Reads the messages of a conversation, in the forms that the model APIs give them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from memcat.formats.jsontext import TOKEN, Data, members, unescape
from memcat.formats.limits import MEBIBYTE
from memcat.formats.lines import stream_lines
from memcat.formats.reading import shape_of
from memcat.formats.segment import Segment, decode
from memcat.formats.wrappers import unwrapped
from memcat.records import Part

SPEECH_KEYS = frozenset({"text", "content", "message"})
_TOOL_RESULT_KEYS = frozenset({"output", "result", "response"})
_ROLES = {"user": "user", "human": "user", "assistant": "assistant", "model": "assistant"}
_NOT_SPEECH = re.compile(r"(?i)tool|function|reason|think|system|developer|attachment|command")
_LONGEST_DOCUMENT = 16 * MEBIBYTE
_LONGEST_SPOKEN = 256 << 10


class Message(NamedTuple):
    """A line of JSON Lines, an item of a JSON file's list of messages, or a cell."""

    data: Data
    start: int  # in the unwrapped part
    line: int

    @property
    def end(self) -> int:
        return self.start + len(self.data)

    def segment(self, string: String) -> Segment:
        text, byte_at = unescape(self.data[string.start : string.end], self.start + string.start)
        return Segment(text, "prose", byte_at, self.line, string.key, spans_lines=False)


class Speech(NamedTuple):
    role: str  # "user", "assistant", or empty if the message does not say
    text: str


@dataclass(slots=True, eq=False)
class Bracket:
    """An object or a list in a message."""

    start: int
    end: int
    is_list: bool
    key: str  # under which it stands
    parent: Bracket | None
    strings: dict[str, String] = field(default_factory=dict)


class String(NamedTuple):
    start: int  # inside its quotes
    end: int
    key: str
    parent: Bracket


def messages(part: Part) -> Iterator[Message]:
    """Nothing, unless the part is JSON that can be edited."""
    with unwrapped(part.content) as plain:
        shape = shape_of(part.name, plain.head) if plain.editable else "binary"
        if shape == "lines":
            for number, (start, line) in enumerate(stream_lines(plain.reader()), 1):
                yield Message(line, start, number)
        elif shape == "json":
            data = plain.reader().read(_LONGEST_DOCUMENT)
            listed = list(_listed_messages(data)) if part.name else []
            yield from listed or [Message(data, 0, 1)]


def _listed_messages(data: bytes) -> Iterator[Message]:
    is_list = data[:64].lstrip().startswith(b"[")
    path = [] if is_list else ["messages" if b'"messages"' in data else "history"]
    line, counted = 1, 0
    for _, item in members(data, *path):
        line, counted = line + data.count(b"\n", counted, item.start), item.start
        yield Message(data[item.start : item.end], item.start, line)


def strings_of(message: Message) -> list[String]:
    """Its string values in order. In a torn message, open brackets reach to its end."""
    data, found, key = message.data, [], ""
    inside: Bracket | None = None
    for token in TOKEN.finditer(data):
        if token.lastindex == 2:
            key = decode(token[1][:64])
        elif token.lastindex:
            if inside:
                own_key = inside.key if inside.is_list else key
                found.append(String(*token.span(1), own_key, inside))
                inside.strings[own_key] = found[-1]
        elif token[0] in b"{[":
            own_key = inside.key if inside and inside.is_list else key
            inside = Bracket(token.start(), len(data), token[0] == b"[", own_key, inside)
        elif inside:
            inside.end, inside = token.end(), inside.parent
    return found


def speech_in(message: Message, keys: frozenset[str] = SPEECH_KEYS) -> list[Speech]:
    """What the user or the model says in it, without tool calls, results and reasoning."""
    if len(message.data) > _LONGEST_SPOKEN:
        return []
    try:
        return list(_speech(json.loads(decode(message.data), strict=False), "", keys))
    except (ValueError, RecursionError):
        return []


def _speech(value: Any, role: str, keys: frozenset[str]) -> Iterator[Speech]:
    if isinstance(value, list):
        for item in value:
            yield from _speech(item, role, keys)
    elif isinstance(value, dict):
        kind = str(value.get("role") or value.get("type") or "")
        if value.get("thought") or _NOT_SPEECH.search(kind):
            return
        role = _ROLES.get(kind, role)
        for key, item in value.items():
            if not isinstance(item, str):
                if item and not _NOT_SPEECH.search(key):
                    yield from _speech(item, role, keys)
            elif key in keys and item.strip() and not item.startswith("<"):  # a tag: injected
                yield Speech(role, item)


def is_heard(path: str, keys: frozenset[str] = SPEECH_KEYS) -> bool:
    """Whether a dotted path leads to words that the model was sent, and not to the envelope."""
    return not (keys | _TOOL_RESULT_KEYS).isdisjoint(path.split("."))
