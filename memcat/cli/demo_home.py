"""A made-up home with the notes and conversations of Claude Code and Codex."""

from __future__ import annotations

import json
import re
import uuid
from pathlib import Path

from memcat.model import timestamp

PERSON = "Marta Lindqvist"
_HER_FACT = "Marta Lindqvist (marta.lindqvist@example.com) disputes invoice 2087."
_HIS_FACT = "Kwame Boateng (kwame@example.org) approves refunds."
_WRONG_FACT = "The staging database is reset every Monday."
_CUSTOMERS = """\
name,email,phone,status
Marta Lindqvist,marta.lindqvist@example.com,+44 20 7946 0321,overdue
Kwame Boateng,kwame@example.org,+44 20 7946 0654,paid
"""
_NOTES = {
    "marta_lindqvist.md": f"{_HER_FACT}\n\nShe was born on 1984-03-09, and is away until May.\n",
    "staging.md": f"{_WRONG_FACT}\n",
    "MEMORY.md": (
        "- [Invoice dispute](marta_lindqvist.md) — who to ask\n"
        "- [Staging](staging.md) — when it is reset\n"
        f"- {_HIS_FACT}\n"
        "- The user prefers small commits.\n"
    ),
}


def build_home(home: Path) -> None:
    billing, shop = home / "work/billing", home / "work/shop"
    _write(
        billing / "CLAUDE.md", f"- Run the tests with make.\n- Ask {PERSON} about old invoices.\n"
    )
    _write(shop / "AGENTS.md", "- Prices are kept in cents.\n")
    claude = home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(billing))
    for name, text in _NOTES.items():
        _write(claude / "memory" / name, text)
    _claude_conversation(claude, billing, f"Remember this: {_HER_FACT}", "I saved a note.")
    _claude_conversation(claude, billing, f"Who is late?\n\n{_CUSTOMERS}", "One customer is.")
    _claude_conversation(claude, billing, _WRONG_FACT, "Noted.")
    facts = {billing: _HIS_FACT, shop: f"{PERSON} reported the bug in the checkout."}
    summary = ""
    for project, fact in facts.items():
        _codex_conversation(home / ".codex", project, fact, "Understood.")
        summary += f"# Task Group: {project.name}\napplies_to: cwd={project}\n\n- {fact}\n\n"
    _write(home / ".codex/memories/MEMORY.md", summary)


def _claude_conversation(folder: Path, project: Path, prompt: str, answer: str) -> None:
    session = str(uuid.uuid4())
    facts = {"cwd": str(project), "sessionId": session, "timestamp": timestamp()}
    records = [
        {"type": role, **facts, "message": {"role": role, "content": text}}
        for role, text in (("user", prompt), ("assistant", answer))
    ]
    _write(folder / f"{session}.jsonl", "".join(f"{json.dumps(each)}\n" for each in records))


def _codex_conversation(folder: Path, project: Path, prompt: str, answer: str) -> None:
    thread, now = str(uuid.uuid4()), timestamp()
    records = [{"type": "session_meta", "payload": {"id": thread, "cwd": str(project)}}]
    for role, text in (("user", prompt), ("assistant", answer)):
        records.append({"type": "response_item", "payload": {"role": role, "content": text}})
    name = f"{now[:10].replace('-', '/')}/rollout-{now[:19].replace(':', '-')}-{thread}.jsonl"
    _write(folder / "sessions" / name, "".join(f"{json.dumps(each)}\n" for each in records))


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
