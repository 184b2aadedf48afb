from tests.console.tab import words
from tests.fleet.conftest import QuickMemcat, on_both_databases
from tests.fleet.homes import TEAM_NOTE, project
from tests.support.needs import need_module
from tests.support.traces import traces

need_module("fastapi")

from tests.fleet.simulated import store  # noqa: E402

NEW = "/console/holds/new"


@on_both_databases
def test_a_hold_leaves_a_sealed_record_and_shows_who_took_it_and_who_left(served, tab):
    stays, leaves, asleep = map(served.home, ("stays", "leaves", "asleep"))
    project(stays, "shop", {"team.md": TEAM_NOTE})
    for laptop in (stays, leaves, asleep):
        served.enrol(laptop)
    olga = tab("olga")
    assert "cleanupPeriodDays" in words(olga.get(NEW))
    assert olga.submit(NEW, kind="subject", subjects="a", reason="Case 7").status_code == 400
    olga.submit(NEW, kind="subject", subjects="Zoë Müller", reason="Quill v. Acme")
    [hold] = served.memcat.json("hold", "list")["holds"]
    page = f"/console/holds/{hold['id']}"
    stays("sync")
    leaves("sync")
    leaves("fleet", "leave")
    asleep("sync", "--dry-run")

    shown = words(olga.get(page))
    assert "stays Taken on" in shown and "asleep Not taken" in shown
    assert shown.count("Left under this hold") == 1
    assert "Taken by 21 left under it" in words(olga.get("/console/holds"))
    uptake = served.remote("vic", "viewer").json("fleet", "holds", hold["id"])["laptops"]
    assert [(each["name"], bool(each["taken"]), bool(each["abandoned"])) for each in uptake] == [
        ("leaves", True, True),
        ("asleep", False, False),
        ("stays", True, False),
    ]
    refused = stays.json("purge", "--subject", "Zoë Müller", "--yes", expect=3)["problems"]
    assert {"privacy officer" in each["next_step"] for each in refused} == {True}

    tab("omar").submit(f"{page}/release", reason="Settled")
    stays("sync")
    shown = words(olga.get(page))
    assert "Zoë Müller" in shown and "by olga: Quill v. Acme" in shown
    assert "by omar: Settled" in shown
    assert hold["id"] in words(olga.get("/console/holds?past=true"))
    hidden = words(tab("vic", "viewer").get(page))
    assert not [word for word in ("Zoë", "Quill", "Settled") if word in hidden]
    officer, viewer = (served.plane.user("eve", role=role) for role in ("officer", "viewer"))
    told = {each["id"]: each for each in officer.get("/v1/holds?past=true").json()["items"]}
    assert [told[hold["id"]][name] for name in ("taken", "abandoned")] == [2, 1]
    assert told[hold["id"]]["release_reason"] == "Settled"
    assert "by omar: Settled" in served.memcat("fleet", "holds", "--past").text
    hidden = viewer.get("/v1/holds?past=true").text
    assert hold["id"] in hidden and not [w for w in ("Zo", "Quill", "Settled") if w in hidden]
    for machine, why in ((served.memcat, "Settled"), (stays, "no longer"), (leaves, "left")):
        past = machine.json("hold", "list", "--past")["holds"][-1]
        assert (past["subjects"], past["reason"]) == (["Zoë Müller"], "Quill v. Acme")
        assert why in past["release_reason"] and why in machine("hold", "list", "--past").text
        assert traces(machine.data, "Quill") == []


def test_a_hold_on_one_laptops_store_binds_no_other(served, tab):
    ann, bo = served.home("ann"), served.home("bo")
    for laptop in (ann, bo):
        served.enrol(laptop)
    project(ann, "shop", {"team.md": TEAM_NOTE})
    ann("sync")
    [own] = served.memcat.json("fleet", "stores", "--search", "shop")["stores"]
    twin = served.simulated("twin")
    twin.report([store(own["id"])])
    add = ("hold", "add", "--store", own["id"], "--reason", "Case 7")
    assert "Several laptops" in served.memcat(*add, expect=2).text
    served.memcat(*add, "--machine", "bo", expect=2)

    served.memcat(*add, "--machine", "twin")
    assert served.plane.entries(action="hold-add")[-1].detail["machine"] == twin.id
    assert ann.json("sync")["holds"] == 0
    olga = tab("olga")

    def is_held(machine):
        page = olga.get("/console/store", params={"machine": machine, "id": own["id"]})
        return "Under a legal hold" in words(page)

    assert is_held(twin.id) and not is_held(own["machine"])
    olga.submit(NEW, kind="store", store=own["id"], machine="ann", reason="Case 8")
    assert (ann.json("sync")["holds"], bo.json("sync")["holds"]) == (1, 0)
    ann("purge", "--subject", "Zoë Müller", "--yes", expect=3)


def test_an_owner_can_stop_the_clean_up_that_would_break_a_hold(served, tab):
    ann = served.home("ann")
    project(ann, "shop", {"team.md": TEAM_NOTE})
    settings, written = ann.home / ".claude/settings.json", '{\n\t"model":  "opus"%s\n}'
    settings.write_text(written % "")
    served.enrol(ann)
    assert ann.json("hold", "stop-cleanup", "--yes")["stopped"] == []
    tab("olga").submit(NEW, kind="subject", subjects="Zoë Müller", reason="Case 7")
    assert "memcat hold stop-cleanup" in ann("sync").text
    assert "cleanupPeriodDays 30 → 36500" in ann("hold", "stop-cleanup", expect=2).text
    assert settings.read_text() == written % ""

    settings.write_text("{broken")
    [problem] = ann.json("hold", "stop-cleanup", "--yes", expect=3)["problems"]
    assert (problem["code"], settings.read_text()) == ("bad-settings", "{broken")
    settings.write_text(written % "")
    ann("hold", "stop-cleanup", "--yes")
    assert settings.read_text() == written % ',\n\t"cleanupPeriodDays": 36500'
    assert "stop-cleanup" not in ann("sync").text
    assert "hold-expires" not in served.memcat("fleet", "findings").text

    ann.variables["MEMCAT_MACHINE_DIR"] = str(served.folder)
    (managed := served.folder / "claude-code/managed-settings.json").parent.mkdir()
    managed.write_text('{"cleanupPeriodDays": 7}')
    [problem] = ann.json("hold", "stop-cleanup", "--yes", expect=3)["problems"]
    assert "after 7 days" in problem["reason"] and "stop-cleanup" in ann("sync").text
    managed.write_text('{"cleanupPeriodDays": 36500}')
    settings.unlink()
    assert "stop-cleanup" not in ann("sync").text


def test_a_hold_on_a_letter_is_refused(home):
    memcat = QuickMemcat(home)
    add = ("hold", "add", "--subject", "a", "--reason", "Case 7")
    assert "so short" in memcat(*add, expect=2).text
    assert memcat.json("hold", "list")["holds"] == []
    [hold] = memcat.json(*add, "--allow-short")["holds"]
    memcat("hold", "release", hold["id"], "--reason", "A mistake")
    [past] = memcat.json("hold", "list", "--past")["holds"]
    assert (past["id"], past["release_reason"]) == (hold["id"], "A mistake")
