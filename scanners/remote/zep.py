"""Zep Cloud, API v4: one store, the project that the key belongs to."""

from __future__ import annotations

import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from memcat.plugin import (
    Account,
    AccountScanner,
    ApiOptions,
    Env,
    Hint,
    Item,
    JsonObject,
    Limit,
    Paging,
    Problem,
    Progress,
    ProjectSource,
    Resources,
    Source,
    StoreConfig,
    api_address,
    api_client,
    epoch,
    fetch_object,
    latest,
    listed_items,
    merge_patch,
    own_identifiers,
    pick,
)


class Collection(NamedTuple):
    """One of a graph's listings."""

    type: str
    editable: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()


_GRAPH = {
    "episodes": Collection(
        "episode", ("metadata",), ("content", "role_name", "source_description", "document_id")
    ),
    "hyperedges": Collection("hyperedge", ("fact",)),
    "edges": Collection("edge", ("fact", "attributes"), ("name",)),
    "nodes": Collection("node", ("summary", "name", "attributes")),
    "observations": Collection("observation", (), ("summary", "name", "attributes")),
    "thread-summaries": Collection("summary", (), ("summary",)),
    "document-summaries": Collection("summary", (), ("summary", "document_id")),
}
_PAGING = Paging("cursor", "next_cursor", frozenset({"total_size"}))


@dataclass(kw_only=True)
class ZepOptions(ApiOptions):
    api_key_env: str = "ZEP_API_KEY"
    requests_per_second: float = 10
    traces: bool = True  # false for a plan or key without agent traces


class Zep(AccountScanner):
    title = "Zep Cloud"
    evidence = "stand-in"
    options = ZepOptions

    def stores(self, env: Env, entry: StoreConfig) -> Iterable[Source]:
        return [Project(entry)]


class Project(ProjectSource):
    """An item's path is also its route, and its `ids` are the segments of that path."""

    vendor = "Zep"
    order = ("hyperedge", "edge", "episode", "node", "thread", "event", "trace", "graph", "user")
    cascading = ("user", "graph")

    def __init__(self, entry: StoreConfig) -> None:
        address = api_address(entry.options.endpoint_url or "https://api.getzep.com", "/api/v4")
        super().__init__(entry, api_client(entry, self.vendor, address, "Api-Key"))
        self._api = Resources(self._http, _PAGING)
        self._has_traces: bool = entry.options.traces

    @cached_property
    def _project(self) -> JsonObject:
        return fetch_object(self._http, "GET project")

    @cached_property
    def _users(self) -> dict[str, JsonObject]:
        return {row["uuid"]: row for row in self._rows("POST users/list")}

    @cached_property
    def _graphs(self) -> dict[str, JsonObject]:
        """Zep's listing may leave out users' graphs, or have one whose user is gone."""
        graphs = {row["uuid"]: row for row in self._rows("POST graphs/list")}
        for user, row in self._users.items():
            graphs[row.get("graph_uuid") or user] = {"type": "user", "user_uuid": user}
        return graphs

    def measure(self) -> Iterable[Problem]:
        self.store.controls = {
            "project": self._project.get("name"),
            "project_id": self._project.get("uuid"),
            "expiry_days": None,
        }
        return super().measure()

    def accounts(self) -> Iterable[Account]:
        for user, row in self._users.items():
            identifiers = (*self._owners(user)[1:], *own_identifiers(row.get("metadata")))
            yield Account(user, tuple(filter(None, identifiers)), _full_name(row))

    def items(self, hint: Hint) -> Iterator[Item | Problem | Limit]:
        unseen = "debug logs, ingestion traces, batches, agents' skills"
        unseen += "" if self._has_traces else " and traces"
        if not self._project.get("include_policy_violating_episodes"):
            unseen += ", and episodes that a content policy hides"
        name = self._project.get("name") or self._project.get("uuid")
        yield self.limit("vendor-scope", f"Only project {name} was searched, without {unseen}.")
        yield from listed_items((self._graph, graph) for graph in self._graphs)
        authors = dict.fromkeys(row.get("user_uuid") for row in self._rows("GET threads"))
        yield from listed_items((self._threads, user) for user in authors)
        if self._has_traces:
            for agent in self._rows("POST agents/list", absent=(404,)):
                yield from self._traces(agent["uuid"])
        yield from self._standalone_graphs()
        yield from map(self._user, self._users.values())

    def _rows(self, route: str, *ids: str, **request: Any) -> Iterator[JsonObject]:
        return _PAGING.rows(self._http, "items", route, *ids, **request)

    def _owners(self, user: str | None) -> tuple[str, ...]:
        row = self._users.get(user or "", {})
        return (user or "", row.get("user_id") or "", row.get("email") or "")

    def _user(self, row: JsonObject) -> Item:
        return _item(
            "user",
            ("users", row["uuid"]),
            (self._users_now,),
            editable=pick(row, "email", "first_name", "last_name", "metadata"),
            owners=self._owners(row["uuid"]),
        )

    def _users_now(self) -> Iterator[Item]:
        return map(self._user, self._rows("POST users/list"))

    def _standalone_graphs(self) -> Iterator[Item]:
        for row in self._rows("POST graphs/list"):
            if row.get("user_uuid") not in self._users and row.get("type") != "user":
                yield _item(
                    "graph",
                    ("graphs", row["uuid"]),
                    (self._standalone_graphs,),
                    editable=pick(row, "name", "description"),
                    fixed=pick(row, "graph_id"),
                    owners=(row.get("graph_id", ""),),
                )

    def _graph(self, graph: str) -> Iterator[Item]:
        newest_edge: dict[str, float | None] = defaultdict(lambda: None)
        for collection in _GRAPH:
            for item in self._collection(graph, collection):
                if item.type == "edge":
                    for path in item.inside:
                        newest_edge[path] = latest([newest_edge[path], item.modified])
                # A node must not expire before the edges that would go with it.
                item.modified = latest([item.modified, newest_edge.get(item.path)])
                yield item

    def _collection(self, graph: str, collection: str) -> Iterator[Item]:
        type_, editable, fixed = _GRAPH[collection]
        details = self._graphs[graph]
        user = details.get("user_uuid")
        owners = self._owners(user) if user else (details.get("graph_id", ""),)
        top = f"users/{user}" if user else f"graphs/{graph}"
        route = f"POST graphs/{{}}/{collection}/list"
        for row in self._rows(route, graph, absent=(404,)):
            links = {
                "thread_uuid": "threads",
                "source_node_uuid": f"graphs/{graph}/nodes",
                "target_node_uuid": f"graphs/{graph}/nodes",
            }
            within = [f"{path}/{row[key]}" for key, path in links.items() if row.get(key)]
            yield _item(
                type_,
                ("graphs", graph, collection, row["uuid"]),
                (self._collection, graph, collection),
                kind="transcript" if type_ == "episode" else "memory",
                editable=pick(row, *editable),
                fixed=pick(row, *fixed),
                gist="fact",
                title=row.get("name") or "" if type_ == "node" else "",
                owners=owners,
                modified=epoch(row.get("last_summarized_at") or row.get("created_at")),
                inside=(top, *within),
                contents=(self._collection, graph, "edges") if type_ == "node" else None,
                kept=None if type_ in self.order else self._generated(collection),
            )

    def _generated(self, collection: str) -> Problem:
        reason = f"Zep generates its {collection}, and has no call that edits or deletes one."
        step = "Purge again once Zep has regenerated them, or ask Zep support to erase them."
        return self.problem("retained", collection, reason, step)

    def _threads(self, user: str | None) -> Iterator[Item]:
        for row in self._rows("GET threads", params={"user_uuid": user}, absent=(404,)):
            if row.get("user_uuid") != user:
                continue
            fields, times = {}, [row.get("created_at")]
            messages = self._rows("GET threads/{}/messages", row["uuid"], absent=(404,))
            for number, message in enumerate(messages, 1):
                fields[f"message {number}"] = message.get("content")
                fields[f"message {number} name"] = message.get("name")
                fields[f"message {number} metadata"] = message.get("metadata")
                times.append(message.get("created_at"))
            graph = row.get("graph_uuid")
            yield _item(
                "thread",
                ("threads", row["uuid"]),
                (self._threads, user),
                kind="transcript",
                fixed={**fields, "thread_id": row.get("thread_id")},
                owners=self._owners(user),
                modified=latest(map(epoch, times)),
                inside=(f"users/{user}",) if user in self._users else (),
                contents=(self._collection, graph, "episodes") if graph in self._graphs else None,
            )

    def _traces(self, agent: str) -> Iterator[Item]:
        for row in self._rows("POST agents/{}/traces/list", agent, absent=(404,)):
            ids = ("agents", agent, "traces", row["uuid"])
            owners = own_identifiers(row.get("metadata"))
            contents = (self._trace_contents, ids, owners)
            inside = list(self._trace_contents(ids, owners))
            yield from inside
            yield _item(
                "trace",
                ids,
                (self._traces, agent),
                kind="transcript",
                fixed=pick(row, "objective", "metadata", "trace_id"),
                owners=owners,
                modified=latest([epoch(row.get("created_at")), *(i.modified for i in inside)]),
                contents=contents,
            )

    def _trace_contents(self, trace: tuple[str, ...], owners: tuple[str, ...]) -> Iterator[Item]:
        for type_, listing, fields in (
            ("event", "events", ("content", "metadata", "context")),
            ("summary", "summary/versions", ("text", "structured_summary")),
        ):
            route = "GET agents/{}/traces/{}/" + listing
            for row in self._rows(route, *trace[1::2], absent=(404,)):
                yield _item(
                    type_,
                    (*trace, listing, row["uuid"]),
                    (self._trace_contents, trace, owners),
                    kind="transcript",
                    fixed=pick(row, *fields),
                    owners=owners,
                    modified=epoch(row.get("created_at")),
                    inside=("/".join(trace),),
                    kept=self._generated("trace summaries") if type_ == "summary" else None,
                )

    def delete(self, batch: Sequence[Item]) -> Sequence[str | None]:
        (item,) = batch
        body = None
        if item.type in ("trace", "event"):  # each delete gives the trace a new revision
            trace = self._api.call("GET", "/".join(item.ids[:4]))
            body = {"expected_revision": trace.get("revision", 0)}
        reply = self._change("DELETE", item, body)
        return [(reply.get("task") or reply.get("summary_repair_task") or {}).get("uuid")]

    def edit(self, item: Item, fields: dict[str, Any]) -> None:
        self._change("PATCH", item, merge_patch(item, fields))

    def _change(self, method: str, item: Item, body: JsonObject | None) -> JsonObject:
        once = {"Idempotency-Key": str(uuid.uuid4())}
        return self._api.call(method, item.path, body=body, headers=once)

    def progress(self, task: str) -> Progress:
        status = self._api.call("GET", f"tasks/{task}").get("status", "succeeded")
        if status in ("pending", "processing"):
            return "running"
        return "done" if status == "succeeded" else "failed"


def _item(type_: str, ids: tuple[str, ...], listing: tuple[Any, ...], **details: Any) -> Item:
    return Item(type_, "/".join(ids), listing, ids, **details)


def _full_name(user: JsonObject) -> str:
    return " ".join(filter(None, (user.get("first_name"), user.get("last_name"))))
