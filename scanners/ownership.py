"""Whose a record is, in stores that have no notion of a user."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import unquote

from memcat.plugin import Hint, Record, fires

_OWNER_FIELD = re.compile(
    r"(?:(?:langgraph_auth_)?user|actor|customer|owner)[-_]?(?:id|e?mail)?", re.IGNORECASE
)


def owners_in(fields: object) -> tuple[str, ...]:
    """The values of top-level fields such as `user_id` or `CustomerId`."""
    if not isinstance(fields, Mapping):
        return ()
    return distinct(
        str(value)
        for name, value in fields.items()
        if type(value) in (str, int) and _OWNER_FIELD.fullmatch(str(name))
    )


def labels(name: str, separators: str) -> tuple[str, ...]:
    """The whole parts of a name such as `users/cust-1/notes` or `user_id=cust-1:chat`."""
    parts = re.split(f"[{re.escape(separators)}]", name)
    return distinct(unquote(part.rpartition("=")[2]) or part for part in parts)


def distinct(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, values)))


def json_object(text: Any) -> dict[str, Any]:
    """Empty for anything but the text of a JSON object."""
    try:
        value = json.loads(text)
    except (ValueError, TypeError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def as_bytes(text: str) -> bytes:
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:  # half an emoji, which inside JSON becomes its own escape again
        return text.encode("utf-8", "backslashreplace")


def as_json(value: object) -> bytes:
    return as_bytes(json.dumps(value, ensure_ascii=False, indent=0, default=str))


def from_json(data: bytes) -> Any:
    return json.loads(data.decode("utf-8", "surrogateescape"))


def is_owned(record: Record, hint: Hint) -> bool:
    wanted = {owner.casefold() for owner in hint.owners}
    return any(owner.casefold() in wanted for owner in record.owners)


def is_wanted(record: Record, hint: Hint) -> bool:
    triggers = hint.triggers
    if triggers is None or is_owned(record, hint):
        return True
    names = as_bytes("\n".join([record.name, record.title, *record.owners]))
    return triggers.fires(names) or any(fires(part.content, triggers) for part in record.parts)


class _NoText:
    overlap = 0
    words: tuple[tuple[str, ...], ...] = ()

    def fires(self, data: bytes) -> bool:
        return False

    def offsets(self, data: bytes) -> list[int]:
        return []


def owned_by(owners: Iterable[str]) -> Hint:
    """A hint that asks for these owners' records, whatever they say."""
    return Hint(_NoText(), frozenset(owners))
