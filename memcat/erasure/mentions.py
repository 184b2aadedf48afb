"""The passages of one segment that name a person."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

from memcat.formats.passages import ERASED, Passage, Passages
from memcat.formats.segment import Segment
from memcat.passages.others import other_people
from memcat.passages.sentences import Span
from memcat.passages.titles import subject_of
from memcat.subject import Match, Matcher

# Between a name and its own address: "Ann Lee <…>", "Ann Lee (email: …)", "Ann Lee, …".
_APPOSITION = re.compile(r"[\s*\"'`,:(<\[|—–-]*(?:(?:e-?mail|mailto|at|is at)[:\s]*)?", re.I)
_ORIGIN = re.compile(r"(?:applies_to|cwd|thread_id): ")
_THE_SAME_PERSON = ("lone-name", "initials", "other-address")


@dataclass(slots=True)
class Mention:
    match: Match
    passage: Passage


class Mentions:
    def __init__(
        self, segment: Segment, matcher: Matcher, *, identifier_only: bool, is_summary: bool
    ) -> None:
        self._is_summary = is_summary and segment.style == "note" and not identifier_only
        self._segment, self._matcher, self._identifier_only = segment, matcher, identifier_only
        self.matches = matcher.find(segment.text)
        self._own = [
            match
            for match in self.matches
            if match.certainty == "certain" or match.rule in _THE_SAME_PERSON
        ]
        self._passages = Passages(segment, self._others)

    def __iter__(self) -> Iterator[Mention]:
        """Certain ones first. A match inside a passage that goes anyway gives no more."""
        certain: list[Mention] = []
        for mention in self._mentions("certain", certain, []):
            parts = self._around_others_facts(mention) if self._is_summary else []
            yield from parts or [mention]
        yield from self._mentions("possible", [], certain)

    def is_by_name(self, mention: Mention) -> bool:
        """Whether the passage has no address, number or id that tells them from a namesake."""
        match, passage = mention.match, mention.passage
        if match.kind != "name" or passage.segment is not self._segment:
            return match.kind == "name"
        first, last = (bisect_left(self._own, at, key=lambda own: own.start) for at in passage.span)
        return not any(
            own.kind != "name" and own.certainty == "certain" and own.person == match.person
            for own in self._own[first:last]
        )

    def _mentions(
        self, certainty: str, found: list[Mention], going: list[Mention]
    ) -> list[Mention]:
        latest: dict[int, Mention] = {}
        gone = sorted((end, start) for each in going for start, end, _ in each.passage.edits)
        for match in self.matches:
            if match.certainty != certainty:
                continue
            index = bisect_left(gone, (match.end, 0))
            if index < len(gone) and gone[index][1] <= match.start:
                continue
            last = latest.get(match.person)
            if last and last.passage.segment is self._segment and _covers(last.passage, match):
                continue
            passage = self._passage(match)
            if last and (last.passage.span, last.passage.text) == (passage.span, passage.text):
                last.passage.edits = sorted({*last.passage.edits, *passage.edits})
                continue
            latest[match.person] = Mention(match, passage)
            found.append(latest[match.person])
        return found

    def _around_others_facts(self, mention: Mention) -> list[Mention]:
        """An agent heads a summary with whoever came up, and lists other people's facts under it.
        Those stay, with the headings and the lines that say where they came from."""
        match, text, markdown = mention.match, self._segment.text, self._passages.markdown
        heading = markdown.block_at(match.start)
        title = text[slice(*heading.own)]
        if heading.kind != "heading" or mention.passage.shared:
            return []
        found = self._matcher.find(title)
        if (subject := subject_of(title, found)) is None or subject[1] == "is":
            return []
        edits = [
            (heading.own[0] + each.start, heading.own[0] + each.end, ERASED)
            for each in found
            if each.certainty == "certain"
        ]
        passages = [Passage(self._segment, heading.own, edits)]
        position, has_others = heading.own[1], False
        while position < heading.whole[1]:
            block = markdown.block_at(position)
            end = max(block.own[1] if block.kind == "heading" else block.whole[1], position + 1)
            span, position = (position, end), end
            own = text[slice(*span)]
            if inside := [each for each in self.matches if span[0] <= each.start < end]:
                if self._others(text, *span):
                    has_others = True
                    passages += [self._passage(e) for e in inside if e.certainty == "certain"]
                    continue
            elif other_people(own):
                has_others = True
                continue
            if inside or not (block.kind in ("heading", "blank") or _ORIGIN.match(own)):
                passages.append(Passage(self._segment, span, [(*span, "")]))
        return [Mention(match, passage) for passage in passages] * has_others

    def _passage(self, match: Match) -> Passage:
        if self._identifier_only:
            return self._passages.mention(match.start, match.end)
        return self._passages.around(match.start, match.end)

    def _others(self, text: str, start: int, end: int) -> list[Span]:
        spans = other_people(text[start:end])
        if not spans:
            return []
        if text is self._segment.text:
            first = bisect_left(self._own, start - 300, key=lambda match: match.start)
            last = bisect_left(self._own, end, key=lambda match: match.start)
            own = [(match.start, match.end) for match in self._own[first:last]]
        else:
            found = self._matcher.find(text[start:end])
            own = [(start + match.start, start + match.end) for match in found]
        return [
            (start + low, start + high)
            for low, high in spans
            if not any(_is_theirs(text, (start + low, start + high), span) for span in own)
        ]


def _is_theirs(text: str, span: Span, own: Span) -> bool:
    if span[0] < own[1] and own[0] < span[1]:
        # "Lee, Bo Chen" may have been read as one name.
        rest = text[span[0] : own[0]] + " " + text[own[1] : span[1]]
        return len(rest.split()) < 2 or not other_people(rest)
    is_address = "@" in text[span[0] : span[1]] and "@" not in text[own[0] : own[1]]
    return is_address and own[1] <= span[0] and bool(_APPOSITION.fullmatch(text, own[1], span[0]))


def _covers(passage: Passage, match: Match) -> bool:
    return any(start <= match.start and match.end <= end for start, end, _ in passage.edits)
