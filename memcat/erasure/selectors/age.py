"""Selects what is older than its retention period."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from memcat.erasure.selectors.whole_records import Verdict, WholeSelector
from memcat.model import Kind, Problem, Skipped, Store
from memcat.policy.config import Config
from memcat.policy.schema import retention_days
from memcat.records import Hint, Portion, Record, Source
from memcat.sources.file_times import is_placeholder
from memcat.workspace import SearchScope, Workspace

_DAY = 86_400
_WRITTEN_BY_PEOPLE = ("instructions", "skill")


class Ages(WholeSelector):
    """`period` stands in for the policy file's rules. `kinds` limits either."""

    action = "expire"
    rule = "age"

    def __init__(
        self,
        search_scope: SearchScope,
        period: str | None = None,
        kinds: Sequence[Kind] = (),
        now: float | None = None,
    ) -> None:
        self._search_scope, self._period, self._kinds = search_scope, period, kinds
        self._now = now or time.time()
        self._days: dict[tuple[str, Kind, str], float | None] = {}

    def scope(self, person: int, workspace: Workspace) -> dict[str, Any]:
        return {"kind": "age", "older_than": self._period, "kinds": list(self._kinds)}

    def prepare(self, workspace: Workspace, sources: Sequence[Source]) -> list[Problem]:
        self._config = workspace.config
        return super().prepare(workspace, sources)

    def hint(self, source: Source) -> Hint | None:
        rules = self._config.file.policies
        periods = (
            [self._period]
            if self._period
            else [
                rule.retention
                for rule in rules
                if self._config.matches(
                    replace(rule.match, kind=None, client=None, project=None), source.store
                )
            ]
        )
        shortest = min(filter(None, map(retention_days, periods)), default=None)
        return None if shortest is None else Hint(before=self._now - shortest * _DAY)

    def judge(self, source: Source, record: Record, origin: Portion) -> Verdict:
        store, kind = source.store, record.kind
        if origin.modified is None or not self._is_wanted(store, origin):
            return "leave"
        if kind == "cache" and origin.conversation:
            kind = "transcript"  # a conversation's side files go when it does
        elif kind == "cache" and not (store.remote or store.agent == "folder"):
            return "leave"  # an agent's settings and state are as old as its installation
        if self._kinds and kind not in self._kinds:
            return "leave"
        # What may be several projects' stays as long as any of them keeps it.
        projects = origin.projects or ("", *(store.projects if store.scope == "pooled" else ()))
        days = [self._days_for(store, kind, project) for project in projects]
        if None in days:
            return "leave"
        if is_placeholder(origin.modified):
            reason = "Its age is unknown: its time was lost, and it has no dates of its own."
            return Skipped(store.id, reason, record.path)
        return "take" if origin.modified < self._now - max(filter(None, days)) * _DAY else "leave"

    def _is_wanted(self, store: Store, origin: Portion) -> bool:
        search_scope, config = self._search_scope, self._config
        if not search_scope.by_origin or search_scope.wants_all_of(store, config):
            return True
        return bool(origin.projects) and all(
            search_scope.wants_project(p, config) for p in origin.projects
        )

    def _days_for(self, store: Store, kind: Kind, project: str) -> float | None:
        key = (store.id, kind, project)
        if key not in self._days:
            if self._period:
                is_meant = kind not in _WRITTEN_BY_PEOPLE or kind in self._kinds
                self._days[key] = retention_days(self._period) if is_meant else None
            else:
                self._days[key] = _by_policy(self._config, store, kind, project)
        return self._days[key]


def _by_policy(config: Config, store: Store, kind: Kind, project: str) -> float | None:
    """A client's rule covers only that client's part of a pool."""
    part = config.apply(replace(store, kinds=[kind], projects=[project] if project else []))
    return retention_days(part.policy.retention[kind])
