"""Keeps chats with five agent SDKs, and later reads them back. It runs in their venv.

The first line of its input has the places and each user's texts. It answers when it has written
them, and after a second line it prints what each SDK now returns for each user.
"""

import asyncio
import json
import sys
from contextlib import asynccontextmanager
from datetime import UTC, datetime

from agents import SQLiteSession
from agents.extensions.memory import RedisSession, SQLAlchemySession
from agno.db.postgres import PostgresDb
from agno.db.schemas import UserMemory
from agno.db.sqlite import SqliteDb
from agno.run.agent import RunOutput
from agno.session import AgentSession
from agno.tracing.schemas import Span, Trace
from google.adk.events import Event, EventActions
from google.adk.memory import SqliteMemoryService
from google.adk.sessions import DatabaseSessionService
from google.adk.sessions.sqlite_session_service import SqliteSessionService
from google.genai.types import Content, Part
from llama_index.core.llms import ChatMessage
from llama_index.core.storage.chat_store.base_db import MessageStatus
from llama_index.core.storage.chat_store.sql import SQLAlchemyChatStore
from sqlalchemy.ext.asyncio import create_async_engine
from strands import Agent
from strands.session import FileSessionManager, SnapshotSessionManager
from strands.storage import LocalFileStorage


def async_url(place):
    if place.startswith("postgresql:"):
        return place.replace("postgresql:", "postgresql+asyncpg:")
    return f"sqlite+aiosqlite:///{place}"


@asynccontextmanager
async def engine_of(place):
    engine = create_async_engine(async_url(place))
    yield engine
    await engine.dispose()


# Each of these stores the texts, if there are any, and returns what the SDK has of the user.


async def openai_agents(place, user, texts):
    async def use(session):
        await session.add_items([{"role": "user", "content": text} for text in texts])
        return [item["content"] for item in await session.get_items()]

    name = f"support-{user}"
    if place.startswith("postgresql:"):
        async with engine_of(place) as engine:
            return await use(SQLAlchemySession(name, engine=engine, create_tables=True))
    if place.startswith("redis:"):
        session = RedisSession.from_url(name, url=place, ttl=3600)
        items = await use(session)
        await session.close()
        return items
    items = await use(session := SQLiteSession(name, place))
    session.close()
    return items


async def adk(place, user, texts, service=None):
    service = service or DatabaseSessionService(async_url(place))
    whose = {"app_name": "a", "user_id": user}
    if texts:
        session = await service.create_session(**whose, session_id="first")
    for number, text in enumerate(texts):
        content = Content(role="user", parts=[Part(text=text)])
        actions = EventActions(state_delta={f"user:fact{number}": text})
        await service.append_event(session, Event(author="user", content=content, actions=actions))
    session = await service.get_session(**whose, session_id="first")
    # A user's state outlives their sessions, and a new session starts with it.
    later = await service.create_session(**whose)
    await service.delete_session(**whose, session_id=later.id)
    await service.close()
    said = [event.content.parts[0].text for event in session.events] if session else []
    return [*said, *later.state.values()]


async def adk_local(place, user, texts):
    """What `adk web` keeps in .adk/session.db, and the memory with its full-text index."""
    said = await adk(place, user, texts, SqliteSessionService(place))
    memory, whose = SqliteMemoryService(place), {"app_name": "a", "user_id": user}
    for text in texts:
        event = Event(author="user", content=Content(role="user", parts=[Part(text=text)]))
        await memory.add_events_to_memory(**whose, events=[event], session_id="first")
    found = await memory.search_memory(**whose, query="walnuts kindergarten printer marmalade")
    await memory.close()
    recalled = [each.content.parts[0].text for each in found.memories]
    assert set(recalled) == set(said)
    return recalled


async def agno(place, user, texts):
    if place.startswith("postgresql:"):
        database = PostgresDb(db_url=place.replace("postgresql:", "postgresql+psycopg:"))
    else:
        database = SqliteDb(db_file=place)
    session = f"s{len(user)}"
    if texts:
        database.upsert_session(AgentSession(session, agent_id="a", user_id=user, created_at=1))
    for number, text in enumerate(texts):
        run = RunOutput(run_id=f"{session}r{number}", agent_id="a", content=text)
        database.upsert_run(run, session, user, number)
        database.upsert_user_memory(UserMemory(text, user_id=user))
        database.upsert_learning(run.run_id, "user_profile", {"text": text}, user)
        now = datetime.now(UTC)
        timing, whose = (now, now, 1), (run.run_id, session, user, "a", None, None)
        database.upsert_trace(Trace(run.run_id, "run", "OK", *timing, 1, 0, *whose, now))
        span = (run.run_id, run.run_id, None, "ask", "LLM", "OK", None)
        database.create_span(Span(*span, *timing, {"input": text}, now))
    runs = [run.content for run in database.get_runs(session_id=session)]
    memories = [each.memory for each in database.get_user_memories(user_id=user)]
    learnt = [each["content"]["text"] for each in database.get_learnings(user_id=user)]
    spans = [span for n in range(2) for span in database.get_spans(f"{session}r{n}")]
    database.db_engine.dispose()
    assert set(runs) == set(memories) == set(learnt) == {span.attributes["input"] for span in spans}
    return runs


async def llama_index(place, user, texts):
    async with engine_of(place) as engine:
        store = SQLAlchemyChatStore("llama_index_memory", async_engine=engine)
        for text in texts:
            await store.add_message(user, ChatMessage(content=text))
        if texts:
            await store.archive_oldest_messages(user, 1)
        kinds = (MessageStatus.ARCHIVED, MessageStatus.ACTIVE)
        return [each.content for kind in kinds for each in await store.get_messages(user, kind)]


async def strands(place, user, texts):
    files = FileSessionManager(f"support-{user}")
    snapshots = SnapshotSessionManager(user, storage=LocalFileStorage(place))
    # No model is ever called.
    first, second = (Agent(session_manager=manager) for manager in (files, snapshots))
    for number, text in enumerate(texts):
        message = {"role": ("user", "assistant")[number % 2], "content": [{"text": text}]}
        files.append_message(message, first)
        first.messages.append(message)
        second.messages.append(message)
    if texts:
        await snapshots.save_snapshot(second, is_latest=True)
    return [each["content"][0]["text"] for each in (*first.messages, *second.messages)]


SDKS = (openai_agents, adk, adk_local, agno, llama_index, strands)


async def use_all(places, chats):
    sdks = {sdk.__name__: sdk for sdk in SDKS}
    return {
        name: {user: await sdks[sdk](place, user, texts) for user, texts in chats.items()}
        for name, (sdk, place) in places.items()
    }


if __name__ == "__main__":
    places, chats = json.loads(sys.stdin.readline())
    print(json.dumps(asyncio.run(use_all(places, chats))), flush=True)
    sys.stdin.readline()
    print(json.dumps(asyncio.run(use_all(places, dict.fromkeys(chats, ())))), flush=True)
