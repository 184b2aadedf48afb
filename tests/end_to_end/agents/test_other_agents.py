"""Gemini CLI, OpenCode and the MCP memory server write a home, and work on after a purge."""

import json

from tests.end_to_end.agents.story import (
    ACME,
    ANSWER,
    HER_FACT,
    HIS_FACT,
    NAME,
    TABLE,
    her_traces,
    make_project,
    purge,
    purge_and_resume,
)
from tests.support.rig.agents import McpClient
from tests.support.rig.model import Call
from tests.support.rig.sandbox import HOME


def test_gemini_cli(sandbox, model, gemini):
    make_project(sandbox)
    memory = f"{HOME}/.gemini/tmp/acme/memory/MEMORY.md"
    model.on(
        "Save this",
        Call("read_file", {"file_path": TABLE}),
        Call("write_file", {"file_path": memory, "content": f"- {HER_FACT}\n- {HIS_FACT}\n"}),
        ANSWER,
        thinking=f"This is about {NAME}.",
    )
    gemini.ask(f"Save this. {HER_FACT} {HIS_FACT}", "--yolo", cwd=ACME)
    assert HER_FACT in sandbox.read(memory)

    purge_and_resume(sandbox, model, gemini, "--resume", "latest")
    assert sandbox.read(memory) == f"- {HIS_FACT}\n"


def test_opencode(sandbox, model, opencode):
    make_project(sandbox)
    model.on(
        "Save this",
        Call("read", {"filePath": TABLE}),
        Call("write", {"filePath": f"{ACME}/notes.txt", "content": f"{HER_FACT}\n{HIS_FACT}\n"}),
        ANSWER,
        thinking=f"This is about {NAME}.",
    )
    opencode.ask(f"Save this. {HER_FACT} {HIS_FACT}", cwd=ACME)
    assert any("snapshot" in trace for trace in her_traces(sandbox))

    purge_and_resume(sandbox, model, opencode, "--continue")


def test_the_mcp_memory_server(sandbox, claude):
    graph = f"{HOME}/graph.jsonl"
    setting = f"MEMORY_FILE_PATH={graph}"
    claude.run("mcp", "add", "memory", "-s", "user", "-e", setting, "--", "mcp-server-memory")
    people = [
        {"name": NAME, "entityType": "person", "observations": ["On parental leave until June."]},
        {"name": "Kwame Adjei", "entityType": "person", "observations": [HIS_FACT]},
        {"name": "Billing", "entityType": "project", "observations": [HER_FACT, "Closes Friday."]},
    ]
    server = McpClient(sandbox, "mcp-server-memory", env={"MEMORY_FILE_PATH": graph})
    server.call("create_entities", entities=people)
    relation = {"from": "Kwame Adjei", "to": NAME, "relationType": "manages"}
    server.call("create_relations", relations=[relation])

    assert purge(sandbox)["status"] == "complete"
    assert her_traces(sandbox) == []

    addition = {"entityName": "Kwame Adjei", "contents": ["Works from Accra."]}
    server.call("add_observations", observations=[addition])
    left = json.loads(server.call("read_graph"))
    assert left["relations"] == []
    known = {entity["name"]: entity["observations"] for entity in left["entities"]}
    assert known == {"Kwame Adjei": [HIS_FACT, "Works from Accra."], "Billing": ["Closes Friday."]}
    assert her_traces(sandbox) == []
