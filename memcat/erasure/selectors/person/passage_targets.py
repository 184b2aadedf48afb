"""Turns the passages of one segment into targets, and notes what they show of the person."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from memcat.erasure.excerpt_targets import excerpt_target
from memcat.erasure.protected_passages import split_off
from memcat.erasure.selectors.person.known_matcher import FOLLOWED, KnownMatcher
from memcat.erasure.target import Target
from memcat.formats.excerpts import Excerpt
from memcat.formats.mentions import passages_of
from memcat.formats.segment import Segment, Style
from memcat.passages.leads import (
    Lead,
    Sighting,
    is_said_of_another,
    leads_in_fields,
    leads_in_prose,
)
from memcat.passages.model import ERASED, Cast, Edit, Passage, Span
from memcat.passages.others import other_people
from memcat.records import Cut, Part, Record, Source
from memcat.subject import Match

NAMESAKE = "It carries an identifier given with --not."
_OF_RECORDS = ("record", "side-role", "field")
_LONGEST_VALUE = 24  # characters; a longer one may be a sentence
_REMEMBERED_TEXTS, _LONGEST_REMEMBERED = 64, 32 << 10
Reading = tuple[list[Match], list[Passage]]


@dataclass
class Who:
    """The people who are sought, and their namesakes by the same numbers."""

    cast: Cast
    matcher: KnownMatcher
    namesakes: Cast | None
    follow: bool
    # Agents write most messages several times, and a note is read in every round.
    _recent: Callable[[str, Style, bool, bool], Reading] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self._recent = lru_cache(_REMEMBERED_TEXTS)(self._read)

    def read(self, segment: Segment, identifier_only: bool) -> Reading:
        read = self._recent if len(segment.text) <= _LONGEST_REMEMBERED else self._read
        return read(segment.text, segment.style, segment.is_json, identifier_only)

    def _read(self, text: str, style: Style, is_json: bool, identifier_only: bool) -> Reading:
        matches = self.matcher.find(text)
        bare = Segment(text, style, int, 0, is_json=is_json)
        return matches, passages_of(bare, self.cast, matches, identifier_only=identifier_only)

    def has_namesake(self, text: str, person: int) -> bool:
        matches = self.namesakes.matcher.find(text) if self.namesakes else ()
        return any(match.person == person and match.certainty == "certain" for match in matches)

    def describe_whole(self, found: Target, text: str) -> None:
        """Note what a text that is all the person's, such as their own note, shows of them."""
        matches = [each for each in self.matcher.find(text) if each.person == found.person]
        own = [(each.start, each.end) for each in matches]
        leads = leads_in_prose(text, self.cast, found.person, own=own) if self.follow else ()
        self.describe(found, text, matches, tuple(leads))

    def describe(
        self, found: Target, text: str, matches: Sequence[Match], leads: tuple[Lead, ...]
    ) -> None:
        sure = [each for each in matches if each.certainty == "certain"]
        keys = frozenset(self.matcher.key_at(text, each) for each in sure if each.kind != "name")
        # What was followed from the name tells a namesake apart no better than the name does.
        found.is_by_name = all(each.kind == "name" or each.rule == FOLLOWED for each in sure)
        if leads:
            has_name = not keys or any(each.kind == "name" for each in matches)
            found.sighting = Sighting(found.record.path, leads, keys, has_name)


@dataclass
class SegmentPassages:
    who: Who
    source: Source
    record: Record
    part: Part
    segment: Segment
    identifier_only: bool

    def __post_init__(self) -> None:
        self.matches, self._passages = self.who.read(self.segment, self.identifier_only)

    def targets(self, taken: Sequence[Span]) -> Iterator[tuple[Target, Passage]]:
        """A match that lies in what is `taken` already gives none."""
        for passage in self._passages:
            match = passage.match
            if any(start <= match.start and match.end <= end for start, end in taken):
                continue
            if match.rule == "lone-name" and self._is_branch_or_folder():
                continue  # such as "ann-fix", on every line of a conversation
            if self._is_said_of_the_records_person(passage):
                identifier = [Edit(match.start, match.end, ERASED)]
                passage = replace(passage, edits=identifier, shared=passage.edits)
            found = self._target(passage)
            kept = self._namesakes_part(found, passage) if self.who.namesakes else None
            if kept:
                kept.keep(NAMESAKE)
            yield found, passage
            if kept and kept is not found:
                yield kept, passage

    def _is_branch_or_folder(self) -> bool:
        key = self.segment.path.rpartition(".")[2]
        return self.segment.style == "fixed" or key in self.source.conventions.branch_fields

    def _is_said_of_the_records_person(self, passage: Passage) -> bool:
        """Under the title "Bo Chen", the subject of "covers for Ann Lee" is Bo Chen."""
        title, first = self.record.title, self.segment.text[passage.span[0] : passage.match.start]
        if passage.reason != "sentence" or passage.shared or not first.lstrip("-* ")[:1].islower():
            return False
        return bool(other_people(title, self.who.cast.others)) and not self.who.matcher.find(title)

    def _target(self, passage: Passage) -> Target:
        match, text = passage.match, self.segment.text
        excerpt = Excerpt(self.segment, passage.span, passage.edits)
        found = excerpt_target(
            self.source, self.record, self.part, excerpt, match.rule, passage.certainty
        )
        found.person, found.reason = match.person, passage.reason
        found.identifier = self._bytes((match.start, match.end))
        if passage.shared:
            found.hit.shared = True
            found.shared_cuts = Excerpt(self.segment, passage.span, passage.shared).cuts(self.part)
        is_in_fields = passage.certainty == "certain" and passage.reason in _OF_RECORDS
        if match.rule in ("lone-name", "initials") and not is_in_fields:
            found.short_name = text[match.start : match.end]
            found.needs_full_name = match.rule == "lone-name"
        if match.rule == FOLLOWED and (
            passage.contested or is_said_of_another(text, (match.start, match.end), self.who.cast)
        ):
            found.contested = self.who.matcher.key_at(text, match)
        first, last = (bisect_left(self.matches, at, key=lambda m: m.start) for at in passage.span)
        inside = [each for each in self.matches[first:last] if each.person == match.person]
        leads = tuple(dict.fromkeys(self._leads(passage, inside)))
        self.who.describe(found, text, inside or [match], leads)
        return found

    def _leads(self, passage: Passage, inside: Sequence[Match]) -> Iterator[Lead]:
        cast, person = self.who.cast, passage.match.person
        if not self.who.follow or passage.certainty != "certain":
            return
        if passage.fields:
            yield from leads_in_fields(passage.fields, cast, person)
            for start, end, _ in passage.edits:  # such as the text under a ticket's fields
                if len(text := self.segment.text[start:end]) > _LONGEST_VALUE:
                    leads = leads_in_prose(text, cast, person, is_theirs=False)
                    yield from (lead for lead in leads if not lead.doubt)
        elif self.segment.style in ("note", "prose", "code"):
            is_theirs = passage.reason in ("section", "block", "turn")
            text = self.segment.text[slice(*passage.span)].lstrip()
            start = min(passage.span[1], len(self.segment.text)) - len(text)
            own = [(each.start - start, each.end - start) for each in inside]
            leads = leads_in_prose(text.rstrip(), cast, person, is_theirs=is_theirs, own=own)
            yield from (lead for lead in leads if not (passage.shared and lead.doubt))

    def _namesakes_part(self, found: Target, passage: Passage) -> Target | None:
        """All of the target, if the namesake's identifier says whom it is about."""
        person = found.person
        if not self.who.has_namesake(found.hit.text, person):
            return None
        theirs = [each for each in self._namesakes if each.match.person == person]
        theirs = [each for each in theirs if _overlap(each.span, passage.span)]
        if passage.shared and all(_is_listed_apart(each.match, passage.match) for each in theirs):
            return None
        own_values = "\n".join(each.value for each in passage.fields)
        if found.is_by_name and self.who.has_namesake(own_values, person):
            return found
        text = "\n".join(self.segment.text[slice(*each.span)].strip() for each in theirs)
        return split_off(found, [self._bytes(each.span) for each in theirs], text) or (
            None if passage.reason in _OF_RECORDS else found
        )

    @cached_property
    def _namesakes(self) -> list[Passage]:
        assert self.who.namesakes
        passages = passages_of(self.segment, self.who.namesakes)
        return [each for each in passages if each.match.certainty == "certain" and _is_own(each)]

    def _bytes(self, span: Span) -> Cut:
        start, end = map(self.segment.byte_at, span)
        return Cut(self.part.field, start, end, b"")


def _is_own(passage: Passage) -> bool:
    return passage.reason not in ("rest-of-record", "what-follows")


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _is_listed_apart(namesake: Match, match: Match) -> bool:
    """In "Ann Lee and Ann Chen", the second name says nothing of who the first is."""
    is_apart = not _overlap((namesake.start, namesake.end), (match.start, match.end))
    return is_apart and namesake.kind == "name" and match.rule != "lone-name"
