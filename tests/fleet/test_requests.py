"""The life of a request, on both databases, with simulated machines."""

import json
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import pytest

from tests.support import needs

needs.need_module("fastapi")

from sqlalchemy import select, update  # noqa: E402

from memcat.fleet.combined import faults  # noqa: E402
from memcat.fleet.messages import Context  # noqa: E402
from memcat.model import UsageError  # noqa: E402
from memcat.server.errors import ApiError, Refused  # noqa: E402
from memcat.server.fleet import dispatch, machines, tables  # noqa: E402
from tests.fleet.simulated import Simulated, answer_to  # noqa: E402

NOTE = "Zoë Müller is on medical leave."
FAILURE = {"status": "incomplete", "erased": 0, "failed": 1}


def planned(company, *names, kind="erasure"):
    """A request for which each of these laptops has sent one passage."""
    laptops = [company.simulated(name) for name in names]
    request = company.open(kind)
    Simulated.server(company.backend).answer()
    for laptop in laptops:
        laptop.answer(NOTE)
    return request, *laptops


def status(company, request):
    return company.olga.request(request)["status"]


def test_nothing_is_erased_until_a_second_officer_approves(company):
    request, laptop = planned(company, "a")
    with pytest.raises(ApiError, match="reviews each first"):
        company.omar.approve(request)
    company.olga.review(request)
    for desk, rule in [
        (company.olga, "second-officer"),
        (company.desk("OLGA", "admin"), "second-officer"),
        (company.desk("vic", "viewer"), "no-permit"),
    ]:
        with pytest.raises(Refused) as refusal:
            desk.approve(request)
        assert refusal.value.facts["rule"] == rule
    assert laptop.orders() == []
    refused = company.plane.entries(action="request-approve", outcome="refuse")
    assert [entry.detail["request"] for entry in refused].count(request) == 3

    company.omar.approve(request)
    [order] = laptop.answer()
    assert (order.step, len(order.approved)) == ("erase", 1)
    assert status(company, request) == "complete"


def test_a_plan_that_arrives_after_the_officer_looked_is_not_waved_through(company):
    late = company.simulated("late")
    request = company.open()
    early = company.simulated("early")  # enrolled while the request is open
    early.answer(NOTE)
    seen = company.olga.request(request)["revision"]
    late.answer(NOTE)
    seen = company.olga.review(request, seen)["revision"]
    assert company.task(request, "late")["state"] == "planned"
    company.olga.review(request)
    company.omar.approve(request, seen)
    assert [bool(each.orders()) for each in (early, late)] == [True, False]


def test_an_officers_own_marks_do_not_outdate_their_review(company):
    request, a, b = planned(company, "a", "b")
    seen = company.olga.request(request)["revision"]
    late = company.simulated("late")
    late.answer(NOTE)
    company.olga.mark(request, keep=["a", "late"], reason="Namesakes", revision=seen)
    company.omar.mark(request, keep=["b"], reason="A namesake")
    shown = company.olga.passages(request, states=["planned"], revision=seen)
    assert [passage["machine"] for passage in shown["items"]] == [a.id]
    company.olga.review(request, seen, include=["a"])
    states = [company.task(request, each.id)["state"] for each in (a, b, late)]
    assert states == ["reviewed", "planned", "planned"]


def test_an_approver_who_changes_a_decision_becomes_its_reviewer(company):
    request, laptop = planned(company, "a")
    company.olga.review(request, keep=["a"], reason="A namesake")
    company.omar.review(request, include=["a"])
    with pytest.raises(Refused):
        company.omar.approve(request)
    company.omar.mark(request, keep=["a"], reason="A namesake after all")
    with pytest.raises(ApiError, match="waiting for approval"):
        company.olga.approve(request)
    company.clear_for_erasure(request)
    assert (laptop.orders(), company.task(request, "a")["outcome"]) == ([], "kept")
    with pytest.raises(ApiError, match="awaits a decision"):
        company.olga.mark(request, include=["a"])


def test_possible_matches_stay_unless_included_and_keeping_needs_a_reason(company):
    laptop, request = company.simulated("a"), company.open()
    laptop.answer("Z. Müller called.", "Z. M. wrote.", certainty="possible")
    first, second = company.olga.passages(request)["items"]
    assert (first["decision"], second["decision"]) == ("keep", "keep")
    with pytest.raises(UsageError, match="reason"):
        company.olga.review(request, keep=[second["id"]])
    company.clear_for_erasure(request, include=[first["id"]])
    [order] = laptop.orders()
    assert (len(order.approved), order.kept, len(order.passed_over)) == (1, [], 1)


def test_a_conflict_ends_when_all_of_a_snapshot_is_decided_alike(company):
    laptop, request = company.simulated("a"), company.open()
    [order], texts = laptop.orders(), ("Zoë Müller is ill.", "Zoë Müller bakes.")
    answer = answer_to(order, laptop.id, laptop.vault, texts)
    answer.context = Context(snapshots={each.hits[0]: "copy" for each in answer.passages})
    laptop.send(answer)
    first, second = (each["id"] for each in company.olga.passages(request)["items"])

    assert company.olga.mark(request, keep=[first], reason="Hers")["conflicts"] == 1
    folded = company.olga.passages(request, fold=True)["items"]
    assert [(each["in_snapshot"], each["conflict"]) for each in folded] == [(1, 1), (1, 0)]
    assert company.olga.mark(request, keep=[second], reason="Hers")["conflicts"] == 0


def test_three_laptops_erase_before_the_rest(company):
    request, *laptops = planned(company, *"abcde")
    company.clear_for_erasure(request)
    with ThreadPoolExecutor(5) as pool:
        started = list(pool.map(Simulated.orders, laptops))
    pilots = [laptop for laptop, orders in zip(laptops, started, strict=True) if orders]
    rest = [laptop for laptop in laptops if laptop not in pilots]
    assert len(pilots) == 3
    for pilot in pilots:
        assert not any(laptop.orders() for laptop in rest)
        pilot.answer()
    assert all(laptop.orders() for laptop in rest)


def test_a_pilot_that_refuses_or_goes_silent_gives_up_its_place(company):
    request, a, b, c, d, e = planned(company, *"abcde")
    company.clear_for_erasure(request)
    assert a.orders() and b.orders() and c.orders()
    a.answer(status="incomplete", erased=0, refusal="report-only")
    assert d.orders() and not e.orders()
    with company.backend.database.write() as connection:
        connection.execute(update(tables.tasks).filter_by(machine=b.id).values(ordered=0))
    assert e.orders()


def test_a_failure_among_the_first_pauses_the_rest(company):
    request, a, b = planned(company, "a", "b")
    company.clear_for_erasure(request)
    a.answer(**FAILURE)
    assert (status(company, request), b.orders()) == ("paused", [])
    assert a.answer(**FAILURE)
    assert dispatch.orders_for(company.backend, a.row, retry_after=60) == []
    company.omar.resume(request)
    assert b.answer()
    assert status(company, request) == "needs-attention"
    a.answer()
    company.olga.close(request)
    entries = company.olga.receipt(request)["machines"]
    assert [len(each["receipts"]) for each in entries] == [2, 2, 1]  # no failed tries pile up


def test_new_passages_after_an_erasure_get_their_own_review(company):
    request, laptop = planned(company, "a")
    company.clear_for_erasure(request)
    laptop.answer("Zoë Müller called again.", status="incomplete")
    assert (status(company, request), laptop.orders()) == ("needs-review", [])
    [new] = company.olga.passages(request, undecided=True)["items"]
    company.clear_for_erasure(request, keep=[new["id"]], reason="Someone else")
    [order] = laptop.answer(erased=0)  # only its own new search can finish it
    assert len(order.kept) == 1
    assert company.task(request, "a")["outcome"] == "erased"


@pytest.mark.parametrize("first", ["access", "erasure"])
def test_an_erasure_waits_for_the_same_persons_access_request(company, first):
    other_spelling = ["MUELLER, Zoe"]
    access = company.open("access", other_spelling) if first == "access" else None
    company.open("access", ["Tomás Okafor"])
    erasure, laptop = planned(company, "a")
    company.clear_for_erasure(erasure)
    access = access or company.open("access", other_spelling)
    assert "erase" not in [order.step for order in laptop.orders()]
    summary = company.olga.request(erasure)
    assert (summary["status"], summary["waits_for"]) == ("waits-for-access", [access])
    company.olga.close(access, "Answered by post")
    assert "erase" in [order.step for order in laptop.orders()]


def test_the_access_report_has_only_what_was_approved(company):
    request, _, b = planned(company, "a", "b", kind="access")
    empty = company.olga.report(request)
    assert (empty["status"], empty["stores"]) == ("incomplete", [])
    company.clear_for_erasure(request, keep=[b.id], reason="A namesake")
    assert b.orders() == []
    with pytest.raises(ApiError, match="not been exported"):
        company.olga.close(request)
    report = company.olga.report(request)
    [store] = report["stores"]
    assert (report["status"], store["passages"][0]["text"]) == ("complete", NOTE)
    company.olga.close(request)
    assert company.olga.receipt(request)["status"] == "complete"


def test_a_machine_that_has_not_answered_keeps_the_request_open(company):
    request, a, b = planned(company, "a", "b")
    gone, offline = company.simulated("gone"), company.simulated("zoe-mueller-laptop")
    company.desk("root", "admin").revoke("gone")
    company.clear_for_erasure(request)
    a.answer()
    [unanswered] = b.orders()
    with pytest.raises(ApiError, match="3 of the machines"):
        company.olga.close(request)
    company.olga.close(request, "Stolen", machines=[gone.id])
    assert company.olga.tasks(request, state="outstanding")["total"] == 2
    company.olga.close(request, "Zoë said that zoe.mueller@example.com can do without")

    receipt = company.olga.receipt(request)
    assert (receipt["status"], faults(receipt, company.backend.vault.public_key)) == (
        "incomplete",
        [],
    )
    assert {p["machine"]: p["code"] for p in receipt["problems"]} == {
        gone.id: "no-answer",
        offline.id: "no-answer",
        b.id: "no-receipt",
    }
    assert not {"zo", "ller"} & set(json.dumps(receipt["skipped"]).lower().split())
    assert "mueller" not in json.dumps(receipt) and "Zo\\u00eb" not in json.dumps(receipt)
    with pytest.raises(ApiError, match="no open order"):
        b.send(answer_to(unanswered, b.id, b.vault))


def test_the_receipt_says_that_a_former_laptop_was_not_asked(company):
    company.desk("root", "admin").revoke(company.simulated("gone").id)
    [request] = planned(company)
    company.olga.close(request)
    assert "former-laptops" in [limit["code"] for limit in company.olga.receipt(request)["limits"]]


def test_a_store_that_leaves_the_policy_file_stays_outstanding(company):
    request = company.open()
    machines.register_stores(company.backend.database, ["crm"])
    machines.register_stores(company.backend.database, [])
    task = company.task(request, "crm")
    assert (task["state"], task["machine_status"]) == ("waiting", "removed")


@pytest.mark.parametrize("ending", ["close", "cancel"])
def test_ending_destroys_the_identifiers_and_passages(company, ending):
    request, laptop = planned(company, "a")
    with company.backend.database.read() as connection:
        columns = (tables.secrets.c.sealed, tables.passages.c.sealed)
        sealed = [value for column in columns for value in connection.scalars(select(column))]
    assert len(sealed) == 3 and not any("ller" in value[:40] or " " in value for value in sealed)
    getattr(company.olga, ending)(request, "Withdrawn")

    assert company.olga.request(request)["subjects"] is None
    assert (company.olga.passages(request)["total"], laptop.orders()) == (0, [])
    assert company.olga.receipt(request)["status"] == "incomplete"
    with pytest.raises(ApiError, match="Only its receipt remains"):
        company.olga.review(request)
    files = [path.read_bytes() for path in company.plane.memcat.data.glob("server.db*")]
    assert not any(value[20:80].encode() in file for value in sealed for file in files)
    with company.backend.database.read() as connection:
        assert not any(connection.execute(select(column)).first() for column in columns)


def test_a_viewer_sees_progress_but_not_the_person(company):
    request, _ = planned(company, "a")
    viewer = company.desk("vic", "viewer")
    shown = [viewer.requests(), viewer.request(request), viewer.tasks(request)]
    assert "example.com" not in json.dumps(shown) and shown[1]["progress"]["planned"] == 1
    for refused in (viewer.passages, viewer.report, viewer.review, viewer.close, viewer.cancel):
        with pytest.raises(Refused):
            refused(request)
    with pytest.raises(Refused):
        company.olga.revoke("a")
    with pytest.raises(Refused):
        company.desk("mel", "member").requests()


def test_not_even_the_server_can_sign_for_a_laptop(company):
    request, laptop = planned(company, "a")
    company.clear_for_erasure(request)
    laptop.answer()
    company.olga.close(request)
    genuine, vault = company.olga.receipt(request), company.backend.vault
    assert (genuine["status"], faults(genuine, vault.public_key)) == ("complete", [])
    assert faults(genuine, laptop.vault.public_key)
    assert faults(genuine | {"closed_by": "omar"}, vault.public_key)

    def forged(change):
        receipt = deepcopy(genuine)
        change(receipt, receipt["machines"][0])
        return " ".join(faults(vault.sign(receipt), vault.public_key))

    def with_own_key(_, machine):
        machine.update(key="", receipts=[vault.sign(each) for each in machine["receipts"]])

    assert "not its own" in forged(with_own_key)
    assert "was changed" in forged(lambda _, m: m["receipts"][-1].update(erased=9))
    assert "another request" in forged(lambda r, _: r.update(id="request-other"))
    assert "twice" in forged(lambda _, m: m["receipts"].append(m["receipts"][-1]))
    assert "status" in forged(lambda _, m: m.update(receipts=[]))
    assert "status" in forged(lambda _, m: m["receipts"].pop())
    assert "lacks fields" in forged(lambda r, _: r.update(machines=[1]))
