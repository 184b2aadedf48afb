"""From intake to the receipt, with the real engine, a real server and a real object store."""

import json
from datetime import date
from functools import partial

from tests.fleet.conftest import ZOE, QuickMemcat, on_both_databases
from tests.fleet.homes import NAMESAKE_NOTE, TEAM_NOTE, WITHOUT_ZOE, ZOES_NOTE, eventually, project
from tests.support import servers
from tests.support.needs import need_module
from tests.support.traces import changed, snapshot, traces

SUBJECTS = [word for subject in ZOE for word in ("--subject", subject)]


def officer(company, name):
    """Runs `memcat request` on a machine of their own."""
    return partial(company.remote(name), "request")


def states(run, request):
    return {each["name"]: each["state"] for each in run("show", request, "--json").json["machines"]}


def test_one_erasure_over_three_homes_an_object_store_and_team_memory(new_company):
    company = new_company
    own_notes = project(company.memcat, "admin", {"team.md": TEAM_NOTE})
    s3 = servers.shared(servers.minio)
    left_on_the_server = company.serve_a_bucket_and_team_memory(s3, ("support", "billing"))
    offline, held, namesake = map(company.home, ("offline", "held", "namesake"))
    said = ["Zoë Müller wants a refund. Ask Tomás Okafor."]
    project(offline, "shop", {"zoe.md": ZOES_NOTE, "team.md": TEAM_NOTE}, said)
    held_notes = project(held, "lawsuit", {"team.md": TEAM_NOTE})
    free_notes = project(held, "shop", {"team.md": TEAM_NOTE})
    both_notes = project(namesake, "shop", {"suppliers.md": NAMESAKE_NOTE, "team.md": TEAM_NOTE})
    for laptop in (offline, held, namesake):
        company.enrol(laptop, "--allow-erase")
        laptop("sync")
    [lawsuit] = company.memcat.json("fleet", "stores", "--search", "lawsuit")["stores"]
    company.memcat("hold", "add", "--store", lawsuit["id"], "--reason", "Case 7")

    olga, omar = officer(company, "olga"), officer(company, "omar")
    intake = ("--kind", "erasure", "--law", "gdpr", "--received", date.today().isoformat())
    request = olga("create", *intake, *SUBJECTS, "--reference", "T-1", "--json").json["id"]
    before = snapshot(company.folder)
    held("sync")
    namesake("sync")
    company.wait_for(request, waiting=1)
    assert states(olga, request) == {
        **dict.fromkeys(("held", "namesake", "support", "billing"), "planned"),
        "offline": "waiting",
        "memcat server": "done",
    }

    shown = olga("show", request, "--json").json
    [baker] = [passage for passage in shown["passages"] if passage["namesake"]]
    assert "bakes our cakes" in baker["text"] and "a namesake?" in olga("show", request).text
    olga("review", request, "--keep", baker["id"], "--reason", "The baker, another Zoë Müller")
    held("sync")
    assert not [
        path for path in changed(before, snapshot(company.folder)) if ".claude" in str(path)
    ]
    assert "other than its reviewer" in olga("approve", request, expect=2).text
    omar("approve", request)
    assert [p["code"] for p in held.json("sync", expect=3)["problems"]] == ["held"]
    namesake("sync")
    company.wait_for(request, done=4)
    assert states(olga, request)["offline"] == "waiting"
    assert "have not finished" in olga("close", request, expect=2).text

    offline("sync")
    olga("review", request)
    omar("approve", request)
    offline("sync")
    assert "A legal hold" in olga("show", request).text
    file = company.folder / "olga/receipt.json"
    olga("close", request, "--reason", "Held for case 7", "--receipt", file)

    edited = [(notes / "team.md").read_text() for notes in (free_notes, both_notes)]
    assert edited == [WITHOUT_ZOE] * 2
    assert left_on_the_server() == (WITHOUT_ZOE, ["Tomás Okafor approves refunds."])
    assert (both_notes / "suppliers.md").read_text() == NAMESAKE_NOTE
    assert {(notes / "team.md").read_text() for notes in (held_notes, own_notes)} == {TEAM_NOTE}
    assert traces(offline.home, "Zoë", "mueller", "medical leave") == []
    assert len(traces(offline.home, "Tomás Okafor")) == 2
    assert traces(company.memcat.home, "Zoë", "mueller", skip=[".claude"]) == []
    assert traces(file.parent, "Zoë", "mueller") == []

    receipt = json.loads(file.read_text())
    machines = {machine["name"]: machine for machine in receipt["machines"]}
    assert {name: machine["outcome"] for name, machine in machines.items()} == {
        **dict.fromkeys(("offline", "namesake", "support", "billing"), "erased"),
        "held": "held",
        "memcat server": "clean",
    }
    assert (receipt["status"], machines["held"]["reason"]) == ("incomplete", "Held for case 7")
    assert machines["namesake"]["kept"] == [{"reason": "The baker, another [person]", "hits": 1}]
    assert (machines["offline"]["reviewed_by"], machines["offline"]["approved_by"]) == (
        "olga",
        "omar",
    )

    held("sync")  # it learns that the request has ended
    assert list(held.data.glob("requests/*")) == []
    assert "ller" not in held("fleet", "sent").out
    company.memcat("log", "--verify")
    (key := company.folder / "server.pub").write_text(company.memcat("fleet", "key").out)
    company.plane.replicas[0].stop()
    auditor = company.home("auditor")
    assert auditor.json("verify", file, "--key", key, expect=None)["valid"]
    machines["held"]["reason"] = "No reason"
    file.write_text(json.dumps(receipt))
    assert not auditor.json("verify", file, "--key", key, expect=1)["valid"]


def test_an_access_request_ends_in_a_report_and_changes_nothing(served):
    served.memcat.configure(policies=[{"purpose": "Customer support", "retention": "90d"}])
    laptop = served.home("a")
    notes = project(laptop, "shop", {"zoe.md": ZOES_NOTE}, ["Zoë Müller met Tomás Okafor."])
    served.enrol(laptop, "--allow-erase")
    request, before = served.open("access"), snapshot(notes.parent)
    laptop("sync")
    served.wait_for(request, waiting=0)
    served.memcat("request", "review", request)
    served.memcat("request", "approve", request, "--token", served.plane.token("o", role="officer"))
    laptop("sync")
    served.memcat("request", "export", request, report := served.folder / "report.html")

    page = report.read_text()
    assert all(text in page for text in ("medical leave", "Customer support", "90d"))
    assert "Okafor" not in page and str(laptop.home) not in page
    assert not changed(before, snapshot(notes.parent))
    receipt = served.folder / "receipt.html"
    closed = served.memcat.json("request", "close", request, "--receipt", receipt)
    assert (closed["status"], closed["receipt"]["status"]) == ("closed", "complete")
    assert served.memcat.json("verify", receipt)["valid"]


@on_both_databases
def test_the_servers_stores_respect_holds_and_report_what_is_down(served):
    (notes := served.folder / "notes").mkdir()
    (notes / "team.md").write_text(TEAM_NOTE)
    down = {"name": "down", "type": "mem0", "api_key_env": "NO_SUCH_KEY"}
    down["endpoint_url"] = f"http://127.0.0.1:{servers.free_ports(1)[0]}"
    served.memcat.configure(stores=[{"name": "notes", "type": "folder", "path": str(notes)}, down])
    [hold] = served.memcat.json("hold", "add", "--store", "notes", "--reason", "Case 8")["holds"]
    request = served.open()

    def outcomes():
        return {task["name"]: task["outcome"] for task in served.olga.tasks(request)["items"]}

    try:
        eventually(lambda: outcomes().get("notes") == "found" and outcomes()["down"] == "problems")
        served.clear_for_erasure(request)
        eventually(lambda: outcomes()["notes"] == "held")
        assert (notes / "team.md").read_text() == TEAM_NOTE
    finally:
        served.memcat("hold", "release", hold["id"])
    eventually(lambda: outcomes()["notes"] == "erased")
    assert "NO_SUCH_KEY" in json.dumps(served.task(request, "down")["problems"])
    assert served.olga.request(request)["status"] == "needs-attention"
    served.olga.cancel(request)
    eventually(lambda: not list(served.memcat.data.glob("requests/*")))


def test_intake_checks_what_it_is_given(home):
    need_module("sqlalchemy")
    memcat = QuickMemcat(home)
    assert "No server has run" in memcat("request", "list", expect=2).text
    usual = {"--kind": "erasure", "--law": "gdpr", "--received": "2024-01-31", "--subject": ZOE[0]}

    def create(expect, **changes):
        options = usual | {f"--{name}": value for name, value in changes.items()}
        return memcat("request", "create", *sum(options.items(), ()), "--json", expect=expect)

    for name, values in {
        "kind": ["delete"],
        "law": ["hipaa"],
        "received": ["31.01.2024", "2024-02-30", "20240131", "2999-01-01"],
        "subject": ["", "*", "Li", "/etc/passwd", "~/notes", "C:\\Users", "rm -rf x", "$(whoami)"],
        "id": ["nowhere=cust-1"],
        "reference": ["x" * 501],
    }.items():
        for value in values:
            assert create(2, **{name: value}).json["error"], value
    assert memcat.json("request", "list")["requests"] == []

    request = create(0).json
    assert (request["due"], request["overdue"]) == ("2024-02-29", True)
    memcat("request", "extend", request["id"], expect=2)
    extend = ("request", "extend", request["id"], "--reason", "Many laptops")
    assert memcat.json(*extend)["due"] == "2024-04-30"
    memcat(*extend, expect=2)
    sooner = create(0, law="CCPA", subject="Seán O'Brien-Smith, Jr.").json
    listed = memcat.json("request", "list")["requests"]
    assert (listed[0]["id"], listed[0]["due"]) == (sooner["id"], "2024-03-16")
    assert "days overdue" in memcat("request", "list").text
    assert memcat.json("request", "cancel", sooner["id"])["status"] == "cancelled"
    assert len(memcat.json("request", "list", "--open")["requests"]) == 1
    assert "No request has this id" in memcat("request", "show", "nothing", expect=2).text
