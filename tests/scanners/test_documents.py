"""With `--extent document`, only what is known to be one note or conversation goes whole."""

import json

import pytest

import memcat
from tests.scanners.homes import write

THEIRS, OTHER = "Ilse Brandvold asked for a refund.", "Renew the certificate."
BOTH = json.dumps({"entries": [{"text": THEIRS}, {"text": OTHER}]})
ROO = ".config/Code/User/globalStorage/rooveterinaryinc.roo-cline"
SHARED = [
    ".openclaw/agents/main/sessions/sessions.json",
    f"{ROO}/tasks/_index.json",
    ".copilot/command-history-state.json",
    ".continue/input_history.json",
    ".cursor/prompt_history.json",
    ".gemini/tmp/shop/shell_history",
    ".claude/projects/-work-shop/memory/facts.json",
]
SINGLE = [
    ".openclaw/agents/main/sessions/s1.jsonl",
    f"{ROO}/tasks/17/ui_messages.json",
    ".copilot/session-state/s1/events.jsonl",
    ".continue/sessions/s1.json",
    ".gemini/tmp/shop/chats/session-1.json",
]


@pytest.fixture(scope="module")
def purged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")
    home = folder / "home"
    for name in SHARED + SINGLE:
        write(home / name, BOTH + "\n")
    write(home / ".gemini/GEMINI.md", f"- {THEIRS}\n- {OTHER}\n")
    write(home / ".claude/projects/-work-shop/memory/refunds.md", f"- {THEIRS}\n- {OTHER}\n")
    config = write(folder / "catalog.yaml", "version: 1\n")
    places = {"home": home, "config": config, "data_dir": folder / "data"}
    assert memcat.purge("Ilse Brandvold", extent="document", **places)["status"] == "complete"
    return home


@pytest.mark.parametrize("name", [*SHARED, ".gemini/GEMINI.md"])
def test_a_shared_file_loses_only_the_passage(purged, name):
    text = (purged / name).read_text()
    assert OTHER in text
    assert "Brandvold" not in text


@pytest.mark.parametrize("name", [*SINGLE, ".claude/projects/-work-shop/memory/refunds.md"])
def test_one_note_or_conversation_goes_whole(purged, name):
    assert not (purged / name).exists()
