"""Whether a text names any of the people under a hold or on the suppression list."""

from __future__ import annotations

from collections.abc import Sequence

from memcat.subject import Identifier, Match, Matcher


class People:
    def __init__(
        self, subjects: Sequence[Sequence[str]], namesakes: Sequence[Sequence[str]] = ()
    ) -> None:
        """`namesakes` has, for each person, the identifiers that show a text is someone else's."""
        self._anyone = bool(subjects)
        self._matcher, self._namesakes = Matcher(_parsed(subjects)), Matcher(_parsed(namesakes))
        self._matches("warm up")  # what it builds on first use must not hold up a request

    def named_in(self, text: str) -> bool:
        """For certain, and not beside a namesake's identifier."""
        named = _certain(self._matches(text))
        return bool(named and named - _certain(self._namesakes.find(text)))

    def possibly_in(self, text: str) -> bool:
        return any(match.rule != "lone-name" for match in self._matches(text))

    def _matches(self, text: str) -> list[Match]:
        return self._matcher.find(text) if self._anyone else []


def _certain(matches: list[Match]) -> set[int]:
    return {match.person for match in matches if match.certainty == "certain"}


def _parsed(people: Sequence[Sequence[str]]) -> list[list[Identifier]]:
    return [[Identifier.parse(text) for text in known] for known in people]
