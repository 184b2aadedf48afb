"""Gathers the targets of each record into one change."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from memcat.erasure.target import RecordKey, Target
from memcat.formats.writing import merge
from memcat.passages.model import ERASED_WORD
from memcat.records import Change


def changes_of(targets: Iterable[Target]) -> dict[Change, list[Target]]:
    return dict(each_change(targets))


def each_change(targets: Iterable[Target]) -> Iterator[tuple[Change, list[Target]]]:
    """A store at a time, which keeps a plan of very many records small."""
    by_store: dict[str, list[Target]] = defaultdict(list)
    for each in targets:
        by_store[each.source.store.id].append(each)
    for in_store in by_store.values():
        by_record: dict[RecordKey, list[Target]] = defaultdict(list)
        for each in in_store:
            by_record[each.key].append(each)
        yield from ((_change(own), own) for own in by_record.values())


def _change(targets: list[Target]) -> Change:
    record = next((each for each in targets if each.cuts), targets[0]).record
    if any(each.hit.action in ("delete", "scrub") for each in targets):
        return Change(record, delete=True)
    name, reach = record.name, len(record.name)
    for start, end in sorted({each.name_span for each in targets if each.name_span}, reverse=True):
        name, reach = name[:start] + ERASED_WORD + name[min(end, reach) :], start
    cuts = merge(cut for each in targets for cut in each.cuts)
    return Change(record, cuts=cuts, rename=name if name != record.name else None)
