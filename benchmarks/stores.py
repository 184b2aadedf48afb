"""The peak memory of `memcat find` in each kind of store, beside what its library needs.

    python -m benchmarks.stores [--rows 100000] [STORE ...]

Rows have 1 kB of text, and one in a hundred names the person. The real Chroma, LanceDB and Redis
write theirs. Session rows and Strands's files are written directly, in the SDKs' layouts. A
library's need is the peak of a process that imports it and opens the store, and does no more.
"""

import argparse
import json
import sqlite3
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg

from benchmarks.remote import EVERY, NAME, find, run_python
from tests.scanners.databases import vector_stores
from tests.support import servers

BATCH = 5000
# It refers to nobody. Otherwise each turn after a mention would be a possible hit.
FILLER = "Another invoice was paid in full, and the parcel left on time again. " * 15
MESSAGES = "CREATE TABLE agent_messages (id int PRIMARY KEY, session_id text, message_data text)"


def batches(rows):
    """Of each row's number, user and text."""
    for start in range(0, rows, BATCH):
        yield [
            (n, f"user-{n // 50}", f"Ticket {n}. {FILLER}" + f"Ask {NAME}." * (n % EVERY == 0))
            for n in range(start, min(start + BATCH, rows))
        ]


def messages(rows):
    for batch in batches(rows):
        for number, user, text in batch:
            yield number, user, json.dumps({"role": "user", "content": text})


# Each of these fills a store. It yields the store's entry, and the code that opens it.


@contextmanager
def chroma(folder, rows):
    with vector_stores.chroma(folder) as client:
        quick = {"hnsw": {"ef_construction": 16}}
        notes = client.create_collection("notes", configuration=quick, embedding_function=None)
        for batch in batches(rows):
            numbers, users, texts = zip(*batch, strict=True)
            vectors = list(map(vector_stores.vector_of, texts))
            owners = [{"user_id": user} for user in users]
            notes.add(list(map(str, numbers)), vectors, owners, list(texts))
    yield {"type": "chroma", "path": str(folder)}, "import sqlite3"  # memcat loads no library


@contextmanager
def lancedb(folder, rows):
    """One row of each file is deleted, so every file is read again for what it still has."""
    database = vector_stores.lancedb(folder)
    for number, batch in enumerate(batches(rows)):
        new = [row for _, user, text in batch for row in vector_stores.lance_rows(user, text)]
        new += vector_stores.lance_rows("left", "Closed their account.")
        if number:
            database.open_table("notes").add(new)
        else:
            database.create_table("notes", new)
    database.open_table("notes").delete("user_id = 'left'")
    opening = f"import lance; lance.dataset({str(folder / 'notes.lance')!r}).count_rows()"
    yield {"type": "lancedb", "path": str(folder)}, opening


@contextmanager
def redis(folder, rows):
    """A hash for each row. The append-only file and the snapshot are searched too."""
    with servers.redis("--save", "", "--auto-aof-rewrite-percentage", 0) as server:
        for batch in batches(rows):
            pipe = server.client().pipeline(transaction=False)
            for number, user, text in batch:
                pipe.hset(f"memory:{number}", mapping={"user_id": user, "text": text})
            pipe.execute()
        server.client(socket_timeout=None).save()
        opening = f"import redis; redis.Redis.from_url({server.url!r}).ping()"
        yield {"type": "redis", "url": server.url}, opening


@contextmanager
def sqlite(folder, rows):
    with closing(sqlite3.connect(folder / "sessions.db")) as connection, connection:
        connection.execute(MESSAGES)
        connection.executemany("INSERT INTO agent_messages VALUES (?, ?, ?)", messages(rows))
    yield {"type": "sqlite", "path": str(folder / "sessions.db")}, "import sqlite3"


@contextmanager
def postgres(folder, rows):
    with servers.postgres() as server:
        with psycopg.connect(url := server.database()) as connection:
            connection.execute(MESSAGES)
            with connection.cursor().copy("COPY agent_messages FROM STDIN") as copy:
                for row in messages(rows):
                    copy.write_row(row)
        yield {"type": "postgres", "url": url}, f"import psycopg; psycopg.connect({url!r}).close()"


@contextmanager
def strands(folder, rows):
    for number, user, message in messages(rows):
        own = folder / f"sessions/session_{user}/agents/agent_default/messages"
        own.mkdir(parents=True, exist_ok=True)
        (own / f"message_{number}.json").write_text(f'{{"message": {message}}}')
    yield {"type": "strands", "path": str(folder)}, "pass"


STORES = {each.__name__: each for each in (chroma, lancedb, redis, sqlite, postgres, strands)}


def measure(name, rows):
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "store")).mkdir()
        elsewhere = dict.fromkeys(("MEMCAT_SYSTEM_DIR", "MEMCAT_MACHINE_DIR"), scratch)
        with STORES[name](folder, rows) as (entry, opening):
            seconds, peak = find(entry, len(range(0, rows, EVERY)), elsewhere)
            _, library = run_python(["-c", opening], servers.environment(scratch), scratch)
    figures = f"{seconds:8.1f} s{peak:7.0f} MiB{library:7.0f} MiB{peak - library:7.0f} MiB"
    print(f"{name:<10}{figures}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("stores", nargs="*", metavar="STORE", help=", ".join(STORES))
    parser.add_argument("--rows", type=int, default=100_000)
    arguments = parser.parse_args()
    if unknown := set(arguments.stores) - set(STORES):
        parser.error(f"no such store: {', '.join(sorted(unknown))}")
    print(f"{'Store':<10}{'Time':>10}{'Peak':>11}{'Library':>11}{'Beyond':>11}")
    for each in arguments.stores or STORES:
        measure(each, arguments.rows)
