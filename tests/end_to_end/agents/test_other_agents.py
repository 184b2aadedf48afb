"""Gemini CLI, OpenCode and the MCP memory server write a home, and work on after a purge."""

import json

from tests.end_to_end.agents.story import (
    ACME,
    CUSTOMERS,
    HER_FACT,
    HIS_FACT,
    NAME,
    heard_of_her,
    her_traces,
    purge,
)
from tests.support.rig.agents import McpClient
from tests.support.rig.model import Call
from tests.support.rig.sandbox import HOME

TABLE = f"{ACME}/customers.csv"
ANSWER = f"I saved a note on {NAME}. The ledger closes on Friday."


def make_project(sandbox):
    sandbox.write(TABLE, CUSTOMERS)
    sandbox.run("git", "init", "--quiet", cwd=ACME)
    author = ("-c", "user.name=dev", "-c", "user.email=dev@example.org")
    sandbox.run("git", *author, "commit", "--allow-empty", "-m", "Start", cwd=ACME)


def purge_and_resume(sandbox, model, agent, *resume):
    assert her_traces(sandbox)
    assert purge(sandbox)["status"] == "complete"
    assert her_traces(sandbox) == []
    assert sandbox.read(TABLE) == CUSTOMERS

    model.requests.clear()
    model.on("Where were we", "At the refunds.")
    assert "At the refunds." in agent.ask("Where were we?", *resume, cwd=ACME).out
    assert model.refusals == []
    assert heard_of_her(model) == []
    for kept in (HIS_FACT, "kwame@example.org,paid", "The ledger closes on Friday."):
        assert kept in model.heard()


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
