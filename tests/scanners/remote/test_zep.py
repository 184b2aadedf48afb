import copy

import pytest

from tests.scanners.remote.contract import BYSTANDER, PERSON
from tests.scanners.remote.hosted import EDITED, MENTION, SUBJECT, Vendor, codes, outcomes
from tests.scanners.remote.standins.zep import Zep


@pytest.fixture
def zep(memcat):
    with Zep() as server:
        yield Vendor(memcat, server, "zep")


def add_user(server, name, email, **fields):
    first, last = name.split()
    user = server.add("users", first_name=first, last_name=last, email=email, **fields)
    server.add("nodes", user, name=name, summary="A customer.")
    server.say(server.add("threads", user), "Where is my order?", name=name)
    return user


def test_an_address_links_a_user_but_a_name_only_suggests_it(zep):
    namesake = add_user(zep.server, PERSON.name, "other.zoe@example.org", user_id="cust-9")
    zep.server.add("edges", namesake, fact=f"{PERSON.name} keeps bees.")
    before = copy.deepcopy(zep.server.rows)
    add_user(zep.server, "Z M", PERSON.email)

    assert namesake["uuid"] in zep.run("find", *SUBJECT).text
    assert outcomes(zep.purge(*SUBJECT)) == {"erased"}
    assert zep.server.rows == before
    assert len(zep.server.sent("DELETE")) == 1  # the user's delete takes the rest along


def test_a_shared_summary_is_found_after_its_episode_was_deleted(zep):
    """graphiti#1837: a removed episode lived on in the summary of a shared entity."""
    graph = zep.server.add("graphs", graph_id="shop")
    first = zep.server.add("episodes", graph, content=MENTION)
    second = zep.server.add("episodes", graph, content="Bob pays by invoice.")
    node = zep.server.add("nodes", graph, name="Bob", summary=MENTION)
    node["episode_uuids"] = [first["uuid"], second["uuid"]]
    zep.server.remove(first["uuid"])

    assert PERSON.name in zep.found()
    zep.purge()
    assert node["summary"] == EDITED
    assert second["uuid"] in zep.server.rows


def test_mentions_in_someone_elses_graph(zep):
    """mem0#3245 too: a fact that is only marked invalid still holds its text."""
    server = zep.server
    bob = add_user(server, BYSTANDER.name, BYSTANDER.email, metadata={"referrer": PERSON.email})
    (own,) = server.select("nodes")
    person = server.add("nodes", bob, name=PERSON.name, summary="A friend.")
    ends = {"source_node_uuid": own["uuid"], "target_node_uuid": person["uuid"]}
    server.add("edges", bob, fact="They met in May.", **ends)
    invalid = server.add("edges", bob, fact=MENTION, invalid_at="2026-01-01T00:00:00Z")
    thread = server.add("threads", bob)
    server.say(thread, MENTION)
    server.say(thread, "Anything else?")
    server.add("thread-summaries", thread, summary=MENTION)

    plan = zep.run("purge", "--dry-run", *SUBJECT).text
    assert "whole" in plan and "along with its thread" in plan
    assert outcomes(zep.purge(*SUBJECT)) == {"erased"}
    assert server.select("edges") == [invalid] and invalid["fact"] == EDITED
    assert server.select("nodes") == [own]
    assert [row["content"] for row in server.select("messages")] == ["Where is my order?"]
    assert server.select("users") == [bob] and "mueller" not in str(server.rows)


def test_what_zep_cannot_delete_is_a_problem_with_a_next_step(zep):
    zep.server.add("observations", zep.server.add("graphs"), summary=MENTION)

    receipt = zep.purge(expect=3)
    assert codes(receipt) == {"retained"}
    assert "Zep support" in receipt["problems"][0]["next_step"]


def test_a_delete_is_pending_until_verify_sees_it_done(zep, tmp_path):
    add_user(zep.server, PERSON.name, PERSON.email)
    zep.server.stalled, zep.entry["wait_seconds"] = True, 0.3
    receipt = tmp_path / "receipt.json"

    assert outcomes(zep.purge(*SUBJECT, "--receipt", receipt, expect=3)) == {"pending"}
    assert zep.json("verify", receipt, *SUBJECT, expect=None)["gone"] is False
    zep.server.work()
    assert zep.json("verify", receipt, *SUBJECT)["gone"] is True


def test_traces_lose_single_events_and_the_persons_go_whole(zep):
    server = zep.server
    agent = server.add("agents")
    shared = server.add("traces", agent, revision=1, objective="Audit the ledger")
    for text in (MENTION, "Totals agree.", MENTION):
        server.add("events", shared, content=text)
    own = server.add("traces", agent, revision=1, metadata={"user_id": PERSON.id})
    server.add("events", own, content="Refund sent.")

    zep.purge()
    assert server.select("traces") == [shared]
    assert [row["content"] for row in server.select("events")] == ["Totals agree."]


def test_a_held_message_keeps_its_thread_and_its_user(zep):
    user = add_user(zep.server, PERSON.name, PERSON.email)
    zep.server.say(zep.server.add("threads", user), "Carla Diaz owes me money.")
    zep.run("hold", "add", "--subject", "Carla Diaz", "--reason", "Lawsuit")

    assert outcomes(zep.purge(expect=3)) == {"held"}
    assert [row["content"] for row in zep.server.select("messages")] == [
        "Carla Diaz owes me money."
    ]
    assert zep.server.select("users") == [user]
