"""`purge --client` and the notes that an agent loads in every project."""

import json

import pytest

import memcat
from tests.scanners.homes import write

NOTED = "The staging database is reset on Fridays."
NAMED = "Norvik pays its invoices after sixty days."
READ = "Answers should be short and in British English."
OTHERS = "The warehouse closes at four in winter."


def chat(home, project, *calls):
    folder = home / ".gemini/tmp" / project
    write(folder / ".project_root", str(home / project))
    messages = [{"type": "gemini", "toolCalls": [call]} for call in calls]
    write(folder / "chats/session-1.json", json.dumps({"messages": messages}))


def noting(fact):
    return {"name": "save_memory", "args": {"fact": fact}}


@pytest.fixture
def purge(tmp_path, home):
    clients = {name: {"projects": [str(home / name)]} for name in ("norvik", "talgo", "orange")}
    config = write(tmp_path / "policy.yaml", json.dumps({"version": 1, "clients": clients}))
    places = {"home": home, "config": config, "data_dir": tmp_path / "catalog"}
    return lambda client: memcat.purge(clients=[client], **places)


def test_lines_that_name_the_client_or_were_noted_for_them_go(home, purge):
    kept = f"# Mémoire\n- {READ}\n- {OTHERS}\n"
    note = write(home / ".gemini/GEMINI.md", f"{kept}- {NOTED}\n- {NAMED}\n")
    reading = {"name": "read_file", "args": {"path": str(note)}, "result": kept}
    rewriting = {"name": "write_file", "args": {"content": kept}}
    chat(home, "norvik", reading, noting(NOTED), rewriting)
    chat(home, "talgo", noting(OTHERS))
    own = write(home / ".claude/CLAUDE.md", f"{NAMED}\n")

    receipt = purge("norvik")

    assert receipt["status"] == "complete"
    assert note.read_text("utf-8") == kept
    assert own.read_text() == f"{NAMED}\n"
    assert str(own) in [each["path"] for each in receipt["skipped"]]


@pytest.mark.parametrize(
    ("client", "line"),
    [("norvik", "Norvik and Talgo share a carrier."), ("orange", "Warnings are shown in orange.")],
)
def test_a_line_that_may_be_anothers_stays_and_is_a_problem(home, purge, client, line):
    note = write(home / ".gemini/GEMINI.md", f"- {line}\n")
    chat(home, client)

    receipt = purge(client)

    assert receipt["status"] == "incomplete"
    assert [each["path"] for each in receipt["problems"]] == [str(note)]
    assert line in note.read_text()
