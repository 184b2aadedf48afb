"""Where a passage is, told without a word of it, so that it can be found once the name is gone."""

from __future__ import annotations

import hashlib
import json
import random
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any

from memcat.erasure.review.decisions import Fingerprint
from memcat.erasure.review.undecided import Going, all_cuts, answer_key, is_history, is_shared
from memcat.erasure.target import RecordKey, Target
from memcat.formats import rewrite
from memcat.formats.jsontext import Data
from memcat.formats.lines import stream_lines
from memcat.formats.wrappers import unwrapped
from memcat.formats.writing import edited
from memcat.passages.model import Reason, Span
from memcat.records import FAILURES, Change, Cut, Part, Record, Source

LONGEST_LINE = 128 << 10  # bytes; what else a longer one holds is not compared
SKETCH = 32  # bytes of a passage, of which one keyed bit each is kept


@dataclass
class Print:
    """The keyed fingerprints of a passage's bytes, and what erasing it takes."""

    offset: int  # where it is expected, in the unwrapped part
    size: int
    digest: str
    line: str  # the digest of the whole lines that it stands in
    sketch: str  # lets `bytes.find` propose where to compare the digest
    cuts: list[tuple[int, int, str]]  # from `offset`, with the replacement in hexadecimal


@dataclass
class Place:
    id: str  # of the hit
    store: str
    path: str  # with the person masked, only to say where a passage was that has changed
    key: str  # its `answer_key`
    shared: bool
    reason: Reason | None
    records: list[str] = field(default_factory=list)  # `Marks.record`, before and after a rename
    families: list[str] = field(default_factory=list)  # `Marks.family`, likewise
    part: str = ""
    prints: list[Print] = field(default_factory=list)  # as the purge will leave it, and as it was
    contents: list[str] = field(default_factory=list)  # instead, of a record that would go whole
    name_span: list[int] = field(default_factory=list)  # what would go of that record's name
    is_remote: bool = False
    is_fixed: bool = False  # memcat cannot edit it
    kept: str = ""  # the reason, once somebody has decided so

    @classmethod
    def restored(cls, saved: dict[str, Any]) -> Place:
        return replace(cls(**saved), prints=[Print(**each) for each in saved["prints"]])


class Marks:
    """The keyed fingerprints that a place is made of."""

    def __init__(self, fingerprint: Fingerprint) -> None:
        self.of_text = fingerprint
        bits = bytearray(b"01" * 128)
        random.Random(fingerprint("sketch")).shuffle(bits)
        self._bits = bytes(bits)

    def digest(self, data: bytes) -> str:
        return self.of_text(hashlib.sha256(data).hexdigest())

    def sketch(self, data: bytes) -> bytes:
        return data.translate(self._bits)

    def line(self, data: Data, start: int, end: int) -> str:
        low, high = lines_around(data, start, end)
        return self.digest(bytes(data[low:high]).strip() if high - low <= LONGEST_LINE else b"")

    def record(self, record: Record) -> str:
        where = {} if is_history(record) else record.where
        return self.of_text(repr((record.path, where)))

    def family(self, source: Source, record: Record) -> str:
        """What a record still has after a vacuum renumbered it, or a vendor gave it a new id."""
        if not source.store.remote and "table" not in record.where:
            return self.of_text(record.path)
        path = "" if source.store.remote else record.path
        return self.of_text(repr((path, record.where.get("table"), record.conversation)))

    def content(self, record: Record, cuts: Sequence[Cut] = ()) -> str:
        parts = () if is_history(record) else record.parts
        return self.of_text(" ".join(self._digest_after(part, cuts) for part in parts))

    def _digest_after(self, part: Part, cuts: Sequence[Cut]) -> str:
        digest = hashlib.sha256()
        with unwrapped(part.content) as plain:
            for piece in edited(part, plain.chunks, cuts):
                digest.update(piece)
        return self.of_text(digest.hexdigest())


def places_of(
    targets: Sequence[Target], going: Going, marks: Marks, mask: Callable[[str], str]
) -> dict[Target, Place]:
    """To be called before anything is erased."""
    places: dict[Target, Place] = {}
    by_part: dict[tuple[RecordKey, str], list[Target]] = defaultdict(list)
    for each in targets:
        places[each] = _place(each, going.change_to(each), marks, mask)
        cuts = all_cuts(each) if each.hit.action == "edit" else ()
        by_part[each.key, cuts[0].field if cuts else "\0"].append(each)
    for own in by_part.values():
        try:
            _fingerprint(own, places, going.change_to(own[0]), marks)
        except FAILURES:
            continue  # it changed under the search, which is what a review will say
    return places


def lines_around(data: Data, start: int, end: int) -> Span:
    last = data.find(b"\n", max(start, end - 1))
    return data.rfind(b"\n", 0, start) + 1, len(data) if last < 0 else last + 1


def _place(target: Target, change: Change, marks: Marks, mask: Callable[[str], str]) -> Place:
    hit, record = target.hit, target.record
    key = answer_key(target, marks.of_text)
    place = Place(hit.id, hit.store, mask(hit.path), key, is_shared(target), target.reason)
    names = [record]
    if change.rename:
        names.append(replace(record, path=record.path.removesuffix(record.name) + change.rename))
    place.records = [marks.record(each) for each in names]
    place.families = [marks.family(target.source, each) for each in names]
    place.is_remote = target.source.store.remote
    code = target.obstacle.code if target.obstacle else ""
    place.is_fixed = code in ("fixed-field", "unsupported")
    return place


def _fingerprint(
    targets: list[Target], places: dict[Target, Place], change: Change, marks: Marks
) -> None:
    """Of the targets in one part of a record, or of those that take the record or its name."""
    record = targets[0].record
    if targets[0].hit.action != "edit":
        for each in targets:
            if each.hit.action == "rename" and each.name_span:
                places[each].name_span = list(each.name_span)
                places[each].contents = [marks.of_text(record.name)]
            else:
                places[each].contents = [marks.content(record, change.cuts), marks.content(record)]
        return
    part = next(part for part in record.parts if part.field == all_cuts(targets[0])[0].field)
    edits = _Edits([cut for cut in change.cuts if cut.field == part.field], part)
    for start, data, inside in _stretches(part, targets):
        local = edits.within(start, start + len(data))
        data_after = local.applied(data)
        for each in inside:
            cuts = [c._replace(start=c.start - start, end=c.end - start) for c in all_cuts(each)]
            span = _shown_span(data, _hull(cuts), each.hit.text)
            after = _print(data_after, local.moved(span), local.moved_cuts(cuts), marks)
            before = _print(data, span, cuts, marks)
            after.offset += edits.moved((start, start))[0]
            before.offset += start
            places[each].part = marks.of_text(part.field)
            places[each].prints = [after, before] if after.cuts and after != before else [before]


class _Edits:
    """A part's merged cuts, and where they move the text that stays."""

    def __init__(self, cuts: list[Cut], part: Part) -> None:
        self._cuts, self._part = cuts, part
        self._starts, self._ends = [cut.start for cut in cuts], [cut.end for cut in cuts]
        self._gains = [0, *accumulate(len(c.replacement) - (c.end - c.start) for c in cuts)]

    def within(self, start: int, end: int) -> _Edits:
        cuts = self._cuts[bisect_right(self._ends, start) : bisect_left(self._starts, end)]
        clipped = [
            cut._replace(start=max(cut.start, start) - start, end=min(cut.end, end) - start)
            for cut in cuts
        ]
        return _Edits(clipped, self._part)

    def applied(self, data: Data) -> Data:
        return rewrite(replace(self._part, content=bytes(data)), self._cuts) if self._cuts else data

    def moved(self, span: Span) -> Span:
        """A span that ends inside a cut takes in all of its replacement."""
        start, end = span
        before, through = bisect_right(self._ends, start), bisect_left(self._starts, end)
        if before < through:
            start, end = min(start, self._starts[before]), max(end, self._ends[through - 1])
        return start + self._gains[before], end + self._gains[max(before, through)]

    def moved_cuts(self, cuts: Sequence[Cut]) -> list[Cut]:
        """Without those that have nothing left to take."""
        moved = []
        for cut in cuts:
            start, end = self.moved((cut.start, cut.end))
            room = end - start if self._part.layout.same_length else None
            if start < end:
                moved.append(Cut(cut.field, start, end, cut.replacement[:room]))
        return moved


def _stretches(part: Part, targets: list[Target]) -> Iterator[tuple[int, Data, list[Target]]]:
    """Each run of whole lines that holds passages, with its offset. A transcript can be huge."""
    waiting = sorted(targets, key=lambda each: _hull(all_cuts(each)), reverse=True)
    lines: list[Data] = []
    inside: list[Target] = []
    position = reach = 0
    with unwrapped(part.content) as plain:
        for _, line in stream_lines(plain.reader()):
            position += len(line)
            while waiting and (hull := _hull(all_cuts(waiting[-1])))[0] < position:
                inside.append(waiting.pop())
                reach = max(reach, hull[1])
            if inside:
                lines.append(line)
            if inside and reach <= position:
                data = lines[0] if len(lines) == 1 else b"".join(lines)
                yield from _in_pieces(position - len(data), data, inside)
                lines, inside = [], []
                if not waiting:
                    return


def _in_pieces(
    start: int, data: Data, targets: list[Target]
) -> Iterator[tuple[int, Data, list[Target]]]:
    """Of a very long line, only the surroundings of each passage are copied."""
    if len(data) <= 8 * LONGEST_LINE:
        yield start, data, targets
        return
    for each in targets:
        low, high = (position - start for position in _hull(all_cuts(each)))
        low = max(0, low - 2 * LONGEST_LINE)
        yield start + low, data[low : high + 2 * LONGEST_LINE], [each]


def _hull(cuts: Sequence[Cut]) -> Span:
    return min(cut.start for cut in cuts), max(cut.end for cut in cuts)


def _shown_span(data: Data, hull: Span, text: str) -> Span:
    """The cuts, with as much around them as the plan showed."""
    start, end = hull
    for spelling in (text, json.dumps(text, ensure_ascii=False)[1:-1], json.dumps(text)[1:-1]):
        shown = spelling.encode()
        found = data.find(shown, max(0, start - len(shown) + 1), end + len(shown) - 1)
        if found >= 0:
            return min(start, found), max(end, found + len(shown))
    return hull


def _print(data: Data, span: Span, cuts: Sequence[Cut], marks: Marks) -> Print:
    start, end = span
    passage = bytes(data[start:end])
    return Print(
        start,
        len(passage),
        marks.digest(passage),
        marks.line(data, start, end),
        marks.sketch(passage[:SKETCH]).decode(),
        [(cut.start - start, cut.end - start, cut.replacement.hex()) for cut in cuts],
    )
