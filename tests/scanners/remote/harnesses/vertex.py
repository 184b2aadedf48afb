"""A Memory Bank without revisions. With them no purge is complete, as test_vertex.py shows."""

from tests.scanners.remote.harnesses._hosted import Hosted
from tests.scanners.remote.standins.vertex import PLACE, Vertex


class VertexHarness(Hosted):
    def seed(self, person, texts):
        for text in texts[::2]:
            self.server.add_memory(person.id, text)
        self.server.add_session(person.id, *texts[1::2])

    def rows_of(self, user):
        rows = self.server.rows.values()
        own = [row for row in rows if user in (row.get("userId"), *row.get("scope", {}).values())]
        return own + [event for row in own for event in self.server.events.get(row["name"], ())]


def harness(request):
    with Vertex(keeps_revisions=False) as server:
        yield VertexHarness(server, "vertex", api_key_env="VENDOR_KEY", **PLACE)
