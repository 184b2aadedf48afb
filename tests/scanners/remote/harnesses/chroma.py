"""The real Chroma, with some vectors in its index and some still in its queue."""

from tests.scanners.databases.vector_stores import chroma, collection, remember
from tests.scanners.remote.contract import Fault, Harness


class ChromaFolder(Harness):
    faults = frozenset({Fault.DOWN})  # an erasure is one transaction, so it has no half way

    def __init__(self, folder):
        self.folder = folder
        self.entry, self.variables = {"type": "chroma", "path": str(folder)}, {}

    def seed(self, person, texts):
        with chroma(self.folder) as client:
            remember(collection(client, indexed_every=100), person.id, *texts)

    def held(self, person):
        with chroma(self.folder) as client:
            parts = ["documents", "embeddings"]
            found = collection(client).get(where={"user_id": person.id}, include=parts)
        return sorted(zip(found["documents"], map(list, found["embeddings"]), strict=True))

    def arm(self, fault):
        self.entry["path"] += "-moved"


def harness(request):
    yield ChromaFolder(request.getfixturevalue("tmp_path") / "chroma")
