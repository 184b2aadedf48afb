"""The passages of one segment, as far as its bytes let more than an identifier go."""

from __future__ import annotations

from collections.abc import Sequence

from memcat.formats.jsondata import Values
from memcat.formats.segment import Segment
from memcat.passages.model import Cast, Edit, Passage, Span, Text
from memcat.passages.reading import identifiers_alone, passages_in
from memcat.subject import Match


def passages_of(
    segment: Segment,
    cast: Cast,
    matches: Sequence[Match] | None = None,
    *,
    identifier_only: bool = False,
) -> list[Passage]:
    """`matches` are the cast's in the segment, if they are known."""
    string, style = segment.text, segment.style
    if not (matches := cast.matcher.find(string) if matches is None else matches):
        return []
    if style == "number":
        whole = Edit(0, len(string), "0")
        return [Passage(whole[:2], [whole], m, "identifier", m.certainty) for m in matches[:1]]
    if style == "note" or style == "prose" or style == "code":
        text = Text(string, style, matches, cast)
        passages = identifiers_alone(text) if identifier_only else passages_in(text)
        if segment.is_json:
            values = Values(string)
            # A match outside the values shows that the syntax is broken there already.
            strays = [match.start for match in matches if not values.has(match.start)]
            for each in passages:
                if not any(each.span[0] <= stray < each.span[1] for stray in strays):
                    each.edits = values.confined(each.edits)
                    each.shared = values.confined(each.shared)
        return passages
    passages = identifiers_alone(Text(string, "prose", matches, cast))
    if style in ("binary", "archive"):
        for passage in passages:
            passage.span = _printable_around(string, passage)
    return passages


def _printable_around(string: str, passage: Passage) -> Span:
    low, high = passage.match.start, passage.match.end
    while low > passage.span[0] and string[low - 1].isprintable():
        low -= 1
    while high < passage.span[1] and string[high].isprintable():
        high += 1
    return low, high
