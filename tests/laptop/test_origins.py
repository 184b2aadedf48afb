"""Ending a project, and homes that came from another machine."""

import shutil
import uuid

from tests.laptop.home import HER, NAME, Claude, lines, write


def test_a_memory_that_projects_share_by_links_is_purged_note_by_note(memcat, home, claude):
    sessions = {}
    for project in ("acme", "globex"):
        sessions[project] = claude.conversation(project, "Hello").stem
        (claude.folder(project) / "memory").symlink_to(home / "synced")
        write(home / f"synced/{project}.md", f"---\noriginSessionId: {sessions[project]}\n---\n")
    write(home / "synced/unknown.md", "Whose is this?\n")

    receipt = memcat.json("purge", "--project", home / "acme", "--yes", expect=3)

    assert sorted(path.name for path in (home / "synced").iterdir()) == ["globex.md", "unknown.md"]
    assert {problem["code"] for problem in receipt["problems"]} == {"shared"}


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

    mistyped = memcat("purge", "--project", home / "Acme", "--dry-run")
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
