import uuid

import pytest

from tests.support.plane import plane, shared_plane  # noqa: F401


class Team:
    """A team store of acme's, which team:billing reads and writes, and user:rita reads."""

    def __init__(self, served, name="billing"):
        self.plane, self.name = served, name
        self.configure()
        self.token = served.token("cleo", ["billing"])
        self.client = served.client(self.token)

    def configure(self, **rule):
        access = {"readers": ["team:billing", "user:rita"], "writers": ["team:billing"]}
        names = (self.name, f"{self.name}-other")
        self.plane.memcat.configure(
            clients={"acme": {"projects": ["~/acme"]}, "globex": {"projects": ["~/globex"]}},
            stores=[{"name": name, "type": "team", "client": "acme"} for name in names],
            policies=[{"match": {"store": self.name}, **access, **rule}],
        )

    def post(self, action, /, client=None, headers=None, **body):
        url = f"/v1/stores/{self.name}/{action}"
        return (client or self.client).post(url, json={"agent_id": "bot", **body}, headers=headers)

    def do(self, action, /, **body):
        reply = self.post(action, **body)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def remember(self, content, **body):
        return self.do("remember", **{"type": "semantic", "content": content, **body})["id"]

    def recall(self, query="*", **body):
        found = self.do("recall", **{"query": query, "k": 100, **body})["results"]
        return [memory["content"] for memory in found]

    def ledger(self):
        return [(e.action, e.outcome, e.rule) for e in self.plane.entries(store=self.name)]


@pytest.fixture
def team(shared_plane):  # noqa: F811
    """A new store on the shared server."""
    return Team(shared_plane, f"billing-{uuid.uuid4().hex[:6]}")


@pytest.fixture
def own_team(plane):  # noqa: F811
    """The store `billing` on a server of this test's own."""
    return Team(plane)


@pytest.fixture
def bodies():
    """A valid request for each operation."""
    return {
        "remember": {"type": "semantic", "content": "Invoices go out on Mondays."},
        "recall": {"query": "invoices"},
        "forget": {"filter": {"type": "semantic"}},
        "merge": {"canonical": "a", "duplicates": ["b"]},
        "expire": {"policy": {"type": "semantic"}},
    }
