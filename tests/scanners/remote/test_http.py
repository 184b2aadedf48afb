"""Retries, pacing and bad replies, on a clock that the test moves."""

import time
from email.utils import formatdate

import pytest

from memcat.plugin import (
    AwsOptions,
    HttpClient,
    Paging,
    RateLimit,
    SourceError,
    StoreConfig,
    aws_client,
)
from tests.scanners.remote.contract import KEY
from tests.scanners.remote.standins.agentcore import AgentCore
from tests.scanners.remote.standins.server import Refusal, StandIn, route
from tests.support.needs import need_module


class Scripted(StandIn):
    scheme = "Token"
    replies = ()

    @route("GET /things")
    @route("DELETE /things/{}")
    def things(self, request, *_):
        reply = self.replies.pop(0)
        if isinstance(reply, Refusal):
            raise reply
        return reply() if callable(reply) else reply


@pytest.fixture
def clock(monkeypatch):
    now = [1000.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    monkeypatch.setattr(time, "sleep", lambda seconds: now.__setitem__(0, now[0] + seconds))


@pytest.fixture
def server(clock):
    with Scripted() as server:
        server.client = HttpClient(
            "Acme", server.url, f"Token {KEY}", requests_per_second=100, timeout=30
        )
        yield server
        server.client.close()


def waited(server):
    return server.requests[-1].time - server.requests[0].time


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(server, as_date):
    asked = formatdate(time.time() + 40, usegmt=True) if as_date else "40"
    server.replies = [Refusal(429, headers={"Retry-After": asked}), {"ok": True}]

    assert server.client.call("GET things") == {"ok": True}
    assert 30 < waited(server) <= 40


def test_boto3_honours_retry_after_too(clock):
    def throttle(request):
        if len(server.requests) == 1:
            raise Refusal(429, headers={"Retry-After": "40"})

    need_module("boto3")
    with AgentCore() as server:
        server.before = throttle
        keys = {"access_key_env": "KEY", "secret_key_env": "KEY"}
        options = AwsOptions(region="eu-west-1", endpoint_url=server.url, **keys)
        entry = StoreConfig("vendor", "agentcore", options, {"KEY": KEY})
        assert aws_client(entry, "bedrock-agentcore-control").list_memories()["memories"]
    assert waited(server) == 40


def test_calls_beyond_a_seconds_worth_are_spaced_out(clock):
    limit, start = RateLimit(5), time.monotonic()
    for _ in range(55):
        limit.wait()
    assert time.monotonic() - start == pytest.approx(10)


@pytest.mark.parametrize(
    ("replies", "code"),
    [
        ([Refusal(429)] * 8, "throttled"),
        ([Refusal(429, headers={"Retry-After": "3600"})], "throttled"),
        ([Refusal(503)] * 3, "unavailable"),
        ([Refusal(401, KEY)], "refused"),
        ([Refusal(302, headers={"Location": "/elsewhere"})], "redirected"),
        ([{"error": "maintenance"}], "malformed"),
        ([{"items": ["text"]}], "malformed"),
        ([{"next": "a"}, {"next": "a"}], "malformed"),
        ([{"next": "a"}, Refusal(404)], "rejected"),
    ],
)
def test_a_listing_that_fails_is_never_taken_for_an_empty_one(server, replies, code):
    server.replies = list(replies)

    with pytest.raises(SourceError) as raised:
        list(Paging("cursor", "next").rows(server.client, "items", "GET things", absent=(404,)))
    assert (raised.value.code, len(server.requests)) == (code, len(replies))
    assert KEY not in raised.value.reason


@pytest.mark.parametrize("identifier", ["", " ", "*", ".", ".."])
def test_an_id_that_would_widen_a_delete_is_not_sent(server, identifier):
    with pytest.raises(SourceError, match="other records"):
        server.client.call("DELETE things/{}", identifier)
    assert server.requests == []


def test_a_silent_server_times_out():
    with Scripted() as server:
        server.replies = [lambda: time.sleep(0.5)] * 2
        client = HttpClient("Acme", server.url, f"Token {KEY}", requests_per_second=9, timeout=0.05)
        with pytest.raises(SourceError, match="timed out"):
            client.call("GET things")
