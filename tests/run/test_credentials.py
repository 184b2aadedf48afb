"""Credentials from the server, tried on a MinIO that enforces them."""

import pytest

from tests.support import needs, servers
from tests.support.plane import DATABASES, Plane


@pytest.fixture
def storage():
    return servers.shared(servers.minio)


@pytest.fixture(params=DATABASES)
def plane(request, memcat, storage):
    bucket = storage.bucket(versioned=True)
    folders = {"support": "support", "old": "support-old/", "vip": "support/vip/"}
    stores = [
        {"name": name, "type": "s3", "url": f"s3://{bucket}/{folder}", "endpoint_url": storage.url}
        for name, folder in folders.items()
    ]
    stores[0]["client"] = "acme"
    who = {"readers": ["team:support", "user:rita"], "writers": ["team:support"]}
    memcat.configure(
        clients={name: {"projects": [f"~/{name}"]} for name in ("acme", "globex")},
        stores=[*stores, {"name": "notes", "type": "team"}],
        policies=[{"match": {"store": name}, **who} for name in ("support", "notes")],
    )
    for key in ("support/a.md", "support-old/a.md", "support/vip/a.md"):
        storage.client().put_object(Bucket=bucket, Key=key, Body=b"Likes tea.")
    with Plane(memcat, request.param) as plane:
        plane.start(env=storage.variables)
        yield plane


def allowed(grant):
    """Which of a set of requests the storage server lets through with these credentials."""
    keys = (grant[name] for name in ("access_key_id", "secret_access_key", "session_token"))
    session = needs.need_module("boto3").Session(*keys, region_name=grant["region"])
    client, passed = session.client("s3", endpoint_url=grant["endpoint_url"]), set()
    for folder in ("support/", "support-old/", "support/vip/", ""):
        for name, call, arguments in (
            ("list", client.list_objects_v2, {"Prefix": folder}),
            ("get", client.get_object, {"Key": f"{folder}a.md"}),
            ("put", client.put_object, {"Key": f"{folder}b.md", "Body": b"Pays late."}),
            ("delete", client.delete_object, {"Key": f"{folder}b.md"}),
        ):
            try:
                call(Bucket=grant["bucket"], **arguments)
                passed.add(f"{name} {folder}")
            except client.exceptions.ClientError as error:
                assert error.response["Error"]["Code"] == "AccessDenied"
    return passed


def test_credentials_reach_the_own_prefix_with_the_callers_rights_and_no_further(plane, memcat):
    route = "/v1/stores/support/credentials"
    writer, reader = plane.user("wim", ["support"]), plane.user("rita")

    reply = writer.post(route)
    assert (reply.status_code, reply.headers["Cache-Control"]) == (200, "no-store")
    assert allowed(reply.json()) == {f"{v} support/" for v in ("list", "get", "put", "delete")}
    assert allowed(reader.post(route, json={}).json()) == {"list support/", "get support/"}
    assert writer.post(route, content='{"access": "read"}').json()["access"] == ["read"]

    outsider = plane.user("gus", ["support"], ["globex"])
    for client, body, rule in (
        (reader, {"access": "write"}, "no-permit"),
        (plane.user("nora"), {"access": 7}, "no-permit"),
        (outsider, {}, "other-client"),
    ):
        refused = client.post(route, json=body)
        assert (refused.status_code, refused.json()["error"]["rule"]) == (403, rule)
    assert [(e.action, e.outcome) for e in plane.entries() if e.action in ("read", "write")] == [
        *[("read", "permit"), ("write", "permit"), ("read", "permit"), ("read", "permit")],
        *[("write", "refuse"), ("read", "refuse"), ("read", "refuse")],
    ]

    assert plane.client().post(route).status_code == 401
    assert writer.post(route, json={"duration_seconds": 86400}).status_code == 422
    assert writer.post("/v1/stores/notes/credentials").status_code == 400
    assert plane.user("ada", role="admin").post("/v1/stores/none/credentials").status_code == 404
    log = plane.replicas[0].log.read_text()
    assert servers.SECRET_KEY not in log + reply.text
    assert reply.json()["secret_access_key"] not in log

    memcat("hold", "add", "--store", "support", "--reason", "Dispute")
    assert writer.post(route).json()["access"] == ["read"]
    assert writer.post(route, json={"access": "write"}).json()["error"]["rule"] == "held"
