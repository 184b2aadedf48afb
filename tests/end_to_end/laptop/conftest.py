import pytest

from tests.end_to_end.laptop.home import Claude, Codex


@pytest.fixture(autouse=True)
def one_catalog(memcat, monkeypatch):
    """A run inside the test uses the same folders as the command, on every system."""
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, memcat.environment()[name])


@pytest.fixture
def claude(home):
    return Claude(home)


@pytest.fixture
def codex(home):
    return Codex(home)
