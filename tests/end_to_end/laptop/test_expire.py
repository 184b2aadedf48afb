import os
import time

from tests.end_to_end.laptop.home import parsed, query, write

DAY = 86_400


def age(days, *paths):
    for path in paths:
        os.utime(path, (time.time() - days * DAY,) * 2)


def test_old_conversations_go_with_all_that_is_theirs_and_nothing_else(memcat, claude):
    old, new = claude.conversation("app", "Old"), claude.conversation("app", "New")
    outputs = [write(each.with_suffix("") / "tool-results/1.txt", "x") for each in (old, new)]
    snapshot = write(claude.root / f"file-history/{old.stem}/ab@v1", "x")
    claude.remember_prompt("app", new, "New", timestamp=int(time.time() * 1000))
    claude.remember_prompt("app", old, "Old", timestamp=1_600_000_000_000)
    stays = [
        claude.note("app", "a.md", "A fact."),
        write(claude.root / "settings.json", "{}"),
        write(claude.root / "CLAUDE.md", "Run make."),
        outputs[1],
    ]
    age(100, old, *stays)
    memcat.configure(policies=[{"match": {"kind": "transcript"}, "retention": "90d"}])
    assert len(memcat.json("expire", "--dry-run")["hits"]) == 4

    receipt = memcat.json("expire", "--yes")

    assert (receipt["status"], receipt["action"]) == ("complete", "expire")
    assert not any(path.exists() for path in (old, outputs[0], snapshot))
    assert all(path.exists() for path in (new, *stays))
    assert [line["display"] for line in parsed(claude.root / "history.jsonl")] == ["New"]


def test_a_clients_rule_covers_only_its_part_of_the_pool(memcat, home, codex):
    (_, acme), (globex_id, globex) = codex.thread("acme", "A"), codex.thread("globex", "G")
    parent_id, parent = codex.thread("acme", "Parent")
    fork_id, _ = codex.thread("acme", "Fork", forked_from_id=parent_id)
    age(40, acme, globex, parent, config := write(codex.root / "config.toml", ""))
    rule = {"match": {"client": "acme"}, "retention": "30d"}
    memcat.configure(clients={"acme": {"projects": ["~/acme"]}}, policies=[rule])

    memcat("expire", "--yes")

    assert [path.exists() for path in (acme, globex, parent, config)] == [False, True, True, True]
    threads = query(codex.root / "state_5.sqlite", "SELECT id FROM threads")
    assert {thread for (thread,) in threads} == {globex_id, parent_id, fork_id}


def test_notes_expire_with_their_index_lines_unless_held(memcat, claude):
    old, held = claude.note("app", "old.md", "Old."), claude.note("app", "held.md", "Pavel Novák.")
    claude.note("app", "new.md", "New.")
    lines = ["- [Old](old.md)\n", "- [New](new.md)\n"]
    index = claude.note("app", "MEMORY.md", "".join(lines))
    age(10, old, held, index, instructions := write(claude.root / "CLAUDE.md", "Run make."))
    memcat("hold", "add", "--subject", "Pavel Novák", "--reason", "Case 1")

    memcat("expire", "--older-than", "1w", "--yes", expect=3)

    assert [path.exists() for path in (old, held, instructions)] == [False, True, True]
    assert index.read_text() == lines[1]
