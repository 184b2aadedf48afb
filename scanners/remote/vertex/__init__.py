"""Vertex AI: a store for each agent engine of a location, with its Memory Bank and sessions."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memcat.plugin import (
    AccountScanner,
    ApiOptions,
    Env,
    Found,
    Hint,
    HttpClient,
    Item,
    JsonObject,
    Paging,
    Progress,
    Resources,
    Source,
    StoreConfig,
    VendorSource,
    account_store,
    api_address,
    api_client,
    epoch,
    listed_items,
    nested_values,
    numbered,
    own_identifiers,
    pick,
    side_by_side,
)

from .service_account import KEY_FILE, ServiceAccount

_PAGING = Paging("pageToken", "nextPageToken", size_parameter="pageSize")


@dataclass(kw_only=True)
class VertexOptions(ApiOptions):
    project: str
    location: str
    api_key_env: str = "GOOGLE_OAUTH_ACCESS_TOKEN"
    requests_per_second: float = 5
    engines: list[str] = field(default_factory=list)  # ids, or memoryBanks/ID; all by default

    def __post_init__(self) -> None:
        super().__post_init__()
        if not re.fullmatch(r"[a-z0-9-]+", self.location):  # it becomes part of a host's name
            raise ValueError("`location` takes a region, such as europe-west1")
        if not re.fullmatch(r"[\w.:-]+", self.project):
            raise ValueError("`project` takes a project's id or number")
        if not all(re.fullmatch(r"(memoryBanks/)?[\w-]+", each) for each in self.engines):
            raise ValueError("`engines` takes agent engines' ids, or memoryBanks/ID")


class Vertex(AccountScanner):
    title = "Vertex AI Memory Bank and sessions"
    evidence = "stand-in"
    options = VertexOptions

    def stores(self, env: Env, entry: StoreConfig) -> Iterable[Source]:
        options: VertexOptions = entry.options
        api = Resources(_client(entry), _PAGING)
        parent = f"projects/{options.project}/locations/{options.location}"
        names = [each if "/" in each else f"reasoningEngines/{each}" for each in options.engines]
        engines = [api.call("GET", f"{parent}/{name}", absent=()) for name in dict.fromkeys(names)]
        for engine in engines or api.rows(f"{parent}/reasoningEngines", "reasoningEngines"):
            yield Engine(entry, api, engine)


def _client(entry: StoreConfig) -> HttpClient:
    options: VertexOptions = entry.options
    host = {
        "global": "aiplatform.googleapis.com",
        "us": "aiplatform.us.rep.googleapis.com",
        "eu": "aiplatform.eu.rep.googleapis.com",
    }.get(options.location, f"{options.location}-aiplatform.googleapis.com")
    address = api_address(options.endpoint_url or f"https://{host}", "/v1beta1")
    account = None
    if entry.variables.get(KEY_FILE) and not entry.variables.get(options.api_key_env):
        account = ServiceAccount(Path(entry.variables[KEY_FILE]), options.timeout_seconds)
    return api_client(entry, "Vertex AI", address, "Bearer", renewing=account)


class Engine(VendorSource):
    """An item's path is its name within the engine."""

    vendor = "Vertex AI"
    order = ("memory", "session")

    def __init__(self, entry: StoreConfig, api: Resources, engine: JsonObject) -> None:
        self._api, self._name = api, engine["name"]
        self._options: VertexOptions = entry.options
        store = account_store(entry, f"{api.http.address}/{self._name}", ["memory", "transcript"])
        store.controls = {
            "display_name": engine.get("displayName"),
            "encryption_key": next(nested_values(engine, "kmsKeyName"), None),
            "expiry_days": _days(next(nested_values(engine, "defaultTtl"), None)),
            "versioning": not any(nested_values(engine, "disableMemoryRevisions")),
        }
        super().__init__(store, entry.options.wait_seconds)

    def _call(self, method: str, path: str, **request: Any) -> JsonObject:
        return self._api.call(method, f"{self._name}/{path}", **request)

    def _rows(self, path: str, key: str, **request: Any) -> Iterator[JsonObject]:
        return self._api.rows(f"{self._name}/{path}", key, **request)

    def items(self, hint: Hint) -> Iterator[Found]:
        which = "the entry's engines" if self._options.engines else "the agent engines"
        yield self.limit("vendor-scope", f"Only {which} in {self._options.location} were searched.")
        yield self.limit(
            "unlisted-history",
            "Vertex AI cannot list the revisions of memories that were deleted earlier, which stay "
            "until they expire (by default after 365 days), nor profiles that outlive them.",
        )
        by_scope: dict[str, list[str]] = defaultdict(list)
        memories = list(self._rows("memories", "memories"))
        for row in memories:
            by_scope[json.dumps(row.get("scope"), sort_keys=True)].append(_path("memories", row))
        for items in side_by_side(lambda row: list(self._with_revisions(row)), memories):
            yield from items
        yield from listed_items(
            (self._profiles, scope, *paths) for scope, paths in by_scope.items()
        )
        if "/reasoningEngines/" in self._name:
            yield from side_by_side(self._session, self._rows("sessions", "sessions"))

    def _memory_now(self, path: str) -> Iterable[Item]:
        row = self._call("GET", path)
        return [self._memory(row)] if row else []

    def _memory(self, row: JsonObject) -> Item:
        path = _path("memories", row)
        return Item(
            "memory",
            path,
            (self._memory_now, path),
            editable=pick(row, "fact", "displayName", "description", "metadata"),
            fixed=pick(row, "scope", "structuredContent", "context"),
            gist="fact",
            owners=_owners(row.get("scope") or {}),
            modified=epoch(row.get("updateTime") or row.get("createTime")),
        )

    def _with_revisions(self, row: JsonObject) -> Iterator[Item]:
        yield (memory := self._memory(row))
        yield from self._revisions(memory.path, memory.owners, memory.modified)

    def _revisions(
        self, memory: str, owners: tuple[str, ...], modified: float | None
    ) -> Iterator[Item]:
        """Read again after the memory has gone, since they may outlive it."""
        reason = "Vertex AI keeps each version of a memory as a revision, and no call deletes one."
        for row in self._rows(f"{memory}/revisions", "memoryRevisions", absent=(404,)):
            end = f"on {row['expireTime'][:10]}" if row.get("expireTime") else "at no set time"
            step = f"Ask Google to erase them, or delete the agent engine. They expire {end}."
            fields = pick(row, "fact", "extractedMemories", "structuredData", "context", "labels")
            if any(fields.values()):
                yield Item(
                    "revision",
                    f"{memory}/{_path('revisions', row)}",
                    (self._revisions, memory, owners, modified),
                    fixed=fields,
                    owners=owners,
                    modified=modified,
                    inside=(memory,),
                    kept=self.problem("retained-in-history", "revisions", reason, step),
                )

    def _profiles(self, scope: str, *memories: str) -> Iterator[Item]:
        body = {"scope": json.loads(scope)}
        reply = self._call("POST", "memories:retrieveProfiles", body=body, absent=(400, 404))
        reason = "Vertex AI builds a profile from a scope's memories, and no call deletes one."
        step = "Purge again once it has been rebuilt, or ask Google to erase it."
        if profiles := reply.get("profiles"):
            yield Item(
                "profile",
                f"{memories[0]}/profiles",
                (self._profiles, scope, *memories),
                fixed={"profiles": profiles},
                owners=_owners(body["scope"]),
                inside=memories,
                kept=self.problem("retained", "profiles", reason, step),
            )

    def _session_now(self, path: str) -> Iterable[Item]:
        row = self._call("GET", path)
        return [self._session(row)] if row else []

    def _session(self, row: JsonObject) -> Item:
        path = _path("sessions", row)
        events = self._rows(f"{path}/events", "sessionEvents", absent=(404,))
        return Item(
            "session",
            path,
            (self._session_now, path),
            kind="transcript",
            editable=pick(row, "displayName"),
            fixed=numbered("event", events) | pick(row, "sessionState", "labels"),
            owners=(row.get("userId", ""),),
            modified=epoch(row.get("updateTime") or row.get("createTime")),
        )

    def delete(self, batch: Sequence[Item]) -> Sequence[str | None]:
        operation = self._call("DELETE", batch[0].path)
        is_finished = operation.get("done") and "error" not in operation
        return [None if is_finished else operation.get("name")]

    def edit(self, item: Item, fields: dict[str, Any]) -> None:
        self._call("PATCH", item.path, params={"updateMask": ",".join(fields)}, body=fields)

    def progress(self, task: str) -> Progress:
        operation = self._api.call("GET", task)
        if operation and not operation.get("done"):
            return "running"
        return "failed" if "error" in operation else "done"  # without it, the next read decides

    def close(self) -> None:
        self._api.http.close()


def _path(collection: str, row: JsonObject) -> str:
    return f"{collection}/{row['name'].rpartition('/')[2]}"


def _owners(scope: JsonObject) -> tuple[str, ...]:
    """An application chooses the keys of its scopes, so any value may be the user's id."""
    return own_identifiers(scope) or tuple(scope.values())


def _days(duration: str | None) -> float | None:
    return float(duration.removesuffix("s")) / 86_400 if duration else None
