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
from memcat.server.console.visit import Visit, Visiting
from memcat.server.errors import ApiError
from memcat.server.fleet.desk_routes import desk_of
from memcat.server.fleet.intake import today
from memcat.server.fleet.paging import Item

Step = Literal["extend", "withdraw", "resume", "give-up", "reopen", "close", "cancel"]

_ACTIONS: dict[Step, str] = {
    "extend": "request-extend",
    "withdraw": "request-withdraw",
    "resume": "request-approve",
    "reopen": "request-reopen",
    "give-up": "request-close",
    "close": "request-close",
    "cancel": "request-cancel",
}
_MEDIA_TYPES = {"html": "text/html", "json": "application/json", "csv": "text/csv"}

router = page_router("/requests")


@router.get("")
def requests(visit: Visiting, page: int = 1, ended: bool = False, text: str = "") -> Response:
    found = visit.desk.requests(page, ended=ended, text=text)
    return visit.show("requests", requests=found, ended=ended)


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
    content = access_report.render(desk_of(visit.caller).report(request), extension)
    return download(f"{request}-report.{extension}", content, _MEDIA_TYPES[extension])


@router.get("/{request}/amend")
def amendment(visit: Visiting, request: str) -> Response:
    return visit.show("amend", request=_open_request(visit, request, "request-amend"))


@router.post("/{request}/amend")
def amend(visit: Visiting, request: str) -> Response:
    def act() -> Response:
        subjects, namesakes = visit.lines("subjects"), visit.lines("namesakes")
        received, reason = visit.form.get("received", ""), visit.form.get("reason", "")
        visit.desk.amend(request, subjects, visit.form.getlist("drop"), namesakes, received, reason)
        return redirect(f"/requests/{request}", done="amend")

    return visit.attempt(act, lambda: amendment(visit, request))


@router.get("/{request}/steps/{step}")
def confirm(visit: Visiting, request: str, step: Step, machine: str = "") -> Response:
    summary = _open_request(visit, request, _ACTIONS[step])
    return visit.show(
        "step",
        step=step,
        request=summary,
        machine=visit.desk.machine(machine) if step in ("give-up", "reopen") else None,
        extended=due_date(summary["law"], date.fromisoformat(summary["received"]), extended=True),
    )


@router.post("/{request}/steps/{step}")
def take(visit: Visiting, request: str, step: Step, machine: str = "") -> Response:
    desk, reason = visit.desk, visit.form.get("reason", "")
    steps = {
        "extend": lambda: desk.extend(request, reason),
        "withdraw": lambda: desk.withdraw(request, reason),
        "reopen": lambda: desk.reopen(request, [machine], reason),
        "resume": lambda: desk.resume(request),
        "give-up": lambda: desk.close(request, reason, [machine]),
        "close": lambda: desk.close(request, reason),
        "cancel": lambda: desk.cancel(request, reason),
    }
    return visit.attempt(
        lambda: redirect(f"/requests/{steps[step]()['id']}", done=step),
        lambda: confirm(visit, request, step, machine),
    )


def _open_request(visit: Visit, request: str, action: str) -> Item:
    visit.insist_on(action)
    summary = visit.desk.request(request)
    if summary["ended"]:
        raise ApiError(409, "ended", f"The request was {summary['status']}.")
    return summary
