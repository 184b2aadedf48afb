"""Small homes shaped like those that Claude Code and Codex write."""

import json
import re
import sqlite3
import uuid
from contextlib import closing

NAME, ADDRESS = "Inès Bäcker", "ines.baecker@example.com"
HER = ("--subject", NAME, "--subject", ADDRESS)
SPELLINGS = ("Bäcker", "baecker", "backer")
HIM = "Pavel Novák approves refunds."

STATE = """
CREATE TABLE threads (id TEXT PRIMARY KEY, rollout_path TEXT, cwd TEXT, title TEXT);
"""
MEMORIES = """
CREATE TABLE stage1_outputs (thread_id TEXT PRIMARY KEY, raw_memory TEXT, rollout_summary TEXT);
"""


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def lines(*records):
    compact = {"ensure_ascii": False, "separators": (",", ":")}
    return "".join(json.dumps(record, **compact) + "\n" for record in records)


def parsed(path):
    return [json.loads(line) for line in path.read_bytes().split(b"\n") if line.strip()]


def sql(path, script, *rows):
    """Runs a script, then each (statement, values), and returns the last one's rows."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executescript(script)
        return [connection.execute(*row).fetchall() for row in rows][-1:]


def query(path, statement):
    return sql(path, "", (statement,))[0]


class Claude:
    def __init__(self, home, root=".claude"):
        self.home, self.root = home, home / root

    def folder(self, project):
        return self.root / "projects" / re.sub("[^A-Za-z0-9]", "-", str(self.home / project))

    def conversation(self, project, *contents):
        """A content is a prompt, or a list of blocks."""
        session, cwd = str(uuid.uuid4()), str(self.home / project)
        records = [
            {"type": "user", "cwd": cwd, "sessionId": session, "message": {"content": content}}
            for content in contents
        ]
        return write(self.folder(project) / f"{session}.jsonl", lines(*records))

    def note(self, project, name, text):
        return write(self.folder(project) / "memory" / name, text)

    def remember_prompt(self, project, transcript, text, **more):
        line = {"display": text, "project": str(self.home / project), "sessionId": transcript.stem}
        with open(self.root / "history.jsonl", "a", encoding="utf-8") as history:
            history.write(lines(line | more))


class Codex:
    def __init__(self, home):
        self.home, self.root = home, home / ".codex"

    def thread(self, project, *payloads, state="state_5.sqlite", **meta):
        """A payload is a prompt, or an item. Returns the id and the rollout."""
        thread, cwd = str(uuid.uuid4()), str(self.home / project)
        items = [{"type": "message", "text": p} if isinstance(p, str) else p for p in payloads]
        records = [{"type": "session_meta", "payload": {"id": thread, **meta, "cwd": cwd}}]
        records += [{"type": "response_item", "payload": item} for item in items]
        records = [{"ordinal": number, **record} for number, record in enumerate(records)]
        path = self.root / f"sessions/2026/01/02/rollout-2026-01-02T03-04-05-{thread}.jsonl"
        write(path, lines(*records))
        row = (thread, str(path), cwd, payloads[0] if isinstance(payloads[0], str) else "")
        schema = "" if (self.root / state).exists() else STATE
        sql(self.root / state, schema, ("INSERT INTO threads VALUES (?, ?, ?, ?)", row))
        return thread, path
