"""Keeps people out of what memcat itself writes: receipts, the ledger and the fleet's records."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

from memcat.model import UsageError
from memcat.subject import Identifier, Matcher
from memcat.subject.person import Person, identifiers_of
from memcat.subject.suggestions import identifiers_in

Span = tuple[int, int]

MASK = "[person]"
_OPAQUE_FIELDS = ("id", "store", "code", "outcome", "status", "fingerprint", "kind", "agent", "hit")


class Mask:
    """Puts `MASK` in the place of these people, in any spelling that a search would find."""

    def __init__(
        self, people: Sequence[Person], matcher: Matcher | None = None, ids: Iterable[str] = ()
    ) -> None:
        """`matcher` is one that was already built for them, and `ids` are theirs in any store."""
        self._people = people
        self._matcher = matcher or Matcher(identifiers_of(people))
        texts = (each.text for person in people for each in person.identifiers)
        # In a folder's name, Claude Code turns each letter outside ASCII into a dash.
        slugs = (re.sub("[^A-Za-z0-9]", "-", text) for text in texts)
        self._words = [*ids, *(slug for slug in slugs if len(slug.replace("-", "")) > 3)]

    def __call__(self, text: str) -> str:
        """For what memcat words itself, where a person can only have come in with a path or id."""
        if not (self._people or self._words):
            return text
        return relabelled(text, [(self._spans(text), MASK)])

    def free_text(self, text: str, kinds: Collection[str] = ("email", "phone")) -> str:
        """For what somebody typed. Any part of a name goes too, and anything of these `kinds`."""
        spans = [*self._spans(text)]
        spans += [(a, b) for a, b, found in identifiers_in(text) if found.kind in kinds]
        spans += [(match.start, match.end) for match in Matcher(self._pieces()).find(text)]
        return relabelled(text, [(spans, MASK)])

    def account(self, name: str) -> str:
        """For the name of whoever acted, which stays whole unless it is certainly one of them."""
        is_theirs = any(match.certainty == "certain" for match in self._matcher.find(name))
        return MASK if is_theirs else name

    def _spans(self, text: str) -> Iterator[Span]:
        for match in self._matcher.find(text):
            if match.rule != "lone-name" or match.end - match.start > 2:
                yield match.start, match.end
        lowered = text.lower()
        for word in self._words:
            if word.lower() in lowered:
                pattern = rf"(?i)(?<![a-z0-9]){re.escape(word)}(?![a-z0-9])"
                yield from (found.span() for found in re.finditer(pattern, text))

    def _pieces(self) -> list[list[Identifier]]:
        """Each identifier, and each word of a name, on its own."""
        pieces = [each for person in self._people for each in person.identifiers + person.exclude]
        names = " ".join(each.text for each in pieces if each.kind == "name")
        owners = (owner for person in self._people for _, owner in person.ids)
        for text in (*re.findall(r"[^\W\d_]{2,}", names), *owners):
            with suppress(UsageError):
                pieces.append(Identifier.parse(text))
        return [[identifier] for identifier in dict.fromkeys(pieces)]


def relabelled(text: str, layers: Sequence[tuple[Iterable[Span], str]]) -> str:
    """Put each layer's label in place of its spans. A later layer covers an earlier one."""
    labels = [""] * len(text)
    for spans, label in layers:
        for start, end in spans:
            labels[start:end] = [label] * (end - start)
    if not any(labels):
        return text
    runs = groupby(zip(labels, text, strict=True), lambda pair: pair[0])
    return "".join(label or "".join(char for _, char in run) for label, run in runs)


def masked(value: Any, mask: Callable[[str], str]) -> Any:
    """JSON data with each of its texts masked."""
    if isinstance(value, dict):
        return {k: v if k in _OPAQUE_FIELDS else masked(v, mask) for k, v in value.items()}
    if isinstance(value, list):
        return [masked(item, mask) for item in value]
    return mask(value) if isinstance(value, str) else value
