"""Finds people by the identifiers that were given, and by those learnt since."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from memcat.erasure.selectors.person.following import identifier_key
from memcat.model import Known
from memcat.passages.leads import is_labelled
from memcat.subject import Identifier, Match, Matcher
from memcat.subject.decoding import Decoded, readings

FOLLOWED, SUGGESTED = "followed", "suggested"  # a match's rule
_SHORTEST = 4  # characters; a row number such as 17 stands everywhere
_SHORT_VALUE = 200
_GOES_ON = re.compile(r"[-_][^\W_]")  # K-7712-b may be another customer than K-7712
_PLAIN_NUMBER = re.compile(r"\d{1,7}")


class KnownMatcher(Matcher):
    """A match of an identifier that is only suggested is a possible one."""

    def __init__(self, people: Sequence[Sequence[Known]]) -> None:
        given = [[_searchable(k) for k in known if k.source == "given"] for known in people]
        super().__init__(given)
        self.sure = [[_searchable(k) for k in known if k.source != SUGGESTED] for known in people]
        sought = [list(filter(_is_sought, known)) for known in people]
        self.sought = [list(map(_searchable, known)) for known in sought]
        self._learnt = [
            (person, each)
            for person, known in enumerate(sought)
            for each in known
            if each.source != "given"
        ]
        self.learnt = {(person, _searchable(k), str(k.source)) for person, k in self._learnt}
        self._learnt_matcher = Matcher([[_searchable(each)] for _, each in self._learnt])
        self._in_short_value = lru_cache(1024)(self._find)  # a table's rows repeat their values

    def find(self, text: str) -> list[Match]:
        return list(self._in_short_value(text)) if len(text) <= _SHORT_VALUE else self._find(text)

    def _find(self, text: str) -> list[Match]:
        if not self._learnt:
            return super().find(text)
        ways = list(readings(text))
        given = self.find_in(ways, len(text))
        if not (learnt := self._learnt_in(text, ways)):
            return given
        # A certain match of what was given comes first, then what was followed, then the rest.
        ranked = sorted([*given, *learnt], key=lambda match: match.certainty != "certain")
        taken: dict[int, list[Match]] = {}
        for match in ranked:
            own = taken.setdefault(match.person, [])
            at = bisect_left(own, match.end, key=lambda other: other.start)
            if not at or own[at - 1].end <= match.start:
                own.insert(at, match)
        kept = (match for own in taken.values() for match in own)
        return sorted(kept, key=lambda match: (match.start, match.end, match.person))

    def key_at(self, text: str, match: Match) -> str:
        """The key of the address, number or id that a certain match is a spelling of."""
        written = text[match.start : match.end]
        same_kind = [each for each in self.sought[match.person] if each.kind == match.kind]
        meant = (each for each in same_kind if len(same_kind) == 1 or each.same_as(written))
        return identifier_key(next(meant, Identifier(written, match.kind)))

    def _learnt_in(self, text: str, ways: Sequence[Decoded]) -> list[Match]:
        matches = []
        for match in self._learnt_matcher.find_in(ways, len(text)):
            person, known = self._learnt[match.person]
            if _PLAIN_NUMBER.fullmatch(known.text) and not is_labelled(text, match.start):
                continue
            if known.source == SUGGESTED:
                match = replace(match, certainty="possible", rule=SUGGESTED)
            elif known.kind == "id" and _GOES_ON.match(text, match.end):
                match = replace(match, certainty="possible", rule="longer-name")
            elif match.certainty == "certain":
                match = replace(match, rule=FOLLOWED)
            matches.append(replace(match, person=person))
        return matches


def _is_sought(known: Known) -> bool:
    return known.source == "given" or len(known.text) >= _SHORTEST


def _searchable(known: Known) -> Identifier:
    """A bank account is written in one word, or in groups of four."""
    if known.source != "given" and re.fullmatch(r"[A-Z]{2}\d\d[A-Z0-9]{11,30}", known.text):
        return Identifier(" ".join(re.findall("..?.?.?", known.text)), known.kind)
    return Identifier(known.text, known.kind)
