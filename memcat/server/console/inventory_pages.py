"""What the fleet holds: the overview, machines, stores and findings."""

from __future__ import annotations

from fastapi import Response

from memcat.model import Store
from memcat.policy.holds import binding_on, covers
from memcat.server.console.page_route import page_router
from memcat.server.console.rendering import redirect
from memcat.server.console.visit import Visiting
from memcat.server.errors import ApiError
from memcat.server.fleet import browsing
from memcat.server.fleet.paging import PAGE_SIZE

_DUE_NEXT = 5

router = page_router()


@router.get("")
def overview(visit: Visiting) -> Response:
    figures, requests = visit.desk.overview(), visit.desk.requests(size=_DUE_NEXT, ended=False)
    return visit.show(
        "overview", figures=figures, requests=requests, holds=visit.server.rules.holds
    )


@router.get("/stores")
def stores(
    visit: Visiting,
    page: int = 1,
    machine: str = "",
    agent: str = "",
    scope: str = "",
    client: str = "",
    text: str = "",
) -> Response:
    chosen = {"machine": machine, "agent": agent, "scope": scope, "client": client}
    return visit.show(
        "stores",
        stores=visit.desk.stores(page, PAGE_SIZE, text=text, **chosen),
        # The charts follow every filter but the search, so beside one they would mislead.
        figures=None if text.strip() else visit.desk.overview(**chosen),
        machine=visit.desk.machine(machine) if machine else None,
    )


@router.get("/store")
def store(visit: Visiting, machine: str, id: str) -> Response:
    """The ids are not in the path, since a machine may put any character in a store's."""
    facts = visit.desk.store(machine, id)
    known = Store(facts["agent"], "", facts["scope"], name=facts["name"], id=id)
    binding = binding_on(machine, visit.server.rules.holds)
    holds = [h for h in binding if covers([h], known, clients=facts["clients"])]
    findings = visit.desk.findings(fold=True, machine=machine, store=id)
    return visit.show("store", store=facts, holds=holds, findings=findings)


@router.get("/machines")
def machines(
    visit: Visiting, page: int = 1, kind: str = "", status: str = "", text: str = ""
) -> Response:
    found = visit.desk.machines(page, kind=kind, status=status, text=text)
    return visit.show("machines", machines=found)


@router.get("/machines/{machine}")
def machine(visit: Visiting, machine: str, page: int = 1) -> Response:
    facts = visit.desk.machine(machine)
    return visit.show("machine", machine=facts, stores=visit.desk.stores(page, machine=facts["id"]))


@router.get("/machines/{machine}/revoke")
def confirm_revoke(visit: Visiting, machine: str) -> Response:
    visit.insist_on("laptop-revoke")
    return visit.show("revoke", machine=visit.desk.machine(machine))


@router.post("/machines/{machine}/revoke")
def revoke(visit: Visiting, machine: str) -> Response:
    return redirect(f"/machines/{visit.desk.revoke(machine)['id']}", done="revoke")


@router.get("/findings")
def findings(
    visit: Visiting,
    page: int = 1,
    severity: str = "",
    check: str = "",
    machine: str = "",
    store: str = "",
    rule: str = "",
) -> Response:
    chosen = {"severity": severity, "check": check, "rule": rule, "machine": machine}
    return visit.show(
        "findings",
        findings=visit.desk.findings(page, PAGE_SIZE, fold=True, store=store, **chosen),
        machine=visit.desk.machine(machine) if machine else None,
    )


@router.get("/finding")
def finding(
    visit: Visiting,
    machine: str,
    check: str,
    rule: str,
    severity: str,
    store: str = "",
    page: int = 1,
) -> Response:
    chosen = {"severity": severity, "check": check, "rule": rule, "machine": machine}
    for group in visit.desk.findings(1, PAGE_SIZE, fold=True, store=store, **chosen)["items"]:
        with visit.read() as connection:
            repeats = browsing.findings_in(connection, group, page, PAGE_SIZE)
        return visit.show("finding", finding=group, repeats=repeats)
    raise ApiError(404, "not-found", "The machine no longer reports this finding.")
