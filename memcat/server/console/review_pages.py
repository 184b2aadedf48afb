"""One officer decides on each passage, and another approves.

Both work on the revision at which they began, so plans that arrive meanwhile neither shift their
pages nor pass unread.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Literal

from fastapi import Response

from memcat.fleet.requester import Requester
from memcat.model import UsageError
from memcat.reports.redaction import Redacted
from memcat.server.console.browser import Form
from memcat.server.console.page_route import page_router
from memcat.server.console.rendering import redirect
from memcat.server.console.visit import Visit, Visiting
from memcat.server.errors import ApiError
from memcat.server.fleet.plans import INCLUDE, KEEP
from memcat.server.fleet.review import is_own_review
from memcat.server.fleet.states import PLANNED, REVIEWED
from memcat.subject import Matcher

Stage = Literal["review", "approve", "passages"]

_STATES: dict[Stage, Sequence[str]] = {
    "review": (PLANNED, REVIEWED),
    "approve": (REVIEWED,),
    "passages": (),
}
# The buttons that decide all of one machine, or of one group.
_FOR_ALL = {"keep-machine": KEEP, "include-all": INCLUDE}

router = page_router("/requests/{request}")


@router.get("/review")
def review_page(
    visit: Visiting,
    request: str,
    revision: int | None = None,
    page: int = 1,
    machine: str = "",
    group: str = "",
) -> Response:
    return _passages(visit, "review", request, revision, page, machine=machine, group=group)


@router.post("/review")
def review(
    visit: Visiting, request: str, revision: int, page: int = 1, machine: str = "", group: str = ""
) -> Response:
    def act() -> Response:
        visit.clear("request-review", detail={"request": request[:80]})
        go = visit.form.get("go", "")
        if go in _FOR_ALL:
            changes = {(_FOR_ALL[go], visit.form.get("machine-reason", "")): [machine or group]}
        else:
            changes = _changes(visit.form)
        for (decision, reason), ids in changes.items():
            keep, include = (ids, []) if decision == KEEP else ([], ids)
            visit.desk.mark(request, keep, include, reason, revision, all_copies=not machine)
        if go == "finish":
            visit.desk.review(request, revision)
            return redirect(f"/requests/{request}", done="review")
        where = {"machine": machine, "group": "" if go in _FOR_ALL else group, "page": page}
        name, has_value, value = go.partition("=")
        if name == "redact":
            return redirect(f"/requests/{request}/redact", passage=value, revision=revision)
        if name == "page":
            where["page"] = value
        elif has_value and name in where:
            where = {name: value}
        done = "mark" if changes or go == "save" else None
        return redirect(f"/requests/{request}/review", revision=revision, done=done, **where)

    return visit.attempt(act, lambda: review_page(visit, request, revision, page, machine, group))


@router.get("/redact")
def redaction_page(visit: Visiting, request: str, passage: str, revision: int) -> Response:
    found = visit.desk.passages(request, id=passage or "-")["items"]
    if not (found and found[0]["redacted"]):
        raise ApiError(404, "not-found", "This access request has no such passage.")
    pieces = list(Redacted.from_plain(found[0]["redacted"]).pieces())
    facts = {"passage": found[0], "pieces": pieces, "revision": revision}
    return visit.show("redact", request=visit.desk.request(request), **facts)


@router.post("/redact")
def redact(visit: Visiting, request: str, passage: str, revision: int) -> Response:
    def act() -> Response:
        restore = [*visit.lines("restore"), *visit.form.getlist("piece")]
        visit.desk.redact(request, passage, visit.lines("black-out"), restore, revision)
        where = {"passage": passage, "revision": revision}
        return redirect(f"/requests/{request}/redact", done="redact", **where)

    return visit.attempt(act, lambda: redaction_page(visit, request, passage, revision))


@router.get("/approve")
def approval_page(
    visit: Visiting, request: str, revision: int | None = None, page: int = 1, decision: str = ""
) -> Response:
    return _passages(visit, "approve", request, revision, page, decision=decision)


@router.post("/approve")
def approve(visit: Visiting, request: str, revision: int | None = None) -> Response:
    # The desk takes no revision to mean everything; here it means that nothing was seen.
    visit.desk.approve(request, -1 if revision is None else revision)
    return redirect(f"/requests/{request}", done="approve")


@router.get("/passages")
def all_passages(
    visit: Visiting, request: str, page: int = 1, machine: str = "", decision: str = ""
) -> Response:
    return _passages(visit, "passages", request, None, page, machine=machine, decision=decision)


def _passages(
    visit: Visit,
    stage: Stage,
    request: str,
    revision: int | None,
    page: int,
    **filters: Any,
) -> Response:
    visit.clear("request-read", detail={"request": request[:80]})
    summary = visit.desk.request(request)
    if summary["ended"]:
        raise ApiError(409, "ended", "The request has ended, and its passages were destroyed.")
    revision = summary["revision"] if revision is None else revision
    passages = visit.desk.passages(
        request,
        page,
        fold=stage != "passages" and not filters.get("machine"),
        undecided=stage != "passages",
        states=_STATES[stage],
        revision=None if stage == "passages" else revision,
        **filters,
    )
    matcher = Matcher([Requester.checked(summary["subjects"]).identifiers])
    for passage in passages["items"]:
        shown = passage["text"] if passage["sent"] is None else passage["sent"]
        passage["pieces"] = _pieces(shown, matcher)
    with visit.server.database.read() as connection:
        is_own = is_own_review(connection, visit.caller.identity.user, request)
    return visit.show(
        stage, request=summary, passages=passages, revision=revision, is_own_review=is_own
    )


def _pieces(text: str, matcher: Matcher) -> list[str]:
    """The text, cut so that every second piece is one of the person's identifiers."""
    edges = [edge for match in matcher.find(text) for edge in (match.start, match.end)]
    return [text[start:end] for start, end in zip([0, *edges], [*edges, len(text)], strict=True)]


def _changes(form: Form) -> dict[tuple[str, str], list[str]]:
    """The passages whose choice differs from what the page showed, by decision and reason."""
    changes = defaultdict(list)
    for passage in form.getlist("passage"):
        decision = form.get(f"decision-{passage}")
        if decision not in (INCLUDE, KEEP):
            continue  # it stays undecided, and the review cannot be finished
        reason = ""
        if decision == KEEP:
            reason = form.get(f"reason-{passage}", "").strip() or form.get("reason", "").strip()
        if decision == KEEP and not reason:
            raise UsageError(
                "A passage is kept or withheld without a reason, so nothing was saved.",
                "Give one for each, or one for all. It goes into the receipt.",
            )
        if form.get(f"was-{passage}") != f"{decision}:{reason}":
            changes[decision, reason].append(passage)
    return changes
