"""Databricks' memory and session stores, after its SDK. History follows its documentation."""

import json
import uuid

from memcat.model import timestamp
from tests.scanners.remote.standins.server import Refusal, StandIn, found, route

API = "/api/2.0/agents/"
MEMORIES, SESSIONS = "memory-stores/support", "session-stores/chats"


class Databricks(StandIn):
    scheme = "Bearer"

    def __init__(self):
        super().__init__()
        self.entries, self.sessions, self.items = {}, {}, {}
        self.changes = None  # a dict in a store with history

    def add_entry(self, actor_id, content, path=None, **fields):
        name = f"{MEMORIES}/entries/{uuid.uuid4()}"
        entry = {"name": name, "actor_id": actor_id, "path": path or f"/notes/{len(self.entries)}"}
        self.entries[name] = entry | {"content": content, "create_time": timestamp(), **fields}
        self.record_change(self.entries[name])
        return self.entries[name]

    def add_session(self, actor_id, *texts, **fields):
        session = {"session_id": str(uuid.uuid4()), "actor_id": actor_id, **fields}
        name = f"{SESSIONS}/sessions/{session['session_id']}"
        self.sessions[name] = session | {"name": name, "create_time": timestamp()}
        self.items[name] = [{"data": {"role": "user", "content": text}} for text in texts]
        return self.sessions[name]

    def record_change(self, entry):
        if self.changes is not None:
            name = f"{MEMORIES}/changes/{len(self.changes)}"
            self.changes[name] = {"name": name, "entries": [dict(entry)]}

    def error(self, refusal):
        return {}, {"error_code": refusal.code, "message": refusal.code}

    def listing(self, request, key, rows):
        query = request.query
        rows, token = self.page(rows, query.get("page_token"), query.get("page_size", 10), 100)
        return {
            name: value for name, value in {key: rows, "next_page_token": token}.items() if value
        }

    @route(f"GET {API}memory-stores")
    def list_memory_stores(self, request):
        backend = {"backend_type": "STORAGE_BACKEND_TYPE_LAKEBASE", "backend_id": "projects/agents"}
        store = {"name": MEMORIES, "display_name": "Support", "storage_backend": backend}
        return self.listing(request, "managed_memory_stores", [store])

    @route(f"GET {API}session-stores")
    def list_session_stores(self, request):
        return self.listing(request, "session_stores", [{"name": SESSIONS}])

    @route(f"POST {API}{MEMORIES}/entries")
    def create_entry(self, request):
        return self.add_entry(**request.body)

    @route(f"GET {API}{MEMORIES}/entries")
    def list_entries(self, request):
        if not (actor := request.query.get("actor_id")):
            raise Refusal(400, "INVALID_PARAMETER_VALUE")
        newest = {
            entry["path"]: entry
            for entry in self.entries.values()
            if entry["actor_id"] == actor
            if entry["path"].startswith(request.query.get("path_prefix", ""))
        }
        basic = request.query.get("view") == "MANAGED_MEMORY_ENTRY_VIEW_BASIC"
        rows = [entry | {"content": None} if basic else entry for entry in newest.values()]
        return self.listing(request, "managed_memory_entries", rows)

    @route(f"PATCH {API}{MEMORIES}/entries/{{}}")
    def update_entry(self, request, entry):
        entry = self.update(request, self.entries, {"content", "description"})
        self.record_change(entry)
        return entry

    @route(f"PATCH {API}{SESSIONS}/sessions/{{}}")
    def update_session(self, request, session):
        return self.update(request, self.sessions, {"metadata"})

    def update(self, request, table, editable):
        row, mask = found(table, request.path.removeprefix(API)), request.query["update_mask"]
        if set(mask.split(",")) - editable:
            raise Refusal(400, "INVALID_PARAMETER_VALUE")
        row |= {name: request.body.get(name) for name in mask.split(",")}
        return row

    @route(f"DELETE {API}{MEMORIES}/entries/{{}}")
    def delete_entry(self, request, entry):
        entry = found(self.entries, f"{MEMORIES}/entries/{entry}")
        if not self.may_delete():
            raise Refusal(500, "INTERNAL_ERROR")
        self.record_change(self.entries.pop(entry["name"]))
        return {}

    @route(f"GET {API}{MEMORIES}/changes")
    def list_changes(self, request):
        if self.changes is None:
            raise Refusal(404, "NOT_FOUND")
        return self.listing(request, "memory_changes", [{"name": name} for name in self.changes])

    @route(f"GET {API}{MEMORIES}/changes/{{}}")
    def get_change(self, request, change):
        return found(self.changes, f"{MEMORIES}/changes/{change}")

    @route(f"POST {API}{SESSIONS}/sessions")
    def create_session(self, request):
        return self.add_session(**request.body)

    @route(f"GET {API}{SESSIONS}/sessions")
    def list_sessions(self, request):
        rows = list(self.sessions.values())
        if wanted := request.query.get("filter"):
            actor = json.loads(wanted.removeprefix("actor_id = "))
            rows = [row for row in rows if row["actor_id"] == actor]
        return self.listing(request, "sessions", rows)

    @route(f"POST {API}{SESSIONS}/sessions/{{}}/items:append")
    def append_items(self, request, session):
        found(self.items, f"{SESSIONS}/sessions/{session}").extend(request.body["items"])
        return {"session_items": request.body["items"]}

    @route(f"GET {API}{SESSIONS}/sessions/{{}}/items")
    def list_items(self, request, session):
        items = found(self.items, f"{SESSIONS}/sessions/{session}")
        return self.listing(request, "session_items", items)

    @route(f"DELETE {API}{SESSIONS}/sessions/{{}}")
    def delete_session(self, request, session):
        name = found(self.sessions, f"{SESSIONS}/sessions/{session}")["name"]
        if not self.may_delete():
            raise Refusal(500, "INTERNAL_ERROR")
        del self.sessions[name], self.items[name]
        for child in list(self.sessions.values()):
            if child.get("parent_session_id") == session:
                self.delete_session(request, child["session_id"])
        return {}
