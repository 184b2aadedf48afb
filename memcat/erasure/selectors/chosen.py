"""Selects chosen passages by their places, also after their files have grown or been edited."""

from __future__ import annotations

import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from memcat.erasure.review.place_search import SHORTEST_DISTINCT, PartSearch, Seen
from memcat.erasure.review.places import Marks, Place, Print
from memcat.erasure.review.undecided import is_history
from memcat.erasure.selector import Selector
from memcat.erasure.target import Target, target
from memcat.formats import text_of
from memcat.formats.segment import decode
from memcat.model import Problem
from memcat.records import Cut, Hint, Part, Record, Source
from memcat.subject.prefilter.triggers import Triggers
from memcat.workspace import Workspace

_MOST_SHOWN = 64 << 10
_ESCAPES = re.compile(r'(?:\\+u[0-9a-fA-F]{4})+|\\+[nrt"/]')


@dataclass
class _Sighting:
    """A place's bytes, seen somewhere. The same bytes may stand in several spots."""

    place: Place
    target: Target
    spot: object
    doubt: tuple[bool, bool, int]  # in another record, in another line, and how far away
    passage: bytes = b""
    copies: int = 0  # of `passage`, in its part


class Chosen(Selector):
    """Each place that is found becomes a possible hit under its own id. `Answers` say what goes."""

    action = "review"

    def __init__(self, places: Sequence[Place], marks: Marks, erasing: Collection[str]) -> None:
        """`erasing` are the ids whose copies in git histories must go too."""
        self._places = {place.id: place for place in places}
        self._marks, self._erasing = marks, erasing
        self._stores = {place.store for place in places}
        self._families: dict[tuple[str, str], list[Place]] = defaultdict(list)
        for place in places:
            for family in set(place.families):
                self._families[place.store, family].append(place)
        self._sightings: list[_Sighting] = []
        self._seen_records: set[str] = set()
        self._first: dict[str, _Sighting] | None = None  # what the first search found, by id

    def scope(self, person: int, workspace: Workspace) -> dict[str, Any]:
        return {"kind": "chosen", "passages": len(self._places)}

    def hint(self, source: Source) -> Hint | None:
        return Hint() if source.store.id in self._stores else None

    def select(self, source: Source, record: Record) -> Iterable[Target]:
        places = self._families.get((source.store.id, self._marks.family(source, record)))
        if not places:
            return ()
        with closing(_Reader(source, record, places, self._marks)) as reader:
            if self._first is not None:
                return reader.still_there(
                    [self._first[p.id] for p in places if p.id in self._first]
                )
            self._seen_records.add(reader.mark)
            self._sightings += reader.sightings()
        return ()

    def conclude(self, targets: list[Target]) -> list[Target]:
        """The surest sightings go first, and no two places get the same spot."""
        if self._first is not None:
            return targets
        self._first, taken = {}, set()
        for each in sorted(self._sightings, key=lambda each: each.doubt):
            if each.place.id not in self._first and each.spot not in taken:
                self._first[each.place.id] = each
                taken.add(each.spot)
        return [self._first[name].target for name in self._places if name in self._first]

    def follow_up(self, targets: Sequence[Target]) -> Selector | None:
        going = (each for name, each in (self._first or {}).items() if name in self._erasing)
        lines = {line.strip() for each in going for line in each.target.hit.text.splitlines()}
        distinct = sorted(line for line in lines if len(line) >= SHORTEST_DISTINCT)
        return _Histories(distinct) if distinct else None

    def has_changed(self, hit_id: str) -> bool:
        return not self._seen_records.isdisjoint(self._places[hit_id].records)


class _Histories(Selector):
    """An agent's git history would bring back what is erased from the files that it tracks."""

    def __init__(self, lines: list[str]) -> None:
        self._triggers = Triggers([], lines)

    def hint(self, source: Source) -> Hint | None:
        return None if source.store.remote else Hint(self._triggers)

    def select(self, source: Source, record: Record) -> Iterator[Target]:
        if is_history(record) and record.parts:
            yield target(
                source,
                record,
                "An earlier version of a chosen passage.",
                "derived",
                role="note-copy",
            )


class _Reader:
    """Looks for places in one record."""

    def __init__(self, source: Source, record: Record, places: list[Place], marks: Marks) -> None:
        self._source, self._record, self._places, self._marks = source, record, places, marks
        self._parts = {marks.of_text(part.field): part for part in record.parts}
        self._searches: dict[str, PartSearch] = {}
        self.mark = marks.record(record)

    def sightings(self) -> list[_Sighting]:
        found = [each for place in self._places for each in self._sightings_of(place)]
        copies = self._copies(found)
        for each in found:
            each.copies = copies[each.place.part, each.passage]
        return found

    def still_there(self, earlier: list[_Sighting]) -> list[Target]:
        """After a purge, a copy that nobody chose must not be taken for the passage."""
        earlier = [each for each in earlier if self._marks.record(each.target.record) == self.mark]
        copies = self._copies(earlier)
        places = [e.place for e in earlier if copies[e.place.part, e.passage] >= e.copies]
        firsts = (next(self._sightings_of(place), None) for place in places)
        return [each.target for each in firsts if each]

    def close(self) -> None:
        for search in self._searches.values():
            search.close()

    def _sightings_of(self, place: Place) -> Iterator[_Sighting]:
        has_moved = self.mark not in place.records
        if place.contents and self._content(place) in place.contents:
            spot = (self.mark, *place.name_span)
            yield _Sighting(place, self._whole(place), spot, (has_moved, False, 0))
        if place.part not in self._parts:
            return
        search = self._search(place.part)
        for sought, seen in search.find(place.prints):
            if seen.is_same_line or not has_moved:
                found = self._passage(place, search.part, sought, seen)
                doubt = (has_moved, not seen.is_same_line, abs(seen.offset - sought.offset))
                yield _Sighting(place, found, (self.mark, *found.cuts), doubt, seen.passage)

    def _copies(self, sightings: list[_Sighting]) -> Counter[tuple[str, bytes]]:
        """By part and passage."""
        copies = Counter[tuple[str, bytes]]()
        for part in self._parts.keys() & {each.place.part for each in sightings}:
            passages = {each.passage for each in sightings if each.place.part == part}
            for passage, number in self._search(part).copies(passages).items():
                copies[part, passage] = number
        return copies

    def _search(self, part: str) -> PartSearch:
        if part not in self._searches:
            prints = [each for place in self._places if place.part == part for each in place.prints]
            self._searches[part] = PartSearch(self._parts[part], self._marks, prints)
        return self._searches[part]

    def _content(self, place: Place) -> str:
        if place.name_span:
            return self._marks.of_text(self._record.name)
        return self._marks.content(self._record)

    def _whole(self, place: Place) -> Target:
        source, record = self._source, self._record
        if place.name_span:
            start, end = place.name_span
            return _as(place, target(source, record, record.name, "", name_span=(start, end)))
        text = "\n".join(text_of(part, _MOST_SHOWN).strip() for part in record.parts)
        text = "A git history that may name the person." if is_history(record) else text
        return _as(place, target(source, record, text or record.title or record.name, ""))

    def _passage(self, place: Place, part: Part, sought: Print, seen: Seen) -> Target:
        cuts = [
            Cut(part.field, seen.offset + start, seen.offset + end, bytes.fromhex(replacement))
            for start, end, replacement in sought.cuts
        ]
        text = _ESCAPES.sub(_unescaped, decode(seen.passage)).strip()
        where: dict[str, Any] = {"line": seen.line}
        if not part.name:
            where["field"] = part.field
        return _as(place, target(self._source, self._record, text, "", cuts=cuts, where=where))


def _as(place: Place, found: Target) -> Target:
    found.doubt("chosen")
    found.hit.id, found.hit.shared, found.reason = place.id, place.shared, place.reason
    if place.shared:
        found.hit.certainty = "certain"
    if place.is_fixed:
        reason = "It is in an archive, or in a field that the agent needs as it is."
        step = "Delete that file or record yourself."
        found.obstacle = Problem("unsupported", place.store, found.hit.path, reason, step)
    return found


def _unescaped(escape: re.Match[str]) -> str:
    """JSON may lie inside JSON, which doubles the backslashes."""
    single = re.sub(r"\\+", r"\\", escape[0])
    return str(json.loads(f'"{single}"'))
