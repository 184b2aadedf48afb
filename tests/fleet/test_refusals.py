"""What the server refuses, over real HTTP, and what a laptop refuses to believe."""

import itertools
import json
import time

import pytest

from tests.fleet.conftest import on_both_databases
from tests.support import needs

needs.need_module("fastapi")

from memcat.catalog.vault import Vault  # noqa: E402
from memcat.fleet.envelope import sign_call  # noqa: E402
from memcat.fleet.messages import Report  # noqa: E402
from tests.fleet.homes import TEAM_NOTE, project  # noqa: E402
from tests.fleet.simulated import about, answer_to, store  # noqa: E402

COUNTER = itertools.count(1)
MARKUP = "<img src=x onerror=alert(1)> [bold red]x[/] \x1b[2J"


def signed(served, vault, action, body):
    return sign_call(vault, action, served.backend.vault.public_key, next(COUNTER), body)


def post(served, call, action=None):
    """The status, and the error's code."""
    path = f"/v1/fleet/{action or call['action']}"
    reply = served.plane.client().post(path, content=json.dumps(call))
    return reply.status_code, reply.json().get("error", {}).get("code")


def refusals(served, action):
    return [entry.rule for entry in served.plane.entries(action=action, outcome="refuse")]


@pytest.fixture
def erasing(served):
    """A request, and two laptops that were told to erase."""
    laptops = [served.simulated(name) for name in "ab"]
    request = served.open()
    for laptop in laptops:
        laptop.answer("Zoë Müller is on leave.")
    served.clear_for_erasure(request)
    return request, *laptops


def test_a_forged_receipt_is_refused(served, erasing, tmp_path):
    request, a, b = erasing
    [order], stranger = a.orders(), Vault(tmp_path / "stranger")
    genuine = answer_to(order, a.id, a.vault).plain()
    with_text = a.vault.sign(genuine["receipt"] | {"note": "Zoë Müller"})
    for sender, answer, expected in [
        (a, answer_to(order, a.id, stranger).plain(), (403, "forged-receipt")),
        (a, {"receipt": genuine["receipt"] | {"erased": 7}}, (403, "forged-receipt")),
        (a, {"receipt": {}}, (403, "forged-receipt")),
        (b, answer_to(order, a.id, b.vault).plain(), (403, "forged-receipt")),
        (b, genuine, (403, "forged-receipt")),
        (a, {"receipt": with_text}, (403, "forged-receipt")),
    ]:
        assert post(served, signed(served, sender.vault, "answer", answer)) == expected
    assert post(served, signed(served, stranger, "answer", genuine)) == (401, "unknown-laptop")
    changed = signed(served, a.vault, "answer", {}) | {"body": genuine}
    assert post(served, changed) == (401, "bad-signature")
    assert served.task(request, a.id)["state"] == "erasing"
    assert {"forged-receipt", "unknown-laptop", "bad-signature"} <= set(refusals(served, "answer"))


@on_both_databases
def test_a_replayed_receipt_is_refused(served, erasing):
    request, a, _ = erasing
    [order] = a.orders()
    answer = answer_to(order, a.id, a.vault).plain()
    call = signed(served, a.vault, "answer", answer)
    assert post(served, call) == (200, None)
    assert post(served, call) == (409, "replayed-call")
    later = served.open()
    assert post(served, signed(served, a.vault, "answer", answer)) == (409, "replayed-receipt")
    for_later = answer_to(order.model_copy(update={"request": later}), a.id, a.vault).plain()
    assert post(served, signed(served, a.vault, "answer", for_later)) == (409, "replayed-receipt")
    assert (served.task(request, a.id)["erased"], served.task(later, a.id)["state"]) == (
        1,
        "waiting",
    )
    assert refusals(served, "answer")[-1] == "replayed-receipt"


def test_a_call_counts_only_for_its_own_route_and_server(served):
    laptop = served.simulated("a")
    assert post(served, signed(served, laptop.vault, "sync", {}), "leave") == (401, "bad-signature")
    elsewhere = sign_call(laptop.vault, "leave", "another key", next(COUNTER), {})
    assert post(served, elsewhere) == (401, "other-server")
    for junk in (b"", b"[]", b"\xff", b"[" * 100_000):
        assert served.plane.client().post("/v1/fleet/sync", content=junk).status_code == 401
    assert post(served, signed(served, laptop.vault, "report", {"stores": 1})) == (422, "invalid")
    assert laptop.row.status == "active"


def test_only_a_live_enrolment_token_enrols(served):
    laptop, url = served.home("a"), served.plane.url
    expired = served.plane.token("mdm", role="enroll", days=-1)
    for token in (expired, served.plane.token("olga", role="officer"), "memcat_wrong"):
        assert "refused" in laptop("enroll", url, "--token", token, expect=2).text
    assert post(served, signed(served, Vault(laptop.home), "enroll", about("x").plain()))[0] == 401
    assert laptop.json("fleet", "status")["enrolled"] is None
    assert served.olga.machines(kind="laptop")["total"] == 0
    assert served.plane.user("mdm", role="enroll").get("/v1/requests").status_code == 403


@on_both_databases
def test_a_revoked_laptop_is_refused_and_cannot_enrol_again(served):
    laptop = served.home("a")
    project(laptop, "shop", {"team.md": TEAM_NOTE})
    laptop_id = served.enrol(laptop)
    laptop("sync")
    request = served.open()
    served.memcat("fleet", "revoke", "a")

    assert "was revoked" in laptop("sync", expect=2).text
    assert refusals(served, "sync")[-1] == "revoked-laptop"
    laptop("fleet", "leave")
    token = served.plane.token("mdm", role="enroll")
    assert "was revoked" in laptop("enroll", served.plane.url, "--token", token, expect=2).text
    assert served.olga.stores(machine=laptop_id)["total"] == 0
    task = served.task(request, laptop_id)
    assert (task["state"], task["machine_status"]) == ("waiting", "revoked")


def test_a_viewer_cannot_approve(served):
    laptop, request = served.simulated("a"), served.open()
    laptop.answer("Zoë Müller is on leave.")
    served.olga.review(request)
    token = served.plane.token("vic", role="viewer")
    assert served.plane.client(token).post(f"/v1/requests/{request}/approve").status_code == 403
    assert served.plane.client().post(f"/v1/requests/{request}/approve").status_code == 401
    for where in ((), ("--server", served.plane.url)):
        run = served.memcat("request", "approve", request, "--token", token, *where, expect=2)
        assert "No rule permits it" in run.text
        assert (
            "ller" not in served.memcat("request", "show", request, "--token", token, *where).text
        )
    assert (laptop.orders(), refusals(served, "request-approve")[-3:]) == ([], ["no-permit"] * 3)


@on_both_databases
def test_markup_in_a_name_stays_text(served):
    laptop = served.simulated("a")
    report = Report(about=about(MARKUP), stores=[store(name=MARKUP, location=MARKUP)]).plain()
    report["stores"][0]["location"] = report["about"]["name"] = MARKUP
    assert post(served, signed(served, laptop.vault, "report", report)) == (200, None)
    request = served.open()
    laptop.answer(f"Zoë Müller {MARKUP}")
    for command in (("fleet", "stores"), ("fleet", "machines"), ("request", "show", request)):
        shown = served.memcat(*command).text
        assert MARKUP.partition(" \x1b")[0] in shown and "\x1b" not in shown
    page = served.folder / "receipt.html"
    served.memcat("request", "close", request, "--reason", "</script><b>", "--receipt", page)
    assert "&lt;img src=x" in page.read_text()
    assert "<img" not in page.read_text() and "</script><b>" not in page.read_text()


def test_a_laptop_trusts_only_its_servers_key(served, tmp_path, monkeypatch):
    laptop, token = served.home("a"), served.plane.token("mdm", role="enroll")
    other = Vault(tmp_path / "other")
    pinned = ("enroll", served.plane.url, "--token", token, "--server-key")
    laptop(*pinned, other.public_key, expect=2)
    laptop(*pinned, served.backend.vault.public_key)
    laptop("sync")

    from memcat.client.transport import Transport

    send, first = Transport.send, []

    def replaying(*arguments):
        first.append(send(*arguments))
        return first[0]

    for fake in (lambda *arguments: other.sign(send(*arguments)), replaying):
        monkeypatch.setattr(Transport, "send", fake)
        assert laptop.json("sync", expect=3)["problems"][0]["code"] == "forged-reply"


@on_both_databases
def test_a_laptop_whose_clock_went_back_still_syncs(served):
    laptop = served.home("a")
    served.enrol(laptop)
    next_year = time.time_ns() // 1000 + 365 * 86400 * 10**6
    key = served.backend.vault.public_key
    assert (
        post(served, sign_call(Vault(laptop.data / "keys"), "sync", key, next_year, {}))[0] == 200
    )
    laptop("sync")
