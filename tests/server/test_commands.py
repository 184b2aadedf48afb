import json

import pytest

from memcat.model import UsageError
from memcat.server.memory.destinations import over_http
from tests.server.test_memory import KEY
from tests.support.plane import on_one_database

GRAPH = [
    {"type": "entity", "name": "Acme", "entityType": "firm", "observations": ["pays late", KEY]},
    {"type": "entity", "name": "Ledgerly", "entityType": "tool", "observations": []},
    {"type": "relation", "from": "Acme", "to": "Ledgerly", "relationType": "uses"},
]


def test_a_token_works_until_it_is_revoked(team):
    memcat = team.plane.memcat
    made = memcat.json("token", "create", "--user", "tom", "--team", "billing", "--expires", "15m")
    tom = team.plane.client(made["token"])
    assert team.post("recall", tom, query="x").status_code == 200
    memcat("token", "revoke", made["id"])
    assert team.post("recall", tom, query="x").status_code == 401
    assert team.ledger()[-1] == ("recall", "refuse", "revoked-token")
    listed = memcat("token", "list", "--json")
    assert made["token"] not in listed.out
    assert {t["id"]: t["status"] for t in listed.json["tokens"]}[made["id"]] == "revoked"
    recorded = {entry.action for entry in team.plane.entries(ref=made["id"])}
    assert recorded == {"token-create", "token-revoke"}


@pytest.mark.parametrize("wrong", [("--role", "root"), ("--expires", "0d"), ("--team", " ")])
def test_a_token_that_makes_no_sense_is_not_made(memcat, wrong):
    assert not memcat("token", "create", "--user", "tom", *wrong, expect=2).out


@on_one_database
def test_explain_agrees_with_the_server_and_records_nothing(team):
    def explain(*options):
        who = ("--user", "cleo", "--team", "billing", "--store", team.name)
        return team.plane.memcat.json("explain", *who, *options)

    cleared = explain("--action", "recall")
    assert (cleared["permit"], cleared["rule"]) == (True, "reader")
    assert "team:billing" in cleared["facts"]["readers"]
    assert explain("--action", "recall", "--client", "globex")["rule"] == "other-client"
    assert team.ledger() == []


def test_the_reference_servers_file_is_imported_once(team, home):
    file = home / "memory.jsonl"
    file.write_text("\r\n".join([*map(json.dumps, GRAPH), "", "{torn"]), encoding="utf-8-sig")
    first = team.plane.memcat.json("import", file, "--into", team.name, expect=3)
    assert [problem["code"] for problem in first["problems"]] == ["secret", "unreadable"]
    remote = ("--server", team.plane.url, "--token", team.token)
    again = team.plane.memcat.json("import", file, "--into", team.name, *remote, expect=3)
    assert (first["imported"], again["imported"], again["unchanged"]) == (3, 0, 3)
    assert sorted(team.recall()) == ["Acme uses Ledgerly", "Acme: pays late", "Ledgerly (tool)"]


@on_one_database
def test_a_laptops_notes_go_up_and_come_down_as_markdown(team, memcat, home):
    for client in ("acme", "globex"):
        folder = home / ".claude/projects" / str(home / client).replace("/", "-").replace("_", "-")
        (folder / "memory").mkdir(parents=True)
        (folder / "memory/terms.md").write_text(f"# Terms\n\n- {client} pays net 30 ✓\n", "utf-8")
        (folder / "1.jsonl").write_text(json.dumps({"cwd": str(home / client), "text": "chat"}))
    memcat.configure(clients={name: {"projects": [f"~/{name}"]} for name in ("acme", "globex")})
    remote = {"MEMCAT_SERVER": team.plane.url, "MEMCAT_TOKEN": team.token}
    report = memcat.json("import", "claude-code", "--into", team.name, env=remote, expect=3)
    assert [problem["code"] for problem in report["problems"]] == ["other-client"]
    assert team.recall() == ["# Terms\n\n- acme pays net 30 ✓\n"]

    exported = team.plane.memcat("export", team.name).out
    assert "- acme pays net 30 ✓\n" in exported
    assert "cleo" in exported
    files = memcat.json("export", "claude-code", "--output", home / "out")["files"]
    assert [file.rpartition("/")[2] for file in files] == ["terms.md", "terms-2.md"]
    assert "exists" in memcat("export", "claude-code", "--output", home / "out", expect=2).text


def test_an_import_never_sends_its_token_in_the_clear(monkeypatch):
    monkeypatch.setattr("httpx.Client", lambda **_: pytest.fail("A connection was prepared."))

    with pytest.raises(UsageError, match="unencrypted"):
        over_http("http://memcat.invalid", "dummy", None, "billing").__enter__()
