"""Mem0 Platform, after its SDK and its OpenAPI file."""

import uuid

from memcat.model import timestamp
from tests.scanners.remote.standins.server import Refusal, StandIn, found, route

SCOPES = {"user_id": "user_id", "agent_id": "agent_id", "app_id": "app_id", "run_id": "session_id"}


class Mem0(StandIn):
    scheme = "Token"

    def __init__(self):
        super().__init__()
        self.memories, self.entities, self.profiles, self.log = {}, {}, {}, {}
        self.history, self.queue = [], {}
        self.index = {}  # what search answers from
        # What Mem0 does not document, or has been reported to get wrong:
        self.stale_search = self.history_outlives_memory = self.stalled = False
        self.has_history_feed = True

    def add(self, text, hidden=None, source=None, **fields):
        """`hidden` is "expired" or "merged"; `source` is the message that it came from."""
        row = {"id": str(uuid.uuid4()), "memory": text, "created_at": timestamp(), "hidden": hidden}
        row |= {SCOPES.get(key, key): value for key, value in fields.items()}
        self.memories[row["id"]] = self.index[row["id"]] = row
        for key in SCOPES.keys() & fields.keys():
            entity = {"type": key.removesuffix("_id"), "name": fields[key], "metadata": {}}
            self.entities.setdefault((entity["type"], entity["name"]), entity)
        self.remember(row, "ADD", None, text, source and [{"role": "user", "content": source}])
        return row

    def remember(self, row, event, old, new, messages=None):
        entry = {"id": str(uuid.uuid4()), "memory_id": row["id"], "user_id": row.get("user_id")}
        entry |= {"event": event, "old_memory": old, "new_memory": new, "input": messages}
        self.history.append(entry | {name: row.get(name) for name in ("created_at", "metadata")})

    def remove(self, memory_id):
        if not self.may_delete():
            raise Refusal(500)
        row = self.memories.pop(memory_id)
        if not self.stale_search:
            del self.index[memory_id]
        if self.history_outlives_memory:
            self.remember(row, "DELETE", row["memory"], None)
        else:
            self.history = [entry for entry in self.history if entry["memory_id"] != memory_id]

    def logged(self, event_type, payload, status="SUCCEEDED"):
        event = {"id": str(uuid.uuid4()), "event_type": event_type, "payload": payload}
        self.log[event["id"]] = event | {"status": status, "created_at": timestamp()}
        return event["id"]

    def listing(self, request, rows, most=200):
        size = int(request.query.get("page_size") or request.query.get("limit") or 100)
        number = int(request.query.get("page", 1))
        token = request.query.get("at", (number - 1) * size)
        page, token = self.page(rows, token, size, most)
        following = token and f"https://api.mem0.invalid{request.path}?page={number + 1}&at={token}"
        return {"count": len(rows), "next": following, "previous": None, "results": page}

    def matching(self, table, body):
        def fits(row, filters):
            if "OR" in filters:
                return any(fits(row, each) for each in filters["OR"])
            wanted = {SCOPES[key]: value for key, value in filters.items() if key in SCOPES}
            if not wanted:
                raise Refusal(400, "an entity id is required")
            return all(row.get(k) and value in ("*", row[k]) for k, value in wanted.items())

        shown = {
            None: True,
            "expired": body.get("show_expired"),
            "merged": body.get("include_merged"),
        }
        return [
            r for r in table.values() if fits(r, body.get("filters", {})) and shown[r["hidden"]]
        ]

    @route("GET /v1/ping/")
    def ping(self, request):
        return {"org_id": "org_1", "project_id": "proj_1", "user_email": "ops@example.com"}

    @route("GET /v1/entities/")
    def list_entities(self, request):
        return self.listing(request, list(self.entities.values()))

    @route("POST /v3/memories/add/")
    def add_memories(self, request):
        fields = {key: value for key, value in request.body.items() if key in (*SCOPES, "metadata")}
        for message in request.body["messages"]:
            self.add(message["content"], source=message["content"], **fields)
        return {"status": "SUCCEEDED", "event_id": self.logged("ADD", request.body)}

    @route("POST /v3/memories/")
    def list_memories(self, request):
        return self.listing(request, self.matching(self.memories, request.body))

    @route("POST /v3/memories/search/")
    def search(self, request):
        self.logged("SEARCH", request.body)
        return {"results": self.matching(self.index, request.body)[: request.body.get("top_k", 10)]}

    @route("PUT /v1/memories/{}/")
    def update(self, request, memory_id):
        row = found(self.memories, memory_id)
        if "text" in request.body:
            self.remember(row, "UPDATE", row["memory"], request.body["text"])
            row["memory"] = request.body["text"]
        if "metadata" in request.body:
            row["metadata"] = request.body["metadata"]
        return row

    @route("DELETE /v1/memories/{}/")
    def delete(self, request, memory_id):
        self.remove(found(self.memories, memory_id)["id"])
        return {"message": "deleted"}

    @route("DELETE /v1/batch/")
    def delete_many(self, request):
        rows = [found(self.memories, each["memory_id"]) for each in request.body["memories"]]
        if len(rows) > 1000:
            raise Refusal(400)
        for row in rows:
            self.remove(row["id"])
        return {"message": "deleted"}

    @route("GET /v1/memories/{}/history/")
    def history_of(self, request, memory_id):
        return [entry for entry in self.history if entry["memory_id"] == memory_id]

    @route("GET /v1/memories/events/")
    def history_feed(self, request):
        if not self.has_history_feed:
            raise Refusal(404)
        return self.listing(request, self.history)

    @route("GET /v2/entities/user/{}/profile/")
    def profile(self, request, user):
        found(self.entities, ("user", user))
        return {"entity_id": user, "status": "succeeded", "profile": self.profiles.get(user, {})}

    @route("DELETE /v2/entities/{}/{}/")
    def delete_entity(self, request, type_, name):
        found(self.entities, (type_, name))
        event = self.logged("DELETE_USER", {f"{type_}_id": name}, "PENDING")
        self.queue[event] = (type_, name)
        return {"message": "queued", "event_id": event}

    @route("GET /v1/event/{}/")
    def event(self, request, event):
        before = dict(found(self.log, event))
        if not self.stalled:
            self.work()
        return before

    def work(self):
        while self.queue:
            event, (type_, name) = self.queue.popitem()
            everything = {"show_expired": True, "include_merged": True}
            for row in self.matching(
                self.memories, {"filters": {f"{type_}_id": name}, **everything}
            ):
                self.remove(row["id"])
            self.entities.pop((type_, name), None)
            self.profiles.pop(name, None)
            self.log[event]["status"] = "SUCCEEDED"

    @route("GET /v1/events/")
    def request_log(self, request):
        return self.listing(request, list(self.log.values()))
