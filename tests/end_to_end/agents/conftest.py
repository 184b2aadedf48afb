"""The rig (tests/support/rig) as fixtures. Each test gets an empty sandbox of its own."""

import pytest

from tests.support.rig.agents import Claude, Codex, Gemini, OpenCode
from tests.support.rig.claims import unclaimed, written
from tests.support.rig.model import Model
from tests.support.rig.more_agents import Hermes, Kimi, Pi, Qwen
from tests.support.rig.sandbox import Sandbox


@pytest.fixture
def sandbox(tmp_path):
    with Sandbox(tmp_path / "machine") as sandbox:
        yield sandbox


@pytest.fixture
def model(sandbox):
    with Model(sandbox) as model:
        yield model


@pytest.fixture
def watched(sandbox, model):
    """The sandbox, for a real agent. In the end, all that the agent wrote must lie in a store."""
    before = written(sandbox)
    yield sandbox
    assert unclaimed(sandbox, before) == []


@pytest.fixture
def claude(watched):
    return Claude(watched)


@pytest.fixture
def codex(watched):
    return Codex(watched)


@pytest.fixture
def gemini(watched):
    return Gemini(watched)


@pytest.fixture
def opencode(watched):
    return OpenCode(watched)


@pytest.fixture
def pi(watched):
    return Pi(watched)


@pytest.fixture
def hermes(watched):
    return Hermes(watched)


@pytest.fixture
def qwen(watched):
    return Qwen(watched)


@pytest.fixture
def kimi(watched):
    return Kimi(watched)
