"""Keeps erased people out of memcat's own files."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

from memcat.subject import Matcher
from memcat.subject.person import Person

MASK = "[person]"
_OPAQUE_FIELDS = ("id", "store", "code", "outcome", "status", "fingerprint", "kind", "agent", "hit")


def mask_people(
    text: str, people: Sequence[Person], matcher: Matcher, ids: Sequence[str] = ()
) -> str:
    reach = len(text)
    for match in reversed(matcher.find(text)):
        if match.rule != "lone-name" or match.end - match.start > 2:
            text = text[: match.start] + MASK + text[min(match.end, reach) :]
            reach = match.start
    # In a folder's name, Claude Code turns each letter outside ASCII into a dash.
    slugs = [re.sub("[^A-Za-z0-9]", "-", i.text) for person in people for i in person.identifiers]
    for word in (*ids, *(slug for slug in slugs if len(slug.replace("-", "")) > 3)):
        if word.lower() in text.lower():
            text = re.sub(rf"(?i)(?<![a-z0-9]){re.escape(word)}(?![a-z0-9])", MASK, text)
    return text


def masked(value: Any, mask: Callable[[str], str]) -> Any:
    """JSON data with each of its texts masked."""
    if isinstance(value, dict):
        return {k: v if k in _OPAQUE_FIELDS else masked(v, mask) for k, v in value.items()}
    if isinstance(value, list):
        return [masked(item, mask) for item in value]
    return mask(value) if isinstance(value, str) else value
