"""What the engine, the plugin API and the agents' package must not know or load."""

import re
import subprocess
import sys

import pytest

from memcat.plugin import project_slug
from tests.support.needs import REPOSITORY

AGENTS_NAMES = re.compile(
    r"MEMORY|(?i:claude|codex|gemini)|AGENTS\.md|memory/|agent-memory|system-reminder"
    r"|settings(\.local)?\.json|file_path|filePath|(old|new)(_s|S)tring|originalFile|tool_use"
)


def test_the_engine_spells_no_file_or_field_name_of_an_agent():
    files = sorted((REPOSITORY / "memcat/erasure").rglob("*.py"))
    assert files
    found = {file.name: AGENTS_NAMES.search(file.read_text("utf-8")) for file in files}
    assert {name: match[0] for name, match in found.items() if match} == {}


def loaded_by(module):
    code = f"from sys import modules as m; old = set(m); import {module}; print(*set(m) - old)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    return set(done.stdout.split())


def test_the_plugin_api_loads_no_heavy_library():
    heavy = {"httpx", "boto3", "botocore", "msgpack", "psutil", "psycopg", "pydantic", "dulwich"}
    assert loaded_by("memcat.plugin") & heavy == set()


def test_the_agents_package_loads_nothing_else():
    assert loaded_by("memcat.agents") == {"memcat", "memcat.agents"}


@pytest.mark.parametrize(
    ("path", "slug"),
    [("/work/my app", "-work-my-app"), ("/é/😀", "-----"), ("/" + "a" * 300, "-" + "a" * 199)],
)
def test_a_projects_slug(path, slug):
    assert project_slug(path) == slug
