"""A small home with one of each thing that a purge writes to."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

import zstandard

from tests.end_to_end.laptop.home import (
    ADDRESS,
    HIM,
    MEMORIES,
    NAME,
    SPELLINGS,
    Claude,
    Codex,
    sql,
    write,
)

NAMELESS = "Has type one diabetes since 2019."
HER_TRACES = (
    *SPELLINGS[:2],
    "diabetes",
    "disputes 4471",
    "c2lnbmVk",
    "ZW5jcnlwdGVk",
    "streamed piece",
)
ACME_TRACES = ("acme", "diabetes", "rounds invoices", "streamed piece")
LONG_AGO = 1_700_000_000


class BusyHome:
    def __init__(self, home):
        self.home = home
        self._add_claude(Claude(home))
        self._add_codex(Codex(home))
        for path in home.rglob("*"):
            os.utime(path, (LONG_AGO, LONG_AGO))

    def _add_claude(self, claude):
        note = f"---\nname: ines-baecker\n---\n# {NAME}\n\n{NAMELESS}\n"
        claude.note("acme", "ines_baecker.md", note)
        claude.note("acme", "team.md", f"- {HIM}\n- Ask {ADDRESS} first\n")
        claude.note("acme", "call_with_ines_baecker.md", f"- {NAME} called\n- {HIM}\n")
        index = "- [Billing](ines_baecker.md) — who disputes 4471\n- [Team](team.md) — roles\n"
        claude.note("acme", "MEMORY.md", index)
        thinking = [{"type": "thinking", "thinking": "Hm.", "signature": "c2lnbmVk" * 4}]
        named = claude.conversation("acme", f"{NAME} called. {HIM}", thinking)
        # Once this loses her name, only the saved request ties its other file to her.
        write(named.with_suffix("") / "tool-results/1.txt", f"{NAMELESS}\nThe build is green.\n")
        claude.conversation("acme", f"Memory:\n{index}", NAMELESS)
        self.transcript = claude.conversation("globex", f"Mail {ADDRESS} today. {HIM}")
        claude.remember_prompt("acme", named, f"{NAME} called.")
        claude.remember_prompt("globex", self.transcript, "Hello")
        self.history = claude.root / "history.jsonl"
        write(claude.root / f"file-history/{named.stem}/ab12@v1", f"customer = {NAME!r}\n")
        real = write(self.home / "dotfiles/CLAUDE.md", f"- Run make\n- Copy {NAME} in\n")
        (claude.root / "CLAUDE.md").symlink_to(real)

    def _add_codex(self, codex):
        reasoning = {"type": "reasoning", "summary": [], "encrypted_content": "ZW5jcnlwdGVk" * 9}
        thread, _ = codex.thread("acme", f"{NAME} pays late. {HIM}", reasoning)
        fact = "The ledger rounds invoices to whole cents."
        _, rollout = codex.thread("globex", "Hello", f"Write to {ADDRESS}.", f"- {fact}")
        write(rollout.with_suffix(".jsonl.zst"), zstandard.compress(rollout.read_bytes()))
        rollout.unlink()
        memory = f"- {NAME} pays late\n- {fact}\n- {HIM}\n"
        header = f"thread_id: {thread}\ncwd: {self.home / 'acme'}\n\n"
        pool = codex.root / "memories"
        write(pool / "rollout_summaries/2026-ines_baecker_invoices.md", header + memory)
        write(
            pool / "MEMORY.md",
            f"# Billing\ncwd: {self.home / 'acme'}\n\n{memory}"
            f"- rollout_summaries/2026-ines_baecker_invoices.md\n\n"
            f"# Limits\ncwd: {self.home / 'globex'}\n\n- The limiter allows ten calls.\n",
        )
        for command in ("init -q --template=", "add .", "commit -qm baseline"):
            identity = ["-c", "user.name=Codex", "-c", "user.email=codex@example.com"]
            subprocess.run(["git", *identity, *command.split()], cwd=pool, check=True)
        logs = "CREATE TABLE logs (id INTEGER PRIMARY KEY, ts INTEGER, thread_id TEXT, body TEXT);"
        row = ("INSERT INTO logs VALUES (1, 1, ?, 'a streamed piece')", [thread])
        sql(codex.root / "logs_2.sqlite", logs, row)
        _write_with_live_wal(codex.root / "memories_1.sqlite", (thread, memory, "Invoices."))


def _write_with_live_wal(path, row):
    """As Codex leaves it when it is killed: the row is in the write-ahead log alone."""
    live = path.with_name("live")
    with closing(sqlite3.connect(live, isolation_level=None)) as connection:
        connection.executescript(f"PRAGMA journal_mode=WAL;{MEMORIES}")
        connection.execute("INSERT INTO stage1_outputs VALUES (?, ?, ?)", row)
        for suffix in ("", "-wal"):
            shutil.copy(f"{live}{suffix}", f"{path}{suffix}")
    live.unlink()
