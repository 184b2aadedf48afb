"""Keeps the people on this machine's suppression list out of the notes that are sent."""

from __future__ import annotations

from collections.abc import Sequence

from memcat.catalog.suppressions import Suppression
from memcat.erasure.mentions import Mentions
from memcat.formats import rewrite, segments
from memcat.records import Layout, Part
from memcat.subject import Identifier, Matcher, Triggers


class Screen:
    def __init__(self, erased: Sequence[Suppression]) -> None:
        people = [list(map(Identifier.parse, person.subjects)) for person in erased]
        namesakes = [list(map(Identifier.parse, person.exclude)) for person in erased]
        self._triggers = Triggers(people) if people else None
        self._people, self._namesakes = Matcher(people), Matcher(namesakes)

    def passed(self, name: str, note: bytes) -> bytes | None:
        """The note without their passages; None if it is named after one of them."""
        if self._triggers is None:
            return note
        if self._named(name.rpartition("/")[2], note.decode(errors="replace")):
            return None
        part = Part("content", note, Layout(note=True), name)
        cuts = [
            cut
            for segment in segments(part, self._triggers)
            for mention in Mentions(segment, self._people, identifier_only=False)
            if mention.match.certainty == "certain"
            if mention.match.person not in _certain(self._namesakes, mention.passage.text)
            for cut in mention.passage.cuts(part)
        ]
        return rewrite(part, cuts) if cuts else note

    def _named(self, title: str, text: str) -> bool:
        named = _certain(self._people, title)
        return bool(named and named - _certain(self._namesakes, text))


def _certain(matcher: Matcher, text: str) -> set[int]:
    return {match.person for match in matcher.find(text) if match.certainty == "certain"}
