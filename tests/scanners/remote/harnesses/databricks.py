from tests.scanners.remote.harnesses._hosted import Hosted
from tests.scanners.remote.standins.databricks import Databricks


class DatabricksHarness(Hosted):
    def seed(self, person, texts):
        half = len(texts) // 2
        for text in texts[half:]:
            self.server.add_entry(person.id, text)
        self.server.add_session(person.id, *texts[:half])

    def rows_of(self, actor):
        rows = [*self.server.entries.values(), *self.server.sessions.values()]
        rows = [row for row in rows if row["actor_id"] == actor]
        return rows + [item for row in rows for item in self.server.items.get(row["name"], ())]


def harness(request):
    with Databricks() as server:
        yield DatabricksHarness(server, "databricks")
