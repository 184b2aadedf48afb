"""A wheel works outside the checkout, whether or not a C compiler built its inner loop."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.subject.engines import need_skim
from tests.support.needs import REPOSITORY

BUILD = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
WHICH = "import memcat.subject.prefilter.engines as e; print(e.__file__, e.fastest())"


def run(*arguments, cwd, **variables):
    command, variables = [sys.executable, *arguments], {**os.environ, **variables}
    done = subprocess.run(command, cwd=cwd, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("has_compiler", [True, False])
def test_a_wheel_finds_a_person(has_compiler, tmp_path, home):
    if has_compiler:
        need_skim()
    source, site = tmp_path / "source", tmp_path / "site"
    built = shutil.ignore_patterns("__pycache__", "*.so")
    for folder in ("memcat", "scanners"):
        shutil.copytree(REPOSITORY / folder, source / folder, ignore=built)
    for name in ("pyproject.toml", "setup.py", "README.md"):
        shutil.copy(REPOSITORY / name, source)
    run("-c", BUILD, cwd=source, **{} if has_compiler else {"CC": str(tmp_path / "no-compiler")})
    (wheel,) = (source / "dist").iterdir()
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    (home / ".claude").mkdir()
    (home / ".claude/CLAUDE.md").write_text("Ask Zo%C3%AB M%C3%BCller.\n")

    found = run("-m", "memcat", "find", "--subject", "Zoë Müller", "--json", cwd=site)

    assert len(json.loads(found)["hits"]) == 1
    module, engine = run("-c", WHICH, cwd=site).rsplit(maxsplit=1)
    assert module.startswith(str(site))
    assert (engine == "native") == has_compiler
