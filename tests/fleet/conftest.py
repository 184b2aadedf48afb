import io
import os
from contextlib import redirect_stderr, redirect_stdout
from datetime import date
from unittest import mock

import pytest

from memcat.cli.app import run
from memcat.policy.decide import Identity
from tests.support import needs
from tests.support.cli import Memcat, Run
from tests.support.plane import plane, shared_plane  # noqa: F401

ZOE = ["Zoë Müller", "zoe.mueller@example.com"]


class QuickMemcat(Memcat):
    """The same command line in this process, since these tests run hundreds of commands."""

    def __call__(self, *arguments, expect=0, env=None):
        out, err = io.StringIO(), io.StringIO()
        variables = self.environment({"MEMCAT_SYSTEM_DIR": str(self.home / "etc"), **(env or {})})
        with mock.patch.dict(os.environ, variables), redirect_stdout(out), redirect_stderr(err):
            code = run(list(map(str, arguments)))
        done = Run(code, out.getvalue(), err.getvalue())
        assert "memcat failed with" not in done.text, done
        assert expect in (None, code), done
        return done


class Company:
    """A database, with two officers at their desks."""

    def __init__(self, plane, folder):  # noqa: F811
        self.plane, self.backend, self.folder = plane, plane.backend, folder
        self.olga, self.omar = self.desk("olga"), self.desk("omar")
        self.memcat = QuickMemcat(plane.memcat.home)

    def desk(self, user, role="officer"):
        from memcat.server.fleet.desk import Desk

        return Desk(self.backend, Identity(user, role=role))

    def open(self, kind="erasure", subjects=ZOE, **more):
        return self.olga.create(kind, "gdpr", date.today().isoformat(), subjects, **more)["id"]

    def clear_for_erasure(self, request, **choices):
        self.olga.review(request, **choices)
        return self.omar.approve(request)

    def task(self, request, machine):
        return next(t for t in self.olga.tasks(request)["items"] if machine in (t["id"], t["name"]))

    def simulated(self, name):
        from tests.fleet.simulated import Simulated

        return Simulated.laptop(self.backend, self.folder / "keys" / name.encode().hex(), name)

    def home(self, name):
        (home := self.folder / name).mkdir()
        return QuickMemcat(home)

    def enrol(self, laptop, *options):
        token = self.plane.token("device-management", role="enroll")
        name = ("--name", laptop.home.name)
        return laptop.json("enroll", self.plane.url, "--token", token, *name, *options)["laptop"]


@pytest.fixture
def company(plane, tmp_path):  # noqa: F811
    """A new database. No server runs until the test starts one."""
    return Company(plane, tmp_path.resolve())


@pytest.fixture
def served(shared_plane, tmp_path):  # noqa: F811
    """A running server, whose fleet is emptied after the test."""
    company = Company(shared_plane, tmp_path.resolve())
    yield company
    sqlalchemy = needs.need_module("sqlalchemy")
    for request in company.olga.requests(ended=False)["items"]:
        company.olga.cancel(request["id"])
    admin = company.desk("root", "admin")
    for laptop in admin.machines(kind="laptop")["items"]:
        admin.revoke(laptop["id"])
    with company.backend.database.write() as connection:
        connection.execute(sqlalchemy.text("DELETE FROM fleet_machines WHERE kind = 'laptop'"))
    shared_plane.memcat.configure()
