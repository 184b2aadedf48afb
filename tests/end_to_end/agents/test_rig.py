"""The rig itself: the sandbox shuts the machine out, and the model is as strict as the real one."""

import json
import os

import pytest

from tests.support.rig import services
from tests.support.rig.dialects import seal, sign
from tests.support.rig.model import PORT, Call


def post(sandbox, route, body):
    connection = sandbox.http(PORT)
    connection.request("POST", route, json.dumps(body))
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def test_the_sandbox_has_its_own_home_network_processes_and_environment(sandbox, monkeypatch):
    monkeypatch.setenv("OUTSIDE", "1")
    sandbox.run("sh", "-c", "pwd > ~/here; echo > /tmp/there")
    assert sandbox.read("here") == "/home/dev\n"
    assert sandbox.path("/tmp/there").exists()
    assert "OUTSIDE" not in sandbox.run("env").out
    for kind in ("net", "pid", "mnt"):
        link = f"/proc/self/ns/{kind}"
        assert sandbox.run("readlink", link).out.strip() != os.readlink(link)
    assert sandbox.run("ip", "route").out == ""
    sandbox.run("python", "-c", "import memcat")


def test_a_server_in_the_sandbox_can_be_reached_and_ends_with_it(sandbox):
    server = sandbox.start("python", "-m", "http.server", "--bind", "127.0.0.1", "8000")
    connection = sandbox.http(8000)
    connection.request("GET", "/")
    with connection.getresponse() as response:
        assert response.status == 200
    sandbox.close()
    assert server.process.poll() is not None


def test_an_s3_server_in_the_sandbox_serves_the_test_too(sandbox):
    with services.minio(sandbox) as server:
        bucket = server.bucket()
    assert sandbox.path(f"/tmp/minio/data/{bucket}").is_dir()


@pytest.mark.parametrize(
    ("thinking", "signature", "status"),
    [("Hm.", sign("Hm."), 200), ("[erased]", sign("Hm."), 400), ("Hm.", "", 400)],
)
def test_the_model_refuses_altered_thinking(sandbox, model, thinking, signature, status):
    block = {"type": "thinking", "thinking": thinking, "signature": signature}
    body = {"model": "scripted", "messages": [{"role": "assistant", "content": [block]}]}
    assert post(sandbox, "/v1/messages", body)[0] == status
    assert bool(model.refusals) == (status == 400)


def test_the_model_reads_encrypted_reasoning_and_refuses_it_altered(sandbox, model):
    for blob, status in [(seal("A quiet thought."), 200), ("[erased]", 400)]:
        body = {"input": [{"type": "reasoning", "encrypted_content": blob}]}
        assert post(sandbox, "/v1/responses", body)[0] == status
    assert "A quiet thought." in model.heard()


def test_the_model_streams_chat_completions(sandbox, model):
    model.on("Look it up", Call("search", {}), "Here it is.")
    messages = [{"role": "user", "content": "Look it up"}]
    body = {"model": "scripted", "stream": True, "tools": ["search"], "messages": messages}
    assert '"name": "search"' in post(sandbox, "/v1/chat/completions", body)[1]
    messages.append({"role": "tool", "content": "found"})
    assert '"content": "Here "' in post(sandbox, "/v1/chat/completions", body)[1]
