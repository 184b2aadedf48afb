"""Whose a key is, by its name."""

from __future__ import annotations

import re

from memcat.plugin import Hint, as_text, distinct, labels_in, owners_of_conversation

_USER_NUMBER = re.compile(r"(?i)(?:user|customer|actor|owner|session)s?(?:[-_]?id)?[:/=](\d+)\b")
_REFERENCE = re.compile(rb"[\w.:/#{}@+=-]{1,200}")
# The OpenAI Agents SDK keeps a session in a hash, with these two keys beside it.
_SESSION_PART = re.compile(r":(?:messages|counter)\Z")


def owners_of_key(name: str, hint: Hint) -> tuple[str, ...]:
    """A bare number counts only after a word for a user: `order:17` is not user 17's."""
    labels = [label for label in labels_in(name, ":/|#{}") if not label.isdecimal()]
    owners = (owner for label in labels for owner in owners_of_conversation(label, (), hint))
    return distinct([*owners, *_USER_NUMBER.findall(name)])


def owners_of_reference(data: bytes, hint: Hint) -> tuple[str, ...]:
    """A value that is only an id or a key's name, as in a set of all users, is that user's."""
    return owners_of_key(as_text(data), hint) if _REFERENCE.fullmatch(data) else ()


def session_of(name: str) -> str:
    return _SESSION_PART.sub("", name)
