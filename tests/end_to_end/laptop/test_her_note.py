"""A note that is the person's goes with every copy, whatever it is called and wherever it lies."""

from dulwich import porcelain

from tests.end_to_end.laptop.home import ADDRESS, HER, HIM, NAME, SPELLINGS, parsed, write
from tests.support.traces import traces

HEADER = f"---\nname: qa-lead\ntitle: {NAME}\ndescription: Is pregnant\ntype: user\n---\n\n"
HIS_NOTE = "---\nname: refunds\n---\n\nRefunds close on Fridays.\n"


def call(name, **arguments):
    return [{"type": "tool_use", "id": "t1", "name": name, "input": arguments}]


def result(text):
    return [{"type": "tool_result", "tool_use_id": "t1", "content": text}]


def numbered(text):
    return "".join(f"{number}\t{line}\n" for number, line in enumerate(text.split("\n"), 1))


def test_files_and_folders_named_for_her_go_whole(memcat, home, claude):
    going = [
        claude.note("app", "people/ines_baecker.md", "Recovering from an operation.\n"),
        claude.note("app", "people/ines-baecker/health.md", "Takes insulin twice a day.\n"),
        claude.note("app", "ines_baecker.json", '{"salary": 91000}'),
        write(claude.root / "rules/ines-baecker.md", "No meetings on dialysis days.\n"),
        write(claude.root / f"uploads/1/{NAME} passport.png", b"\x89PNG\r\n\x1a\n"),
    ]
    claude.note("app", "people/ines-baecker/meeting.md", f"{HIM}\n")
    write(claude.root / "commands/report-for-ines-baecker.md", "Sum up the week.\n")
    by_first_name = claude.note("app", "contact_ines.md", f"{NAME} leads QA.\n\nIs divorcing.\n")
    stays = "- [Build](build.md) — use make\n"
    index = claude.note(
        "app",
        "MEMORY.md",
        "- [QA](people/ines_baecker.md) — operation\n- ines_baecker.json: salary\n"
        f"- Family: [see](contact_ines.md), divorcing\n{stays}",
    )

    found = memcat.json("find", *HER)["hits"]
    memcat("purge", *HER, "--include-possible", "--yes")

    whole = [hit for hit in found if hit["path"] == str(by_first_name) and "divorc" in hit["text"]]
    assert [hit["certainty"] for hit in whole] == ["possible"]
    assert not any(path.exists() for path in (*going, by_first_name))
    assert traces(claude.root, "operation", "insulin", "91000", "dialysis", "divorc", "PNG") == []
    assert index.read_text() == stays
    assert traces(claude.root, HIM) and traces(claude.root, "Sum up the week")


def test_earlier_versions_go_from_the_conversations_that_wrote_or_read_them(memcat, claude):
    old, new = "Was fired from her last job.", "Lives alone above the bakery."
    path = str(claude.note("app", "qa_lead.md", f"{HEADER}{new}\nHas epilepsy\n"))
    gone = "---\nname: ines-baecker\n---\n\nEarns less than the others.\n"
    wrote = claude.conversation(
        "app",
        call("Write", file_path=path, content=f"{HEADER}{old}\n"),
        call("Edit", file_path=path, old_string=old, new_string="Has epilepsy"),
        result(f"Replaced: {old}"),
        call("Write", file_path="/app/notes.md", content="Deploy on Mondays."),
    )
    claude.conversation("app", call("Bash", command=f"echo '{new}' >> {path}"))
    claude.conversation(
        "other",
        result(numbered(gone)),
        result(f"{gone}{HIM}\n{HIS_NOTE}"),
        result(f"---\nname: {NAME}\ndesk: north\n---\nname: Bo\ndesk: south\n"),
        f"Look:\n{gone}\nNow fix the build.",
        call("Write", file_path="/x/memory/ines_baecker.md", content="Sued for overtime.\n"),
    )
    unrelated = claude.conversation("app", f"The baker? {new}")
    before = unrelated.read_bytes()

    memcat("purge", *HER, "--yes")

    assert unrelated.read_bytes() == before and len(parsed(wrote)) == 4
    unrelated.unlink()
    assert traces(claude.root, "fired", "bakery", "epilepsy", "pregnant", "Earns", "Sued") == []
    for text in (
        HIM,
        "desk: south",
        "Refunds close on Fridays.",
        "Now fix the build.",
        "Deploy on Mondays.",
    ):
        assert traces(claude.root, text), text


def test_a_document_takes_its_index_line_but_not_each_conversation_that_loaded_it(memcat, claude):
    line = "- [Late payers](late.md) — who is on medical leave\n"
    note = claude.note("app", "late.md", f"- {NAME} is on leave.\n")
    index = claude.note("app", "MEMORY.md", line)
    loaded = claude.conversation("app", f"Memory:\n{line}", "Fix the build.")

    memcat("purge", *HER, "--extent", "document", "--yes")

    assert not note.exists() and index.read_text() == ""
    assert "Fix the build." in loaded.read_text() and "medical" not in loaded.read_text()


def test_instructions_are_found_at_any_depth_and_their_imports_are_listed(memcat, home, claude):
    claude.conversation("app", "Hello")
    places = (
        "a/b/c/d/e/CLAUDE.md",
        "pkg/.claude/rules/r.md",
        "build/x/AGENTS.md",
        ".claude/notes/n.md",
    )
    files = [write(home / "app" / place, f"- Ask {NAME}.\n- {HIM}\n") for place in places]
    write(home / "app/CLAUDE.md", "See @docs/team.md.\n")
    imported = write(home / "app/docs/team.md", f"- Ask {NAME}.\n")
    with porcelain.init(home / "app") as repository:
        porcelain.add(repository, [home / "app/build/x/AGENTS.md"])

    receipt = memcat.json("purge", *HER, "--yes")

    assert [file.read_text() for file in files] == [f"- {HIM}\n"] * 4
    assert str(imported) in [limit["path"] for limit in receipt["limits"]]
    assert NAME in imported.read_text()


def test_other_projects_keep_their_notes_of_the_same_name(memcat, claude):
    profile = "- [Profile](user.md) — who the user is\n"
    entry = f"- [{NAME}](ines_baecker.md) — "
    indexes, copies = [], []
    for project, address, user in (("app", ADDRESS, NAME), ("other", "ib@other.org", "Pavel")):
        text = f"---\nname: ines-baecker\n---\nMail {address}\n\nWorks in the {project} office.\n"
        claude.note(project, "ines_baecker.md", text)
        claude.note(project, "user.md", f"# {user}\n\nLikes tabs.\n")
        indexes.append(claude.note(project, "MEMORY.md", f"{profile}{entry}{project}\n"))
        said = f"See ines_baecker.md for {NAME} ({address})."
        copies.append(claude.conversation(project, result(numbered(text)), profile, said))
    before = [indexes[1].read_bytes(), copies[1].read_bytes()]

    memcat("purge", *HER, "--not", "ib@other.org", "--yes")

    assert traces(claude.folder("app"), *SPELLINGS, "office", "who the user is") == []
    assert [indexes[1].read_bytes(), copies[1].read_bytes()] == before


def test_a_summary_headed_with_her_name_keeps_others_facts_and_a_fork_its_parent(memcat, codex):
    origin = "applies_to: cwd=/work/acme\n\n"
    text = f"# Task Group: {NAME} payroll\n{origin}- Garnish her wages.\n- {HIM}\n- {NAME} left.\n"
    summary = write(codex.root / "memories/MEMORY.md", text)
    parent, rollout = codex.thread("acme", f"{NAME} left. Fix the build.")
    codex.thread("acme", "Go on.", forked_from_id=parent)
    size = rollout.stat().st_size

    memcat("purge", *HER, "--extent", "document", "--yes")

    assert summary.read_text() == f"# Task Group: [erased] payroll\n{origin}- {HIM}\n"
    assert rollout.stat().st_size == size and "Fix the build." in rollout.read_text()
