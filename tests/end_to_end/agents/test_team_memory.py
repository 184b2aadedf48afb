"""Claude Code and Codex share one team's memory through the server's MCP tools."""

import pytest

from tests.support.needs import need_module
from tests.support.rig.model import Call
from tests.support.rig.waiting import wait_until

PORT = 8750
URL = f"http://127.0.0.1:{PORT}/mcp"
POLICY = """
version: 1
stores:
  - {name: billing, type: team, client: acme}
policies:
  - match: {store: billing}
    readers: [team:billing]
    writers: [team:billing]
"""


@pytest.fixture
def token(sandbox):
    need_module("mcp")
    sandbox.write(".config/memcat/catalog.yaml", POLICY)
    sandbox.start("memcat", "serve", "--port", str(PORT))
    wait_until(lambda: sandbox.is_listening(PORT), "the server")

    def create(user, client):
        who = ("--user", user, "--team", "billing", "--client", client)
        return sandbox.memcat("token", "create", *who, "--json").json["token"]

    return create


def test_two_agents_share_a_store_that_another_client_cannot_reach(
    sandbox, model, claude, codex, token
):
    header = f"Authorization: Bearer {token('ana', 'acme')}"
    claude.run("mcp", "add", "--transport", "http", "team", URL, "--header", header)
    codex.run("mcp", "add", "team", "--url", URL, "--bearer-token-env-var", "MEMCAT_TOKEN")

    def ask_claude(tool, **arguments):
        model.on("Use the tool", Call(f"mcp__team__{tool}", arguments), "Done.")
        claude.ask("Use the tool", "--allowedTools", f"mcp__team__{tool}")
        return "".join(model.requests[-1].results)

    def ask_codex(*calls):
        steps = (Call(tool, arguments, "mcp__team") for tool, arguments in calls)
        model.on("Use the tools", *steps, "Done.")
        model.requests.clear()
        codex.ask("Use the tools")
        return model.heard()

    ask_claude("remember", content="Acme's purchase orders start with ZX.")
    sandbox.env["MEMCAT_TOKEN"] = token("ben", "acme")
    recall = ("recall", {"store": "billing", "query": "purchase order"})
    assert "start with ZX" in ask_codex(recall, ("remember", {"content": "Acme pays in francs."}))
    assert "in francs" in ask_claude("recall", query="what does acme pay in")

    sandbox.env["MEMCAT_TOKEN"] = token("gus", "globex")
    heard = ask_codex(recall, ("remember", {"store": "billing", "content": "Globex was here."}))
    assert "start with ZX" not in heard
    assert "belongs to another client" in heard

    entries = sandbox.memcat("log", "--verify", "--json").json["entries"]
    on_store = [entry for entry in entries if entry["store"] == "billing"]
    assert sorted((e["detail"]["who"]["user"], e["action"], e["rule"]) for e in on_store) == [
        ("ana", "recall", "reader"),
        ("ana", "remember", "writer"),
        ("ben", "recall", "reader"),
        ("ben", "remember", "writer"),
        ("gus", "recall", "other-client"),
        ("gus", "remember", "other-client"),
    ]
