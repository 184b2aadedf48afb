"""How many hits a purge erased, judged by what its last search still finds."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memcat.erasure.target import RecordKey, Target
from memcat.sources.looking import is_surely_absent


class _Passage(NamedTuple):
    """What a hit keeps from one search to the next. Its id and line shift with each edit."""

    store: str
    record: RecordKey
    field: str
    text: str


def erased_by_store(
    found: Sequence[Target], tried: Sequence[Target], remaining: Sequence[Target]
) -> Counter[str]:
    """Hit by hit, since a file can lose some of its passages and keep others."""
    done = [each for each in tried if not each.obstacle]
    before, left = _count(found), _count(remaining)
    erased = _count(done)
    # A store can accept a change and not make it, round after round.
    for passage in erased.keys() & left.keys():
        erased[passage] = min(erased[passage], before[passage] - left[passage])
    erased |= _count(_in_what_was_deleted(found, done)) - left
    by_store = Counter[str]()
    for passage, copies in (+erased).items():
        by_store[passage.store] += copies
    return by_store


def _in_what_was_deleted(found: Sequence[Target], done: Sequence[Target]) -> list[Target]:
    """A hit that could not be erased by itself still goes with its record or its file."""
    deleted = [each for each in done if each.hit.action == "delete"]
    records = {each.key for each in deleted}
    paths = {each.record.path for each in deleted if not each.source.store.remote}
    files = {path for path in paths if os.path.isabs(path) and is_surely_absent(path)}
    return [each for each in found if each.key in records or each.record.path in files]


def _count(targets: Iterable[Target]) -> Counter[_Passage]:
    return Counter(
        _Passage(each.hit.store, each.key, str(each.hit.where.get("field", "")), each.hit.text)
        for each in targets
    )
