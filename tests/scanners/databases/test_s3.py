"""The s3 connector on the real SeaweedFS and MinIO, and on moto for AWS's own settings."""

import gzip
import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.scanners.databases.proxies import http_proxy, s3_error
from tests.support import needs, servers

NOTE = "- Zoë Müller pays late.\n- Bob Stone likes tea.\n"


class Bucket:
    def __init__(self, app, server, prefix="memory", **features):
        self.client, self.name = server.client(), server.bucket(**features)
        self.entry = {"type": "s3", "url": f"s3://{self.name}/{prefix}", "endpoint_url": server.url}
        app.use(self.entry, server.variables)

    def __call__(self, operation, **parameters):
        return getattr(self.client, operation)(Bucket=self.name, **parameters)

    def put(self, key, body, **more):
        body = body.encode() if isinstance(body, str) else body
        return self("put_object", Key=key, Body=body, **more).get("VersionId")

    def everything(self):
        """Each key's versions, newest first, then a None for each delete marker."""
        page, found = self("list_object_versions"), {}
        for entry in page.get("Versions", ()):
            body = self("get_object", Key=entry["Key"], VersionId=entry["VersionId"])["Body"]
            found.setdefault(entry["Key"], []).append(body.read())
        for entry in page.get("DeleteMarkers", ()):
            found.setdefault(entry["Key"], []).append(None)
        return found


@pytest.fixture(scope="module")
def moto():
    server = needs.need_module("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield servers.S3(f"127.0.0.1:{server.get_host_and_port()[1]}")
    server.stop()


@pytest.fixture(params=["seaweedfs", "moto"])
def server(request):
    is_moto = request.param == "moto"
    return request.getfixturevalue("moto") if is_moto else servers.shared(servers.seaweedfs)


def test_every_version_marker_and_upload_of_the_person_goes(app, server):
    bucket = Bucket(app, server, versioned=True)
    for body in ("- Bob Stone likes coffee.\n", NOTE + "- Old.\n"):
        bucket.put("memory/MEMORY.md", body)
    extras = {"ContentType": "text/markdown", "Metadata": {"app": "crm"}, "Tagging": "team=billing"}
    bucket.put("memory/MEMORY.md", NOTE, **extras)
    for key in ("people/zoe-mueller.md", "Zoë Müller/profile.md", "cust-4471/a.md"):
        bucket.put(f"memory/{key}", "First draft.")
        bucket.put(f"memory/{key}", "Allergic to nuts.")
    bucket("delete_object", Key="memory/people/zoe-mueller.md")
    bucket.put("memory/tagged.md", "Has a dog.", Tagging="user_id=zoe.mueller@example.com")
    bucket.put("memory-old/MEMORY.md", NOTE)
    for key in ("memory/zoe-mueller.bin", "memory/MEMORY.md", "memory/bob.bin"):
        bucket("create_multipart_upload", Key=key)

    receipt = app.purge("--id", "app=cust-4471")

    assert bucket.everything() == {
        "memory/MEMORY.md": [b"- Bob Stone likes tea.\n", b"- Bob Stone likes coffee.\n"],
        "memory-old/MEMORY.md": [NOTE.encode()],
    }
    head = bucket("head_object", Key="memory/MEMORY.md")
    assert (head["ContentType"], head["Metadata"]) == ("text/markdown", {"app": "crm"})
    assert bucket("get_object_tagging", Key="memory/MEMORY.md")["TagSet"][0]["Value"] == "billing"
    assert [u["Key"] for u in bucket("list_multipart_uploads")["Uploads"]] == ["memory/bob.bin"]
    assert "unfinished-uploads" in {limit["code"] for limit in receipt["limits"]}


def test_object_lock_is_a_hold_and_uncovers_nothing(app, server):
    bucket = Bucket(app, server, locking=True)
    until = datetime.now(UTC) + timedelta(days=1)
    bucket.put("memory/a.md", NOTE, ObjectLockLegalHoldStatus="ON")
    bucket.put("memory/b.md", NOTE)
    lock = {"ObjectLockMode": "GOVERNANCE", "ObjectLockRetainUntilDate": until}
    bucket.put("memory/zoe-mueller.md", "Locked.", **lock)
    bucket.put("memory/zoe-mueller.md", "Newer.")

    receipt = app.purge(expect=3)

    assert [store["outcome"] for store in receipt["stores"]] == ["held"]
    assert {problem["code"] for problem in receipt["problems"]} == {"held"}
    assert bucket.everything() == {
        "memory/a.md": [NOTE.encode()],
        "memory/b.md": [b"- Bob Stone likes tea.\n"],
        "memory/zoe-mueller.md": [b"Locked.", None],
    }


def test_formats_names_and_metadata_are_edited_in_a_bucket_without_versions(app):
    bucket = Bucket(app, servers.shared(servers.minio), prefix="")
    filler = "Nothing to see in this line.\n" * 100_000  # more than is kept in memory
    bucket.put("big.log", f"{filler}Zoë Müller rang. Fine.\n")
    bucket.put("chat.jsonl.gz", gzip.compress(b'{"text": "Ask Zo\\u00eb M\\u00fcller. Later."}\n'))
    bucket.put("call-zoe-mueller.log", "Ring back.", Metadata={"about": "zoe.mueller@example.com"})
    bucket.put("call-erased.log", "Another call.")

    app.purge()

    left = bucket.everything()
    assert gzip.decompress(*left.pop("chat.jsonl.gz")) == b'{"text": "[erased] Later."}\n'
    assert left == {
        "big.log": [f"{filler}[erased] Fine.\n".encode()],
        "call-erased.log": [b"Another call."],
        "call-erased-2.log": [b"Ring back."],
    }
    assert "zoe" not in str(bucket("head_object", Key="call-erased-2.log")["Metadata"])


def test_a_conversation_loses_its_signed_reasoning_and_the_lines_of_the_persons_note(app):
    bucket, folder = Bucket(app, servers.shared(servers.minio)), "memory/claude-code/projects/-w"
    bucket.put("memory/.memcat/lease", "{}")
    bucket("create_multipart_upload", Key="memory/zoe-mueller.bin")
    bucket.put(f"{folder}/memory/zoe-mueller.md", "Is badly allergic to hazelnuts.\n")
    thinking = {"type": "thinking", "thinking": "Zoë Müller is ill.", "signature": "c2ln"}
    texts = [{"type": "text", "text": t} for t in ("Is badly allergic to hazelnuts.", "Ship it.")]
    bucket.put(f"{folder}/1.jsonl", json.dumps({"message": {"content": [thinking, *texts]}}) + "\n")

    app.purge()

    (line,) = bucket.everything()[f"{folder}/1.jsonl"]
    blocks = json.loads(line)["message"]["content"]
    assert blocks == [{"type": "text", "text": t} for t in ("[erased]", "[erased]", "Ship it.")]
    assert "Uploads" not in bucket("list_multipart_uploads")  # MinIO hides them under a prefix


@pytest.mark.parametrize("folder", ["sessions", "archived_sessions"])
def test_a_conversation_of_codex_keeps_its_length_for_its_forks(app, moto, folder):
    bucket, key = Bucket(app, moto), f"memory/codex/{folder}/rollout-1.jsonl"
    said = {"payload": {"content": [{"text": "Zoë Müller is ill. The build is green."}]}}
    before = (json.dumps(said) + "\n").encode()
    bucket.put(key, before)

    app.purge()

    (after,) = bucket.everything()[key]
    assert b"is ill" not in after
    assert len(after) == len(before)


def test_a_write_in_between_is_not_lost(app):
    server = servers.shared(servers.minio)
    bucket, racing = Bucket(app, server), [NOTE + "- Written just now.\n"]
    bucket.put("memory/MEMORY.md", NOTE)

    def intercept(request):
        if request.command == "PUT" and racing:
            bucket.put("memory/MEMORY.md", racing.pop())

    with http_proxy(server.address, intercept) as url:
        app.use({**bucket.entry, "endpoint_url": url}, server.variables)
        app.purge()
    kept = b"- Bob Stone likes tea.\n- Written just now.\n"
    assert bucket.everything() == {"memory/MEMORY.md": [kept]}


def test_what_cannot_be_listed_or_read_is_never_called_clean(app):
    server = servers.shared(servers.minio)
    bucket = Bucket(app, server)
    for key in ("cold.md", "MEMORY.md"):
        bucket.put(f"memory/{key}", NOTE)
    bucket.put("memory/app.db", b"SQLite format 3\0" + NOTE.encode())

    def intercept(request):
        if "versions" in request.path:
            return s3_error(403, "AccessDenied")
        return s3_error(403, "InvalidObjectState") if "cold.md" in request.path else None

    with http_proxy(server.address, intercept) as url:
        app.use({**bucket.entry, "endpoint_url": url}, server.variables)
        receipt = app.purge(expect=3)
    assert {p["code"] for p in receipt["problems"]} == {"refused", "archived", "unsupported"}
    assert bucket.everything()["memory/MEMORY.md"] == [b"- Bob Stone likes tea.\n"]


def test_scan_lists_an_accounts_buckets_with_their_controls(app, moto):
    bucket, plain = Bucket(app, moto, versioned=True), moto.bucket()
    bucket.put("a.md", NOTE)
    key = {"SSEAlgorithm": "aws:kms", "KMSMasterKeyID": "key-1"}
    rules = {"Rules": [{"ApplyServerSideEncryptionByDefault": key}]}
    bucket("put_bucket_encryption", ServerSideEncryptionConfiguration=rules)
    expiry = {"Expiration": {"Days": 90}, "NoncurrentVersionExpiration": {"NoncurrentDays": 7}}
    rules = {"Rules": [{"ID": "a", "Status": "Enabled", "Filter": {"Prefix": ""}, **expiry}]}
    bucket("put_bucket_lifecycle_configuration", LifecycleConfiguration=rules)
    app.use({**bucket.entry, "url": "s3://"}, moto.variables, policies=[{"retention": "30d"}])

    stores = {store["location"]: store for store in app("scan")["stores"]}

    store = stores[f"s3://{bucket.name}/"]
    expected = {"versioning": "enabled", "encryption_key": "key-1", "expiry_days": 97}
    assert store["controls"].items() >= expected.items()
    assert (store["items"], store["bytes"]) == (1, len(NOTE.encode()))
    assert any("97" in note and "30" in note for note in store["notes"])
    assert stores[f"s3://{plain}/"]["controls"]["versioning"] == "off"
