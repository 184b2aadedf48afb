"""The chroma connector on folders that the real Chroma wrote."""

import pytest

from tests.scanners.databases.frameworks import sql
from tests.scanners.databases.vector_stores import (
    chroma,
    collection,
    holding_vector,
    nearest,
    remember,
    vector_of,
)
from tests.support.traces import changed, snapshot, traces

HERS, MENTION = "Allergic to walnuts.", "Zoë Müller has diabetes."
OTHERS = [f"Order {number} left on time." for number in range(30)]
IN_QUEUE_OR_INDEX = pytest.mark.parametrize("indexed_every", [1000, 2, 7])


@pytest.fixture
def folder(app, tmp_path):
    app.use({"type": "chroma", "path": str(tmp_path / "chroma")})
    return tmp_path / "chroma"


def assert_gone(folder, *texts):
    assert traces(folder, "Müller", "mueller", *texts) == []
    assert [name for text in texts for name in holding_vector(folder, text)] == []
    index = "SELECT 1 FROM embedding_fulltext_search_data WHERE instr(block, CAST('üll' AS BLOB))"
    assert sql(folder / "chroma.sqlite3", index) == []


def assert_works(folder, texts):
    with chroma(folder) as client:
        notes = collection(client)
        assert [nearest(notes, text)[0] for text in texts] == texts
        remember(notes, "bob", "A later note.")
    with chroma(folder) as client:
        notes = collection(client)
        assert sorted(nearest(notes, "x", 99)) == sorted([*texts, "A later note."])
        assert notes.get(where_document={"$contains": "Order 7 "})["documents"] == [OTHERS[7]]


@IN_QUEUE_OR_INDEX
def test_records_go_with_their_vectors(app, folder, indexed_every):
    with chroma(folder) as client:
        notes = collection(client, indexed_every=indexed_every)
        remember(notes, "cust-4471", HERS)
        remember(notes, "bob", *OTHERS)
        remember(notes, "bob", "Signed.", ids=["zoe.mueller@example.com"])
        notes.add(["tagged"], [vector_of("Tagged.")], [{"cc": ["Zoë Müller", "Al"]}], ["Tagged."])
        remember(notes, "bob", MENTION)  # the newest write, whose number must not be used again
    assert holding_vector(folder, HERS)

    app.purge("--id", "app=cust-4471")

    assert_gone(folder, HERS, MENTION, "Signed.", "Tagged.")
    assert_works(folder, OTHERS)


@IN_QUEUE_OR_INDEX
def test_what_chromas_own_delete_and_update_left_goes(app, folder, indexed_every):
    with chroma(folder) as client:
        notes = collection(client, indexed_every=indexed_every)
        remember(notes, "bob", MENTION, *OTHERS[1:], ids=[f"n{number}" for number in range(30)])
        remember(notes, "cust-4471", HERS)
        notes.delete(where={"user_id": "cust-4471"})
        notes.update(["n0"], [vector_of(OTHERS[0])], documents=OTHERS[:1])
        notes.update(["n0"], metadatas=[{"read": True}])
        remember(collection(client, "dropped", indexed_every), "bob", "Ask Zoë Müller.", "Hi.")
        client.delete_collection("dropped")
    before = snapshot(folder)

    assert {hit["action"] for hit in app("find", "--id", "app=cust-4471")["hits"]} == {"scrub"}
    assert not changed(before, snapshot(folder))
    receipt = app.purge("--id", "app=cust-4471")

    assert "deleted-vectors" in {limit["code"] for limit in receipt["limits"]}
    assert_gone(folder, HERS, MENTION, "Ask Zoë Müller.")
    assert_works(folder, OTHERS)


def test_a_hold_keeps_its_record_and_that_records_vector(app, folder):
    held = "Zoë Müller sues Carla Diaz."
    with chroma(folder) as client:
        remember(collection(client, indexed_every=2), "bob", held, MENTION, *OTHERS)
    app.memcat("hold", "add", "--subject", "Carla Diaz", "--reason", "Lawsuit")

    receipt = app.purge(expect=3)

    assert {problem["code"] for problem in receipt["problems"]} == {"held"}
    assert traces(folder, "diabetes") == []
    assert_works(folder, [held, *OTHERS])


def test_a_folder_that_a_program_has_open_is_in_use(app, folder):
    with chroma(folder) as client:
        remember(collection(client), "bob", MENTION)
        assert [store["outcome"] for store in app.purge(expect=3)["stores"]] == ["in-use"]
        assert nearest(collection(client), MENTION) == [MENTION]


def test_it_is_recognised_inside_another_store(app, folder):
    with chroma(folder) as client:
        notes = collection(client, indexed_every=2)
        remember(notes, "bob", MENTION, ids=["zoe.mueller@example.com"])
        remember(notes, "bob", *OTHERS)
    app.use({"type": "folder", "path": str(folder.parent)})

    app.purge()

    assert_gone(folder, MENTION)
    assert_works(folder, OTHERS)


def test_an_index_in_an_unknown_format_is_a_problem_and_nothing_changes(app, folder):
    with chroma(folder) as client:
        remember(collection(client, indexed_every=2), "bob", MENTION, *OTHERS)
    (header,) = folder.glob("*/header.bin")
    header.write_bytes(b"\2" + header.read_bytes()[1:])

    assert {problem["code"] for problem in app.purge(expect=3)["problems"]} == {"unsupported"}
    assert sql(folder / "chroma.sqlite3", "SELECT count(*) FROM embeddings") == [(31,)]
