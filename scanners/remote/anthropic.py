"""Anthropic: the memory stores, sessions and files of the workspace that the key belongs to."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from memcat.plugin import (
    Account,
    AccountScanner,
    Env,
    Found,
    Hint,
    Item,
    JsonObject,
    Paging,
    Record,
    Resources,
    SectionedSource,
    SectionOptions,
    Source,
    StoreConfig,
    container_account,
    epoch,
    listed_items,
    merge_patch,
    nested_values,
    numbered,
    own_identifiers,
    pick,
    side_by_side,
    unless_closed,
)

_PAGING = Paging("page", "next_page", size_parameter="limit")
_BETAS = {
    "memory_stores": "agent-memory-2026-07-22",
    "sessions": "managed-agents-2026-04-01",
    "files": "managed-agents-2026-04-01",  # for listing a session's files
    "dreams": "managed-agents-2026-04-01,dreaming-2026-04-21",
}
_ARCHIVED_TOO = {"include_archived": True}
_WITH_TEXT = {"view": "full", "limit": 20}


@dataclass(kw_only=True)
class AnthropicOptions(SectionOptions):
    sections = ("memory_stores", "sessions", "files")

    api_key_env: str = "ANTHROPIC_API_KEY"


class Anthropic(AccountScanner):
    title = "Anthropic memory stores, sessions and files"
    evidence = "stand-in"
    options = AnthropicOptions

    def stores(self, env: Env, entry: StoreConfig) -> Iterable[Source]:
        return [Workspace(entry)]


class Workspace(SectionedSource):
    """An item's path is also its route. Deleting a version means redacting it."""

    vendor = "Anthropic"
    order = ("file", "session", "version", "memory", "memory store")
    cascading = ("memory", "memory store")

    def __init__(self, entry: StoreConfig) -> None:
        super().__init__(entry, "https://api.anthropic.com")
        self._stores: dict[str, JsonObject] = {}
        self._running: set[str] = set()

    def api(self, name: str) -> Resources:
        beta = _BETAS[name.partition("/")[0]]
        headers = {"anthropic-version": "2023-06-01", "anthropic-beta": beta}
        return Resources(self._http, _PAGING, headers=headers)

    def accounts(self) -> Iterable[Account]:
        with unless_closed():
            if "memory_stores" not in self._skip:
                self._list_stores()
        return map(container_account, self._stores.values())

    def _list_stores(self) -> None:
        self._stores = self._stores or {
            row["id"]: row for row in self.rows("memory_stores", params=_ARCHIVED_TOO)
        }

    @cached_property
    def _dreams(self) -> list[JsonObject] | None:
        """None if they cannot be listed, as where the workspace is not in that preview."""
        with unless_closed():
            return list(self.rows("dreams", params=_ARCHIVED_TOO))
        return None

    def _lineage(self, store: str) -> list[str]:
        """A store, and those that dreams copied it from, back to one that has a user's labels."""
        lineage = [store]
        for each in lineage:
            if own_identifiers(self._stores.get(each, {}).get("metadata")):
                continue
            for dream in self._dreams or ():
                if each in _stores_in(dream.get("outputs")):
                    lineage += [s for s in _stores_in(dream.get("inputs")) if s not in lineage]
        return lineage

    def items(self, hint: Hint) -> Iterator[Found]:
        self.store.controls = {"expiry_days": None, "versioning": "versions of each memory"}
        yield self.limit(
            "vendor-scope",
            "Only the key's workspace was searched, without its agents' definitions, the settings "
            "that a session began with, skills, message batches and self-hosted sandboxes.",
        )
        yield from self.sections(
            memory_stores=self._memory_stores,
            sessions=self._sessions,
            files=self._workspace_files,
        )

    def _memory_stores(self) -> Iterator[Found]:
        self._list_stores()
        if self._dreams is None:
            reason = "The key cannot list dreams, so a store that one made is not known as a copy."
            yield self.limit("unlisted", reason)
        yield from self._dream_instructions()
        # A copy goes before its original, which says whose it is.
        stores = sorted(self._stores, key=lambda store: -len(self._lineage(store)))
        yield from listed_items((self._memory_store, store) for store in stores)

    def _memory_store(self, store: str) -> Iterator[Item]:
        path, listing = f"memory_stores/{store}", (self._memory_store, store)
        if not (details := self.call("GET", path)):
            return
        lineage = self._lineage(store)
        is_archived = bool(details.get("archived_at"))  # it takes deletes, but no edits
        newest = set()  # cannot be redacted, so each goes with the change to its memory
        for row in self.rows(f"{path}/memories", params=_WITH_TEXT, absent=(404,)):
            newest.add(row.get("memory_version_id"))
            content = self._text_of(row)
            yield Item(
                "memory",
                f"{path}/memories/{row['id']}",
                listing,
                (path, row["id"], row["content_sha256"], row["memory_version_id"]),
                editable={} if is_archived else content,
                fixed=(content if is_archived else {}) | pick(row, "path"),
                title=PurePosixPath(row["path"]).stem,
                file_name=row["path"],
                owners=tuple(lineage),
                modified=epoch(row.get("updated_at")),
                inside=(path,),
                contents=listing,
            )
        for row in self._versions(path, _WITH_TEXT):
            if row["id"] not in newest:
                yield Item(
                    "version",
                    f"{path}/memory_versions/{row['id']}",
                    listing,
                    fixed=self._text_of(row) | pick(row, "path"),
                    file_name=row.get("path") or "",
                    owners=tuple(lineage),
                    modified=epoch(row.get("created_at")),
                    inside=(path, f"{path}/memories/{row['memory_id']}"),
                )
        labels = pick(details, "name", "description", "metadata")
        yield Item(
            "memory store",
            path,
            listing,
            editable={} if is_archived else labels,
            fixed=labels if is_archived else {},
            owners=tuple(lineage),
            known_by=_store_paths(lineage[1:]),
        )

    def _text_of(self, row: JsonObject) -> JsonObject:
        if row.get("content") is None and row.get("content_size_bytes"):
            raise self._http.malformed("GET memory_stores/{}/memories")
        return pick(row, "content")

    def _versions(self, store_path: str, params: JsonObject) -> Iterator[JsonObject]:
        rows = self.rows(f"{store_path}/memory_versions", params=params, absent=(404,))
        return (row for row in rows if not row.get("redacted_at"))

    def _dream_instructions(self) -> Iterator[Item]:
        reason = "Anthropic has no call that edits or deletes the instructions of a dream."
        kept = self.problem("retained", "dreams", reason, "Ask Anthropic support to erase them.")
        for row in self._dreams or ():
            if row.get("instructions"):
                listing, fixed = (self._dream_instructions,), pick(row, "instructions")
                path = f"dreams/{row['id']}"
                yield Item("dream", path, listing, fixed=fixed, kept=kept, permanent=True)

    def _sessions(self) -> Iterator[Item]:
        rows = self.rows("sessions", params=_ARCHIVED_TOO)
        for items in side_by_side(lambda row: list(self._session_items(row)), rows):
            yield from items

    def _session(self, path: str) -> Iterable[Item]:
        row = self.call("GET", path)
        return self._session_items(row) if row else ()

    def _session_items(self, row: JsonObject) -> Iterator[Item]:
        """A session without a user's labels belongs to the users of the stores that it mounts."""
        path = f"sessions/{row['id']}"
        listing, labels = (self._session, path), own_identifiers(row.get("metadata"))
        mounted = [] if labels else _stores_in(row.get("resources"))
        stores = [each for store in mounted for each in self._lineage(store)]
        owners, modified = (row["id"], *labels, *stores), epoch(row.get("updated_at"))
        for file in self.rows("files", params={"scope_id": row["id"]}):
            item = self._file(file)
            yield replace(item, listing=listing, owners=owners, modified=modified, inside=(path,))
        if row.get("status") == "running":
            self._running.add(path)
        yield Item(
            "session",
            path,
            listing,
            kind="transcript",
            editable=pick(row, "title", "metadata"),
            fixed=numbered("event", self._events(path)) | pick(row, "outcome_evaluations"),
            owners=owners,
            modified=modified,
            contents=listing,
            known_by=_store_paths(stores),
        )

    def _events(self, session: str) -> Iterator[JsonObject]:
        yield from self.rows(f"{session}/events", absent=(404,))
        for thread in self.rows(f"{session}/threads", absent=(404,)):
            if thread.get("parent_thread_id"):  # a subagent's
                yield from self.rows(f"{session}/threads/{thread['id']}/events", absent=(404,))

    def _workspace_files(self) -> Iterator[Item]:
        """A session's files were listed with it."""
        rows = self.rows("files")
        if "sessions" not in self._skip:
            rows = (row for row in rows if not row.get("scope"))
        return side_by_side(self._file, rows)

    def _file_now(self, path: str) -> Iterable[Item]:
        row = self.call("GET", path)
        return [self._file(row)] if row else []

    def _file(self, row: JsonObject) -> Item:
        path = f"files/{row['id']}"
        content = self.download(path, row["size_bytes"] if row.get("downloadable") else None)
        return Item(
            "file",
            path,
            (self._file_now, path),
            fixed={"content": content, "filename": row["filename"]},
            file_name=row["filename"],
            owners=(row["id"],),
            modified=epoch(row.get("created_at")),
        )

    def user_of(self, record: Record) -> str | None:
        return "a running session" if record.path in self._running else None

    def delete(self, batch: Sequence[Item]) -> Sequence[None]:
        (item,) = batch
        if item.type == "version":
            self.call("POST", f"{item.path}/redact")
        elif item.type == "memory":
            store, memory, digest, _ = item.ids
            self.call("DELETE", item.path, params={"expected_content_sha256": digest})
            # The delete adds a version of its own, which has the path.
            for row in list(self._versions(store, {"memory_id": memory})):
                self.call("POST", f"{store}/memory_versions/{row['id']}/redact")
        else:
            self.call("DELETE", item.path)
        return [None]

    def edit(self, item: Item, fields: dict[str, Any]) -> None:
        if item.type != "memory":
            self.call("POST", item.path, body=merge_patch(item, fields))
            return
        store, _, digest, replaced = item.ids
        unchanged = {"type": "content_sha256", "content_sha256": digest}
        self.call("POST", item.path, body=fields | {"precondition": unchanged})
        self.call("POST", f"{store}/memory_versions/{replaced}/redact")


def _stores_in(references: Any) -> list[str]:
    return list(nested_values(references, "memory_store_id"))


def _store_paths(stores: Iterable[str]) -> tuple[str, ...]:
    return tuple(f"memory_stores/{store}" for store in stores)
