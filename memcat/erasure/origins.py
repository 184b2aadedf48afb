"""Which project and conversation a record, or a place in it, came from."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import replace
from functools import lru_cache

from memcat.env import Env
from memcat.erasure.target import Target
from memcat.model import Store
from memcat.records import Portion, Record


def origin_of(record: Record, store: Store, env: Env) -> Portion:
    """All in a project's store came from that project, unless the record knows better."""
    projects = record.projects or (store.projects if store.scope == "project" else ())
    return Portion(0, 0, tuple(map(env.rebase, projects)), record.conversation, record.modified)


@lru_cache(maxsize=4)
def portions_of(record: Record, env: Env) -> list[Portion]:
    portions = record.portions() if record.portions else ()
    return [replace(each, projects=tuple(map(env.rebase, each.projects))) for each in portions]


def origins_of(target: Target, env: Env) -> list[Portion]:
    """The origin of everything that erasing the target would touch."""
    record = target.record
    whole = origin_of(record, target.source.store, env)
    if not record.portions:
        return [whole]
    portions = portions_of(record, env)
    if target.hit.action != "edit":
        return portions or [whole]
    origins = []
    for cut in target.cuts:
        index = bisect_right(portions, cut.start, key=lambda portion: portion.start) - 1
        inside = index >= 0 and cut.start < portions[index].end
        origins.append(portions[index] if inside and portions[index].projects else whole)
    return origins
