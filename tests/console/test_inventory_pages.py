from functools import partial

from tests.console.tab import links, words
from tests.fleet.conftest import on_both_databases
from tests.fleet.homes import PLANTED, TEAM_NOTE, project
from tests.support.needs import need_module

need_module("fastapi")

from memcat.client.transport import Rejected  # noqa: E402
from memcat.fleet.link import Link  # noqa: E402
from memcat.fleet.messages import Report  # noqa: E402
from memcat.server.fleet import inventory  # noqa: E402
from tests.fleet.simulated import about, store  # noqa: E402


def link_to(reply, part):
    return next(link for link in links(reply) if part in link)


@on_both_databases
def test_repeats_are_folded_and_keep_their_first_date(served, tab):
    laptop, vic = served.simulated("ann"), tab("vic", "viewer")
    key = {"check": "secret", "rule": "aws", "severity": "high", "store": "s"}
    laptop.report([store("s")], [key | {"id": "f0"}])
    with served.backend.database.write() as connection:
        connection.exec_driver_sql("UPDATE fleet_finding_groups SET since = 86400")
    laptop.report([store("s")], [key | {"id": f"f{n}"} for n in range(3)])
    listed = vic.get("/console/findings")
    assert words(listed).count("2 Jan 1970 3") == 1
    page = link_to(listed, "/finding?")
    shown = words(vic.get(page))
    assert all(part in shown for part in ("2 Jan 1970", "key replaced", "f0", "f2", "3 findings"))
    findings = partial(served.remote("vic", "viewer"), "fleet", "findings")
    assert {each["since"][:10] for each in findings("--json").json["findings"]} == {"1970-01-02"}
    assert "3 findings, since 1970-01-02" in findings("--fold").text
    assert "key replaced" in findings("--fold").text
    laptop.report([store("s")])
    assert vic.get(page).status_code == 404


def test_a_laptop_tells_of_an_accepted_finding_and_learns_that_it_was_revoked(served, tab):
    ann, vic = served.home("ann"), tab("vic", "viewer")
    project(ann, "shop", {"team.md": TEAM_NOTE, "planted.md": PLANTED})
    laptop = served.enrol(ann)
    ann("audit", "--update-baseline", expect=None)
    ann("sync")
    reported = served.memcat.json("fleet", "findings")["findings"]
    assert {each["accepted"] for each in reported} == {True}
    assert "Findings 0" in words(vic.get("/console"))
    page = vic.get(link_to(vic.get("/console/findings?severity=accepted"), "check=poisoning"))
    assert "It was not fixed" in words(page)

    served.desk("root", "admin").revoke(laptop)
    ann("sync", expect=2)
    status = ann("fleet", "status").text
    assert "Revoked" in status and "Enrolled" not in status


@on_both_databases
def test_pools_retention_and_problems_show_as_they_are(served, tab):
    laptop, vic = served.simulated("ann"), tab("vic", "viewer")
    served.simulated("fine").report([store("plain", clients=["acme"], projects=["/a"])])
    retention = {"retention": {"memory": None, "transcript": "90d"}}
    both = store("both", projects=["/a-b", "/a/b"], clients=["acme", "globex"], policy=retention)
    problems = [{"code": "unreadable", "store": "both"}]
    report = Report(about=about("ann"), stores=[both], problems=problems)
    inventory.save(served.backend.database, laptop.id, report)

    for chosen in ("scope=pooled&text=ann", "client=*"):
        shown = words(vic.get(f"/console/stores?{chosen}"))
        assert "both Could not be read" in shown and "1 store" in shown
        assert "memory: no limit" in shown and "transcript: 90d" in shown
    listed = served.memcat("fleet", "stores", "--scope", "pooled", "--client", "*").text
    assert all(part in listed for part in ("unreadable", "memory: no limit, transcript: 90d"))
    troubled = vic.get(link_to(vic.get("/console"), "status=problems"))
    assert "1 machine" in words(troubled)
    assert "both Could not be read" in words(vic.get(link_to(troubled, "#problems")))


@on_both_databases
def test_the_log_hides_views_and_filters_by_officer_laptop_and_hold(served, tab):
    ann, nora = served.home("ann"), tab("nora")
    served.enrol(ann)
    for officer, name in ((nora, "Hana Sato"), (tab("nils"), "Ivan Petrov")):
        officer.submit("/console/holds/new", kind="subject", subjects=name, reason="Case 7")
    ann("sync")
    hold = next(h for h in served.backend.restrictions.read().holds if h.placed_by == "nora")

    def rows(**filters):
        return words(nora.get("/console/log", params=filters)).partition("About")[2]

    assert "Viewed a page" not in rows() and "Viewed a page" in rows(routine="true")
    assert "nora" in rows(officer="nora") and "nils" not in rows(officer="nora")
    assert rows(laptop="ann").count("ann Took a hold") == 2 and "nora" not in rows(laptop="ann")
    of_hold = rows(hold=hold.id)
    assert of_hold.count(hold.id) == 2 and "on a person" in of_hold and "Hana" not in of_hold
    assert "No machine has this" in words(nora.get("/console/log?laptop=nobody"))

    nora.submit(f"/console/holds/{hold.id}/release", reason="Hana settled")
    officer, viewer = served.remote("eve"), served.remote("vic", "viewer")
    assert "ann hold-taken" in viewer("fleet", "log", "--laptop", "ann").text
    for machine, reads_reasons in ((officer, True), (viewer, False)):
        listed = machine("fleet", "log", "--hold", hold.id).text
        assert listed.count(hold.id) == 3 and ("Hana settled" in listed) is reads_reasons
        assert "nils" not in listed


def test_an_older_server_still_gets_a_report(served, monkeypatch):
    def call_older_server(link, action, body):
        if "accepted" in body:
            raise Rejected({"code": "invalid", "message": "accepted: not permitted"}, 422)
        return call(link, action, body)

    call, ann = Link.call, served.home("ann")
    monkeypatch.setattr(Link, "call", call_older_server)
    project(ann, "shop", {"planted.md": PLANTED})
    laptop = served.enrol(ann)
    ann("audit", "--update-baseline", expect=None)
    assert ann.json("sync")["stores"] == served.olga.machine(laptop)["stores"] > 0
    assert served.olga.findings()["total"] == 0
