"""Library calls that keep state on the local disk or in the process."""

from __future__ import annotations

import re
from dataclasses import dataclass

SQLITE, KEY_VALUE, VECTORS = "sqlite", "local-database", "local-vector-store"
CHECKPOINTER, MEMORY_STORE = "local-checkpointer", "in-process-memory"
FILE, SCRATCHPAD = "local-file", "markdown-scratchpad"

# For each rule: what happens, and what to use instead.
ADVICE = {
    SQLITE: (
        "Keeps state in SQLite, which stays with one container and is lost with it.",
        "Use a database server, such as Postgres.",
    ),
    KEY_VALUE: (
        "Keeps state in an embedded database, which is lost with the container.",
        "Use a database server, such as Postgres or Redis.",
    ),
    VECTORS: (
        "Keeps embeddings on the local disk or in the process, so they are lost with the"
        " container.",
        "Use a vector store that runs as a server, such as pgvector, Qdrant or Chroma over HTTP.",
    ),
    CHECKPOINTER: (
        "Keeps checkpoints on the local disk or in the process, so no other replica can"
        " resume them.",
        "Use a checkpointer on a database server, such as LangGraph's PostgresSaver.",
    ),
    MEMORY_STORE: (
        "Keeps memory in the process, so it is lost at each restart.",
        "Use the framework's Postgres or Redis store, or a memory service.",
    ),
    FILE: (
        "Keeps memory in a local file, which is lost with the container.",
        "Use object storage such as S3, a database server or a memory service.",
    ),
    SCRATCHPAD: (
        "Keeps notes in a local Markdown file, which is lost with the container.",
        "Keep the notes in object storage such as S3, or in a memory service.",
    ),
}


@dataclass(frozen=True)
class LocalStore:
    rule: str
    call: str  # a pattern for the whole qualified name
    only_with: str = ""  # a pattern that one of the arguments' strings or option names must match
    server_options: str = ""  # any of these points the same call at a server

    def matches(self, qualified: str) -> bool:
        return bool(re.fullmatch(self.call, qualified))


_CHAIN = r"@?(?:langchain|langgraph|llama_?index)[\w/.-]*\."
_FRAMEWORK = (
    r"@?(?:agents|agno|phi|google|crewai|autogen|semantic_kernel|haystack|strands"
    r"|mastra|voltagent)[\w/.-]*\."
)
_BUILD = r"(?:\.(?:a?from_?\w+|load\w*|create))?"
_LOCAL_URL = r"^(?:file:|:memory:|sqlite)"

LOCAL_STORES = (
    LocalStore(
        CHECKPOINTER, rf"{_CHAIN}(?:(?:In)?Memory|(?:Async)?(?:Sqlite|DuckDB))Saver{_BUILD}"
    ),
    LocalStore(SQLITE, r"(?:sqlite3|aiosqlite|pysqlite3)(?:\.dbapi2)?\.(?:connect|Connection)"),
    LocalStore(SQLITE, r"apsw\.Connection|sqlite_utils\.Database|sqlitedict\.SqliteDict"),
    LocalStore(SQLITE, r"(?:peewee|playhouse\.\w+)\.Sqlite\w*Database"),
    LocalStore(SQLITE, r"better-sqlite3|(?:bun:)?sqlite3?(?:\.(?:Database|DatabaseSync|open))"),
    LocalStore(SQLITE, r"bun:sqlite|libsql|sqlite3\.verbose\.Database"),
    LocalStore(
        SQLITE,
        r"(?:sqlalchemy|sqlmodel)[\w.]*\.create_(?:async_)?engine|databases\.Database"
        r"|dataset\.connect|knex|sequelize(?:\.Sequelize)?|typeorm\.DataSource|keyv"
        rf"|{_CHAIN}SQLChatMessageHistory|{_FRAMEWORK}DatabaseSessionService",
        only_with=r"^(?:better-)?sqlite",
    ),
    LocalStore(
        SQLITE, rf"@libsql/client\.createClient|{_FRAMEWORK}LibSQL\w+", only_with=_LOCAL_URL
    ),
    LocalStore(
        SQLITE,
        rf"(?:{_FRAMEWORK}|{_CHAIN})(?:Async|Advanced|LTM)?(?:SQLite|Sqlite|Sql)"
        rf"(?:Session|Storage|Db|MemoryDb|AgentStorage|Store|EntityStore|SessionService){_BUILD}",
    ),
    LocalStore(
        KEY_VALUE,
        r"shelve\.open|dbm(?:\.\w+)?\.open|tinydb\.TinyDB|lmdb\.open|pickledb\.(?:load|PickleDB)"
        r"|kuzu\.Database|plyvel\.DB|lowdb[\w/]*\.JSONFile\w*|(?:classic-)?level\.\w*Level"
        r"|node-persist\.(?:init|initSync|create)|nedb|@electric-sql/pglite\.PGlite(?:\.create)?",
    ),
    LocalStore(KEY_VALUE, r"duckdb\.connect", only_with=r"\.(?:duck)?db$"),
    LocalStore(VECTORS, r"chromadb\.(?:Persistent|Ephemeral)Client"),
    LocalStore(VECTORS, r"chromadb\.Client", server_options="chroma_server_host"),
    LocalStore(
        VECTORS,
        rf"langchain[\w.]*\.Chroma{_BUILD}",
        server_options="client host chroma_cloud_api_key chroma_server_host",
    ),
    LocalStore(
        VECTORS,
        r"faiss(?:-node)?\.(?:Index(?:Flat|HNSW|IVF|LSH|PQ)\w*|index_factory|write_index)"
        r"|hnswlib\.Index|hnswlib-node\.HierarchicalNSW|annoy\.AnnoyIndex|usearch[\w.]*\.Index"
        r"|vectra\.Local(?:Document)?Index|weaviate\.connect_to_embedded",
    ),
    LocalStore(
        VECTORS,
        rf"(?:{_CHAIN}|{_FRAMEWORK})(?:FAISS|Faiss(?:Vector)?Store|HNSWLib|Annoy|SQLiteVec"
        r"|(?:InMemory|Memory|Simple|SKLearn)VectorStore|DocArray(?:InMemory|Hnsw)Search"
        rf"|InMemoryDocumentStore){_BUILD}",
    ),
    LocalStore(
        VECTORS, r"(?:@lancedb/)?(?:lancedb|vectordb)\.connect(?:_async)?", "", "api_key apiKey"
    ),
    LocalStore(
        VECTORS,
        rf"qdrant_client\.(?:Async)?QdrantClient|{_CHAIN}Qdrant\w*{_BUILD}",
        only_with=r"^(?::memory:|path)$",
    ),
    LocalStore(VECTORS, r"pymilvus\.MilvusClient", only_with=r"\.db$"),
    LocalStore(
        MEMORY_STORE,
        rf"(?:{_CHAIN}|{_FRAMEWORK})(?:InMemory(?:Store|ChatMessageHistory|SessionService"
        r"|MemoryService)|ChatMessageHistory)",
    ),
    LocalStore(
        FILE,
        rf"(?:{_CHAIN}|{_FRAMEWORK})(?:File(?:System)?ChatMessageHistory|LocalFileStore"
        rf"|FileSessionManager|Json(?:Storage|Db)){_BUILD}|prompt_toolkit\.history\.FileHistory",
    ),
)
