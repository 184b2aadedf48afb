"""Keeps the passages that machines sent, and carries decisions over to a machine's next plan."""

from __future__ import annotations

import secrets
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, case, delete, select, update

from memcat.erasure.review.earlier_rules import RULES
from memcat.fleet.combined import ONLY_POSSIBLE
from memcat.fleet.messages import Answer, Context, MachineReceipt, Passage
from memcat.fleet.requester import Requester
from memcat.model import short_hash
from memcat.reports.disclosure import Discloser
from memcat.reports.redaction import Redacted
from memcat.server.backend import Backend
from memcat.server.fleet import states
from memcat.server.fleet.sealed import IDENTIFIERS, person_of, seal, unseal
from memcat.server.fleet.tables import passages, tasks
from memcat.server.scrubbing import owe_scrub
from memcat.subject import Identifier

INCLUDE, KEEP, UNDECIDED = "include", "keep", "undecided"

_MOST_LEARNED = 200  # identifiers

# A `Passage`; in an access request also its `policy`, what is `redacted`, and an officer's `edits`.
Sealed = dict[str, Any]


def rows_of(
    backend: Backend, connection: Connection, kind: str, receipt: MachineReceipt, answer: Answer
) -> list[dict[str, Any]]:
    """What will be disclosed is worked out once, so that what officers saw is what is sent."""
    if not answer.passages:
        return []
    context = answer.context or Context()
    earlier = unseal(backend, connection, receipt.request, receipt.machine).get("decided", {})
    discloser = None
    if kind == "access":
        own = list(person_of(backend, connection, receipt.request).identifiers)
        own += [Identifier(e.text, e.kind) for e in context.identifiers if e.source == "followed"]
        discloser = Discloser(own, (passage.text for passage in answer.passages))
    rows = []
    for passage in answer.passages:
        sealed = passage.plain()
        decided = earlier.get(_place(backend, sealed), {})
        if discloser:
            redacted = discloser.redacted(passage.text, shared=passage.shared)
            sealed["edits"] = decided.get("edits", [])
            for black_out, restore in sealed["edits"]:
                redacted = redacted.changed(black_out, restore)
            sealed["redacted"] = redacted.plain()
        if policy := context.policies.get(passage.hits[0]):
            sealed["policy"] = policy.plain()
        decision, reason = decided.get("choice") or _first_decision(passage)
        alike = (
            passage.text,
            passage.certainty,
            passage.namesake,
            passage.shared,
            passage.obstacle,
            passage.hits[0] in context.snapshots,
        )
        plan, snapshot = (receipt.request, receipt.machine), None
        if path := context.snapshots.get(passage.hits[0]):
            snapshot = backend.vault.fingerprint(repr((*plan, passage.store, path)))
        rows.append(
            {
                "request": receipt.request,
                "machine": receipt.machine,
                "id": f"passage-{short_hash(*plan, *sorted(passage.hits))}",
                "digest": backend.vault.fingerprint(
                    repr((receipt.request, alike, passage.action, sealed.get("redacted")))
                ),
                "snapshot": snapshot,
                "decision": decision,
                "reason": reason,
                "hits": len(passage.hits),
                "approved": 0,
                "sealed": backend.vault.encrypt(sealed),
            }
        )
    return rows


def as_sent_by_machine(sealed: Sealed) -> Passage:
    return Passage(**{name: sealed[name] for name in Passage.model_fields if name in sealed})


def redacted_of(sealed: Sealed, person: Requester) -> Redacted:
    if "redacted" in sealed:
        return Redacted.from_plain(sealed["redacted"])
    discloser = Discloser(person.identifiers, [sealed["text"]])  # an earlier release stored it
    return discloser.redacted(sealed["text"], shared=sealed["shared"])


def note_identifiers(
    backend: Backend, connection: Connection, request: str, context: Context
) -> None:
    """One that any machine followed counts as followed."""
    known = unseal(backend, connection, request, IDENTIFIERS)
    for each in context.identifiers:
        is_new = each.text not in known and len(known) < _MOST_LEARNED
        if is_new or (each.text in known and each.source == "followed"):
            known[each.text] = each.plain()
    seal(backend, connection, request, IDENTIFIERS, known)


def plan_again(
    backend: Backend, connection: Connection, request: str, which: ColumnElement[bool]
) -> None:
    """Drop these machines' plans. A passage that comes again starts as it was last decided."""
    chosen = (tasks.c.request == request) & which
    theirs = (passages.c.request == request) & passages.c.machine.in_(
        select(tasks.c.machine).where(chosen)
    )
    decided: dict[str, dict[str, Any]] = defaultdict(dict)
    for row in connection.execute(select(passages).where(theirs)).all():
        sealed = backend.vault.decrypt(row.sealed)
        # A default is no decision: with other identifiers, the passage may be surer or less so.
        is_default = (row.decision, row.reason) == _first_decision(as_sent_by_machine(sealed))
        choice = None if is_default else (row.decision, row.reason)
        place = _place(backend, sealed)
        decided[row.machine][place] = {"choice": choice, "edits": sealed.get("edits", [])}
    for machine, decisions in decided.items():
        details = unseal(backend, connection, request, machine)
        details |= {"decided": details.get("decided", {}) | decisions, "rules": RULES}
        details.pop("outdated", None)
        seal(backend, connection, request, machine, details)
    connection.execute(delete(passages).where(theirs))
    owe_scrub(connection, passages)
    is_closed = tasks.c.state == states.CLOSED
    start = {
        "state": case((is_closed, states.CLOSED), else_=states.WAITING),
        "outcome": case((is_closed, tasks.c.outcome), else_=""),
        "order_id": secrets.token_hex(12),
    }
    unreviewed = {"step": "plan", "passages": 0, "reviewer": None, "approver": None}
    connection.execute(update(tasks).where(chosen).values(start | unreviewed))


def learned_identifiers(backend: Backend, connection: Connection, request: str) -> Sequence[Any]:
    known = unseal(backend, connection, request, IDENTIFIERS).values()
    return sorted(known, key=lambda each: (each["source"], each["text"]))


def _first_decision(passage: Passage) -> tuple[str, str]:
    if passage.certainty != "certain":
        return KEEP, ONLY_POSSIBLE
    return UNDECIDED if passage.namesake else INCLUDE, ""


def _place(backend: Backend, sealed: Sealed) -> str:
    """Unlike a hit's id, it is the same whichever identifier found the passage."""
    return backend.vault.fingerprint(repr((sealed["store"], sealed["path"], sealed["text"])))
