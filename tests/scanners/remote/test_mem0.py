import copy

import pytest

from tests.scanners.remote.contract import BYSTANDER, PERSON
from tests.scanners.remote.hosted import EDITED, LINKED, MENTION, SUBJECT, Vendor, codes, outcomes
from tests.scanners.remote.standins.mem0 import Mem0
from tests.scanners.remote.standins.server import Refusal


@pytest.fixture
def mem0(memcat):
    with Mem0() as server:
        yield Vendor(memcat, server, "mem0")


def texts(server):
    return sorted(row["memory"] for row in server.memories.values())


def test_a_user_is_linked_by_address_and_only_that_user_goes(mem0):
    """mem0#3928: a delete for one user emptied the collection for all."""
    server = mem0.server
    server.add("By address", user_id=PERSON.email.upper())
    server.add("By label", user_id="u1")
    server.entities["user", "u1"]["metadata"] = {"Email": PERSON.email}
    server.profiles["u1"] = {"likes": "tea"}
    server.add("Everybody's", user_id="*")
    server.add(f"Told {PERSON.name} to reboot.", agent_id="helper")
    server.add("Reboots help.", agent_id="helper")

    assert outcomes(mem0.purge(*SUBJECT)) == {"erased"}
    assert texts(server) == ["Everybody's", "Reboots help."]
    assert {name for _, name in server.entities} == {"*", "helper"}
    assert server.profiles == {}


def test_an_id_that_only_spells_the_name_asks_for_a_choice(mem0):
    mem0.server.add("Likes tea", user_id="zoe-mueller")

    assert "needs-choice" in codes(mem0.purge(*SUBJECT, expect=3))
    assert texts(mem0.server) == ["Likes tea"]
    mem0.purge(*SUBJECT, "--id", "vendor=zoe-mueller")
    assert (mem0.server.memories, mem0.server.entities) == ({}, {})


def test_a_memory_that_search_still_returns_is_not_called_gone(mem0, tmp_path):
    """mem0#3695 and LongMemory#186: the listing was empty, but search still answered."""
    mem0.server.add("Likes tea", user_id=PERSON.id)
    mem0.server.stale_search, mem0.entry["wait_seconds"] = True, 0.5
    receipt = tmp_path / "receipt.json"

    assert outcomes(mem0.purge(*LINKED, "--receipt", receipt, expect=3)) == {"pending"}
    assert mem0.server.memories == {}
    assert mem0.json("verify", receipt, *LINKED, expect=None)["gone"] is False
    mem0.server.index.clear()
    assert mem0.json("verify", receipt, *LINKED)["gone"] is True


def test_a_deleted_mention_that_search_still_returns_is_not_called_gone(mem0, tmp_path):
    for number in range(110):
        mem0.server.add(f"Likes jam {number}", user_id=BYSTANDER.id)
    mem0.server.add(f"Knows {PERSON.name}.", user_id=BYSTANDER.id)
    mem0.server.stale_search, mem0.entry["wait_seconds"] = True, 0.2
    receipt = tmp_path / "receipt.json"

    assert outcomes(mem0.purge(*LINKED, "--receipt", receipt, expect=3)) == {"pending"}
    assert mem0.json("verify", receipt, *LINKED, expect=None)["gone"] is False
    assert outcomes(mem0.purge(expect=3)) == {"pending"}


@pytest.mark.parametrize("feed", [True, False], ids=["feed", "per-memory"])
def test_an_edit_is_reported_while_history_keeps_the_old_text(mem0, feed):
    mem0.server.has_history_feed = feed
    mem0.server.add(MENTION, user_id=BYSTANDER.id)
    mem0.server.add("Likes jam", user_id=BYSTANDER.id)

    receipt = mem0.purge(expect=3)
    assert texts(mem0.server) == ["Likes jam", EDITED]
    assert "retained-in-history" in codes(receipt)
    assert any("--extent document" in problem["next_step"] for problem in receipt["problems"])

    mem0.purge(*LINKED, "--extent", "document")
    assert texts(mem0.server) == ["Likes jam"]
    assert "Müller" not in str(mem0.server.history)


@pytest.mark.parametrize("feed", [True, False], ids=["feed", "per-memory"])
def test_history_that_outlives_its_memory_is_a_problem(mem0, feed):
    mem0.server.history_outlives_memory, mem0.server.has_history_feed = True, feed
    mem0.server.add("Likes tea", user_id=PERSON.id, source="I like tea")

    receipt = mem0.purge(expect=3)
    assert "retained-in-history" in codes(receipt)
    assert mem0.server.memories == {}
    assert mem0.json("verify", receipt["id"], *LINKED, expect=None)["gone"] is False


def test_the_request_log_is_reported_and_is_never_sent_the_name(mem0):
    mem0.server.add("Likes tea", user_id=PERSON.id, source="I like tea")
    mem0.server.logged("ADD", {"user_id": PERSON.id, "messages": [{"content": "I like tea"}]})

    receipt = mem0.purge(expect=3)
    assert codes(receipt) == {"retained"}
    assert (mem0.server.memories, mem0.server.history) == ({}, [])
    assert "Müller" not in str(mem0.server.requests)


def test_a_hold_keeps_its_memory_and_stops_the_delete_of_the_user(mem0):
    mem0.server.add("Likes tea", user_id=PERSON.id)
    mem0.server.add("Is suing Carla Diaz", user_id=PERSON.id)
    mem0.run("hold", "add", "--subject", "Carla Diaz", "--reason", "Lawsuit")

    assert outcomes(mem0.purge(expect=3)) == {"held"}
    mem0.server.work()
    assert texts(mem0.server) == ["Is suing Carla Diaz"]


def test_a_memory_that_changed_after_the_search_is_not_overwritten(mem0):
    row = mem0.server.add(MENTION, user_id=BYSTANDER.id)

    def rewrite_after_listing(request):
        if request.path == "/v1/events/" and row["memory"] == MENTION:
            row["memory"] = f"{MENTION} Has moved."

    mem0.server.before = rewrite_after_listing
    mem0.purge(expect=3)
    assert row["memory"] == f"{EDITED} Has moved."


def test_a_wildcard_id_deletes_nobody(mem0):
    mem0.server.add("Likes jam", user_id=BYSTANDER.id)
    before = copy.deepcopy(mem0.server.memories)

    mem0.run("purge", "--yes", *SUBJECT, "--id", "vendor=*", expect=2)
    mem0.server.work()
    assert mem0.server.memories == before


def test_a_store_that_is_down_does_not_stop_the_laptop_and_local_skips_it(mem0, home):
    def fail(request):
        raise Refusal(503, headers={"Retry-After": "0"})

    note = home / ".claude/CLAUDE.md"
    note.parent.mkdir()
    note.write_text(f"- Ask {PERSON.name}.\n- Use tabs.\n", encoding="utf-8")
    mem0.server.before = fail

    assert outcomes(mem0.purge(expect=3)) == {"erased", "failed"}
    assert note.read_text(encoding="utf-8") == "- Use tabs.\n"
    mem0.server.requests.clear()
    assert "vendor" in str(mem0.purge(*SUBJECT, "--local")["skipped"])
    assert mem0.server.requests == []


def test_a_key_that_is_not_set_names_its_variable(mem0):
    del mem0.entry["api_key_env"]

    report = mem0.json("find", *SUBJECT, expect=3)
    assert codes(report) == {"missing-key"}
    assert "MEM0_API_KEY" in report["problems"][0]["reason"]


def test_metadata_that_only_the_history_still_has_is_found(mem0):
    mem0.server.add("Likes jam", user_id=BYSTANDER.id, metadata={"note": MENTION})

    assert "retained-in-history" in codes(mem0.purge(expect=3))
    assert "Müller" not in str(mem0.server.memories)
    assert "retained-in-history" in codes(mem0.purge(expect=3))
