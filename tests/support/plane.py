"""A real `memcat serve` on loopback, on SQLite or Postgres.

Import the fixtures into a conftest.py. Each runs its tests once for each database.
"""

import os
import signal
import uuid
from contextlib import ExitStack

import httpx
import pytest

from memcat.policy.decide import Identity
from tests.support import needs, servers
from tests.support.cli import Memcat

DATABASES = ("sqlite", "postgres")

# For a test of something that the database has no part in.
on_one_database = pytest.mark.parametrize("shared_plane", DATABASES[:1], indirect=True)


class Replica:
    def __init__(self, memcat, *options, env=None):
        self.log = memcat.home / f"server-{uuid.uuid4().hex[:6]}.log"
        reading, writing = os.pipe()
        self._output = open(reading, encoding="utf-8")  # noqa: SIM115
        with open(writing, "wb") as output, self.log.open("wb") as log:
            self.process = memcat.start(
                "serve", "--port", "0", *options, env=env, stdout=output, stderr=log
            )
        self.announced = self._output.readline()
        assert self.announced, self.log.read_text()
        self.url = self.announced.split()[-1]

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self._output.close()
        return self.process.wait(30)


class Plane:
    """A database, the machine that serves it (`memcat`), and any number of replicas."""

    def __init__(self, memcat, database):
        """`database` is "sqlite", "postgres" or the URL of one."""
        needs.need_module("fastapi")
        from memcat.server import location
        from memcat.server.backend import Backend

        self.memcat, self.database_url = memcat, database
        if database == "sqlite":
            self.database_url = location.default_url(memcat.data)
        elif database == "postgres":
            self.database_url = servers.shared(servers.postgres).database()
        self.backend = Backend(self.database_url, memcat.data, {})
        location.remember_url(memcat.data, self.database_url)
        self.kind = "postgres" if self.backend.database.is_postgres else "sqlite"
        self.replicas = []
        self._cleanup = ExitStack()
        self._cleanup.callback(self.backend.close)

    @property
    def url(self):
        return self.replicas[0].url

    def start(self, *options, env=None, memcat=None):
        """Another replica. Give it a `memcat` of another home to put it on another machine."""
        options = ("--database", self.database_url, *options)
        self.replicas.append(Replica(memcat or self.memcat, *options, env=env))
        self._cleanup.callback(self.replicas[-1].stop, signal.SIGKILL)
        return self.replicas[-1]

    def token(self, user="cleo", teams=(), clients=(), role="member", days=1):
        from memcat.server import tokens

        token = tokens.new_token(Identity(user, tuple(teams), tuple(clients), role), days)
        with self.backend.database.write() as connection:
            return tokens.issue(connection, token)

    def client(self, token=None, replica=None):
        """An HTTP client of the first replica, which is started if there is none."""
        replica = replica or (self.replicas[0] if self.replicas else self.start())
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        client = httpx.Client(base_url=replica.url, headers=headers, timeout=60, verify=False)
        return self._cleanup.enter_context(client)

    def user(self, *identity, **more):
        """A client with a new token."""
        return self.client(self.token(*identity, **more))

    def entries(self, **equal):
        """The ledger, oldest first."""
        return self.backend.ledger.entries(**equal)[::-1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._cleanup.close()


@pytest.fixture(params=DATABASES)
def plane(request, memcat):
    """A new database in the test's own home. The first client starts the server."""
    with Plane(memcat, request.param) as plane:
        yield plane


@pytest.fixture(scope="session", params=DATABASES)
def shared_plane(request, tmp_path_factory):
    """One server for many tests, because a start takes seconds. It rereads its policy file."""
    with Plane(Memcat(tmp_path_factory.mktemp("plane").resolve()), request.param) as plane:
        plane.start("--rate-limit", "0")
        yield plane
