"""Requests with an ordinary complication, on both databases, with simulated machines."""

import json
from datetime import date, timedelta

import pytest

from tests.console.tab import Tab, words
from tests.support import needs

needs.need_module("fastapi")

from memcat.fleet.combined import faults  # noqa: E402
from memcat.fleet.link import Link  # noqa: E402
from memcat.model import UsageError  # noqa: E402
from memcat.receipts.files import page  # noqa: E402
from memcat.server.errors import ApiError, Refused  # noqa: E402
from tests.fleet.conftest import ZOE  # noqa: E402
from tests.fleet.homes import ZOES_NOTE, project  # noqa: E402
from tests.fleet.simulated import Simulated, answer_to  # noqa: E402
from tests.fleet.test_requests import NOTE, planned, status  # noqa: E402

BAKER = "Zoë Müller (zm@bakery.example) bakes."
PHONE = "+49 171 2345678"


def decisions(company, request):
    return {each["text"]: each["decision"] for each in company.olga.passages(request)["items"]}


def test_after_an_amendment_machines_plan_again_and_decisions_stay(company):
    laptop, request = company.simulated("a"), company.open(reference=f"Call {PHONE}")
    laptop.answer(NOTE, BAKER, "Zoë Müller left.")
    baker = company.olga.passages(request)["items"][1]["id"]
    before = company.clear_for_erasure(request, keep=[baker], reason=f"Not {PHONE}")

    after = company.olga.amend(request, subjects=[PHONE], drop=[ZOE[1]], reason=f"{ZOE[1]} is old")
    assert (after["due"], after["subjects"]) == (before["due"], [ZOE[0], PHONE])
    [order] = laptop.answer(NOTE, BAKER, f"Call {PHONE}.")
    assert (order.step, order.subjects, order.approved) == ("plan", [ZOE[0], PHONE], [])
    assert laptop.orders() == []
    expected = {NOTE: "include", BAKER: "keep", f"Call {PHONE}.": "include"}
    assert decisions(company, request) == expected

    company.clear_for_erasure(request)
    laptop.answer()
    Simulated.server(company.backend).answer()
    company.olga.close(request)
    receipt = company.olga.receipt(request)
    [event] = receipt["scope"]["history"]
    assert event["text"] == "Amended: 1 identifier added, 1 identifier dropped"
    assert (receipt["status"], faults(receipt, company.backend.vault.public_key)) == (
        "complete",
        [],
    )
    assert "2345678" not in json.dumps(receipt) and "mueller" not in json.dumps(receipt)


def test_a_machine_that_is_erasing_hands_in_its_receipt_and_then_plans_again(company):
    request, laptop = planned(company, "a")
    company.clear_for_erasure(request)
    [order] = laptop.orders()
    company.olga.amend(request, subjects=[PHONE])
    laptop.send(answer_to(order, laptop.id, laptop.vault))
    assert [order.step for order in laptop.answer()] == ["plan"]
    task = company.task(request, "a")
    assert (task["state"], task["outcome"], task["erased"]) == ("done", "erased", 1)


def test_a_bad_amendment_changes_nothing(company):
    request, _ = planned(company, "a")
    for bad in ({}, {"drop": ZOE}, {"drop": ["Ann Lee"]}, {"subjects": [PHONE], "received": "x"}):
        with pytest.raises(UsageError):
            company.olga.amend(request, **bad)
    with pytest.raises(Refused):
        company.desk("vic", "viewer").amend(request, subjects=[PHONE])
    summary = company.olga.request(request)
    assert (summary["subjects"], summary["status"], summary["history"]) == (ZOE, "needs-review", [])


def test_an_approval_is_withdrawn_from_all_but_those_that_are_erasing(company):
    request, at_work, held, offline = planned(company, "at-work", "held", "offline")
    company.clear_for_erasure(request)
    at_work.orders()
    held.answer(status="incomplete", erased=0)
    [retry] = held.orders()
    progress = company.olga.withdraw(request, "Too soon")["progress"]
    assert (progress["erasing"], progress["reviewed"]) == (1, 2)
    assert held.orders() == offline.orders() == []
    with pytest.raises(ApiError, match="No approval"):
        company.olga.withdraw(request)

    held.send(answer_to(retry, held.id, held.vault))  # it was under way, and must be counted
    assert company.task(request, "held")["erased"] == 1
    company.clear_for_erasure(request, keep=["offline"], reason="A namesake")
    assert (offline.orders(), company.task(request, "offline")["outcome"]) == ([], "kept")


def test_a_laptop_that_returns_is_asked_again_and_its_old_approval_is_void(company):
    request, laptop = planned(company, "a")
    with pytest.raises(ApiError, match="Nobody stopped"):
        company.olga.reopen(request, ["a"])
    company.clear_for_erasure(request)
    company.olga.close(request, "Lost", machines=["a"])
    company.olga.reopen(request, ["a"], "Found")
    assert [order.step for order in laptop.answer(NOTE)] == ["plan"]
    company.clear_for_erasure(request)
    laptop.answer()
    assert company.olga.close(request)["outcome"] == "complete"


def test_copies_are_decided_once_and_a_flagged_namesake_blocks_the_review(company):
    laptops, request = [company.simulated(name) for name in "ab"], company.open()
    for laptop in laptops:
        answer = answer_to(laptop.orders()[0], laptop.id, laptop.vault, [NOTE, BAKER])
        answer.passages[1].namesake = True
        laptop.send(answer)
    folded = {each["text"]: each for each in company.olga.passages(request, fold=True)["items"]}
    assert [(folded[text]["machines"], folded[text]["copies"]) for text in folded] == [(2, 2)] * 2
    company.olga.mark(request, keep=[folded[NOTE]["id"]], reason="Tax law", all_copies=True)
    with pytest.raises(ApiError, match="undecided"):
        company.olga.review(request)
    company.olga.review(request, include=["undecided"])
    company.olga.review(request)  # with no change, which is no error
    listed = company.olga.passages(request)["items"]
    assert {(e["text"], e["decision"]) for e in listed} == {(NOTE, "keep"), (BAKER, "include")}


def test_a_late_extension_and_the_outcome_are_on_record(company):
    received = (date.today() - timedelta(days=40)).isoformat()
    first = company.olga.create("erasure", "gdpr", received, ZOE, reference="030-555-0199")
    twin = company.olga.create("erasure", "gdpr", received, ZOE[1:])
    assert (first["reference"], twin["duplicates"]) == ("030-555-0199", [first["id"]])
    assert company.omar.extend(first["id"], "Many laptops")["extended_late"]
    assert not company.omar.extend(company.open("access"), "In time")["extended_late"]
    company.olga.close(first["id"], "Answered by post")
    assert company.olga.request(twin["id"])["duplicates"] == []

    receipt = company.olga.receipt(first["id"])
    [event] = receipt["scope"]["history"]
    assert (receipt["scope"]["first_due"], event["by"]) == (first["due"], "omar")
    assert f"from {first['due']} to" in event["text"]
    assert "when it was already overdue, by omar" in page(receipt)
    [closed] = company.olga.requests(text="555-0199")["items"]
    assert (closed["id"], closed["outcome"]) == (first["id"], "incomplete")
    with pytest.raises(UsageError, match="year 26"):
        company.olga.create("erasure", "gdpr", "0026-01-02", ZOE)


def test_a_server_of_the_first_release_is_sent_the_plan_without_its_context(served, monkeypatch):
    laptop, call = served.home("a"), Link.call
    project(laptop, "shop", {"zoe.md": f"{ZOES_NOTE}Her mobile is {PHONE}.\n"})
    served.enrol(laptop)
    request, refused = served.open("access"), []

    def with_an_unknown_field(link, action, body):
        if "context" in body:
            refused.append(body["context"]["identifiers"][0]["text"])
            body = body | {"unknown": body["context"]}
        return call(link, action, body)

    monkeypatch.setattr(Link, "call", with_an_unknown_field)
    laptop("sync")
    [passage] = served.olga.passages(request)["items"]
    assert refused == [PHONE] and PHONE in passage["sent"]


def test_the_command_line_redacts_withdraws_amends_and_reopens(served):
    laptop, request = served.simulated("a"), served.open("access")
    laptop.answer("Zoë Müller owes 420 EUR; Tomás Okafor owes 9,100 EUR", "Zoë Müller bakes.")
    place = ("--server", served.plane.url, "--token", served.plane.token("olga", role="officer"))

    def olga(command, *more, **options):
        return served.memcat("request", command, request, *more, *place, **options).text

    assert "Sent as: Zoë Müller owes 420 EUR; [withheld]" in olga("show")
    debt, baking = (each["id"] for each in served.olga.passages(request)["items"])
    assert "does not have" in olga("redact", debt, "--black-out", "421", expect=2)
    assert "owes [withheld] EUR" in olga("redact", debt, "--black-out", "420")
    olga("amend", "--subject", PHONE)
    laptop.answer("Zoë Müller owes 420 EUR; Tomás Okafor owes 9,100 EUR", "Zoë Müller bakes.")
    olga("review", "--keep", baking, "--all-copies", "--reason", "A namesake")
    served.omar.approve(request)
    report = served.olga.report(request)
    [[row]] = [store["passages"] for store in report["stores"]]
    assert row["text"] == "Zoë Müller owes [withheld] EUR; [withheld]"
    assert (report["withheld"], report["partly_withheld"], report["unreviewed"]) == (1, 1, 0)

    assert "Approval withdrawn for 1 machine" in olga("withdraw")
    report = served.olga.report(request)
    assert (report["stores"], report["unreviewed"]) == ([], 2)
    olga("close", "--machine", "a", "--reason", "Lost")
    olga("reopen", "--machine", "a")
    assert status(served, request) == "outstanding"


def test_reviewers_see_that_a_kept_passage_lies_in_a_snapshot_that_goes(served):
    laptop, text = served.home("a"), f"- Zoë Müller is ill.\n- {BAKER}\n"
    notes = project(laptop, "shop", {"a.md": text})
    [conversation] = notes.parent.glob("*.jsonl")
    snapshot = laptop.home / ".claude/file-history" / conversation.stem / "ab12@v1"
    snapshot.parent.mkdir(parents=True)
    snapshot.write_text(text)
    served.enrol(laptop, "--allow-erase")
    request = served.open()
    laptop("sync")
    assert served.olga.request(request)["conflicts"] == 0

    assert served.olga.review(request, keep=["undecided"], reason="The baker")["conflicts"] == 1
    shown = served.remote("omar")("request", "show", request, "--only", "conflicts").text
    assert "must go whole: 1 passage" in shown and "ab12@v1" in shown and "is ill" not in shown
    with Tab(served.plane.url) as omar:
        omar.sign_in(served.plane.token("omar", role="officer"))
        approval = words(omar.get(f"/console/requests/{request}/approve"))
    assert approval.count("Kept, but its snapshot must go whole") == 1
    served.omar.approve(request)
    laptop("sync")
    assert ((notes / "a.md").read_text(), snapshot.exists()) == (f"- {BAKER}\n", False)
