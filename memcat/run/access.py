"""Reaches a store: with the keys of the policy file's entry, or with those a server hands out."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from memcat.catalog.chain import Entry
from memcat.model import Store, UsageError
from memcat.policy.decide import Identity, Resource, decide
from memcat.policy.holds import covers
from memcat.run.bucket import Bucket, folder_of, s3_scanner
from memcat.sources.scanner import StoreConfig
from memcat.workspace import SearchScope, Workspace, discover

_RENEW_AFTER = 600  # seconds; the keys last 900
_KEYS = ("access_key_id", "secret_access_key", "session_token")


def own_bucket(workspace: Workspace, name: str) -> tuple[Bucket, Store]:
    entry = next((each for each in workspace.config.stores if each.name == name), None)
    if entry is None:
        step = "Add it under `stores:` with `type: s3`, or name a memcat server with --server."
        raise UsageError(f"The policy file has no store named {name!r}.", step)
    if entry.type != "s3" or not folder_of(entry)[0]:
        step = "Name an entry with `type: s3` and `url: s3://bucket/folder/`."
        raise UsageError(f"The store {name!r} is not a folder on object storage.", step)
    bucket = Bucket(lambda: (entry, math.inf))
    with discover(workspace, SearchScope(stores=(name,), configured_only=True)) as inventory:
        store = inventory.stores[0]
    held = bool(covers(workspace.holds.active(), store))
    decision = decide(Identity("", role="owner"), "lease", Resource(store.id, held=held))
    outcome = "permit" if decision.permit else "refuse"
    workspace.ledger.append(Entry("lease", outcome, store=store.id, rule=decision.rule))
    if not decision.permit:
        raise UsageError(f"The run was refused: {decision.reason}")
    return bucket, store


def vended_bucket(name: str, ask: Callable[[], Any]) -> tuple[Bucket, Store]:
    """`ask` gives the server's reply to a request for credentials."""

    def connect() -> tuple[StoreConfig, float]:
        grant = ask()
        options = s3_scanner().options(
            url=grant["url"],
            endpoint_url=grant["endpoint_url"],
            region=grant["region"],
            access_key_env="access_key_id",
            secret_key_env="secret_access_key",
            session_token_env="session_token",
        )
        return StoreConfig(name, "s3", options, {key: grant[key] for key in _KEYS}), _RENEW_AFTER

    return Bucket(connect), Store("s3", name, "pooled", name=name, id=name)
