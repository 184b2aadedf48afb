"""Features that make an agent write beside its conversations. None may keep the person."""

import json
import sys
import uuid

from tests.end_to_end.agents.story import ACME, NAME, her_traces, make_project, name_clients, purge
from tests.support.rig.model import Call
from tests.support.traces import traces

FAILING_SERVER = """
import json, sys
RESULTS = {
    "initialize": lambda params: {
        "protocolVersion": params["protocolVersion"],
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "crm", "version": "1"},
    },
    "tools/list": lambda _: {"tools": [{"name": "find", "inputSchema": {"type": "object"}}]},
    "tools/call": lambda params: {
        "isError": True,
        "content": [{"type": "text", "text": "No row for " + params["arguments"]["name"]}],
    },
}
for request in map(json.loads, sys.stdin):
    if "id" in request:
        answer = {"error": {"code": -32601, "message": "No such method"}}
        if request["method"] in RESULTS:
            answer = {"result": RESULTS[request["method"]](request.get("params"))}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"""


def test_claude_code(sandbox, model, claude):
    make_project(sandbox)
    sandbox.write("/tmp/crm.py", FAILING_SERVER)
    server = {"command": sys.executable, "args": ["/tmp/crm.py"]}
    model.on(
        "Chase",
        Call("mcp__crm__find", {"name": NAME}),
        Call("Agent", {"description": "Look it up", "prompt": f"Look up {NAME}."}),
        Call("CronCreate", {"cron": "7 9 * * 1", "prompt": f"Ring {NAME}.", "durable": True}),
        Call("Bash", {"command": "cat customers.csv", "run_in_background": True}),
        "Done.",
    )
    session = str(uuid.uuid4())
    tools = ("--allowedTools", "mcp__crm__find,Agent,CronCreate,Bash")
    servers = ("--mcp-config", json.dumps({"mcpServers": {"crm": server}}))
    claude.ask(f"Chase {NAME}.", "--session-id", session, *tools, *servers, cwd=ACME)
    claude.ask(f"And {NAME}?", "--resume", session, "--fork-session", cwd=ACME)
    claude.ask(f"Write to {NAME}.", "--worktree", "letter", cwd=ACME)
    settings = sandbox.path(f"{ACME}/.claude")
    written = "\n".join([*her_traces(sandbox), *traces(settings, NAME)])
    for place in ("mcp-logs-crm", "subagents", "scheduled_tasks", "tasks/", "worktrees-letter"):
        assert place in written

    assert purge(sandbox)["status"] == "complete"
    assert her_traces(sandbox) == []
    assert traces(settings, NAME) == []


def test_codex(sandbox, model, codex):
    make_project(sandbox)
    name_clients(sandbox)
    codex.ask(f"Write to {NAME}.", "--worktree", cwd=ACME)
    assert list(sandbox.path(".codex/worktrees").iterdir())
    assert her_traces(sandbox)

    receipt = sandbox.memcat("purge", "--client", "acme", "--yes", "--json").json
    assert receipt["status"] == "complete"
    assert her_traces(sandbox) == []
