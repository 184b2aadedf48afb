"""The extent of an erasure, and that all else stays byte for byte."""

import json
import os

from tests.end_to_end.laptop.home import ADDRESS, HER, HIM, NAME, SPELLINGS, lines, parsed, write
from tests.support.traces import traces
from tests.support.windows import link

NOTES = {
    "bullet": (f"- a\n- {NAME} pays late\n  - by post\n- b\n", "- a\n- b\n"),
    "row": (
        f"| who | x |\n|--|--|\n| {NAME} | 1 |\n| Bo | 2 |\n",
        "| who | x |\n|--|--|\n| Bo | 2 |\n",
    ),
    "paragraph": (f"One.\n\n{NAME} pays\nlate.\n\nTwo.\n", "One.\n\nTwo.\n"),
    "fields": (f"Name: {NAME}\nBorn: 1979\nSalary: 90\n\nShe is ill.\n", ""),
    "section": (f"# T\n## {NAME}\nill\n### More\nx\n## Build\nmake\n", "# T\n## Build\nmake\n"),
    "shared": (f"- {NAME} and Pavel Novák met.\n", "- [erased] and Pavel Novák met.\n"),
    "sentence": (f"{NAME} pays late. {HIM}\n", f"{HIM}\n"),
    "pronoun": (f"- {NAME} called.\n- She is ill.\n- make it\n", "- make it\n"),
    "crlf": (f"- a\r\n- {NAME}\r\n- b\r\n", "- a\r\n- b\r\n"),
    "path": ("Run /srv/ines-baecker/go.sh daily.\n", "Run /srv/erased/go.sh daily.\n"),
    "own address": (f"- {NAME} <ib@corp.example> is ill\n- b\n", "- b\n"),
}
PROMPTS = {
    f"One. {NAME} called. She is ill. Two.": "One. [erased] Two.",
    f"<b>Ask {NAME}</b> then build": "<b>[erased]</b> then build",
    f"a,b,c\n{NAME},x,1\nPavel Novák,y,2\n": "a,b,c\n[erased],[erased],[erased]\nPavel Novák,y,2\n",
    f"VALUES (1,'{NAME}'),(2,'Pavel Novák');": "VALUES (0,'[erased]'),(2,'Pavel Novák');",
    f"From: {ADDRESS}\nSubject: hi": "From: [erased]\nSubject: [erased]",
    f"Tell Pavel Novák that {NAME} paid.": "Tell Pavel Novák that [erased] paid.",
    json.dumps([{"name": NAME, "iban": "DE44"}, {"name": "Bo Chen", "iban": "FR76"}]): json.dumps(
        [{"name": "[erased]", "iban": "[erased]"}, {"name": "Bo Chen", "iban": "FR76"}]
    ),
    "Inès Bäckerei is a bakery.": "Inès Bäckerei is a bakery.",
}


def prompts_of(transcript):
    return [record["message"]["content"] for record in parsed(transcript)]


def test_passages_in_notes_and_conversations(memcat, claude):
    notes = {name: claude.note("app", f"{name}.md", old) for name, (old, _) in NOTES.items()}
    transcript = claude.conversation("app", *PROMPTS)

    memcat("purge", *HER, "--yes")

    after = {name: path.read_bytes().decode() for name, path in notes.items()}
    assert after == {name: new for name, (_, new) in NOTES.items()}
    assert prompts_of(transcript) == list(PROMPTS.values())


def test_her_note_goes_with_its_index_line_links_and_copies(memcat, home, claude):
    body = f"# {NAME}\n\nHas type one diabetes since 2019.\n\n- age 47\n- Reply within a day\n"
    note = claude.note(
        "app", "billing.md", f"---\nname: billing\ndescription: Who owes us most\n---\n{body}"
    )
    line = "- [Billing](billing.md) — who disputes 4471\n"
    index = claude.note("app", "MEMORY.md", f"{line}- [Team](team.md) — {HIM}\n")
    team = claude.note("app", "team.md", f"{HIM} See [[billing]].\n\n- Reply within a day\n")
    numbered = "".join(f"{n}\t{text}\n" for n, text in enumerate(note.read_text().split("\n"), 1))
    read = claude.conversation(
        "app", numbered, "So: Has type one diabetes since 2019.", team.read_text()
    )
    loaded = claude.conversation("app", f"Memory:\n{index.read_text()}")
    stranger = claude.conversation("other", "My cat: Has type one diabetes since 2019.", "age 47")
    untouched = stranger.read_bytes()

    memcat("purge", *HER, "--yes")

    assert not note.exists()
    assert index.read_text() == f"- [Team](team.md) — {HIM}\n"
    assert team.read_text() == f"{HIM} See [erased].\n\n- Reply within a day\n"
    assert traces(claude.folder("app"), *SPELLINGS, "diabetes", "age 47", "owes us", "4471") == []
    assert "Reply within a day" in prompts_of(read)[2]
    assert HIM in prompts_of(loaded)[0]
    assert stranger.read_bytes() == untouched


def test_what_stood_under_her_heading_goes_from_conversations_too(memcat, home, claude):
    text = f"## {NAME}\n- on sick leave until June\n- owes 40\n\n## Build\n- run make\n"
    write(claude.root / "CLAUDE.md", text)
    transcript = claude.conversation("app", text)

    memcat("purge", *HER, "--yes")

    assert prompts_of(transcript) == [
        "## [erased]\n- [erased]\n- [erased]\n\n## Build\n- run make\n"
    ]


def test_a_note_only_named_after_her_keeps_other_peoples_facts(memcat, claude):
    note = claude.note("app", "call_with_ines_baecker.md", f"- {NAME} called\n- {HIM}\n")

    memcat("purge", *HER, "--yes")

    assert [path.name for path in note.parent.iterdir()] == ["call_with_erased.md"]
    assert note.with_name("call_with_erased.md").read_text() == f"- {HIM}\n"


def test_extent_mention_takes_only_the_identifier(memcat, claude):
    note = claude.note("app", "facts.md", f"- {NAME} pays late\n")

    memcat("purge", *HER, "--yes", "--extent", "mention")

    assert note.read_text() == "- [erased] pays late\n"


def test_extent_document_takes_the_conversation_and_no_other(memcat, claude):
    hers, his = claude.conversation("app", f"{NAME} called."), claude.conversation("app", HIM)
    output = write(hers.with_suffix("") / "tool-results/1.txt", "No name here.")
    claude.remember_prompt("app", hers, "Go on")
    claude.remember_prompt("app", his, "Hello")
    note = claude.note("app", "facts.md", f"- {NAME}\n- more\n")
    instructions = write(claude.root / "CLAUDE.md", f"- Ask {NAME}\n- Run make\n")

    memcat("purge", *HER, "--yes", "--extent", "document")

    assert [path.exists() for path in (hers, output, note, his)] == [False, False, False, True]
    assert [line["display"] for line in parsed(claude.root / "history.jsonl")] == ["Hello"]
    assert instructions.read_text() == "- Run make\n"


def test_possible_hits_are_shown_apart_and_go_only_on_request(memcat, claude):
    text = f"- {NAME} called\n- make\n- Inès wants tea\n"
    first, alone = (
        claude.note("app", "a.md", text),
        claude.note("app", "b.md", "- Inès wants tea\n"),
    )
    hits = memcat.json("find", *HER)["hits"]
    assert [(hit["certainty"], hit["where"]["line"]) for hit in hits] == [
        ("certain", 1),
        ("certain", 3),
        ("possible", 1),
    ]

    assert memcat.json("purge", *HER, "--yes")["totals"]["possible"] == 1
    assert (first.read_text(), alone.read_text()) == ("- make\n", "- Inès wants tea\n")
    first.write_text(text)
    memcat("purge", *HER, "--yes", "--include-possible")
    assert (first.read_text(), alone.read_text()) == ("- make\n", "")


def test_encoding_mode_and_time_stay(memcat, claude):
    text = f"- {NAME}\r\n- café\r\n"
    wide = claude.note("app", "wide.md", text.encode("utf-16"))
    latin = claude.note("app", "latin.md", text.encode("cp1252"))
    wide.chmod(0o640)
    os.utime(wide, ns=(1_600_000_000_000_000_000, 1_600_000_000_123_456_789))
    before = wide.stat()

    memcat("purge", *HER, "--yes")

    assert wide.read_bytes() == "- café\r\n".encode("utf-16")
    assert latin.read_bytes() == "- café\r\n".encode("cp1252")
    assert (wide.stat().st_mode, wide.stat().st_mtime_ns) == (before.st_mode, before.st_mtime_ns)


def test_a_link_stays_a_link(memcat, home, claude):
    real = write(home / "dotfiles/CLAUDE.md", f"- {NAME}\n- {HIM}\n")
    claude.root.mkdir()
    link(claude.root / "CLAUDE.md", real)
    real.chmod(0o640)
    before = real.stat()

    memcat("purge", *HER, "--yes")

    assert (claude.root / "CLAUDE.md").is_symlink()
    assert real.read_bytes() == f"- {HIM}\n".encode()
    assert (real.stat().st_mode, real.stat().st_mtime_ns) == (before.st_mode, before.st_mtime_ns)


def test_a_name_in_a_working_folder_needs_a_project_purge(memcat, home, claude):
    project = f"clients/{NAME}"
    transcript = claude.conversation(project, "Hello")
    write(home / ".claude.json", json.dumps({"projects": {str(home / project): {}, "/srv/x": {}}}))
    before = transcript.read_bytes()

    receipt = memcat.json("purge", *HER, "--yes", expect=3)
    assert all("purge --project" in problem["next_step"] for problem in receipt["problems"])
    assert transcript.read_bytes() == before

    memcat("scan")
    memcat("purge", "--project", home / project, "--yes")
    assert memcat.json("purge", *HER, "--yes")["supersedes"] == receipt["id"]
    assert json.loads((home / ".claude.json").read_text()) == {"projects": {"/srv/x": {}}}
    assert traces(home, *SPELLINGS, "B-cker") == []


def test_credentials_and_the_users_own_files_are_left_alone(memcat, home, claude, codex):
    claude.conversation("app", "Hello")
    files = [
        write(claude.root / ".credentials.json", lines({"account": ADDRESS})),
        write(codex.root / "auth.json", lines({"account": ADDRESS})),
        write(home / "app/README.md", NAME),
        write(home / "app/.claude/worktrees/x/notes.md", NAME),
    ]
    nested = write(home / "app/services/api/CLAUDE.md", f"- {NAME}\n")

    assert [hit["path"] for hit in memcat.json("find", *HER)["hits"]] == [str(nested)]
    memcat("purge", *HER, "--yes")
    assert all(traces(path, *SPELLINGS) for path in files)


def test_narrowing_to_a_project_leaves_the_rest(memcat, home, claude):
    acme, globex = (claude.conversation(p, f"{NAME} called.") for p in ("acme", "globex"))
    claude.remember_prompt("acme", acme, NAME)
    claude.remember_prompt("globex", globex, NAME)

    receipt = memcat.json("purge", *HER, "--project", home / "acme", "--yes")

    assert (prompts_of(acme), prompts_of(globex)) == (["[erased]"], [f"{NAME} called."])
    assert [line["display"] for line in parsed(claude.root / "history.jsonl")] == ["[erased]", NAME]
    assert str(claude.folder("globex")) not in [store["location"] for store in receipt["stores"]]
