"""A request from intake to its receipt. The passages are in `review_pages`."""

from __future__ import annotations

import json
from datetime import date
from typing import Literal

from fastapi import Response

from memcat.fleet.deadlines import due_date
from memcat.receipts import files as receipt_files
from memcat.reports import access_report
from memcat.server.console.page_route import page_router
from memcat.server.console.rendering import download, redirect
from memcat.server.console.visit import Visiting
from memcat.server.errors import ApiError
from memcat.server.fleet.intake import today

Step = Literal["extend", "resume", "give-up", "close", "cancel"]

_ACTIONS: dict[Step, str] = {
    "extend": "request-extend",
    "resume": "request-approve",
    "give-up": "request-close",
    "close": "request-close",
    "cancel": "request-cancel",
}
_MEDIA_TYPES = {"html": "text/html", "json": "application/json", "csv": "text/csv"}

router = page_router("/requests")


@router.get("")
def requests(visit: Visiting, page: int = 1, ended: bool = False) -> Response:
    return visit.show("requests", requests=visit.desk.requests(page, ended=ended), ended=ended)


@router.get("/new")
def intake(visit: Visiting) -> Response:
    visit.insist_on("request-create")
    return visit.show("intake", today=today(), entries=list(visit.server.rules.stores))


@router.post("/new")
def create(visit: Visiting) -> Response:
    def act() -> Response:
        kind, law, received = (visit.form.get(name, "") for name in ("kind", "law", "received"))
        subjects, namesakes, ids = map(visit.lines, ("subjects", "namesakes", "ids"))
        reference = visit.form.get("reference", "")
        opened = visit.desk.create(kind, law, received, subjects, namesakes, ids, reference)
        return redirect(f"/requests/{opened['id']}", done="create")

    return visit.attempt(act, lambda: intake(visit))


@router.get("/{request}")
def show(visit: Visiting, request: str, page: int = 1, state: str = "", text: str = "") -> Response:
    summary = visit.desk.request(request)
    tasks = visit.desk.tasks(request, page, state=state, text=text)
    receipt = visit.desk.receipt(request) if summary["ended"] else None
    return visit.show("request", request=summary, tasks=tasks, receipt=receipt)


@router.get("/{request}/receipt.{extension}")
def receipt(visit: Visiting, request: str, extension: Literal["html", "json"]) -> Response:
    signed = visit.desk.receipt(request)
    content = receipt_files.page(signed) if extension == "html" else json.dumps(signed)
    return download(f"{signed['id']}-receipt.{extension}", content, _MEDIA_TYPES[extension])


@router.post("/{request}/report.{extension}")
def report(visit: Visiting, request: str, extension: Literal["html", "json", "csv"]) -> Response:
    """Not a link, since an export is what lets the request be closed."""
    content = access_report.render(visit.desk.report(request), extension)
    return download(f"{request}-report.{extension}", content, _MEDIA_TYPES[extension])


@router.get("/{request}/steps/{step}")
def confirm(visit: Visiting, request: str, step: Step, machine: str = "") -> Response:
    visit.insist_on(_ACTIONS[step])
    summary = visit.desk.request(request)
    if summary["ended"]:
        raise ApiError(409, "ended", f"The request was {summary['status']}.")
    return visit.show(
        "step",
        step=step,
        request=summary,
        machine=visit.desk.machine(machine) if step == "give-up" else None,
        extended=due_date(summary["law"], date.fromisoformat(summary["received"]), extended=True),
    )


@router.post("/{request}/steps/{step}")
def take(visit: Visiting, request: str, step: Step, machine: str = "") -> Response:
    desk, reason = visit.desk, visit.form.get("reason", "")
    steps = {
        "extend": lambda: desk.extend(request, reason),
        "resume": lambda: desk.resume(request),
        "give-up": lambda: desk.close(request, reason, [machine]),
        "close": lambda: desk.close(request, reason),
        "cancel": lambda: desk.cancel(request, reason),
    }
    return visit.attempt(
        lambda: redirect(f"/requests/{steps[step]()['id']}", done=step),
        lambda: confirm(visit, request, step, machine),
    )
