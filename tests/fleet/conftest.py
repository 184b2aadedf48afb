from contextlib import ExitStack
from datetime import date
from functools import cache

import pytest

from memcat.policy.decide import Identity
from tests.fleet.homes import TEAM_NOTE, eventually
from tests.support import in_process
from tests.support.cli import Memcat, Run
from tests.support.plane import DATABASES, Plane

ZOE = ["Zoë Müller", "zoe.mueller@example.com"]

# For a test whose queries no test with `company` runs.
on_both_databases = pytest.mark.parametrize("served", DATABASES, indirect=True)
on_postgres = pytest.mark.parametrize("new_company", ["postgres"], indirect=True)


class QuickMemcat(Memcat):
    """The same command line in this process, since these tests run hundreds of commands."""

    def __init__(self, home):
        super().__init__(home)
        self.variables = {"MEMCAT_SYSTEM_DIR": str(home / "etc")}

    def __call__(self, *arguments, expect=0, env=None):
        variables = self.environment(self.variables | (env or {}))
        done = Run(*in_process.run(list(map(str, arguments)), variables, "", None))
        assert "memcat failed with" not in done.text, done
        return done.checked(expect)


class Company:
    """A database, with two officers at their desks."""

    def __init__(self, plane, folder):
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

    def wait_for(self, request, **states):
        """Until so many machines are in these states. The server's own answer within a second."""
        eventually(lambda: states.items() <= self.olga.request(request)["progress"].items())

    def simulated(self, name):
        from tests.fleet.simulated import Simulated

        return Simulated.laptop(self.backend, self.folder / "keys" / name.encode().hex(), name)

    def home(self, name):
        (home := self.folder / name).mkdir()
        return QuickMemcat(home)

    def serve_a_bucket_and_team_memory(self, s3, names, *rules):
        """Both know Zoë and Tomás. Returns a function that reads what is left in each."""
        bucket, objects = s3.bucket(), s3.client()
        objects.put_object(Bucket=bucket, Key="support/team.md", Body=TEAM_NOTE.encode())
        support = {"type": "s3", "url": f"s3://{bucket}/support/", "endpoint_url": s3.url}
        access = {"match": {"store": names[1]}, "readers": ["user:bo"], "writers": ["user:bo"]}
        self.memcat.configure(
            stores=[{"name": names[0], **support}, {"name": names[1], "type": "team"}],
            policies=[*rules, access],
        )
        self.plane.start(env=s3.variables)
        member, route = self.plane.user("bo"), f"/v1/stores/{names[1]}"
        for content in ("Zoë Müller pays late.", "Tomás Okafor approves refunds."):
            body = {"agent_id": "bot", "type": "semantic", "content": content}
            member.post(f"{route}/remember", json=body).raise_for_status()

        def left():
            stored = objects.get_object(Bucket=bucket, Key="support/team.md")["Body"].read()
            recalled = member.post(f"{route}/recall", json={"agent_id": "bot", "query": "*"})
            return stored.decode(), [each["content"] for each in recalled.json()["results"]]

        return left

    def remote(self, user, role="officer"):
        """A machine of this user's, whose commands reach the server over HTTP."""
        machine = self.home(user)
        token = self.plane.token(user, role=role)
        machine.variables |= {"MEMCAT_SERVER": self.plane.url, "MEMCAT_TOKEN": token}
        return machine

    def enrol(self, laptop, *options):
        token = self.plane.token("device-management", role="enroll")
        name = ("--name", laptop.home.name)
        return laptop.json("enroll", self.plane.url, "--token", token, *name, *options)["laptop"]


@pytest.fixture(scope="session")
def lasting_plane(tmp_path_factory):
    """One of each kind for the whole run, since a server's start takes seconds."""

    @cache
    def plane_on(database, is_served):
        memcat = Memcat(tmp_path_factory.mktemp("plane").resolve())
        plane = planes.enter_context(Plane(memcat, database))
        if is_served:
            plane.start("--rate-limit", "0")
        return plane

    with ExitStack() as planes:
        yield plane_on


@pytest.fixture(params=DATABASES)
def company(request, lasting_plane, tmp_path):
    """An empty fleet on each database, with no server."""
    plane = lasting_plane(request.param, is_served=False)
    yield Company(plane, tmp_path.resolve())
    from memcat.server.tables import metadata

    with plane.backend.database.write() as connection:
        for table in metadata.tables.values():
            if table.name.startswith("fleet_"):
                connection.execute(table.delete())


@pytest.fixture
def new_company(request, memcat, tmp_path):
    """A database of the test's own, on which it starts a server."""
    with Plane(memcat, getattr(request, "param", "sqlite")) as plane:
        yield Company(plane, tmp_path.resolve())


@pytest.fixture
def served(request, lasting_plane, tmp_path):
    """A running server, whose fleet is emptied after the test."""
    plane = lasting_plane(getattr(request, "param", "sqlite"), is_served=True)
    company = Company(plane, tmp_path.resolve())
    yield company
    for each in company.olga.requests(ended=False)["items"]:
        company.olga.cancel(each["id"])
    admin = company.desk("root", "admin")
    for laptop in admin.machines(kind="laptop")["items"]:
        admin.revoke(laptop["id"])
    with company.backend.database.write() as connection:
        connection.exec_driver_sql("DELETE FROM fleet_machines WHERE kind = 'laptop'")
    for hold in company.backend.restrictions.holds():
        company.backend.restrictions.release(hold.id)
    plane.memcat.configure()
