"""Databricks agent memory: a store for each memory store and session store of a workspace."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from memcat.plugin import (
    Account,
    AccountScanner,
    ApiOptions,
    Env,
    Hint,
    Item,
    JsonObject,
    Kind,
    Limit,
    Paging,
    Problem,
    Resources,
    Source,
    SourceError,
    StoreConfig,
    Unavailable,
    VendorSource,
    account_store,
    api_client,
    epoch,
    latest,
    listed_items,
    nested_values,
    numbered,
    own_identifiers,
    pick,
    side_by_side,
)

_BY_CREATION = {"order_by": "create_time asc"}  # the default order can skip active sessions


@dataclass(kw_only=True)
class DatabricksOptions(ApiOptions):
    api_key_env: str = "DATABRICKS_TOKEN"
    actors: list[str] = field(default_factory=list)  # further actor ids to search for mentions


class Databricks(AccountScanner):
    title = "Databricks agent memory"
    evidence = "stand-in"
    options = DatabricksOptions

    def stores(self, env: Env, entry: StoreConfig) -> Iterable[Source]:
        workspace = Workspace(entry)
        memory_stores = list(workspace.api.rows("memory-stores", "managed_memory_stores"))
        yield from (MemoryStore(entry, workspace, row) for row in memory_stores)
        try:
            workspace.session_stores = list(workspace.api.rows("session-stores", "session_stores"))
        except SourceError as error:
            yield Unavailable(entry, error, "/session-stores")
        yield from (SessionStore(entry, workspace, row) for row in workspace.session_stores)


class Workspace:
    def __init__(self, entry: StoreConfig) -> None:
        host = entry.options.endpoint_url or entry.variables.get("DATABRICKS_HOST", "").strip()
        if not host:
            step = "Set `endpoint_url` in the policy file, or DATABRICKS_HOST."
            raise SourceError("misconfigured", "No Databricks workspace is named.", step)
        address = host if "://" in host else f"https://{host}"
        http = api_client(entry, "Databricks", address, "Bearer")
        self.api = Resources(http, Paging("page_token", "next_page_token"), "api/2.0/agents/")
        self.session_stores: list[JsonObject] = []

    def sessions(self, store: str, **params: str) -> Iterator[JsonObject]:
        return self.api.rows(f"{store}/sessions", "sessions", params=params | _BY_CREATION)

    @cached_property
    def accounts(self) -> list[Account]:
        """Nothing lists actors, but sessions name them, and their labels may hold an address."""
        labels: dict[str, set[str]] = defaultdict(set)
        for store in self.session_stores:
            try:
                for row in self.sessions(store["name"]):
                    labels[row["actor_id"]].update(own_identifiers(row.get("metadata")))
            except SourceError:
                continue  # that store reports its own failure; the others can still be searched
        return [
            # With several addresses, they are more likely those of people that the actor served.
            Account(actor, tuple(sorted(own)) if _one_address(own) else (), actor)
            for actor, own in labels.items()
        ]


class WorkspaceStore(VendorSource):
    vendor = "Databricks"
    kind: Kind

    def __init__(self, entry: StoreConfig, workspace: Workspace, row: JsonObject) -> None:
        self._workspace, self._api, self._name = workspace, workspace.api, row["name"]
        store = account_store(entry, f"{workspace.api.http.address}/{self._name}", [self.kind])
        store.controls = {"expiry_days": None}
        store.controls |= {
            key: row[key] for key in ("display_name", "storage_backend") if key in row
        }
        super().__init__(store, entry.options.wait_seconds)

    def accounts(self) -> Iterable[Account]:
        return self._workspace.accounts

    def close(self) -> None:
        self._api.http.close()


class MemoryStore(WorkspaceStore):
    kind = "memory"
    order = ("entry",)

    def __init__(self, entry: StoreConfig, workspace: Workspace, row: JsonObject) -> None:
        super().__init__(entry, workspace, row)
        self._more_actors: list[str] = entry.options.actors
        self._visible: set[str] = set()  # the plan decides about these

    def measure(self) -> Iterable[Problem]:
        problems = super().measure()
        self.store.controls["versioning"] = any(True for _ in self._change_rows())
        self.store.items = self.store.bytes = None  # only the known actors were counted
        return problems

    def items(self, hint: Hint) -> Iterator[Item | Problem | Limit]:
        yield self.limit(
            "unlisted",
            "Databricks cannot list a memory store's actors. Only those given, in sessions or in "
            "its history were searched, and neither Unity Catalog memory stores nor Lakebase.",
        )
        actors = [*(account.id for account in self.accounts()), *self._more_actors]
        for item in side_by_side(self._change, self._change_rows()):
            actors += item.owners
            yield item
        actors += sorted(filter(str.strip, hint.owners))
        for item in listed_items((self._entries, actor) for actor in dict.fromkeys(actors)):
            self._visible.add(item.path)
            yield item

    def _entries(self, actor: str) -> Iterator[Item]:
        params = {"actor_id": actor, "view": "MANAGED_MEMORY_ENTRY_VIEW_FULL"}
        for row in self._entry_rows(params):
            yield Item(
                "entry",
                row["name"],
                (self._entries, actor),
                (row.get("path", ""),),
                editable=pick(row, "content", "description"),
                fixed=pick(row, "path"),
                owners=(row.get("actor_id", actor),),
                modified=epoch(row.get("update_time") or row.get("create_time")),
            )

    def _entry_rows(self, params: JsonObject) -> Iterator[JsonObject]:
        return self._api.rows(f"{self._name}/entries", "managed_memory_entries", params=params)

    def _change_rows(self) -> Iterator[JsonObject]:
        """None in a store without history."""
        return self._api.rows(f"{self._name}/changes", "memory_changes", absent=(400, 404, 501))

    def _change(self, row: JsonObject) -> Item:
        change = row | (self._api.call("GET", row["name"]) if "name" in row else {})
        reason = "Databricks keeps every version of an entry until the whole store is deleted."
        step = "Copy the other entries to a new memory store, then delete this one."
        return Item(
            "change",
            row.get("name") or f"{self._name}/changes",
            (self._change_rows,),
            fixed={"entries": change.get("entries") or change},
            owners=tuple(nested_values(change, "actor_id")),
            modified=epoch(change.get("create_time")),
            kept=self.problem("retained-in-history", f"{self._name}/changes", reason, step),
            permanent=True,
        )

    def delete(self, batch: Sequence[Item]) -> Sequence[None]:
        (item,) = batch
        self._api.call("DELETE", item.path)
        if self.is_person(item.owners):
            self._delete_hidden(item)
        return [None]

    def _delete_hidden(self, item: Item) -> None:
        """A listing may show only the newest entry of a path, so older ones surface one by one."""
        (path,), done = item.ids, {item.path}
        params = {"actor_id": item.owners[0], "path_prefix": path}
        while older := [
            row["name"]
            for row in self._entry_rows(params)
            if row.get("path") == path and row["name"] not in done
            if row["name"] not in self._visible
        ]:
            for name in older:
                self._api.call("DELETE", name)
            done.update(older)

    def edit(self, item: Item, fields: dict[str, Any]) -> None:
        body = {"actor_id": item.owners[0], "path": item.ids[0], **fields}
        self._api.call("PATCH", item.path, params={"update_mask": ",".join(fields)}, body=body)


class SessionStore(WorkspaceStore):
    kind = "transcript"
    order = ("session",)

    def items(self, hint: Hint) -> Iterator[Item | Problem | Limit]:
        by_actor: dict[str, list[JsonObject]] = defaultdict(list)
        for row in self._workspace.sessions(self._name):
            by_actor[row["actor_id"]].append(row)
        for items in side_by_side(self._with_items, by_actor.values()):
            yield from items

    def _sessions(self, actor: str) -> list[Item]:
        wanted = f"actor_id = {json.dumps(actor, ensure_ascii=False)}"
        return self._with_items(list(self._workspace.sessions(self._name, filter=wanted)))

    def _with_items(self, rows: list[JsonObject]) -> list[Item]:
        """One actor's sessions. Deleting one takes all that descend from it."""
        parents = {row["name"]: row.get("parent_session_id") for row in rows}
        items = {row["name"]: self._session(row) for row in rows}
        for name, item in items.items():
            while (parent := parents.get(name)) and (
                name := f"{self._name}/sessions/{parent}"
            ) not in item.inside:
                item.inside += (name,)
                if above := items.get(name):
                    above.modified = latest([above.modified, item.modified])
        return sorted(items.values(), key=lambda item: -len(item.inside))

    def _session(self, row: JsonObject) -> Item:
        parts = self._api.rows(
            f"{row['name']}/items", "session_items", params=_BY_CREATION, absent=(404,)
        )
        fixed = numbered("item", (part.get("data") for part in parts))
        listing = (self._sessions, row["actor_id"])
        return Item(
            "session",
            row["name"],
            listing,
            kind="transcript",
            editable=pick(row, "metadata"),
            fixed=fixed | pick(row, "session_id"),
            owners=(row["actor_id"],),
            modified=epoch(row.get("last_activity_time") or row.get("create_time")),
            contents=listing,
        )

    def delete(self, batch: Sequence[Item]) -> Sequence[None]:
        self._api.call("DELETE", batch[0].path)
        return [None]

    def edit(self, item: Item, fields: dict[str, Any]) -> None:
        body = {"actor_id": item.owners[0], **fields}
        self._api.call("PATCH", item.path, params={"update_mask": "metadata"}, body=body)


def _one_address(identifiers: set[str]) -> bool:
    return len({identifier.casefold() for identifier in identifiers if "@" in identifier}) <= 1
