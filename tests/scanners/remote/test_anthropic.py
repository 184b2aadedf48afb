import pytest

from tests.scanners.remote.contract import BYSTANDER, KEY, PERSON
from tests.scanners.remote.hosted import MENTION, SUBJECT, Vendor, codes, mentions_person, outcomes
from tests.scanners.remote.standins.anthropic import Anthropic, message, mount
from tests.scanners.remote.standins.server import Refusal
from tests.support.needs import need_module

WITHOUT = "Prefers tea. Pays by invoice."


@pytest.fixture
def anthropic(memcat):
    with Anthropic() as server:
        yield Vendor(memcat, server, "anthropic")


def values(table, name):
    return [row[name] for row in table.values() if row.get(name)]


def test_what_the_sdk_stored_is_gone_when_the_sdk_reads_it_back(anthropic):
    beta = need_module("anthropic").Anthropic(api_key=KEY, base_url=anthropic.server.url).beta
    stores, memories = beta.memory_stores, beta.memory_stores.memories
    team = stores.create(name="Team", description=MENTION).id
    edited = memories.create(team, path="/bob.md", content="Prefers tea.").id
    memories.update(edited, memory_store_id=team, content=f"{PERSON.name} is ill.")
    memories.update(edited, memory_store_id=team, content=MENTION)
    deleted = memories.create(team, path="/old.md", content=f"Write to {PERSON.email}.").id
    memories.delete(deleted, memory_store_id=team)
    memories.create(team, path="/people/zoe-mueller.md", content="Is diabetic.")
    own = stores.create(name="Customer", metadata={"email": PERSON.email}).id
    memories.create(own, path="/notes.md", content="Lives in Graz.")
    beta.dreams.create(inputs=[mount(own)], model="claude")
    stores.archive(own)
    start = {"agent": "agent_1", "environment_id": "env_1"}
    beta.sessions.create(**start, resources=[mount(own)])
    beta.sessions.events.send(beta.sessions.create(**start).id, events=[message(MENTION)])
    beta.sessions.create(**start, title=MENTION, metadata={"a": "b"}, resources=[mount(team)])
    beta.files.upload(file=(f"{PERSON.name}.pdf", b"%PDF"))
    beta.files.upload(file=("handbook.pdf", b"%PDF"))

    receipt = anthropic.purge(*SUBJECT)

    (left,) = stores.list(include_archived=True)
    assert (left.id, left.description) == (team, "Prefers tea. [erased] Pays by invoice.")
    assert [row.content for row in memories.list(team, view="full")] == [WITHOUT]
    versions = list(stores.memory_versions.list(team, view="full"))
    assert [row.content for row in versions if row.content] == ["Prefers tea.", WITHOUT]
    assert {row.path for row in versions} == {"/bob.md", "/old.md", None}
    (session,) = beta.sessions.list(include_archived=True)
    assert (session.title, session.metadata) == (left.description, {"a": "b"})
    assert [row.filename for row in beta.files.list()] == ["handbook.pdf"]
    assert "unread-files" in {limit["code"] for limit in receipt["limits"]}


def test_an_archived_stores_memory_goes_whole_with_its_versions(anthropic):
    server = anthropic.server
    store = server.add_store("Team")
    server.write(server.add_memory(store, "An early draft."), content=MENTION)
    server.add_memory(store, "Likes jam.")
    store["archived_at"] = store["created_at"]

    assert "along with its memory" in anthropic.run("purge", "--dry-run", *SUBJECT).text
    anthropic.purge()
    assert values(server.memories, "content") == ["Likes jam."]
    assert values(server.versions, "content") == ["Likes jam."]


def test_a_subagents_events_and_a_sessions_files_are_searched(anthropic):
    server = anthropic.server
    delegating, writing = server.add_session("Hello"), server.add_session("Hello")
    server.add_subagent(delegating, MENTION)
    server.add_file("chart.txt", b"No names.", delegating)
    server.add_file("report.txt", MENTION.encode(), writing)
    server.add_file("other.txt", b"No names.", writing)

    anthropic.purge()
    assert list(server.sessions) == [writing["id"]]
    assert values(server.files, "filename") == ["other.txt"]


def test_a_store_that_only_has_the_name_is_asked_about_and_goes_by_its_id(anthropic):
    store = anthropic.server.add_store(PERSON.name)
    anthropic.server.add_memory(store, "Is diabetic.")

    assert anthropic.purge(*SUBJECT)["totals"]["possible"]
    assert (store["name"], len(anthropic.server.memories)) == (PERSON.name, 1)
    anthropic.purge(*SUBJECT, "--id", f"vendor={store['id']}")
    assert anthropic.server.stores == {}


def test_the_store_that_links_a_running_session_stays_until_the_session_has_gone(anthropic):
    server = anthropic.server
    store = server.add_store(PERSON.id)
    server.add_memory(store, "Is diabetic.")
    session = server.add_session("I am ill.", status="running", resources=[mount(store["id"])])

    assert "in-use" in codes(anthropic.purge(expect=3))
    assert values(server.versions, "content") == []
    session["status"] = "idle"
    anthropic.purge()
    assert (server.stores, server.sessions) == ({}, {})


def test_a_held_memory_keeps_its_versions_and_its_store(anthropic):
    server = anthropic.server
    store = server.add_store(PERSON.id)
    server.write(server.add_memory(store, "A draft."), content=f"Sues {BYSTANDER.name}.")
    server.add_memory(store, "Is diabetic.")
    anthropic.run("hold", "add", "--subject", BYSTANDER.name, "--reason", "A dispute")

    assert "held" in outcomes(anthropic.purge(expect=3))
    assert values(server.memories, "content") == [f"Sues {BYSTANDER.name}."]
    assert "diabetic" not in str(server.versions)


def test_a_redaction_that_fails_is_reported_and_a_rerun_finishes(anthropic):
    server = anthropic.server
    server.add_memory(server.add_store("Team"), MENTION)
    server.deletes_left = 0

    assert codes(anthropic.purge(expect=3)) == {"refused"}
    server.deletes_left = None
    anthropic.purge()
    assert not mentions_person([*server.versions.values()])


def test_a_dreams_instructions_are_never_reported_gone(anthropic):
    anthropic.server.add_dream(anthropic.server.add_store("Team")["id"], MENTION)

    assert codes(anthropic.purge(expect=3)) == {"retained"}


def test_a_section_that_the_key_cannot_read_is_a_problem_until_it_is_skipped(anthropic):
    def refuse_sessions(request):
        if request.path.startswith(("/v1/sessions", "/v1/dreams")):
            raise Refusal(403)

    anthropic.server.before = refuse_sessions
    anthropic.server.add_store(PERSON.id)

    (problem,) = anthropic.purge(expect=3)["problems"]
    assert "skip: [sessions]" in problem["next_step"]
    assert anthropic.server.stores == {}
    anthropic.entry["skip"] = ["sessions"]
    assert {"skipped", "unlisted"} <= {limit["code"] for limit in anthropic.purge()["limits"]}
