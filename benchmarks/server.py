"""Many clients write to two replicas on Postgres, and one replica is killed half way.

    python -m benchmarks.server [--clients 1000] [--writes 20]

The same notes are also inserted straight into that Postgres, a commit each, by the same number
of clients over a pool of connections. Exits with 1 if a write is lost or doubled.
"""

import argparse
import asyncio
import json
import os
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import psycopg
import uvloop

from memcat.server.serving import allow_many_connections
from tests.support import servers
from tests.support.cli import Memcat
from tests.support.plane import Plane

POOL = 20  # what two replicas may open between them


def note(client, number):
    return (
        f"Account {client} wants invoice {number} sent as a PDF on the first Monday of the month."
    )


class Connection:
    """Just enough HTTP/1.1. A full client would take the processor from the servers."""

    def __init__(self, url, token):
        self.address, self.token, self.streams = urlsplit(url), token, None

    async def remember(self, content, key):
        if not self.streams:
            self.streams = await asyncio.open_connection(self.address.hostname, self.address.port)
        reader, writer = self.streams
        body = json.dumps({"agent_id": "benchmark", "type": "semantic", "content": content})
        writer.write(
            f"POST /v1/stores/bench/remember HTTP/1.1\r\nHost: {self.address.netloc}\r\n"
            f"Authorization: Bearer {self.token}\r\nIdempotency-Key: {key}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        reply = await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
        if not head.startswith(b"http/1.1 200"):
            raise RuntimeError(f"The server answered {reply.decode()}")
        return json.loads(reply)["id"], b"idempotent-replayed" in head


async def through_memcat(plane, tokens, writes):
    acknowledged, latencies, events = {}, [], Counter()
    doomed, survivor = plane.replicas

    async def client(index, token):
        connection = Connection(plane.replicas[index % 2].url, token)
        for number in range(writes):
            content, started = note(index, number), time.perf_counter()
            try:
                memory_id, replayed = await connection.remember(content, number)
            except (OSError, asyncio.IncompleteReadError):
                events["retried"] += 1
                connection = Connection(survivor.url, token)
                memory_id, replayed = await connection.remember(content, number)
            latencies.append(time.perf_counter() - started)
            acknowledged[memory_id] = content
            events["replayed"] += replayed
            if len(latencies) == len(tokens) * writes // 2:
                events["cpu"] = cpu_seconds(doomed.process.pid)
                doomed.process.send_signal(signal.SIGKILL)

    before = sum(cpu_seconds(replica.process.pid) for replica in plane.replicas)
    await asyncio.gather(*(client(index, token) for index, token in enumerate(tokens)))
    events["cpu"] += cpu_seconds(survivor.process.pid) - before
    return acknowledged, latencies, events


async def plain_inserts(url, clients, writes):
    pool, latencies = asyncio.Queue(), []
    for _ in range(POOL):
        pool.put_nowait(await psycopg.AsyncConnection.connect(url, autocommit=True))
    turns = asyncio.Semaphore(POOL)  # first come, first served

    async def client(index):
        for number in range(writes):
            started = time.perf_counter()
            async with turns:
                connection = pool.get_nowait()
                await connection.execute(
                    "INSERT INTO plain (content) VALUES (%s)", [note(index, number)]
                )
                pool.put_nowait(connection)
            latencies.append(time.perf_counter() - started)

    await asyncio.gather(*map(client, range(clients)))
    while not pool.empty():
        await pool.get_nowait().close()
    return latencies


def cpu_seconds(pid):
    return sum(psutil.Process(pid).cpu_times()[:2])


def timed(work):
    started = time.perf_counter()
    return uvloop.run(work), time.perf_counter() - started


def report(name, latencies, seconds):
    latencies.sort()
    p50, p99 = (latencies[int(len(latencies) * share)] * 1000 for share in (0.5, 0.99))
    rate = len(latencies) / seconds
    print(f"{name:<14}{rate:>7.0f} writes/s   p50 {p50:>6.0f} ms   p99 {p99:>6.0f} ms")
    return rate


@contextmanager
def scratch_machine():
    with tempfile.TemporaryDirectory(prefix="memcat-benchmark-") as home:
        os.environ.clear()
        os.environ.update(PATH=os.defpath, HOME=home, TMPDIR=home, LANG="C.UTF-8")
        yield Memcat(Path(home))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--clients", type=int, default=1000)
    parser.add_argument("--writes", type=int, default=20, help="for each client")
    size = parser.parse_args()
    allow_many_connections()

    with scratch_machine() as memcat, servers.postgres(durable=True) as postgres:
        url = postgres.database()
        memcat.configure(
            stores=[{"name": "bench", "type": "team"}],
            policies=[{"match": {"store": "bench"}, "writers": ["team:bench"]}],
        )
        with Plane(memcat, url) as plane, psycopg.connect(url, autocommit=True) as database:
            database.execute("CREATE TABLE plain (id bigserial PRIMARY KEY, content text)")
            tokens = [plane.token(f"user-{index}", ["bench"]) for index in range(size.clients)]
            for _ in range(2):
                plane.client(replica=plane.start()).get("/readyz").raise_for_status()

            fsync = database.execute("SHOW fsync").fetchone()[0]
            print(f"{size.clients} clients, {size.writes} writes each, fsync {fsync}")
            plain = report("plain inserts", *timed(plain_inserts(url, size.clients, size.writes)))
            result, seconds = timed(through_memcat(plane, tokens, size.writes))
            acknowledged, latencies, events = result
            rate = report("memcat", latencies, seconds)
            cost = events["cpu"] / len(latencies) * 1e6
            print(f"ratio {rate / plain:.2f}; the replicas' CPU time is {cost:.0f} µs a write")
            print(f"{events['retried']} retried, of which {events['replayed']} were stored already")

            stored = database.execute("SELECT id, content, authors FROM memories").fetchall()
            cleared = {entry.ref for entry in plane.entries(action="remember", outcome="permit")}
            checks = {
                "each write is there exactly once": len(stored) == size.clients * size.writes
                and {memory_id: content for memory_id, content, _ in stored} == acknowledged,
                "each has its decision in the ledger": all(
                    json.loads(authors)[0]["ref"] in cleared for _, _, authors in stored
                ),
                "the ledger verifies": not plane.backend.ledger.verify(),
            }
    for check, passed in checks.items():
        print(f"{check}: {'yes' if passed else 'NO'}")
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
