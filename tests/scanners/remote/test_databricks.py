import pytest

from tests.scanners.remote.contract import BYSTANDER, PERSON
from tests.scanners.remote.hosted import EDITED, MENTION, SUBJECT, Vendor, codes, outcomes
from tests.scanners.remote.standins.databricks import Databricks


@pytest.fixture
def databricks(memcat):
    with Databricks() as server:
        yield Vendor(memcat, server, "databricks")


def contents(server):
    return sorted(entry["content"] for entry in server.entries.values())


def test_scan_lists_both_kinds_of_store_and_claims_no_count_of_entries(databricks):
    databricks.server.changes = {}
    databricks.server.add_entry(BYSTANDER.id, "Likes jam")
    databricks.server.add_session(BYSTANDER.id, "Hello")

    stores = {store["kinds"][0]: store for store in databricks.json("scan")["stores"]}
    assert (stores["memory"]["items"], stores["transcript"]["items"]) == (None, 1)
    assert stores["memory"]["controls"]["versioning"] is True


def test_a_sessions_label_links_the_actor_and_hidden_older_entries_go(databricks):
    server = databricks.server
    server.add_session(PERSON.id, "Hello", metadata={"email": PERSON.email})
    for version in range(3):
        server.add_entry(PERSON.id, f"Version {version}", path="/profile")
    server.add_entry(BYSTANDER.id, "Likes jam", path="/profile")
    server.add_session("clerk", "Hi", metadata={"email": PERSON.email})
    server.add_session("clerk", "Hi", metadata={"email": BYSTANDER.email})

    receipt = databricks.purge(*SUBJECT)
    assert contents(server) == ["Likes jam"]
    assert [session["actor_id"] for session in server.sessions.values()] == ["clerk"] * 2
    assert "mueller" not in str(server.sessions)
    assert "unlisted" in {limit["code"] for limit in receipt["limits"]}


def test_mentions_are_cut_from_entries_and_take_sessions_with_their_children(databricks):
    server = databricks.server
    databricks.entry["actors"] = ["without-sessions"]
    server.add_entry("without-sessions", MENTION)
    server.add_entry(BYSTANDER.id, "Call on Mondays", path="/contacts/zoe-mueller")
    parent = server.add_session(BYSTANDER.id, MENTION)
    server.add_session(BYSTANDER.id, "A sub-task", parent_session_id=parent["session_id"])
    other = server.add_session(BYSTANDER.id, "Another day")

    assert "along with its session" in databricks.run("purge", "--dry-run", *SUBJECT).text
    assert outcomes(databricks.purge()) == {"erased"}
    assert contents(server) == [EDITED]
    assert list(server.sessions.values()) == [other]


def test_a_store_with_history_never_reports_the_person_gone(databricks):
    databricks.server.changes = {}
    databricks.server.add_entry(PERSON.id, "Likes tea")

    assert codes(databricks.purge(expect=3)) == {"retained-in-history"}
    assert databricks.server.entries == {}
    assert "Likes tea" in databricks.found(expect=None)
