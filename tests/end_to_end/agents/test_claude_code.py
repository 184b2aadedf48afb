"""The real Claude Code writes a home, memcat purges it, and Claude Code carries on."""

import uuid

from tests.end_to_end.agents.story import (
    ACME,
    CUSTOMERS,
    HER_FACT,
    HIS_FACT,
    NAME,
    heard_of_her,
    her_traces,
    purge,
)
from tests.support.rig.model import Call
from tests.support.rig.sandbox import HOME

FOLDER = f"{HOME}/.claude/projects/-home-dev-work-acme"
TABLE = f"{ACME}/customers.csv"


def write(name, content):
    return Call("Write", {"file_path": f"{FOLDER}/memory/{name}", "content": content})


def test_a_resumed_conversation_keeps_all_but_the_person(sandbox, model, claude):
    sandbox.write(TABLE, CUSTOMERS)
    note = f"---\nname: renee-dvorak\n---\n\n{HER_FACT}\n\nOn parental leave until June.\n"
    index = f"- [Invoice contact](renee_dvorak.md) — who to ask\n- {HIS_FACT}\n"
    model.on(
        "Save this",
        Call("Read", {"file_path": TABLE}),
        write("renee_dvorak.md", note),
        write("MEMORY.md", index),
        f"I saved a note on {NAME}. The ledger closes on Friday.",
        thinking=f"This is about {NAME}.",
    )
    session = str(uuid.uuid4())
    prompt = f"Save this. {HER_FACT} {HIS_FACT}"
    claude.ask(prompt, "--session-id", session, "--allowedTools", "Write", cwd=ACME)
    assert her_traces(sandbox)

    assert purge(sandbox)["status"] == "complete"
    assert her_traces(sandbox) == []
    assert sandbox.read(f"{FOLDER}/memory/MEMORY.md") == f"- {HIS_FACT}\n"
    assert sandbox.read(TABLE) == CUSTOMERS

    model.requests.clear()
    model.on("Where were we", "At the refunds.")
    assert "At the refunds." in claude.ask("Where were we?", "--resume", session, cwd=ACME).out
    assert model.refusals == []
    assert heard_of_her(model) == []
    for kept in (HIS_FACT, "kwame@example.org,paid", "The ledger closes on Friday."):
        assert kept in model.heard()
    assert her_traces(sandbox) == []


def test_a_live_conversation_is_left_alone_and_a_later_rewind_harms_no_file(sandbox, model, claude):
    sandbox.write(TABLE, CUSTOMERS)
    finished, live = str(uuid.uuid4()), str(uuid.uuid4())
    claude.ask(HER_FACT, "--session-id", finished, cwd=ACME)
    edit = Call("Edit", {"file_path": TABLE, "old_string": "late", "new_string": "disputed"})
    model.on("Update the row", Call("Read", {"file_path": TABLE}), edit, "The row is updated.")
    screen = claude.chat("--session-id", live, "--permission-mode", "acceptEdits", cwd=ACME)
    screen.enter(f"Update the row of {NAME}. {HIS_FACT}")
    screen.wait_for("The row is updated.")
    assert any("file-history" in trace for trace in her_traces(sandbox))

    receipt = purge(sandbox, expect=3)
    assert receipt["status"] == "incomplete"
    assert "in-use" in [store["outcome"] for store in receipt["stores"]]
    assert any("claude" in problem["reason"].lower() for problem in receipt["problems"])
    assert NAME not in sandbox.read(f"{FOLDER}/{finished}.jsonl")
    assert NAME in sandbox.read(f"{FOLDER}/{live}.jsonl")

    model.on("One more thing", "The ledger closes on Friday.")
    screen.enter("One more thing")
    screen.wait_for("The ledger closes on Friday.")
    screen.quit("/exit")
    assert purge(sandbox)["status"] == "complete"
    assert her_traces(sandbox) == []
    assert "The ledger closes on Friday." in sandbox.read(f"{FOLDER}/{live}.jsonl")

    screen = claude.chat("--resume", live, cwd=ACME)
    screen.enter("/rewind")
    for selected, key in [
        ("(current)", "Up"),
        ("One more thing", "Up"),
        ("[erased]", "Enter"),
        ("1. Restore code and conversation", "Enter"),
    ]:
        screen.wait_for(f"\n  ❯ {selected}")
        screen.press(key)
    screen.wait_for("No files were restored")
    assert sandbox.read(TABLE) == CUSTOMERS.replace("late", "disputed")
