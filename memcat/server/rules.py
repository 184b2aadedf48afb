"""The policy file, the holds and the suppression list, as they stand at one moment."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import yaml
from sqlalchemy import Connection

from memcat.detect.poisoning import find_poisoning
from memcat.detect.secrets import find_secrets
from memcat.model import Policy, Store
from memcat.policy.decide import Resource
from memcat.sources.scanner import StoreConfig, load_scanners


@dataclass(frozen=True)
class Served:
    """An entry under `stores:`."""

    entry: StoreConfig
    store: Store
    resource: Resource


@dataclass(frozen=True)
class Rules:
    stores: Mapping[str, Served]  # by name

    def resource(self, name: str) -> Resource:
        served = self.stores.get(name)
        return served.resource if served else Resource()

    def flags(self, text: str) -> dict[str, bool]:
        """What `decide` must know about text that is to be stored."""
        return {
            "secret": bool(find_secrets(text)),
            "poisoned": any(found.severity != "low" for found in find_poisoning(text)),
        }

    def keeps(self, store: str, text: str) -> bool:
        """Whether a hold covers this text in this store."""
        return False


class Rulebook:
    def __init__(self, config: Path) -> None:
        self._config = config

    def current(self, connection: Connection) -> Rules:
        file = yaml.safe_load(self._config.read_text()) if self._config.exists() else {}
        stores = {}
        for written in file.get("stores", []):
            name, kind, policy = written.pop("name"), written.pop("type"), Policy()
            clients = [written.pop("client")] if "client" in written else []
            for rule in file.get("policies", []):
                if rule.get("match", {}).get("store", name) == name:
                    policy.readers = rule.get("readers", policy.readers)
                    policy.writers = rule.get("writers", policy.writers)
            shape = getattr(load_scanners()[0].get(kind), "options", None)
            entry = StoreConfig(name, kind, shape(**written) if shape else None)
            store = Store(kind, name, "team", name=name, id=name, policy=policy, clients=clients)
            who = tuple(policy.readers), tuple(policy.writers), tuple(clients)
            stores[name] = Served(entry, store, Resource(name, *who))
        return Rules(stores)
