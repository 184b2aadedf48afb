"""`serve --semantic`, with the real model."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from memcat.model import UsageError
from tests.support.needs import TOOLS, missing, need_module
from tests.support.rig.waiting import wait_until

need_module("onnxruntime")


@pytest.fixture
def model():
    """The folder into which .ci/install-model put it."""
    from huggingface_hub import try_to_load_from_cache

    from memcat.cli.commands.serve import DEFAULT_MODEL

    file = try_to_load_from_cache(DEFAULT_MODEL, "tokenizer.json", TOOLS / "models")
    return Path(file).parent if file else missing(f"the model {DEFAULT_MODEL}")


def vectors(plane):
    from sqlalchemy import select

    from memcat.server.memory.tables import memories

    with plane.backend.database.read() as connection:
        return dict(connection.execute(select(memories.c.content, memories.c.vector)).all())


def test_a_vector_is_made_is_used_and_goes_with_the_text(model, plane, request):
    from benchmarks.recall import store

    mention = "The printer jams. Zoë Müller has diabetes."
    earlier = [(1, "Acme pays net 30.", {}), (2, mention, {}), (3, "Lunch is at noon.", {})]
    store(plane.backend.database, "billing", earlier)
    replica = plane.start("--semantic", "--model", model)
    team = request.getfixturevalue("own_team")
    wait_until(lambda: all(vectors(plane).values()), "the vectors")

    assert team.recall("invoice terms")[0] == "Acme pays net 30."
    assert team.recall("photosynthesis") == []
    team.remember("My dog is a beagle.", user_id="u-1")
    assert team.recall("pets", k=1) == ["My dog is a beagle."]
    assert team.recall("pets", user_id="u-2") == []

    before = vectors(plane)
    team.do("forget", user_id="u-1")
    assert replica.stop() == 0
    plane.memcat("purge", "--subject", "Zoë Müller", "--yes")

    (edited,) = vectors(plane).keys() - before.keys()
    assert vectors(plane)[edited] is None
    if plane.kind == "sqlite":
        disk = b"".join(file.read_bytes() for file in plane.memcat.data.glob("server.db*"))
        left = {text for text, vector in before.items() if vector[:64] in disk}
        assert left == {"Acme pays net 30.", "Lunch is at noon."}


def test_a_model_that_cannot_load_stops_the_start(memcat, tmp_path):
    result = memcat("serve", "--port", "0", "--semantic", "--model", tmp_path, expect=2)
    assert "could not be loaded" in result.text and "tokenizer.json" in result.text


def test_a_sqlite_that_cannot_load_extensions_stops_the_start(monkeypatch, tmp_path):
    from memcat.server.database import Database
    from memcat.server.memory.vector_extensions import need_extension

    database = Database(f"sqlite:///{tmp_path}/server.db")
    monkeypatch.setattr(Database, "sqlite_module", SimpleNamespace(Connection=object))
    with pytest.raises(UsageError, match="cannot load extensions"):
        need_extension(database)
