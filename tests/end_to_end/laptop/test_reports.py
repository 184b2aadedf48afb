"""Faults that were reported against these agents and the tools around them."""

import base64
import gzip
import json
import random

import pytest
import zstandard

from tests.end_to_end.laptop.home import (
    HER,
    HIM,
    MEMORIES,
    NAME,
    SPELLINGS,
    Claude,
    lines,
    parsed,
    query,
    sql,
    write,
)
from tests.support.traces import traces

SAID = f"{NAME} disputes the invoice. {HIM}"


def found_in(memcat, **options):
    return {hit["path"] for hit in memcat.json("find", *HER, **options)["hits"]}


def purge(memcat, home, **options):
    assert memcat.json("purge", *HER, "--yes", **options)["status"] == "complete"
    assert traces(home, *SPELLINGS) == []


def test_a_thread_goes_from_every_state_database(memcat, home, codex):
    thread, rollout = codex.thread("app", SAID)
    codex.thread("app", SAID, state="state_4.sqlite")
    write(codex.root / "history.jsonl", lines({"session_id": thread, "ts": 1, "text": SAID}))

    purge(memcat, home)

    assert found_in(memcat) == set()
    assert query(codex.root / "state_4.sqlite", "SELECT title FROM threads") == [
        (f"[erased] {HIM}",)
    ]
    assert HIM in rollout.read_text()


def test_what_outlives_a_deleted_rollout(memcat, home, codex):
    index = write(codex.root / "session_index.jsonl", lines({"id": "1", "thread_name": NAME}))
    pieces = [("INSERT INTO logs VALUES (NULL, ?)", [text]) for text in (NAME, "ines.ba", "ecker@")]
    logs, nested = codex.root / "logs_2.sqlite", codex.root / "sqlite/codex-dev.db"
    sql(logs, "CREATE TABLE logs (thread_id, feedback_log_body)", *pieces)
    row = ("INSERT INTO local_thread_catalog VALUES (?)", [NAME])
    sql(nested, "CREATE TABLE local_thread_catalog (title)", row)

    assert found_in(memcat) == {str(index), str(logs), str(nested)}
    purge(memcat, home)
    assert traces(home, "ines.ba", "ecker@") == []


def test_side_files_are_searched_with_or_without_their_transcript(memcat, home, claude):
    transcript = claude.conversation("app", SAID)
    session, dead = transcript.stem, "11111111-2222-3333-4444-555555555555"
    index = {"entries": [{"sessionId": dead, "firstPrompt": SAID}]}
    paths = {
        transcript,
        write(transcript.with_suffix("") / "subagents/agent-1.jsonl", lines({"text": SAID})),
        write(claude.folder("app") / dead / "tool-results/1.txt", SAID),
        write(claude.folder("app") / "sessions-index.json", json.dumps(index)),
        write(claude.root / f"file-history/{session}/ab12@v1", SAID),
        write(claude.root / f"uploads/{session}/letter.txt", SAID),
        write(claude.root / f"session-env/{session}", f"export CUSTOMER='{NAME}'"),
        write(claude.root / "added-next-release/anything.dat", SAID),
    }

    assert found_in(memcat) == set(map(str, paths))
    purge(memcat, home)
    # An edited snapshot would be written into the user's project by a rewind.
    assert not (claude.root / f"file-history/{session}/ab12@v1").exists()


def test_compressed_rollouts_and_their_plain_twins(memcat, home, codex):
    _, cold = codex.thread("app", "Hello", SAID)
    _, warm = codex.thread("app", "Hello", SAID)
    plain = cold.read_bytes()
    packed = write(cold.with_suffix(".jsonl.zst"), zstandard.compress(plain))
    cold.unlink()
    twin = write(warm.with_suffix(".jsonl.gz"), gzip.compress(warm.read_bytes()))

    assert found_in(memcat) == {str(packed), str(warm), str(twin)}
    purge(memcat, home)
    after = zstandard.ZstdDecompressor().stream_reader(packed.read_bytes()).read()
    assert len(after) == len(plain)
    assert HIM.encode() in after


def test_signatures_never_match(memcat, claude):
    noise = "EqQBCkYIBxgCKkB" + "annlee" + "Zm9vYmFyYmF6cXV4+AnnLee/9w=="
    blocks = [{"type": "thinking", "thinking": "Hm.", "signature": noise}]
    claude.conversation("app", blocks, [{"thinkingSignature": noise}])

    assert memcat.json("find", "--subject", "Ann Lee")["hits"] == []


def test_reasoning_goes_whole_only_where_there_is_a_hit(memcat, home, claude, codex):
    thinking = [{"type": "thinking", "thinking": "She is ill.", "signature": "c2lnbmVk" * 9}]
    hers, other = claude.conversation("app", SAID, thinking), claude.conversation("app", thinking)
    reasoning = {"type": "reasoning", "summary": [], "encrypted_content": "gAAAA" + "b" * 200}
    parent, rollout = codex.thread("app", SAID, reasoning)
    _, fork = codex.thread("app", "Go on", reasoning, forked_from_id=parent)
    _, unrelated = codex.thread("app", "Hello", reasoning)
    size = rollout.stat().st_size

    purge(memcat, home)

    assert parsed(hers)[1]["message"]["content"] == [{"type": "text", "text": "[erased]"}]
    assert parsed(other)[0]["message"]["content"] == thinking
    assert "gAAAA" not in rollout.read_text() + fork.read_text()
    assert parsed(unrelated)[2]["payload"] == reasoning
    assert rollout.stat().st_size == size


def test_offsets_into_a_rollout_still_hold(memcat, home, codex):
    thread, rollout = codex.thread("app", SAID, f"Ask {NAME}", "Two", "Three")
    before, modified = rollout.read_bytes(), rollout.stat().st_mtime_ns
    copy = ("INSERT INTO thread_items VALUES (?, ?)", [thread, json.dumps({"text": SAID})])
    history = codex.root / "thread_history_1.sqlite"
    sql(history, "CREATE TABLE thread_items (thread_id, item_json)", copy)

    purge(memcat, home)

    after = rollout.read_bytes()
    assert list(map(len, after.split(b"\n"))) == list(map(len, before.split(b"\n")))
    assert [record["ordinal"] for record in parsed(rollout)] == [0, 1, 2, 3, 4]
    assert rollout.stat().st_mtime_ns == modified
    ((item,),) = query(history, "SELECT item_json FROM thread_items")
    assert json.loads(item) == {"text": f"[erased] {HIM}"}


def test_torn_lines_half_emoji_and_line_separators(memcat, home, claude):
    odd = f'{{"text":"Fine \\ud83d.\u2028{NAME} called. Next \\ud83d"}}\n'.encode()
    torn = f'{{"text":"Before. {NAME} wro\n'.encode()
    stray = b'{"text":"caf\xe9. ' + NAME.encode() + b' left."}\n'
    path = write(claude.folder("app") / "one.jsonl", b'{"a":1}\n' + torn + odd + stray)

    assert "called" in memcat("find", *HER).out
    purge(memcat, home)
    assert path.read_bytes() == (
        b'{"a":1}\n{"text":"Before. [erased]\n'
        + '{"text":"Fine \\ud83d.\u2028[erased] Next \\ud83d"}\n'.encode()
        + b'{"text":"caf\xe9. [erased]"}\n'
    )


def test_a_large_picture_stays_and_the_name_after_it_goes(memcat, home, codex):
    picture = base64.b64encode(random.Random(1).randbytes(6 << 20)).decode()
    _, rollout = codex.thread("app", "See", {"image_url": f"data:image/png;base64,{picture}"}, SAID)

    assert [hit["where"]["line"] for hit in memcat.json("find", *HER)["hits"]] == [4]
    memcat("purge", *HER, "--yes")
    text = rollout.read_text()
    assert picture in text
    assert NAME not in text


@pytest.mark.parametrize(("one", "other"), [("甲方", "乙方"), ("a.b", "a/b")])
def test_projects_that_share_a_folder_are_purged_apart(memcat, home, claude, one, other):
    first, second = claude.conversation(one, "First"), claude.conversation(other, "Second")
    for name, transcript in (("first.md", first), ("second.md", second)):
        claude.note(one, name, f"---\noriginSessionId: {transcript.stem}\n---\nA fact.\n")
    index = claude.note(one, "MEMORY.md", "- [First](first.md)\n- [Second](second.md)\n")
    (store,) = [s for s in memcat.json("scan")["stores"] if s["scope"] == "project"]
    assert store["projects"] == sorted([str(home / one), str(home / other)])

    memcat("purge", "--project", home / one, "--yes")

    left = {path.name for path in claude.folder(one).rglob("*.*")}
    assert left == {second.name, "second.md", "MEMORY.md"}
    assert index.read_text() == "- [Second](second.md)\n"


def test_a_note_of_unknown_origin_in_a_shared_folder_is_a_problem(memcat, home, claude):
    claude.conversation("a.b", "First"), claude.conversation("a-b", "Second")
    note = claude.note("a.b", "either.md", "A fact.\n")

    receipt = memcat.json("purge", "--project", home / "a.b", "--yes", expect=3)

    assert [(p["code"], p["path"]) for p in receipt["problems"]] == [("shared", str(note))]
    assert note.exists()


def test_a_stranded_worktree_is_listed_and_searched(memcat, home, claude):
    note = claude.note("app/.claude/worktrees/x", "unlisted.md", f"- {SAID}\n")

    assert str(note.parents[1]) in [store["location"] for store in memcat.json("scan")["stores"]]
    assert found_in(memcat) == {str(note)}
    memcat("purge", "--project", home / "app/.claude/worktrees/x", "--yes")
    assert not note.exists()


@pytest.mark.parametrize("database", ["state_5.sqlite", "memories_1.sqlite"])
def test_one_client_leaves_the_pool_and_the_other_stays(memcat, home, codex, database):
    facts = {"acme": "Refunds need two signatures here.", "globex": "The limiter allows ten calls."}
    memories, raw, merged = codex.root / "memories", "# Raw Memories\n\n", ""
    threads = {client: codex.thread(client, fact)[0] for client, fact in facts.items()}
    sql(codex.root / database, MEMORIES)
    for client, fact in facts.items():
        thread, cwd = threads[client], home / client
        row = ("INSERT INTO stage1_outputs VALUES (?, ?, ?)", [thread, fact, fact])
        sql(codex.root / database, "", row)
        header = f"thread_id: {thread}\ncwd: {cwd}\n\n"
        write(memories / f"rollout_summaries/{client}.md", f"{header}- {fact}\n")
        raw += f"## Thread `{thread}`\ncwd: {cwd}\n\n- {fact}\n\n"
        merged += f"# Task Group: {client}\napplies_to: cwd={cwd}\n- {fact}\n\n"
    write(memories / "raw_memories.md", raw)
    write(memories / "MEMORY.md", merged)
    profile = "The user bills hospitals on weekdays."
    summary = f"v1\n\n## User Profile\n\n{profile}\n\n### {home / 'acme'}\n- {facts['acme']}\n"
    write(memories / "memory_summary.md", summary)
    _, loaded = codex.thread("globex", "Hello", f"{summary}\nEnd of memory.")
    memcat("client", "add", "acme", home / "acme")

    memcat("purge", "--client", "acme", "--yes")

    assert traces(codex.root, facts["acme"], profile, threads["acme"]) == []
    assert (memories / "memory_summary.md").read_text().startswith("v1\n")
    assert "End of memory." in loaded.read_text()
    for name in ("MEMORY.md", "raw_memories.md", "rollout_summaries/globex.md"):
        assert facts["globex"] in (memories / name).read_text()
    kept = query(codex.root / database, "SELECT raw_memory FROM stage1_outputs")
    assert kept == [(facts["globex"],)]


def test_a_project_leaves_the_end_of_a_large_pool(memcat, home, codex):
    facts = {"globex": "Ten calls é. " * 700_000, "acme": "Refunds need two signatures."}
    sections = {}
    for client, fact in facts.items():
        thread = codex.thread(client, "Hello")[0]
        sections[client] = f"## Thread `{thread}`\ncwd: {home / client}\n\n- {fact}\n\n"
    pool = write(codex.root / "memories/raw_memories.md", "".join(sections.values()))

    memcat("purge", "--project", home / "acme", "--yes")

    is_only_the_others = pool.read_text("utf-8") == sections["globex"]
    assert is_only_the_others


def test_moved_and_default_folders_are_all_searched(memcat, home, claude, tmp_path):
    moved, second = Claude(tmp_path, "elsewhere"), Claude(home, ".claude-work")
    aliased = Claude(home, "configs/client")
    write(home / ".zshrc", "alias cc='CLAUDE_CONFIG_DIR=\"$HOME/configs/client\" claude'\n")
    write(claude.root / "settings.json", json.dumps({"autoMemoryDirectory": "~/notes"}))
    state = json.dumps({"history": [SAID]})
    default = {
        write(claude.root / "CLAUDE.md", SAID),
        write(home / "notes/pooled.md", SAID),
        write(home / ".claude.json.backup.17", state),
        write(claude.root / "backups/.claude.json.backup.18", state),
        *(agent.conversation("app", SAID) for agent in (claude, second, aliased)),
    }
    everywhere = {
        *default,
        moved.conversation("app", SAID),
        write(moved.root / ".claude.json", state),
    }

    assert found_in(memcat, env={"CLAUDE_CONFIG_DIR": ""}) == set(map(str, default))
    assert found_in(memcat, env={"CLAUDE_CONFIG_DIR": str(moved.root)}) == set(map(str, everywhere))
