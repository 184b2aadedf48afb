"""Each stand-in, driven by its vendor's own SDK, over the routes that memcat uses."""

from datetime import UTC, datetime

import pytest

from tests.scanners.remote.contract import KEY
from tests.scanners.remote.standins import (
    agentcore,
    anthropic,
    databricks,
    mem0,
    openai,
    vertex,
    zep,
)
from tests.support.needs import need_module


def test_boto3_drives_agentcore():
    session = need_module("boto3").Session(KEY, "dummy", region_name="eu-west-1")
    memory, now = {"memoryId": agentcore.MEMORY}, datetime.now(UTC)
    chat = {**memory, "actorId": "team/alice:1", "sessionId": "s1"}
    with agentcore.AgentCore() as server:
        server.empty_pages = 1
        control = session.client("bedrock-agentcore-control", endpoint_url=server.url)
        data = session.client("bedrock-agentcore", endpoint_url=server.url)

        def rows(operation, key, **request):
            pages = data.get_paginator(operation).paginate(**request)
            return [row for page in pages for row in page[key]]

        def records(**where):
            return rows("list_memory_records", "memoryRecordSummaries", **memory, **where)

        assert [row["id"] for row in control.list_memories()["memories"]] == [agentcore.MEMORY]
        details = control.get_memory(**memory)["memory"]
        assert details["strategies"][0]["namespaceTemplates"] == [agentcore.TEMPLATE]
        assert details["eventExpiryDuration"] == 30

        payload = [{"conversational": {"role": "USER", "content": {"text": "Hello"}}}]
        for _ in range(25):
            data.create_event(**chat, eventTimestamp=now, payload=payload)
        assert rows("list_actors", "actorSummaries", **memory) == [{"actorId": "team/alice:1"}]
        sessions = rows("list_sessions", "sessionSummaries", **memory, actorId="team/alice:1")
        assert [row["sessionId"] for row in sessions] == ["s1"]
        events = rows("list_events", "events", **chat, includePayloads=True)
        assert [event["payload"] for event in events] == [payload] * 25
        data.delete_event(**chat, eventId=events[0]["eventId"])
        with pytest.raises(data.exceptions.ResourceNotFoundException):
            data.delete_event(**chat, eventId=events[0]["eventId"])

        new = {"requestIdentifier": "1", "namespaces": ["/a/b/"], "timestamp": now}
        data.batch_create_memory_records(**memory, records=[new | {"content": {"text": "Tea"}}])
        assert records(namespace="/a/") == []
        record = {"memoryRecordId": records(namespacePath="/a/")[0]["memoryRecordId"]}
        edit = {"timestamp": now, "content": {"text": "Coffee"}}
        data.batch_update_memory_records(**memory, records=[record | edit])
        assert records(namespacePath="/")[0]["content"] == {"text": "Coffee"}
        assert data.batch_delete_memory_records(**memory, records=[record])["failedRecords"] == []
        (failed,) = data.batch_delete_memory_records(**memory, records=[record])["failedRecords"]
        assert failed["errorCode"] == 404


def test_mem0ai_drives_mem0():
    sdk = need_module("mem0")
    ann = {"filters": {"user_id": "ann@example.com"}}
    with mem0.Mem0() as server:
        with pytest.raises(ValueError, match="bad key"):
            sdk.MemoryClient(api_key="wrong", host=server.url)
        client = sdk.MemoryClient(api_key=KEY, host=server.url)
        assert client.project_id == "proj_1"
        for text in ("Tea", "Jam", "Rye"):
            client.add(text, user_id="ann@example.com")
        server.add("Old", "expired", user_id="ann@example.com")
        server.add("Twin", "merged", user_id="ann@example.com")
        server.profiles["ann@example.com"] = {"likes": "tea"}

        assert [row["name"] for row in client.users()["results"]] == ["ann@example.com"]
        assert client.get_all(**ann, show_expired=True, include_merged=True)["count"] == 5
        assert client.get_profile("ann@example.com")["profile"] == {"likes": "tea"}
        tea, jam = client.get_all(**ann, page=1, page_size=2)["results"]
        (rye,) = client.get_all(**ann, page=2, page_size=2)["results"]

        client.update(tea["id"], text="Coffee")
        assert [entry["old_memory"] for entry in client.history(tea["id"])] == [None, "Tea"]
        client.delete(jam["id"])
        client.batch_delete([{"memory_id": rye["id"]}])
        assert [row["memory"] for row in client.search("drink", **ann)["results"]] == ["Coffee"]
        client.delete_users(user_id="ann@example.com")
        assert client.get_all(**ann)["count"] == 1  # only queued
        server.work()
        assert client.get_all(**ann)["count"] == 0


def test_zep_cloud_drives_zep():
    sdk, connecting = need_module("zep_cloud"), need_module("zep_cloud.client")
    with zep.Zep() as server:  # no empty pages here: this SDK's pager stops at one
        client = connecting.Zep(api_key=KEY, base_url=f"{server.url}/api/v4")

        def finish(result):
            statuses = [client.task.get(result.task.uuid_).status for _ in range(2)]
            assert statuses == ["pending", "succeeded"]

        assert client.project.get().name == "support"
        user = client.user.create(user_id="ann", email="ann@example.com", metadata={"a": 1})
        graph, owner = user.graph_uuid, server.rows[user.uuid_]
        assert client.user.update(user.uuid_, metadata={"a": None, "b": 2}).metadata == {"b": 2}
        assert [row.email for row in client.user.list()] == ["ann@example.com"]
        thread = client.thread.create(user_uuid=user.uuid_).uuid_
        messages = [sdk.AddMessage(role="user", content=str(n)) for n in range(60)]
        client.thread.add_messages(thread, messages=messages)
        assert len(list(client.thread.list_messages(thread))) == 60
        assert [row.uuid_ for row in client.thread.list(user_uuid=user.uuid_)] == [thread]
        episodes = list(client.graph.episode.list(graph))
        assert [row.thread_uuid for row in episodes] == [thread] * 60
        finish(client.graph.episode.delete(graph, episodes[0].uuid_))

        for name, api in {
            "observations": client.graph.observation,
            "thread-summaries": client.graph.thread_summary,
            "document-summaries": client.graph.document_summary,
        }.items():
            server.add(name, owner, summary=name)
            assert [row.summary for row in api.list(graph)] == [name]
        for collection, field in (("node", "summary"), ("edge", "fact"), ("hyperedge", "fact")):
            api, row = getattr(client.graph, collection), server.add(collection + "s", owner)
            api.update(graph, row["uuid"], **{field: "Tea"})
            assert [getattr(each, field) for each in api.list(graph)] == ["Tea"]
            finish(api.delete(graph, row["uuid"]))

        shared = client.graph.create(name="Shop").uuid_
        client.graph.update(shared, name="Store")
        assert [row.name for row in client.graph.list()] == ["Store"]
        for deleting in (client.graph, shared), (client.thread, thread), (client.user, user.uuid_):
            finish(deleting[0].delete(deleting[1]))
        assert server.rows == {}

        trace = server.add("traces", server.add("agents"), revision=1)
        event = server.add("events", trace, content="Tea")["uuid"]
        (agent,), traces = client.agent.list(), client.agent.trace
        ids = (agent.uuid_, next(iter(traces.list(agent.uuid_))).uuid_)
        assert [row.content for row in traces.list_events(*ids)] == ["Tea"]
        traces.delete_event(*ids, event, expected_revision=1)
        traces.delete(*ids, expected_revision=traces.get(*ids).revision)
        assert list(traces.list(agent.uuid_)) == []


def test_databricks_sdk_drives_databricks():
    sdk, kit = need_module("databricks.sdk"), need_module("databricks.sdk.service.agentkit")
    with databricks.Databricks() as server:
        server.empty_pages = 1
        api = sdk.WorkspaceClient(host=server.url, token=KEY, auth_type="pat").agent_kit
        (memories,), (sessions,) = api.list_memory_stores(), api.list_session_stores()
        assert memories.storage_backend.backend_type.name == "STORAGE_BACKEND_TYPE_LAKEBASE"

        for number in range(15):
            new = kit.ManagedMemoryEntry(actor_id="ann", path=f"/{number}", content="Tea")
            entry = api.create_memory(memories.name, new)
        new.content = "Coffee"
        api.update_memory(entry.name, new, kit.FieldMask(["content"]))
        view = kit.ManagedMemoryEntryView.MANAGED_MEMORY_ENTRY_VIEW_FULL
        contents = [row.content for row in api.list_memories(memories.name, "ann", view=view)]
        assert contents == ["Tea"] * 14 + ["Coffee"]
        api.delete_memory(entry.name)
        with pytest.raises(sdk.errors.NotFound):
            api.delete_memory(entry.name)

        root = api.create_session(sessions.name, kit.Session(actor_id="ann"))
        api.create_session(sessions.name, kit.Session("ann", parent_session_id=root.session_id))
        api.append_session_items(root.name, [kit.SessionItem(data={"content": "Hello"})])
        assert [item.data for item in api.list_session_items(root.name)] == [{"content": "Hello"}]
        labelled = kit.Session("ann", metadata={"a": "b"})
        api.update_session(root.name, labelled, kit.FieldMask(["metadata"]))
        rows = api.list_sessions(sessions.name, filter='actor_id = "ann"')
        assert [row.metadata for row in rows] == [{"a": "b"}, None]
        api.delete_session(root.name)
        assert list(api.list_sessions(sessions.name)) == []


def test_anthropics_sdk_drives_anthropic():
    """test_anthropic.py has it create and list. These are the other calls of a purge."""
    sdk = need_module("anthropic")
    with anthropic.Anthropic() as server:
        beta = sdk.Anthropic(api_key=KEY, base_url=server.url).beta
        stores, sessions = beta.memory_stores, beta.sessions
        store = server.add_store("Team", {"a": "1"})
        memory, within = server.add_memory(store, "Tea"), {"memory_store_id": store["id"]}
        first, digest = memory["memory_version_id"], memory["content_sha256"]

        unchanged = {"type": "content_sha256", "content_sha256": digest}
        stores.memories.update(memory["id"], **within, content="Jam", precondition=unchanged)
        assert stores.memory_versions.redact(first, **within).content is None
        digest = memory["content_sha256"]
        stores.memories.delete(memory["id"], **within, expected_content_sha256=digest)
        versions = stores.memory_versions.list(store["id"], memory_id=memory["id"])
        assert [row.operation for row in versions] == ["created", "modified", "deleted"]
        stores.update(store["id"], metadata={"a": None, "b": "2"})
        assert stores.retrieve(store["id"]).metadata == {"b": "2"}
        server.add_dream(store["id"], "Tidy up.")
        assert [row.instructions for row in beta.dreams.list()] == ["Tidy up."]
        stores.delete(store["id"])
        assert [row.name for row in stores.list()] == ["Reorganised"]

        chat = server.add_session("Hello")
        server.add_subagent(chat, "On it")
        server.add_file("report.txt", b"Tea", chat)
        (thread,) = sessions.threads.list(chat["id"])
        events = [*sessions.events.list(chat["id"])]
        events += sessions.threads.events.list(thread.id, session_id=chat["id"])
        assert [event.content[0].text for event in events] == ["Hello", "On it"]
        (file,) = beta.files.list(scope_id=chat["id"])
        assert beta.files.retrieve_metadata(file.id).downloadable
        assert beta.files.download(file.id).read() == b"Tea"
        sessions.update(chat["id"], title="Tea")
        assert sessions.retrieve(chat["id"]).title == "Tea"
        beta.files.delete(file.id)
        sessions.delete(chat["id"])
        assert (server.files, server.sessions) == ({}, {})


def test_openais_sdk_drives_openai():
    """test_openai.py has it create and list. These are the other calls of a purge."""
    sdk = need_module("openai")
    with openai.OpenAi() as server:
        client = sdk.OpenAI(api_key=KEY, base_url=f"{server.url}/v1")
        vectors, agents = client.vector_stores, client.beta.agents

        def relabel(api, path):
            api.update(openai.id_of(path), metadata={"a": "b"})
            assert api.retrieve(openai.id_of(path)).metadata == {"a": "b"}
            return openai.id_of(path)

        store = server.add("vector_stores")
        file = openai.id_of(server.add_file("a.txt", "Tea", store, purpose="batch"))
        within = {"vector_store_id": relabel(vectors, store)}
        vectors.files.update(file, **within, attributes={"a": "b"})
        assert vectors.files.retrieve(file, **within).attributes == {"a": "b"}
        vectors.files.delete(file, **within)
        vectors.delete(**within)
        assert client.files.retrieve(file).filename == "a.txt"
        assert client.files.content(file).text == "Tea"
        client.files.delete(file)

        chat = relabel(client.conversations, server.add_chat("conversations", "items", "Hi"))
        (item,) = client.conversations.items.list(chat, order="asc")
        client.conversations.items.delete(item.id, conversation_id=chat)
        client.conversations.delete(chat)
        response = openai.id_of(server.add_chat("responses", "input_items", "Hi"))
        client.responses.delete(client.responses.retrieve(response).id)
        completions = client.chat.completions
        completions.delete(relabel(completions, server.add_chat("chat/completions", "messages")))

        path = server.add_chat("agents/sessions", "items", "Hi")
        server.add_chat(f"{path}/subagents", "items", "On it")
        session, subagents = relabel(agents.sessions, path), agents.sessions.subagents
        (subagent,) = subagents.list(session)
        items = [*agents.sessions.items.list(session)]
        items += subagents.items.list(subagent.id, session_id=session)
        assert [item.content for item in items] == ["Hi", "On it"]
        agents.sessions.delete(session)

        store, notes = server.add("agents/memory_stores"), agents.memory_stores.notes
        note = openai.id_of(server.add_note(store, "Tea"))
        within = {"store_id": relabel(agents.memory_stores, store)}
        edited = notes.update(note, **within, content="Jam", expected_revision=1)
        notes.delete(note, **within, expected_revision=edited.revision)
        assert list(server.rows) == [store]


def test_googles_sdk_drives_vertex():
    """test_vertex.py has it create and list. These are the other calls of a purge that it has."""
    with vertex.Vertex() as server:
        client = server.sdk()
        memories, sessions = client.memory_banks.memories, client.sessions
        memory, chat = (
            server.add_memory("ann", "Tea")["name"],
            server.add_session("ann", "Hi")["name"],
        )
        server.profiles["ann"] = {"likes": "tea"}

        engine = client.memory_banks.get(name=vertex.ENGINE).name
        assert memories.get(name=memory).fact == "Tea"
        profiles = memories.retrieve_profiles(name=engine, scope={"user_id": "ann"}).profiles
        assert profiles["user"].profile == {"likes": "tea"}
        sessions.update(name=chat, config={"display_name": "Tea", "update_mask": "displayName"})
        assert sessions.get(name=chat).display_name == "Tea"
        assert [row.content.parts[0].text for row in sessions.events.list(name=chat)] == ["Hi"]
        # It has no public call that follows a delete.
        for operation in (memories.delete(name=memory), sessions.delete(name=chat)):
            assert memories._get_memory_operation(operation_name=operation.name).done
        assert server.rows == {}
