"""Selects chosen passages by their places, also after their files have grown or been edited."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from memcat.erasure.review.places import Marks, Place, Print, plain_bytes
from memcat.erasure.review.undecided import is_history
from memcat.erasure.selector import Selector
from memcat.erasure.target import Target, target
from memcat.formats import text_of
from memcat.formats.segment import decode
from memcat.model import Problem
from memcat.records import Cut, Hint, Part, Record, Source
from memcat.subject.prefilter.triggers import Triggers
from memcat.workspace import Workspace

_SHORTEST_DISTINCT = 16  # bytes; anything shorter is known only by its whole line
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

    def __init__(self, places: Sequence[Place], marks: Marks) -> None:
        self.places, self._marks = places, marks
        self._stores = {place.store for place in places}
        self._families: dict[tuple[str, str], list[Place]] = defaultdict(list)
        for place in places:
            for family in set(place.families):
                self._families[place.store, family].append(place)
        self._sightings: list[_Sighting] = []
        self._seen_records: set[str] = set()
        self._first: dict[str, _Sighting] | None = None  # what the first search found, by id
        self.erasing: set[str] = set()  # the ids whose copies in git histories must go too

    def scope(self, person: int, workspace: Workspace) -> dict[str, Any]:
        return {"kind": "chosen", "passages": len(self.places)}

    def hint(self, source: Source) -> Hint | None:
        return Hint() if source.store.id in self._stores else None

    def select(self, source: Source, record: Record) -> Iterable[Target]:
        places = self._families.get((source.store.id, self._marks.family(source, record)))
        if not places:
            return ()
        reader = _Reader(source, record, self._marks)
        if self._first is not None:
            earlier = (self._first[place.id] for place in places if place.id in self._first)
            return [found for each in earlier if (found := reader.still_has(each))]
        self._seen_records.add(reader.mark)
        self._sightings.extend([each for place in places for each in reader.sightings(place)])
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
        return [self._first[place.id].target for place in self.places if place.id in self._first]

    def follow_up(self, targets: Sequence[Target]) -> Selector | None:
        going = (each for name, each in (self._first or {}).items() if name in self.erasing)
        lines = {line.strip() for each in going for line in each.target.hit.text.splitlines()}
        distinct = sorted(line for line in lines if len(line) >= _SHORTEST_DISTINCT)
        return _Histories(distinct) if distinct else None

    def has_changed(self, place: Place) -> bool:
        """Of a place that was not found: whether its record is still there."""
        return not self._seen_records.isdisjoint(place.records)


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


class _Body:
    def __init__(self, part: Part, marks: Marks) -> None:
        self.part, self.data, self._marks = part, plain_bytes(part), marks
        self._shift = 0  # passages come in order, and an edit moves all that follow it alike

    @cached_property
    def _sketch(self) -> bytes:
        return self._marks.sketch(self.data)

    def offsets(self, sought: Print) -> list[tuple[int, bool]]:
        """Where the passage may be, and whether its line is as it was."""
        expected = sought.offset + self._shift
        if self._is_at(sought, expected) and self._has_line(sought, expected):
            return [(expected, True)]
        found, sketch = [], sought.sketch.encode()
        offset = self._sketch.find(sketch)
        while offset >= 0:
            if self._is_at(sought, offset):
                found.append(offset)
            offset = self._sketch.find(sketch, offset + 1)
        if len(found) == 1:
            self._shift = found[0] - sought.offset
        if unchanged := [(offset, True) for offset in found if self._has_line(sought, offset)]:
            return unchanged
        return [(found[0], False)] if len(found) == 1 and sought.size >= _SHORTEST_DISTINCT else []

    def _is_at(self, sought: Print, offset: int) -> bool:
        passage = self.data[offset : offset + sought.size]
        return offset >= 0 and self._marks.digest(passage) == sought.digest

    def _has_line(self, sought: Print, offset: int) -> bool:
        return self._marks.line(self.data, offset, offset + sought.size) == sought.line


class _Reader:
    """Looks for places in one record."""

    def __init__(self, source: Source, record: Record, marks: Marks) -> None:
        self._source, self._record, self._marks = source, record, marks
        self._parts = {marks.of_text(part.field): part for part in record.parts}
        self._bodies: dict[str, _Body] = {}
        self.mark = marks.record(record)

    def sightings(self, place: Place) -> Iterator[_Sighting]:
        has_moved = self.mark not in place.records
        if place.contents and self._content(place) in place.contents:
            spot = (self.mark, *place.name_span)
            yield _Sighting(place, self._whole(place), spot, (has_moved, False, 0))
        body = self._body(place)
        if body is None:
            return
        for sought in place.prints:
            for offset, is_same_line in body.offsets(sought):
                if is_same_line or not has_moved:
                    found = self._passage(place, body, sought, offset)
                    doubt = (has_moved, not is_same_line, abs(offset - sought.offset))
                    passage = body.data[offset : offset + sought.size]
                    spot = (self.mark, *found.cuts)
                    yield _Sighting(place, found, spot, doubt, passage, body.data.count(passage))

    def still_has(self, earlier: _Sighting) -> Target | None:
        """After a purge, a copy that nobody chose must not be taken for the passage."""
        if self._marks.record(earlier.target.record) != self.mark:
            return None
        body = self._body(earlier.place)
        if body and body.data.count(earlier.passage) < earlier.copies:
            return None
        return next((each.target for each in self.sightings(earlier.place)), None)

    def _body(self, place: Place) -> _Body | None:
        if place.part in self._parts and place.part not in self._bodies:
            self._bodies[place.part] = _Body(self._parts[place.part], self._marks)
        return self._bodies.get(place.part)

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

    def _passage(self, place: Place, body: _Body, sought: Print, offset: int) -> Target:
        part = body.part
        cuts = [
            Cut(part.field, offset + start, offset + end, bytes.fromhex(replacement))
            for start, end, replacement in sought.cuts
        ]
        text = _ESCAPES.sub(_unescaped, decode(body.data[offset : offset + sought.size])).strip()
        where: dict[str, Any] = {"line": body.data.count(b"\n", 0, offset) + 1}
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
