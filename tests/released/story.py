"""Uses memcat as a company would, and leaves all that it stored under ROOT."""

import json
import time
from datetime import date

from tests.released import homes
from tests.released.homes import HANA, IVAN, OMAR, PRIYA, ZOE, project
from tests.released.world import ROOT, URL, bearer, desk, laptop, read_json, server, serving

DESK_POLICY = """version: 1
clients:
  acme: {projects: [~/work/acme-*]}
stores:
  - {name: notes, type: folder, path: ~/agent-notes}
policies:
  - match: {kind: transcript}
    retention: 90d
  - match: {client: acme}
    owner: privacy@example.com
    purpose: Supporting Acme's billing
    recipients: [Acme Ltd]
accept:
  - {agent: windsurf, reason: We delete them in the editor.}
crawl: [~/work]
"""
SERVER_POLICY = """version: 1
stores:
  - {name: billing, type: team}
policies:
  - match: {store: billing}
    readers: [team:billing]
    writers: [team:billing]
"""


def tell():
    for machine in (desk, laptop, server):
        (machine.home / "tmp").mkdir(parents=True)
    known = _on_one_machine() | _across_the_fleet()
    (ROOT / "known.json").write_text(json.dumps(known, indent=1))


def _on_one_machine():
    _configure(desk, DESK_POLICY)
    (desk.home / "agent-notes").mkdir()
    (desk.home / "agent-notes/build.md").write_text("# Build\n\n- Run make.\n")
    project(desk.home, "shop", homes.ZOES_NOTES, homes.ZOES_TURNS, homes.ZOES_RESULTS)
    project(desk.home, "office", homes.OTHERS_NOTES, results=homes.OTHERS_RESULTS)
    project(desk.home, "acme-case", homes.HELD_NOTES, homes.HELD_TURNS)
    [notes] = [store["id"] for store in desk("scan")["stores"] if store["name"] == "notes"]
    desk("hold", "add", "--store", notes, "--reason", "Audit 3")
    desk("hold", "add", "--client", "acme", "--reason", "Case 7")
    desk("hold", "add", "--subject", HANA, "--reason", "Witness")
    desk("purge", "--subject", OMAR, "--suppress", "--yes", "--receipt", ROOT / "omar.html")
    desk("purge", "--subject", PRIYA, "--yes", "--receipt", ROOT / "priya.json", expect=3)
    _plan(ROOT / "ivan-plan.json", ("--subject", IVAN), ("plumber", "Customer:"))
    desk("purge", "--plan", ROOT / "ivan-plan.json", "--yes", "--receipt", ROOT / "ivan.json")
    _plan(ROOT / "zoe-plan.json", ZOE, ("bakes our cakes",))
    desk("purge", *ZOE, "--dry-run", "--plan", ROOT / "zoe-plan.yaml")
    desk("purge", *ZOE, "--dry-run", "--extent", "mention", "--plan", ROOT / "zoe-mention.json")
    return {"holds": desk("hold", "list")["holds"], "ledger": desk("log")["entries"]}


def _plan(file, subjects, kept):
    desk("purge", *subjects, "--dry-run", "--plan", file)
    plan = read_json(file)
    for hit in plan["hits"]:
        if any(words in hit["text"] for words in kept):
            hit.update(keep=True, reason="A namesake")
    file.write_text(json.dumps(plan, indent=2, ensure_ascii=False), "utf-8")


def _across_the_fleet():
    _configure(server, SERVER_POLICY)
    project(laptop.home, "shop", homes.ZOES_NOTES, homes.ZOES_TURNS, homes.ZOES_RESULTS)
    project(laptop.home, "office", homes.OTHERS_NOTES)
    roles = {"bo": "member", "olga": "officer", "oscar": "officer", "devices": "enroll"}
    tokens = {user: _token(user, role) for user, role in roles.items()}
    olga, oscar = (("--token", tokens[user]) for user in ("olga", "oscar"))
    remote = ("--server", URL)
    server("hold", "add", "--subject", HANA, "--reason", "Witness")
    with serving() as client:
        for content in homes.TEAM_MEMORY:
            body = {"agent_id": "bot", "type": "semantic", "content": content}
            route = "/v1/stores/billing/remember"
            client.post(route, json=body, headers=bearer(tokens["bo"])).raise_for_status()
        laptop("enroll", URL, "--token", tokens["devices"], "--name", "laptop", "--allow-erase")
        closed = _request(olga, "--subject", OMAR)
        desk("request", "review", closed, *remote, *olga)
        desk("request", "approve", closed, *remote, *oscar)
        laptop("sync")
        desk("request", "close", closed, *remote, *olga, "--receipt", ROOT / "fleet.json")
        approved = _request(olga, *ZOE)
    # With the server down, nothing carries out the order before it is frozen.
    passages = server("request", "show", approved, *olga)["passages"]
    [baker] = [each["id"] for each in passages if "bakes our cakes" in each["text"]]
    server("request", "review", approved, *olga, "--keep", baker, "--reason", "A namesake")
    server("request", "approve", approved, *oscar)
    (ROOT / "server.pub").write_text(server.run("fleet", "key")[1])
    return {"tokens": tokens, "closed": closed, "approved": approved}


def _token(user, role):
    options = ("--user", user, "--role", role, "--team", "billing", "--expires", "10y")
    return server("token", "create", *options)["token"]


def _request(officer, *subjects):
    intake = ("--kind", "erasure", "--law", "gdpr", "--received", date.today())
    request = desk("request", "create", "--server", URL, *intake, *subjects, *officer)["id"]
    laptop("sync")
    wait_for_stores(request, officer[-1], "waiting")
    return request


def wait_for_stores(request, token, *busy):
    """The request, once no machine is in one of these states."""
    deadline = time.monotonic() + 120
    while True:
        shown = desk("request", "show", request, "--server", URL, "--token", token)
        if not any(machine["state"] in busy for machine in shown["machines"]):
            return shown
        assert time.monotonic() < deadline, shown["machines"]
        time.sleep(0.3)


def _configure(machine, policy):
    (machine.home / ".config/memcat").mkdir(parents=True)
    (machine.home / ".config/memcat/catalog.yaml").write_text(policy)
