"""The real Mem0 library on local Qdrant.

The suite's 250 memories and its bystander are the cases of github.com/mem0ai/mem0/issues/6627
and 3928.
"""

from tests.scanners.databases.frameworks import mem0, sql
from tests.scanners.remote.contract import Fault, Harness


class LocalMem0(Harness):
    faults = frozenset({Fault.HALF_WAY, Fault.DOWN})

    def __init__(self, folder):
        self.vectors, self.history = folder / "qdrant", folder / "history.db"
        self.points = self.vectors / "collection/mem0/storage.sqlite"
        self.entry, self.variables = {"type": "mem0-local", "path": str(folder)}, {}
        self.texts = {}

    def seed(self, person, texts):
        self.texts.setdefault(person.id, set()).update(texts)
        with mem0(self.vectors, self.history) as memory:
            memory.tell(person.id, *texts)

    def held(self, person):
        with mem0(self.vectors, self.history) as memory:
            facts = memory.facts_of(person.id)
        texts = "SELECT new_memory, id FROM history UNION ALL SELECT content, id FROM messages"
        return facts + [row for row in sql(self.history, texts) if row[0] in self.texts[person.id]]

    def arm(self, fault):
        if fault is Fault.DOWN:
            self.entry["path"] += "-moved"
            return
        # It calls a function that only the application has.
        sql(self.points, "CREATE TRIGGER fault BEFORE DELETE ON points BEGIN SELECT audit(); END")

    def mend(self):
        sql(self.points, "DROP TRIGGER fault")


def harness(request):
    yield LocalMem0(request.getfixturevalue("tmp_path"))
