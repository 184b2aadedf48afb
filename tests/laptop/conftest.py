import pytest

from tests.laptop.home import Claude, Codex


@pytest.fixture
def claude(home):
    return Claude(home)


@pytest.fixture
def codex(home):
    return Codex(home)
