"""Whether a text names any of the people on the suppression list."""

from __future__ import annotations

from collections.abc import Sequence

from memcat.catalog.suppressions import Suppression
from memcat.subject import Identifier, Match, Matcher


class Roster:
    def __init__(self, erased: Sequence[Suppression]) -> None:
        self.people = _parsed([person.subjects for person in erased])
        self.matcher = Matcher(self.people, short_names=False)
        # For each person, the identifiers that show a text is someone else's.
        namesakes = _parsed([person.exclude for person in erased])
        self._namesakes = Matcher(namesakes, short_names=False)

    def certain(self, text: str) -> list[Match]:
        matches = self.matcher.find(text) if self.people else []
        return [match for match in matches if match.certainty == "certain"]

    def named_in(self, text: str, context: str | None = None) -> bool:
        """For certain, and with no namesake's identifier in the context, by default the text."""
        named = {match.person for match in self.certain(text)}
        return bool(named and named - self.namesakes_in(text if context is None else context))

    def namesakes_in(self, text: str) -> set[int]:
        return {m.person for m in self._namesakes.find(text) if m.certainty == "certain"}


def _parsed(people: Sequence[Sequence[str]]) -> list[list[Identifier]]:
    return [[Identifier.parse(text) for text in known] for known in people]
