"""Times `memcat-hook` against a bare Python start.

    python benchmarks/hook.py [--projects 200] [--runs 30]

Install memcat from a wheel first. An editable install slows every Python start, the bare one too,
and so flatters the ratios. Exits 1 if a case is over its limit.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

NOTE = """---
name: release-steps
description: How a release is made
---

Always run the tests before tagging. Never force-push to main.

Kwame approves each release; ask in the team channel, then run `make release`.
The staging database is reset on Mondays, so seed it again before a demo.
"""


class Laptop:
    def __init__(self, root: Path, projects: int) -> None:
        self.home, self.programs = root / "home", Path(sys.executable).parent
        self.variables = {"PATH": os.defpath, "HOME": str(self.home), "TMPDIR": str(root)}
        self.projects = [self.home / f"work/client{n % 2}-app{n}" for n in range(projects)]
        for project in self.projects:
            project.mkdir(parents=True)
            note = self.note(project)
            note.parent.mkdir(parents=True)
            note.write_text(NOTE)
            turn = {"type": "user", "cwd": str(project), "message": {"content": "Hello."}}
            (note.parent.parent / "1.jsonl").write_text(json.dumps(turn) + "\n")
        for name in ("client0", "client1"):
            self.memcat("client", "add", name, f"~/work/{name}-*")
        self.memcat("guard", "install")

    def note(self, project: Path) -> Path:
        slug = "".join(char if char.isalnum() else "-" for char in str(project))
        return self.home / ".claude/projects" / slug / "memory/release.md"

    def memcat(self, *arguments: str) -> None:
        self.run([self.programs / "memcat", *arguments])

    def run(self, command: list[str | Path], stdin: str = "") -> tuple[float, str]:
        start = time.perf_counter()
        done = subprocess.run(
            command, input=stdin, env=self.variables, capture_output=True, text=True, check=True
        )
        return time.perf_counter() - start, done.stdout

    def ratio(
        self, runs: int, refused: bool, tool: str, **arguments: object
    ) -> tuple[float, float]:
        """The median time, and its ratio to that of bare starts in between."""
        event = {"cwd": self.projects[0], "tool_name": tool, "tool_input": arguments}
        stdin, bare, hook = json.dumps(event, default=str), [], []
        for _ in range(runs + 1):
            bare.append(self.run([sys.executable, "-c", "pass"])[0])
            seconds, answer = self.run([self.programs / "memcat-hook"], stdin)
            assert bool(answer) == refused and "could not be checked" not in answer, answer
            hook.append(seconds)
        typical = statistics.median(hook[1:])  # the first run may compile byte code
        return typical, typical / statistics.median(bare[1:])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--projects", type=int, default=200)
    parser.add_argument("--runs", type=int, default=30)
    options = parser.parse_args()
    over = []
    with tempfile.TemporaryDirectory() as root:
        laptop = Laptop(Path(root).resolve(), max(2, options.projects))

        def case(name: str, limit: int, tool: str, refused: bool = False, **arguments: object):
            seconds, ratio = laptop.ratio(options.runs, refused, tool, **arguments)
            print(f"{name:48} {seconds * 1000:6.1f} ms {ratio:5.2f} x bare (limit {limit})")
            over.append(ratio > limit)

        ours, theirs = map(laptop.note, laptop.projects[:2])
        case("no store: write a source file", 2, "Write", file_path="main.py", content=NOTE * 20)
        case("no store: a shell line", 2, "Bash", command="cd src && rg -n total *.py | head > out")
        case("store: read a note", 10, "Read", file_path=ours)
        case("store: write a note", 10, "Write", file_path=ours, content=NOTE)
        case("store: another client's note", 10, "Read", refused=True, file_path=theirs)
        laptop.memcat("purge", "--subject", "Renée Dvořák", "--suppress", "--yes")
        case(
            "store: write a note, with an erased person set",
            10,
            "Write",
            file_path=ours,
            content=NOTE,
        )
    return int(any(over))


if __name__ == "__main__":
    sys.exit(main())
