"""Anthropic's memory stores, sessions and files, after its SDK. Versions outlive their memory."""

from hashlib import sha256

from memcat.model import timestamp
from tests.scanners.remote.standins.server import Refusal, StandIn, found, route

STORE = "/v1/memory_stores/{}"
BETAS = {"memory_stores": "agent-memory-2026-07-22", "sessions": "managed-agents-2026-04-01"}


class Anthropic(StandIn):
    scheme = "Bearer"

    def __init__(self):
        super().__init__()
        self.stores, self.memories, self.versions = {}, {}, {}
        self.sessions, self.threads, self.events = {}, {}, {}  # events by session or thread
        self.files, self.contents, self.dreams = {}, {}, {}

    def add(self, table, prefix, **fields):
        row = {"id": self.new_id(prefix), "created_at": timestamp(), "updated_at": timestamp()}
        table[row["id"]] = row | fields
        return table[row["id"]]

    def add_store(self, name, metadata=None, description=""):
        fields = {"name": name, "description": description, "metadata": metadata or {}}
        return self.add(self.stores, "memstore_", archived_at=None, **fields)

    def add_memory(self, store, content, path=None):
        memory = self.add(self.memories, "mem_", type="memory", memory_store_id=store["id"])
        return self.write(memory, "created", path=path or f"/{memory['id']}.md", content=content)

    def write(self, memory, operation="modified", **changes):
        memory |= changes
        data = memory["content"].encode()
        memory |= {"content_sha256": sha256(data).hexdigest(), "content_size_bytes": len(data)}
        kept = ("memory_store_id", "path", "content", "content_sha256", "content_size_bytes")
        fields = {name: memory[name] for name in kept[: 2 if operation == "deleted" else None]}
        version = self.add(
            self.versions, "memver_", memory_id=memory["id"], operation=operation, **fields
        )
        memory["memory_version_id"] = version["id"]
        return memory

    def add_session(self, *texts, **fields):
        fields = {"status": "idle", "metadata": {}, "resources": [], **fields}
        session = self.add(self.sessions, "sesn_", **fields)
        self.events[session["id"]] = [message(text) for text in texts]
        return session

    def add_subagent(self, session, text):
        thread = self.add(self.threads, "sthr_", session_id=session["id"], parent_thread_id="main")
        self.events[thread["id"]] = [message(text)]

    def add_file(self, filename, content, session=None):
        """Only what a session wrote can be downloaded."""
        scope = session and {"type": "session", "id": session["id"]}
        fields = {"filename": filename, "size_bytes": len(content), "scope": scope}
        file = self.add(self.files, "file_", downloadable=bool(session), **fields)
        self.contents[file["id"]] = content
        return file

    def answer(self, request):
        beta = BETAS.get(request.path.split("/")[2], "")
        if beta not in request.headers.get("anthropic-beta", ""):
            return 400, {}, b"{}"
        return super().answer(request) if request.headers["anthropic-version"] else (400, {}, b"{}")

    def listing(self, request, rows, **wanted):
        query = request.query
        rows = [
            row
            for row in rows
            if all(row[name] == value for name, value in wanted.items() if value)
            if not row.get("archived_at") or query.get("include_archived") == "true"
        ]
        is_full = query.get("view") == "full"
        size = min(int(query.get("limit", 20)), 20 if is_full else 100)
        rows, token = self.page(rows, query.get("page"), size, 100)
        if "memory_store_id" in wanted and not is_full:
            rows = [row | {"content": None} for row in rows]
        return {"data": rows, "next_page": token}

    def writable(self, store):
        if found(self.stores, store)["archived_at"]:
            raise Refusal(400, "archived")
        return self.stores[store]

    @route("POST /v1/memory_stores")
    def create_store(self, request):
        return self.add_store(**request.body)

    @route("GET /v1/memory_stores")
    def list_stores(self, request):
        return self.listing(request, self.stores.values())

    @route(f"GET {STORE}")
    def get_store(self, request, store):
        return found(self.stores, store)

    @route(f"POST {STORE}")
    def update_store(self, request, store):
        return patched(self.writable(store), request.body)

    @route(f"POST {STORE}/archive")
    def archive_store(self, request, store):
        return patched(self.stores[store], {"archived_at": timestamp()})

    @route(f"DELETE {STORE}")
    def delete_store(self, request, store):
        found(self.stores, store)
        self.count_delete()
        for table in (self.memories, self.versions):
            for row in list(table.values()):
                if row["memory_store_id"] == store:
                    del table[row["id"]]
        return self.stores.pop(store)

    @route(f"POST {STORE}/memories")
    def create_memory(self, request, store):
        return self.add_memory(self.writable(store), **request.body)

    @route(f"GET {STORE}/memories")
    def list_memories(self, request, store):
        found(self.stores, store)
        return self.listing(request, self.memories.values(), memory_store_id=store)

    def unchanged(self, memory, digest):
        if digest not in (None, found(self.memories, memory)["content_sha256"]):
            raise Refusal(409, "memory_precondition_failed_error")
        return self.memories[memory]

    @route(f"POST {STORE}/memories/{{}}")
    def update_memory(self, request, store, memory):
        self.writable(store)
        digest = request.body.pop("precondition", {}).get("content_sha256")
        return self.write(self.unchanged(memory, digest), **request.body)

    @route(f"DELETE {STORE}/memories/{{}}")
    def delete_memory(self, request, store, memory):
        row = self.unchanged(memory, request.query.get("expected_content_sha256"))
        self.count_delete()
        self.write(row, "deleted")
        return {"id": self.memories.pop(memory)["id"], "type": "memory_deleted"}

    @route(f"GET {STORE}/memory_versions")
    def list_versions(self, request, store):
        found(self.stores, store)
        wanted = {"memory_store_id": store, "memory_id": request.query.get("memory_id")}
        return self.listing(request, self.versions.values(), **wanted)

    @route(f"POST {STORE}/memory_versions/{{}}/redact")
    def redact(self, request, store, version):
        row = found(self.versions, version)
        if self.memories.get(row["memory_id"], {}).get("memory_version_id") == version:
            raise Refusal(400, "the newest version of a live memory")
        self.count_delete()
        row |= dict.fromkeys(("content", "path", "content_sha256", "content_size_bytes"))
        return patched(row, {"redacted_at": timestamp()})

    @route("POST /v1/dreams")
    def dream(self, request):
        return self.add_dream(request.body["inputs"][0]["memory_store_id"])

    def add_dream(self, store, instructions=None):
        copy = self.add_store("Reorganised")
        for memory in list(self.memories.values()):
            if memory["memory_store_id"] == store:
                self.add_memory(copy, memory["content"], memory["path"])
        ends = {"inputs": [mount(store)], "outputs": [mount(copy["id"])]}
        return self.add(self.dreams, "drm_", instructions=instructions, **ends)

    @route("GET /v1/dreams")
    def list_dreams(self, request):
        return self.listing(request, self.dreams.values())

    @route("POST /v1/sessions")
    def create_session(self, request):
        return self.add_session(**request.body | {"agent": {}})

    @route("GET /v1/sessions")
    def list_sessions(self, request):
        return self.listing(request, self.sessions.values())

    @route("GET /v1/sessions/{}")
    def get_session(self, request, session):
        return found(self.sessions, session)

    @route("POST /v1/sessions/{}")
    def update_session(self, request, session):
        return patched(found(self.sessions, session), request.body)

    @route("DELETE /v1/sessions/{}")
    def delete_session(self, request, session):
        if found(self.sessions, session)["status"] == "running":
            raise Refusal(400, "running")
        self.count_delete()
        for thread in [row for row in self.threads.values() if row["session_id"] == session]:
            del self.threads[thread["id"]], self.events[thread["id"]]
        del self.events[session]
        return self.sessions.pop(session)

    @route("POST /v1/sessions/{}/events")
    def send_events(self, request, session):
        self.events[session] += request.body["events"]
        return {"data": request.body["events"]}

    @route("GET /v1/sessions/{}/events")
    @route("GET /v1/sessions/{}/threads/{}/events")
    def list_events(self, request, *ids):
        return self.listing(request, found(self.events, ids[-1]))

    @route("GET /v1/sessions/{}/threads")
    def list_threads(self, request, session):
        return self.listing(request, self.threads.values(), session_id=session)

    @route("POST /v1/files")
    def upload(self, request):
        return self.add_file(*request.body["file"])

    @route("GET /v1/files")
    def list_files(self, request):
        session = request.query.get("scope_id")
        return self.listing(
            request, self.files.values(), scope=session and {"type": "session", "id": session}
        )

    @route("GET /v1/files/{}")
    def get_file(self, request, file):
        return found(self.files, file)

    @route("GET /v1/files/{}/content")
    def download(self, request, file):
        if not found(self.files, file)["downloadable"]:
            raise Refusal(400, "not downloadable")
        return self.contents[file]

    @route("DELETE /v1/files/{}")
    def delete_file(self, request, file):
        found(self.files, file)
        self.count_delete()
        del self.contents[file]
        return self.files.pop(file)


def message(text):
    return {"type": "user.message", "content": [{"type": "text", "text": text}]}


def mount(store):
    return {"type": "memory_store", "memory_store_id": store}


def patched(row, changes):
    labels = row.get("metadata", {}) | changes.get("metadata", {})
    row |= changes
    if "metadata" in changes:
        row["metadata"] = {key: value for key, value in labels.items() if value is not None}
    return row
