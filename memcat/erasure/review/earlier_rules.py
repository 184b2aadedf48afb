"""Honours decisions that were made on the passages of an earlier release's rules.

Today's rules draw passages differently, and a hit's id hashes its passage. So each listed passage
is found again by its text, proved by its id, and takes the place of today's passage there.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from memcat.erasure.excerpt_targets import excerpt_target
from memcat.erasure.plan import EarlierRules
from memcat.erasure.review.decisions import Review
from memcat.erasure.selectors.person.documents import goes_whole
from memcat.erasure.selectors.person.known_matcher import FOLLOWED
from memcat.erasure.selectors.person.selector import People
from memcat.erasure.statuses import identify, passage_id
from memcat.erasure.target import RecordKey, Target, target
from memcat.formats import segments, text_of
from memcat.formats.excerpts import Excerpt
from memcat.formats.segment import Segment
from memcat.model import Limit, short_hash
from memcat.passages.listed import edits_of_identifiers, edits_of_stretch, stretches_around
from memcat.passages.markdown import body_start
from memcat.passages.model import Span
from memcat.records import Cut, Hint, Part, Record, Source
from memcat.subject import Match
from memcat.subject.prefilter.triggers import Triggers

RULES = 2  # plans and answers say which rules made them; the first release's say nothing
_NEWLY_SURE = ("lone-name", FOLLOWED)  # the earlier rules had no certain match of these
_LONGEST_TEXT = 64 << 10
_PLAIN_WORDS = re.compile(r"[A-Za-z0-9][A-Za-z0-9 ]{2,58}[A-Za-z0-9]")
_MORE = Limit(
    "earlier-rules",
    "An earlier memcat chose these passages. Today's rules would take more text around some of "
    "them, which stays and is counted as possible.",
)


@dataclass(frozen=True)
class Listed:
    """A hit as its reviewer saw it."""

    id: str
    text: str
    shared: bool
    decision: Literal["erase", "keep", "possible"]

    @classmethod
    def decided(cls, hit: str, text: str, shared: bool, review: Review) -> Listed:
        if hit in review.kept:
            return cls(hit, text, shared, "keep")
        return cls(hit, text, shared, "erase" if hit in review.approved else "possible")


class EarlierPassages(EarlierRules):
    """Selects the listed passages. A receipt lists no text, so `was_kept(store, text)` is asked
    about the stretches around each match instead."""

    def __init__(
        self,
        people: People,
        listed: Iterable[Listed] = (),
        was_kept: Callable[[str, str], bool] | None = None,
    ) -> None:
        self._people, self._was_kept = people, was_kept
        self._listed = {each.id: each for each in listed}
        self._texts = {each.text: each.shared for each in self._listed.values() if each.text}
        self._matches: dict[RecordKey, list[Cut]] = {}
        self._stretches: dict[Target, Cut] = {}
        self.limits: list[Limit] = []

    def prepare(self, workspace: object, sources: Sequence[Source]) -> tuple[()]:
        matcher = self._people.matcher
        nameless = (_PLAIN_WORDS.findall(text) for text in self._texts if not matcher.find(text))
        words = [max(runs, key=len) for runs in nameless if runs]
        self._triggers = Triggers(matcher.sought, words)
        self._matches, self._stretches = {}, {}
        return ()

    def hint(self, source: Source) -> Hint:
        return Hint(self._triggers, self._people.identities.wanted_in(source))

    def select(self, source: Source, record: Record) -> Iterator[Target]:
        found: list[Target] = []
        certain: list[Cut] = []
        for part in record.parts:
            for segment in segments(part, self._triggers, by_string=True):
                matches = self._people.matcher.find(segment.text)
                for match in matches:
                    if match.certainty == "certain" and match.rule not in _NEWLY_SURE:
                        certain.append(_bytes(part, segment, (match.start, match.end)))
                found += self._in_segment(source, record, part, segment, matches)
                if matches and segment.surroundings:
                    found += self._in_data_around(source, record, part, segment)
        places = {self._stretches[each]: each for each in found}
        found = list(places.values())
        if not self._was_kept:
            wholes = {passage_id(each): each for each in self._wholes(source, record)}
            found = [each for each in found if passage_id(each) not in wholes]
            found = list(self._proved([*found, *wholes.values()]))
        if found:
            self._matches[found[0].key] = certain
        return iter(found)

    def restate(self, today: list[Target], earlier: list[Target]) -> list[Target]:
        """Today's targets with the earlier ones. What only today's take there is possible."""
        identify(today)
        alike = {each.hit.id for each in today if self._is_as_listed(each)}
        by_record: dict[RecordKey, list[Target]] = defaultdict(list)
        for each in earlier:
            if each.hit.id not in alike:
                by_record[each.key].append(each)
        restated = [each for own in by_record.values() for each in own]
        for each in today:
            if each.hit.id in alike:
                if each.is_wanted and self._listed[each.hit.id].decision == "possible":
                    each.doubt(each.hit.rule)
                restated.append(each)
                continue
            if each.hit.id in self._listed:  # the same words, of which another part would go
                each.hit.id = short_hash(each.hit.id, RULES)
            instead = self._instead_of(each, by_record.get(each.key, []))
            if instead and all(map(self._is_kept, instead)):
                continue
            if instead and each.is_wanted:
                each.doubt(each.hit.rule)
                if _takes_more(each, instead):
                    self.limits = [_MORE]
            restated.append(each)
        return restated

    def _is_as_listed(self, found: Target) -> bool:
        listed = self._listed.get(found.hit.id)
        return listed is not None and listed.shared == found.hit.shared

    def _is_kept(self, found: Target) -> bool:
        return bool(self._was_kept) or self._listed[found.hit.id].decision == "keep"

    def _instead_of(self, found: Target, earlier: list[Target]) -> list[Target]:
        """The earlier passages that overlap it, unless it also names the person outside them."""
        if found.hit.action in ("rename", "scrub"):
            return []
        if wholes := [each for each in earlier if each not in self._stretches]:
            return wholes
        own = [*found.cuts, *filter(None, [found.identifier])]
        near = [
            each for each in earlier if not own or any(map(self._stretches[each].overlaps, own))
        ]
        if near:
            for match in self._matches[found.key]:
                is_in_it = not own or any(map(match.overlaps, own))
                if is_in_it and not any(match.overlaps(self._stretches[each]) for each in near):
                    return []
        return near

    def _in_segment(
        self, source: Source, record: Record, part: Part, segment: Segment, matches: list[Match]
    ) -> Iterator[Target]:
        for span, shared in self._spans(source, segment.text, matches):
            inside = [each for each in matches if span[0] <= each.start and each.end <= span[1]]
            sure = [each for each in inside if each.certainty == "certain"]
            given = [each for each in sure if each.rule not in _NEWLY_SURE]
            names = [(each.start, each.end) for each in given or inside]
            style = "code" if record.editing == "residue" else segment.style
            if shared or self._people.extent == "mention":
                edits = edits_of_identifiers(segment.text, style, names)
            else:
                edits = edits_of_stretch(segment.text, style, span, names)
            if edits:
                rule = (given or inside)[0].rule if inside else "derived"
                excerpt = Excerpt(segment, span, edits)
                found = excerpt_target(source, record, part, excerpt, rule, "certain")
                found.hit.shared, found.person = shared, inside[0].person if inside else 0
                if self._people.extent == "document" and inside and goes_whole(record, source):
                    found.hit.action, found.obstacle = "delete", None
                self._stretches[found] = _bytes(part, segment, span)
                yield found

    def _in_data_around(
        self, source: Source, record: Record, part: Part, value: Segment
    ) -> Iterator[Target]:
        assert value.surroundings
        data = value.surroundings()[0]
        matches = self._people.matcher.find(data.text)
        for each in self._in_segment(source, record, part, data, matches):
            if each.hit.text.endswith(("}", "]", '"')):
                yield each

    def _spans(self, source: Source, text: str, matches: list[Match]) -> list[tuple[Span, bool]]:
        spans = {}
        for listed, shared in self._texts.items():
            start = text.find(listed)
            while start >= 0:
                spans[start, start + len(listed)] = shared
                start = text.find(listed, start + len(listed))
        if self._was_kept:
            for match in matches:
                for start, end in stretches_around(text, match.start, match.end):
                    if self._was_kept(source.store.id, text[start:end]):
                        spans[start, end] = False
        return sorted(spans.items())

    def _wholes(self, source: Source, record: Record) -> Iterator[Target]:
        for part in record.parts:
            text = text_of(part, _LONGEST_TEXT).strip()
            body = text[body_start(text) :].strip() or text
            if body in self._texts:
                where = {"line": 1} if part.name else {"field": part.field}
                whole = target(source, record, body, "title", where=where, role="own-note")
                whole.person = next((each.person for each in self._people.matcher.find(text)), 0)
                yield whole

    def _proved(self, candidates: list[Target]) -> Iterator[Target]:
        """Those whose id is listed. Copies of one text are numbered, as in any plan."""
        copies: dict[str, list[Target]] = defaultdict(list)
        for each in candidates:
            copies[passage_id(each)].append(each)
        for key, alike in copies.items():
            for number, each in enumerate(alike, 1):
                each.hit.id = short_hash(key, number, len(alike)) if len(alike) > 1 else key
                if listed := self._listed.get(each.hit.id):
                    if listed.decision == "possible":
                        each.doubt(each.hit.rule)
                    yield each


def _takes_more(found: Target, earlier: list[Target]) -> bool:
    if any(each.hit.action == "delete" for each in earlier):
        return False
    going = [cut for each in earlier for cut in each.cuts]
    return not found.cuts or not all(
        any(other.covers(cut) for other in going) for cut in found.cuts
    )


def _bytes(part: Part, segment: Segment, span: Span) -> Cut:
    return Cut(part.field, segment.byte_at(span[0]), segment.byte_at(span[1]), b"")
