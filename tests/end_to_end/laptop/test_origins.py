"""Ending a project, and homes that came from another machine."""

import shutil
import uuid

from tests.end_to_end.laptop.home import HER, NAME, SPELLINGS, Claude, Codex, lines, write
from tests.support.traces import traces
from tests.support.windows import link


def test_a_memory_that_projects_share_by_links_is_purged_note_by_note(memcat, home, claude):
    sessions = {}
    for project in ("acme", "globex"):
        sessions[project] = claude.conversation(project, "Hello").stem
        link(claude.folder(project) / "memory", home / "synced")
        write(home / f"synced/{project}.md", f"---\noriginSessionId: {sessions[project]}\n---\n")
    write(home / "synced/unknown.md", "Whose is this?\n")

    receipt = memcat.json("purge", "--project", home / "acme", "--yes", expect=3)

    assert sorted(path.name for path in (home / "synced").iterdir()) == ["globex.md", "unknown.md"]
    assert {problem["code"] for problem in receipt["problems"]} == {"shared"}


def test_a_conversation_with_one_id_in_two_projects_goes_with_its_own(memcat, home, claude):
    first = claude.conversation("acme", "Hello")
    claude.conversation("globex", "Hello")
    resumed = write(claude.folder("globex") / first.name, lines({"cwd": str(home / "globex")}))

    memcat("purge", "--project", home / "globex", "--yes")

    assert (first.exists(), resumed.exists()) == (True, False)


def test_plans_and_damaged_databases_go_with_their_project(memcat, home, claude, codex):
    copies = {}
    for project in ("acme", "globex"):
        with claude.conversation(project, "Plan it").open("a") as transcript:
            transcript.write(lines({"slug": f"{project}-calm-owl"}))
        thread, _ = codex.thread(project, "Hello")
        copies[project] = [
            write(claude.root / f"plans/{project}-calm-owl.md", "1. Begin.\n"),
            write(codex.root / f"db-backups/{project}/state_5.sqlite", f"\0\0{thread} Hello"),
        ]
    note = write(codex.root / "memories/extensions/ad_hoc/notes/1.md", "Bill monthly.\n")

    mistyped = memcat("purge", "--project", home / "acne", "--dry-run")
    receipt = memcat.json("purge", "--project", home / "acme", "--yes")

    assert f"The nearest that one has is {home / 'acme'}." in mistyped.text
    assert [path.exists() for own in copies.values() for path in own] == [False, False, True, True]
    assert note.exists() and [each["path"] for each in receipt["skipped"]] == [str(note)]


def test_homes_from_other_systems_are_purged_and_verified_where_they_lie(memcat, home, tmp_path):
    backup, files = tmp_path / "backup", []
    for number, cwd in enumerate((r"C:\Users\Jo Kim\w\0", "/Users/jo/w/1", "/srv/staff/jo/w/2")):
        transcript = backup / f".claude/projects/-{number}/{uuid.uuid4()}.jsonl"
        write(transcript, lines({"cwd": cwd, "message": "Hello"}))
        files.append(write(backup / f"w/{number}/CLAUDE.md", f"- Ask {NAME}.\r\n- Test.\r\n"))

    receipt = memcat.json("purge", *HER, "--home", backup, "--yes")["id"]

    assert [file.read_bytes() for file in files] == [b"- Test.\r\n"] * 3
    Claude(backup).conversation("app", f"{NAME} is back.")
    assert memcat.json("verify", receipt, *HER, expect=1)["gone"] is False
    shutil.rmtree(backup)
    assert "another home" in memcat("verify", receipt, *HER, expect=2).text


def test_agents_folders_inside_a_project_are_found(memcat, home, claude):
    claude.conversation("app", "Hello")
    Claude(home, "app/.claude").conversation("app", f"{NAME} called.")
    write(home / "app/.claude/.claude.json", "{}")
    Codex(home / "app").thread("", f"{NAME} called.")

    memcat("purge", *HER, "--yes")

    assert traces(home, *SPELLINGS) == []


def test_a_client_inside_anothers_folder_is_not_erased_with_it(memcat, claude):
    agency, own = (claude.conversation(f"work/{name}", "Hello") for name in ("site", "globex"))
    bracketed, alike = (claude.conversation(name, "Hello") for name in ("v[1]", "v1"))
    (claude.home / "v[1]").mkdir()
    clients = {
        "agency": {"projects": ["~/work/*", "~/v[1]"]},
        "globex": {"projects": ["~/work/globex"]},
    }
    memcat.configure(clients=clients)

    memcat("purge", "--client", "agency", "--yes")

    assert [path.exists() for path in (agency, bracketed, own, alike)] == [False, False, True, True]
