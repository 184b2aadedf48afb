"""Whose a record is, in stores that have no notion of a user."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import unquote

from memcat.formats import fires
from memcat.model import Limit
from memcat.records import Hint, Record
from memcat.subject.prefilter.triggers import Triggers

_OWNER_FIELD = re.compile(
    r"(?:(?:langgraph_auth_)?user|actor|customer|owner)[-_]?(?:id|e?mail)?", re.IGNORECASE
)
_LETTER_THEN_DIGIT = re.compile(r"[^\W\d_].*\d")


def owners_in(fields: object) -> tuple[str, ...]:
    """The values of top-level fields such as `user_id` or `CustomerId`."""
    if not isinstance(fields, Mapping):
        return ()
    return distinct(
        str(value)
        for name, value in fields.items()
        if type(value) in (str, int) and _OWNER_FIELD.fullmatch(str(name))
    )


def labels_in(name: str, separators: str) -> tuple[str, ...]:
    """The whole parts of a name such as `users/cust-1/notes` or `user_id=cust-1:chat`."""
    parts = re.split(f"[{re.escape(separators)}]", name)
    return distinct(unquote(part.rpartition("=")[2]) or part for part in parts)


def owners_of_conversation(name: str, stated: Iterable[str], hint: Hint) -> tuple[str, ...]:
    """A thread's or workflow's owners: those it states, and those in an id like `chat:cust-1`."""
    stated = distinct(stated)
    # An ending counts too, as in `support-cust-1`, but a bare number could be anything's.
    ids = () if stated else filter(_LETTER_THEN_DIGIT.search, hint.owners)
    endings = (owner for owner in ids if name.endswith((f"-{owner}", f"_{owner}")))
    return distinct([*stated, name, *labels_in(name, ":/|#"), *endings])


def resembles_owned(record: Record, hint: Hint) -> bool:
    """Whether its name holds an id among other words: `cust-1-b` may be a chat, or a customer."""
    patterns = (rf"(?<![^\W_]){re.escape(owner)}(?![^\W_])" for owner in hint.owners)
    return not is_owned(record, hint) and any(re.search(p, record.name) for p in patterns)


def similar_ids(number: int, noun: str, store: str) -> list[Limit]:
    reason = (
        f"Some {noun} ({number}) have an id that holds the person's among other words, and match"
        " only by their text. To erase one whole, give its id with --id."
    )
    return [Limit("similar-ids", reason, store)] if number else []


def is_id(label: str, hint: Hint) -> bool:
    """Whether a part of a name stands for a user. One that spells a name is a title instead."""
    is_given = " " not in label and label.casefold() in map(str.casefold, hint.owners)
    return is_given or "@" in label or not names_anyone(label, hint)


def names_anyone(text: str, hint: Hint) -> bool:
    """A record goes whole on this answer, so a prefilter's guess is not enough."""
    if isinstance(hint.triggers, Triggers):
        return hint.triggers.names(text)
    return bool(hint.triggers and hint.triggers.fires(as_bytes(text)))


def without_owners(fields: Mapping[str, Any]) -> dict[str, Any]:
    """An owner is judged as one, not as text: a user id that spells a name may be a namesake's."""
    return {name: value for name, value in fields.items() if not owners_in({name: value})}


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
    # Together, as a name may stand in two cells.
    short = (
        p.content for p in record.parts if isinstance(p.content, bytes) and len(p.content) < 200
    )
    if triggers.fires(b"\n".join([names, *short])):
        return True
    return any(fires(part.content, triggers) for part in record.parts)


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
