"""Whether a text names any of the people under a hold or on the suppression list."""

from __future__ import annotations

from collections.abc import Sequence

from memcat.catalog.holds import Hold
from memcat.catalog.suppressions import Suppression
from memcat.subject import Identifier, Match, Matcher


class Roster:
    def __init__(
        self, subjects: Sequence[Sequence[str]], namesakes: Sequence[Sequence[str]] = ()
    ) -> None:
        """`namesakes` has, for each person, the identifiers that show a text is someone else's."""
        self.people = _parsed(subjects)
        self.matcher = Matcher(self.people, short_names=False)
        self._namesakes = Matcher(_parsed(namesakes), short_names=False)

    @classmethod
    def of_held(cls, holds: Sequence[Hold]) -> Roster:
        return cls([hold.subjects for hold in holds if hold.subjects])

    @classmethod
    def of_erased(cls, erased: Sequence[Suppression]) -> Roster:
        return cls([person.subjects for person in erased], [person.exclude for person in erased])

    def certain(self, text: str) -> list[Match]:
        return [match for match in self._matches(text) if match.certainty == "certain"]

    def named_in(self, text: str, context: str | None = None) -> bool:
        """For certain, and with no namesake's identifier in the context, by default the text."""
        named = {match.person for match in self.certain(text)}
        return bool(named and named - self.namesakes_in(text if context is None else context))

    def namesakes_in(self, text: str) -> set[int]:
        return {m.person for m in self._namesakes.find(text) if m.certainty == "certain"}

    def possibly_in(self, text: str) -> bool:
        return any(match.rule != "lone-name" for match in self._matches(text))

    def _matches(self, text: str) -> list[Match]:
        return self.matcher.find(text) if self.people else []


def _parsed(people: Sequence[Sequence[str]]) -> list[list[Identifier]]:
    return [[Identifier.parse(text) for text in known] for known in people]
