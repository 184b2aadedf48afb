"""What a release stored opens whole, and still has its effect."""

from tests.released import homes, surface
from tests.released.homes import HANA, IVAN, OMAR, PRIYA
from tests.released.world import ROOT, bearer, desk, laptop, read_json, server, serving


def remembered(machine):
    return "\n".join(machine.memory().values())


def has_all_of(now, released):
    pairs = zip(now, released, strict=True)
    return all(new.items() >= old.items() for new, old in pairs)


def test_the_catalog_and_the_policy_file_open_whole(known):
    assert has_all_of(desk("hold", "list")["holds"], known["holds"])
    assert has_all_of(desk("log")["entries"], known["ledger"])
    assert OMAR in str(desk("suppressed", "list"))
    [case] = [store for store in desk("stores")["stores"] if store["clients"] == ["acme"]]
    assert case["policy"]["owner"] == "privacy@example.com"
    assert case["policy"]["retention"]["transcript"] == "90d"
    desk("scan")
    desk("hold", "add", "--subject", "Nils Nobody", "--reason", "A new link in the old chain")
    desk("log", "--verify")


def test_holds_still_beat_a_purge(known):
    before = desk.memory()
    for whom in (("--subject", HANA), ("--subject", PRIYA), ("--project", "~/work/acme-case")):
        problems = desk("purge", *whom, "--yes", expect=3)["problems"]
        assert {problem["code"] for problem in problems} == {"held"}
    problems = desk("purge", "--subject", "Run make", "--store", "notes", "--yes", expect=3)
    assert {problem["code"] for problem in problems["problems"]} == {"held"}
    assert desk.memory() == before


def test_an_open_request_resumes_with_the_lines_of_a_note_that_is_gone(known):
    [case] = [hold for hold in known["holds"] if hold["kind"] == "client"]
    desk("hold", "release", case["id"])
    next(desk.home.glob(".claude/projects/*/memory/priya_nair.md")).unlink()
    receipt = desk("purge", "--subject", PRIYA, "--yes")
    assert receipt["supersedes"] == read_json(ROOT / "priya.json")["id"]
    assert "later start" not in remembered(desk) and "The hearing is in May" in remembered(desk)
    assert list(desk.home.glob(".local/share/memcat/requests/*")) == []


def test_receipts_verify(known):
    assert desk("verify", ROOT / "omar.html", "--subject", OMAR)["gone"]
    assert desk("verify", ROOT / "priya.json", expect=1)["valid"]
    assert desk("verify", ROOT / "fleet.json", "--key", ROOT / "server.pub")["valid"]


def test_what_a_receipt_kept_does_not_count_against_it(known):
    assert desk("verify", ROOT / "ivan.json", "--subject", IVAN)["gone"]
    with next(desk.home.glob(".claude/projects/*/memory/people.md")).open("a") as note:
        note.write("- Ivan Petrov is back.\n")
    [hit] = desk("verify", ROOT / "ivan.json", "--subject", IVAN, expect=1)["hits"]
    assert "is back" in hit["text"]


def test_the_server_keeps_its_routes_tokens_memories_holds_and_laptops(release, known):
    recalled = server("find", "--subject", "Tomás Okafor", "--store", "billing")["hits"]
    assert "Tomás Okafor approves refunds." in [hit["text"] for hit in recalled]
    assert server("request", "receipt", known["closed"]) == read_json(ROOT / "fleet.json")
    with serving() as client:
        released = set(read_json(release / "surface.json")["routes"])
        assert sorted(released - set(surface.routes(client))) == []
        body = {"agent_id": "bot", "query": "refunds"}
        headers = bearer(known["tokens"]["bo"])
        reply = client.post("/v1/stores/billing/recall", json=body, headers=headers).json()
        assert [each["content"] for each in reply["results"]] == [homes.TEAM_MEMORY[1]]
        assert laptop("sync", expect=None)["holds"] == 1
    server("log", "--verify")
