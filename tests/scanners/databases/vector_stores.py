"""The real Chroma and LanceDB, given their vectors, so that they load no model."""

import hashlib
import struct
from contextlib import contextmanager

from tests.support.needs import need_module


def vector_of(text):
    """Of length 1, so that no index changes it, and exact in 32 bits."""
    bits = int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])
    return [0.125 if bits >> place & 1 else -0.125 for place in range(64)]


def holding_vector(folder, text):
    """The files that have the text's vector."""
    packed = struct.pack("<64f", *vector_of(text))
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path.name for path in files if packed in path.read_bytes()]


@contextmanager
def chroma(folder):
    chromadb = need_module("chromadb")
    client = chromadb.PersistentClient(str(folder), chromadb.Settings(anonymized_telemetry=False))
    try:
        yield client
    finally:
        client.close()


def collection(client, name="notes", indexed_every=1000):
    """Chroma writes its index to disk after so many writes, and until then replays its queue."""
    settings = {"hnsw": {"sync_threshold": indexed_every, "batch_size": 2}}
    return client.get_or_create_collection(name, embedding_function=None, configuration=settings)


def remember(notes, user, *texts, ids=None):
    notes.upsert(
        ids or [hashlib.sha256(text.encode()).hexdigest()[:12] for text in texts],
        embeddings=list(map(vector_of, texts)),
        documents=list(texts),
        metadatas=[{"user_id": user} for _ in texts],
    )


def nearest(notes, text, number=1):
    return notes.query([vector_of(text)], n_results=number)["documents"][0]


def lance_rows(user, *texts, **more):
    return [{"user_id": user, "text": text, "vector": vector_of(text), **more} for text in texts]


def lancedb(folder):
    return need_module("lancedb").connect(folder)
