import html
import re

from tests.console.tab import links, words
from tests.fleet.conftest import ZOE, on_both_databases
from tests.fleet.homes import eventually
from tests.support.needs import need_module

need_module("fastapi")

from tests.fleet.simulated import answer_to  # noqa: E402
from tests.fleet.test_refusals import post, signed  # noqa: E402

ON_LEAVE = "Zoë Müller is on leave."


def form_on(reply):
    """The review form's address, and its fields as a browser would send them untouched."""
    fields = {"passage": re.findall(r'name="passage" value="(.*?)"', reply.text)}
    fields |= re.findall(r'name="((?:was|reason)-.*?)" value="(.*?)"', reply.text)
    fields |= re.findall(r'name="(decision-.*?)" value="(\w+)" checked', reply.text)
    return html.unescape(re.search(r'action="([^"]*/review.*?)"', reply.text)[1]), fields


def keep(passage, reason):
    return {f"decision-{passage}": "keep", f"reason-{passage}": reason}


def state_of(served, request, laptop):
    return served.task(request, laptop.id)["state"]


@on_both_databases
def test_a_viewer_can_neither_approve_nor_learn_whom_a_request_is_about(served, tab):
    laptop, request = served.simulated("a"), served.open(namesakes=["zm@bakery.example"])
    laptop.answer(ON_LEAVE)
    revision = served.olga.review(request)["revision"]
    olga, vic, page = tab("olga"), tab("vic", "viewer"), f"/console/requests/{request}"
    olga.submit("/console/holds/new", kind="subject", subjects=ZOE[0], reason="Müller v. Acme")

    assert "No rule permits it" in words(vic.submit(f"{page}/approve?revision={revision}"))
    refusals = served.plane.entries(action="request-approve", outcome="refuse")
    assert ("vic", request) in [
        (e.detail["who"]["user"], e.detail.get("request")) for e in refusals
    ]
    assert "other than its reviewer" in words(olga.submit(f"{page}/approve?revision={revision}"))
    assert tab("omar").submit(f"{page}/approve").status_code == 409  # no revision was seen
    steps = [f"{page}/steps/{step}" for step in ("extend", "resume", "give-up", "close", "cancel")]
    forms = [f"{page}/review?revision=9", "/console/requests/new", "/console/holds/new", *steps]
    for path in (*forms, "/console/holds/x/release", f"/console/machines/{laptop.id}/revoke"):
        assert (vic.get(path).status_code, vic.submit(path, reason="x").status_code) == (403, 403)
    assert vic.submit(f"{page}/report.json").status_code == 403
    assert vic.get(f"{page}/passages").status_code == 403
    assert (laptop.orders(), state_of(served, request, laptop)) == ([], "reviewed")

    for path in ("/console", "/console/requests", page, "/console/holds", "/console/log"):
        reply = vic.get(path)
        assert "ller" not in reply.text and "bakery" not in reply.text
        assert all(vic.get(link).status_code != 403 for link in set(links(reply))), path


@on_both_databases
def test_a_review_over_several_pages_leaves_out_what_arrives_meanwhile(served, tab):
    early, late = served.simulated("early"), served.simulated("late")
    request, olga = served.open(), tab("olga")
    early.answer(*(f"Zoë Müller, note {number}." for number in range(60)))
    address, fields = form_on(olga.get(f"/console/requests/{request}/review"))
    late.answer("Zoë Müller arrived late.")
    first, second = fields["passage"][:2]
    reply = olga.submit(address, fields | keep(first, "One") | keep(second, "Two"), go="page=2")
    assert "60 passages, page 2 of 2" in words(reply)
    address, fields = form_on(reply)
    olga.submit(address, fields | keep(fields["passage"][0], "Three"), go="finish")

    kept = served.olga.passages(request, decision="keep")["items"]
    assert [passage["reason"] for passage in kept] == ["One", "Two", "Three"]
    assert [state_of(served, request, each) for each in (early, late)] == ["reviewed", "planned"]

    omar = tab("omar")
    shown = omar.get(f"/console/requests/{request}/approve")
    assert "60 passages" in words(shown)
    served.olga.review(request)
    omar.submit(re.search(r'action="([^"]*/approve.*?)"', shown.text)[1])
    assert [state_of(served, request, each) for each in (early, late)] == ["approved", "reviewed"]


def test_a_change_by_another_officer_is_not_waved_through(served, tab):
    laptop, request = served.simulated("a"), served.open()
    laptop.answer(ON_LEAVE, certainty="possible")
    olga = tab("olga")
    address, fields = form_on(olga.get(f"/console/requests/{request}/review"))
    tab("omar").submit(address, fields | {f"decision-{fields['passage'][0]}": "include"}, go="save")
    assert "Look at the request again" in words(olga.submit(address, fields, go="finish"))
    assert state_of(served, request, laptop) == "planned"


def test_a_whole_machine_can_be_kept(served, tab):
    baker, other = served.simulated("baker"), served.simulated("other")
    request, olga = served.open(), tab("olga")
    baker.answer("Zoë Müller bakes.", "Zoë Müller delivers.")
    other.answer(ON_LEAVE)
    reply = olga.submit(
        *form_on(olga.get(f"/console/requests/{request}/review")), go=f"machine={baker.id}"
    )
    assert "Keep all 2 on this machine" in words(reply) and "Finish review" not in words(reply)
    reply = olga.submit(form_on(reply)[0], {"machine-reason": "A namesake"}, go="keep-machine")
    olga.submit(*form_on(olga.submit(*form_on(reply), go="machine=")), go="finish")
    served.omar.approve(request)
    assert [state_of(served, request, each) for each in (baker, other)] == ["done", "approved"]


def test_a_refused_receipt_leaves_its_machine_outstanding_and_shows_in_the_log(served, tab):
    (a, b), request = map(served.simulated, "ab"), served.open()
    for laptop in (a, b):
        laptop.answer(ON_LEAVE)
    served.clear_for_erasure(request)
    [order_a], [order_b] = a.orders(), b.orders()
    genuine = answer_to(order_a, a.id, a.vault).plain()
    for sender, answer, status in [
        (a, genuine, 200),
        (a, genuine, 409),
        (b, answer_to(order_b, b.id, a.vault).plain(), 403),
    ]:
        assert post(served, signed(served, sender.vault, "answer", answer))[0] == status
    revoke, admin = f"/console/machines/{b.id}/revoke", tab("ada", "admin")
    assert tab("olga").submit(revoke).status_code == 403
    assert revoke in links(admin.get(f"/console/machines/{b.id}")) and admin.get(revoke).is_success
    assert "The laptop was revoked" in words(admin.submit(revoke))
    answer = answer_to(order_b, b.id, b.vault).plain()
    assert post(served, signed(served, b.vault, "answer", answer)) == (403, "revoked-laptop")

    page = words(admin.get(f"/console/requests/{request}?state=erasing"))
    assert "1 copy erased" in page and re.search("b Erasing 1 0 .* Revoked", page)
    log = words(admin.get("/console/log?action=answer&outcome=refuse"))
    assert all(rule in log for rule in ("forged-receipt", "replayed-receipt", "revoked-laptop"))


def test_intake_says_what_is_wrong_and_keeps_what_was_typed(served, tab):
    olga, new = tab("olga"), "/console/requests/new"
    usual = {"kind": "erasure", "law": "gdpr", "received": "2024-01-31", "subjects": ZOE[0]}
    for change, cause in [
        ({"kind": "delete"}, "kind of request"),
        ({"received": "2999-01-01"}, "in the future"),
        ({"subjects": " \r\n"}, "1 to 50"),
        ({"subjects": "/etc/passwd"}, "never a path"),
        ({"subjects": "Li"}, "so short"),
        ({"namesakes": ZOE[0]}, "both a subject and a namesake's"),
        ({"ids": "nonsense"}, "is not STORE=ID"),
    ]:
        reply = olga.submit(new, usual | change, reference="T-77")
        assert (reply.status_code, 'value="T-77"' in reply.text) == (400, True)
        assert cause in words(reply) and "--" not in words(reply)
    assert served.olga.requests(ended=False)["total"] == 0

    reply = olga.submit(new, usual)
    assert re.search(r"Due29 Feb 2024 [\d,]+ days overdue", words(reply))
    extend = f"{reply.url.path}/steps/extend"
    assert "to 30 Apr 2024" in words(olga.get(extend))
    assert "needs a reason" in words(olga.submit(extend))
    assert "Due30 Apr 2024" in words(olga.submit(extend, reason="Many laptops"))
    assert "The law allows one" in words(olga.submit(extend, reason="Again"))


def test_an_access_request_gives_its_report_before_the_erasure_starts(served, tab):
    laptop, olga = served.simulated("a"), tab("olga")
    access, erasure = served.open("access"), served.open()
    laptop.answer(f"{ON_LEAVE} Ask tomas@example.org.")
    for request in (access, erasure):
        served.clear_for_erasure(request)
    page = f"/console/requests/{access}"
    assert page in links(olga.get(f"/console/requests/{erasure}"))
    eventually(lambda: "Download the access report" in words(olga.get(page)))
    assert "has not been exported" in words(olga.submit(f"{page}/steps/close"))
    for extension in ("html", "csv", "json"):
        report = olga.submit(f"{page}/report.{extension}")
        assert report.headers["content-disposition"].startswith("attachment")
        assert "is on leave" in report.text and "tomas@" not in report.text
    assert "The receipt says: complete" in words(olga.submit(f"{page}/steps/close"))
    assert olga.get(f"{page}/passages").status_code == 409
    assert page in links(olga.get("/console/requests?ended=1"))


def test_a_failed_pilot_and_a_lost_laptop_are_settled_with_a_reason(served, tab):
    pilot, rest, lost = map(served.simulated, ("pilot", "rest", "lost"))
    request, olga = served.open(), tab("olga")
    pilot.answer(ON_LEAVE)
    rest.answer(ON_LEAVE)
    served.clear_for_erasure(request)
    pilot.answer(erased=0, failed=1, status="incomplete")
    page = f"/console/requests/{request}"
    assert "failed to erase" in words(olga.get(page)) and rest.orders() == []
    assert olga.get(f"{page}/steps/resume").is_success
    olga.submit(f"{page}/steps/resume")
    assert rest.answer()

    give_up = f"{page}/steps/give-up?machine={lost.id}"
    assert give_up in links(olga.get(page))
    assert olga.submit(f"{page}/steps/give-up", reason="Which?").status_code == 404
    assert "needs a reason" in words(olga.submit(give_up))
    assert "It never answered. Reason: Stolen" in words(olga.submit(give_up, reason="Stolen"))
    assert "not finished" in words(olga.submit(f"{page}/steps/close"))
    reply = olga.submit(f"{page}/steps/close", reason="Disk broken")
    assert "The receipt says: incomplete" in words(reply)
