"""Requests that do not go as planned, in real Chromium and with real laptops."""

import json

from tests.fleet.conftest import ZOE
from tests.fleet.homes import NAMESAKE_NOTE, TEAM_NOTE, WITHOUT_ZOE, ZOES_NOTE, project

PHONE = "+49 171 2345678"
RECORD = {
    "name": ZOE[0],
    "email": ZOE[1],
    "phone": PHONE,
    "city": "San Diego",
    "born": "1990-01-02",
}
NEXT_RECORD = {"name": "Anna Berg", "email": "ab@example.org", "city": "Lund", "born": "1975-06-07"}
LATE_PAYERS = (
    "Late payers: Zoë Müller owes 420 EUR;"
    " Tomás Okafor, 12 Baker Street, born 1981-03-04, owes 9,100 EUR"
)


def officers(served, window, request):
    """Olga is on a phone."""
    for name, width in (("olga", 390), ("omar", 1280)):
        token = served.plane.token(name, role="officer")
        yield window(served.plane.url, width).sign_in(token, f"/requests/{request}")


def approve(officer, request, button="Approve erasure"):
    officer.open(f"/requests/{request}/approve")
    shown = officer.look("complication-approve")
    officer.press(button)
    return shown


def test_a_misspelling_a_hasty_approval_and_a_laptop_that_returns(served, window):
    desk, away = map(served.home, ("desk", "away"))
    own_note = f"{ZOES_NOTE}Her mobile is {PHONE}.\n"
    notes = project(desk, "shop", {"zoe.md": own_note, "suppliers.md": NAMESAKE_NOTE})
    far_notes = project(away, "shop", {"team.md": f"{TEAM_NOTE}- Call {PHONE} about the refund.\n"})
    for laptop in (desk, away):
        served.enrol(laptop, "--allow-erase")
    request = served.open(subjects=["Zeo Mülelr"])
    desk("sync")
    served.wait_for(request, waiting=1)
    olga, omar = officers(served, window, request)
    assert "Check the spelling" in olga.text
    olga.press("Stop waiting for away")
    olga.fill("Reason", "On a ship")
    olga.press("Stop waiting")

    olga.press("correct them")
    olga.page.get_by_label("Zeo Mülelr").check()
    olga.page.get_by_label("Identifiers to add (optional)", exact=True).fill("\n".join(ZOE))
    olga.look("complication-amend")
    olga.press("Amend the request")
    desk("sync")
    olga.page.reload()
    assert "Followed" in olga.row(PHONE) and "suggested" in olga.row("zm@bakery.example")
    olga.look("complication-request")
    olga.press(f"Add {PHONE}")
    desk("sync")

    olga.page.reload()
    olga.press("Review passages")
    olga.press("Finish review")
    assert "are undecided" in olga.look("complication-review")
    olga.press("Undecided namesakes")
    assert "bakes our cakes" in olga.look("complication-group") and "leave" not in olga.text
    olga.fill("Reason for all", "The baker")
    olga.press("Keep all 1")
    olga.press("Finish review")

    approve(omar, request)
    omar.press("Withdraw approval")
    omar.look("complication-withdraw")
    omar.press("Withdraw the approval")
    desk("sync")
    assert (notes / "zoe.md").read_text() == own_note
    approve(omar, request)
    desk("sync")
    assert [file.name for file in notes.iterdir()] == ["suppliers.md"]

    olga.open(f"/requests/{request}")
    olga.press("Ask away again")
    olga.press("Ask again")
    away("sync")
    olga.page.reload()
    olga.press("Review passages")
    olga.press("Finish review")
    approve(omar, request)
    away("sync")
    assert (far_notes / "team.md").read_text() == WITHOUT_ZOE
    served.wait_for(request, done=3)
    omar.page.reload()
    omar.press("Close and sign")
    omar.press("Close and sign the receipt")
    assert "The receipt says: complete" in omar.look("complication-closed")
    receipt = json.loads(omar.download("As JSON", served.folder).read_text())
    actions = [event["action"] for event in receipt["scope"]["history"]]
    assert actions == ["amend", "amend", "withdraw", "reopen"]
    assert receipt["scope"]["history"][-1]["text"] == "Asked away again"


def test_an_access_report_has_the_whole_record_and_nothing_of_two_bystanders(served, window):
    laptop = served.home("desk")
    said = [json.dumps([RECORD, NEXT_RECORD], ensure_ascii=False), LATE_PAYERS, LATE_PAYERS]
    project(laptop, "shop", {"zoe.md": ZOES_NOTE}, said)
    laptop.configure(policies=[{"purpose": "Support", "retention": "90d"}])
    served.enrol(laptop)
    request = served.open("access")
    laptop("sync")
    served.wait_for(request, waiting=0)
    olga, omar = officers(served, window, request)
    olga.press("Review passages")
    olga.look("access-review")
    debt = olga.page.get_by_role("listitem").filter(has_text="Late payers")
    with olga.page.expect_navigation():
        debt.get_by_role("button", name="Black out or restore").click()
    olga.fill("Words to black out", "Late payers\nowes 420")
    olga.press("Apply to all copies")
    olga.page.get_by_role("checkbox", name="owes 420").check()
    olga.press("Apply to all copies")
    sent = "[withheld]: Zoë Müller owes 420 EUR; [withheld]"
    assert sent in olga.look("access-redact")
    olga.press("Review passages")
    olga.press("Finish review")
    assert sent in approve(omar, request, "Approve disclosure")

    report = omar.download("Download report", served.folder).read_text(encoding="utf-8")
    olga.page.set_content(report)
    text = olga.page.locator("body").inner_text()
    theirs = [*RECORD.values(), sent, "medical leave", "Support", "90 days", "in part"]
    assert [each for each in theirs if each not in text] == []
    others = [*NEXT_RECORD.values(), "Okafor", "Baker", "1981", "9,100", "claude-code-", "[path]"]
    assert [each for each in others if each in report] == []
    assert olga.page.evaluate("document.documentElement.scrollWidth") <= 390
