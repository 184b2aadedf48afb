"""Keeps the people on this machine's suppression list out of the notes that are sent."""

from __future__ import annotations

from collections.abc import Sequence

from memcat.catalog.suppressions import Suppression
from memcat.erasure.mentions import Mentions
from memcat.formats import rewrite, segments
from memcat.guard.roster import Roster
from memcat.records import Layout, Part
from memcat.subject import Triggers


class Screen:
    def __init__(self, erased: Sequence[Suppression]) -> None:
        self._erased = Roster.of_erased(erased)
        self._triggers = Triggers(self._erased.people) if erased else None

    def passed(self, name: str, note: bytes) -> bytes | None:
        """The note without their passages; None if it is named after one of them."""
        if self._triggers is None:
            return note
        if self._erased.named_in(name.rpartition("/")[2], note.decode(errors="replace")):
            return None
        part = Part("content", note, Layout(note=True), name)
        cuts = [
            cut
            for segment in segments(part, self._triggers)
            for mention in Mentions(
                segment, self._erased.matcher, identifier_only=False, is_summary=False
            )
            if mention.match.certainty == "certain"
            if mention.match.person not in self._erased.namesakes_in(mention.passage.text)
            for cut in mention.passage.cuts(part)
        ]
        return rewrite(part, cuts) if cuts else note
