"""Holds and running agents: what a purge must leave, and say that it left."""

import json
import os

from memcat import system
from tests.end_to_end.laptop.home import HER, HIM, NAME, SPELLINGS, parsed, sql, write
from tests.support.traces import traces


def outcomes(receipt):
    return {store["outcome"] for store in receipt["stores"]} - {"clean"}


def test_a_held_client_stays_until_the_hold_is_released(memcat, home, claude):
    acme, globex = (claude.conversation(p, f"{NAME} called.") for p in ("acme", "globex"))
    claude.remember_prompt("acme", acme, NAME)
    claude.remember_prompt("globex", globex, NAME)
    memcat("client", "add", "acme", home / "acme")
    added = memcat("hold", "add", "--client", "acme", "--reason", f"{NAME} v. Acme", "--json")
    assert "cleanupPeriodDays" in added.err

    first = memcat.json("purge", *HER, "--yes", expect=3)

    assert outcomes(first) == {"held", "erased"}
    assert (NAME in acme.read_text(), NAME in globex.read_text()) == (True, False)
    assert [line["display"] for line in parsed(claude.root / "history.jsonl")] == [NAME, "[erased]"]
    assert traces(memcat.data, *SPELLINGS) == []
    memcat("purge", "--client", "acme", "--yes", expect=3)
    assert acme.exists()

    memcat("hold", "release", added.json["holds"][0]["id"])
    assert memcat.json("purge", *HER, "--yes")["supersedes"] == first["id"]
    assert memcat.json("hold", "list")["holds"] == []


def test_a_held_person_keeps_shared_passages_and_their_conversations(memcat, home, claude):
    shared = f"- {NAME} and Pavel Novák met.\n"
    note = claude.note("app", "a.md", f"- {NAME} pays late\n{shared}")
    his, other = claude.conversation("app", HIM), claude.conversation("app", "Hello")
    output = write(his.with_suffix("") / "tool-results/1.txt", "No name here.")
    memcat("hold", "add", "--subject", "Pavel Novák", "--reason", "Case 1")

    assert outcomes(memcat.json("purge", *HER, "--yes", expect=3)) == {"held"}
    assert note.read_text() == shared
    memcat("purge", "--project", home / "app", "--yes", expect=3)
    assert [path.exists() for path in (note, his, output, other)] == [True, True, True, False]


def test_a_held_store_is_not_touched(memcat, claude):
    note = claude.note("app", "ines_baecker.md", "Pays late.\n")
    (store,) = [s for s in memcat.json("scan")["stores"] if s["scope"] == "project"]
    memcat("hold", "add", "--store", store["id"], "--reason", "Case 1")

    assert outcomes(memcat.json("purge", *HER, "--yes", expect=3)) == {"held"}
    assert note.read_text() == "Pays late.\n"


def test_a_live_conversation_waits_and_the_rerun_still_knows_her_note(memcat, home, claude):
    secret = "Has type one diabetes since 2019."
    note = claude.note("app", "ines_baecker.md", f"{secret}\n")
    transcript = claude.conversation("app", f"Save {note}", secret)
    state = {"pid": os.getpid(), "sessionId": transcript.stem}
    session = write(claude.root / f"sessions/{os.getpid()}.json", json.dumps(state))

    first = memcat.json("purge", *HER, "--yes", expect=3)

    assert outcomes(first) == {"in-use"}
    assert f"process {os.getpid()}" in first["problems"][0]["reason"]
    assert (note.exists(), secret in transcript.read_text()) == (False, True)
    assert traces(memcat.data, *SPELLINGS, "diabetes") == []

    if system.current.tells_start_ticks:
        session.write_text(json.dumps(state | {"procStart": "1"}))  # a later process took its id
    else:
        session.unlink()
    memcat("purge", *HER, "--yes")
    assert traces(home, *SPELLINGS, "diabetes") == []
    assert list((memcat.data / "requests").iterdir()) == []


def test_a_locked_codex_thread_is_in_use_and_a_stale_lock_is_not(memcat, codex):
    thread, rollout = codex.thread("app", f"{NAME} called.")
    with open(write(codex.root / f"thread-writer-locks/{thread}.lock", "")) as lock:
        assert system.current.lock(lock.fileno())
        assert outcomes(memcat.json("purge", *HER, "--yes", expect=3)) == {"in-use"}
        assert NAME in rollout.read_text()

    assert outcomes(memcat.json("purge", *HER, "--yes")) == {"erased"}


def test_a_file_held_open_for_writing_is_in_use(memcat, claude):
    log = write(claude.root / "debug/agent.txt", f"{NAME} called.\n")
    with open(log, "a"):
        assert outcomes(memcat.json("purge", *HER, "--yes", expect=3)) == {"in-use"}


def test_the_ledger_shows_intent_then_outcome_and_any_tampering(memcat, claude):
    claude.note("app", "a.md", NAME)
    receipt = memcat.json("purge", *HER, "--yes")

    entries = memcat.json("log", "--verify")["entries"]

    assert [(e["outcome"], e["ref"]) for e in entries] == [
        ("intent", receipt["id"]),
        ("complete", receipt["id"]),
    ]
    sql(memcat.data / "catalog.db", "DELETE FROM ledger WHERE seq = 2")
    assert memcat.json("log", "--verify", expect=1)["valid"] is False


def test_held_reasoning_is_not_edited_so_its_signature_still_holds(memcat, claude):
    block = {"type": "thinking", "thinking": f"{NAME} is late. {HIM}", "signature": "c2ln" * 9}
    transcript = claude.conversation("app", f"{NAME} called.", [block])
    memcat("hold", "add", "--subject", "Pavel Novák", "--reason", "Case 7")

    memcat("purge", *HER, "--yes", expect=3)

    assert [line["message"]["content"] for line in parsed(transcript)] == ["[erased]", [block]]


def test_a_held_person_keeps_their_section_index_line_and_prompts(memcat, home, claude):
    section = f"## {NAME}\n- Saw Pavel Novák shred files.\n\n## Other\n"
    team = claude.note("app", "team.md", f"{section}- {HIM}\n")
    claude.note("app", "witness.md", f"---\nname: {NAME}\n---\nReported the fraud.\n")
    index = claude.note("app", "MEMORY.md", "- [Witness](witness.md) — the fraud\n")
    claude.remember_prompt("app", claude.conversation("app", f"{NAME} said so."), "Then what?")
    memcat("hold", "add", *HER, "--reason", "Case 7")

    memcat("purge", "--subject", "Pavel Novák", "--yes", expect=3)
    memcat("purge", "--project", home / "app", "--yes", expect=3)

    assert team.read_text() == section and "witness.md" in index.read_text()
    assert "Then what?" in (claude.root / "history.jsonl").read_text()
