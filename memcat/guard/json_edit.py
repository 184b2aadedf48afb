"""Adds, replaces and removes one value in JSON text, and leaves every other byte as it is."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Keys = Sequence[str | int]
_SPACE = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | int
    start: int
    value: int
    end: int


def put(text: str, keys: Keys, value: Any) -> str:
    """Set a value whose parent exists. An index past the end of a list appends."""
    opening = _start_of(text, keys[:-1])
    members, closing = _members(text, opening)
    indent = re.search(r"\n([ \t]+)\S", text)
    step = indent[1] if indent else "  "
    margin = "\n" + step * len(keys)
    written = json.dumps(value, indent=step, ensure_ascii=False).replace("\n", margin)
    if old := _named(members, keys[-1]):
        return text[: old.value] + written + text[old.end :]
    if isinstance(keys[-1], str):
        written = f"{json.dumps(keys[-1])}: {written}"
    if members:
        return f"{text[: members[-1].end]},{margin}{written}{text[members[-1].end :]}"
    return f"{text[: opening + 1]}{margin}{written}{margin.removesuffix(step)}{text[closing:]}"


def remove(text: str, keys: Keys) -> str:
    opening = _start_of(text, keys[:-1])
    members, closing = _members(text, opening)
    gone = _named(members, keys[-1])
    if not gone:
        return text
    if len(members) == 1:
        return text[: opening + 1] + text[closing:]
    index = members.index(gone)
    if index == 0:
        return text[: gone.start] + text[members[1].start :]
    return text[: members[index - 1].end] + text[gone.end :]


def _start_of(text: str, keys: Keys) -> int:
    position = _skip(text, 0)
    for key in keys:
        member = _named(_members(text, position)[0], key)
        if not member:
            raise KeyError(key)
        position = member.value
    return position


def _named(members: list[_Member], key: str | int) -> _Member | None:
    """The last one, which is the one that a parser keeps."""
    return next((member for member in reversed(members) if member.key == key), None)


def _members(text: str, opening: int) -> tuple[list[_Member], int]:
    members: list[_Member] = []
    position = _skip(text, opening + 1)
    while text[position] not in "]}":
        start, key = position, len(members)
        if text[opening] == "{":
            key, position = _DECODER.raw_decode(text, position)
        value = _skip(text, position)
        end = _DECODER.raw_decode(text, value)[1]
        members.append(_Member(key, start, value, end))
        position = _skip(text, end)
    return members, position


def _skip(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position
