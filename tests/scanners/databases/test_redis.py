"""The redis connector on the real server."""

import json
import pickle
import struct
from contextlib import ExitStack

import pytest

from tests.support import needs, servers
from tests.support.rig.waiting import wait_until
from tests.support.traces import traces

MENTION, EDITED = "The printer jams. Zoë Müller has diabetes.", "The printer jams. [erased]"
PLAIN = ("--rdbcompression", "no")  # so that a look at the files proves something


@pytest.fixture
def start(app):
    with ExitStack() as stack:

        def start(*settings, **entry):
            server = stack.enter_context(servers.redis(*settings))
            app.use({"type": "redis", "url": server.url, **entry})
            return server, server.client(decode_responses=True)

        yield start


def codes(entries):
    return {entry["code"] for entry in entries}


def test_every_type_loses_the_mention_and_keeps_the_rest_with_its_expiry(app, start):
    server, db = start(*PLAIN)
    db.set("string", MENTION)
    db.rpush("list", "First.", MENTION, "Last.", MENTION)
    db.sadd("set", MENTION)
    db.zadd("zset", {MENTION: 7, "Other.": 1})
    db.hset("hash", mapping={"note": MENTION, "zoe.mueller@example.com": "vip", "plan": "gold"})
    db.hexpire("hash", 900, "note")
    first, _, last = (db.xadd("stream", {"text": text}) for text in ("First.", MENTION, "Last."))
    db.xgroup_create("stream", "workers", "0")
    db.xreadgroup("workers", "one", {"stream": ">"}, count=2)
    names = db.keys()
    for name in names:
        db.expire(name, 900)
    server.client(3).set("elsewhere", MENTION)
    db.save()

    app.purge()

    assert db.get("string") == server.client(3).get("elsewhere").decode() == EDITED
    assert db.lrange("list", 0, -1) == ["First.", EDITED, "Last.", EDITED]
    assert db.smembers("set") == {EDITED}
    assert db.zrange("zset", 0, -1, withscores=True) == [("Other.", 1), (EDITED, 7)]
    assert db.hgetall("hash") == {"note": EDITED, "plan": "gold"}
    assert [id_ for id_, _ in db.xrange("stream")] == [first, last]
    assert [p["message_id"] for p in db.xpending_range("stream", "workers", "-", "+", 9)] == [first]
    assert db.xinfo_groups("stream")[0]["last-delivered-id"] < last
    assert all(ttl > 0 for ttl in (*map(db.ttl, names), *db.httl("hash", "note")))
    assert traces(server.folder, "Müller", "mueller", "diabetes") == []


def test_keys_go_whole_by_their_owner_their_name_or_a_vector(app, start):
    server, db = start(*PLAIN)
    db.rpush("chat:support-cust-4471:messages", "No walnuts.")
    db.set("user:17:note", "No walnuts.")
    db.set("seen:zoe.mueller@example.com", "1")
    db.hset("doc:1", mapping={"user_id": "cust-4471", "text": "No walnuts."})
    db.hset("doc:2", mapping={"text": MENTION, "embedding": struct.pack("<2f", 0.5, -1)})
    db.set("pickled", pickle.dumps([MENTION]))
    db.rpush("queue", *(json.dumps({"user_id": u, "text": "Hi."}) for u in ("cust-4471", "bob")))
    db.mset({"chat:cust-44710:messages": "Tea.", "order:17": "Paid.", "counter": 17})
    db.sadd("chats", "chat:cust-4471", "chat:cust-44710")
    db.hset("invite", mapping={"sent_by": "cust-4471", "plan": "gold"})

    app.purge("--id", "app=cust-4471", "--id", "app=17")

    kept = {"chat:cust-44710:messages", "order:17", "counter", "queue", "chats", "invite"}
    assert set(db.keys()) == kept
    assert db.smembers("chats") == {"chat:cust-44710"}
    assert db.lrange("queue", 0, -1) == ['{"user_id": "bob", "text": "Hi."}']
    assert traces(server.folder, "walnuts", "diabetes", "mueller") == []


@pytest.mark.parametrize("settings", [(), ("--appendonly", "no")], ids=["log", "snapshot"])
def test_what_redis_own_delete_left_in_its_files_goes(app, start, settings):
    server, db = start(*settings)
    text = "Zoë Meier and Eva Müller met. " * 3 + "Zoë Müller has diabetes."  # it is compressed
    db.mset({"gone": text, "stays": "Tea."})
    db.save()
    db.delete("gone")
    assert traces(server.folder / "dump.rdb", "Zoë Müller") == []

    assert "scrub" in {hit["action"] for hit in app("find")["hits"]}
    app.purge()

    assert traces(server.folder, "diabetes") == []
    assert traces(server.folder, "Tea.")


def test_a_key_with_a_longer_id_loses_only_the_passage(app, start):
    _, db = start()
    db.rpush("chat:cust-44710", MENTION, "Tea.")

    app.purge("--subject", "cust-4471")

    assert db.lrange("chat:cust-44710", 0, -1) == [EDITED, "Tea."]


def test_a_deleted_key_is_found_by_its_id_beside_a_longer_one(app, start):
    server, db = start(*PLAIN)
    for user, text in (
        ("cust-4471", "No walnuts."),
        ("cust-44710", "Tea."),
        ("cust-4471-b", "Jam."),
    ):
        db.hset(f"memory:{user}", mapping={"user_id": user, "text": text})
    db.delete("memory:cust-4471")

    receipt = app.purge("--id", "app=cust-4471")

    assert traces(server.folder, "walnuts") == []
    assert db.dbsize() == 2
    assert "similar-ids" in codes(receipt["limits"])


def test_the_plan_shows_a_key_that_has_their_name_and_warns_of_the_rewrite(app, start):
    _, db = start()
    db.set("profile:Zoë Müller", "Has a dog.")

    plan = app.memcat("purge", "Zoë Müller", "--dry-run").text

    assert "Has a dog." in plan
    assert "No earlier state of any key can be restored" in plan


@pytest.mark.parametrize("url", ["{}", "redis://{}/cache", "redis://:hunter2@{}"])
def test_an_unusable_address_says_why(app, url):
    needs.need_module("redis")
    app.use({"type": "redis", "url": url.format(f"127.0.0.1:{servers.free_ports(1)[0]}")})
    found = app("find", expect=3)
    assert codes(found["problems"]) == {"misconfigured"}
    assert "hunter2" not in str(found)


def test_the_next_turn_of_a_session_may_be_about_them(app, start):
    _, db = start()
    turns = {"user": "Who is Zoë Müller?", "assistant": "She has diabetes."}
    db.rpush("chat:messages", *(json.dumps({"role": r, "content": t}) for r, t in turns.items()))

    hits = app("find")["hits"]
    assert [hit["text"] for hit in hits if hit["status"] == "possible"] == [turns["assistant"]]
    app.purge("--include-possible")
    assert "diabetes" not in str(db.lrange("chat:messages", 0, -1))


def test_all_pages_of_large_values_are_searched(app, start):
    _, db = start()
    texts = [f"Order {number}." for number in range(2500)]
    db.hset("hash", mapping={**dict.fromkeys(texts, "x"), **dict.fromkeys("abcdefgh", MENTION)})
    db.rpush("list", MENTION, *texts)

    app.purge()

    assert (db.hlen("hash"), db.hmget("hash", *"abcdefgh")) == (2508, [EDITED] * 8)
    assert db.lrange("list", 0, -1) == [EDITED, *texts]


def test_a_held_member_stays_and_is_not_taken_for_a_leftover(app, start):
    _, db = start()
    db.rpush("log", pickle.dumps("x").hex(), "Zoë Müller sues Carla Diaz.", MENTION)
    app.memcat("hold", "add", "--subject", "Carla Diaz", "--reason", "Lawsuit")

    assert codes(app.purge(expect=3)["problems"]) == {"held"}
    assert db.lrange("log", 1, -1) == ["Zoë Müller sues Carla Diaz.", EDITED]


def test_a_refused_rewrite_is_a_problem_and_unread_files_are_a_limit(app, start):
    _, db = start("--rename-command", "BGREWRITEAOF", "", "--rename-command", "CONFIG", "")
    db.set("note", MENTION)

    receipt = app.purge(expect=3)

    assert db.get("note") == EDITED
    assert codes(receipt["problems"]) == {"not-rewritten"}
    assert "old-files" in codes(receipt["limits"])


def test_a_server_that_keeps_nothing_on_disk_is_not_made_to(app, start):
    server, db = start("--appendonly", "no", "--save", "", keys=["memory:*"])
    db.mset({"memory:1": MENTION, "billing:1": MENTION})

    app.purge()

    assert db.mget("memory:1", "billing:1") == [EDITED, MENTION]
    assert list(server.folder.iterdir()) == []


def test_replicas_are_a_limit_and_cannot_be_purged_themselves(app, start):
    primary, db = start("--repl-diskless-sync-delay", 0)
    db.set("note", MENTION)
    _, replica = start("--replicaof", *primary.address.split(":"))
    wait_until(lambda: replica.info()["master_link_status"] == "up", "the replica")

    assert "refused" in codes(app.purge(expect=3)["problems"])
    app.use({"type": "redis", "url": primary.url})
    assert "replicas" in codes(app.purge()["limits"])


def test_a_type_that_cannot_be_read_is_a_problem(app, start):
    _, db = start()
    db.execute_command("VADD", "vectors", "VALUES", 2, 1, 0, "a")

    assert codes(app("find", expect=3)["problems"]) == {"unsupported"}
