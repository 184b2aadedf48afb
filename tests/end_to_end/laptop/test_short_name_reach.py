"""In which other notes a given name alone is offered for review."""

from tests.end_to_end.laptop.home import NAME, write

GIVEN = NAME.split()[0]


def test_notes_of_no_project_are_in_reach_of_their_own_store(memcat, home):
    write(home / ".openclaw/openclaw.json", "{}")
    write(home / ".openclaw/workspace/MEMORY.md", f"- {NAME} runs the shop.\n")
    write(home / ".openclaw/workspace/memory/2026-01-05.md", f"- {GIVEN} was born in Graz.\n")
    write(home / ".claude/CLAUDE.md", f"- {GIVEN} sings on Fridays.\n")

    hits = memcat.json("find", NAME)["hits"]

    possible = [each["text"] for each in hits if each["certainty"] == "possible"]
    assert possible == [f"- {GIVEN} was born in Graz."]
