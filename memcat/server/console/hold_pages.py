"""The company's legal holds. Viewers see what is held, but not whom or why."""

from __future__ import annotations

from fastapi import Response

from memcat.catalog.holds import Hold
from memcat.model import UsageError
from memcat.server.console.page_route import page_router
from memcat.server.console.rendering import redirect
from memcat.server.console.visit import Visit, Visiting
from memcat.server.errors import ApiError
from memcat.server.fleet.hold_log import logged_facts
from memcat.server.fleet.paging import storable
from memcat.server.fleet.reported import laptop_with
from memcat.subject.person import Person

_LONGEST_REASON = 500

router = page_router("/holds")


@router.get("")
def holds(visit: Visiting, page: int = 1, past: bool = False) -> Response:
    return visit.show("holds", holds=visit.desk.holds(page, past=past), past=past)


@router.get("/new")
def hold_form(visit: Visiting) -> Response:
    visit.insist_on("hold-add")
    return visit.show("hold_form", clients=_clients(visit), entries=list(visit.server.rules.stores))


@router.post("/new")
def add(visit: Visiting) -> Response:
    def act() -> Response:
        visit.insist_on("hold-add")
        hold = _described(visit)
        hold.placed_by = visit.caller.identity.user
        visit.clear("hold-add", detail=logged_facts(hold))
        visit.server.workspace.holds.add(hold)
        return redirect("/holds", done="hold-add")

    return visit.attempt(act, lambda: hold_form(visit))


@router.get("/{hold_id}")
def hold_record(visit: Visiting, hold_id: str, page: int = 1) -> Response:
    found = visit.desk.hold(hold_id, page)
    return visit.show("hold", hold=found["hold"], past="released" in found["hold"], laptops=found)


@router.get("/{hold}/release")
def confirm_release(visit: Visiting, hold: str) -> Response:
    visit.insist_on("hold-release")
    return visit.show("release", hold=_in_force(visit, hold))


@router.post("/{hold}/release")
def release(visit: Visiting, hold: str) -> Response:
    def act() -> Response:
        visit.insist_on("hold-release")
        facts = logged_facts(_in_force(visit, hold)) | {"reason": _reason(visit)}
        visit.clear("hold-release", detail=facts)
        visit.server.workspace.holds.release(hold, visit.caller.identity.user, facts["reason"])
        return redirect("/holds", done="hold-release")

    return visit.attempt(act, lambda: confirm_release(visit, hold))


def _described(visit: Visit) -> Hold:
    """A hold on a mistyped name would protect nothing, so only what is known can be held."""
    reason, kind = _reason(visit), visit.form.get("kind")
    if kind == "subject":
        person = Person.parse(visit.lines("subjects"))
        person.refuse_if_too_short()
        return Hold("subject", reason, subjects=person.saved()["subjects"])
    if kind == "client":
        if (client := visit.form.get("client", "")) not in _clients(visit):
            raise UsageError("The company has no such client.", "Choose one from the list.")
        return Hold("client", reason, client=client)
    store, served = visit.form.get("store", "").strip(), visit.server.rules.stores
    entry = next((name for name, each in served.items() if store in (name, each.store.id)), None)
    machine = visit.form.get("machine", "").strip()
    if entry and not machine:
        return Hold("store", reason, store=entry)
    if not (laptop := laptop_with(visit.server.workspace, store, machine)):
        raise UsageError("No machine has such a store.", "Copy its id from the store's page.")
    return Hold("store", reason, store=store, machine=laptop)


def _reason(visit: Visit) -> str:
    reason = " ".join(storable(visit.form.get("reason", "")).split())
    if not 0 < len(reason) <= _LONGEST_REASON:
        step = "Give one, such as the case's number."
        raise UsageError(f"This needs a reason of at most {_LONGEST_REASON} characters.", step)
    return reason


def _clients(visit: Visit) -> list[str]:
    reported = (bar["name"] for bar in visit.desk.overview()["by_client"])
    return sorted({*visit.server.workspace.config.client_names, *reported})


def _in_force(visit: Visit, hold_id: str) -> Hold:
    for hold in visit.server.rules.holds:
        if hold.id == hold_id:
            return hold
    raise ApiError(404, "not-found", "No such hold is in force.")
