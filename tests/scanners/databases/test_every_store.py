"""One purge, with one receipt, over a laptop and the stores of all the real SDKs and libraries."""

import json
import os
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.scanners import homes
from tests.scanners.databases import vector_stores
from tests.scanners.databases.conftest import ZOE
from tests.scanners.databases.frameworks import sql
from tests.support import needs, servers
from tests.support.traces import needles_in, traces

HER, BOB = "cust-4471", "cust-44710"
CHATS = {
    HER: ["I am allergic to walnuts.", "My daughter starts kindergarten."],
    BOB: ["The printer jams. Zoë Müller has diabetes.", "I like marmalade."],
}
ERASED = ("walnuts", "kindergarten", "diabetes", "Müller")
SQL_SDKS = ("openai_agents", "adk", "agno", "llama_index")
QUIET = {
    "AWS_DEFAULT_REGION": "us-east-1",
    "AGNO_TELEMETRY": "false",
    "ANONYMIZED_TELEMETRY": "False",
    "CREWAI_DISABLE_TELEMETRY": "true",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "OTEL_SDK_DISABLED": "true",
    "NODE_PATH": str(needs.TOOLS / "sdks/n8n/node_modules"),
}


@contextmanager
def application(program, script, places, folder):
    """It starts once, as the SDKs take long to import. Yields a function that reads its answer."""
    command = [program, Path(__file__).parent / "applications" / script]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, env=os.environ | QUIET, text=True, **pipes) as app:

        def read(again=False):
            if again:
                print(file=app.stdin, flush=True)
            return json.loads(app.stdout.readline())

        print(json.dumps([places, CHATS]), file=app.stdin, flush=True)
        try:
            yield read
        finally:
            app.kill()


def write_vectors(folder):
    with vector_stores.chroma(folder / "chroma") as client:
        for user, texts in CHATS.items():
            vector_stores.remember(vector_stores.collection(client, indexed_every=2), user, *texts)
    rows = [row for user, texts in CHATS.items() for row in vector_stores.lance_rows(user, *texts)]
    vector_stores.lancedb(folder / "lance").create_table("notes", rows)


def search_vectors(folder):
    with vector_stores.chroma(folder / "chroma") as client:
        found = vector_stores.nearest(vector_stores.collection(client), "I like marmalade.", 9)
    table = vector_stores.lancedb(folder / "lance").open_table("notes")
    rows = table.search(vector_stores.vector_of("I like marmalade.")).to_list()
    return found + [row["text"] for row in rows]


def test_one_purge_covers_a_laptop_and_every_store(memcat, home, tmp_path, subtests):
    if not (needs.TOOLS / "sdks/installed").exists():
        needs.missing("the SDKs from .ci/install-sdks")
    data, project = tmp_path / "data", tmp_path / "helpdesk"
    data.mkdir()
    project.mkdir()
    with ExitStack() as stack:
        redis = stack.enter_context(servers.redis())
        postgres = servers.shared(servers.postgres).database()
        places = {f"{sdk}-sqlite": (sdk, str(data / f"{sdk}.db")) for sdk in SQL_SDKS}
        places["adk-local"] = ("adk_local", str(data / "session.db"))
        entries = {name: {"type": "sqlite", "path": path} for name, (_, path) in places.items()}
        places |= {f"{sdk}-postgres": (sdk, postgres) for sdk in SQL_SDKS}
        places["redis"] = ("openai_agents", redis.url)
        places["strands"] = ("strands", str(home / ".strands"))
        applications = [
            stack.enter_context(application(*each, project))
            for each in (
                (needs.TOOLS / "sdks/python/bin/python", "sdks.py", places),
                (needs.TOOLS / "sdks/crewai/bin/python", "crew.py", None),
                (needs.need_program("node"), "n8n.cjs", postgres),
            )
        ]
        write_vectors(data)
        homes.write(home / ".claude/CLAUDE.md", "- Zoë Müller has diabetes.\n- Use tabs.\n")
        homes.write(home / ".codex/history.jsonl", homes.lines({"text": CHATS[BOB][0]}))
        before = {name: users for read in applications for name, users in read().items()}
        entries |= {
            "postgres": {"type": "postgres", "url": postgres},
            "redis": {"type": "redis", "url": redis.url},
            "chroma": {"type": "chroma", "path": str(data / "chroma")},
            "lance": {"type": "lancedb", "path": str(data / "lance")},
        }
        memcat.configure(stores=[{"name": name, **entry} for name, entry in entries.items()])
        # CrewAI and Strands have no entry: they are found in their default folders.
        found = [s["id"] for s in memcat.json("scan", "--local")["stores"] if not s["name"]]
        ids = [word for store in (*entries, *found) for word in ("--id", f"{store}={HER}")]

        receipt = memcat.json("purge", *ZOE, *ids, "--yes")

        assert receipt["status"] == "complete"
        assert {store["agent"] for store in receipt["stores"] if store["outcome"] == "erased"} == {
            *("claude-code", "codex", "sqlite", "postgres", "redis"),
            *("chroma", "lancedb", "crewai", "strands"),
        }
        assert needles_in(json.dumps(receipt), *ERASED) == []
        with subtests.test("no file has the text"):
            for folder in (home, data, redis.folder):
                assert traces(folder, *ERASED) == []
            for text in (*CHATS[HER], CHATS[BOB][0]):
                assert vector_stores.holding_vector(data, text) == []
        with subtests.test("no table in Postgres has the text"):
            query = "SELECT database_to_xml(true, false, '')::text"
            dump = sql(postgres, query)[0][0]
            assert needles_in(dump, "marmalade", *ERASED) == ["marmalade"]
        with subtests.test("the bystander's searches still work"):
            assert search_vectors(data) == ["I like marmalade."] * 2
            assert redis.client().ttl(f"agents:session:support-{BOB}:messages") > 0
            assert (home / ".claude/CLAUDE.md").read_text() == "- Use tabs.\n"
        after = {name: users for read in applications for name, users in read(True).items()}
        assert after.keys() == {*places, "crewai", "n8n"}
        for name, users in after.items():
            with subtests.test(f"{name} reads the bystander's chat, and nothing of hers"):
                assert {user: set(texts) for user, texts in before[name].items()} == {
                    user: set(texts) for user, texts in CHATS.items()
                }
                assert users[HER] == []
                assert set(users[BOB]) == {"The printer jams. [erased]", "I like marmalade."}
