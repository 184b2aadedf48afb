"""The real LangGraph, Mem0 and Temporal libraries, with the models replaced."""

import asyncio
import hashlib
import json
import sqlite3
from contextlib import ExitStack, closing, contextmanager
from unittest import mock

from tests.support.needs import need_module

DIMENSIONS = 8


def embed(texts):
    return [[b / 255 for b in hashlib.sha256(t.encode()).digest()[:DIMENSIONS]] for t in texts]


def sql(where, query, *values):
    """Run one statement on a SQLite path or a Postgres URL, and return its rows."""
    if str(where).startswith("postgresql://"):
        with need_module("psycopg").connect(where, autocommit=True) as connection:
            cursor = connection.execute(query, values or None)
            return cursor.fetchall() if cursor.description else []
    with closing(sqlite3.connect(where, isolation_level=None)) as connection:
        connection.execute("PRAGMA secure_delete=OFF")
        return connection.execute(query.replace("%s", "?"), values).fetchall()


class LangGraph:
    """An application with a store and a graph that echoes each message."""

    def __init__(self, store, saver):
        graphs = need_module("langgraph.graph")
        store.setup()
        saver.setup()
        builder = graphs.StateGraph(graphs.MessagesState)
        builder.add_node("reply", lambda state: {"messages": [("ai", "Noted.")]})
        builder.add_edge(graphs.START, "reply")
        self.store, self.saver, self.graph = store, saver, builder.compile(saver)

    def say(self, thread, text, **configurable):
        config = {"configurable": {"thread_id": thread, **configurable}}
        self.graph.invoke({"messages": [("user", text)]}, config, durability="sync")

    def messages(self, thread):
        state = self.graph.get_state({"configurable": {"thread_id": thread}})
        return [message.content for message in state.values.get("messages", ())]

    def items(self, *namespace):
        items = self.store.search(namespace, limit=10_000)
        return {i.key: i.value for i in items if i.namespace[: len(namespace)] == namespace}


@contextmanager
def langgraph(where, serde=None):
    index = {"dims": DIMENSIONS, "embed": embed, "fields": ["text"]}
    if str(where).startswith("postgresql://"):
        store = need_module("langgraph.store.postgres").PostgresStore
        saver = need_module("langgraph.checkpoint.postgres").PostgresSaver
        with store.from_conn_string(where, index=index) as items:
            yield LangGraph(items, saver(items.conn, serde=serde))
        return
    store = need_module("langgraph.store.sqlite").SqliteStore
    saver = need_module("langgraph.checkpoint.sqlite").SqliteSaver
    extensible = hasattr(sqlite3.Connection, "enable_load_extension")
    driver = sqlite3 if extensible else need_module("pysqlite3")
    options = {"isolation_level": None, "check_same_thread": False}
    with ExitStack() as stack:
        # The saver catches the errors of the standard driver only.
        items, threads = (
            stack.enter_context(closing(each.connect(str(where), **options)))
            for each in (driver, sqlite3)
        )
        for connection in (items, threads):
            connection.executescript("PRAGMA secure_delete=OFF; PRAGMA synchronous=OFF")
        yield LangGraph(store(items, index=index), saver(threads, serde=serde))


class _Models:
    """Mem0's embedder and language model. Each thing that a user says becomes one fact."""

    facts = ()

    def embed(self, text, memory_action=None):
        return embed([text])[0]

    def embed_batch(self, texts, memory_action=None):
        return embed(texts)

    def generate_response(self, messages, **options):
        return json.dumps({"memory": [{"text": fact} for fact in self.facts]})


def _entities(text):
    return [("PROPER", word.strip(".")) for word in text.split()[1:] if word.istitle()]


@contextmanager
def mem0(vectors, history):
    """A `Memory` on a Qdrant folder or a Postgres URL. `tell` adds to it as a chat does."""
    main, models = need_module("mem0.memory.main"), _Models()
    on_postgres = str(vectors).startswith("postgresql://")
    place = {"connection_string": vectors} if on_postgres else {"path": str(vectors)}
    store = {
        "provider": "pgvector" if on_postgres else "qdrant",
        "config": {"embedding_model_dims": DIMENSIONS, **place},
    }
    history.parent.mkdir(parents=True, exist_ok=True)
    with (
        mock.patch.object(main.EmbedderFactory, "create", return_value=models),
        mock.patch.object(main.LlmFactory, "create", return_value=models),
        mock.patch.object(main, "extract_entities", _entities),
        mock.patch.object(main, "extract_entities_batch", lambda texts: [*map(_entities, texts)]),
    ):
        memory = main.Memory.from_config({"vector_store": store, "history_db_path": str(history)})
        memory.db.connection.execute("PRAGMA secure_delete=OFF")

        def tell(user, *facts):
            models.facts = facts
            memory.add([{"role": "user", "content": fact} for fact in facts], user_id=user)

        def facts_of(user):
            found = memory.get_all(filters={"user_id": user}, top_k=10_000, show_expired=True)
            return sorted(result["memory"] for result in found["results"])

        memory.tell, memory.facts_of = tell, facts_of
        try:
            yield memory
        finally:
            memory.close()
            if on_postgres:
                memory.entity_store.connection_pool.close()
                memory.vector_store.connection_pool.close()
            else:
                memory.vector_store.client.close()


class Workflows:
    """A namespace in which runs are started with no worker, which is enough for a history."""

    def __init__(self, server):
        self.address, self.namespace = server.address, server.namespace()
        self.running = 0
        self.entry = {"type": "temporal", "address": self.address, "namespace": self.namespace}

    def use(self, work, **options):
        client = need_module("temporalio.client").Client

        async def connected():
            return await work(
                await client.connect(self.address, namespace=self.namespace, **options)
            )

        return asyncio.run(connected())

    def run(self, *runs, running=False, **client_options):
        """Start each `(id, argument, options)`, end it, and wait until the listing agrees."""

        async def start(client):
            before = (await client.count_workflows()).count
            for name, argument, *options in runs:
                extra = options[0] if options else {}
                run = await client.start_workflow(
                    "Chat", argument, id=name, task_queue="q", **extra
                )
                if not running:
                    await run.terminate()
            self.running += len(runs) * running
            async with asyncio.timeout(60):
                while (await client.count_workflows()).count < before + len(runs) or (
                    await client.count_workflows("ExecutionStatus = 'Running'")
                ).count != self.running:
                    await asyncio.sleep(0.1)

        self.use(start, **client_options)

    def listed(self):
        """Each run's workflow id, run id and length."""

        async def listing(client):
            return sorted(
                [(r.id, r.run_id, r.history_length) async for r in client.list_workflows()]
            )

        return self.use(listing)
