"""The real Codex writes a home, memcat purges it, and Codex carries on."""

import re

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
from tests.support.rig.pipeline import REMEMBER, run_pipeline

SUMMARIES = [f".codex/{folder}/memory_summary.md" for folder in ("memories", "memories_v2")]


def session_of(run):
    return re.search(r"session id: (\S+)", run.err)[1]


def test_neither_resuming_nor_the_memory_pipeline_brings_the_person_back(sandbox, model, codex):
    sandbox.write(f"{ACME}/customers.csv", CUSTOMERS)
    model.on(
        "Show the customers",
        Call("exec_command", {"cmd": "cat customers.csv"}),
        f"{NAME} is late. The ledger closes on Friday.",
        thinking=f"This is about {NAME}.",
    )
    parent = session_of(codex.ask("Show the customers.", cwd=ACME))
    fork = session_of(codex.ask("Try another way.", "fork", parent, cwd=ACME))
    model.on(REMEMBER, f"I will write to {NAME} today.")
    screen = codex.chat(cwd=ACME)
    screen.enter(f"{REMEMBER} {HER_FACT} {HIS_FACT}")
    screen.wait_for("I will write to")
    screen.quit()
    run_pipeline(codex, model)
    for summary in SUMMARIES:
        assert HER_FACT in sandbox.read(summary)

    assert purge(sandbox)["status"] == "complete"
    assert her_traces(sandbox) == []

    model.requests.clear()
    model.on(REMEMBER, "Noted.")
    run_pipeline(codex, model)
    assert any("produce JSON" in r.text and HIS_FACT in r.text for r in model.requests)
    for summary in SUMMARIES:
        assert HIS_FACT in sandbox.read(summary)
    model.on("Where were we", "At the refunds.")
    for session in (parent, fork):
        assert "At the refunds." in codex.ask("Where were we?", "resume", session, cwd=ACME).out
        resumed = [r.text for r in model.requests if "Where were we" in r.prompt][-1]
        assert "kwame@example.org,paid" in resumed
        assert "The ledger closes on Friday." in resumed
    assert model.refusals == []
    assert heard_of_her(model) == []
    assert her_traces(sandbox) == []


def test_a_live_conversation_is_left_alone_and_loses_no_turn(sandbox, model, codex):
    model.on(HIS_FACT, "Understood so far.")
    screen = codex.chat(cwd=ACME)
    screen.enter(f"{HER_FACT} {HIS_FACT}")
    screen.wait_for("Understood so far.")
    (rollout,) = sandbox.path(".codex/sessions").rglob("*.jsonl")

    receipt = purge(sandbox, expect=3)
    assert "in-use" in [store["outcome"] for store in receipt["stores"]]
    assert NAME in rollout.read_text(encoding="utf-8")

    model.on("One more thing", "The ledger closes on Friday.")
    screen.enter("One more thing")
    screen.wait_for("The ledger closes on Friday.")
    screen.quit()
    assert purge(sandbox)["status"] == "complete"
    assert her_traces(sandbox) == []

    model.requests.clear()
    codex.ask("Where were we?", "resume", "--last", cwd=ACME)
    assert heard_of_her(model) == []
    assert HIS_FACT in model.heard()
    assert "The ledger closes on Friday." in model.heard()
