import platform
import sys

import pytest

from tests.end_to_end.laptop.conftest import claude, codex  # noqa: F401
from tests.end_to_end.safety.forks import WarmMemcat
from tests.end_to_end.safety.tracing import MACHINES

pytest.register_assert_rewrite("tests.end_to_end.safety.trial")

if sys.platform != "linux" or platform.machine() not in MACHINES:
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture
def memcat(home):
    return WarmMemcat(home)
