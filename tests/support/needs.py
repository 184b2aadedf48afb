"""What a test does when its server, agent or library is not installed."""

import importlib
import os
import shutil
from pathlib import Path

import pytest

# Read at import, before the autouse fixture clears the environment.
IN_CI = os.environ.get("CI", "").lower() in ("1", "true")
REPOSITORY = Path(__file__).resolve().parents[2]
SHARED = REPOSITORY.parent / "shared"
TOOLS = Path(os.environ.get("MEMCAT_TEST_TOOLS") or REPOSITORY / ".tools")
_PATH = os.environ.get("PATH", os.defpath)


def missing(what):
    """Skip for a newcomer, fail in CI."""
    if IN_CI:
        pytest.fail(f"CI lacks {what}", pytrace=False)
    pytest.skip(f"needs {what}; .ci/run installs it", allow_module_level=True)


def need_module(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        missing(f"the Python package {name}")


def need_program(name):
    return shutil.which(name, path=_PATH) or missing(f"the program {name}")
