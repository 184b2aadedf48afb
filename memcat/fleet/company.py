"""Takes the company's policy and holds onto the laptop."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter

from memcat.catalog.holds import Hold
from memcat.catalog.private import write_private
from memcat.fleet.enrolment import fleet_folder
from memcat.fleet.messages import CompanyHold, Instructions
from memcat.fleet.scope import Scope, without_company
from memcat.model import Store, to_json
from memcat.policy.config import Config
from memcat.policy.holds import covers
from memcat.policy.schema import Match, PolicyFile, Rule, retention_days
from memcat.workspace import Workspace

ORIGIN = "company"


def adopt(workspace: Workspace, instructions: Instructions, scope: Scope) -> Workspace:
    """Save both, and return the workspace under the new policy. Raises ValueError if invalid."""
    told = {"clients": instructions.clients, "policies": instructions.policies}
    file = TypeAdapter(PolicyFile).validate_python(told)
    for rule in file.policies:
        retention_days(rule.retention)
    holds = [_hold(hold) for hold in instructions.holds]
    if scope.stores is not None:
        file, holds = _confined(workspace, file, holds, scope.stores)

    # Unchanged files stay untouched, or each sync would wake `watch`.
    policy = json.dumps(to_json({"clients": file.clients, "policies": file.policies})).encode()
    if not (path := _path(workspace)).exists() or path.read_bytes() != policy:
        write_private(path, policy)
    if holds != holds_of(workspace):
        workspace.holds.replace(ORIGIN, holds, "The company no longer holds it.")
    fresh = without_company(workspace)
    fresh.config.overlay(path)
    return fresh


def holds_of(workspace: Workspace) -> list[Hold]:
    return [hold for hold in workspace.holds.active() if hold.origin == ORIGIN]


def drop(workspace: Workspace) -> int:
    """Forget the company's policy and holds. Returns the number of holds."""
    count = len(holds_of(workspace))
    workspace.holds.replace(ORIGIN, [], "This laptop left the fleet.")
    _path(workspace).unlink(missing_ok=True)
    return count


def _hold(told: CompanyHold) -> Hold:
    # Its id must not clash with a hold of the owner's.
    return Hold(**told.model_dump(exclude={"id"}), id=f"{ORIGIN}-{told.id}", origin=ORIGIN)


def _confined(
    workspace: Workspace, file: PolicyFile, holds: Sequence[Hold], stores: Sequence[Store]
) -> tuple[PolicyFile, list[Hold]]:
    """The same rules and holds, rewritten to name only these stores."""
    config = Config(workspace.env, workspace.config.path, file)
    rules: list[Rule] = []
    confined = [hold for hold in holds if hold.kind == "subject"]
    for store in deepcopy(stores):
        store.clients += config.clients_of(store.projects)
        rules += [
            replace(rule, match=Match(store=store.id, kind=rule.match.kind))
            for rule in file.policies
            if config.matches(rule.match, store)
        ]
        confined += _holds_on(store, holds)
    return PolicyFile(policies=rules), confined


def _holds_on(store: Store, holds: Sequence[Hold]) -> Iterator[Hold]:
    for hold in holds:
        if covers([hold], store, clients=store.clients):
            own = f"{hold.id}-{store.id}"
            yield replace(hold, id=own, kind="store", store=store.id, client=None)


def _path(workspace: Workspace) -> Path:
    return fleet_folder(workspace) / "company.json"
