"""The policy file, applied: which client a project belongs to, and which policy a store has."""

from __future__ import annotations

import fnmatch
import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from memcat.env import Env, comparable
from memcat.model import KINDS, Policy, Problem, Store, UsageError
from memcat.policy.schema import FOREVER, Client, Gap, Match, PolicyFile, Rule, retention_days
from memcat.policy.worktrees import in_repository
from memcat.sources.scanner import StoreConfig

_PLAIN_FIELDS = ("owner", "purpose", "recipients", "readers", "writers")


@dataclass
class Config:
    env: Env
    path: Path
    file: PolicyFile = field(default_factory=PolicyFile)
    stores: list[StoreConfig] = field(default_factory=list)
    _places: dict[str, list[str]] = field(default_factory=dict, repr=False, compare=False)
    _patterns: dict[str, re.Pattern[str]] = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def load(cls, env: Env, path: Path, variables: dict[str, str]) -> Config:
        from memcat.policy.loading import PolicyReader

        reader = PolicyReader(path)
        file = reader.policy_file()
        return cls(env, path, file, reader.entries(file, variables))

    def overlay(self, path: Path) -> None:
        """Lay the company's clients and rules over the user's. It cannot add stores or gaps."""
        try:
            company = json.loads(path.read_bytes())
            clients = {name: Client(**fields) for name, fields in company["clients"].items()}
            rules = [
                Rule(**r | {"match": Match(**r.get("match", {}))}) for r in company["policies"]
            ]
        except (OSError, ValueError, TypeError, KeyError, AttributeError):
            raise UsageError(f"{path} is damaged.", "Delete it and run `memcat sync`.") from None
        self.file.clients = clients | self.file.clients
        self.file.policies += rules

    @property
    def client_names(self) -> list[str]:
        return sorted({*self.file.clients, *(e.client for e in self.stores if e.client)})

    def require_client(self, name: str) -> str:
        if name not in self.client_names:
            known = ", ".join(self.client_names) or "none"
            step = f"Known clients: {known}. Name one with `memcat client add NAME PATH`."
            raise UsageError(f"There is no client {name!r}.", step)
        return name

    def places_of(self, project: str) -> list[str]:
        """A project, and its place in the main repository if it lies in a worktree."""
        if project not in self._places:
            self._places[project] = [project, *filter(None, [in_repository(self.env, project)])]
        return self._places[project]

    def is_in(self, pattern: str, project: str) -> bool:
        return any(self.covers(pattern, place) for place in self.places_of(project))

    def clients_of(self, projects: Iterable[str]) -> list[str]:
        projects = list(projects)
        return sorted(
            name
            for name, client in self.file.clients.items()
            if any(self.is_in(pattern, path) for pattern in client.projects for path in projects)
        )

    def nearest_clients(self, project: str) -> list[str]:
        """Where one client's folder lies inside another's, those that name it most closely."""
        closeness = {
            name: max(patterns)
            for name, client in self.file.clients.items()
            if (patterns := [self._closeness(p) for p in client.projects if self.is_in(p, project)])
        }
        return [name for name, value in closeness.items() if value == max(closeness.values())]

    def _closeness(self, pattern: str) -> tuple[int, int]:
        pattern = comparable(self.env.rebase(pattern))
        return pattern.count("/"), len(pattern.replace("*", ""))

    def covers(self, pattern: str, path: str) -> bool:
        """Whether a folder or glob pattern from the file matches a path or a folder above it."""
        if pattern not in self._patterns:
            self._patterns[pattern] = self._compile(pattern)
        return self._patterns[pattern].match(f"{comparable(path)}/") is not None

    def _compile(self, pattern: str) -> re.Pattern[str]:
        """It matches a comparable path with a slash at its end."""
        pattern = self.env.rebase(pattern)
        if not (os.path.isabs(pattern) or pattern[1:2] == ":" or pattern[:1] in "*/\\"):
            pattern = os.path.normpath(self.path.absolute().parent / pattern)
        forms = {comparable(pattern), comparable(self.env.resolved(pattern))}
        choices = [re.escape(f"{form}/") for form in forms]
        if "[" not in pattern or not os.path.isdir(pattern):  # a name can have brackets
            choices += [fnmatch.translate(f"{form}/*") for form in forms]
        return re.compile("|".join(choices))

    def apply(self, store: Store) -> Store:
        """Fill in a store's clients and policy."""
        named = [e.client for e in self.stores if e.client and e.name == store.name]
        store.clients = sorted({*self.clients_of(store.projects), *named})
        store.policy = Policy(retention=dict.fromkeys(store.kinds))
        for rule in self.file.policies:
            if not self.matches(rule.match, store):
                continue
            # What people wrote themselves expires only by a rule that names its kind.
            recorded = [k for k in store.kinds or KINDS if k not in ("instructions", "skill")]
            kinds = [rule.match.kind] if rule.match.kind else recorded
            if rule.retention:
                period = None if rule.retention == FOREVER else rule.retention
                store.policy.retention |= dict.fromkeys(kinds, period)
            for name in _PLAIN_FIELDS:
                if (value := getattr(rule, name)) is not None:
                    setattr(store.policy, name, value)
        return store

    def matches(self, match: Match, store: Store) -> bool:
        return (
            match.store in (None, store.id, store.name)
            and match.agent in (None, store.agent)
            and match.scope in (None, store.scope)
            and match.client in (None, *store.clients)
            and (match.kind is None or match.kind in (store.kinds or KINDS))
            and (not match.project or any(self.is_in(match.project, p) for p in store.projects))
        )

    def gap_for(self, problem: Problem, store: Store | None) -> Gap | None:
        """The accepted gap that covers something memcat could not read."""
        names, agent = ((store.id, store.name), store.agent) if store else ((), None)
        for gap in self.file.accept:
            in_path = not gap.path or (problem.path and self.covers(gap.path, problem.path))
            if gap.store in (None, *names) and gap.agent in (None, agent) and in_path:
                return gap
        return None


def disagreements(store: Store) -> list[str]:
    """Where the agent's or vendor's own expiry goes against the policy's retention."""
    own, lock, found = store.controls.get("expiry_days"), store.controls.get("lock_days"), []
    for kind, period in store.policy.retention.items():
        days = retention_days(period)
        if days is None:
            continue
        if lock and lock > days:
            found.append(
                f"The policy keeps {kind} for {period}, but a lock keeps it {lock:g} days."
            )
        expires = (
            store.controls.get("expiry_kinds", KINDS) if "expiry_days" in store.controls else ()
        )
        if kind not in expires or own == days:
            continue
        does = "never expires it" if own is None else f"expires it after {own:g} days"
        found.append(f"The policy keeps {kind} for {period}, but {store.agent} {does}.")
    return found
