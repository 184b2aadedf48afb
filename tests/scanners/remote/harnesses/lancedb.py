"""The real LanceDB."""

from datetime import UTC, datetime

from tests.scanners.databases.vector_stores import lance_rows, lancedb
from tests.scanners.remote.contract import Fault, Harness


class LanceFolder(Harness):
    faults = frozenset({Fault.DOWN})  # all deletes are one commit, so they have no half way

    def __init__(self, folder):
        self.database = lancedb(folder)
        self.entry, self.variables = {"type": "lancedb", "path": str(folder)}, {}

    def seed(self, person, texts):
        rows = lance_rows(person.id, *texts, created_at=datetime.now(UTC))
        if self.database.list_tables().tables:
            self.database.open_table("notes").add(rows)
        else:
            self.database.create_table("notes", rows)

    def held(self, person):
        rows = self.database.open_table("notes").to_arrow().to_pylist()
        return sorted(repr(row) for row in rows if row["user_id"] == person.id)

    def arm(self, fault):
        self.entry["path"] += "-moved"


def harness(request):
    yield LanceFolder(request.getfixturevalue("tmp_path") / "lance")
