"""Builds a seeded home with many projects, on which several agents have worked."""

import json
import random
import re
import sqlite3
import uuid
from contextlib import closing
from functools import cache
from pathlib import Path

from home import BATCH, Writer

CLIENT = "acme"  # has a quarter of the projects
SECRET = "GITHUB_TOKEN"
UNRELATED = "Documents"  # no agent has worked there
_SOURCES = ("README.md", "src/app/main.py", "src/app/api/routes.py", "tests/test_main.py")
_WHEN = "2026-06-10T09:00:07.418Z"


class Laptop:
    """All projects use Claude Code, half of them Codex, and a quarter each Gemini and Copilot."""

    def __init__(self, home: Path, projects: int, conversations: int, people: int = 0) -> None:
        """Each of the `people` has a note, and is mentioned in 1% of the conversations."""
        self.home, self._random = home, random.Random(1)
        self._prompts: list[dict[str, object]] = []
        self.people = BATCH[: 11 * people : 11]  # no two share a given name or a surname
        self._planted: dict[str, str] = {}  # what is planted, by file
        self.conversations: dict[Path, list[str]] = {}  # the files, by project
        self._waiting = self._sentences(conversations)
        self._written = 0
        for number in range(projects):
            self._add_project(number, conversations // projects)
        self._add_user_files()

    def files_with(self, text: str) -> set[str]:
        """Those in which a person or a secret was planted."""
        return {path for path, planted in self._planted.items() if text in planted}

    def _sentences(self, conversations: int) -> dict[int, str]:
        """What is planted, by the number of its conversation."""
        each = max(conversations // 100, 1)
        people = [person for person in self.people for _ in range(each)]
        sentences = [f"The ticket went to {person} today." for person in people]
        for _ in range(3):
            token = "".join(self._random.choices("abcdefghijkmnpqrstuvwxyzABCDEFGH23456789", k=36))
            sentences.append(f"export {SECRET}=ghp_{token}")
        places = self._random.sample(range(conversations), len(sentences))
        return dict(zip(places, sentences, strict=True))

    def _add_project(self, number: int, conversations: int) -> None:
        project = self.home / "work" / f"{CLIENT if number % 16 < 4 else 'shop'}-{number}"
        self._add_checkout(project, number)
        claude = self.home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project))
        write(claude / "memory/MEMORY.md", "- [Tests](tests.md): how to run them\n")
        fact = f"The suite of {project.name} takes {number + 2} minutes, so run single files."
        write(claude / "memory/tests.md", f"---\nname: Tests\ntype: project\n---\n\n{fact}\n")
        if number < len(self.people):
            person = self.people[number]
            write(claude / "memory/contact.md", f"---\nname: {person}\n---\n\nPays late.\n")
            self._planted[str(claude / "memory/contact.md")] = person
        names = [claude / "{}.jsonl"]
        if number % 2:
            day = self.home / f".codex/sessions/2026/06/{number % 20 + 10}"
            names.append(day / "rollout-2026-06-10T09-00-00-{}.jsonl")
        elif number % 4:
            names.append(self._add_editor_workspace(project) / "chatSessions/{}.jsonl")
        else:
            write(self.home / ".gemini/tmp" / project.name / ".project_root", str(project))
            names.append(self.home / ".gemini/tmp" / project.name / "chats/session-{}.jsonl")
        self.conversations[project] = []
        for count in range(conversations):
            self._add_conversation(project, names[-1] if count % 3 == 2 else names[0])

    def _add_checkout(self, project: Path, number: int) -> None:
        for name in _SOURCES:
            write(project / name, self._random.choice(_texts()))
        if number % 5:
            write(project / ".git/HEAD", "ref: refs/heads/main\n")
        if number % 2:
            write(project / "AGENTS.md", "Keep commits small.\n")
        else:
            write(project / "CLAUDE.md", "Run the tests first.\n")
        if number % 5 == 1:
            allowed = {"permissions": {"allow": ["Bash(make test)"]}}
            write(project / ".claude/settings.local.json", lines(allowed))

    def _add_editor_workspace(self, project: Path) -> Path:
        workspace = self.home / ".config/Code/User/workspaceStorage" / self._id().replace("-", "")
        write(workspace / "workspace.json", lines({"folder": project.as_uri()}))
        with closing(sqlite3.connect(workspace / "state.vscdb")) as state:
            state.executescript("PRAGMA synchronous=OFF; CREATE TABLE ItemTable (key, value)")
        return workspace

    def _add_conversation(self, project: Path, name: Path) -> None:
        session, cwd = self._id(), str(project)
        path = name.with_name(name.name.format(session))
        planted = self._waiting.pop(self._written, "")
        turns = {"user": planted or "Why?", "assistant": self._random.choice(_texts())}
        if name.name.startswith("rollout"):
            records = [{"type": "session_meta", "payload": {"id": session, "cwd": cwd}}]
            for role, text in turns.items():
                said = {"type": "message", "role": role, "content": [{"text": text}]}
                records.append({"timestamp": _WHEN, "type": "response_item", "payload": said})
        else:
            envelope = {"cwd": cwd, "sessionId": session, "timestamp": _WHEN}
            records = [
                {"type": role, "message": {"role": role, "content": text}, **envelope}
                for role, text in turns.items()
            ]
        write(path, lines(*records))
        if not self.conversations[project]:
            self._prompts.append({"display": "Why?", "project": cwd, "sessionId": session})
        if planted:
            self._planted[str(path)] = planted
        self.conversations[project].append(str(path))
        self._written += 1

    def _add_user_files(self) -> None:
        settings = {"allowedTools": [], "hasTrustDialogAccepted": True}
        projects = dict.fromkeys(map(str, self.conversations), settings)
        write(self.home / ".claude.json", json.dumps({"projects": projects}, indent=2))
        write(self.home / ".claude/history.jsonl", lines(*self._prompts))
        clients = {name: {"projects": [f"~/work/{name}-*"]} for name in (CLIENT, "shop")}
        write(self.home / "policy.yaml", lines({"version": 1, "clients": clients}))
        write(self.home / UNRELATED / "old/.aider.chat.history.md", "Nothing leads here.\n")

    def _id(self) -> str:
        return str(uuid.UUID(int=self._random.getrandbits(128), version=4))


@cache
def _texts() -> list[str]:
    return [text[:700] for text in Writer(Path()).texts]


def lines(*records: object) -> str:
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
