"""Times `find` and `purge` beside ripgrep on a seeded home, and checks what they find.

python benchmarks/search.py [--gigabytes 0.3] [--runs 7] [--only PART...] [--folder DIR]

Times are the best of the runs, with the files in the page cache. `--gigabytes 5` is the full run,
and needs about 8 GB of free disk. Linux and macOS only.
"""

import argparse
import csv
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from home import (
    ADDRESS,
    BATCH,
    CYRILLIC,
    FOLLOWED,
    FREQUENT,
    FREQUENT_PER_GIGABYTE,
    MIXED,
    NAME,
    PHONE,
    SHORT,
    TRANSCRIPTS,
    Writer,
)

from memcat.subject.prefilter.engines import fastest

ENGINE_CHOICES = ("MEMCAT_NO_SKIM", "MEMCAT_PLAIN_SEARCH")
# A child's peak memory starts at its parent's, so a small process stands between the two.
MEASURE = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
seconds = time.perf_counter() - start
open(sys.argv[1], "w").write(f"{seconds} {usage.ru_utime + usage.ru_stime} {usage.ru_maxrss}")
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: Path


class Bench:
    def __init__(self, root: Path, size: int, runs: int) -> None:
        self.root, self.size, self.runs = root, size, runs
        (root / "tmp").mkdir()
        self.empty = root / "empty"
        (self.empty / ".claude").mkdir(parents=True)
        (self.empty / ".claude/CLAUDE.md").write_text("Keep answers short.\n")

    def build(self, size: int, shares: dict[str, float]) -> Writer:
        writer = self.new_home()
        writer.fill(size, shares)
        files = [path.stat().st_size for path in writer.home.rglob("*") if path.is_file()]
        print(f"{size / 1e9:g} GB in {len(files):,} files ({sum(files) / 1e9:.2f} GB on disk)")
        os.sync()
        return writer

    def new_home(self) -> Writer:
        for folder in ("home", "data"):  # or a purge would look for what an earlier one left
            shutil.rmtree(self.root / folder, ignore_errors=True)
        return Writer(self.root / "home")

    def run(self, home: Path, *command: str, runs: int | None = None) -> Run:
        variables = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "HOME": str(home)}
        variables |= {"TMPDIR": str(self.root / "tmp"), "MEMCAT_DATA_DIR": str(self.root / "data")}
        variables |= {key: os.environ[key] for key in ENGINE_CHOICES if key in os.environ}
        report, output = self.root / "report", self.root / "output"
        results = []
        for _ in range(runs or self.runs):
            with output.open("wb") as out:
                measured = [sys.executable, "-S", "-c", MEASURE, str(report), *command]
                subprocess.run(measured, env=variables, stdout=out, cwd=self.root, check=True)
            seconds, cpu_seconds, peak = map(float, report.read_text().split())
            megabytes = peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
            results.append(Run(seconds, cpu_seconds, megabytes, output))
        return best(results)

    def memcat(self, home: Path, *arguments: str, runs: int | None = None) -> Run:
        return self.run(home, sys.executable, "-m", "memcat", *arguments, "--json", runs=runs)

    def find(self, writer: Writer, *subjects: str, runs: int | None = None) -> Run:
        run = self.memcat(writer.home, "find", *as_options(subjects), runs=runs)
        hits = json.loads(run.output.read_bytes())["hits"]
        found = sum(hit["certainty"] == "certain" for hit in hits)
        if found != writer.planted[subjects[0]]:
            raise SystemExit(f"{subjects[0]}: {found} hits for {writer.planted[subjects[0]]}.")
        return run

    def start_up(self, *subjects: str, runs: int | None = None) -> Run:
        """All that `find` does on a home with one short note, compiling its patterns included."""
        return self.memcat(self.empty, "find", *as_options(subjects), runs=runs)

    def ripgrep(self, home: Path, *options: str, runs: int | None = None) -> Run:
        return self.run(home, "rg", "-uuu", "-i", *options, str(home), runs=runs)

    def compare(self, writer: Writer, subjects: list[str], runs: int | None = None) -> Run:
        literals = [word for subject in subjects for word in ("-e", subject)]
        # In turns, so that a slow spell of the machine falls on all three.
        rounds = [
            (
                self.ripgrep(writer.home, "-F", *literals, runs=1),
                self.start_up(*subjects, runs=1),
                self.find(writer, *subjects, runs=1),
            )
            for _ in range(runs or self.runs)
        ]
        other, start, run = map(best, zip(*rounds, strict=True))
        show(f"find {subjects[0]}, {writer.planted[subjects[0]]:,} hits", run)
        show("  rg, the bare literals", other)
        cpu = (run.cpu_seconds - start.cpu_seconds) / other.cpu_seconds
        ratio = (run.seconds - start.seconds) / other.seconds
        print(f"    {ratio:.1f} times rg, start-up apart; {cpu:.1f} in CPU time")
        return run


def best(runs: Iterable[Run]) -> Run:
    return min(runs, key=lambda run: run.seconds)


def as_options(subjects: tuple[str, ...]) -> list[str]:
    return [word for subject in subjects for word in ("--subject", subject)]


def show(label: str, run: Run) -> None:
    times = f"{run.seconds:7.3f} s {run.cpu_seconds:7.2f} s CPU"
    print(f"  {label:<44}{times} {run.megabytes:5.0f} MB", flush=True)


def spellings_pattern() -> str:
    """The name and the address for ripgrep, in the commoner spellings that memcat finds."""

    def letter(plain: str, accented: str) -> str:
        data = accented.encode()
        spellings = [accented, unicodedata.normalize("NFD", accented), data.decode("latin-1")]
        spellings += [quote(accented), f"&#{ord(accented)};", f"&{plain[0]}uml;"]
        escapes = [rf"\\+u{ord(accented):04x}", "".join(rf"\\+{byte:o}" for byte in data)]
        choices = [re.escape(each).replace("\\&", "&") for each in spellings]
        return f"(?:{'|'.join([plain, *choices, *escapes])}|(?-u:\\x{ord(accented):x}))"

    given, surname = "zo" + letter("e", "ë"), "m" + letter("ue?", "ü") + "ller"
    joint = r"(?:[\s.,_+*-]|\\+[nrt]|%20|&nbsp;){0,4}"
    return rf"{given}{joint}{surname}|{surname}{joint}{given}|zoe\.mueller(?:@|%40)example\.com"


def start_up(bench: Bench) -> None:
    bare = bench.run(bench.empty, sys.executable, "-c", "pass", runs=bench.runs + 6)
    show("python -c pass", bare)
    run = bench.start_up(NAME, ADDRESS)
    show("find, in a home with one note", run)
    print(f"    {run.seconds / bare.seconds:.1f} times a bare Python")


def transcripts(bench: Bench) -> None:
    writer = bench.build(min(bench.size, 10**9), TRANSCRIPTS)
    for subjects in ([NAME, ADDRESS], [SHORT, "li.wu@example.cn"], [CYRILLIC, "ivan@example.ru"]):
        bench.compare(writer, subjects)
    print("  With her note, an earlier version of it, and two identifiers to follow:")
    facts = [f"{label}: {value}" for label, value in FOLLOWED.items()]
    writer.write_note(NAME, "\n".join(["She is on medical leave until March.", *facts]))
    writer.quote_note(NAME, "She disputes the invoice for October.")
    for value in FOLLOWED.values():
        writer.write_uses(NAME, value)
    bench.compare(writer, [NAME, ADDRESS])


def mixed(bench: Bench) -> None:
    small = bench.find(bench.build(bench.size // 10, MIXED), NAME, ADDRESS)
    show(f"find {NAME}", small)
    writer = bench.build(bench.size, MIXED)
    run = bench.compare(writer, [NAME, ADDRESS])
    print(f"    {run.seconds / small.seconds:.1f} times a tenth of the size")
    spelled = bench.ripgrep(writer.home, "-z", "-e", spellings_pattern())
    show("  rg -z, the spellings as a pattern", spelled)
    for subject in (SHORT, CYRILLIC, PHONE):
        bench.compare(writer, [subject])
    bench.compare(writer, [FREQUENT], runs=1)
    purge_one(bench, writer, run)


def purge_one(bench: Bench, writer: Writer, find: Run) -> None:
    one = bench.memcat(writer.home, "purge", *as_options((NAME, ADDRESS)), "--yes", runs=1)
    show("purge, hits in 1% of the files", one)
    print(f"    {one.seconds / find.seconds:.1f} times find")
    require_gone(writer, [NAME])


def batch(bench: Bench) -> None:
    writer = bench.build(min(bench.size, 10**9) // 20, MIXED)
    requests = bench.root / "requests.csv"
    with requests.open("w", encoding="utf-8", newline="") as file:
        rows = [(name, f"customer{number}@example.net") for number, name in enumerate(BATCH)]
        csv.writer(file).writerows([("name", "email"), *rows])
    run = bench.memcat(writer.home, "purge", "--requests", str(requests), "--yes", runs=1)
    show(f"purge, {len(BATCH):,} people", run)
    require_gone(writer, BATCH)


def require_gone(writer: Writer, names: list[str]) -> None:
    left = subprocess.run(["rg", "-uuu", "-z", "-q", "|".join(names), writer.home])
    if left.returncode != 1:
        raise SystemExit("ripgrep still finds someone who was purged.")


def memory(bench: Bench) -> None:
    sentence = f"Ticket 7 went to {NAME} today."
    size = bench.size * 2 // 5
    for label in (f"one file of {size / 1e9:g} GB", "one line of 50 MB"):
        writer = bench.new_home()
        writer.planted[NAME] = 2
        if "file" in label:
            writer.write("claude", size, [sentence, sentence])
        else:
            with writer.write("claude", 10_000, [sentence]).open("a", encoding="utf-8") as file:
                half = ("\n".join(writer.texts) * 2)[: 24 * 10**6]
                message = {"role": "user", "content": f"{half}\n\n{sentence}\n\n{half}"}
                print(json.dumps({"type": "user", "message": message}), file=file)
        show(f"find, {label}", bench.find(writer, NAME, runs=1))
        purge = bench.memcat(writer.home, "purge", "--subject", NAME, "--yes", runs=1)
        show(f"purge, {label}", purge)
    writer = bench.new_home()
    writer.write_mentions(FREQUENT, bench.size * FREQUENT_PER_GIGABYTE // 10**9)
    purge = bench.memcat(writer.home, "purge", "--subject", FREQUENT, "--yes", runs=1)
    show(f"purge, {writer.planted[FREQUENT]:,} hits", purge)


PARTS: dict[str, Callable[[Bench], None]] = {
    "start-up": start_up,
    "transcripts": transcripts,
    "mixed": mixed,
    "batch": batch,
    "memory": memory,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--gigabytes", type=float, default=0.3)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    parser.add_argument("--folder", type=Path, help="where to build the home")
    arguments = parser.parse_args()
    if not shutil.which("rg"):
        raise SystemExit("This needs ripgrep (rg) on the PATH.")
    version = subprocess.check_output(["rg", "--version"], text=True).splitlines()[0]
    print(
        f"{version}, Python {sys.version.split()[0]}, {os.cpu_count()} cores, engine: {fastest()}"
    )
    started = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="memcat-bench-", dir=arguments.folder) as folder:
        bench = Bench(Path(folder).resolve(), int(arguments.gigabytes * 1e9), arguments.runs)
        for part in arguments.only:
            print(f"\n{part}")
            PARTS[part](bench)
    print(f"\nThe benchmark took {time.monotonic() - started:.0f} s.")


if __name__ == "__main__":
    main()
