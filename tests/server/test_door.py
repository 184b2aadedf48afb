import json
import re
import socket
from contextlib import contextmanager

import pytest


@contextmanager
def without_table(plane, table):
    def rename(old, new):
        with plane.backend.database.write() as connection:
            connection.exec_driver_sql(f"ALTER TABLE {old} RENAME TO {new}")

    rename(table, "aside")
    try:
        yield
    finally:
        rename("aside", table)


def routes(team):
    for path, methods in team.client.get("/openapi.json").json()["paths"].items():
        for method in methods:
            yield method, re.sub(r"{\w+}", "x", path.replace("{name}", team.name))


def test_only_health_checks_are_anonymous(team):
    stranger = team.plane.client()
    served = {path for method, path in routes(team) if stranger.request(method, path).is_success}
    assert served - {"/console/sign-in"} == {"/healthz", "/readyz"}
    for path in ("/metrics", "/openapi.json", "/mcp", "/docs", f"/v1/stores/{team.name}/recall"):
        assert stranger.post(path).status_code == 401
    assert ("recall", "refuse", "no-token") in team.ledger()


def test_another_clients_token_is_refused_on_every_route_of_the_store(team):
    team.remember("Invoices are secret.")
    rival = team.plane.user("gus", ["billing"], ["globex"], role="admin")
    of_store = [route for route in routes(team) if team.name in route[1]]
    assert len(of_store) >= 5
    for method, path in of_store:
        reply = rival.request(method, path, json={})
        assert (reply.status_code, reply.json()["error"]["rule"]) == (403, "other-client"), path
    refusals = team.plane.entries(store=team.name, outcome="refuse")
    assert [entry.detail["who"]["user"] for entry in refusals] == ["gus"] * len(of_store)
    assert rival.get("/v1/stores").json() == {"stores": []}


def test_a_reader_only_reads(team, bodies):
    rita = team.plane.user("rita")
    answers = {
        action: team.post(action, rita, **body).status_code for action, body in bodies.items()
    }
    assert answers == {**dict.fromkeys(bodies, 403), "recall": 200}


def test_only_an_admin_learns_that_a_store_does_not_exist(team):
    body, admin = {"agent_id": "a", "query": "x"}, team.plane.user("ada", role="admin")
    assert team.client.post("/v1/stores/nowhere/recall", json=body).status_code == 403
    assert admin.post("/v1/stores/nowhere/recall", json=body).status_code == 404


@pytest.mark.parametrize("rule", ["expired-token", "unknown-token"])
def test_a_bad_token_is_turned_away_and_recorded(team, rule):
    token = team.plane.token("cleo", ["billing"], days=-1) if "expired" in rule else "memcat_0"
    reply = team.post("recall", team.plane.client(token), query="x")
    assert (reply.status_code, reply.headers["WWW-Authenticate"][:6]) == (401, "Bearer")
    assert team.ledger() == [("recall", "refuse", rule)]


def test_nothing_happens_without_its_ledger_entry(team, bodies):
    team.remember("Invoices are kept.", metadata={"entity_name": "a"})
    with without_table(team.plane, "ledger"):
        for action, body in bodies.items():
            reply = team.post(action, **body)
            assert reply.status_code == 503
            assert "kept" not in reply.text
    assert team.recall() == ["Invoices are kept."]
    assert team.plane.backend.ledger.verify() == []


def test_readiness_follows_the_database(team):
    with without_table(team.plane, "tokens"):
        assert team.client.get("/readyz").status_code == 503
        assert team.client.get("/healthz").status_code == 200
    assert team.client.get("/readyz").status_code == 200


def test_the_policy_file_is_followed_without_a_restart(team):
    team.configure(readers=["user:rita"])
    assert team.post("recall", query="x").status_code == 403
    # Appended, since the server's worker could read a file that is being rewritten as an empty one.
    with team.plane.memcat.config.open("a") as policy:
        policy.write("\nstores: [")
    assert team.post("recall", query="x").status_code == 403
    assert team.post("recall", team.plane.user("rita"), query="x").status_code == 200


def test_too_much_is_refused_before_it_is_read(team):
    url = team.client.base_url
    with socket.create_connection((url.host, url.port), timeout=30) as connection:
        connection.sendall(b"POST /mcp HTTP/1.1\r\nHost: x\r\nContent-Length: 999999999\r\n\r\n")
        assert connection.recv(100).startswith(b"HTTP/1.1 413")
    chunks = iter([b" " * 65536] * 17)
    assert team.client.post(f"/v1/stores/{team.name}/recall", content=chunks).status_code == 413
    assert team.post("remember", type="semantic", content="word " * 60_000).status_code == 413


def test_logs_and_metrics_hold_no_text_names_or_tokens(team):
    team.remember("The quokka account.")
    team.recall("quokka")
    team.post("remember", type="quokka")
    team.client.get("/quokka?q=quokka")
    metrics, log = team.client.get("/metrics").text, team.plane.replicas[0].log.read_text()
    assert 'memcat_decisions_total{action="recall",outcome="permit",rule="reader"}' in metrics
    assert "/v1/stores/{name}/recall" in {
        json.loads(line).get("route") for line in log.splitlines()
    }
    for private in ("quokka", "cleo", team.token, team.name):
        assert private not in metrics + log
