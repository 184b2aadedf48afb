"""What one round of a search for people goes by, and what the next adds to it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from memcat.erasure.selectors.note_lines import NoteLine, NoteLines
from memcat.erasure.selectors.person.known_matcher import KnownMatcher
from memcat.erasure.selectors.person.note_copies import NoteCopies
from memcat.subject import Identifier
from memcat.subject.prefilter.triggers import Triggers


class Round(NamedTuple):
    learnt: set[tuple[int, Identifier, str]]  # whose, and whether followed or suggested
    note_lines: set[NoteLine]
    kept_notes: set[tuple[str, str]]
    linked: list[set[tuple[str, str]]]

    @classmethod
    def of(
        cls, matcher: KnownMatcher, copies: NoteCopies, linked: Sequence[set[tuple[str, str]]]
    ) -> Round:
        own = [set(each) for each in linked]
        return cls(matcher.learnt, set(copies.copied_lines), set(copies.kept_notes), own)

    def news_since(self, earlier: Round) -> Triggers | None:
        """They fire wherever this round may judge a text otherwise. None if that is anywhere."""
        identifiers = [identifier for _, identifier, _ in self.learnt ^ earlier.learnt]
        is_alike = (self.kept_notes, self.linked) == (earlier.kept_notes, earlier.linked)
        # Part of a name counts where no trigger fires.
        if not is_alike or any(each.kind == "name" for each in identifiers):
            return None
        return Triggers([identifiers], NoteLines(self.note_lines ^ earlier.note_lines).literals)
