import asyncio

from tests.support.needs import need_module


def session(team, token, talk, query=""):
    """Run `talk(client)` with the official SDK's client."""
    mcp, httpx2 = need_module("mcp"), need_module("httpx2")
    transport = need_module("mcp.client.streamable_http").streamable_http_client

    async def run():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60) as http,
            mcp.Client(transport(f"{team.plane.url}/mcp{query}", http_client=http)) as client,
        ):
            return await talk(client)

    return asyncio.run(run())


def call(client, tool, **arguments):
    message = {"method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    accept = {"Accept": "application/json, text/event-stream"}
    reply = client.post("/mcp/", json={"jsonrpc": "2.0", "id": 1, **message}, headers=accept)
    return reply.json()["result"]


def test_the_tools_share_the_routes_memory(team, bodies):
    team.remember("Acme pays by wire.")

    async def talk(client):
        assert [tool.name for tool in (await client.list_tools()).tools] == list(bodies)
        await client.call_tool("remember", {"content": "Acme pays monthly."})
        return await client.call_tool("recall", {"query": "acme"})

    found = session(team, team.token, talk).structured_content["results"]
    assert sorted(memory["written_by"][0]["via"] for memory in found) == ["http", "mcp"]
    assert team.recall("monthly") == ["Acme pays monthly."]


def test_another_clients_token_is_refused_by_every_tool(team, bodies):
    team.remember("Invoices are secret.")
    rival = team.plane.user("gus", ["billing"], ["globex"])
    for action, body in bodies.items():
        for named in ({"store": team.name}, {}):
            result = call(rival, action, **named, **body)
            assert result["isError"]
            assert result["content"][0]["text"].startswith("Refused")
    assert team.ledger()[1:] == [(action, "refuse", "other-client") for action in bodies]
    assert team.recall() == ["Invoices are secret."]


def test_the_store_must_be_clear(team):
    admin = team.plane.token("ada", role="admin")
    assert team.name in call(team.plane.client(admin), "recall", query="x")["content"][0]["text"]
    assert call(team.client, "recall")["isError"]
    assert call(team.client, "no-such-tool")["isError"]
    session(
        team, admin, lambda c: c.call_tool("remember", {"content": "Hi."}), f"?store={team.name}"
    )
    assert team.recall() == ["Hi."]
