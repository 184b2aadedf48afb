"""Reads the messages around a person's hits, for what goes with them though it names nobody."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from memcat.erasure.selectors.person.attachments import AttachedFiles
from memcat.erasure.selectors.person.next_turns import NextTurns
from memcat.erasure.target import Target
from memcat.formats import fires
from memcat.formats.limits import Unreadable
from memcat.formats.messages import Message, messages
from memcat.passages.model import Cast
from memcat.records import Part, Prefilter, Record, Source

_REACH = 60  # messages after a hit; agents log many that nobody said


def around_hits(
    source: Source, record: Record, found: Sequence[Target], cast: Cast, triggers: Prefilter
) -> list[Target]:
    """The pictures and documents that go with `found`, and the turns that may."""
    if record.kind != "transcript" or record.editing != "edit":
        return []
    files, turns = AttachedFiles(source, cast), NextTurns(source, cast)
    added: list[Target] = []
    with suppress(Unreadable):  # the search has reported it
        for part in record.parts:
            leads = [each for each in found if _is_lead(each, part)]
            for message, inside in _near(part, leads):
                added += files.read(record, part, message, inside)
                added += turns.read(record, part, message, inside)
                if inside and record.same_message:
                    added += files.read_beside(message, inside, record.same_message())
        if turns.is_open and record.later:
            added += _in_later_records(record.later(), turns, triggers)
    return added


def _is_lead(found: Target, part: Part) -> bool:
    """A note that every conversation loads makes no message theirs."""
    is_own = found.hit.status != "kept" and not (found.derived_from or found.obstacle)
    return is_own and bool(found.cuts) and found.cuts[0].field == part.field


def _near(part: Part, leads: list[Target]) -> Iterator[tuple[Message, list[Target]]]:
    """Each message with a hit, just before one or soon after one, with its hits."""
    if not leads:
        return
    leads = sorted(leads, key=lambda each: each.cuts[0].start)
    position, distance = 0, _REACH
    skipped: Message | None = None
    for message in messages(part):
        first = position
        while position < len(leads) and leads[position].cuts[0].start < message.end:
            position += 1
        inside = [each for each in leads[first:position] if each.cuts[0].start >= message.start]
        distance = 0 if inside else distance + 1
        if inside and skipped:
            yield skipped, []
        skipped = message if distance > _REACH else None
        if not skipped:
            yield message, inside
        elif position == len(leads):
            return


def _in_later_records(
    records: Iterator[Record], turns: NextTurns, triggers: Prefilter
) -> Iterator[Target]:
    """One on which the triggers fire is searched itself, and leads on from there."""
    for record in records:
        if not turns.is_open or any(fires(part.content, triggers) for part in record.parts):
            return
        for part in record.parts:
            for message in messages(part):
                yield from turns.read(record, part, message, [])
