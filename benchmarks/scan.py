"""Times `memcat scan` on a made-up home, and checks that it stays out of unrelated folders.

python benchmarks/scan.py [--projects 200] [--files 20000] [--runs 5]
"""

import argparse
import json
import os
import re
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

TARGET_SECONDS = 2.0
# Runs the command, and fails it as soon as it lists or opens anything in the decoy folder.
WATCHED = """
import runpy, sys
def watch(event, arguments):
    if event in ("open", "os.listdir", "os.scandir") and "Documents" in str(arguments[0]):
        raise SystemExit(f"scan crawled into {arguments[0]}")
sys.addaudithook(watch)
runpy.run_module("memcat", run_name="__main__")
"""


def write(path: Path, content: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content) + "\n")


def write_project(home: Path, number: int, files: int) -> None:
    """All projects use Claude Code. Every other one uses Codex too, and a quarter each the rest."""
    name = f"project-{number}"
    project = home / "work" / name
    write(project / ".git/HEAD", "ref: refs/heads/main\n")
    write(project / "CLAUDE.md", "Run the tests first.\n")
    claude = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project))
    write(claude / "memory/MEMORY.md", "- The tests are slow.\n")
    said = {"type": "user", "cwd": str(project), "message": {"content": "Hello. " * 200}}
    chats = [(claude / "{}.jsonl", said)]
    if number % 2:
        head = {"type": "session_meta", "payload": {"cwd": str(project)}}
        chats.append((home / f".codex/sessions/2026/01/{number % 28}/rollout-{{}}.jsonl", head))
    if number % 4 == 0:
        write(home / ".gemini/tmp" / name / ".project_root", str(project))
        chats.append((home / ".gemini/tmp" / name / "chats/session-{}.jsonl", said))
    if number % 4 == 2:
        workspace = home / ".config/Code/User/workspaceStorage" / name
        write(workspace / "workspace.json", {"folder": project.as_uri()})
        with closing(sqlite3.connect(workspace / "state.vscdb")) as state:
            state.executescript("PRAGMA synchronous=OFF; CREATE TABLE ItemTable (key, value)")
        chats.append((workspace / "chatSessions/{}.jsonl", said))
    for count in range(files):
        pattern, line = chats[count % len(chats)]
        write(pattern.with_name(pattern.name.format(f"{number}-{count}")), line)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--projects", type=int, default=200)
    parser.add_argument("--files", type=int, default=20_000, help="conversations, in all")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve() / "home"
        for number in range(options.projects):
            write_project(home, number, options.files // options.projects)
        write(home / "Documents/old/.aider.chat.history.md", "Nothing leads here.\n")
        env = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        env |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(home))

        def scan(*start: str) -> tuple[float, bytes]:
            began, command = time.perf_counter(), [sys.executable, *start, "scan", "--json"]
            done = subprocess.run(command, env=env, cwd=home, stdout=subprocess.PIPE, check=True)
            return time.perf_counter() - began, done.stdout

        stores = json.loads(scan("-c", WATCHED)[1])["stores"]
        before = os.times()
        times = [scan("-m", "memcat")[0] for _ in range(options.runs)]
        cpu = (sum(os.times()[2:4]) - sum(before[2:4])) / options.runs
    files, median = sum(store["items"] for store in stores), statistics.median(times)
    print(f"{len(stores)} stores, {files} files, and no unrelated folder entered")
    print(f"scan: median {median:.2f} s, best {min(times):.2f} s, CPU {cpu:.2f} s, with start-up")
    print(f"target: under {TARGET_SECONDS:.0f} s")
    return int(median >= TARGET_SECONDS or files < options.files)


if __name__ == "__main__":
    sys.exit(main())
