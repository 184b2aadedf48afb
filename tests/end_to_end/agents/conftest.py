"""The rig (tests/support/rig) as fixtures. Each test gets an empty sandbox of its own."""

import pytest

from tests.support.rig.agents import Claude, Codex, Gemini, OpenCode
from tests.support.rig.model import Model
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
def claude(sandbox, model):
    return Claude(sandbox)


@pytest.fixture
def codex(sandbox, model):
    return Codex(sandbox)


@pytest.fixture
def gemini(sandbox, model):
    return Gemini(sandbox)


@pytest.fixture
def opencode(sandbox, model):
    return OpenCode(sandbox)
