import os
import sys
import sysconfig
import tempfile
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

from tests.support import compiled_patterns, needs
from tests.support.cli import Memcat

PYTHON_FOLDERS = dict.fromkeys([str(Path(sys.executable).parent), sysconfig.get_path("scripts")])
WINDOWS_NEEDS = ("SYSTEMROOT", "WINEUSERNAME")  # without them, OpenSSL gets no random bytes
QUIET_CLIENTS = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ACCESS_KEY_ID": "dummy",
    "AWS_SECRET_ACCESS_KEY": "dummy",
    "MEM0_TELEMETRY": "False",
    "LANGSMITH_TRACING": "false",
    "DO_NOT_TRACK": "1",
}

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def scratch_environment(root):
    (root / "home").mkdir()
    (root / "tmp").mkdir()
    variables = {
        "PATH": os.pathsep.join([*PYTHON_FOLDERS, "/usr/local/bin", os.defpath]),
        "LANG": "C.UTF-8",
        "COLUMNS": "200",
        **dict.fromkeys(("HOME", "USERPROFILE"), str(root / "home")),
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(root / "tmp")),
        **{name: os.environ[name] for name in WINDOWS_NEEDS if name in os.environ},
        "MEMCAT_SYSTEM_DIR": str(root / "system"),
        "MEMCAT_MACHINE_DIR": str(root),
        **QUIET_CLIENTS,
    }
    return mock.patch.dict(os.environ, variables, clear=True)


def pytest_configure(config):
    # Imports and wider-scoped fixtures run before any autouse fixture does.
    folder = tempfile.TemporaryDirectory(prefix="memcat-tests-")
    environment = scratch_environment(Path(folder.name))
    os.environ["MEMCAT_TEST_TOOLS"] = str(needs.TOOLS)
    # The first process names the folder, and its workers share it.
    patterns = os.environ.setdefault("MEMCAT_TEST_PATTERNS", folder.name)
    if os.name == "posix":
        compiled_patterns.keep_in(patterns)
    kept = {
        name: value
        for name, value in os.environ.items()
        if name.startswith(("PYTEST_", "MEMCAT_TEST_")) or name == "CI"
    }
    environment.start()
    os.environ.update(kept)
    config.add_cleanup(folder.cleanup)
    config.add_cleanup(environment.stop)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test gets its own HOME and temp folder, and nothing else of this machine's."""
    root = tmp_path_factory.mktemp("scratch").resolve()
    with scratch_environment(root):
        monkeypatch.setattr(tempfile, "tempdir", str(root / "tmp"))
        monkeypatch.chdir(root / "home")
        yield root / "home"


@pytest.fixture
def memcat(home):
    """The command line, run as a user runs it."""
    return Memcat(home)
