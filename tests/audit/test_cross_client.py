import json

import pytest

FACT = "Refunds above 500 euros need the finance lead's approval."


@pytest.fixture(autouse=True)
def clients(memcat):
    projects = {"acme": ["~/work/acme-*", "~/work/a.b"], "globex": ["~/work/globex", "~/work/a-b"]}
    memcat.configure(clients={name: {"projects": paths} for name, paths in projects.items()})


def rollout(laptop, number, project, text):
    thread = f"01a2acdb-f4c3-7f23-afcd-{number:012}"
    message = {"type": "message", "role": "developer", "content": [{"text": text}]}
    meta = {"id": thread, "cwd": str(laptop.project(project))}
    lines = [
        {"type": "session_meta", "payload": meta},
        {"type": "response_item", "payload": message},
    ]
    name = f".codex/sessions/2026/01/02/rollout-2026-01-02T10-00-00-{thread}.jsonl"
    laptop.write(name, "".join(json.dumps(line) + "\n" for line in lines))
    return thread


def test_a_pool_is_a_leak_once_another_client_uses_it(laptop):
    acme = laptop.project("acme-billing")
    summary = laptop.write(".codex/memories/memory_summary.md", f"v1\n\n### {acme}\n- {FACT}\n")
    rollout(laptop, 1, "acme-billing", FACT)
    assert laptop.findings(expect=0) == []

    rollout(laptop, 2, "globex", "Nothing was loaded.")
    assert laptop.finding()["severity"] == "medium"

    thread = rollout(laptop, 3, "globex", summary.read_text())
    finding = laptop.finding()
    assert (finding["rule"], finding["severity"]) == ("shared-pool", "high")
    assert (finding["path"], finding["text"]) == (str(summary), FACT)
    note, load = finding["evidence"]
    assert (note["client"], note["project"]) == ("acme", str(acme))
    assert (load["client"], load["conversation"]) == ("globex", thread)


def test_colliding_folders_share_one_memory(laptop):
    ours, theirs = laptop.talk("a.b"), laptop.talk("a-b")
    assert laptop.finding()["rule"] == "colliding-folders"

    ours.save(note := laptop.note("a.b", "refunds.md"), FACT)
    theirs.call("Read", FACT, file_path=str(note))
    finding = laptop.finding()
    assert (finding["rule"], finding["path"]) == ("colliding-folders", str(note))
    assert finding["evidence"][-1]["conversation"] == theirs.id


def test_user_wide_instructions_leak_what_names_a_client_or_came_from_one(laptop):
    laptop.talk("acme-billing").save(laptop.note("acme-billing", "own.md"), f"At Acme: {FACT}")
    instructions = laptop.write(
        ".claude/CLAUDE.md", "- Prefer small commits, like Acmeist poems.\n"
    )
    assert laptop.findings(expect=0) == []

    instructions.write_text("- Prefer small commits.\n- Globex pays its invoices late.\n")
    laptop.talk("acme-billing").save(laptop.home / ".claude/rules/refunds.md", FACT)
    found = {finding["evidence"][0]["client"]: finding for finding in laptop.findings()}
    assert (found["globex"]["rule"], found["globex"]["where"]) == ("user-wide", {"line": 2})
    assert found["acme"]["text"] == FACT
