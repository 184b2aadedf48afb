"""The session tables of agent SDKs, on both databases."""

import json
import pickle
import sqlite3
from contextlib import closing

import pytest

from tests.support import needs, servers

MENTION = json.dumps({"content": "The printer jams. Zoë Müller has diabetes."})
PRIVATE = json.dumps({"content": "Allergic to nuts."})
OTHERS = json.dumps({"content": "Likes jam."})
CASCADE = "ON DELETE CASCADE"
ZOE, BOB = "cust-4471", "cust-9"

# Each table's definition, and a row of it for a user, a session and a text.
TABLES = {
    "agent_sessions": ("session_id PRIMARY KEY, created_at, updated_at", "{s}|1|1"),
    "agent_messages": (
        f"id PRIMARY KEY, session_id REFERENCES agent_sessions {CASCADE}, message_data",
        "{s}|{s}|{t}",
    ),
    "sessions": ("app_name, user_id, id PRIMARY KEY, state, update_time", "a|{u}|{n}|{t}|1"),
    "events": (
        f"id PRIMARY KEY, app_name, user_id, session_id REFERENCES sessions {CASCADE},"
        " invocation_id, timestamp, event_data",
        "{n}|a|{u}|{n}|i|1|{t}",
    ),
    "user_states": ("app_name, user_id, state, update_time", "a{n}|{u}|{t}|1"),
    "agno_memories": ("memory_id PRIMARY KEY, memory, user_id, topics", "{n}|{t}|{u}|[]"),
    "agno_traces": (
        "trace_id PRIMARY KEY, run_id, session_id, user_id, duration_ms",
        "{n}|r|{n}|{u}|1",
    ),
    "agno_spans": (
        f"span_id PRIMARY KEY, trace_id REFERENCES agno_traces {CASCADE}, span_kind, attributes,"
        " duration_ms",
        "{n}|{n}|k|{t}|1",
    ),
    "agno_approvals": ("id PRIMARY KEY, user_id, tool_args", "{n}|{u}|{t}"),
    "chat_memory": (
        "id PRIMARY KEY, key, timestamp, role, status, data",
        "{n}|{s}|1700000000000000000|user|archived|{t}",
    ),
    "n8n_chat_histories": ("id PRIMARY KEY, session_id, message", "{n}|{s}|{t}"),
}


class Sessions:
    def __init__(self, kind, folder):
        if kind == "sqlite":
            self.entry = {"type": kind, "path": str(folder / "sessions.db")}
            self.connection = sqlite3.connect(self.entry["path"], isolation_level=None)
        else:
            self.entry = {"type": kind, "url": servers.shared(servers.postgres).database()}
            psycopg = needs.need_module("psycopg")
            self.connection = psycopg.connect(self.entry["url"], autocommit=True)
        self.mark, self.blob = ("?", "BLOB") if kind == "sqlite" else ("%s", "bytea")

    def insert(self, table, *cells):
        marks = ", ".join([self.mark] * len(cells))
        self.connection.execute(f"INSERT INTO {table} VALUES ({marks})", cells)

    def fill(self, *rows):
        for table, (columns, row) in TABLES.items():
            parts = (column.partition(" ") for column in columns.split(", "))
            typed = ", ".join(f'"{name}" text {rest}' for name, _, rest in parts)
            self.connection.execute(f"CREATE TABLE {table} ({typed})")
            for n, (user, text) in enumerate(rows):
                self.insert(table, *row.format(n=n, u=user, s=f"{user}:{n}", t=text).split("|"))

    def rows(self, table):
        return self.connection.execute(f"SELECT * FROM {table}").fetchall()

    def close(self):
        self.connection.close()


@pytest.fixture(params=["sqlite", "postgres"])
def sessions(request, app, tmp_path):
    with closing(Sessions(request.param, tmp_path)) as sessions:
        app.use(sessions.entry)
        yield sessions


def test_their_rows_go_and_other_peoples_lose_the_mention(app, sessions):
    sessions.fill((ZOE, PRIVATE), (BOB, MENTION), (BOB, OTHERS))

    app.purge("--id", f"app={ZOE}")

    for table, (_, row) in TABLES.items():
        left = sessions.rows(table)
        assert len(left) == 2, table
        assert not any(word in str(left) for word in (ZOE, "nuts", "ller", "diabetes")), table
        if "{t}" in row:
            assert "The printer jams." in str(left) and "Likes jam." in str(left), table


def test_a_held_message_does_not_go_with_its_session(app, sessions):
    sessions.fill((ZOE, PRIVATE))
    sessions.insert("events", "e", "a", ZOE, "0", "i", "1", '{"content": "Sues Carla Diaz."}')
    app.memcat("hold", "add", "--subject", "Carla Diaz", "--reason", "Lawsuit")

    app.purge("--id", f"app={ZOE}", expect=3)

    assert "Sues Carla Diaz." in str(sessions.rows("events"))
    assert len(sessions.rows("sessions")) == 1
    assert sessions.rows("user_states") == []


def test_an_event_with_a_mention_in_its_pickle_goes_whole(app, sessions):
    columns = ("id", "app_name", "user_id", "session_id", "invocation_id", "timestamp")
    typed = ", ".join(f'"{column}" text' for column in columns)
    sessions.connection.execute(f"CREATE TABLE events ({typed}, actions {sessions.blob})")
    for name in ("Zoë Müller", "Bob Stone"):
        sessions.insert("events", name[0], "a", BOB, "s", "i", "1", pickle.dumps({"to": name}))

    app.purge()

    assert [pickle.loads(row[-1]) for row in sessions.rows("events")] == [{"to": "Bob Stone"}]


def test_a_sqlite_file_with_only_adks_tables_is_searched_throughout(app, tmp_path):
    with closing(Sessions("sqlite", tmp_path)) as sessions:
        app.use(sessions.entry)
        sessions.connection.execute(
            "CREATE TABLE user_states (app_name, user_id, state, update_time)"
        )
        sessions.connection.execute("CREATE TABLE notes (body)")
        sessions.insert("notes", MENTION)

        app.purge()

        assert "ller" not in str(sessions.rows("notes"))
