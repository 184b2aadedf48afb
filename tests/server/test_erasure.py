"""`find`, `purge`, `expire`, holds and `log` on what the server keeps."""

import time
from pathlib import Path

from memcat.records import Hint
from tests.server.test_memory import age
from tests.support.cli import Memcat
from tests.support.needs import need_module
from tests.support.plane import on_one_database
from tests.support.traces import traces

ZOE = ("--subject", "Zoë Müller", "--subject", "zoe.mueller@example.com")


def on_disk(plane, *words):
    """Traces in the database's own files; for Postgres, those of its tables and indexes."""
    if plane.kind == "sqlite":
        return traces(plane.memcat.data, *words)
    with plane.backend.database.read() as connection:
        connection.exec_driver_sql("CHECKPOINT")
        files = connection.exec_driver_sql(
            "SELECT current_setting('data_directory') || '/' || pg_relation_filepath(oid)"
            " FROM pg_class WHERE oid >= 16384 AND pg_relation_filepath(oid) IS NOT NULL"
        ).scalars()
        contents = {file: Path(file).read_bytes().lower() for file in files}
    return [file for file, data in contents.items() if any(w.encode() in data for w in words)]


def test_forget_merge_and_expire_leave_nothing_on_the_disk(team):
    kept = team.remember("The wombat stays.")
    forgotten, merged = team.remember("A xylophonist called."), team.remember("A zookeeper called.")
    team.remember("A quarryman called.", type="emotional")
    team.recall("called")
    assert on_disk(team.plane, "xylophonist")
    assert team.do("forget", ids=[forgotten])["stores"][0]["error"] is None
    assert on_disk(team.plane, "ylophon") == []
    team.do("merge", canonical=kept, duplicates=[merged])
    team.do("expire", policy={"type": "emotional"})
    assert on_disk(team.plane, "ookeep", "uarryman") == []
    assert team.recall("wombat") == ["The wombat stays."]


@on_one_database
def test_a_forget_whose_scrub_fails_says_so_until_one_succeeds(team):
    def run(statement):
        with team.plane.backend.database.write() as connection:
            connection.exec_driver_sql(statement)

    memory = team.remember("A glassblower called.")
    run("CREATE TRIGGER fault BEFORE DELETE ON scrubs BEGIN SELECT RAISE(FAIL, 'busy'); END")
    try:
        first, again = team.do("forget", ids=[memory]), team.do("forget", ids=[memory])
    finally:
        run("DROP TRIGGER fault")

    assert (first["forgotten_ids"], again["forgotten_ids"]) == ([memory], [])
    for reply in (first, again):
        assert "too busy to drop the bytes" in reply["stores"][0]["error"]
    assert team.ledger()[-1][:2] == ("forget", "pending")
    assert team.do("forget", ids=[memory])["stores"][0]["error"] is None
    assert on_disk(team.plane, "lassblow") == []


def test_a_purge_reaches_all_the_server_keeps_and_every_replica(own_team, tmp_path):
    team, plane, memcat = own_team, own_team.plane, own_team.plane.memcat
    team.remember("- Zoë Müller pays late.\n- Bob Stone pays early.\n")
    team.remember("Likes tea.", user_id="zoe.mueller@example.com")
    team.remember("Has two cats.", metadata={"entity_name": "Zoe_Mueller"})
    team.remember("Call was short.", metadata={"with": "Müller, Zoë"}, source="zoe-mueller.txt")
    team.do("forget", ids=["none"], reason="Zoë Müller asked")
    herself = plane.user("zoe.mueller@example.com", ["billing"])
    team.do("remember", client=herself, type="semantic", content="Audit is in May.")
    retired = {"agent_id": "a", "type": "semantic", "content": "Zoë Müller is on payroll."}
    plane.user("ada", role="admin").post("/v1/stores/billing-other/remember", json=retired)
    memcat.config.write_text(memcat.config.read_text().replace("billing-other", "renamed"))

    found = {hit["store"] for hit in memcat.json("find", *ZOE)["hits"]}
    assert found == {"billing", "billing-other", "memcat-server"}

    elsewhere = Memcat(tmp_path)  # a machine that shares only the database with the server
    database = {"MEMCAT_DATABASE_URL": plane.database_url}
    elsewhere("purge", *ZOE, "--suppress", "--yes", env=database)
    assert on_disk(plane, "müller", "muller", "mueller") == []
    assert team.recall() == ["Audit is in May.", "Call was short.", "- Bob Stone pays early.\n"]
    assert team.post("recall", herself, query="x").status_code == 401

    for body in ({"content": "ZOE MUELLER is back."}, {"user_id": "zoe.mueller@example.com"}):
        again = team.post("remember", **{"type": "semantic", "content": "Hello.", **body})
        assert again.json()["error"]["rule"] == "erased-person"
    assert "erased-person" in {e["rule"] for e in memcat.json("log", "--verify")["entries"]}

    with plane.backend.database.write() as connection:
        connection.exec_driver_sql("UPDATE ledger SET outcome = 'permit' WHERE outcome = 'refuse'")
    memcat("log", "--verify", expect=1)


def test_holds_bind_the_server_wherever_they_are_made(team, memcat):
    elsewhere = {"MEMCAT_DATABASE_URL": team.plane.database_url}
    held, free = (
        team.remember("Ines Varga disputes invoice 7."),
        team.remember("Invoice 8 is paid."),
    )
    hold = ("hold", "add", "--reason", "dispute")
    memcat(*hold, "--subject", "Ines Varga", env=elsewhere)
    assert team.post("forget", ids=[held]).json()["error"]["rule"] == "held"
    assert team.post("merge", canonical=free, duplicates=[held]).status_code == 403
    reply = team.do("forget", ids=[held, free])
    assert reply["forgotten_ids"] == [free]
    assert "hold" in reply["stores"][0]["error"]
    team.remember("Invoice 9 is paid.")
    assert team.do("expire", policy={"type": "semantic"})["held_count"] == 1

    team.plane.memcat(*hold, "--client", "acme")
    assert team.post("forget", ids=[team.remember("Still writable.")]).status_code == 403
    for each in team.plane.backend.restrictions.read().holds:
        memcat("hold", "release", each.id, env=elsewhere)
    assert team.plane.memcat.json("hold", "list")["holds"] == []
    assert team.do("forget", ids=[held])["forgotten_ids"] == [held]


def test_retention_is_offered_old_memories_and_none_of_the_audit_trail(team):
    from memcat.server.discovery import server_sources

    old = team.remember("Old news.")
    age(team, old, 40)
    team.remember("Fresh news.")
    sources = {
        s.store.id: s for s in server_sources({"MEMCAT_DATA_DIR": str(team.plane.memcat.data)})
    }
    a_month = Hint(before=time.time() - 30 * 86400)
    assert [record.where["id"] for record in sources[team.name].rows(a_month)] == [old]
    assert list(sources["memcat-server"].rows(a_month)) == []


def test_expire_applies_the_stores_retention(team):
    age(team, team.remember("A harpsichord was tuned."), 40)
    team.remember("A clavichord is due.")
    team.configure(retention="30d")

    assert team.plane.memcat.json("expire", "--yes")["status"] == "complete"
    assert not on_disk(team.plane, "arpsichord")
    assert team.plane.memcat.json("find", "--subject", "clavichord")["hits"]


def test_a_memory_past_its_own_expiry_is_erased(team):
    team.remember("A harpsichord is due.", expires_at=1)
    replica, deadline = team.plane.start(), time.monotonic() + 60  # upkeep runs at the start
    while on_disk(team.plane, "arpsichord"):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    replica.stop()


def test_a_team_store_out_of_reach_is_never_called_clean(memcat):
    need_module("sqlalchemy")
    memcat.configure(stores=[{"name": "billing", "type": "team"}])
    assert [store["id"] for store in memcat.json("scan")["stores"]] == ["billing"]
    assert memcat.json("purge", *ZOE, "--yes", expect=3)["status"] == "incomplete"
    mistyped = {"MEMCAT_DATABASE_URL": f"sqlite:///{memcat.home}/typo.db"}
    assert "No memcat server has used" in memcat("find", *ZOE, env=mistyped, expect=3).text
    assert not (memcat.home / "typo.db").exists()
