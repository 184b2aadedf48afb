"""One officer decides on each passage, and another approves.

Both work on the revision at which they began, so plans that arrive meanwhile neither shift their
pages nor pass unread.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from fastapi import Response

from memcat.fleet.requester import Requester
from memcat.model import UsageError
from memcat.server.console.browser import Form
from memcat.server.console.page_route import page_router
from memcat.server.console.rendering import redirect
from memcat.server.console.visit import Visit, Visiting
from memcat.server.errors import ApiError
from memcat.server.fleet.review import INCLUDE, KEEP, is_own_review
from memcat.server.fleet.states import PLANNED, REVIEWED
from memcat.subject import Matcher

Stage = Literal["review", "approve", "passages"]

_STATES: dict[Stage, Sequence[str]] = {
    "review": (PLANNED, REVIEWED),
    "approve": (REVIEWED,),
    "passages": (),
}

router = page_router("/requests/{request}")


@router.get("/review")
def review_page(
    visit: Visiting, request: str, revision: int | None = None, page: int = 1, machine: str = ""
) -> Response:
    return _passages(visit, "review", request, revision, page, machine=machine)


@router.post("/review")
def review(
    visit: Visiting, request: str, revision: int, page: int = 1, machine: str = ""
) -> Response:
    def act() -> Response:
        visit.clear("request-review", detail={"request": request[:80]})
        go = visit.form.get("go", "")
        if go == "keep-machine":
            reason = visit.form.get("machine-reason", "")
            visit.desk.mark(request, [machine], reason=reason, revision=revision)
            changes = {}
        else:
            changes = _changes(visit.form)
        for (decision, reason), ids in changes.items():
            keep, include = (ids, []) if decision == KEEP else ([], ids)
            visit.desk.mark(request, keep, include, reason, revision)
        if go == "finish":
            visit.desk.review(request, revision)
            return redirect(f"/requests/{request}", done="review")
        where = {"machine": machine, "page": page}
        if go.startswith("page="):
            where["page"] = go.removeprefix("page=")
        elif go.startswith("machine="):
            where = {"machine": go.removeprefix("machine=")}
        done = "mark" if changes or go in ("save", "keep-machine") else None
        return redirect(f"/requests/{request}/review", revision=revision, done=done, **where)

    return visit.attempt(act, lambda: review_page(visit, request, revision, page, machine))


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
    machine: str = "",
    decision: str = "",
) -> Response:
    visit.clear("request-read", detail={"request": request[:80]})
    summary = visit.desk.request(request)
    if summary["ended"]:
        raise ApiError(409, "ended", "The request has ended, and its passages were destroyed.")
    revision = summary["revision"] if revision is None else revision
    passages = visit.desk.passages(
        request,
        page,
        machine=machine,
        decision=decision,
        undecided=stage != "passages",
        states=_STATES[stage],
        revision=None if stage == "passages" else revision,
    )
    matcher = Matcher([Requester.checked(summary["subjects"]).identifiers])
    for passage in passages["items"]:
        passage["pieces"] = _pieces(passage["text"], matcher)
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
        decision = KEEP if form.get(f"decision-{passage}") == KEEP else INCLUDE
        reason = form.get(f"reason-{passage}", "").strip() if decision == KEEP else ""
        if form.get(f"decision-{passage}") != decision:
            raise UsageError("A passage has no decision, so nothing was saved.", "Choose one.")
        if decision == KEEP and not reason:
            raise UsageError(
                "A passage is kept or withheld without a reason, so nothing was saved.",
                "Give one for each. It goes into the receipt.",
            )
        if form.get(f"was-{passage}") != f"{decision}:{reason}":
            changes[decision, reason].append(passage)
    return changes
