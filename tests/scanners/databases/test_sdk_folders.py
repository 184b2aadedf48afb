"""The public contract for the SDKs' default folders. test_every_store.py has the real SDKs."""

from memcat.testing import NOTE, TEXT, ScannerContract
from tests.scanners import homes
from tests.scanners.databases.vector_stores import lancedb
from tests.support.traces import traces


class TestStrands(ScannerContract):
    scanner = "strands"

    def write_home(self, home):
        session = home / ".strands/sessions/session_first"
        homes.write(session / "session.json", {"session_id": "first"})
        message = {"message": {"role": "user", "content": [{"text": TEXT}]}, "message_id": 0}
        homes.write(session / "agents/agent_default/messages/message_0.json", message)
        homes.write(home / ".strands/memory/people.md", NOTE)


def test_the_next_message_of_a_strands_session_may_be_about_them(memcat, home):
    folder = home / ".strands/sessions/session_first/agents/agent_default/messages"
    turns = {"user": "Who is Zoë Müller?", "assistant": "She has diabetes."}
    for number, (role, text) in enumerate(turns.items(), 9):
        message = {"role": role, "content": [{"text": text}]}
        homes.write(folder / f"message_{number}.json", {"message": message})

    hits = memcat.json("find", "Zoë Müller")["hits"]
    assert [hit["text"] for hit in hits if hit["status"] == "possible"] == [turns["assistant"]]
    memcat("purge", "Zoë Müller", "--include-possible", "--yes")
    assert traces(home / ".strands", "diabetes") == []


class TestCrewAi(ScannerContract):
    scanner = "crewai"

    def write_home(self, home):
        folder = home / ".local/share/helpdesk"
        homes.database(
            folder / "flow_states.db",
            "CREATE TABLE flow_states (flow_uuid, timestamp, state_json)",
            flow_states=[("f1", "2026-01-02 03:04:05", {"said": TEXT})],
        )
        rows = [{"content": line, "vector": [1.0, 0.5]} for line in NOTE.splitlines()]
        lancedb(folder / "memory").create_table("memories", rows)


def test_another_programs_files_in_crewais_folder_stay(memcat, home):
    TestCrewAi().write_home(home)
    letter = homes.write(home / ".local/share/helpdesk/letter.md", NOTE)

    memcat("purge", "Zoë Müller", "--yes")

    assert letter.read_text(encoding="utf-8") == NOTE
