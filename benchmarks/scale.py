"""Times commands on a laptop with many projects, many files or a long ledger, and checks them.

python benchmarks/scale.py [--size 1] [--runs 1] [--only PART...] [--against MEMCAT] [--folder DIR]

Each part runs at a tenth of its size and then whole. With `--against`, another memcat takes turns
on the same home, with a data folder of its own. Linux and macOS only.
"""

import argparse
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from projects import CLIENT, SECRET, UNRELATED, Laptop
from search import MEASURE, Run, show

from memcat.catalog.chain import GENESIS, Entry

PROJECTS, FILES, ENTRIES = 2_000, 200_000, 1_000_000
# Runs the command, and fails it as soon as it lists or opens anything in the unrelated folder.
WATCHED = f"""
import runpy, sys
def watch(event, arguments):
    if event in ("open", "os.listdir", "os.scandir") and "/{UNRELATED}" in str(arguments[0]):
        raise SystemExit(f"scan crawled into {{arguments[0]}}")
sys.addaudithook(watch)
runpy.run_module("memcat", run_name="__main__")
"""


@dataclass(frozen=True)
class Memcat:
    name: str
    command: tuple[str, ...]


THIS = Memcat("this", (sys.executable, "-m", "memcat"))
# Runs a command of one memcat, checks its result, and gives what it cost.
Case = Callable[[Memcat], Run]


class Bench:
    def __init__(self, root: Path, size: float, runs: int, other: Memcat | None) -> None:
        self.root, self.size, self.runs = root, size, runs
        self.memcats = [THIS, other] if other else [THIS]
        self.home = root / "home"
        self._start_up: dict[tuple[str, Memcat], float] = {}  # CPU seconds, by case
        self._before: dict[str, Run] = {}

    def build(self, projects: int, conversations: int) -> Laptop:
        """Each run of each memcat has a person of its own to purge."""
        shutil.rmtree(self.root)
        (self.root / "tmp").mkdir(parents=True)
        laptop = Laptop(self.home, projects, conversations, self.runs * len(self.memcats))
        os.sync()
        return laptop

    def data_folder(self, memcat: Memcat) -> Path:
        return self.root / f"data-{memcat.name}"

    def run(self, memcat: Memcat, *arguments: str, exit_code: int = 0) -> Run:
        variables = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "HOME": str(self.home)}
        variables["TMPDIR"] = variables["MEMCAT_MACHINE_DIR"] = str(self.root / "tmp")
        variables["MEMCAT_CONFIG"] = str(self.home / "policy.yaml")
        variables["MEMCAT_DATA_DIR"] = str(self.data_folder(memcat))
        report, output = self.root / "report", self.root / "output"
        command = [sys.executable, "-S", "-c", MEASURE, str(report), *memcat.command, *arguments]
        with output.open("wb") as out:
            done = subprocess.run(command, env=variables, stdout=out, cwd=self.root / "tmp")
        require(done.returncode == exit_code, f"{arguments[0]} exits with {done.returncode}")
        seconds, cpu_seconds, peak = map(float, report.read_text().split())
        megabytes = peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
        return Run(seconds, cpu_seconds, megabytes, output)

    def best(self, case: Case) -> dict[Memcat, Run]:
        """In turns, so that a slow spell of the machine falls on both."""
        rounds = [{memcat: case(memcat) for memcat in self.memcats} for _ in range(self.runs)]
        return {
            memcat: min((each[memcat] for each in rounds), key=lambda run: run.cpu_seconds)
            for memcat in self.memcats
        }

    def note_start_up(self, label: str, case: Case) -> None:
        for memcat, run in self.best(case).items():
            self._start_up[label, memcat] = run.cpu_seconds

    def measure(self, label: str, case: Case) -> None:
        runs = self.best(case)
        net = {m: run.cpu_seconds - self._start_up.get((label, m), 0) for m, run in runs.items()}
        show(label, runs[THIS])
        if before := self._before.get(label):
            growth = runs[THIS].cpu_seconds / before.cpu_seconds
            print(f"    {growth:.1f} times the CPU time of the smaller size")
        self._before[label] = runs[THIS]
        for other in self.memcats[1:]:
            show(f"  {other.name}", runs[other])
            ratio = f"    {runs[THIS].cpu_seconds / runs[other].cpu_seconds:.2f} of its CPU time"
            if (label, other) in self._start_up and min(net.values()) > 0:
                ratio += f", {net[THIS] / net[other]:.2f} with start-up apart"
            print(ratio)

    def measure_sizes(self, cases: "Cases", *sizes: tuple[int, int]) -> None:
        """The sizes are numbers of projects and conversations. The first counts as start-up."""
        for label, case in cases(self, self.build(*sizes[0])).items():
            self.note_start_up(label, case)
        for projects, conversations in sizes[1:]:
            print(f"{projects:,} projects, {conversations:,} conversations")
            for label, case in cases(self, self.build(projects, conversations)).items():
                self.measure(label, case)

    def scaled(self, number: int) -> tuple[int, int]:
        """A tenth of it, and all of it, as `--size` has it."""
        return max(int(number * self.size / 10), 20), max(int(number * self.size), 200)


Cases = Callable[[Bench, Laptop], dict[str, Case]]


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise SystemExit(f"Wrong result: {otherwise}.")


def result_of(run: Run) -> Any:
    return json.loads(run.output.read_bytes())


def person_cases(bench: Bench, laptop: Laptop) -> dict[str, Case]:
    waiting = list(laptop.people)

    def find(memcat: Memcat) -> Run:
        run = bench.run(memcat, "find", "--subject", waiting[0], "--json")
        found = {hit["path"] for hit in result_of(run)["hits"] if hit["certainty"] == "certain"}
        require(found == laptop.files_with(waiting[0]), "find has other files than were planted")
        return run

    def purge(memcat: Memcat) -> Run:
        person = waiting.pop()
        run = bench.run(memcat, "purge", "--subject", person, "--yes", "--json")
        left = [Path(path) for path in laptop.files_with(person) if os.path.exists(path)]
        require(not any(person in path.read_text("utf-8") for path in left), f"{person} is left")
        require(len(left) == len(laptop.files_with(person)) - 1, "more than the note is gone")
        return run

    return {"find": find, "purge": purge}


def file_cases(bench: Bench, laptop: Laptop) -> dict[str, Case]:
    def audit(memcat: Memcat) -> Run:
        run = bench.run(memcat, "audit", "--json", exit_code=1)
        found = {each["path"] for each in result_of(run)["findings"] if each["check"] == "secret"}
        require(found >= laptop.files_with(SECRET), "audit misses a secret")
        return run

    def plan(memcat: Memcat) -> Run:
        run = bench.run(memcat, "purge", "--client", CLIENT, "--dry-run", "--json")
        planned = {hit["path"] for hit in result_of(run)["hits"]}
        for project, files in laptop.conversations.items():
            wanted = set(files) if project.name.startswith(CLIENT) else set()
            require(planned.intersection(files) == wanted, f"the plan for {project} is wrong")
        return run

    return {"audit": audit, "purge --client --dry-run": plan}


def scan(bench: Bench) -> None:
    print("200 projects, 20,000 conversations")
    bench.build(200, 20_000)
    watched = Memcat(THIS.name, (sys.executable, "-c", WATCHED))
    stores = result_of(bench.run(watched, "scan", "--json"))["stores"]
    require(sum(store["items"] for store in stores) > 20_000, "scan misses files")
    bench.measure("scan", lambda memcat: bench.run(memcat, "scan", "--json"))
    bench.measure("--version", lambda memcat: bench.run(memcat, "--version"))


def projects(bench: Bench) -> None:
    sizes = [(number, 3 * number) for number in (10, *bench.scaled(PROJECTS))]
    bench.measure_sizes(person_cases, *sizes)


def files(bench: Bench) -> None:
    # The client has a quarter of every 16 projects.
    sizes = [(16 * (number // 20_000 or 1), number) for number in (32, *bench.scaled(FILES))]
    bench.measure_sizes(file_cases, *sizes)


def ledger(bench: Bench) -> None:
    laptop = bench.build(10, 30)
    for memcat in bench.memcats:
        bench.run(memcat, "scan")  # each makes a catalog of its own version
    for entries in (1000, bench.scaled(ENTRIES)[1]):
        print(f"{entries:,} entries")
        for memcat in bench.memcats:
            extend_ledger(bench.data_folder(memcat) / "catalog.db", entries)

        def log(memcat: Memcat, last: int = entries) -> Run:
            run = bench.run(memcat, "log", "--limit", "50", "--json")
            shown = [entry["seq"] for entry in result_of(run)["entries"]]
            require(shown == list(range(last - 49, last + 1)), "log shows other entries")
            return run

        bench.measure("log, 50 rows", log)
        bench.measure("find, beside the ledger", person_cases(bench, laptop)["find"])


def extend_ledger(catalog: Path, length: int) -> None:
    """With decisions such as the guard logs. `Ledger.append` would sync the disk for each."""
    with closing(sqlite3.connect(catalog)) as database, database:
        database.execute("PRAGMA synchronous = OFF")
        head = database.execute("SELECT seq, hash FROM ledger_heads").fetchone() or (0, GENESIS)
        for number in range(head[0], length):
            entry = Entry("write", "permit", "guard", "claude-code-0a1b2c3d").seal("local", *head)
            head = entry.seq, entry.hash
            chained = (entry.time, entry.action, entry.outcome, entry.ref, entry.store, "", "")
            row = (entry.chain, entry.seq, *chained, entry.previous, entry.hash)
            database.execute(f"INSERT INTO ledger VALUES (?{', ?' * 10})", row)
            detail = f'{{"path": "~/.claude/projects/app/memory/note-{number % 1000}.md"}}'
            database.execute("INSERT INTO ledger_details VALUES (?, ?, ?)", (*row[:2], detail))
        database.execute("REPLACE INTO ledger_heads VALUES ('local', ?, ?)", head)


PARTS = {part.__name__: part for part in (scan, projects, files, ledger)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--size", type=float, default=1, help="0.1 is a tenth of the full sizes")
    parser.add_argument("--runs", type=int, default=1, choices=range(1, 5))
    parser.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    parser.add_argument("--against", type=Path, metavar="MEMCAT", help="another memcat command")
    parser.add_argument("--folder", type=Path, help="where to build the homes")
    arguments = parser.parse_args()
    other = arguments.against and Memcat("the other", (str(arguments.against.absolute()),))
    print(f"Python {sys.version.split()[0]}, {os.cpu_count()} cores")
    started = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="memcat-bench-", dir=arguments.folder) as folder:
        for part in arguments.only:
            print(f"\n{part}")
            PARTS[part](Bench(Path(folder).resolve(), arguments.size, arguments.runs, other))
    print(f"\nThe benchmark took {time.monotonic() - started:.0f} s.")


if __name__ == "__main__":
    main()
