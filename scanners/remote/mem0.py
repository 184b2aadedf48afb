"""Mem0 Platform: one store, the project that the key belongs to.

Plain HTTP, because the SDK reports user ids to its telemetry and reads only first pages.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar
from urllib.parse import parse_qsl, urlsplit

from memcat.plugin import (
    Account,
    AccountScanner,
    ApiOptions,
    Change,
    Env,
    Hint,
    HttpError,
    Item,
    JsonObject,
    Limit,
    Problem,
    Progress,
    ProjectSource,
    Source,
    StoreConfig,
    api_client,
    checked_rows,
    epoch,
    fetch_object,
    listed_items,
    nested_values,
    own_identifiers,
    paged,
    pick,
)

_SCOPES = ("user", "agent", "app", "run")
_EVERYTHING = {"show_expired": True, "include_merged": True}
# Mem0 logs each query and cannot delete that log, so the person is never the query.
_PROBE = "memcat erasure check"
_MOST_RESULTS = 1000
_SUPPORT = "ask Mem0 support to erase it"


@dataclass(kw_only=True)
class Mem0Options(ApiOptions):
    api_key_env: str = "MEM0_API_KEY"


class Mem0(AccountScanner):
    title = "Mem0 Platform"
    evidence = "stand-in"
    options = Mem0Options

    def stores(self, env: Env, entry: StoreConfig) -> Iterable[Source]:
        return [Project(entry)]


class Project(ProjectSource):
    vendor = "Mem0"
    order = ("memory", "history", "entity")
    batch_sizes: ClassVar = {"memory": 1000, "history": 1000}

    def __init__(self, entry: StoreConfig) -> None:
        address = entry.options.endpoint_url or "https://api.mem0.ai"
        super().__init__(entry, api_client(entry, self.vendor, address, "Token"))
        self._live: dict[str, tuple[JsonObject, float | None]] = {}  # by id: fields, modified
        self._only_counting = False

    @cached_property
    def _project(self) -> JsonObject:
        return fetch_object(self._http, "GET v1/ping/")

    @cached_property
    def _entities(self) -> list[JsonObject]:
        return list(self._rows("GET v1/entities/"))

    def measure(self) -> Iterable[Problem]:
        self._only_counting = True
        self.store.controls = {
            **pick(self._project, "org_id", "project_id"),
            "expiry_days": None,  # an expired memory is only hidden
            "versioning": "history of each memory",
        }
        return super().measure()

    def accounts(self) -> Iterable[Account]:
        return [
            Account(row["name"], own_identifiers(row.get("metadata")), row["name"])
            for row in self._entities
            if row["type"] == "user"
        ]

    def items(self, hint: Hint) -> Iterator[Item | Problem | Limit]:
        known = [(row["type"], row["name"]) for row in self._entities]
        yield self.limit(
            "vendor-scope",
            f"Only project {self._project.get('project_id')} was searched, without its exports "
            "and webhooks. Mem0's request log keeps the ids that memcat asked for. Its search was "
            f"checked for deleted memories up to {_MOST_RESULTS:,} results an entity.",
        )
        # An entity can be gone from the listing while its memories still answer.
        unlisted = [("user", owner) for owner in sorted(hint.owners) if _may_be_id(owner)]
        scopes = sorted(dict.fromkeys(known + unlisted), key=lambda scope: scope[0] != "user")
        for item in listed_items((self._memories, *scope) for scope in scopes):
            if item.ids[0] not in self._live:
                self._live[item.ids[0]] = (dict(item.editable), item.modified)
                yield item
        yield from listed_items(
            (self._profile, name) for type_, name in scopes if _is_user(type_, name)
        )
        yield from self._all_history()
        yield from self._request_log()
        yield from map(self._entity, self._entities)

    def _rows(self, route: str, body: Any = None, **params: int) -> Iterator[JsonObject]:
        def fetch(query: str | None) -> tuple[list[JsonObject], str | None]:
            # Only the query of `next` is used: the key goes to no address that a reply names.
            page = {**params, **dict(parse_qsl(query or ""))}
            reply = fetch_object(self._http, route, params=page, body=body)
            following = urlsplit(str(reply.get("next") or "")).query
            if reply.get("next") and not following:
                raise self._http.malformed(route)
            return checked_rows(self._http, route, reply.get("results")), following

        return paged(fetch)

    def _memories(self, type_: str, name: str) -> Iterator[Item]:
        scope = {f"{type_}_id": name}
        rows = {
            row["id"]: row
            # Mem0's documents disagree on which of these covers rows that have other ids too.
            for filters in (scope, {"OR": [scope]})
            for row in self._rows(
                "POST v3/memories/", {"filters": filters, **_EVERYTHING}, page=1, page_size=200
            )
        }
        if not self._only_counting:
            # Search has been known to go on answering with deleted memories.
            query = {"query": _PROBE, "filters": scope, "top_k": _MOST_RESULTS, "threshold": 0}
            found = self._rows("POST v3/memories/search/", query | _EVERYTHING)
            rows = {row["id"]: row for row in found} | rows
        for row in rows.values():
            row["run_id"] = row.get("run_id") or row.get("session_id")
            if name != "*" and not any(row.get(f"{each}_id") for each in _SCOPES):
                row |= scope
            yield Item(
                "memory",
                f"memories/{row['id']}",
                (self._memories, type_, name),
                (row["id"],),
                editable=pick(row, "memory", "metadata"),
                fixed=pick(row, "run_id", "categories", "structured_attributes"),
                gist="memory",
                owners=(row.get("user_id", ""),),
                modified=epoch(row.get("updated_at") or row.get("created_at")),
                inside=tuple(
                    _entity_path(each, row[f"{each}_id"])
                    for each in _SCOPES
                    if row.get(f"{each}_id")
                ),
            )

    def _entity(self, row: JsonObject) -> Item:
        type_, name = row["type"], row["name"]
        return Item(
            "entity",
            _entity_path(type_, name),
            (self._entities_now,),
            (type_, name),
            fixed=pick(row, "name", "metadata"),
            owners=(name,) if type_ == "user" else (),
        )

    def _entities_now(self) -> Iterator[Item]:
        return map(self._entity, self._rows("GET v1/entities/"))

    def _profile(self, user: str) -> Iterator[Item]:
        route = "GET v2/entities/user/{}/profile/"
        if profile := fetch_object(self._http, route, user, absent=(404,)).get("profile"):
            reason = "Mem0 generates a user's profile, and has no call that edits or deletes it."
            step = f"Regenerate the profile in Mem0, or {_SUPPORT}."
            yield Item(
                "profile",
                f"{_entity_path('user', user)}/profile",
                (self._profile, user),
                fixed={"profile": profile},
                owners=(user,),
                inside=(_entity_path("user", user),),
                kept=self.problem("retained", "profiles", reason, step),
            )

    def _all_history(self) -> Iterator[Item | Limit]:
        """The project's feed also has the history of memories that were deleted earlier."""
        try:
            for row in self._rows("GET v1/memories/events/", page=1, limit=100):
                yield from self._history_entry(row)
        except HttpError as error:
            if error.status not in (400, 404, 405):
                raise
            reason = "Mem0 does not list the history of this project's deleted memories."
            yield self.limit("unlisted-history", reason)
            yield from listed_items((self._history, memory_id) for memory_id in self._live)

    def _history_rows(self, memory_id: str) -> list[JsonObject]:
        route = "GET v1/memories/{}/history/"
        rows = self._http.call(route, memory_id, absent=(404,))
        return checked_rows(self._http, route, rows or [])

    def _history(self, memory_id: str) -> Iterator[Item]:
        for row in self._history_rows(memory_id):
            yield from self._history_entry({"memory_id": memory_id, **row})

    def _history_entry(self, row: JsonObject) -> Iterator[Item]:
        memory_id = row["memory_id"]
        live, modified = self._live.get(memory_id, ({}, epoch(row.get("created_at"))))
        kept = pick(row, "old_memory", "new_memory", "input", "metadata")
        fields = {name: old for name, old in kept.items() if old and old not in live.values()}
        if fields:
            yield Item(
                "history",
                f"memories/{memory_id}/history/{row.get('id')}",
                (self._history, memory_id),
                (memory_id,),
                editable=fields,
                owners=(row.get("user_id", ""),),
                modified=modified,
                inside=(f"memories/{memory_id}",),
                kept=self._kept_in_history(memory_id in self._live),
                permanent=memory_id not in self._live,
            )

    def _kept_in_history(self, live: bool) -> Problem:
        if live:
            reason = "Mem0 keeps a memory's old text, metadata and source messages in its history."
            step = f"Purge with --extent document to delete those memories whole, or {_SUPPORT}."
        else:
            reason = "Mem0 still shows the history of deleted memories."
            step = f"No call deletes that history: {_SUPPORT}."
        return self.problem("retained-in-history", "history", reason, step)

    def _request_log(self) -> Iterator[Item]:
        reason = "Mem0's request log keeps what was sent to it."
        kept = self.problem("retained", "events", reason, f"No call deletes the log: {_SUPPORT}.")
        for row in self._rows("GET v1/events/"):
            payload = row.get("payload") or {}
            if payload.get("query") == _PROBE:
                continue
            sent = pick(payload, "messages", "text", "query", "metadata")
            if any(sent.values()):
                yield Item(
                    "request",
                    f"events/{row['id']}",
                    (self._request_log,),
                    kind="transcript",
                    fixed={**sent, "results": row.get("results")},
                    owners=tuple(nested_values(payload, "user_id")),
                    modified=epoch(row.get("created_at")),
                    kept=kept,
                    permanent=True,
                )

    def delete(self, batch: Sequence[Item]) -> Sequence[str | None]:
        if batch[0].type == "entity":
            route = "DELETE v2/entities/{}/{}/"
            return [fetch_object(self._http, route, *batch[0].ids, absent=(404,)).get("event_id")]
        # By id, without `delete_linked`: older versions are listed, and judged on their own text.
        ids = dict.fromkeys(item.ids[0] for item in batch)
        body = {"memories": [{"memory_id": memory_id} for memory_id in ids]}
        reply = self._http.call("DELETE v1/batch/", body=body, absent=(400, 404))
        if reply is None:  # one id that is gone can spoil a batch
            for memory_id in ids:
                self._http.call("DELETE v1/memories/{}/", memory_id, absent=(404,))
        return [None] * len(batch)

    def edit(self, item: Item, fields: dict[str, Any]) -> None:
        body = {"text" if name == "memory" else name: value for name, value in fields.items()}
        self._http.call("PUT v1/memories/{}/", *item.ids, body=body, absent=(404,))

    def progress(self, task: str) -> Progress:
        event = fetch_object(self._http, "GET v1/event/{}/", task, absent=(404,))
        status = event.get("status", "SUCCEEDED")  # without the event, the next read decides
        return "done" if status == "SUCCEEDED" else "failed" if status == "FAILED" else "running"

    def leftover(self, change: Change) -> Problem | None:
        item: Item = change.record.key
        cut = item.editable.keys() if change.delete else {cut.field for cut in change.cuts}
        erased = [value for name, value in item.editable.items() if value and name in cut]
        if item.type == "memory" and erased:
            rows = self._history_rows(item.ids[0])
            if any(value in row.values() for row in rows for value in erased):
                return self._kept_in_history(not change.delete)
        return None


def _entity_path(type_: str, name: str) -> str:
    return f"entities/{type_}/{name}"


def _is_user(type_: str, name: str) -> bool:
    return type_ == "user" and name.strip() not in ("", ".", "..", "*")


def _may_be_id(identifier: str) -> bool:
    """Names stay out of the request log, and `*` would mean everybody."""
    return " " not in identifier and _is_user("user", identifier)
