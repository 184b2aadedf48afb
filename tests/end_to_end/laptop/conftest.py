import pytest

from tests.end_to_end.laptop.home import Claude, Codex


@pytest.fixture
def claude(home):
    return Claude(home)


@pytest.fixture
def codex(home):
    return Codex(home)
