"""How a laptop protects itself and its owner."""

import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from memcat.fleet.link import Link
from memcat.records import SourceError
from tests.fleet.conftest import QuickMemcat
from tests.fleet.homes import TEAM_NOTE, ZOES_NOTE, project
from tests.support import needs, servers
from tests.support.traces import changed, snapshot, traces

KEY = "ghp_" + "a8Kd93jfLq0ZxW7vB2nM5tYc1RsE4uHg6PoI"


@pytest.fixture
def laptop(served):
    return served.home("a")


def approved(served, laptop, **intake):
    request = served.open(**intake)
    laptop("sync")
    served.clear_for_erasure(request)
    return request


def codes(laptop):
    return [problem["code"] for problem in laptop.json("sync", expect=3)["problems"]]


def test_a_report_has_stores_and_findings_and_no_remembered_text(served, laptop):
    project(laptop, "shop", {"zoe_mueller.md": f"{ZOES_NOTE}Her token is {KEY}.\n"})
    laptop_id = served.enrol(laptop)
    preview = laptop.json("sync", "--dry-run")["sent"]
    assert served.olga.stores(machine=laptop_id)["total"] == 0
    assert laptop("fleet", "sent").text == "Nothing was sent."

    laptop("sync")
    [sent] = laptop.json("fleet", "sent")["sent"]
    assert [{"action": "report", "body": sent["body"]}] == preview
    assert not [word for word in ("Zo", "mueller", "leave", "ghp_") if word in json.dumps(sent)]
    listed = served.memcat.json("fleet", "stores", "--machine", laptop_id)["stores"]
    assert {s["id"] for s in listed} == {s["id"] for s in laptop.json("scan")["stores"]}
    assert "secret" in [f["check"] for f in served.memcat.json("fleet", "findings")["findings"]]

    request = served.open()
    assert "medical leave" in laptop("sync", "--dry-run").out
    assert served.task(request, laptop_id)["state"] == "waiting"
    laptop("sync")
    assert "medical leave" in laptop("fleet", "sent").out
    assert KEY not in json.dumps(served.olga.passages(request))
    for data in (laptop.data, served.memcat.data):
        assert traces(data, "medical leave", "zoe.mueller") == []


def test_it_only_reports_until_its_owner_allows_erasure(served, laptop):
    notes = project(laptop, "shop", {"zoe.md": ZOES_NOTE})
    served.enrol(laptop)
    request = approved(served, laptop)
    assert codes(laptop) == ["report-only"]
    assert (notes / "zoe.md").exists() and served.task(request, "a")["state"] == "refused"
    laptop("enroll", "--allow-erase")
    laptop("sync", "--dry-run")
    assert (notes / "zoe.md").exists()
    laptop("sync")
    assert not (notes / "zoe.md").exists() and served.task(request, "a")["state"] == "done"


def test_the_cap_counts_all_that_one_request_erases(served, laptop):
    notes = project(laptop, "shop", {"a.md": TEAM_NOTE, "b.md": TEAM_NOTE})
    served.enrol(laptop, "--allow-erase", "--max-erase", "1")
    request, before = approved(served, laptop), snapshot(notes)
    assert codes(laptop) == ["over-cap"] and not changed(before, snapshot(notes))

    laptop("enroll", "--max-erase", "2")
    (notes / "new.md").write_text(TEAM_NOTE)
    assert codes(laptop) == ["not-in-plan"]
    assert [(notes / name).read_text() == TEAM_NOTE for name in ("a.md", "new.md")] == [False, True]
    served.clear_for_erasure(request)
    assert codes(laptop) == ["over-cap"]
    laptop("enroll", "--max-erase", "3")
    laptop("sync")
    assert (served.task(request, "a")["state"], traces(notes, "Zoë")) == ("done", [])


@pytest.mark.parametrize(
    ("file", "text", "options"),
    [
        (".gitconfig", '[core]\nname = x\n[user]\n\tname = "Zoe Mueller"\n', ()),
        (".claude.json", '{"oauthAccount": {"emailAddress": "Zoe.Mueller@example.com"}}', ()),
        (".claude.json", "[]", ("--owner", "Müller, Zoë")),
    ],
)
def test_it_stops_when_the_subject_is_its_own_user(served, laptop, file, text, options):
    project(laptop, "shop", {"zoe.md": ZOES_NOTE})
    (laptop.home / file).write_text(text)
    served.enrol(laptop, "--allow-erase", *options)
    request = served.open("access")
    assert codes(laptop) == ["own-user"]
    assert served.olga.passages(request)["total"] == 0
    assert served.task(request, "a")["outcome"] == "own-user"


def test_a_contractors_other_work_is_never_listed_searched_or_erased(served, laptop):
    ours = project(laptop, "acme", {"team.md": TEAM_NOTE})
    theirs = project(laptop, "globex", {"secret.md": f"- Zoë Müller leads Project Moon: {KEY}\n"})
    (laptop.home / ".claude/CLAUDE.md").write_text("Zoë Müller is my sister.\n")
    served.memcat.configure(clients={"acme": {"projects": ["~"]}}, policies=[{"retention": "1d"}])
    token = served.plane.token("mdm", role="enroll")
    laptop("enroll", served.plane.url, "--token", token, "--client", "acme", expect=2)
    laptop.configure(
        clients={name: {"projects": [f"~/work/{name}"]} for name in ("acme", "globex")}
    )
    served.enrol(laptop, "--allow-erase", "--client", "acme")
    before = snapshot(laptop.home / ".claude")

    request = served.open()
    sent = laptop("sync", "--json").out
    served.clear_for_erasure(request)
    sent += laptop("sync", "--json").out
    assert "invoices" in sent
    assert not [word for word in ("globex", "Moon", "sister", "CLAUDE.md") if word in sent]
    assert [Path(path).name for path in changed(before, snapshot(laptop.home / ".claude"))] == [
        "team.md"
    ]
    assert "Zoë" not in (ours / "team.md").read_text() and (theirs / "secret.md").exists()
    ruled = [s for s in laptop.json("scan")["stores"] if any(s["policy"]["retention"].values())]
    assert [store["clients"] for store in ruled] == [["acme"]]
    served.olga.close(request, "Done")
    assert "one-client" in [limit["code"] for limit in served.olga.receipt(request)["limits"]]

    laptop.configure()  # the company's own "acme" must not take the place of the owner's
    assert "no client 'acme'" in laptop("sync", expect=2).text


def test_it_takes_the_companys_policy_and_holds_until_it_leaves(served, laptop):
    notes = project(laptop, "shop", {"team.md": TEAM_NOTE})
    private = {"name": "private", "type": "folder", "path": "~/Documents"}
    (served.memcat.home / "Documents").mkdir(exist_ok=True)
    (laptop.home / "Documents").mkdir()
    served.memcat.configure(stores=[private], policies=[{"owner": "dpo@example.com"}])
    laptop_id = served.enrol(laptop, "--allow-erase")
    served.memcat("hold", "add", "--subject", "Zoë Müller", "--reason", "Case 7")
    try:
        assert laptop.json("sync")["holds"] == 1
        stores = laptop.json("scan")["stores"]
        assert {(s["agent"], s["policy"]["owner"]) for s in stores} == {
            ("claude-code", "dpo@example.com")
        }
        [hold] = laptop.json("hold", "list")["holds"]
        laptop("hold", "release", hold["id"], expect=2)
        laptop("purge", "--subject", "Zoë Müller", "--yes", expect=3)
        request = approved(served, laptop)
        assert codes(laptop) == ["held"] and (notes / "team.md").read_text() == TEAM_NOTE
    finally:
        [hold] = served.memcat.json("hold", "list")["holds"]
        served.memcat("hold", "release", hold["id"])
    laptop("sync")
    assert served.task(request, "a")["outcome"] == "erased"

    unanswered = served.open(subjects=["Tomás Okafor"])
    assert laptop.json("fleet", "leave")["server_told"]
    assert "not enrolled" in laptop("sync", expect=2).text
    assert {store["policy"]["owner"] for store in laptop.json("scan")["stores"]} == {None}
    assert served.olga.stores(machine=laptop_id)["total"] == 0
    assert served.task(unanswered, "a")["machine_status"] == "left"
    assert served.enrol(laptop) == laptop_id
    assert not laptop.json("fleet", "status")["allow_erase"]


def test_a_receipt_that_could_not_be_delivered_is_sent_later(served, laptop, monkeypatch):
    project(laptop, "shop", {"team.md": TEAM_NOTE})
    served.enrol(laptop, "--allow-erase")
    request, call = approved(served, laptop), Link.call

    def cut_off(link, action, body):
        if action == "answer":
            raise SourceError("unreachable", "The network is down.", "Try again.", True)
        return call(link, action, body)

    with monkeypatch.context() as patch:
        patch.setattr(Link, "call", cut_off)
        assert codes(laptop) == ["unreachable"]
    laptop("sync")
    task = served.task(request, "a")
    assert (task["state"], task["erased"]) == ("done", 1)


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"path": "/etc"}, "malformed"),
        ({"max_erase": 9}, "malformed"),
        ({"subjects": ["/home"]}, "bad-order"),
        ({"subjects": ["a"]}, "bad-order"),
        ({"kind": "access"}, "bad-order"),
    ],
)
def test_an_order_with_more_than_one_persons_identifiers_is_not_followed(
    served, laptop, monkeypatch, change, code
):
    notes = project(laptop, "shop", {"team.md": TEAM_NOTE})
    served.enrol(laptop, "--allow-erase")
    approved(served, laptop)
    call = Link.call

    def altered(link, action, body):
        reply = call(link, action, body)
        return reply | {"orders": [order | change for order in reply.get("orders", ())]}

    monkeypatch.setattr(Link, "call", altered)
    assert codes(laptop) == [code] and (notes / "team.md").read_text() == TEAM_NOTE


def test_an_erasure_that_breaks_off_pauses_the_rollout(served, laptop):
    project(laptop, "shop", {"team.md": TEAM_NOTE})
    served.enrol(laptop, "--allow-erase")
    request = approved(served, laptop)
    (laptop.data / "purge.lock").mkdir()
    assert codes(laptop) == ["stopped"] and served.olga.request(request)["paused"]
    (laptop.data / "purge.lock").rmdir()
    laptop("sync")
    assert not served.olga.request(request)["paused"]


def test_a_namesakes_identifier_keeps_their_passages_on_the_laptop(served, laptop):
    baker = "- Zoë Müller (zm@bakery.example) bakes.\n"
    notes = project(laptop, "shop", {"team.md": TEAM_NOTE + baker})
    served.enrol(laptop, "--allow-erase")
    request = approved(served, laptop, namesakes=["zm@bakery.example"])
    assert "bakes" not in laptop("fleet", "sent").out
    laptop("sync")
    assert (
        notes / "team.md"
    ).read_text() == "# Team\n\n- Tomás Okafor signs off releases.\n" + baker
    served.olga.close(request, "Done")
    assert served.olga.receipt(request)["totals"]["kept"] == 1


def test_what_cannot_be_searched_is_never_reported_as_clean(served, laptop):
    notes = project(laptop, "shop", {})
    (notes / "old.jsonl.gz").write_bytes(b"\x1f\x8b\x08\0\0\0\0\0\0\3broken")
    served.enrol(laptop, "--allow-erase")
    request = served.open()
    laptop("sync", expect=3)
    task = served.task(request, "a")
    assert task["state"] == "incomplete" and "old.jsonl.gz" in task["problems"][0]["path"]
    (notes / "old.jsonl.gz").unlink()
    laptop("sync")
    assert served.task(request, "a")["outcome"] == "clean"


def test_a_purge_on_the_server_reaches_the_inventory(served, laptop):
    project(laptop, "ada-lovelace", {})
    served.enrol(laptop, "--name", "Ada Lovelace's laptop")
    laptop("sync")
    assert traces(served.memcat.data, "lovelace")
    served.memcat("purge", "--subject", "Ada Lovelace", "--yes")
    assert traces(served.memcat.data, "lovelace") == []


def test_bad_addresses_and_a_server_that_is_down(home):
    laptop, [port] = QuickMemcat(home), servers.free_ports(1)
    for url, cause in [("memcat.example", "not a URL"), ("http://memcat.invalid", "unencrypted")]:
        assert cause in laptop("enroll", url, "--token", "t", expect=2).text
    url = f"http://127.0.0.1:{port}"
    assert "needs a token" in laptop("enroll", url, expect=2).text
    assert "could not be reached" in laptop("enroll", url, "--token", "t", expect=3).text
    for command in (["sync"], ["enroll"], ["fleet", "leave"]):
        assert "memcat enroll URL" in laptop(*command, expect=2).text


def test_a_system_wide_config_enrols_once(served, laptop):
    (config := laptop.home / "etc/fleet.yaml").parent.mkdir()
    token = served.plane.token("mdm", role="enroll")
    config.write_text(f"url: {served.plane.url}\ntoken: {token}\nallow-erase: true\n")
    assert "Did you mean 'allow_erase'" in laptop("sync", expect=2).text
    config.write_text(
        config.read_text().replace("allow-", "allow_"), encoding="utf-16", newline="\r\n"
    )
    assert "needs a token" in laptop("enroll", "http://127.0.0.1:1", expect=2).text
    laptop("sync")
    assert laptop.json("fleet", "status")["allow_erase"]
    laptop("fleet", "leave")
    laptop("sync", expect=2)


def python_for_everyone(folder):
    """This Python or, where it lies in root's home, the system's with the same packages."""
    packages, name = sysconfig.get_path("purelib"), f"python{sysconfig.get_python_version()}"
    python = sys.executable if servers.open_to_all(sys.executable) else f"/usr/bin/{name}"
    if not (os.path.exists(python) and all(map(servers.open_to_all, (packages, needs.REPOSITORY)))):
        pytest.skip("other users cannot read this Python or this checkout")
    subprocess.run([python, "-m", "venv", "--without-pip", folder], check=True)
    link = folder / "lib" / name / "site-packages/tests.pth"
    link.write_text(f"import site; site.addsitedir({packages!r})")
    return str(folder / "bin/python")


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="only root acts as others")
def test_all_users_works_as_each_homes_owner(served, monkeypatch):
    admin, token = served.home("root"), served.plane.token("mdm", role="enroll")
    with servers.scratch_folder() as homes:
        homes.chmod(0o755)
        (homes / "lost+found").mkdir()
        monkeypatch.setenv("MEMCAT_MACHINE_DIR", str(homes / ".etc"))
        monkeypatch.setattr(sys, "executable", python_for_everyone(homes / ".python"))
        users = {60001: QuickMemcat(homes / "ann"), 60002: QuickMemcat(homes / "bo")}
        for uid, user in users.items():
            project(user, "shop", {"team.md": TEAM_NOTE})
            for path in (user.home, *user.home.rglob("*")):
                os.chown(path, uid, uid)
            user.home.chmod(0o700)
        everyone = ("--all-users", "--homes", homes)
        (admin.home / "etc").mkdir(mode=0o700)
        (admin.home / "etc/fleet.yaml").write_text(f"url: {served.plane.url}\ntoken: {token}\n")
        joined = [h["result"] for h in admin.json("enroll", *everyone, "--allow-erase")["homes"]]
        assert len({each["laptop"] for each in joined if each["allow_erase"]}) == 2
        request = served.open()
        admin("sync", *everyone)
        assert served.olga.request(request)["progress"]["planned"] == 2
        for uid, user in users.items():
            assert {path.lstat().st_uid for path in user.home.rglob("*")} == {uid}
    assert not admin.data.exists()
