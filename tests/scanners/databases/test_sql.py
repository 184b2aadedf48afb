"""The sqlite and postgres connectors, with the real LangGraph."""

import pickle
from pathlib import Path

import pytest

from tests.scanners.databases.frameworks import langgraph, sql
from tests.support import needs, servers
from tests.support.traces import traces


def entry_for(where, **options):
    if isinstance(where, Path):
        return {"type": "sqlite", "path": str(where), **options}
    return {"type": "postgres", "url": where, **options}


@pytest.fixture
def url(app):
    url = servers.shared(servers.postgres).database()
    app.use(entry_for(url))
    return url


@pytest.fixture
def file(app, tmp_path):
    app.use(entry_for(tmp_path / "memory.db"))
    return tmp_path / "memory.db"


@pytest.fixture(params=["file", "url"])
def where(request):
    return request.getfixturevalue(request.param)


def left_on_disk(where, text):
    if isinstance(where, Path):
        return traces(where.parent, text)
    sql(where, "CHECKPOINT")
    folder = "'base/' || (SELECT oid FROM pg_database WHERE datname = current_database())"
    content = f"pg_read_binary_file({folder} || '/' || name, true)"
    query = f"SELECT name FROM pg_ls_dir({folder}) name WHERE position(%s in {content}) > 0"
    return sql(where, query, text.encode())


def test_the_persons_threads_go_and_other_peoples_lose_the_passage(app, where):
    with langgraph(where) as graph:
        graph.say("t1", "I am allergic to nuts.", user_id="u1", email="zoe.mueller@example.com")
        graph.say("t2", "I keep bees.", user_id="u1")
        graph.say("t3", "This is Zoë Müller. Hello again.")
        graph.say("t4", "Order more tea. Zoë Müller owes me money.", user_id="u10")
        graph.say("t5", "Nothing of note.", user_id="u10")
        graph.store.put(("memories", "u1"), "diet", {"text": "Allergic to nuts."})
        graph.store.put(("memories", "u10"), "zoe-mueller", {"text": "Has a dog."})
        graph.store.put(("memories", "u10"), "debts", {"text": "Chase Zoë Müller. Pay rent."})
        graph.store.put(("memories", "u10"), "drink", {"text": "Tea."})
    untouched = "SELECT * FROM checkpoints WHERE thread_id = 't5' ORDER BY checkpoint_id"
    before = sql(where, untouched)
    assert left_on_disk(where, "nuts")

    app.purge()

    assert [left_on_disk(where, text) for text in ("Müller", "nuts", "bees")] == [[], [], []]
    assert sql(where, untouched) == before
    assert sql(where, "SELECT key FROM store_vectors") == [("drink",)]
    with langgraph(where) as graph:
        assert [graph.messages(thread) for thread in ("t1", "t2", "t3")] == [[], [], []]
        graph.say("t4", "Still here.", user_id="u10")
        assert graph.messages("t4")[::2] == ["Order more tea. [erased]", "Still here."]
        kept = {"debts": {"text": "[erased] Pay rent."}, "drink": {"text": "Tea."}}
        assert graph.items("memories") == kept


def test_a_thread_with_a_longer_id_loses_only_the_passage(app, file):
    with langgraph(file) as graph:
        graph.say("chat:cust-44710", "Order more tea. Zoë Müller owes me money.", user_id="u10")

    app.purge("--subject", "cust-4471")

    with langgraph(file) as graph:
        assert graph.messages("chat:cust-44710")[0] == "Order more tea. [erased]"


def test_a_thread_expires_by_its_latest_checkpoint(app, where):
    with langgraph(where) as graph:
        for thread in ("old", "resumed"):
            graph.say(thread, "Hello.")
        # An id starts with its time, and this is years ago.
        sql(where, "UPDATE checkpoints SET checkpoint_id = '1e' || substr(checkpoint_id, 3)")
        sql(where, "DELETE FROM " + ("writes" if isinstance(where, Path) else "checkpoint_writes"))
        graph.say("resumed", "Back again.")
        for key in ("old", "new"):
            graph.store.put(("memories", "u1"), key, {"text": "Tea."})
    sql(where, "UPDATE store SET updated_at = '2020-01-01 00:00:00' WHERE key = 'old'")

    app("expire", "--older-than", "30d", "--yes")

    with langgraph(where) as graph:
        assert (graph.messages("old"), len(graph.messages("resumed"))) == ([], 4)
        assert list(graph.items("memories")) == ["new"]


def test_a_missing_extra_fails_its_store_and_the_others_finish(app, file, memcat, tmp_path):
    sql(file, "CREATE TABLE facts AS SELECT 'Ring Zoë Müller.' AS body")
    for module in ("psycopg", "temporalio", "boto3"):
        (tmp_path / f"{module}.py").write_text("raise ImportError")
    nowhere = f"127.0.0.1:{servers.free_ports(1)[0]}"
    entries = [
        entry_for(file),
        entry_for(f"postgresql://{nowhere}/db"),
        {"type": "temporal", "address": nowhere},
        {"type": "s3", "url": "s3://memory/", "endpoint_url": f"http://{nowhere}"},
    ]
    memcat.configure(stores=[{"name": entry["type"], **entry} for entry in entries])
    app.variables = {"PYTHONPATH": str(tmp_path)}

    receipt = app.purge(expect=3)
    assert [problem["code"] for problem in receipt["problems"]] == ["missing-extra"] * 3
    assert sql(file, "SELECT body FROM facts") == [("[erased]",)]
    app.variables = {}
    assert len(app.purge("--local")["skipped"]) == 3


def test_vectors_that_langgraphs_own_delete_left_are_found_and_removed(app, file):
    """https://github.com/langchain-ai/langgraph/issues/8757"""
    with langgraph(file) as graph:
        for user in ("user-1", "user-10"):
            graph.store.put(("memories", user), "diet", {"text": "No nuts."})
        graph.store.delete(("memories", "user-1"), "diet")
    assert len(sql(file, "SELECT * FROM store_vectors")) == 2

    (hit,) = app("find", "--id", "app=user-1")["hits"]
    assert hit["where"]["table"] == "store_vectors"
    app.purge("--id", "app=user-1")
    assert sql(file, "SELECT prefix FROM store_vectors") == [("memories.user-10",)]


def test_a_user_id_that_only_spells_the_name_needs_a_choice(app, file):
    with langgraph(file) as graph:
        graph.store.put(("memories", "zoe_mueller"), "diet", {"text": "No nuts."})
        graph.say("t1", "I keep bees.", user_id="zoe_mueller")

    assert {p["code"] for p in app.purge(expect=3)["problems"]} == {"needs-choice"}
    with langgraph(file) as graph:
        assert (len(graph.items("memories")), len(graph.messages("t1"))) == (1, 2)
    app.purge("--id", "app=zoe_mueller")
    assert traces(file.parent, "mueller", "nuts", "bees") == []


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_pickles_are_searched_but_never_loaded_and_ciphertext_is_reported(app, file, home):
    with langgraph(file) as graph:
        for thread in ("pickled", "sealed"):
            graph.say(thread, "Hello.", user_id="u10")
    change = "UPDATE writes SET type = %s, value = %s WHERE thread_id = %s"
    sql(file, change, "pickle", pickle.dumps([Touch(home / "ran"), "Zoë Müller"]), "pickled")
    sql(file, change, "msgpack+aes", bytes(range(64)), "sealed")

    assert [p["code"] for p in app.purge(expect=3)["problems"]] == ["encrypted"]
    assert sql(file, "SELECT DISTINCT thread_id FROM checkpoints") == [("sealed",)]
    assert not (home / "ran").exists()


def test_only_the_named_tables_are_touched(app, where):
    rows = "('cust-4471', 'No nuts.'), ('u2', 'Ring Zoë Müller. Buy tea.'), ('u2', 'Buy milk.')"
    for table in ('"100% notes"', "orders"):
        sql(where, f"CREATE TABLE {table} (who text, body text)")
        sql(where, f"INSERT INTO {table} VALUES {rows}")
    app.use(entry_for(where, tables=[{"name": "100% notes", "owner": "who"}]))

    receipt = app.purge("--id", "app=cust-4471")

    left = sql(where, 'SELECT body FROM "100% notes"')
    assert sorted(left) == [("Buy milk.",), ("[erased] Buy tea.",)]
    assert len(sql(where, "SELECT * FROM orders WHERE body LIKE 'Ring Zo%' OR who <> 'u2'")) == 2
    assert any("orders" in limit["reason"] for limit in receipt["limits"])

    app.use(entry_for(where, tables=["orders", "notse"]))
    assert "notse" in app("find", expect=3)["problems"][0]["reason"]


def test_a_sqlite_file_that_fits_no_framework_is_searched_throughout(app, file):
    sql(file, "CREATE TABLE facts AS SELECT 'Ring Zoë Müller. Buy tea.' AS body")
    app.purge()
    assert sql(file, "SELECT body FROM facts") == [("[erased] Buy tea.",)]


def test_postgres_columns_of_every_kind_follow_an_edit(app, url):
    sql(
        url,
        "CREATE SCHEMA crm; CREATE TABLE crm.notes (id int, body text, tags text[],"
        " shout text GENERATED ALWAYS AS (upper(body)) STORED, words tsvector)"
        " PARTITION BY LIST (id);"
        " CREATE TABLE crm.odd PARTITION OF crm.notes FOR VALUES IN (1, 3);"
        " CREATE TABLE crm.even PARTITION OF crm.notes DEFAULT;"
        " INSERT INTO crm.notes (id, body, tags) VALUES (1, 'Ring Zoë Müller. Buy tea.', NULL),"
        " (2, 'Keep.', '{a}'), (3, 'Tagged.', '{zoe.mueller@example.com}');"
        " UPDATE crm.notes SET words = to_tsvector(body)",
    )
    app.use(entry_for(url, tables=["crm.*"]))

    app.purge()
    assert sql(url, "SELECT id, shout, words FROM crm.notes ORDER BY id") == [
        (1, "[ERASED] BUY TEA.", ""),
        (2, "KEEP.", "'keep':1"),
    ]


def test_rows_that_postgres_hides_or_locks_are_never_called_clean(app, url):
    role = servers.fresh_name("role_")
    sql(
        url,
        f"CREATE ROLE {role} LOGIN PASSWORD 'dummy';"
        " CREATE TABLE hidden AS SELECT 'Zoë Müller' AS body; CREATE TABLE busy AS TABLE hidden;"
        f" GRANT ALL ON hidden, busy TO {role}; ALTER TABLE hidden ENABLE ROW LEVEL SECURITY",
    )
    entry = {"type": "postgres", "url_env": "URL", "tables": ["*"], "timeout_seconds": 0.2}
    app.use(entry, {"URL": url.replace("memcat@", f"{role}:dummy@")})

    with needs.need_module("psycopg").connect(url) as other:
        other.execute("SELECT * FROM busy FOR UPDATE")
        receipt = app.purge(expect=3)
    assert {problem["code"] for problem in receipt["problems"]} == {"refused", "in-use"}
    assert "not-rewritten" in {limit["code"] for limit in receipt["limits"]}


def test_a_table_that_could_not_be_rewritten_is_reported(app, url):
    sql(url, "CREATE TABLE notes AS SELECT 'Zoë Müller' AS body")
    app.use(entry_for(url, tables=["notes"], timeout_seconds=0.2))

    with needs.need_module("psycopg").connect(url) as reader:
        reader.execute("SELECT * FROM notes")
        (problem,) = app.purge(expect=3)["problems"]
    assert "VACUUM (FULL" in problem["next_step"]
    assert sql(url, "SELECT body FROM notes") == [("[erased]",)]


@pytest.mark.parametrize(
    ("change", "code"),
    [(("", ""), "no-tables"), (("memcat@", "memcat:hunter2@"), "misconfigured")],
)
def test_an_unusable_postgres_entry_says_why(app, url, change, code):
    app.use(entry_for(url.replace(*change)))
    found = app("find", expect=3)
    assert [problem["code"] for problem in found["problems"]] == [code]
    assert "hunter2" not in str(found)
