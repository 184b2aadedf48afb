"""Simulated laptops report to a server on Postgres, then each page of the console is timed.

    python -m benchmarks.fleet --laptops 5000 [--stores 50]

Each laptop has its own key. Over HTTP, as a real one does, it enrols, takes the holds, answers an
erasure and an access request, and reports. Exits with 1 if a report is lost, or if any load of a
page takes 300 ms.
"""

import argparse
import os
import random
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from urllib.parse import urlencode

import psycopg

from benchmarks.server import scratch_machine
from memcat.catalog.holds import Hold
from memcat.catalog.vault import KEY_BYTES, Vault
from memcat.fleet.envelope import ROUTES, laptop_id, sign_call
from memcat.fleet.messages import Context, Order, Report
from memcat.policy.decide import Identity
from memcat.server.fleet.desk import Desk
from tests.console.tab import Tab, words
from tests.fleet.simulated import about, answer_to, store
from tests.support import servers
from tests.support.plane import Plane

TARGET_MS = 300
AGENTS = ["claude-code"] * 4 + ["codex", "codex", "cursor", "cursor", "gemini-cli", "opencode"]
SCOPES = ["project"] * 8 + ["user", "pooled"]
CLIENTS = [[], [], ["acme"], ["acme"], ["globex"], ["initech"], ["acme", "globex"]]
FINDINGS = [("secret", "high"), ("cross-client", "medium"), ("exposure", "low")]


class KeysInMemory(Vault):
    def __init__(self, folder):
        super().__init__(folder)
        self._seed = os.urandom(KEY_BYTES)

    def _key(self, _name):
        return self._seed


class Laptop:
    def __init__(self, number, client, server_key, folder):
        self.number, self.vault = number, KeysInMemory(folder)
        self.id, self.about = laptop_id(self.vault.public_key), about(f"laptop-of-user{number}")
        self._client, self._server_key, self._counter = client, server_key, 0
        self.reported = None

    def call(self, action, body):
        self._counter += 1
        call = sign_call(self.vault, action, self._server_key, self._counter, body)
        return self._client.post(f"{ROUTES}/{action}", json=call).raise_for_status().json()["body"]

    def visit(self, count):
        self.call("enroll", self.about.plain())
        for order in self.call("sync", {})["orders"]:
            self.call("answer", self._answer(Order(**order)).plain())
        self._report(count)

    def _report(self, count):
        draw, home = random.Random(self.number), f"/home/user{self.number}"
        stores = [
            store(
                f"{agent}-{self.number:05x}{index:03x}",
                agent=agent,
                scope=draw.choice(SCOPES),
                clients=draw.choice(CLIENTS),
                location=f"{home}/.{agent}/projects/-home-user{self.number}-work-app{index}",
                projects=[f"{home}/work/app{index}"],
                bytes=draw.getrandbits(24),
                policy={"purpose": "Software development", "retention": {"transcript": "90d"}},
            )
            for index, agent in enumerate(draw.choices(AGENTS, k=count))
        ]
        findings = [
            {"id": f"f-{n}", "check": check, "rule": check, "severity": rank, "store": stores[0].id}
            for n, (check, rank) in enumerate(draw.choices(FINDINGS, k=5))
        ]
        self.call("report", Report(about=self.about, stores=stores, findings=findings).plain())
        self.reported = (count, sum(each.bytes for each in stores), len(findings))

    def _answer(self, order):
        """One laptop in five knows the person. Half of its passages are on the others too."""
        if self.number % 5:
            return answer_to(order, self.id, self.vault)
        invoices = [*range(5), *(f"{self.number}-{n}" for n in range(5))]
        texts = [f"{order.subjects[0]} asked about invoice {n}." for n in invoices]
        answer = answer_to(order, self.id, self.vault, texts)
        *_, namesake, possible, certain = answer.passages
        namesake.namesake, possible.certainty = True, "possible"
        address = f"z{self.number}@example.com"
        answer.context = Context(
            identifiers=[{"text": address, "kind": "email", "source": "suggested"}],
            snapshots={each.hits[0]: "a.md" for each in (possible, certain)},
        )
        return answer


def all_at_once(name, laptops, work, threads):
    started = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(work, laptops))
    seconds = time.perf_counter() - started
    print(f"{name}: {seconds:.0f} s, {len(laptops) / seconds:.0f} laptops a second", flush=True)


def stored_reports(url):
    query = """
        SELECT machine, count(*), sum(bytes),
               (SELECT count(*) FROM fleet_findings f WHERE f.machine = s.machine)
        FROM fleet_stores s JOIN fleet_store_facts USING (machine, id)
        WHERE machine LIKE 'laptop-%' GROUP BY machine"""
    with psycopg.connect(url) as database:
        return {machine: tuple(sums) for machine, *sums in database.execute(query)}


def settle(url):
    """A fleet does not enrol within minutes, so Postgres first does the upkeep that this left."""
    with psycopg.connect(url, autocommit=True) as database:
        database.execute("VACUUM ANALYZE")
        database.execute("CHECKPOINT")
    os.sync()


def inventory_pages(desk):
    stores = desk.stores()
    first, middle = stores["items"][0], stores["pages"] // 2
    group, hold = desk.findings(fold=True)["items"][0], desk.holds()["items"][0]["id"]
    finding = {name: group[name] for name in ("machine", "store", "check", "rule", "severity")}
    return {
        "overview": "",
        "stores": "/stores",
        "stores, middle page": f"/stores?page={middle}",
        "stores, three filters": "/stores?agent=codex&client=acme&scope=user",
        "stores, filtered, far in": f"/stores?scope=project&page={middle * 4 // 5}",
        "stores, several clients": "/stores?client=*",
        "stores, rare words": "/stores?text=user17+app3",
        "stores, no match": "/stores?text=nothing",
        "stores, common word": "/stores?text=work",
        "stores, common word, far in": f"/stores?text=work&page={middle}",
        "one store": f"/store?machine={first['machine']}&id={first['id']}",
        "machines": "/machines",
        "machines, search": "/machines?text=user4&page=3",
        "machines, with problems": "/machines?status=problems",
        "one machine": f"/machines/{first['machine']}",
        "findings": "/findings",
        "findings, filtered, last page": "/findings?check=exposure&page=999999",
        "one finding": f"/finding?{urlencode(finding)}",
        "holds": "/holds",
        "past holds": "/holds?past=true",
        "one hold": f"/holds/{hold}",
        "one hold, last page": f"/holds/{hold}?page=999999",
        "new hold": "/holds/new",
        "decision log": "/log",
        "decision log, refusals": "/log?outcome=refuse",
        "decision log, with routine": "/log?routine=true",
        "decision log, one officer": "/log?officer=olga",
        "decision log, one laptop": f"/log?laptop={first['machine']}",
        "decision log, one hold": f"/log?hold={hold}",
        "decision log, no match": "/log?hold=nothing&routine=true",
        "requests": "/requests",
        "requests, ended, search": "/requests?ended=1&text=erasure",
        "new request": "/requests/new",
    }


class Stopwatch:
    def __init__(self, tab, loads):
        self._tab, self._loads, self.slowest = tab, loads, 0

    def time(self, pages):
        for name, path in pages.items():
            taken = [self._load(path) for _ in range(self._loads)]
            self.slowest = max(self.slowest, *taken)
            print(f"{name:<32}{statistics.median(taken):>7.0f}{max(taken):>9.0f}", flush=True)

    def _load(self, path):
        started = time.perf_counter()
        self._tab.get(f"/console{path}", follow_redirects=False).raise_for_status()
        return (time.perf_counter() - started) * 1000


def open_request(desk, subject, kind="erasure"):
    return desk.create(kind, "gdpr", date.today().isoformat(), [subject])["id"]


def prepare(plane, desk):
    """Places the holds, and opens the two requests that every laptop answers."""
    for client in ("acme", "globex", "initech"):
        plane.backend.restrictions.put([Hold("client", "Case 7", client=client)])
    plane.memcat("hold", "release", desk.holds()["items"][0]["id"])
    return open_request(desk, "Zoë Müller"), open_request(desk, "Ivan Petrov", "access")


def time_requests(watch, desk, erasure, access):
    page, access_page = f"/requests/{erasure}", f"/requests/{access}"
    passage = desk.passages(access)["items"][0]["id"]
    watch.time(
        {
            "one request": page,
            "one request, last page": f"{page}?page=999999",
            "amend": f"{page}/amend",
            "passages": f"{page}/passages",
            "review": f"{page}/review",
            "review, last page": f"{page}/review?page=999999",
            "review, namesakes": f"{page}/review?group=undecided",
            "review, kept in a snapshot": f"{page}/review?group=conflicts",
            "review of an access request": f"{access_page}/review",
            "black out or restore": f"{access_page}/redact?passage={passage}&revision=999999",
            "close": f"{page}/steps/close",
        }
    )
    desk.review(erasure, keep=["undecided"], reason="A namesake")
    watch.time({"approve": f"{page}/approve"})
    desk.close(erasure, "The benchmark is over.")
    watch.time({"closed request": page})


def run(plane, size):
    desk, folder = Desk(plane.backend, Identity("olga", role="officer")), plane.memcat.home / "keys"
    requests = prepare(plane, desk)
    enrolling = plane.user("device-management", role="enroll")
    key = plane.backend.vault.public_key
    laptops = [Laptop(number, enrolling, key, folder) for number in range(size.laptops)]
    print(f"{size.laptops:,} laptops, {size.laptops * size.stores:,} stores")
    all_at_once("enrol, sync, report", laptops, lambda each: each.visit(size.stores), size.at_once)
    waiting = sum(desk.request(each)["progress"]["waiting"] for each in requests)
    for number in range(size.requests - len(requests)):
        open_request(desk, f"person{number}@example.com")

    settle(plane.database_url)

    with Tab(plane.url) as tab:
        tab.sign_in(plane.token("omar", role="officer"))
        watch = Stopwatch(tab, size.loads)
        print(f"\n{'page, in ms':<32}{'median':>7}{'slowest':>9}")
        watch.time(inventory_pages(desk))
        time_requests(watch, desk, *requests)
        shown = words(tab.get("/console"))

    return {
        "every report is stored as it was sent": stored_reports(plane.database_url)
        == {laptop.id: laptop.reported for laptop in laptops},
        "each has its decision in the ledger": len(plane.entries(action="report")) == size.laptops,
        "every answer is counted": not waiting,
        "the overview counts every laptop": f"Laptops {size.laptops:,} " in shown,
        "the ledger verifies": not plane.backend.ledger.verify(),
        f"every load took under {TARGET_MS} ms": watch.slowest < TARGET_MS,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--laptops", type=int, default=500)
    parser.add_argument("--stores", type=int, default=50, help="on each laptop")
    parser.add_argument("--requests", type=int, default=20, help="open ones, each to every laptop")
    parser.add_argument("--at-once", type=int, default=32, help="laptops that call at one time")
    parser.add_argument("--loads", type=int, default=5, help="of each page; the first counts too")
    size = parser.parse_args()
    if min(vars(size).values()) < 1:
        parser.error("Each number must be at least 1.")

    with (
        scratch_machine() as memcat,
        servers.postgres(durable=True) as postgres,
        Plane(memcat, postgres.database()) as plane,
    ):
        plane.start()
        checks = run(plane, size)
    print()
    for check, passed in checks.items():
        print(f"{check}: {'yes' if passed else 'NO'}")
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
