"""A decision together with the facts that it rests on."""

from __future__ import annotations

from dataclasses import dataclass

from memcat.model import UsageError
from memcat.policy.decide import ACTIONS, Decision, Identity, decide
from memcat.server.rules import Rules


@dataclass
class Explanation:
    decision: str  # as the ledger would have it
    permit: bool
    rule: str
    reason: str
    action: str
    store: str | None
    facts: dict[str, list[str]]


def explain(
    rules: Rules, who: Identity, action: str, store: str | None, text: str | None, token_status: str
) -> Explanation:
    if action not in ACTIONS:
        raise UsageError(f"There is no action {action!r}.", f"They are: {', '.join(ACTIONS)}.")
    group = ACTIONS[action]
    if store not in rules.stores and (store or group in ("read", "add", "change")):
        fault = f"The policy file has no store {store!r}." if store else f"{action} needs a store."
        raise UsageError(fault, f"Give --store one of: {', '.join(rules.stores) or '(none)'}.")
    resource, flags = rules.resource(store or ""), {}
    facts = {"caller": [*who.names], "role": [who.role]}
    if store:
        facts |= {"readers": [*resource.readers], "writers": [*resource.writers]}
        facts["store_clients"] = [*resource.clients]
        facts["holds"] = [hold.id for hold in rules.stores[store].holds]
    if text and store and group == "change":
        resource = resource._replace(held=rules.keeps(store, text))
    if text and (group == "add" or action == "write"):
        flags = rules.flags(text)
        facts["found_in_the_text"] = [name for name, found in flags.items() if found]
    decision = decide(who, action, resource, **flags)
    if token_status != "active":
        decision = Decision(False, f"{token_status}-token", f"The token is {token_status}.")
    return Explanation("permit" if decision.permit else "refuse", *decision, action, store, facts)
