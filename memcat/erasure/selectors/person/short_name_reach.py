"""Where a short name may mean the person: in the conversations that name them in full, and in
those projects' notes. In a pool, projects stay apart, and a note of no project is everybody's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from memcat.env import Env
from memcat.erasure.origins import origins_of
from memcat.erasure.target import Target, key_of
from memcat.model import NOTE_KINDS
from memcat.records import FAILURES, Hint, Prefilter, Record, Source

Place = tuple[str, str]  # "conversation", "project" or "store", and which


class ShortNameReach:
    def __init__(self) -> None:
        self._places: dict[int, set[Place]] = defaultdict(set)  # by person

    def extend(self, targets: Iterable[Target], env: Env) -> None:
        for each in filter(_names_them_in_full, targets):
            places = self._places[each.person]
            if not each.source.store.remote:  # a service holds the notes of many users
                places.add(("store", each.source.store.id))
            for origin in origins_of(each, env):
                places.add(("conversation", origin.conversation or each.record.path))
                if not origin.merged:
                    places.update(("project", project) for project in origin.projects)

    def has(self, target: Target, env: Env) -> bool:
        places = self._places[target.person]
        for origin in origins_of(target, env):
            is_pooled = bool(target.record.portions and origin.projects)
            if target.hit.kind in NOTE_KINDS:
                if any(("project", project) in places for project in origin.projects):
                    return True
                if not origin.projects and ("store", target.source.store.id) in places:
                    return True
                if is_pooled:
                    continue
            if ("conversation", origin.conversation or target.record.path) in places:
                return True
        return False

    def unread(
        self, sources: Sequence[Source], targets: Sequence[Target], triggers: Prefilter, env: Env
    ) -> Iterator[tuple[Source, Record]]:
        """The records in reach that a search passes over, as no full identifier stands in them.
        Whatever goes wrong here, the search itself has met and reported."""
        places = set().union(*self._places.values())
        read = {each.key for each in targets}
        short = _ShortNames(triggers)
        # Where each message is a row of its own, a conversation is many records.
        databases = {
            (each.source, each.record.via)
            for each in filter(_names_them_in_full, targets)
            if each.record.via and each.record.conversation and "row" in each.record.where
        }
        for source, database in databases:
            with suppress(*FAILURES):
                for row in database.records(Hint(short)):
                    if not isinstance(row, Record) or key_of(source, row) in read:
                        continue
                    if ("conversation", row.conversation) in places:
                        yield source, row
        for source in sources:
            projects = {("project", env.rebase(each)) for each in source.store.projects}
            if places.isdisjoint({("store", source.store.id), *projects}):
                continue
            with suppress(*FAILURES):
                for note in source.notes(Hint(short)):
                    if key_of(source, note) not in read:
                        yield source, note

    def saved(self, person: int) -> list[Place]:
        return sorted(self._places[person])

    def restore(self, person: int, saved: Iterable[Sequence[Any]]) -> None:
        self._places[person].update((kind, name) for kind, name in saved)


class _ShortNames:
    """Triggers that fire on a short name alone."""

    def __init__(self, triggers: Prefilter) -> None:
        self.overlap, self.words, self._triggers = triggers.overlap, triggers.words, triggers

    def fires(self, data: bytes) -> bool:
        return bool(self._triggers.offsets(data))

    def offsets(self, data: bytes) -> list[int]:
        return self._triggers.offsets(data)


def _names_them_in_full(target: Target) -> bool:
    is_sure = target.hit.certainty == "certain" and target.hit.status != "kept"
    return is_sure and not (target.derived_from or target.short_name)
