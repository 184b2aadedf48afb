"""`search`, `show`, `read` and `forget`: from some words to a receipt."""

import os

import pytest

from memcat.records import Record
from memcat.workspace.ids import note_passages
from tests.end_to_end.laptop.home import HIM, NAME, parsed, query, write

WRONG = "Invoices now go to the account in Vaduz."
RIGHT = "The ledger closes on the last Friday."
INDEX = f"- [Payments](payments.md) — where invoices go\n- {HIM}\n"


def files(home):
    kept = (path for path in home.rglob("*") if ".local" not in path.parts)
    return {path: path.read_bytes() for path in kept if path.is_file()}


def holding(home, text):
    everywhere = (path for path in home.rglob("*") if path.is_file())
    return [path for path in everywhere if text.encode() in path.read_bytes()]


def first_id(memcat, *words):
    return memcat.json("search", *words)["hits"][0]["id"]


def said(text, role="user"):
    return [{"role": role, "content": text}]


@pytest.fixture
def note(claude):
    text = f"---\nname: payments\n---\n\n- {WRONG}\n- {RIGHT}\n"
    path = claude.note("work/acme", "payments.md", text)
    claude.note("work/acme", "MEMORY.md", INDEX)
    claude.conversation("work/acme", "Save it.", f"Wrote {path}:\n{text}", f"Loaded:\n{INDEX}")
    return path


@pytest.mark.parametrize(
    ("text", "passages"),
    [
        ("# A\n\none\ntwo\n\n- x\n  - y\n", ["# A", "one\ntwo", "- x", "- y"]),
        ("---\nname: n\ndescription: d\n---\nend", ["description: d", "end"]),
        ("```\na\n\nb\n```\n---\n", ["```\na\n\nb\n```"]),
        ("\ufeff- x\r\n- y\r\n", ["- x", "- y"]),
        ("", []),
    ],
)
def test_the_passages_of_a_note(text, passages):
    assert [each.text for each in note_passages("s", Record("p", "memory"), text)] == passages


def test_search_takes_words_in_any_order_and_case_and_can_be_narrowed(memcat, claude, home, note):
    old = claude.note("work/globex", "old.md", "Vaduz INVOICES were late.\n\nÉTÉ\n")
    os.utime(old, (1e9, 1e9))

    def found(*words):
        return {os.path.basename(h["path"]) for h in memcat.json("search", *words)["hits"]}

    assert len(found("vaduz", "invoices")) == 3
    assert found("vaduz invoices", "--kind", "memory") == {"payments.md", "old.md"}
    assert found("vaduz", "--project", home / "work/globex") == found("été") == {"old.md"}
    assert found("vaduz", "--kind", "memory", "--since", "2d") == {"payments.md"}
    assert found("vaduz", "friday") == set()
    assert "1 copy" in memcat("search", "account").text


def test_a_passage_goes_with_its_copies_and_the_rest_stays(memcat, home, note):
    chosen = first_id(memcat, "vaduz", "--kind", "memory")
    note.write_text(note.read_text().replace("- Inv", "- Added since.\n- Inv"))
    before = files(home)
    assert WRONG in memcat("forget", chosen, "--dry-run").text
    assert files(home) == before

    receipt = memcat.json("forget", chosen, "--yes")
    assert (receipt["status"], receipt["action"]) == ("complete", "forget")
    assert note.read_text() == f"---\nname: payments\n---\n\n- Added since.\n- {RIGHT}\n"
    assert holding(home, "Vaduz") == []
    assert len(holding(home, RIGHT)) == len(holding(home, "[Payments]")) == 2
    assert "changes with its words" in memcat("forget", chosen, "--yes", expect=2).text


@pytest.mark.parametrize("by", ["path", "id", "its last passage"])
def test_a_note_goes_with_its_index_line(memcat, home, note, by):
    name = note
    if by == "id":
        name = next(n["id"] for n in memcat.json("show", "acme")["notes"] if n["path"] == str(note))
    elif by == "its last passage":
        memcat("forget", first_id(memcat, "friday", "--kind", "memory"), "--yes")
        name = first_id(memcat, "vaduz", "--kind", "memory")
    assert memcat.json("forget", name, "--yes")["status"] == "complete"
    assert not note.exists()
    assert note.with_name("MEMORY.md").read_text() == f"- {HIM}\n"
    assert holding(home, "Vaduz") == holding(home, RIGHT) == holding(home, "[Payments]") == []


def test_the_same_words_stay_in_another_note_and_project_and_are_listed(memcat, claude, home, note):
    staying = [
        claude.note("work/acme", "other.md", f"{WRONG}\n"),
        claude.note("work/globex", "payments.md", f"{WRONG}\n"),
        claude.conversation("work/globex", WRONG),
    ]
    index = claude.note("work/globex", "MEMORY.md", INDEX)
    receipt = memcat.json("forget", note, "--yes")
    assert set(holding(home, "Vaduz")) == set(staying)
    assert index.read_text() == INDEX
    assert {each["path"] for each in receipt["skipped"]} >= set(map(str, staying))


def test_a_short_passage_has_copies_only_where_its_note_was_seen(memcat, claude):
    note = claude.note("work/acme", "style.md", f"- Use tabs\n- {RIGHT}\n")
    saw = claude.conversation("work/acme", f"{note}\n- Use tabs\nUse tabs in make files.")
    other = claude.conversation("work/acme", "Use tabs")
    memcat("forget", first_id(memcat, "tabs", "--kind", "memory"), "--yes")
    assert parsed(saw)[0]["message"]["content"] == f"{note}\n- [erased]\nUse tabs in make files."
    assert parsed(other)[0]["message"]["content"] == "Use tabs"


def test_a_line_goes_from_a_conversation_even_out_of_json_in_json(memcat, codex):
    arguments = '{"cmd": "echo one\\nexport PIN=4471 # the door\\necho two"}'
    _, rollout = codex.thread("work/acme", "Go.", {"type": "function_call", "arguments": arguments})
    memcat("forget", first_id(memcat, "pin=4471"), "--yes")
    left = parsed(rollout)[-1]["payload"]["arguments"]
    assert left == '{"cmd": "echo one\\n[erased]\\necho two"}'


def test_a_conversation_is_listed_read_and_forgotten_whole(memcat, claude, codex, home):
    gone = claude.conversation("work/acme", said(WRONG), said("No\x1b[2Jted.", "assistant"))
    kept = claude.conversation("work/acme", RIGHT)
    claude.remember_prompt("work/acme", gone, WRONG)
    claude.remember_prompt("work/acme", kept, RIGHT)
    _, rollout = codex.thread("work/acme", WRONG)
    stays, _ = codex.thread("work/acme", RIGHT)
    listed = {each["text"]: each["id"] for each in memcat.json("show", "acme")["conversations"]}
    assert listed.keys() == {WRONG, RIGHT}
    assert f"You: {WRONG} Agent: No\\x1b[2Jted." in memcat("read", listed[WRONG]).text

    assert memcat.json("forget", listed[WRONG], rollout, "--yes")["status"] == "complete"
    assert holding(home, "Vaduz") == []
    assert {kept, claude.root / "history.jsonl"} <= set(holding(home, RIGHT))
    assert query(codex.root / "state_5.sqlite", "SELECT id FROM threads") == [(stays,)]


def test_a_conversation_is_forgotten_only_with_its_forks(memcat, codex, home):
    parent_id, parent = codex.thread("work/acme", WRONG)
    fork_id, fork = codex.thread("work/acme", "Another way.", forked_from_id=parent_id)
    _, forks_fork = codex.thread("work/acme", "A third way.", forked_from_id=fork_id)
    _, leaf = codex.thread("work/acme", "A dead end.", forked_from_id=parent_id)
    memcat("forget", leaf, "--yes")
    before = files(home)

    memcat("forget", parent, fork, "--yes", expect=2)
    refusal = memcat("forget", parent, "--yes", expect=2).text
    assert "could not be resumed" in refusal
    assert files(home) == before

    memcat(*refusal.partition("run: memcat ")[2].split(), "--yes")
    assert not any(path.exists() for path in (parent, fork, forks_fork, leaf))


def test_forget_takes_the_ids_of_read_and_of_find(memcat, claude, note):
    team = claude.note("work/acme", "team.md", f"- {NAME} is away.\n- {HIM}\n- {RIGHT}\n")
    hers = claude.note("work/acme", "ines_baecker.md", f"---\nname: x\n---\n{NAME} owes.\n\nIll.\n")
    of_find = [hit["id"] for hit in memcat.json("find", NAME)["hits"]]
    of_read = memcat.json("read", team)["turns"][0]["passages"][2]["id"]
    assert f"{of_read} - {RIGHT}" in memcat("read", team, "--ids").text
    memcat("forget", *of_find, of_read, "--yes")
    assert team.read_text() == f"- {HIM}\n"
    assert not hers.exists()
    assert RIGHT in note.read_text()


def test_a_hold_stops_it_and_the_same_id_finishes_later(memcat, home, note):
    chosen = first_id(memcat, "vaduz", "--kind", "memory")
    memcat("hold", "add", "--store", "acme", "--reason", "Case 7")
    before = files(home)
    assert memcat.json("forget", chosen, "--yes", expect=3)["status"] == "incomplete"
    assert files(home) == before
    memcat("hold", "release", memcat.json("hold", "list")["holds"][0]["id"], "--reason", "Over")
    note.write_text(f"- {RIGHT}\n")  # as if a run had been killed after the note
    assert memcat.json("forget", chosen, "--yes")["status"] == "complete"
    assert holding(home, "Vaduz") == []


def test_bad_input_changes_nothing_and_says_what_to_do(memcat, claude, home, note):
    talk = claude.conversation("work/acme", "Hello.")
    own = write(home / "work/acme/README.md", WRONG)
    before = files(home)
    for arguments, step in [
        (("forget", note, "0123456789ab", "--yes"), "memcat search"),
        (("forget", own, "--yes"), "memcat search"),
        (("forget", note.parent, "--yes"), "memcat search"),
        (("forget", "", "--yes"), "memcat search"),
        (("forget", note, talk, "--yes"), "First run: memcat forget"),
        (("forget", note), "--yes"),
        (("read", "0123456789ab"), "memcat search"),
        (("search", " "), "Give a word"),
        (("search", "vaduz", "--since", "soon"), "7d"),
        (("search", "vaduz", "--kind", "notes"), "memory"),
    ]:
        assert step in memcat(*arguments, expect=2).text
    assert files(home) == before


def test_a_store_is_named_by_its_project_or_the_start_of_its_id(memcat, claude, note):
    claude.conversation("old/acme", "Hello.")
    assert "more of the project's path" in memcat("show", "acme", expect=2).text
    (store,) = memcat.json("show", "work/acme")["stores"]
    assert memcat.json("show", store["id"][-8:-2])["stores"] == [store]
