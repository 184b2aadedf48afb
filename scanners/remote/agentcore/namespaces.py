"""Whose an AgentCore record is. It has no actor field: only its namespace tells."""

from __future__ import annotations

import re
from collections.abc import Iterable

_VARIABLE = re.compile(r"\{\w+\}")


class Namespaces:
    def __init__(self, templates: Iterable[str], actors: Iterable[str]) -> None:
        self._templates = sorted(set(templates))
        self._actors = {actor.casefold() for actor in actors}

    def roots(self) -> list[str]:
        """The subtrees to list. Namespaces need not begin with a slash."""
        roots = {"/"}
        for template in self._templates:
            fixed, variable, _ = template.partition("{")
            roots.add(fixed[: fixed.rfind("/") + 1] if variable else fixed)
        return sorted(roots - {""})

    def unrooted(self) -> list[str]:
        """Templates that begin with a variable or a part of a segment, so no root covers them."""
        return [template for template in self._templates if "{" in template.partition("/")[0]]

    def owners(self, namespace: str) -> tuple[str, ...]:
        """By the templates if one fits, and else by whole segments that are known actors."""
        known, unknown = [], []
        for template in self._templates:
            before, variable, after = template.partition("{actorId}")
            if not variable or not (start := re.match(_pattern(before), namespace)):
                continue
            rest = namespace[start.end() :]
            if actor := self._actor_at(rest, after.partition("/")[0]):
                known.append(actor)
            elif fit := re.fullmatch(f"([^/]+){_pattern(after.rstrip('/'))}/?", rest):
                unknown.append(fit[1])
        starts = [0, *(slash.end() for slash in re.finditer("/", namespace))]
        loose = (self._actor_at(namespace[start:]) for start in starts)
        return tuple(known or unknown or filter(None, loose))

    def _actor_at(self, text: str, suffix: str = "") -> str | None:
        """The longest known actor that the text begins with: an id may contain slashes."""
        ends = [end.start() for end in re.finditer(f"(?={_pattern(suffix)}(/|$))", text)]
        starts = (text[:end] for end in reversed(ends))
        return next((start for start in starts if start.casefold() in self._actors), None)


def _pattern(template: str) -> str:
    return "[^/]+".join(map(re.escape, _VARIABLE.split(template)))
