"""The policy file, the holds and the suppression list, as they stand at one moment."""

from __future__ import annotations

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from memcat.catalog.holds import Hold
from memcat.detect.poisoning import find_poisoning
from memcat.detect.secrets import find_secrets
from memcat.detect.suspicion import reaches
from memcat.guard.roster import Roster
from memcat.model import Store, UsageError
from memcat.policy.config import Config
from memcat.policy.decide import Resource
from memcat.policy.holds import covers, holds_on_people, matcher_of
from memcat.server import metrics
from memcat.server.backend import Backend
from memcat.server.location import team_store
from memcat.server.mirror import SharedHolds, SharedSuppressions
from memcat.sources.scanner import StoreConfig
from memcat.workspace import Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Served:
    """An entry under `stores:`."""

    entry: StoreConfig
    store: Store
    resource: Resource
    holds: Sequence[Hold]  # on it or on its client


@dataclass(frozen=True, eq=False)
class Rules:
    workspace: Workspace
    stores: Mapping[str, Served]  # by name
    holds: Sequence[Hold]
    erased_people: Roster

    def resource(self, name: str) -> Resource:
        served = self.stores.get(name)
        return served.resource if served else Resource()

    def flags(self, text: str) -> dict[str, bool]:
        """What `decide` must know about text that is to be stored."""
        refuse = self.workspace.config.file.refuse
        return {
            "secret": any(reaches(f.severity, refuse.secret) for f in find_secrets(text)),
            "poisoned": any(reaches(f.severity, refuse.poisoning) for f in find_poisoning(text)),
            "erased_person": self.erased_people.named_in(text),
        }

    def keeps(self, store: str, text: str) -> bool:
        """Whether a hold covers this text in this store."""
        return bool(covers(self.holds, self.stores[store].store, texts=[text]))


class Rulebook:
    def __init__(self, workspace: Workspace, backend: Backend) -> None:
        self._workspace, self._restrictions = workspace, backend.restrictions
        # This machine may have holds and erased people from before it had a server.
        SharedHolds(workspace).synchronise(self._restrictions)
        SharedSuppressions(workspace).synchronise(self._restrictions)
        self._rules: Rules | None = None
        self._stamp: str | None = None
        self._file: object = None

    def current(self, connection: Connection) -> Rules:
        stamp, file = self._restrictions.stamp(connection), self._file_state()
        rules = self._rules
        if rules and (stamp, file) == (self._stamp, self._file):
            return rules
        if file != self._file:
            self._reread_policy()
        if rules and stamp == self._stamp:
            rules = replace(rules, workspace=self._workspace, stores=self._served(rules.holds))
        else:
            holds, erased, _ = self._restrictions.read()
            rules = Rules(self._workspace, self._served(holds), holds, Roster(erased))
            # What they build on first use must not hold up a request.
            rules.erased_people.certain("warm up")
            matcher_of(holds_on_people(holds)).find("warm up")
        self._rules, self._stamp, self._file = rules, stamp, file
        return rules

    def _file_state(self) -> object:
        try:
            status = os.stat(self._workspace.config.path)
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def _reread_policy(self) -> None:
        old = self._workspace
        try:
            config = Config(old.env, old.config.path)
            if os.path.lexists(config.path):
                config = Config.load(old.env, config.path, dict(old.env.variables))
        except UsageError:
            # Its message quotes the file, which may name people.
            log.error("policy-file-broken", extra={"facts": {"next_step": "Run `memcat scan`."}})
            metrics.POLICY_BROKEN.set(1)
        else:
            self._workspace = replace(old, config=config)
            metrics.POLICY_BROKEN.set(0)

    def _served(self, holds: Sequence[Hold]) -> dict[str, Served]:
        served = {}
        for entry in self._workspace.config.stores:
            store = self._workspace.config.apply(_store(entry))
            policy = store.policy
            own = [hold for hold in holds if covers([hold], store)]
            who = tuple(policy.readers), tuple(policy.writers), tuple(store.clients)
            served[entry.name] = Served(entry, store, Resource(store.id, *who, bool(own)), own)
        return served


def _store(entry: StoreConfig) -> Store:
    """Known by its entry's name. Its scanner's id could cost a call to the vendor."""
    if entry.type == "team":
        return team_store(entry.name)
    return Store(entry.type, entry.name, "pooled", name=entry.name, id=entry.name)
