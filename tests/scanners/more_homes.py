"""Homes of further agents, made as those in homes.py are."""

import hashlib
import json

import zstandard

from memcat.plugin import project_slug
from memcat.testing import ADDRESS, BYSTANDER, NOTE, PERSON, TEXT
from tests.scanners.homes import SECRET, THINKING, chats, database, lines, write

SIGNATURE = THINKING["signature"]
HERS, HIS = f"{PERSON} ({ADDRESS}) wants invoices as PDF.", f"{BYSTANDER} approves refunds."


def turns(text):
    return [{"role": "user", "content": text}, {"role": "assistant", "content": [THINKING]}]


def pi(home):
    for name, project, text in chats(home):
        said = [{"type": "message", "message": turn} for turn in turns(text)]
        session = lines({"type": "session", "id": name, "cwd": project}, *said)
        for root in (".pi", ".omp"):
            write(home / root / f"agent/sessions/--{name}--/2026-01-02T10_{name}.jsonl", session)
        write(home / f"saved/2026-01-03T10-00Z_{name}.jsonl", session)
    write(home / ".pi/agent/settings.json", {"sessionDir": "~/saved"})
    write(home / ".pi/agent/auth.json", {"key": SECRET})
    write(home / "work/acme/.pi/APPEND_SYSTEM.md", NOTE)


def hermes(home):
    root, every = home / ".hermes", list(chats(home))
    write(root / "memories/MEMORY.md", "\n§\n".join([HERS, HIS, f"{PERSON} is away.", "Tea at 4."]))
    write(root / "profiles/work/memories/USER.md", f"{HIS}\n§\n{HERS}")
    write(root / "profiles/work/.env", f"KEY={SECRET}")
    write(root / "auth.json", {"key": SECRET})
    database(
        root / "state.db",
        "CREATE TABLE sessions (id PRIMARY KEY, cwd, title, started_at,"
        " chat_type, user_id, display_name);"
        "CREATE TABLE messages (session_id REFERENCES sessions, content, reasoning_details,"
        " timestamp)",
        sessions=[
            *((*chat, 1790000000, None, None, None) for chat in every),
            ("by-mail", None, "Hello", 1790000000, "dm", ADDRESS, None),
        ],
        messages=[
            *((name, text, [THINKING], 1790000000) for name, _, text in every),
            ("by-mail", "My knee hurts.", None, 1790000000),
        ],
    )


def qwen_code(home):
    root, thought = home / ".qwen", {"text": "Hm.", "thought": True, "thoughtSignature": SIGNATURE}
    for name, project, text in chats(home):
        folder = root / "projects" / project_slug(project)
        said = {"cwd": project, "message": {"parts": [thought, {"text": text}]}}
        write(folder / f"chats/{name}.jsonl", lines(said))
        write(folder / "memory/MEMORY.md", text)
        digest = hashlib.sha256(project.encode()).hexdigest()
        write(root / f"tmp/{digest}/logs.json", [{"message": text}])
    write(root / "memories/MEMORY.md", NOTE)
    write(root / "oauth_creds.json", {"access_token": SECRET})


def kimi_code(home):
    root, index = home / ".kimi-code", []
    for name, project, text in chats(home):
        index += [{"sessionId": name, "workDir": project}]
        content = [{"type": "think", "think": "Hm.", "encrypted": SIGNATURE}, {"text": text}]
        write(root / f"sessions/wd_a/{name}/agents/main/wire.jsonl", lines({"content": content}))
        write(root / f"sessions/wd_a/{name}/state.json", {"cwd": project, "title": text})
        digest = hashlib.md5(project.encode()).hexdigest()
        write(root / f"user-history/{digest}.jsonl", lines({"content": text}))
        write(home / f".kimi/sessions/{digest}/old-{name}/context.jsonl", lines(*turns(text)))
    write(root / "session_index.jsonl", lines(*index))
    write(home / ".kimi/kimi.json", {"work_dirs": [{"path": line["workDir"]} for line in index]})
    write(root / "credentials/kimi-code.json", {"access_token": SECRET})


def open_webui(home, indexed=TEXT, remembered=HERS):
    root = home / ".local/share/uv/tools/open-webui/lib/python3.11/site-packages/open_webui/data"
    database(
        root / "webui.db",
        "CREATE TABLE user (id, email, name, api_key); CREATE TABLE config (data);"
        "CREATE TABLE memory (id, user_id, content); CREATE TABLE chat (id, user_id, chat)",
        user=[("u-1", "dev@example.org", "Dev", SECRET), ("u-2", ADDRESS, PERSON, None)],
        config=[({"key": SECRET},)],
        memory=[("m1", "u-1", remembered), ("m2", "u-1", HIS)],
        chat=[("c1", "u-1", {"messages": turns(TEXT)}), ("c2", "u-2", {"title": "My knee"})],
    )
    schema = "CREATE TABLE embedding_metadata (key, string_value)"
    database(root / "vector_db/chroma.sqlite3", schema, embedding_metadata=[("document", indexed)])
    write(root / "vector_db/0a1b/data_level0.bin", bytes(range(256)))
    return root


def serena(home):
    listed = "".join(f"- {project}\n" for _, project, _ in chats(home))
    write(home / ".serena/serena_config.yml", f"projects:\n{listed}modes:\n- /not/a/project\n")
    for _, project, text in chats(home):
        write(home / project / ".serena/memories/team.md", text)


def zed(home):
    threads = []
    for name, project, text in chats(home):
        content = [{"Thinking": {"text": "Hm.", "signature": SIGNATURE}}, {"Text": text}]
        data = json.dumps({"messages": [{"Agent": {"content": content}}]}).encode()
        threads += [(name, text, "zstd", zstandard.compress(data), project)]
    schema = "CREATE TABLE threads (id PRIMARY KEY, summary, data_type, data, folder_paths)"
    database(home / "Library/Application Support/Zed/threads/threads.db", schema, threads=threads)
    write(home / "work/acme/.rules", NOTE)


def kiro(home):
    editor = home / ".config/Kiro/User/globalStorage/kiro.kiroagent"
    for name, project, text in chats(home):
        write(home / f".kiro/sessions/cli/{name}.json", {"cwd": project, "title": text})
        write(home / f".kiro/sessions/cli/{name}.jsonl", lines({"data": {"content": text}}))
        head = {"sessionId": name, "title": text, "workspaceDirectory": project}
        write(editor / f"workspace-sessions/{name[5:]}/sessions.json", [head])
        write(editor / f"workspace-sessions/{name[5:]}/{name}.json", head)
        digest = hashlib.sha256(project.encode()).hexdigest()[:32]
        write(editor / digest / "1.chat", {"chat": [{"role": "human", "content": text}]})
    database(
        home / ".local/share/kiro-cli/data.sqlite3",
        "CREATE TABLE conversations_v2 (conversation_id, key, value); CREATE TABLE auth_kv (value)",
        conversations_v2=[(name, path, {"prompt": text}) for name, path, text in chats(home)],
        auth_kv=[(SECRET,)],
    )
    write(home / "work/acme/.kiro/steering/people.md", NOTE)


def mistral_vibe(home):
    write(home / ".vibe/config.toml", '[session_logging]\nsave_dir = "~/saved"\n')
    for name, project, text in chats(home):
        for root in (".vibe/logs/session", "saved"):
            about = {"title": text, "environment": {"working_directory": project}}
            write(home / root / f"session_{name}/meta.json", about)
            write(home / root / f"session_{name}/messages.jsonl", lines(turns(text)[0]))
    write(home / ".vibe/vibehistory", lines(TEXT))
    write(home / ".vibe/.env", f"KEY={SECRET}")


def openhands(home):
    for name, project, text in chats(home):
        folder = home / ".openhands/conversations" / name
        write(folder / "base_state.json", {"id": name, "workspace": {"working_dir": project}})
        event = {"llm_message": {"content": [{"text": text}], "thinking_blocks": [THINKING]}}
        write(folder / "events/event-00001-a.json", event)
    write(home / ".openhands/agent_settings.json", {"llm": {"api_key": SECRET}})
    write(home / "work/acme/.openhands/memory/MEMORY.md", NOTE)


def auggie(home):
    for name, project, text in chats(home):
        state = {"ide_state_node": {"workspace_folders": [{"folder_root": project}]}}
        exchange = {"request_message": text, "request_nodes": [state]}
        write(home / f".augment/sessions/{name}.json", {"chatHistory": [{"exchange": exchange}]})
    write(home / ".augment/session.json", {"accessToken": SECRET})
    write(home / "work/acme/.augment/rules/people.md", NOTE)


def warp(home):
    every = list(chats(home))
    database(
        home / ".local/state/warp-terminal/warp.sqlite",
        "CREATE TABLE ai_queries (conversation_id, working_directory, input, start_ts);"
        "CREATE TABLE agent_conversations (conversation_id, conversation_data);"
        "CREATE TABLE mcp_environment_variables (environment_variables)",
        ai_queries=[(n, p, [{"Query": {"text": t}}], "2026-01-02 10:00:00") for n, p, t in every],
        agent_conversations=[(name, {"title": text}) for name, _, text in every],
        mcp_environment_variables=[({"KEY": SECRET},)],
    )


def amp(home):
    root = home / ".local/share/amp"
    for name, project, text in chats(home):
        start = {"initial": {"trees": [{"uri": f"file://{project}"}]}}
        write(root / f"threads/T-{name}.json", {"messages": turns(text), "env": start})
    write(root / "history.jsonl", lines(*({"text": t, "cwd": p} for _, p, t in chats(home))))
    write(root / "secrets.json", {"apiKey": SECRET})


def crush(home):
    thought, listed = {"type": "reasoning", "data": {"thinking": "Hm.", "signature": SIGNATURE}}, []
    for (name, project, text), data in zip(chats(home), ("work/acme/.crush", "moved"), strict=True):
        listed += [{"path": project, "data_dir": str(home / data)}]
        database(
            home / data / "crush.db",
            "CREATE TABLE sessions (id, title); CREATE TABLE messages (session_id, parts)",
            sessions=[(name, text)],
            messages=[(name, [thought, {"type": "text", "data": {"text": text}}])],
        )
    write(home / ".local/share/crush/projects.json", {"projects": listed})
    write(home / ".local/share/crush/crush.json", {"api_key": SECRET})


def factory_droid(home):
    root, index = home / ".factory", []
    for name, project, text in chats(home):
        index += [{"sessionId": name, "title": text, "cwd": project}]
        start = {"type": "session_start", "id": name, "cwd": project}
        said = [{"type": "message", "message": turn} for turn in turns(text)]
        write(root / "sessions" / project_slug(project) / f"{name}.jsonl", lines(start, *said))
    write(root / "sessions-index.json", {"entries": index})
    write(root / "memories.md", NOTE)
    write(root / "auth.json", {"access_token": SECRET})


def forget_me_not(home):
    write(home / ".claude.json", {"projects": {path: {} for _, path, _ in chats(home)}})
    for name, project, text in chats(home):
        folder = home / f".forget-me-not/deleted/2026-01-02__item__{name}"
        original = home / ".claude/projects" / project_slug(project) / "memory/people.md"
        write(folder / "people.md", text)
        write(folder / "meta.json", {"original": str(original), "indexLines": [text]})
    write(home / ".forget-me-not/settings.json", {"lanKey": SECRET})
