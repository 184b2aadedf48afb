"""Zep Cloud's API v4, after its SDK. Every delete is a task, carried out once it is polled."""

import uuid

from memcat.model import timestamp
from tests.scanners.remote.standins.server import Refusal, StandIn, found, route

API = "/api/v4/"
EDITABLE = {
    "users": {"email", "first_name", "last_name", "metadata"},
    "graphs": {"name", "description"},
    "episodes": {"metadata"},
    "nodes": {"name", "summary", "attributes"},
    "edges": {"fact", "attributes"},
    "hyperedges": {"fact"},
}
DELETABLE = {*EDITABLE, "threads"}
LINKS = ("user", "graph", "thread", "source_node", "target_node", "trace")


class Zep(StandIn):
    scheme = "Api-Key"

    def __init__(self):
        super().__init__()
        self.rows, self.tasks, self.queue = {}, {}, {}
        self.stalled = False

    def add(self, collection, within=None, **fields):
        """`within` is the user, graph, thread, agent or trace that it belongs to."""
        row = {"uuid": str(uuid.uuid4()), "collection": collection, "created_at": timestamp()}
        if within:
            row |= {key: within[key] for key in ("user_uuid", "graph_uuid") if key in within}
            row[within["collection"].removesuffix("s") + "_uuid"] = within["uuid"]
        if collection == "users":
            row["graph_uuid"] = str(uuid.uuid4())
        if collection == "nodes":
            row |= {"episode_uuids": [], "episode_uuids_truncated": False}
        self.rows[row["uuid"]] = row | fields
        return self.rows[row["uuid"]]

    def say(self, thread, content, **fields):
        self.add("episodes", thread, content=content)
        return self.add("messages", thread, content=content, role="user", **fields)

    def select(self, collection, **wanted):
        rows = (row for row in self.rows.values() if row["collection"] == collection)
        return [row for row in rows if wanted.items() <= row.items()]

    def one(self, collection, identifier):
        try:
            uuid.UUID(identifier)
        except ValueError:
            raise Refusal(400, "invalid_identifier") from None
        return found({row["uuid"]: row for row in self.select(collection)}, identifier)

    def error(self, refusal):
        return {}, {"error": {"code": refusal.code, "message": refusal.code, "request_id": "1"}}

    def listing(self, request, collection, **wanted):
        size = request.query.get("page_size", 50)
        rows, cursor = self.page(
            self.select(collection, **wanted), request.query.get("cursor"), size, 100
        )
        return {"items": rows, "next_cursor": cursor, "total_size": 0}

    @route(f"GET {API}project")
    def project(self, request):
        return {"uuid": str(uuid.UUID(int=1)), "name": "support"}

    @route(f"POST {API}users")
    @route(f"POST {API}graphs")
    def create(self, request):
        return self.add(request.path.removeprefix(API), **request.body)

    @route(f"POST {API}threads")
    def create_thread(self, request):
        return self.add("threads", self.one("users", request.body["user_uuid"]))

    @route(f"POST {API}threads/{{}}/messages")
    def add_messages(self, request, thread):
        thread = self.one("threads", thread)
        return {"messages": [self.say(thread, new["content"]) for new in request.body["messages"]]}

    @route(f"POST {API}{{}}/list")
    def list_all(self, request, collection):
        return self.listing(request, collection)  # without users' graphs

    @route(f"GET {API}threads")
    def list_threads(self, request):
        user = {key: value for key, value in request.query.items() if key == "user_uuid"}
        return self.listing(request, "threads", **user)

    @route(f"GET {API}threads/{{}}/messages")
    def list_messages(self, request, thread):
        return self.listing(request, "messages", thread_uuid=self.one("threads", thread)["uuid"])

    @route(f"POST {API}graphs/{{}}/{{}}/list")
    def list_in_graph(self, request, graph, collection):
        if not self.select("users", graph_uuid=graph):
            self.one("graphs", graph)
        return self.listing(request, collection, graph_uuid=graph)

    @route(f"PATCH {API}{{}}/{{}}")
    @route(f"PATCH {API}graphs/{{}}/{{}}/{{}}")
    def update(self, request, *path):
        row = self.one(*path[-2:])
        if request.body.keys() - EDITABLE.get(row["collection"], set()):
            raise Refusal(400, "not editable")
        for name, new in request.body.items():
            if isinstance(new, dict):
                new = {k: v for k, v in (row.get(name, {}) | new).items() if v is not None}
            row[name] = new
        return row

    @route(f"DELETE {API}{{}}/{{}}")
    @route(f"DELETE {API}graphs/{{}}/{{}}/{{}}")
    def delete(self, request, *path):
        if path[-2] not in DELETABLE:
            raise Refusal(405)
        task = {"uuid": str(uuid.uuid4()), "status": "pending"}
        self.queue[task["uuid"]] = self.one(*path[-2:])["uuid"]
        self.tasks[task["uuid"]] = task
        return {"task": task}

    @route(f"GET {API}tasks/{{}}")
    def task(self, request, task):
        before = dict(found(self.tasks, task))
        if not self.stalled:
            self.work()
        return before

    def work(self):
        while self.queue:
            task, target = self.queue.popitem()
            self.tasks[task]["status"] = "succeeded" if self.remove(target) else "partial"

    def remove(self, target):
        """With all that is linked to it. Summaries of nodes are never rewritten."""
        linked = [
            key
            for key, row in self.rows.items()
            if any(row.get(f"{link}_uuid") == target for link in LINKS)
        ]
        for key in (*linked, target):
            if not self.may_delete():
                return False
            self.rows.pop(key, None)
        return True

    @route(f"POST {API}agents/{{}}/traces/list")
    def list_traces(self, request, agent):
        return self.listing(request, "traces", agent_uuid=agent)

    @route(f"GET {API}agents/{{}}/traces/{{}}")
    def trace(self, request, agent, trace):
        return self.one("traces", trace)

    @route(f"GET {API}agents/{{}}/traces/{{}}/events")
    def list_events(self, request, agent, trace):
        return self.listing(request, "events", trace_uuid=self.one("traces", trace)["uuid"])

    @route(f"DELETE {API}agents/{{}}/traces/{{}}")
    @route(f"DELETE {API}agents/{{}}/traces/{{}}/events/{{}}")
    def delete_from_trace(self, request, agent, trace, event=None):
        trace = self.one("traces", trace)
        if request.body.get("expected_revision") != trace["revision"]:
            raise Refusal(409, "revision")
        trace["revision"] += 1
        self.remove((self.one("events", event) if event else trace)["uuid"])
        return {"trace": trace}
