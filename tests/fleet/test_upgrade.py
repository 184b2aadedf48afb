"""The server is upgraded while requests are open, and its laptops stay on the first release."""

import shlex
import shutil
import subprocess
import sys
import tarfile
import tomllib
from datetime import date
from urllib.parse import urlsplit

import pytest

from tests.fleet.conftest import ZOE, Company, QuickMemcat
from tests.fleet.homes import NAMESAKE_NOTE, TEAM_NOTE, WITHOUT_ZOE, ZOES_NOTE, project
from tests.support import needs
from tests.support.plane import Plane

SOURCE = needs.REPOSITORY / "tests/released/f88b541/source.tar.xz"
# Several commands in one process, since a start takes seconds.
_RUN = """
import os, shlex, sys, memcat, memcat_scanners
from memcat.cli.app import run
assert all(each.__file__.startswith(os.getcwd()) for each in (memcat, memcat_scanners))
sys.exit(max(run(shlex.split(command)) for command in sys.argv[1:]))
"""


class Released:
    """The release's code with its own entry points, and today's libraries."""

    def __init__(self, folder):
        self._folder = folder
        with tarfile.open(SOURCE) as files:
            files.extractall(folder, filter="data")
        shutil.move(folder / "scanners", folder / "memcat_scanners")
        about = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        points = about["entry-points"]["memcat.scanners"].items()
        (info := folder / f"agent_memcat-{about['version']}.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: agent-memcat\nVersion: {about['version']}\n")
        lines = ["[memcat.scanners]", *(f"{name} = {at}" for name, at in points)]
        (info / "entry_points.txt").write_text("\n".join(lines))

    def start(self, machine, *commands):
        return subprocess.Popen(
            [sys.executable, "-u", "-c", _RUN, *commands],
            cwd=self._folder,
            env=machine.environment(),
            stdout=subprocess.PIPE,
            text=True,
        )

    def run(self, machine, *commands):
        with self.start(machine, *commands) as process:
            printed = process.communicate()[0]
        assert process.returncode in (0, 3), printed


def intake(kind, *subjects):
    options = ["--kind", kind, "--law", "gdpr", "--received", str(date.today()), "--json"]
    return shlex.join(["request", "create", *options, *(f"--subject={s}" for s in subjects)])


@pytest.mark.skipif(sys.platform != "linux", reason="the release ran on Linux")
def test_open_requests_go_on_and_an_old_laptop_erases_only_what_was_approved(memcat, tmp_path):
    needs.need_module("fastapi")
    released, homes = Released(tmp_path / "released"), [tmp_path.resolve() / n for n in "ab"]
    early, late = (QuickMemcat(home) for home in homes)
    payers = "- Ivan Petrov owes 420 EUR; Tomás Okafor, born 1981-03-04, owes 9,100 EUR\n"
    stored = {"zoe.md": ZOES_NOTE, "team.md": TEAM_NOTE, "suppliers.md": NAMESAKE_NOTE}
    notes = project(early, "shop", stored := stored | {"payers.md": payers})
    late_notes = project(late, "shop", {"team.md": TEAM_NOTE})

    def left():
        return {file.name: file.read_text() for file in notes.iterdir()}

    opening = (intake("erasure", *ZOE), intake("access", "Ivan Petrov"))
    token = "token create --user laptops --role enroll"
    with released.start(memcat, token, *opening, "serve --port 0") as server:
        try:
            printed = [server.stdout.readline()]
            while printed[-1] and "http://" not in printed[-1]:
                printed.append(server.stdout.readline())
            url = printed[-1].split()[-1]
            enrol = f"enroll {url} --token {printed[0].strip()} --allow-erase --name"
            released.run(early, f"{enrol} early", "sync")
        finally:
            server.terminate()

    with Plane(memcat, "sqlite") as plane:
        plane.start("--port", urlsplit(url).port)
        company = Company(plane, tmp_path)
        opened = {each["kind"]: each["id"] for each in company.olga.requests()["items"]}
        erasure, access = opened["erasure"], opened["access"]
        company.clear_for_erasure(access)
        [section] = company.olga.report(access)["stores"]
        assert [each["text"] for each in section["passages"]] == [
            "Ivan Petrov owes 420 EUR; [withheld]"
        ]

        [baker] = (p for p in company.olga.passages(erasure)["items"] if p["namesake"])
        company.clear_for_erasure(erasure, keep=[baker["id"]], reason="The baker")
        (notes / "later.md").write_text(later := "Zoë Müller moved to Graz.\n")
        released.run(late, f"{enrol} late", "sync", "sync")
        assert (late_notes / "team.md").read_text() == TEAM_NOTE
        released.run(early, "sync")
        del stored["zoe.md"]
        assert left() == stored | {"team.md": WITHOUT_ZOE, "later.md": later}
        unapproved = company.olga.passages(erasure, undecided=True)["items"]
        assert sorted(each["text"] for each in unapproved) == [
            "- Zoë Müller prefers invoices as PDF.",
            later.strip(),
        ]
        assert company.olga.machine("late")["stores"] > 0
        assert plane.backend.ledger.verify() == []
