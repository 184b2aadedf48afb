"""Recall by words: what is found, in which order, and through which commands."""

import pytest

from tests.support.needs import need_module
from tests.support.plane import on_one_database

need_module("Stemmer")

from benchmarks.recall import store  # noqa: E402
from memcat.server.memory.words import stems, terms  # noqa: E402


@pytest.mark.parametrize(
    ("query", "text", "is_found"),
    [
        ("invoice", "Call getInvoiceTotal first.", True),
        ("getinvoicetotal", "Call getInvoiceTotal first.", True),
        ("retryCount", "MAX_RETRY_COUNT is 3", True),
        ("server", "Use HTTPServer.", True),
        ("net", "Terms: net30", True),
        ("ls", "Check the URLs.", False),
        ("3", "Commit a3f9b2 broke it.", False),
        ("pay", "Acme paid late.", True),
        ("猫", "猫が好きです", True),
        ("犬が", "猫が好きです", False),
        ("ใบแจ้งหนี้", "ส่งใบแจ้งหนี้ทุกเดือน", True),
        ("แมว", "ส่งใบแจ้งหนี้ทุกเดือน", False),
        ("វិក្កយបត្រ", "ផ្ញើវិក្កយបត្ររាល់ខែ", True),
        ("STRASSE", "Die Straße", True),
    ],
)
def test_which_words_match(query, text, is_found):
    assert bool(set(terms(query)) & set(stems(text))) == is_found


def fill(team, texts, metadata=None):
    notes = [(f"{hash(text)}-{n}", text, metadata or {}) for n, text in enumerate(texts)]
    store(team.plane.backend.database, team.name, notes)


def test_copies_are_folded_and_hide_nothing(team):
    team.remember("Acme, as agreed last week, now pays net 60.")
    fill(team, ["Acme pays net 30."] * 250 + ["acme  pays net 30"])
    team.remember("Acme pays net 30.", user_id="u-1")
    found = team.do("recall", query="acme pays", k=3)["results"]
    assert [len(each["duplicates"]) for each in found] == [0, 250, 0]
    assert "net 60" in found[2]["content"]

    newer = {"type": "semantic", "content": "Acme pays net 90."}
    assert len(team.do("remember", **newer, replaces=[found[1]["id"]])["replaced"]) == 251
    left = team.do("recall", query="net 30", k=9)["results"]
    assert [each["user_id"] for each in left if "30" in each["content"]] == ["u-1"]


def test_an_old_memory_is_found_under_many_newer_ones_with_its_words(team):
    team.remember("Acme invoice", metadata={"terms": {"net": 30, "late": [True]}, "year": 2024})
    fill(team, [f"{word} n{number}" for number in range(250) for word in ("Acme", "invoice")])
    assert team.recall("acme invoice", k=1) == ["Acme invoice"]
    for query in ("acme", "*"):
        for wanted in ({"metadata.year": 2024.0}, {"terms": {"late": [True], "net": 30}}):
            assert team.recall(query, filter=wanted) == ["Acme invoice"]
        for unmet in ({"year": "2024"}, {"confidence": 0.5}, {"confidence": "high"}):
            assert team.recall(query, filter=unmet) == []


def test_a_memory_replaces_an_older_one_unless_that_is_held(team):
    old, held = team.remember("Acme pays net 30."), team.remember("Ilse Vorkamp pays cash.")
    team.plane.memcat("hold", "add", "--subject", "Ilse Vorkamp", "--reason", "Lawsuit")
    new = {"type": "semantic", "content": "Acme pays net 60.", "unique": True}

    assert team.post("remember", **new, replaces=[old, held]).status_code == 403
    assert team.recall("60") == []
    reply = team.do("remember", **new, replaces=[old, "mem-unknown"])
    assert reply["replaced"] == [old]
    assert team.do("remember", **new, replaces=[reply["id"]])["replaced"] == []
    assert team.recall("acme") == ["Acme pays net 60."]
    assert team.do("forget", ids=[old])["forgotten_ids"] == [old]


@on_one_database
def test_the_commands(team, memcat):
    env = {"MEMCAT_SERVER": team.plane.url, "MEMCAT_TOKEN": team.token}
    old = memcat.json("remember", "Acme pays net 30", env=env)["id"]
    memcat("remember", "Acme", "pays", "net 60", "--replaces", old, env=env)
    shown = memcat("recall", "acme", "--store", team.name, env=env).out
    assert "net 60" in shown and "cleo" in shown and "net 30" not in shown
    assert "mem-x" in memcat("remember", "Tea", "--replaces", "mem-x", env=env, expect=3).text
    assert "refused" in memcat("recall", "acme", "--store", "nowhere", env=env, expect=2).text
    assert "MEMCAT_TOKEN" in memcat("recall", "acme", "--server", team.plane.url, expect=2).text


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_memories_from_before_the_new_index_are_found_the_new_way(kind, tmp_path):
    from alembic import command
    from alembic.config import Config

    from memcat.server import migrations
    from memcat.server.database import Database
    from memcat.server.memory.bodies import Recall
    from memcat.server.memory.search import search
    from tests.support import servers

    url = f"sqlite:///{tmp_path}/server.db"
    if kind == "postgres":
        url = servers.shared(servers.postgres).database()
    old = Database(url)
    with old.write() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", migrations.__path__[0])
        command.upgrade(config, "memory_0001")
        connection.exec_driver_sql(
            "INSERT INTO memories (id, store, type, content, words, agent_id, user_id, source,"
            " metadata, authors, confidence, version, created) VALUES ('m', 's', 'semantic',"
            " 'getInvoiceTotal', 'getinvoicetotal', 'bot', 'u', '', '{\"a\": 1}', '[]', 1, 1, 1)"
        )
    old.close()

    new = Database.open(url)
    asked = Recall(agent_id="bot", query="invoices", user_id="u", filter={"a": 1})
    assert [found.id for found in search(new, "s", asked)] == ["m"]
    new.close()
