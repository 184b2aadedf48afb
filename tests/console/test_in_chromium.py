"""The console as an officer meets it: in real Chromium, on a real server."""

import json
from datetime import date, timedelta

import pytest

from memcat.receipts.files import write_receipt
from tests.fleet.conftest import ZOE, on_postgres
from tests.fleet.homes import NAMESAKE_NOTE, PLANTED, TEAM_NOTE, WITHOUT_ZOE, ZOES_NOTE, project
from tests.support import servers
from tests.support.needs import need_module
from tests.support.traces import changed, snapshot, traces

need_module("fastapi")

from tests.fleet.simulated import store  # noqa: E402

MARKUP = '"><img src=x onerror=alert(1)><script>alert(2)</script>{{7*7}}'
SECTIONS = ("Overview", "Requests", "Stores", "Machines", "Findings", "Holds", "Decision log")


@on_postgres
def test_an_erasure_from_intake_to_the_downloaded_receipt(new_company, window):
    company, plane = new_company, new_company.plane
    left_on_the_server = company.serve_a_bucket_and_team_memory(
        servers.shared(servers.seaweedfs),
        ("support-s3", "billing-team"),
        {"purpose": "Customer support", "retention": "90d"},
    )
    offline, held, namesake = map(company.home, ("ivo-thinkpad", "hana-macbook", "noor-macbook"))
    said = ["Zoë Müller wants a refund. Ask Tomás Okafor."]
    offline_notes = project(offline, "shop", {"zoe.md": ZOES_NOTE, "team.md": TEAM_NOTE}, said)
    held_notes = project(held, "lawsuit", {"team.md": TEAM_NOTE})
    free_notes = project(held, "shop", {"team.md": TEAM_NOTE})
    both_notes = project(namesake, "shop", {"suppliers.md": NAMESAKE_NOTE, "team.md": TEAM_NOTE})
    for laptop in (offline, held, namesake):
        company.enrol(laptop, "--allow-erase")
        laptop("sync")
    olga, omar = (
        window(plane.url).sign_in(plane.token(n, role="officer")) for n in ("olga", "omar")
    )

    # A hold, from the store's own page.
    olga.press("Stores")
    olga.fill("Search", "lawsuit")
    olga.press("Filter")
    olga.press(olga.page.get_by_role("rowheader").get_by_role("link").inner_text())
    assert "Customer support" in olga.look("store") and "90d" in olga.text
    olga.press("Place a hold")
    olga.fill("Reason", "Case 2026-114")
    olga.look("hold-form")
    olga.press("Place the hold")
    assert "Case 2026-114" in olga.look("holds")

    # Intake.
    olga.press("Requests")
    olga.press("New request")
    olga.page.get_by_label("Erasure").check()
    olga.fill("Day received", (date.today() - timedelta(days=9)).isoformat())
    olga.fill("The person's identifiers", "\n".join(ZOE))
    olga.fill("Your reference", "DSR-2041")
    olga.look("intake")
    olga.press("Open the request")
    request_page = olga.page.url.partition("?")[0]
    request = request_page.rpartition("/")[2]
    before = snapshot(company.folder)
    held("sync")
    namesake("sync")
    company.wait_for(request, waiting=1)
    olga.page.goto(request_page)
    assert "Needs review 4 No answer yet 1" in olga.text
    assert "No answer yet" in olga.row("ivo-thinkpad") and "days left" in olga.look("needs-review")

    # The review keeps the namesake, and its reviewer cannot approve it.
    olga.press("Review passages")
    baker = olga.page.get_by_role("listitem").filter(has_text="a namesake?")
    assert "bakes our cakes" in baker.inner_text()
    baker.get_by_label("Keep").check()
    olga.press("Finish review")
    assert "without a reason" in olga.text and baker.get_by_label("Keep").is_checked()
    baker.get_by_label("Reason").fill("The baker, another Zoë Müller")
    olga.look("review")
    olga.press("Finish review")
    olga.press("Check and approve")
    assert "another officer must approve" in olga.text
    assert not olga.control("Approve erasure").count()
    held("sync")
    assert not [p for p in changed(before, snapshot(company.folder)) if ".claude" in str(p)]

    def approve():
        omar.page.goto(f"{request_page}/approve")
        omar.look("approve")
        omar.press("Approve erasure")

    approve()
    held("sync", expect=3)
    namesake("sync")
    company.wait_for(request, done=4)
    olga.page.goto(request_page)
    assert "4 of 6 machines done" in olga.text
    assert "A legal hold" in olga.row("hana-macbook") and "No answer" in olga.row("ivo-thinkpad")
    assert (offline_notes / "zoe.md").exists()
    olga.look("request")
    olga.press("Close request")
    assert "Not finished: 2 machines" in olga.look("close")

    # The offline laptop returns, and goes through the same two officers.
    offline("sync")
    olga.page.goto(f"{request_page}/review")
    assert "medical leave" in olga.text and "bakes our cakes" not in olga.text
    olga.press("Finish review")
    approve()
    offline("sync")
    for section in SECTIONS:
        omar.press(section)
        omar.look(section.lower().replace(" ", "-"))
    omar.open("/stores?agent=s3")
    omar.press("support-s3")
    omar.press("Place a hold")
    assert omar.page.get_by_label("Store", exact=True).input_value() == "support-s3"
    company.wait_for(request, done=5)
    olga.press("Close request")
    olga.fill("Reason", "One store is held for case 2026-114")
    olga.press("Close and sign the receipt")
    assert "The receipt says: incomplete" in olga.look("closed") and "Müller" not in olga.text
    downloads = company.folder / "downloads"
    names = ("Download receipt", "As JSON", "the server's public key")
    page, file, key = (olga.download(name, downloads) for name in names)

    assert left_on_the_server() == (WITHOUT_ZOE, ["Tomás Okafor approves refunds."])
    edited = [(notes / "team.md").read_text() for notes in (offline_notes, free_notes, both_notes)]
    assert edited == [WITHOUT_ZOE] * 3
    assert (both_notes / "suppliers.md").read_text() == NAMESAKE_NOTE
    assert (held_notes / "team.md").read_text() == TEAM_NOTE
    for folder in (offline.home, company.memcat.home, downloads):
        assert traces(folder, "Zoë", "mueller", "medical leave") == []

    machines = {each["name"]: each for each in json.loads(file.read_text())["machines"]}
    assert {name: machine["outcome"] for name, machine in machines.items()} == {
        **dict.fromkeys(("ivo-thinkpad", "noor-macbook", "support-s3", "billing-team"), "erased"),
        "hana-macbook": "held",
        "memcat server": "clean",
    }
    assert machines["noor-macbook"]["kept"] == [
        {"reason": "The baker, another [person]", "hits": 1}
    ]
    plane.replicas[0].stop()
    auditor = company.home("auditor")
    for receipt in (page, file):
        assert auditor.json("verify", receipt, "--key", key, expect=None)["valid"]


def test_markup_in_any_name_shows_as_text_even_on_a_phone(served, tab, window):
    laptop = served.simulated(MARKUP)
    policy = {"owner": MARKUP, "purpose": MARKUP, "retention": {MARKUP: MARKUP}}
    named = dict.fromkeys(("name", "agent", "location"), MARKUP)
    finding = dict.fromkeys(("id", "check", "rule", "store"), MARKUP) | {"severity": "high"}
    laptop.report([store(MARKUP, **named, clients=[MARKUP], policy=policy)], [finding])
    request = served.open(reference=MARKUP)
    laptop.answer(f"Zoë Müller {MARKUP} \u202egnp.exe")
    tab("olga").submit("/console/holds/new", kind="store", store=MARKUP, reason=MARKUP)
    phone = window(served.plane.url, width=360, color_scheme="dark")
    phone.sign_in(served.plane.token(MARKUP, role="admin"))

    review = f"/requests/{request}/review"
    for path in ("", "/requests", "/machines", "/findings", "/holds", "/log", review, "/stores"):
        phone.open(path)
        assert MARKUP in phone.look("phone" + path.replace(request, "id").replace("/", "-"))
    phone.page.get_by_role("rowheader").get_by_role("link", name=MARKUP).click()
    assert phone.page.get_by_role("heading", level=1).inner_text() == MARKUP
    assert phone.look("phone-store").count(MARKUP) >= 9
    phone.open(review)
    assert "\\u202egnp.exe" in phone.text
    phone.open(f"/requests/{request}?text={MARKUP}")
    assert phone.page.get_by_label("Search").input_value() == MARKUP
    phone.look("phone-request")


def test_a_request_can_be_opened_and_reviewed_by_keyboard_alone(served, window):
    laptop, olga = served.simulated("a"), window(served.plane.url)
    page, keys = olga.page, olga.page.keyboard

    def tab_to(target):
        for _ in range(40):
            keys.press("Tab")
            if target.and_(page.locator(":focus-visible")).count():
                return
        pytest.fail(f"Tab never reaches {target}")

    def enter():
        with page.expect_navigation():
            keys.press("Enter")

    page.goto(olga.url)
    olga.look("sign-in")
    keys.insert_text(served.plane.token("olga", role="officer"))
    enter()
    keys.press("Tab")
    assert page.locator(":focus").inner_text() == "Skip to the content"
    keys.press("Enter")
    keys.press("Tab")
    assert page.locator(":focus").inner_text() == "New request"
    enter()
    tab_to(page.get_by_label("Erasure"))
    keys.press("Space")
    tab_to(page.get_by_label("The person's identifiers"))
    keys.insert_text(ZOE[0])
    tab_to(olga.control("Open the request"))
    enter()

    laptop.answer("Zoë Müller bakes our cakes.")
    page.reload()
    tab_to(olga.control("Review passages"))
    enter()
    tab_to(page.get_by_label("Erase"))
    keys.press("ArrowRight")
    keys.press("Tab")
    keys.insert_text("The baker")
    enter()
    assert "Your decisions were saved" in olga.text  # and the review is not yet finished
    tab_to(olga.control("Finish review"))
    enter()
    [request] = served.olga.requests(ended=False)["items"]
    [passage] = served.olga.passages(request["id"])["items"]
    assert (request["status"], passage["reason"]) == ("needs-approval", "The baker")


def test_the_report_and_the_receipts_fit_a_phone_and_a_sheet_of_a4(served, window, tmp_path):
    ann, request = served.home("ann"), served.open()
    project(ann, "a-project-with-a-long-name", {"team.md": TEAM_NOTE, "planted.md": PLANTED})
    ann("report", tmp_path / "report.html", expect=None)
    ann("purge", "--subject", "Zoë Müller", "--yes", "--receipt", tmp_path / "receipt.html")
    served.simulated("a-laptop-with-a-long-name")
    served.olga.cancel(request, "Withdrawn")
    write_receipt(tmp_path / "fleet-receipt.html", served.olga.receipt(request))

    page = window(served.plane.url).page
    for name in ("report", "receipt", "fleet-receipt"):
        page.set_content((tmp_path / f"{name}.html").read_text("utf-8"))
        for media, width in (("screen", 390), ("screen", 1280), ("print", 718)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width, (name, width)
            store_name = page.locator("td:first-child:has(small)").first
            assert store_name.bounding_box()["width"] > 130, (name, width)
