import pytest
from memcat_scanners.remote.agentcore.namespaces import Namespaces

from tests.scanners.remote.contract import BYSTANDER, PERSON
from tests.scanners.remote.hosted import EDITED, MENTION, Vendor, outcomes
from tests.scanners.remote.standins.agentcore import MEMORY, AgentCore, namespace_of
from tests.scanners.remote.standins.server import Refusal
from tests.support.needs import need_module


@pytest.fixture
def aws(memcat):
    need_module("boto3")
    keys = {"access_key_env": "VENDOR_KEY", "secret_key_env": "VENDOR_KEY"}
    with AgentCore() as server:
        yield Vendor(memcat, server, "agentcore", region="eu-west-1", **keys)


def texts(server):
    return sorted(record["content"]["text"] for record in server.records.values())


@pytest.mark.parametrize(
    ("template", "namespace", "owners"),
    [
        ("/actors/{actorId}/", "/actors/alice/", ("alice",)),
        ("/actors/{actorId}/", "/actors/alice/s1/", ("alice",)),
        ("/actors/{actorId}/", "/actors/alice2/", ("alice2",)),
        ("/actors/{actorId}/", "/actors/alice/jr/", ("alice/jr",)),
        ("/{actorId}/{sessionId}", "/bob/alice", ("bob",)),
        ("/user-{actorId}-facts/", "/user-alice-facts/", ("alice",)),
        ("/{actorId}-facts/", "/alice-b-facts/", ("alice-b",)),
        ("/shared/", "/imported/alice/", ("alice",)),
        ("/shared/", "/imported/malice/", ()),
    ],
)
def test_the_owner_is_read_from_whole_segments(template, namespace, owners):
    assert Namespaces([template], ["alice", "alice/jr"]).owners(namespace) == owners


def test_scan_lists_each_memory_with_its_controls(aws):
    stream = {"resources": [{"kinesis": {"dataStreamArn": "arn:aws:kinesis:copy"}}]}
    aws.server.add_memory(
        "sales-0123456789", encryptionKeyArn="arn:aws:kms:key", streamDeliveryResources=stream
    )
    aws.server.add_event("ann", "s1", "Hello")
    aws.policies = [{"match": {"kind": "transcript"}, "retention": "7d"}]

    stores = {store["controls"]["name"]: store for store in aws.json("scan")["stores"]}
    assert (stores["support"]["items"], stores["sales"]["items"]) == (1, 0)
    assert stores["sales"]["controls"]["encryption_key"] == "arn:aws:kms:key"
    assert stores["sales"]["controls"]["copies_to"] == ["arn:aws:kinesis:copy"]
    assert any("30 days" in note for note in stores["support"]["notes"])
    assert any("kinesis:copy" in limit["reason"] for limit in aws.purge()["limits"])


def test_a_parent_path_is_swept_and_a_longer_id_is_spared(aws):
    """langchain-aws#1128: an exact-match namespace found nothing under a parent path."""
    aws.server.add_record("/actor/alice/s1/", "Likes tea")
    aws.server.add_record("/actor/alice2/s1/", "Likes jam")
    who = ("--subject", "alice@example.com", "--id", "vendor=alice")

    found = aws.found(*who)
    assert "Likes tea" in found and "Likes jam" not in found
    aws.purge(*who)
    assert texts(aws.server) == ["Likes jam"]


def test_an_event_behind_two_empty_pages_is_found(aws):
    """bedrock-agentcore-sdk-python#283: pages come back empty, with a token."""
    for number in range(100):
        aws.server.add_event(BYSTANDER.id, "s1", f"Message {number}")
    aws.server.add_event(BYSTANDER.id, "s1", [{"blob": {"to": PERSON.email}}])
    aws.server.empty_pages = 2

    assert PERSON.email in aws.found()
    assert aws.server.empty_pages_served == 2


def test_a_mention_leaves_a_record_but_takes_a_whole_event(aws):
    metadata = {"cc": {"stringValue": f"Call {PERSON.name}."}, "rank": {"numberValue": 3}}
    record = aws.server.add_record(namespace_of(BYSTANDER.id), MENTION, metadata=metadata)
    aws.server.add_event(BYSTANDER.id, "s1", [{"json": {"content": {"note": MENTION}}}])
    staying = aws.server.add_event(BYSTANDER.id, "s1", "Thanks")

    assert "whole" in aws.run("purge", "--dry-run", "--subject", PERSON.name).text
    assert outcomes(aws.purge()) == {"erased"}
    assert record["content"]["text"] == EDITED
    assert "Müller" not in str(record)
    assert list(aws.server.events.values()) == [staying]


def test_namespaces_without_a_leading_slash_are_listed(aws):
    aws.server.add_memory(MEMORY, templates=["users/{actorId}", "{actorId}/facts"])
    for actor in (PERSON.id, BYSTANDER.id):
        aws.server.add_record(f"users/{actor}", actor)
        aws.server.add_record(f"{actor}/facts", actor)

    aws.purge()
    assert texts(aws.server) == [BYSTANDER.id] * 2


def test_a_record_extracted_during_the_purge_is_never_left_unreported(aws):
    def extract(request):
        if request.method == "DELETE":
            aws.server.add_record(namespace_of(PERSON.id), "Extracted late")

    aws.server.add_event(PERSON.id, "s1", "Hello")
    aws.server.before = extract

    receipt = aws.purge(expect=None)
    assert (receipt["status"] == "complete") == (aws.server.records == {})


def test_one_memory_that_is_denied_does_not_stop_the_other(aws):
    def deny(request):
        if "sales" in request.path:
            raise Refusal(403)

    aws.server.add_memory("sales-0123456789")
    aws.server.add_event(PERSON.id, "s1", "Hello")
    aws.server.before = deny

    assert outcomes(aws.purge(expect=3)) == {"erased", "failed"}
    assert aws.server.events == {}


def test_a_missing_boto3_names_the_extra(aws, tmp_path):
    (tmp_path / "boto3.py").write_text("raise ImportError")
    aws.memcat.configure(stores=[aws.entry])

    done = aws.memcat(
        "find", "--subject", PERSON.email, expect=3, env={"PYTHONPATH": str(tmp_path)}
    )
    assert "agent-memcat[aws]" in done.text


def test_a_region_without_memories_is_a_stated_limit(aws):
    aws.server.memories.clear()

    assert "has no stores" in aws.run("scan").text
    assert "no-stores" in {limit["code"] for limit in aws.purge()["limits"]}
