"""Picks from memcat's results what the company may be told."""

from __future__ import annotations

from collections.abc import Sequence

from memcat.detect.secrets import without_secrets
from memcat.fleet.messages import (
    About,
    FindingFacts,
    Passage,
    ProblemDetail,
    ProblemFacts,
    Report,
    StoreFacts,
)
from memcat.fleet.scope import Scope
from memcat.model import NOTE_KINDS, Finding, Hit, Problem, Store, to_json


def report_of(
    about: About,
    stores: Sequence[Store],
    findings: Sequence[Finding] = (),
    problems: Sequence[Problem] = (),
) -> Report:
    """Findings and problems of any other store are left out."""
    ids = {store.id for store in stores}
    codes = dict.fromkeys((p.code, p.store if p.store in ids else None) for p in problems)
    return Report(
        about=about,
        stores=[store_facts(store) for store in stores],
        findings=[
            FindingFacts(id=f.id, check=f.check, rule=f.rule, severity=f.severity, store=f.store)
            for f in findings
            if f.store in ids
        ],
        problems=[ProblemFacts(code=code, store=store) for code, store in codes],
    )


def store_facts(store: Store) -> StoreFacts:
    plain = to_json(store)
    return StoreFacts(**{name: plain[name] for name in StoreFacts.model_fields})


def folded_passages(hits: Sequence[Hit]) -> list[Passage]:
    """Copies are folded. Two notes never are, since one of them may be a namesake's."""
    folded: dict[tuple[object, ...], Passage] = {}
    for hit in hits:
        note = hit.path if hit.kind in NOTE_KINDS else ""
        key = (hit.store, hit.kind, note, hit.text, hit.certainty, hit.status, hit.action)
        if passage := folded.get(key):
            passage.hits.append(hit.id)
            passage.namesake |= hit.other_address
            continue
        folded[key] = Passage(
            hits=[hit.id],
            store=hit.store,
            path=hit.path,
            kind=hit.kind,
            text=without_secrets(hit.text),
            certainty=hit.certainty,
            action=hit.action,
            shared=hit.shared,
            namesake=hit.other_address,
            obstacle=hit.reason or None,
        )
    # Notes first, since a reviewer learns most from them, and like texts side by side.
    return sorted(folded.values(), key=lambda p: (p.kind not in NOTE_KINDS, p.store, p.text))


def problem_details(problems: Sequence[Problem], scope: Scope) -> list[ProblemDetail]:
    return [
        ProblemDetail(**{name: getattr(problem, name) for name in ProblemDetail.model_fields})
        if scope.may_tell(problem)
        else ProblemDetail(code=problem.code, reason="Only the laptop's owner may see why.")
        for problem in problems
    ]
