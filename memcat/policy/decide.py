"""The one place where a request is cleared or refused, on a laptop and on the server.

The hook calls this within a small time budget, so it imports nothing else of memcat's.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NamedTuple

ACTION_GROUPS = {
    "read": ("read", "recall"),
    "add": ("remember", "append", "lease"),  # these destroy nothing, so a hold allows them
    "change": ("write", "delete", "forget", "merge", "expire"),
    "connect": ("connect", "describe", "metrics"),
    "view": ("view", "sign-in", "log-view"),
    "handle": (
        "request-create",
        "request-read",
        "request-review",
        "request-approve",
        "request-withdraw",
        "request-amend",
        "request-reopen",
        "request-extend",
        "request-cancel",
        "request-close",
        "hold-add",
        "hold-release",
    ),
    "manage": ("token-create", "token-revoke", "laptop-revoke", "policy-set"),
    "join": ("enroll",),
    "check-in": ("report", "sync", "answer", "leave"),
}
ACTIONS = {action: group for group, actions in ACTION_GROUPS.items() for action in actions}

NO_PERMIT = "no-permit"
# When several rules apply, the first one here is named.
REASONS = {
    "other-client": "The store belongs to another client.",
    "company-wide": "This concerns the whole company, and the caller is limited to a client.",
    "held": "A legal hold covers it.",
    "erased-person": "The text names a person who must stay erased.",
    "secret": "The text holds a key or a password.",
    "poisoning": "The text holds instructions that look planted.",
    "second-officer": "Someone other than its reviewer must approve a request.",
    "owner": "The caller owns this machine, and no rule forbids it.",
    "reader": "The caller is among the store's readers.",
    "writer": "The caller is among the store's writers.",
    "signed-in": "Anyone with a valid token may do this.",
    "viewer": "Viewers and officers may look.",
    "officer": "Officers handle requests and holds.",
    "enrolment": "The token may enrol laptops.",
    "laptop": "The caller is an enrolled laptop.",
    "admin": "The caller is an admin.",
    NO_PERMIT: "No rule permits it.",
}


class Identity(NamedTuple):
    user: str
    teams: tuple[str, ...] = ()
    clients: tuple[str, ...] = ()  # whose work this is; none means it is not tied to a client
    # "owner" of this laptop; on the server "member", "viewer", "officer", "admin",
    # "enroll" (a token that joins laptops) or "laptop".
    role: str = "member"

    @property
    def names(self) -> tuple[str, ...]:
        """How a policy's `readers` and `writers` can refer to this identity."""
        if self.role in ("enroll", "laptop"):
            return ()
        teams = [f"team:{team}" for team in self.teams]
        return (f"user:{self.user}", *teams, *(f"client:{client}" for client in self.clients))


class Resource(NamedTuple):
    """A store, as far as the rules care."""

    id: str = ""
    readers: tuple[str, ...] = ()
    writers: tuple[str, ...] = ()
    clients: tuple[str, ...] = ()  # whose material it holds
    held: bool = False


class Decision(NamedTuple):
    permit: bool
    rule: str
    reason: str


NO_STORE = Resource()


@lru_cache(maxsize=16384)
def decide(
    identity: Identity,
    action: str,
    store: Resource = NO_STORE,
    *,
    secret: bool = False,
    poisoned: bool = False,
    erased_person: bool = False,
    own_review: bool = False,
) -> Decision:
    """Apply rules.cedar. The flags say what the caller found in the text or the request.

    Raises if the rules cannot be evaluated: Cedar would skip a failing forbid, and so permit.
    """
    caller, verb, target = _uid("Caller", "caller"), _uid("Action", action), _uid("Store", "store")
    caller_facts = {"role": identity.role, "names": identity.names, "clients": identity.clients}
    groups = [_uid("Action", f"any-{ACTIONS[action]}")] if action in ACTIONS else []
    entities = [
        {"uid": caller, "attrs": caller_facts, "parents": []},
        {"uid": verb, "attrs": {}, "parents": groups},
        {"uid": target, "attrs": store._asdict(), "parents": []},
    ]
    context = {
        "secret": secret,
        "poisoned": poisoned,
        "erased_person": erased_person,
        "own_review": own_review,
    }
    request = {"principal": caller, "action": verb, "resource": target}
    permit, rules = evaluator()({**request, "context": json.dumps(context)}, json.dumps(entities))
    rule = next((rule for rule in REASONS if rule in rules), NO_PERMIT)
    return Decision(permit, rule, REASONS[rule])


def _uid(kind: str, name: str) -> dict[str, str]:
    return {"type": kind, "id": name}


@cache
def evaluator() -> Callable[[dict[str, Any], str], tuple[bool, list[str]]]:
    engine = _cedar_engine()
    with open(os.path.join(os.path.dirname(__file__), "rules.cedar"), encoding="utf-8") as file:
        policies = engine.PolicySet.from_str(file.read())

    def evaluate(request: dict[str, Any], entities: str) -> tuple[bool, list[str]]:
        [answer] = engine.is_authorized_batch([request], policies, entities, None, False)
        result = json.loads(answer)
        found = result["diagnostics"]
        if found["errors"]:
            raise ValueError(f"The rules could not be evaluated: {found['errors'][0]}")
        return result["decision"] == "Allow", list(found["id_annotations_by_reason"].values())

    return evaluate


def _cedar_engine() -> Any:
    """cedarpy's compiled module alone: importing its Python package would use up a hook's time."""
    from importlib.machinery import PathFinder
    from importlib.util import find_spec, module_from_spec

    name = "cedarpy._internal"
    if name not in sys.modules:
        package = find_spec("cedarpy")
        spec = package and PathFinder.find_spec(name, package.submodule_search_locations)
        if not spec or not spec.loader:
            raise ImportError("cedarpy is not installed; reinstall agent-memcat.")
        module = module_from_spec(spec)
        spec.loader.exec_module(module)
        sys.modules[name] = module
    return sys.modules[name]
