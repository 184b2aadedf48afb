import json
import os
import re
import uuid

import pytest


class Conversation:
    """A Claude Code transcript, written a turn at a time."""

    def __init__(self, laptop, project):
        self.id, self.cwd = str(uuid.uuid4()), str(laptop.project(project))
        self.path = laptop.folder(project) / f"{self.id}.jsonl"

    def add(self, kind, **fields):
        record = {"type": kind, "cwd": self.cwd, "sessionId": self.id, **fields}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a") as file:
            file.write(json.dumps(record) + "\n")
        return self

    def say(self, text):
        return self.add("user", message={"role": "user", "content": text})

    def call(self, tool, result="Done.", **arguments):
        call_id = f"toolu_{uuid.uuid4().hex}"
        use = {"type": "tool_use", "id": call_id, "name": tool, "input": arguments}
        answer = {"type": "tool_result", "tool_use_id": call_id, "content": result}
        self.add("assistant", message={"role": "assistant", "content": [use]})
        return self.add("user", message={"role": "user", "content": [answer]})

    def save(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return self.call("Write", file_path=str(path), content=text)


class Laptop:
    def __init__(self, home, memcat):
        self.home, self.memcat = home, memcat

    def write(self, path, content):
        path = self.home / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def project(self, name):
        (folder := self.home / "work" / name).mkdir(parents=True, exist_ok=True)
        return folder

    def folder(self, project):
        slug = re.sub(r"[^A-Za-z0-9]", "-", str(self.project(project)))
        return self.home / ".claude/projects" / slug

    def note(self, project, name):
        return self.folder(project) / "memory" / name

    def talk(self, project="shop"):
        return Conversation(self, project).say("Hello")

    def findings(self, *options, expect=1):
        return self.memcat.json("audit", *options, expect=expect)["findings"]

    def finding(self, *options):
        (only,) = self.findings(*options)
        return only

    def files(self, folder=".claude"):
        return {p: p.read_bytes() for p in (self.home / folder).rglob("*") if p.is_file()}

    def holders_of(self, text):
        return [path for path, data in self.files("").items() if text.encode() in data]


@pytest.fixture
def laptop(home, memcat):
    """A home that only its owner can enter."""
    before = os.umask(0o077)
    home.chmod(0o700)
    yield Laptop(home, memcat)
    os.umask(before)
