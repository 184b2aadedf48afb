"""OpenAI's stored data, after its SDK. Deleting a container leaves what was in it."""

import time

from tests.scanners.remote.standins.server import Refusal, StandIn, found, route

# Each collection's path below /v1, and how the ids in it begin.
COLLECTIONS = {
    "files": "file-",
    "vector_stores": "vs_",
    "vector_stores/{}/files": "",
    "agents/memory_stores": "memstore_",
    "agents/memory_stores/{}/notes": "note_",
    "agents/sessions": "sess_",
    "agents/sessions/{}/items": "item_",
    "agents/sessions/{}/subagents": "sub_",
    "agents/sessions/{}/subagents/{}/items": "item_",
    "chat/completions": "chatcmpl-",
    "chat/completions/{}/messages": "msg_",
    "conversations": "conv_",
    "conversations/{}/items": "msg_",
    "responses": "resp_",
    "responses/{}/input_items": "msg_",
}
BETAS = {"vector_stores": "assistants=v2", "agents": "agents=v1"}


def routes(method, suffix="", but=()):
    def mark(function):
        for collection in COLLECTIONS.keys() - set(but):
            route(f"{method} /v1/{collection}{suffix}")(function)
        return function

    return mark


class OpenAi(StandIn):
    scheme = "Bearer"

    def __init__(self):
        super().__init__()
        self.rows = {}  # by path
        self.contents = {}  # of files, by id

    def add(self, collection, **fields):
        """Returns the new row's path."""
        shape = collection
        for parent in collection.split("/"):
            shape = shape.replace(parent, "{}") if parent[-1].isdigit() else shape
        row = {"id": self.new_id(COLLECTIONS[shape]), "created_at": int(time.time()), **fields}
        self.rows[f"{collection}/{row['id']}"] = row
        return f"{collection}/{row['id']}"

    def add_file(self, filename, text, *stores, purpose="assistants", attributes=None):
        path = self.add("files", filename=filename, purpose=purpose, bytes=len(text))
        self.contents[id_of(path)] = text
        for store in stores:
            self.attach(store, id_of(path), attributes)
        return path

    def attach(self, store, file_id, attributes=None):
        fields = {"id": file_id, "vector_store_id": id_of(store), "attributes": attributes}
        return self.add(f"{store}/files", **fields)

    def add_note(self, store, content, path="notes.md"):
        fields = {"content": content, "path": path, "updated_at": int(time.time())}
        return self.add(f"{store}/notes", revision=1, **fields)

    def add_chat(self, collection, turns, *texts, **fields):
        path = self.add(collection, **fields)
        for text in texts:
            self.add(f"{path}/{turns}", type="message", role="user", content=text)
        return path

    def within(self, path):
        return [row for name, row in self.rows.items() if name.rpartition("/")[0] == path]

    def answer(self, request):
        request.name = request.path.removeprefix("/v1/")
        if BETAS.get(request.name.partition("/")[0]) != request.headers["OpenAI-Beta"]:
            return 400, {}, b"{}"
        return super().answer(request)

    @routes("POST")
    def create(self, request, *parents):
        name, body = request.name, request.body
        if name == "files":
            filename, data = body["file"]
            return self.rows[self.add_file(filename, data.decode(), purpose=body["purpose"])]
        if name.endswith("/files"):
            return self.rows[self.attach(name.removesuffix("/files"), **body)]
        if name.endswith("/notes"):
            return self.rows[self.add_note(name.removesuffix("/notes"), **body)]
        listing, field = {
            "responses": ("input_items", "input"),
            "chat/completions": ("messages", "messages"),
            "agents/sessions": ("items", "input"),
        }.get(name, ("items", "items"))
        turns, path = body.pop(field, ()), self.add(name, **body)
        for turn in turns:
            self.add(f"{path}/{listing}", **turn)
        return self.rows[path]

    @routes("GET", but=("conversations", "responses"))
    def list_rows(self, request, *parents):
        if parents:
            found(self.rows, request.name.rpartition("/")[0])
        rows, query = self.within(request.name), request.query
        if request.name == "agents/memory_stores":
            rows, token = self.page(rows, query.get("page"), query.get("limit", 20), 100)
            return {"data": rows, "has_more": bool(token), "next": token}
        rows = rows if query.get("order") == "asc" else rows[::-1]
        start = [row["id"] for row in rows].index(query["after"]) + 1 if "after" in query else 0
        rows, token = self.page(rows[start:], None, query.get("limit", 20), 100)
        if request.name.endswith("/notes"):
            rows = [{key: row[key] for key in row if key != "content"} for row in rows]
        last = {"last_id": rows[-1]["id"]} if rows and "conversations" in request.name else {}
        return {"data": rows, "has_more": bool(token), **last}

    @routes("GET", "/{}")
    def get(self, request, *ids):
        return found(self.rows, request.name)

    @route("GET /v1/files/{}/content")
    def download(self, request, file):
        if found(self.rows, f"files/{file}")["purpose"] in ("assistants", "user_data"):
            raise Refusal(400, "Not allowed to download files of this purpose")
        return self.contents[file].encode()

    @route("GET /v1/vector_stores/{}/files/{}/content")
    def parsed(self, request, store, file):
        found(self.rows, request.name.removesuffix("/content"))
        return {"data": [{"type": "text", "text": self.contents[file]}], "has_more": False}

    def current(self, request, revision):
        row = found(self.rows, request.name)
        if str(row.get("revision")) != str(revision):
            raise Refusal(409, "revision")
        return row

    @routes("POST", "/{}", but=("files", "responses", "conversations/{}/items"))
    def update(self, request, *ids):
        row = self.current(request, request.body.pop("expected_revision", None))
        row |= request.body
        if "revision" in row:
            row["revision"] += 1
        return row

    @routes("DELETE", "/{}", but=("agents/memory_stores",))
    def delete(self, request, *ids):
        row, name = self.current(request, request.query.get("expected_revision")), request.name
        self.count_delete()
        for path in list(self.rows):
            is_below = path.startswith(f"{name}/") and not name.startswith("conversations")
            if path == name or is_below or (name.startswith("files") and path.endswith(name)):
                del self.rows[path]
        if name.startswith("files"):
            del self.contents[row["id"]]
        return {"id": row["id"], "deleted": True}


def id_of(path):
    return path.rpartition("/")[2]
