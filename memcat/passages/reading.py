"""Reads one text: short names first, then records, then the prose that is left."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from memcat.passages import prose, short_names
from memcat.passages.model import Passage, Span, Text
from memcat.passages.shapes import in_records
from memcat.subject import Match


def passages_in(text: Text) -> list[Passage]:
    """Certain ones first, each kind in the order of the text."""
    text = replace(text, matches=short_names.settled(text))
    records = in_records(text, passages_in)
    return _distinct([*records, *prose.in_prose(text, _outside(text.matches, records))])


def identifiers_alone(text: Text) -> list[Passage]:
    """Nothing goes but the matches. A short name then stays a possible one."""
    sure = {(match.start, match.person) for match in short_names.settled(text)}
    matches = (match for match in text.matches if (match.start, match.person) in sure)
    return _distinct([prose.mention(text, match) for match in matches])


def _outside(matches: Sequence[Match], records: Sequence[Passage]) -> list[Match]:
    """What stands beside a field is only possible, so it settles no match of its own."""
    taken = _Stretches(
        (each.match.person, each.span) for each in records if each.reason != "rest-of-record"
    )
    return [match for match in matches if not taken.hold(match.person, (match.start, match.end))]


def _distinct(passages: list[Passage]) -> list[Passage]:
    """One passage for each stretch, and no possible one that goes anyway."""
    by_place: dict[tuple[int, Span, str], Passage] = {}
    for each in passages:
        same = by_place.setdefault((each.match.person, each.span, each.certainty), each)
        if same is not each:
            same.edits = sorted({*same.edits, *each.edits})
    certain = [each for each in by_place.values() if each.certainty == "certain"]
    going = _Stretches((each.match.person, edit[:2]) for each in certain for edit in each.edits)
    possible = [
        each
        for each in by_place.values()
        if each.certainty != "certain"
        and not all(going.hold(each.match.person, edit[:2]) for edit in each.edits)
    ]
    return [*sorted(certain, key=_start), *sorted(possible, key=_start)]


def _start(passage: Passage) -> int:
    return passage.span[0]


class _Stretches:
    """Each person's stretches of a text, joined where they touch."""

    def __init__(self, spans: Iterable[tuple[int, Span]]) -> None:
        self._joined: dict[int, list[Span]] = defaultdict(list)
        for person, (start, end) in sorted(spans):
            own = self._joined[person]
            if own and start <= own[-1][1]:
                own[-1] = (own[-1][0], max(end, own[-1][1]))
            else:
                own.append((start, end))

    def hold(self, person: int, span: Span) -> bool:
        own = self._joined[person]
        index = bisect_right(own, span[0], key=lambda stretch: stretch[0])
        return index > 0 and span[1] <= own[index - 1][1]
