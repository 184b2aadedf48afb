"""The real Mem0 library, on local Qdrant and on pgvector."""

import pickle
import tempfile
from pathlib import Path

import pytest

from tests.scanners.databases.frameworks import mem0, sql
from tests.scanners.databases.test_sql import Touch
from tests.support import servers
from tests.support.traces import traces

pytestmark = pytest.mark.filterwarnings("ignore:Payload indexes")


@pytest.fixture
def history(home):
    return home / ".mem0/history.db"


@pytest.fixture
def qdrant():
    return Path(tempfile.gettempdir(), "qdrant")


@pytest.fixture(params=["qdrant", "pgvector"])
def vectors(request, app, qdrant):
    """With Qdrant there is no policy file: its default folders are found."""
    if request.param == "qdrant":
        return qdrant
    url = servers.shared(servers.postgres).database()
    app.use({"type": "postgres", "url": url})
    return url


def test_memories_go_with_their_entities_and_history(app, vectors, history, home):
    with mem0(vectors, history) as memory:
        memory.tell("zoe.mueller@example.com", "Lives in Tromsø.", "Is allergic to nuts.")
        memory.tell("bob", "Met Zoë Müller in Quimper.", "Sails from Brest.")

    app.purge()

    assert traces(home.parent, "mueller", "Müller", "Tromsø", "nuts", "Quimper") == []
    with mem0(vectors, history) as memory:
        assert memory.facts_of("zoe.mueller@example.com") == []
        assert memory.facts_of("bob") == ["Sails from Brest."]
        (entities,) = memory.entity_store.list(top_k=100)[:1]
        assert [entity.payload["data"] for entity in entities] == ["Brest"]
    assert sql(history, "SELECT new_memory FROM history") == [("Sails from Brest.",)]


def test_what_mem0s_own_delete_leaves_is_erased(app, qdrant, history, home):
    with mem0(qdrant, history) as memory:
        memory.tell("zoe.mueller@example.com", "Lives in Tromsø.")
    with mem0(qdrant, history) as memory:
        memory.delete_all(user_id="zoe.mueller@example.com")
    assert len(sql(history, "SELECT * FROM history")) == 2

    app.purge()
    assert traces(home.parent, "mueller", "Tromsø") == []


def test_a_store_that_is_open_is_left_alone(app, qdrant, history):
    with mem0(qdrant, history) as memory:
        memory.tell("bob", "Met Zoë Müller.")
        receipt = app.purge(expect=3)
    assert [store["outcome"] for store in receipt["stores"]] == ["in-use"]
    assert len(sql(history, "SELECT * FROM history")) == 1


def test_a_point_is_never_unpickled(app, qdrant, history, home):
    with mem0(qdrant, history) as memory:
        memory.tell("bob", "Likes tea.")
    points = qdrant / "collection/mem0/storage.sqlite"
    planted = pickle.dumps([Touch(home / "ran"), "Zoë Müller"])
    sql(points, "INSERT INTO points VALUES ('a', %s), ('b', %s)", planted, planted[:-2])

    app.purge()
    assert len(sql(points, "SELECT id FROM points")) == 1
    assert not (home / "ran").exists()


def test_the_default_history_is_listed_once_with_the_configured_vectors(app, memcat, history, home):
    with mem0(home / "bot/vectors", history) as memory:
        memory.tell("zoe.mueller@example.com", "Lives in Tromsø.")
    app.use({"type": "mem0-local", "path": "~/bot/vectors"})

    (store,) = memcat.json("scan")["stores"]
    assert store["controls"]["paths"] == [str(home / "bot/vectors"), str(history)]
    app.purge()
    assert traces(home.parent, "mueller", "Tromsø") == []
