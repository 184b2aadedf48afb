"""Keeps the people on this machine's suppression list out of the notes that are sent."""

from __future__ import annotations

from collections.abc import Sequence

from memcat.catalog.suppressions import Suppression
from memcat.formats import rewrite, segments
from memcat.formats.excerpts import Excerpt
from memcat.formats.mentions import passages_of
from memcat.guard.roster import Roster
from memcat.passages.model import Cast
from memcat.records import Cut, Layout, Part
from memcat.subject.prefilter.triggers import Triggers


class Screen:
    def __init__(self, erased: Sequence[Suppression]) -> None:
        self._erased = Roster(erased)
        self._triggers = Triggers(self._erased.people) if erased else None

    def passed(self, name: str, note: bytes) -> bytes | None:
        """The note without their passages; None if it is named after one of them."""
        if self._triggers is None:
            return note
        if self._erased.named_in(name.rpartition("/")[2], note.decode(errors="replace")):
            return None
        part = Part("content", note, Layout(note=True), name)
        cast = Cast(self._erased.people, self._erased.matcher)
        cuts: list[Cut] = []
        for segment in segments(part, self._triggers):
            for passage in passages_of(segment, cast):
                excerpt = Excerpt(segment, passage.span, passage.edits)
                is_namesake = passage.match.person in self._erased.namesakes_in(excerpt.text)
                if passage.certainty == "certain" and not is_namesake:
                    cuts += excerpt.cuts(part)
        return rewrite(part, cuts) if cuts else note
