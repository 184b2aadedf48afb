import pytest

from tests.scanners.remote.contract import BYSTANDER, KEY, PERSON
from tests.scanners.remote.hosted import EDITED, LINKED, MENTION, SUBJECT, Vendor, outcomes
from tests.scanners.remote.standins.openai import OpenAi, id_of
from tests.support.needs import need_module


@pytest.fixture
def openai(memcat):
    with OpenAi() as server:
        yield Vendor(memcat, server, "openai")


def limits(receipt):
    return {limit["code"]: limit["reason"] for limit in receipt["limits"]}


def said(text):
    return [{"type": "message", "role": "user", "content": text}]


def test_what_the_sdk_stored_is_gone_when_the_sdk_reads_it_back(openai):
    sdk = need_module("openai")
    client = sdk.OpenAI(api_key=KEY, base_url=f"{openai.server.url}/v1")
    vectors, agents, hers = client.vector_stores, client.beta.agents, {"email": PERSON.email}
    notes = agents.memory_stores.notes

    def upload(text, *stores, purpose="assistants", **attached):
        file = client.files.create(file=("a.txt", text.encode()), purpose=purpose).id
        for store in stores:
            vectors.files.create(store, file_id=file, **attached)
        return file

    own, team = vectors.create(name="Own", metadata=hers).id, vectors.create(name="Team").id
    upload("Is diabetic.", own)
    upload("Lives in Graz.", team, attributes=hers)
    upload(MENTION, team, attributes={"year": "2026"})
    upload(MENTION, purpose="batch")
    handbook = upload("The handbook.", own, team, attributes={"note": MENTION})
    own_notes = agents.memory_stores.create(name="Own", metadata=hers).id
    team_notes = agents.memory_stores.create(name="Team").id
    notes.create(own_notes, path="health.md", content="Is diabetic.")
    note = notes.create(team_notes, path="bob.md", content=MENTION).id
    chat = client.conversations.create(items=said("I am diabetic.")).id
    response = client.responses.create(model="gpt", input=said("I am diabetic.")).id
    for text in (MENTION, "Hello"):
        client.chat.completions.create(model="gpt", messages=said(text), store=True)
    agents.sessions.create(environment={"type": "none"}, input=said("Hi"), metadata=hers)

    openai.purge(*SUBJECT, "--id", f"vendor={chat}", "--id", f"vendor={response}")

    assert [row.id for row in vectors.list()] == [team]
    assert [row.id for row in client.files.list()] == [handbook]
    assert [row.attributes for row in vectors.files.list(team)] == [{"note": EDITED}]
    assert [row.text for row in vectors.files.content(handbook, vector_store_id=team)] == [
        "The handbook."
    ]
    stores = [(row.name, row.metadata) for row in agents.memory_stores.list()]
    assert stores == [("[erased]", {}), ("Team", None)]
    assert list(notes.list(own_notes)) == []
    assert notes.retrieve(note, store_id=team_notes).content == "Prefers tea. Pays by invoice."
    (completion,) = client.chat.completions.list()
    assert [row.content for row in client.chat.completions.messages.list(completion.id)] == [
        "Hello"
    ]
    assert list(agents.sessions.list()) == []
    with pytest.raises(sdk.NotFoundError):
        client.conversations.items.list(chat)
    with pytest.raises(sdk.NotFoundError):
        client.responses.input_items.list(response)
    assert "diabetic" not in str(openai.server.rows)  # also where no call reaches


def test_a_mention_takes_a_tool_call_with_its_output_and_leaves_the_conversation(openai):
    server = openai.server
    chat = server.add_chat("conversations", "items", *["Hello"] * 101, metadata={"note": MENTION})
    server.add(f"{chat}/items", type="reasoning", summary=[])
    server.add(f"{chat}/items", type="function_call", call_id="c1", arguments="{}")
    server.add(f"{chat}/items", type="function_call_output", call_id="c1", output=MENTION)
    unknown = server.add_chat("conversations", "items", MENTION)
    openai.entry["conversations"] = [id_of(chat), "conv_gone"]

    receipt = openai.purge()
    assert [row["type"] for row in server.within(f"{chat}/items")] == ["message"] * 101
    assert server.rows[chat]["metadata"] == {"note": EDITED}
    assert "given by id were searched (2)" in limits(receipt)["unlisted"]
    assert "nothing under 1 of" in limits(receipt)["unknown-ids"]
    assert len(server.within(f"{unknown}/items")) == 1


def test_a_conversation_stays_while_one_of_its_items_does(openai):
    server = openai.server
    chat = server.add_chat("conversations", "items", "I am diabetic.", f"I sue {BYSTANDER.name}.")
    openai.run("hold", "add", "--subject", BYSTANDER.name, "--reason", "A dispute")

    assert "held" in outcomes(openai.purge(*SUBJECT, "--id", f"vendor={id_of(chat)}", expect=3))
    assert chat in server.rows
    assert [row["content"] for row in server.within(f"{chat}/items")] == ["I sue Bob Stone."]


def test_a_subagents_items_are_searched_and_an_unreadable_file_is_a_stated_limit(openai):
    server = openai.server
    session = server.add_chat("agents/sessions", "items", "Hello")
    server.add_chat(f"{session}/subagents", "items", MENTION)
    file = server.add_file("upload.txt", MENTION, purpose="user_data")

    assert "1 file(s)" in limits(openai.purge())["unread-files"]
    assert list(server.rows) == [file]


def test_store_add_names_the_project_and_refuses_an_id_that_is_no_conversations(openai, memcat):
    chat = openai.server.add_chat("conversations", "items", MENTION)
    add = (
        "store",
        "add",
        "vendor",
        "--type",
        "openai",
        "--set",
        f"endpoint_url={openai.server.url}",
    )

    assert "conv_" in memcat(*add, "--set", "conversations=[../files]", expect=2).text
    memcat(*add, "--set", f"conversations=[{id_of(chat)}, resp_1]")
    assert "OPENAI_API_KEY is not set" in memcat("find", *LINKED, expect=3).text
    assert (
        "Was referred by" in memcat("find", *LINKED, env={"OPENAI_API_KEY": KEY}, expect=None).text
    )
