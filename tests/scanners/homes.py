"""Homes as each agent writes them, after its published format. Each knows two projects."""

import hashlib
import json
import sqlite3
import subprocess
from contextlib import closing

import zstandard

from memcat.testing import ADDRESS, BYSTANDER, NOTE, PERSON, TEXT

OTHER = "Globex ships on Fridays."
SECRET = "sk-never-shown"
THINKING = {"type": "thinking", "thinking": "They want PDF.", "signature": "c2lnbmVk" * 6}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = json.dumps(content, ensure_ascii=False, indent=2)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def lines(*items):
    return "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in items)


def database(path, schema, **rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db:
        db.executescript(f"PRAGMA synchronous=OFF; PRAGMA journal_mode=WAL; {schema}")
        for table, own in rows.items():
            for row in own:
                cells = [json.dumps(c) if isinstance(c, dict | list) else c for c in row]
                db.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", cells)
        db.commit()
    return path


def shadow_git(folder):
    subprocess.run(["git", "init", "-q", "--bare", "--template=", folder], check=True)
    command = ["git", "--git-dir", folder, "hash-object", "-w", "--stdin"]
    subprocess.run(command, input=TEXT.encode(), check=True, stdout=subprocess.DEVNULL)


def chats(home):
    """The id, project and text of a conversation in each project."""
    for name, text in (("acme", TEXT), ("globex", OTHER)):
        (home / "work" / name).mkdir(parents=True, exist_ok=True)
        yield f"chat-{name}", str(home / "work" / name), text


def workspace(user, name, project):
    folder = user / "workspaceStorage" / hashlib.md5(name.encode()).hexdigest()
    write(folder / "workspace.json", {"folder": f"file://{project}"})
    return folder


def editor_state(path, *items, schema="", **rows):
    table = "CREATE TABLE ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);"
    secret = ('secret://{"key":"token"}', SECRET)
    database(path, table + schema, ItemTable=[*items, secret], **rows)
    write(path.with_name("state.vscdb.backup"), path.read_bytes())


def protobuf(text):
    """A message whose length bytes and tags read as letters on both sides of the text."""
    field = text.encode().rjust(0x61)[:0x61] if len(text) > 20 else text.encode().ljust(0x41, b".")
    inner = b"\x0a" + bytes([len(field)]) + field + b"\x4a\x01x"
    return b"\x12" + bytes([len(inner)]) + inner


def gemini_cli(home):
    root = home / ".gemini"
    write(root / "GEMINI.md", NOTE)
    write(root / "oauth_creds.json", {"access_token": SECRET})
    write(root / "projects.json", {"projects": {path: name for name, path, _ in chats(home)}})
    for name, project, text in chats(home):
        write(root / "tmp" / name / ".project_root", project)
        message = {"id": "m1", "type": "user", "content": [{"text": text}]}
        write(root / "tmp" / name / "chats/session-1.jsonl", lines({"sessionId": name}, message))
        write(root / "tmp" / name / "logs.json", [{"sessionId": name, "message": text}])
    saved = {"history": [{"parts": [{"text": TEXT, "thoughtSignature": "c2lnbmVk" * 6}]}]}
    write(root / "tmp/chat-acme/checkpoint-zoe-mueller.json", saved)
    write(root / "tmp/chat-acme/memory/MEMORY.md", NOTE)
    shadow_git(root / "history/chat-acme/.git")
    write(home / "work/acme/GEMINI.md", "Run the tests first.\n")


def opencode(home, app="opencode"):
    root = home / ".local/share" / app
    reasoning = {"type": "reasoning", "text": "Hm.", "metadata": {"anthropic": {"signature": "c2"}}}
    output = {"type": "tool", "state": {"metadata": {"outputPath": f"{root}/tool-output/tool_1"}}}
    every = list(chats(home))
    database(
        root / f"{app}.db",
        "CREATE TABLE project (id PRIMARY KEY, worktree); CREATE TABLE credential (id, value);"
        "CREATE TABLE session (id PRIMARY KEY, project_id REFERENCES project ON DELETE CASCADE,"
        " directory, title, time_updated);"
        "CREATE TABLE part (session_id REFERENCES session ON DELETE CASCADE, data);"
        "CREATE TABLE event (aggregate_id, data); CREATE TABLE session_share (session_id, secret)",
        project=[("first-commit", every[0][1])],  # the two are clones of one repository
        credential=[(1, SECRET)],
        session=[(name, "first-commit", path, text, 1790000000000) for name, path, text in every],
        part=[
            *((name, {"type": "text", "text": text}) for name, _, text in every),
            *((name, reasoning) for name, _, _ in every),
            ("chat-acme", output),
        ],
        event=[(name, {"part": {"text": text}}) for name, _, text in every],
    )
    write(root / "tool-output/tool_1", TEXT)
    write(root / "auth.json", {"key": SECRET})
    shadow_git(snapshot := root / "snapshot/first-commit/0a1b")
    write(snapshot / "config", f"[core]\n\tworktree = {every[0][1]}\n")
    write(home / ".config" / app / "AGENTS.md", NOTE)


def kilo(home):
    opencode(home, "kilo")


def cursor(home):
    user, rows = home / "Library/Application Support/Cursor/User", []
    for name, project, text in chats(home):
        editor_state(
            workspace(user, name, project) / "state.vscdb",
            ("composer.composerData", {"allComposers": [{"composerId": name, "name": text}]}),
            ("aiService.prompts", [{"text": text}]),
        )
        rows += [(f"composerData:{name}", {"name": text}), (f"bubbleId:{name}:1", {"text": text})]
        session = home / ".cursor/chats" / hashlib.md5(project.encode()).hexdigest() / name
        database(
            session / "store.db",
            "CREATE TABLE meta (key, value); CREATE TABLE blobs (id, data)",
            meta=[("0", json.dumps({"name": text}).encode().hex())],
            blobs=[("ab" * 32, protobuf(text))],
        )
    rows += [("agentKv:blob:" + "1" * 64, protobuf(PERSON))]
    rows += [("agentKv:blob:" + "2" * 64, protobuf(PERSON).hex())]
    rows += [("checkpointId:chat-acme:1", {"files": [{"content": TEXT}]})]
    schema = "CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)"
    editor_state(user / "globalStorage/state.vscdb", schema=schema, cursorDiskKV=rows)
    write(user / "History/-1a/Xy.csv", TEXT)
    write(user / "globalStorage/other.extension/token", SECRET)
    write(home / ".cursor/plans/invoices.plan.md", NOTE)
    write(home / "work/acme/.cursor/rules/people.mdc", NOTE)


def copilot(home):
    user, root = home / "AppData/Roaming/Code/User", home / ".copilot"
    for name, project, text in chats(home):
        folder = workspace(user, name, project)
        edit = {"kind": 2, "k": ["requests"], "v": [{"message": {"text": text}}]}
        write(
            folder / f"chatSessions/{name}.jsonl", lines({"kind": 0, "v": {"requests": []}}, edit)
        )
        write(folder / f"chatEditingSessions/{name}/contents/ab12", text)
        write(folder / "GitHub.copilot-chat/memory-tool/memories/repo/facts.md", text)
        editor_state(folder / "state.vscdb", ("memento/interactive-session", {"text": text}))
        start = {"type": "session.start", "data": {"context": {"cwd": project}}}
        said = {"type": "user.message", "data": {"content": text}}
        write(root / f"session-state/{name}/events.jsonl", lines(start, said))
        write(root / f"session-state/{name}/workspace.yaml", f"id: {name}\nsummary: {text}\n")
    write(user / "globalStorage/github.copilot-chat/memory-tool/memories/people.md", NOTE)
    database(
        root / "session-store.db",
        "CREATE TABLE sessions (id, cwd, summary);"
        "CREATE VIRTUAL TABLE search_index USING fts5(content, session_id UNINDEXED)",
        sessions=list(chats(home)),
        search_index=[(text, name) for name, _, text in chats(home)],
    )
    write(root / "config.json", {"copilot_tokens": SECRET})


def windsurf(home):
    write(home / ".codeium/windsurf/memories/global_rules.md", NOTE)
    write(home / ".codeium/config.json", {"apiKey": SECRET})
    for name, project, text in chats(home):
        folder = workspace(home / ".config/Windsurf/User", name, project)
        editor_state(folder / "state.vscdb", ("cascade.chatdata", {"text": text}))


def cline(home):
    old = home / ".config/Code/User/globalStorage/saoudrizwan.claude-dev"
    roo = home / ".vscode-server/data/User/globalStorage/rooveterinaryinc.roo-cline"
    new, history = home / ".cline/data", []
    for name, project, text in chats(home):
        messages = [{"role": "user", "content": text}, {"role": "assistant", "content": [THINKING]}]
        for root in (old, roo):
            write(root / f"tasks/{name}/api_conversation_history.json", messages)
            write(root / f"tasks/{name}/ui_messages.json", [{"text": json.dumps({"say": text})}])
        history += [{"id": name, "task": text, "cwdOnTaskInitialization": project}]
        item = {"id": name, "task": text, "workspace": project}
        write(roo / f"tasks/{name}/history_item.json", item)
        write(new / f"sessions/{name}/{name}.messages.json", {"messages": messages})
    write(old / "state/taskHistory.json", history)
    shadow_git(roo / "tasks/chat-acme/checkpoints/.git")
    schema = "CREATE TABLE sessions (session_id, cwd, prompt)"
    database(new / "db/sessions.db", schema, sessions=list(chats(home)))
    write(new / "secrets.json", {"apiKey": SECRET})
    write(home / "work/acme/.clinerules/people.md", NOTE)


def continue_dev(home):
    root, index = home / ".continue", []
    for name, project, text in chats(home):
        index += [{"sessionId": name, "title": text, "workspaceDirectory": f"file://{project}"}]
        write(root / f"sessions/{name}.json", index[-1] | {"history": [{"content": text}]})
    write(root / "sessions/sessions.json", index)
    database(root / "index/index.sqlite", "CREATE TABLE chunks (content)", chunks=[(TEXT,)])
    write(root / "index/lancedb/table.lance/data/0.lance", bytes(range(256)))
    write(root / ".env", f"KEY={SECRET}")


def aider(home):
    for _, project, text in chats(home):
        write(home / project / ".aider.chat.history.md", f"# aider chat started\n\n#### {text}\n")
        write(home / project / ".aider.input.history", f"\n# 2026-01-02 10:00:00\n+{text}\n")
    write(home / "work/acme/.aider.conf.yml", f"llm-history-file: llm.log\napi-key: {SECRET}\n")
    write(home / "work/acme/llm.log", f"USER {TEXT}\n")


def goose(home):
    root, every = home / "AppData/Roaming/Block/goose", list(chats(home))
    database(
        root / "data/sessions/sessions.db",
        "CREATE TABLE sessions (id PRIMARY KEY, working_dir, name, updated_at);"
        "CREATE TABLE messages (session_id REFERENCES sessions, content_json)",
        sessions=[(*chat, "2026-01-02 10:00:00") for chat in every],
        messages=[(name, [{"type": "text", "text": text}, THINKING]) for name, _, text in every],
    )
    old = lines({"working_dir": every[0][1]}, {"role": "user", "content": [{"text": TEXT}]})
    write(root / "data/sessions/20250101_1.jsonl", old)
    write(home / ".config/goose/memory/people.txt", f"# people\n\n{NOTE}")
    write(home / ".config/goose/secrets.yaml", f"KEY: {SECRET}")
    write(home / "work/acme/.goose/memory/billing.txt", NOTE)


def openclaw(home):
    root = home / ".openclaw"
    event = json.dumps({"type": "message", "message": {"content": TEXT}}).encode()
    write(root / "openclaw.json", "{agents: {defaults: {workspace: '~/assistant'}}} // moved")
    write(home / "assistant/memory/2026-01-02.md", NOTE)
    write(root / "workspace/MEMORY.md", NOTE)
    write(root / "credentials/oauth.json", {"token": SECRET})
    write(root / "agents/main/sessions/old.jsonl.deleted.2026-01-02", event + b"\n")
    database(
        root / "agents/main/agent/openclaw-agent.sqlite",
        "CREATE TABLE transcript_events (session_id, event_json, event_zstd, event_utf8_bytes);"
        "CREATE TABLE memory_index_chunks (id, hash, text, embedding);"
        "CREATE TABLE memory_embedding_cache (hash, embedding);"
        "CREATE VIRTUAL TABLE memory_index_chunks_fts USING fts5(text, id UNINDEXED);"
        "CREATE TABLE auth_profile_store (store_json)",
        transcript_events=[
            ("s1", event.decode(), None, None),
            ("s1", None, zstandard.compress(event), len(event)),
        ],
        memory_index_chunks=[("c1", "h1", NOTE, b"\1\2"), ("c2", "h2", OTHER, b"\3\4")],
        memory_embedding_cache=[("h1", b"\1\2"), ("h2", b"\3\4")],
        memory_index_chunks_fts=[(NOTE, "c1"), (OTHER, "c2")],
        auth_profile_store=[(SECRET,)],
    )


def claude_desktop(home):
    app = home / "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude"
    root = app / "local-agent-mode-sessions/account/organisation"
    for name, project, text in chats(home):
        head = {"title": text, "initialMessage": text, "userSelectedFolders": [project]}
        write(root / f"local_{name}.json", head)
        said = [{"message": {"content": text}}, {"message": {"content": [THINKING]}}]
        write(root / f"local_{name}/.claude/projects/-sessions-a/1.jsonl", lines(*said))
        write(root / f"local_{name}/audit.jsonl", lines(said[0] | {"_audit_hmac": "ab" * 32}))
        write(root / f"local_{name}/.claude/.credentials.json", {"token": SECRET})
    spaces = [{"id": "space-1", "folders": [{"path": str(home / "work/acme")}]}]
    write(root / "spaces.json", {"spaces": spaces})
    write(root / "spaces/space-1/memory/MEMORY.md", NOTE)


def entity(name, *observations, kind="person"):
    return {"type": "entity", "name": name, "entityType": kind, "observations": observations}


def relation(source, target):
    return {"type": "relation", "from": source, "to": target, "relationType": "knows"}


GRAPH = lines(
    entity(PERSON, f"email {ADDRESS}", "is on medical leave"),
    entity(BYSTANDER, f"approves refunds for {PERSON}", "likes tea"),
    relation(BYSTANDER, PERSON),
).rstrip()


def mcp_memory(home):
    server = {"env": {"MEMORY_FILE_PATH": str(write(home / "graphs/memory.jsonl", GRAPH))}}
    write(home / ".mcp.json", {"mcpServers": {"memory": server}})


def claude_mem(home):
    root, every = home / ".claude-mem", [(n, p.rpartition("/")[2], t) for n, p, t in chats(home)]
    write(home / ".claude.json", {"projects": {path: {} for _, path, _ in chats(home)}})
    (home / "work/acme/.git").mkdir()
    nested = write(
        home / "work/acme/src/CLAUDE.md", f"<claude-mem-context>\n\n{NOTE}\n</claude-mem-context>\n"
    )
    main = database(
        root / "claude-mem.db",
        "CREATE TABLE sdk_sessions (content_session_id, project, user_prompt);"
        "CREATE TABLE observations (id INTEGER PRIMARY KEY, project, title, text, files_read);"
        "CREATE VIRTUAL TABLE observations_fts USING fts5(text, content=observations);"
        "CREATE TRIGGER added AFTER INSERT ON observations BEGIN"
        " INSERT INTO observations_fts(rowid, text) VALUES (new.id, new.text); END",
        sdk_sessions=every,
        observations=[
            (None, project, "Billing", text, [str(nested.with_name("app.py"))])
            for _, project, text in every
        ],
    )
    write(root / "backups/claude-mem-1.db", main.read_bytes())
    schema = "CREATE TABLE embeddings_queue (metadata)"
    database(root / "chroma/chroma.sqlite3", schema, embeddings_queue=[({"document": TEXT},)])
    write(root / "chroma/0a1b/data_level0.bin", bytes(range(256)))


def basic_memory(home):
    hers, his = "- [health] on medical leave\n", f"- approves refunds\n- covers for {PERSON}\n"
    write(home / f"notes/people/{PERSON}.md", f"---\ntitle: {PERSON}\n---\n{hers}")
    write(home / "notes/billing.md", NOTE)
    write(home / ".basic-memory/config.json", {"projects": {"main": {"path": f"{home}/notes"}}})
    database(
        home / ".basic-memory/memory.db",
        "CREATE TABLE entity (id INTEGER PRIMARY KEY, title, permalink);"
        "CREATE TABLE observation (entity_id REFERENCES entity ON DELETE CASCADE, content);"
        "CREATE TABLE note_content (entity_id REFERENCES entity ON DELETE CASCADE,"
        " markdown_content);"
        "CREATE VIRTUAL TABLE search_index USING"
        " fts5(content_stems, content_snippet, permalink, entity_id)",
        entity=[(1, PERSON, "people/zoe-muller"), (2, BYSTANDER, "people/tomas-okafor")],
        observation=[(1, "on medical leave"), (2, "approves refunds")],
        note_content=[(1, hers), (2, his)],
        search_index=[
            ("leave", "on medical leave", "people/zoe-muller/observations/health", 1),
            (f"müller\ncovers\n{PERSON}\nfor\nzoë", his, "people/tomas-okafor", 2),
        ],
    )


def agentsview(home):
    database(
        home / ".agentsview/sessions.db",
        "CREATE TABLE sessions (id PRIMARY KEY, cwd, first_message, ended_at);"
        "CREATE TABLE messages (session_id REFERENCES sessions ON DELETE CASCADE, content);"
        "CREATE VIRTUAL TABLE messages_fts USING fts5(content, content=messages, tokenize=porter);"
        "CREATE TRIGGER added AFTER INSERT ON messages BEGIN"
        " INSERT INTO messages_fts(rowid, content) VALUES (new.rowid, new.content); END",
        sessions=[(*chat, "2026-01-02T10:00:00Z") for chat in chats(home)],
        messages=[(name, text) for name, _, text in chats(home)],
    )
    database(home / ".agentsview/vectors.db", "CREATE TABLE vectors (v)", vectors=[(b"\1\2",)])
    write(home / ".agentsview/config.toml", f'auth_token = "{SECRET}"')


def specstory(home):
    head = "<!-- Generated by SpecStory, Markdown v2.1.0 -->\n\n_**User**_\n\n"
    for name, project, text in chats(home):
        write(home / project / f".specstory/history/2026-01-02-{name}.md", head + text)
    write(home / "work/acme/.specstory/cli/config.toml", '[local_sync]\noutput_dir = "docs"\n')
    write(home / "work/acme/docs/2026-01-03-ask-zoe-mueller.md", head + TEXT)
