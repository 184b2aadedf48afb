"""Scanners from other packages."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from memcat.testing import NOTE, PERSON
from tests.scanners.homes import write
from tests.support.needs import REPOSITORY, need_module

EXAMPLE = REPOSITORY / "examples/memcat-jotter"
BROKEN = """
from memcat.plugin import Scanner, Source, Store
class Broken(Source):
    def records(self, hint):
        raise KeyError("remembered text")
class Plugin(Scanner):
    def discover(self, env, entry):
        {}
"""


def test_the_example_installs_as_its_own_package_and_passes_the_contract(memcat, home, tmp_path):
    need_module("pip")
    source, site = shutil.copytree(EXAMPLE, tmp_path / "source"), tmp_path / "site"
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check"]
    install = [sys.executable, "-m", "pip", "install", "-q", *offline, "--target", site, source]
    subprocess.run(install, check=True)
    env = {"PYTHONPATH": str(site)}
    suite = [sys.executable, "-m", "pytest", "-q", "--basetemp", tmp_path / "runs", source]
    done = subprocess.run(suite, env=os.environ | env, capture_output=True, text=True)
    assert "5 passed" in done.stdout, done.stdout
    listed = {each["name"]: each for each in memcat.json("scanners", env=env)["scanners"]}
    assert listed["jotter"]["package"] == "memcat-jotter"
    note = write(home / ".jotter/notes/people.md", NOTE)
    memcat("purge", "--subject", PERSON, "--yes", env=env)
    assert note.read_text(encoding="utf-8") == NOTE.splitlines(keepends=True)[1]


@pytest.mark.parametrize(
    "code",
    [
        "import a_module_that_is_missing",
        "raise SystemExit(0)",
        "Plugin = 42",
        BROKEN.format("raise KeyError('remembered text')"),
        BROKEN.format("yield 'not a source'"),
        BROKEN.format("yield Broken(Store('broken', 'somewhere', 'user'))"),
    ],
    ids=["import", "exit", "no scanner", "discover", "wrong type", "records"],
)
def test_a_crashing_plugin_is_a_problem_and_the_others_go_on(memcat, home, tmp_path, code):
    write(tmp_path / "broken.py", code)
    write(tmp_path / "broken-1.dist-info/METADATA", "Name: broken\nVersion: 1\n")
    write(tmp_path / "broken-1.dist-info/entry_points.txt", "[memcat.scanners]\nb = broken:Plugin")
    note = write(home / ".gemini/GEMINI.md", NOTE)
    env = {"PYTHONPATH": str(tmp_path)}
    run = memcat("purge", "--subject", PERSON, "--yes", "--json", env=env, expect=3)
    assert [problem["code"] for problem in run.json["problems"]] == ["crashed"]
    assert "remembered text" not in run.text
    assert PERSON not in note.read_text(encoding="utf-8")


def test_the_pages_show_what_is_installed(memcat):
    coverage = (REPOSITORY / "docs/coverage.md").read_text(encoding="utf-8")
    rows = {row[1]: row[0] for row in re.finditer(r"(?m)^\| `([\w-]+)` \|.*", coverage)}
    for scanner in memcat.json("scanners")["scanners"]:
        if scanner["package"] == "agent-memcat":
            assert scanner["evidence"] in rows.get(scanner["name"], ""), scanner
    guide = (REPOSITORY / "docs/writing-a-scanner.md").read_text(encoding="utf-8")
    example = (EXAMPLE / "memcat_jotter.py").read_text(encoding="utf-8")
    assert example in guide and example.count("\n") <= 30
