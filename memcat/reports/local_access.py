"""The access report of one machine, whose passages no officer has reviewed."""

from __future__ import annotations

from memcat.erasure.plan import Plan
from memcat.model import Hit
from memcat.reports.access_report import Disclosed, Report, build_report
from memcat.reports.disclosure import Discloser
from memcat.reports.handling import policies_of
from memcat.subject import Identifier, Matcher


def report_of(plan: Plan) -> Report:
    """For a search for one person. What may be a namesake's is only counted."""
    known = plan.job.selector.identifiers(0)
    sure = [Identifier(each.text, each.kind) for each in known if each.source != "suggested"]
    doubted = [e.text for e in known if e.source == "suggested" and e.kind == "email"]
    beyond_name = Matcher([[each for each in sure if each.kind != "name"]])

    def is_theirs(hit: Hit) -> bool:
        is_doubted = hit.other_address and any(address in hit.text for address in doubted)
        return hit.certainty == "certain" and (not is_doubted or bool(beyond_name.find(hit.text)))

    plan.suggestions()  # marks likely namesakes
    # A database's residue runs into other people's rows.
    hits = [h for h in plan.hits if h.action != "scrub" and h.role != "related-change"]
    theirs = list(filter(is_theirs, hits))
    texts = {(hit.text, hit.shared) for hit in theirs}
    discloser = Discloser(sure, (hit.text for hit in hits))
    redacted = {(text, shared): discloser.redacted(text, shared=shared) for text, shared in texts}
    policies, agents = policies_of(plan), {store.id: store.agent for store in plan.stores}
    return build_report(
        [each.text for each in sure],
        [
            Disclosed(redacted[h.text, h.shared], h.store, agents[h.store], h.kind, policies[h.id])
            for h in theirs
        ],
        company=plan.job.workspace.config.file.company,
        complete=not plan.read_problems,
        unreviewed=len({hit.text for hit in hits} - {hit.text for hit in theirs}),
    )
