"""The real LangGraph on a SQLite file."""

from itertools import count

from tests.scanners.databases.frameworks import langgraph, sql
from tests.scanners.remote.contract import Fault, Harness


class GraphDatabase(Harness):
    faults = frozenset({Fault.HALF_WAY, Fault.DOWN})

    def __init__(self, where):
        self.where, self.variables, self.numbers = where, {}, count()
        self.entry = {"type": "sqlite", "path": str(where)}
        self.seed(None, [])

    def seed(self, person, texts):
        with langgraph(self.where) as app:
            for text in texts:
                app.store.put(("memories", person.id), f"k{next(self.numbers)}", {"text": text})
            for text in texts[:1]:
                app.say(f"thread-{next(self.numbers)}", text, user_id=person.id)

    def held(self, person):
        items = f"SELECT * FROM {{}} WHERE prefix = 'memories.{person.id}' ORDER BY key"
        threads = "SELECT * FROM checkpoints WHERE CAST(metadata AS text) LIKE %s ORDER BY 3"
        return [
            *sql(self.where, items.format("store")),
            *sql(self.where, items.format("store_vectors")),
            *sql(self.where, threads, f'%"{person.id}"%'),
        ]

    def arm(self, fault):
        if fault is Fault.DOWN:
            self.entry["path"] += ".moved"
            return
        # It calls a function that only the application has.
        sql(self.where, "CREATE TRIGGER fault BEFORE DELETE ON writes BEGIN SELECT audit(); END")

    def mend(self):
        sql(self.where, "DROP TRIGGER fault")


def harness(request):
    yield GraphDatabase(request.getfixturevalue("tmp_path") / "memory.db")
