"""How many hits a purge erased, judged by what its last search still finds."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from memcat.erasure.target import RecordKey, Target
from memcat.sources.looking import is_surely_absent

# What a hit keeps from one search to the next: its record, field and text. Its id and line shift.
_Passage = tuple[RecordKey, str, str]


def erased_by_store(
    found: Sequence[Target], tried: Sequence[Target], remaining: Sequence[Target]
) -> Counter[str]:
    """A path at a time, as a purge can have very many hits."""
    before, left = _by_path(found), _by_path(remaining)
    by_store = Counter[str]()
    done = _by_path(each for each in tried if not each.obstacle)
    for path, own in done.items():
        by_store.update(_erased_at(path, before.get(path, ()), own, left.get(path, ())))
    return by_store


def _erased_at(
    path: str, found: Sequence[Target], done: Sequence[Target], remaining: Sequence[Target]
) -> Counter[str]:
    """Hit by hit, since a file can lose some of its passages and keep others."""
    before, erased, left = _count(found), _count(done), _count(remaining)
    # A store can accept a change and not make it, round after round.
    for passage in erased.keys() & left.keys():
        erased[passage] = min(erased[passage], before[passage] - left[passage])
    erased |= _count(_in_what_was_deleted(path, found, done)) - left
    return Counter(store for (store, _, _), _, _ in erased.elements())


def _in_what_was_deleted(
    path: str, found: Sequence[Target], done: Sequence[Target]
) -> Sequence[Target]:
    """A hit that could not be erased by itself still goes with its record or its file."""
    deleted = [each for each in done if each.hit.action == "delete"]
    is_file = os.path.isabs(path) and any(not each.source.store.remote for each in deleted)
    if is_file and is_surely_absent(path):
        return found
    records = {each.key for each in deleted}
    return [each for each in found if each.key in records]


def _by_path(targets: Iterable[Target]) -> dict[str, list[Target]]:
    by_path = defaultdict(list)
    for each in targets:
        by_path[each.record.path].append(each)
    return by_path


def _count(targets: Iterable[Target]) -> Counter[_Passage]:
    return Counter(
        (each.key, str(each.hit.where.get("field", "")), each.hit.text) for each in targets
    )
