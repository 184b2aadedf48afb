from itertools import cycle

from tests.scanners.remote.harnesses._hosted import Hosted
from tests.scanners.remote.standins.mem0 import Mem0


class Mem0Harness(Hosted):
    def seed(self, person, texts):
        for text, hidden in zip(texts, cycle([None, "expired", "merged"])):
            self.server.add(text, hidden, user_id=person.id, app_id="shop")

    def rows_of(self, user):
        rows = [*self.server.index.values(), *self.server.history]
        entity = self.server.entities.get(("user", user))
        return [row for row in rows if row.get("user_id") == user] + ([entity] if entity else [])


def harness(request):
    with Mem0() as server:
        yield Mem0Harness(server, "mem0")
