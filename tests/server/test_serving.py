import http.client
import json
import signal
import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx
import pytest

from tests.support.needs import need_module
from tests.support.plane import Replica, on_one_database

need_module("fastapi")


def test_it_starts_with_no_set_up_and_keeps_its_files_private(memcat):
    replica = Replica(memcat, "--rate-limit", "0.3")
    try:
        assert replica.url.startswith("http://127.0.0.1:")
        token = memcat.json("token", "create", "--user", "ana")["token"]
        with httpx.Client(headers={"Authorization": f"Bearer {token}"}) as client:
            replies = [client.get(f"{replica.url}/v1/stores") for _ in range(12)]
        assert (replies[0].status_code, replies[-1].status_code) == (200, 429)
        assert int(replies[-1].headers["Retry-After"]) >= 1
        files = [file for file in memcat.data.rglob("*") if file.is_file()]
        assert not any(stat.S_IMODE(file.stat().st_mode) & 0o077 for file in files)
        assert not any(token.encode() in file.read_bytes() for file in files)
        taken = memcat("serve", "--port", urlsplit(replica.url).port, expect=2)
        assert "cannot listen" in taken.text
    finally:
        assert replica.stop(signal.SIGINT) == 0


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--database", "mysql://db/memcat"), "Postgres or a SQLite file"),
        (("--oidc-issuer", "https://id.example"), "--oidc-audience"),
    ],
)
def test_bad_options_are_explained(memcat, options, said):
    assert said in memcat("serve", *options, expect=2).text


def test_a_database_that_is_down_is_named_without_its_password(memcat):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"postgresql://memcat:hunter2@127.0.0.1:{closed.getsockname()[1]}/memcat"
        said = memcat("token", "create", "--user", "a", "--database", url, expect=2).text
    assert "could not be opened" in said
    assert "hunter2" not in said


@on_one_database
def test_a_stopping_replica_finishes_what_it_began(team):
    replica = team.plane.start()
    body = json.dumps({"agent_id": "a", "type": "semantic", "content": "Last words."}).encode()
    connection = http.client.HTTPConnection(urlsplit(replica.url).netloc)
    headers = {"Authorization": f"Bearer {team.token}", "Content-Length": str(len(body))}
    connection.request("POST", f"/v1/stores/{team.name}/remember", body[:5], headers)
    team.plane.client(replica=replica).get("/readyz")  # by now it has seen the request
    replica.process.send_signal(signal.SIGTERM)
    with pytest.raises(httpx.TransportError):
        while True:
            httpx.get(f"{replica.url}/healthz", verify=False)
    connection.send(body[5:])
    assert connection.getresponse().status == 200
    connection.close()
    assert replica.process.wait(30) == 0
    assert team.recall() == ["Last words."]


def test_a_killed_replica_loses_and_doubles_nothing(team):
    doomed = team.plane.start()
    first_choice = team.plane.client(team.token, doomed)

    def write(number):
        if number == 40:
            doomed.process.kill()
        body = {"type": "semantic", "content": f"Note {number}", "idempotency_key": str(number)}
        try:
            return team.post("remember", first_choice, **body).json()["id"]
        except httpx.TransportError:
            return team.do("remember", **body)["id"]

    with ThreadPoolExecutor(16) as pool:
        acknowledged = list(pool.map(write, range(80)))
    stored = team.do("recall", query="*", k=1000)["results"]
    assert sorted(memory["id"] for memory in stored) == sorted(acknowledged)
    assert team.plane.backend.ledger.verify() == []
