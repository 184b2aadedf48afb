import json
import sys

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from memcat_scanners.remote.vertex.service_account import ServiceAccount

from memcat.plugin import SourceError
from tests.scanners.remote.contract import BYSTANDER, KEY, PERSON
from tests.scanners.remote.hosted import EDITED, LINKED, MENTION, Vendor, codes, outcomes
from tests.scanners.remote.standins.server import Refusal
from tests.scanners.remote.standins.vertex import ENGINE, PLACE, Vertex
from tests.support.needs import need_module


@pytest.fixture
def vertex(memcat):
    with Vertex() as server:
        yield Vendor(memcat, server, "vertex", api_key_env="VENDOR_KEY", **PLACE)


@pytest.fixture
def key_file(vertex, tmp_path):
    """A service account whose tokens come from the stand-in."""
    need_module("google.auth")
    key = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    account = {"client_email": "privacy@example.com", "token_uri": f"{vertex.server.url}/token"}
    (tmp_path / "key.json").write_text(json.dumps(account | {"private_key": key.decode()}))
    return tmp_path / "key.json"


def test_what_the_sdk_stored_is_gone_but_for_the_revisions_which_are_reported(vertex):
    client = vertex.server.sdk()
    memories, sessions = client.memory_banks.memories, client.sessions
    (engine,) = client.memory_banks.list()
    for user, text in ((PERSON.id, "Is diabetic."), (BYSTANDER.id, MENTION)):
        memories.create(name=engine.name, fact=text, scope={"user_id": user})
        sessions.events.append(
            name=sessions.create(name=engine.name, user_id=user).response.name,
            author="user",
            invocation_id="1",
            timestamp="2026-01-01T00:00:00Z",
            config={"content": {"parts": [{"text": text}]}},
        )
    sessions.create(name=engine.name, user_id=BYSTANDER.id, config={"display_name": MENTION})
    own = next(iter(memories.list(name=engine.name))).name

    receipt = vertex.purge(expect=3)

    assert codes(receipt) == {"retained-in-history"}
    assert "2099-03-01" in receipt["problems"][0]["next_step"]
    assert [row.fact for row in memories.list(name=engine.name)] == [EDITED]
    assert [row.display_name for row in sessions.list(name=engine.name)] == [EDITED]
    assert [row.fact for row in memories.revisions.list(name=own)] == ["Is diabetic.", ""]


def test_the_revisions_of_a_deleted_memory_are_a_problem_and_later_a_stated_limit(vertex):
    vertex.server.add_memory(PERSON.id, "Is diabetic.")

    receipt = vertex.purge(expect=3)
    assert codes(receipt) == {"retained-in-history"}
    assert vertex.server.rows == {}
    verified = vertex.json("verify", receipt["id"], *LINKED, expect=3)
    assert (verified["gone"], verified["problems"]) == (False, receipt["problems"])
    assert "revisions" in str(vertex.purge()["limits"])


def test_a_fact_that_only_a_revision_or_a_profile_has_is_found(vertex):
    memory = vertex.server.add_memory(BYSTANDER.id, "Prefers tea.")
    vertex.server.revise(memory, extractedMemories=[{"fact": MENTION}])
    vertex.server.profiles[BYSTANDER.id] = {"referrer": PERSON.name}

    assert codes(vertex.purge(expect=3)) == {"retained-in-history", "retained"}
    assert memory["fact"] == "Prefers tea."


def test_a_scope_with_the_applications_own_key_is_linked_by_id(vertex):
    vertex.server.keeps_revisions = False
    vertex.server.add_memory(None, "Is diabetic.", scope={"patient": PERSON.id})
    other = vertex.server.add_memory(None, "Likes jam.", scope={"patient": BYSTANDER.id})

    assert outcomes(vertex.purge()) == {"erased"}
    assert vertex.server.select("memories") == [other]


def test_scan_records_a_named_engines_controls(vertex):
    vertex.entry["engines"] = ["77"]

    (store,) = vertex.json("scan")["stores"]
    assert store["location"].endswith(ENGINE)
    assert (store["controls"]["expiry_days"], store["controls"]["versioning"]) == (30, True)
    vertex.entry["engines"] = ["78"]
    assert codes(vertex.purge(expect=3)) == {"rejected"}


def test_a_service_accounts_key_signs_in(vertex, memcat, key_file):
    vertex.server.add_session(PERSON.id, "Hello")
    memcat.configure(stores=[vertex.entry])

    memcat("purge", "--yes", *LINKED, env={"GOOGLE_APPLICATION_CREDENTIALS": str(key_file)})
    assert vertex.server.rows == {}


def test_a_token_is_renewed_when_it_runs_out_and_a_refusal_is_named(vertex, key_file):
    def refuse(request):
        raise Refusal(400, "invalid_grant")

    vertex.server.token_seconds = 1
    account = ServiceAccount(key_file, timeout=5)
    assert [account(), account()] == [f"Bearer {KEY}"] * 2
    assert vertex.server.tokens_given == 2
    vertex.server.before = refuse
    with pytest.raises(SourceError, match="gave no token"):
        account()


def test_a_bad_key_file_and_a_missing_extra_are_named(key_file, monkeypatch):
    key_file.write_text("[]")
    with pytest.raises(SourceError, match="does not name a service account"):
        ServiceAccount(key_file, timeout=5)

    monkeypatch.setitem(sys.modules, "google.oauth2.service_account", None)
    with pytest.raises(SourceError) as missing:
        ServiceAccount(key_file, timeout=5)
    assert missing.value.next_step == "pip install 'agent-memcat[vertex]'"
