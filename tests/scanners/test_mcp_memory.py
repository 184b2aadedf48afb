import json
import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from memcat.testing import ADDRESS, BYSTANDER, PERSON, Laptop
from tests.scanners.homes import GRAPH, entity, lines, relation, write
from tests.support.traces import traces

NPX = ".npm/_npx/15b07286cbcc3329/node_modules/@modelcontextprotocol/server-memory/dist"
SETTING = '{"mcpServers": {"m": {"env": {"MEMORY_FILE_PATH": "%s"}}}}'
# Puts the graph that it loaded back whenever the file changes, as many times as it is told.
STALE_SERVER = """
import os, sys, time
path, times = os.environ["MEMORY_FILE_PATH"], int(sys.argv[1])
graph = open(path, "rb").read()
print(flush=True)
while True:
    if times and open(path, "rb").read() != graph:
        with open(path + "-new", "wb") as new:
            new.write(graph)
        os.replace(path + "-new", path)
        times -= 1
    time.sleep(0.01)
"""


@pytest.fixture
def laptop(tmp_path):
    return Laptop(tmp_path)


@pytest.mark.parametrize(
    "config, text, graph",
    [
        (".cursor/mcp.json", SETTING % "${userHome}/g.jsonl", "g.jsonl"),
        (".gemini/settings.json", "// comment\n" + SETTING % "$HOME/g.jsonl", "g.jsonl"),
        (".copilot/mcp-config.json", SETTING % "data/g.jsonl", f"{NPX}/data/g.jsonl"),
        (".codeium/windsurf/mcp_config.json", SETTING % "~/g.jsonl", f"{NPX}/~/g.jsonl"),
        (".codex/config.toml", "env = { MEMORY_FILE_PATH = '/home/dev/g.jsonl' }", "g.jsonl"),
        (".config/goose/config.yaml", "envs:\n  MEMORY_FILE_PATH: /Users/dev/g g.json", "g g.json"),
        (
            "AppData/Roaming/Claude/claude_desktop_config.json",
            SETTING % r"C:\\Users\\dev\\new\\g.jsonl",
            "new/g.jsonl",
        ),
        (
            ".config/Code/User/mcp.json",
            '{"args": ["run", "-v", "/home/dev/kept:/app/dist", "mcp/memory"]}',
            "kept/memory.json",
        ),
        (".cursor/mcp.json", "{}", f"{NPX}/memory.json"),
    ],
)
def test_the_graph_is_found(laptop, config, text, graph):
    (laptop.home / NPX).mkdir(parents=True)
    write(laptop.home / config, text)
    write(laptop.home / graph, GRAPH)
    found = laptop.find(PERSON)
    assert {hit.path for hit in found.hits} == {str(laptop.home / graph)} and not found.problems


@pytest.mark.parametrize(
    "text",
    [
        SETTING % "${input:graph}",
        SETTING % "/srv/graph.jsonl",
        '{"args": ["run", "-v", "claude-memory:/app/dist", "mcp/memory"]}',
    ],
)
def test_a_graph_out_of_reach_is_a_problem(laptop, text):
    write(laptop.home / ".cursor/mcp.json", text)
    assert [problem.code for problem in laptop.find(PERSON).problems] == ["unsupported"]


def test_a_projects_settings_lead_only_to_graphs(tmp_path):
    laptop = Laptop(tmp_path, {"clients": {"acme": {"projects": ["~/acme"]}}})
    write(laptop.home / "acme/.mcp.json", SETTING % "~/letter.txt")
    write(laptop.home / "letter.txt", f"Dear {PERSON}")
    write(laptop.home / "acme/.vscode/mcp.json", SETTING % "${workspaceFolder}/g.jsonl")
    graph = write(laptop.home / "acme/g.jsonl", GRAPH)
    assert {hit.path for hit in laptop.find(PERSON).hits} == {str(graph)}
    assert laptop.purge_project(laptop.home / "acme")["status"] == "complete"
    assert not graph.exists()


def test_an_entity_takes_its_relations_mentions_and_copies(laptop):
    untouched = '{ "type": "entity", "name": "Acme", "entityType": "firm", "observations": [] }\n'
    text = untouched + lines(
        entity("cust-17", f"Email: {ADDRESS}", "is on medical leave", kind="customer"),
        entity("Zoe_Mueller", "lives in Basel"),
        entity("billing", f"{PERSON} disputes an invoice", "runs monthly", kind="project"),
        relation("cust-17", "Acme"),
        relation(BYSTANDER, "Acme"),
        relation("Acme", PERSON),
    )
    graph = write(laptop.home / NPX / "memory.jsonl", text + f'{{"name":"Ask {PERSON} about')
    write(graph.with_name(f"memory.jsonl.{'0' * 32}.tmp"), text)
    assert laptop.purge(PERSON, ADDRESS)["status"] == "complete"
    assert traces(laptop.home, "Müller", "mueller", "cust-17", "medical", "Basel", "disputes") == []
    first, *rest, _ = graph.read_text(encoding="utf-8").splitlines(keepends=True)
    assert first == untouched
    assert [json.loads(line) for line in rest] == [
        {**entity("billing", kind="project"), "observations": ["runs monthly"]},
        relation(BYSTANDER, "Acme"),
    ]


@contextmanager
def stale_server(laptop, graph, times):
    script = write(laptop.folder / "mcp-server-memory", STALE_SERVER)
    env = os.environ | dict.fromkeys(("HOME", "USERPROFILE"), str(laptop.home))
    env["MEMORY_FILE_PATH"] = str(graph)
    command = [sys.executable, script, str(times)]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as server:
        try:
            server.stdout.readline()
            yield server
        finally:
            server.kill()


@pytest.mark.parametrize("times, status", [(1, "complete"), (-1, "incomplete")])
def test_a_running_server_that_writes_the_old_graph_back(laptop, times, status):
    graph = write(laptop.home / "graph.jsonl", GRAPH)
    write(laptop.home / ".cursor/mcp.json", SETTING % graph.as_posix())
    with stale_server(laptop, graph, times) as server:
        receipt = laptop.purge(PERSON, ADDRESS)
        assert receipt["status"] == status
        assert f"process {server.pid}" in str(receipt["problems"] or receipt["limits"])
        if status == "complete":
            assert traces(graph, "Müller") == []


def test_the_graph_is_found_after_the_home_has_moved(memcat, home):
    write(home / ".gemini/settings.json", SETTING % "/home/former-name/g.jsonl")
    write(home / "g.jsonl", GRAPH)
    hits = memcat.json("find", "--subject", PERSON)["hits"]
    assert {hit["path"] for hit in hits} == {str(home / "g.jsonl")}
