"""OpenAI: all that the key's project stores, as far as it can be listed or the user has its id."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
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
    Resources,
    SectionedSource,
    SectionOptions,
    Source,
    StoreConfig,
    container_account,
    epoch,
    listed_items,
    nested_values,
    numbered,
    own_identifiers,
    pick,
    side_by_side,
    unless_closed,
)

_BY_LAST_ID = Paging("after", "last_id", size_parameter="limit", more_field="has_more")
_BY_TOKEN = Paging("page", "next", size_parameter="limit", more_field="has_more")
_AGENTS = ("agents/", {"OpenAI-Beta": "agents=v1"})
_PREFIXES_AND_HEADERS = {
    "vector_stores": ("", {"OpenAI-Beta": "assistants=v2"}),
    "memory_stores": _AGENTS,
    "sessions": _AGENTS,
    "completions": ("chat/", {}),
}
_UNLISTED_ID = re.compile(r"(conv|resp)_[\w-]+")
_OLDEST_FIRST = {"order": "asc"}
_NO_NAME = "[erased]"


@dataclass(kw_only=True)
class OpenAiOptions(SectionOptions):
    sections = ("files", "memory_stores", "sessions", "completions")

    api_key_env: str = "OPENAI_API_KEY"
    conversations: list[str] = field(default_factory=list)  # or responses, to search for mentions

    def __post_init__(self) -> None:
        super().__post_init__()
        if not all(map(_UNLISTED_ID.fullmatch, self.conversations)):
            raise ValueError("`conversations` takes ids that begin with conv_ or resp_")


class OpenAi(AccountScanner):
    title = "OpenAI files, memory stores and conversations"
    evidence = "stand-in"
    options = OpenAiOptions

    def stores(self, env: Env, entry: StoreConfig) -> Iterable[Source]:
        return [Project(entry)]


class Project(SectionedSource):
    """An item's path is also its route. A container goes last, since it says whose the rest is."""

    vendor = "OpenAI"
    order = (
        *("file", "attachment", "note", "message", "response", "completion", "session"),
        *("conversation", "vector store", "memory store"),
    )
    cascading = ("file",)

    def __init__(self, entry: StoreConfig) -> None:
        super().__init__(entry, "https://api.openai.com")
        self._options: OpenAiOptions = entry.options
        self._attached: dict[str, list[JsonObject]] = defaultdict(list)  # by file
        self._labels: dict[str, tuple[str, ...]] = {}  # by vector store

    def api(self, name: str) -> Resources:
        prefix, headers = _PREFIXES_AND_HEADERS.get(name.partition("/")[0], ("", {}))
        paging = _BY_TOKEN if name == "memory_stores" else _BY_LAST_ID
        return Resources(self._http, paging, prefix, headers)

    def _inner_rows(self, name: str) -> Iterator[JsonObject]:
        """None once their parent has gone."""
        return self.rows(name, params=_OLDEST_FIRST, absent=(404,))

    def accounts(self) -> Iterator[Account]:
        for section, name in (("files", "vector_stores"), ("memory_stores", "memory_stores")):
            if section not in self._skip:
                with unless_closed():
                    yield from map(container_account, self.rows(name))

    def items(self, hint: Hint) -> Iterator[Found]:
        self.store.controls = {"expiry_days": None}
        yield self.limit(
            "vendor-scope",
            "Only the key's project was searched, without ChatKit and Assistants threads, "
            "history stores' labels, containers, evals, sessions' artifacts and what a fine-tuned "
            "model has learnt.",
        )
        yield from self.sections(
            files=self._files,
            memory_stores=self._memory_stores,
            sessions=partial(self._all_transcripts, "sessions"),
            completions=partial(self._all_transcripts, "completions"),
        )
        yield from self._by_id(hint)

    # Files and vector stores

    def _files(self) -> Iterator[Item]:
        stores = list(self.rows("vector_stores"))
        self._labels = {row["id"]: container_account(row).identifiers for row in stores}
        self._attached.clear()
        paths = [f"vector_stores/{store}/files" for store in self._labels]
        for rows in side_by_side(lambda path: list(self._inner_rows(path)), paths):
            for row in rows:
                self._attached[row["id"]].append(row)
        files = {row["id"]: row for row in self.rows("files")}
        # A vector store can have the text of a file that is no longer listed.
        yield from listed_items((self._file, file) for file in files | self._attached)
        for row in stores:
            yield from self._container("vector store", f"vector_stores/{row['id']}", row)

    def _file(self, file: str) -> Iterator[Item]:
        """It is a user's if a vector store labels it so, or if only their stores have it."""
        path, listing = f"files/{file}", (self._file, file)
        places = [f"vector_stores/{row['vector_store_id']}/{path}" for row in self._attached[file]]
        attached = {place: row for place in places if (row := self.call("GET", place))}
        if not ((details := self.call("GET", path)) or attached):
            return
        stores = [row["vector_store_id"] for row in attached.values()]
        users = [{store, *self._labels[store]} for store in stores]
        common = sorted(set.intersection(*users)) if users else []
        labels = {own_identifiers(row.get("attributes")) for row in attached.values()}
        owners = (file, *common, *(labels.pop() if len(labels) == 1 else ()))
        modified = epoch(details.get("created_at"))
        for place, row in attached.items():
            if row.get("attributes"):
                yield Item(
                    "attachment",
                    place,
                    listing,
                    editable=pick(row, "attributes"),
                    owners=(*owners, row["vector_store_id"], *own_identifiers(row["attributes"])),
                    modified=modified,
                    inside=(path, f"vector_stores/{row['vector_store_id']}"),
                )
        yield Item(
            "file",
            path,
            listing,
            tuple(attached),
            fixed={"content": self._content(path, details, attached), **pick(details, "filename")},
            file_name="" if attached else details.get("filename", ""),
            owners=owners,
            modified=modified,
            contents=listing,
            known_by=tuple(f"vector_stores/{store}" for store in stores if common),
        )

    def _content(self, path: str, details: JsonObject, places: Iterable[str]) -> str | bytes | None:
        """Files of most purposes cannot be downloaded, but a vector store shows their text."""
        for place in places:
            parsed = self.call("GET", f"{place}/content", absent=(400, 404))
            if (texts := list(nested_values(parsed, "text"))) and not parsed.get("has_more"):
                return "\n".join(filter(None, texts))
        return self.download(path, details.get("bytes") or 0, absent=(400, 404))

    # Memory stores

    def _memory_stores(self) -> Iterator[Item]:
        for row in self.rows("memory_stores"):
            path = f"memory_stores/{row['id']}"
            notes = self.rows(f"{path}/notes", absent=(404,))
            yield from listed_items((self._note, path, note["id"]) for note in notes)
            yield from self._container("memory store", path, row)

    def _note(self, store: str, note: str) -> Iterator[Item]:
        if row := self.call("GET", path := f"{store}/notes/{note}"):
            yield Item(
                "note",
                path,
                (self._note, store, note),
                (str(row["revision"]),),
                editable=pick(row, "content"),
                fixed=pick(row, "path"),
                gist="content",
                title=PurePosixPath(row["path"]).stem,
                file_name=row["path"],
                owners=(store.rpartition("/")[2],),
                modified=epoch(row.get("updated_at")),
                inside=(store,),
            )

    def _container(self, type_: str, path: str, row: JsonObject | None = None) -> Iterator[Item]:
        row = row or self.call("GET", path)
        labels = pick(row, "name", "metadata")
        is_wiped = type_ == "memory store" and labels["name"] == _NO_NAME and not labels["metadata"]
        if row and not is_wiped:
            owners = (row["id"], *own_identifiers(row.get("metadata")))
            yield Item(type_, path, (self._container, type_, path), editable=labels, owners=owners)

    # Conversations, responses, stored completions and agent sessions

    def _by_id(self, hint: Hint) -> Iterator[Found]:
        given = {*self._options.conversations, *filter(_UNLISTED_ID.fullmatch, hint.owners)}
        listings = [
            (self._conversation, f"conversations/{each}")
            if each.startswith("conv_")
            else (self._transcript, f"responses/{each}")
            for each in sorted(given)
        ]
        found = set()
        for item in listed_items(listings):
            found.add(item.listing)
            yield item
        yield self.limit(
            "unlisted",
            "OpenAI cannot list conversations and stored responses, so only those given by id were "
            f"searched ({len(given)}). A conversation that was deleted before its items keeps them "
            "where no call finds them.",
        )
        if absent := len(given) - len(found):
            reason = f"OpenAI now has nothing under {absent} of those ids: erased, or mistyped."
            yield self.limit("unknown-ids", reason)

    def _conversation(self, path: str) -> Iterator[Item]:
        listing, row = (self._conversation, path), self.call("GET", path)
        owners = (path.rpartition("/")[2], *own_identifiers(row.get("metadata")))
        for group in _inseparable(self._inner_rows(f"{path}/items")):
            paths = tuple(f"{path}/items/{each['id']}" for each in group)
            yield Item(
                "message",
                paths[0],
                listing,
                paths[1:],
                kind="transcript",
                fixed=numbered("item", group),
                owners=owners,
                inside=(path,),
            )
        if row:
            labels = pick(row, "metadata")
            yield Item("conversation", path, listing, (), "transcript", labels, owners=owners)

    def _all_transcripts(self, collection: str) -> Iterator[Item]:
        paths = (f"{collection}/{row['id']}" for row in self.rows(collection))
        return listed_items((self._transcript, path) for path in paths)

    def _transcript(self, path: str) -> Iterator[Item]:
        """A response, a completion or a session: each goes only as a whole."""
        if not (row := self.call("GET", path)):
            return
        type_ = path.partition("/")[0].removesuffix("s")
        turns = {"response": "input_items", "completion": "messages", "session": "items"}[type_]
        listings = [f"{path}/{turns}"]
        if type_ == "session":
            subagents = self._inner_rows(f"{path}/subagents")
            listings += [f"{path}/subagents/{each['id']}/items" for each in subagents]
        fixed = numbered("item", (item for name in listings for item in self._inner_rows(name)))
        fixed |= pick(row, "instructions", "output", "choices", "outcome")
        labels = pick(row, "metadata")
        if type_ == "response":  # it has no call for edits
            fixed, labels = fixed | labels, {}
        yield Item(
            type_,
            path,
            (self._transcript, path),
            kind="transcript",
            editable=labels,
            fixed=fixed,
            owners=(row["id"], row.get("user", ""), *own_identifiers(row.get("metadata"))),
            modified=epoch(
                row.get("last_active_at") or row.get("created_at") or row.get("created")
            ),
        )

    def delete(self, batch: Sequence[Item]) -> Sequence[None]:
        (item,) = batch
        if item.type == "memory store":  # no call deletes one
            self.call("POST", item.path, body={"name": _NO_NAME, "metadata": {}})
        elif item.type == "note":
            self.call("DELETE", item.path, params={"expected_revision": item.ids[0]})
        else:
            # Also a file's places in vector stores, or the rest of a message's group.
            for path in (item.path, *item.ids):
                self.call("DELETE", path)
        return [None]

    def edit(self, item: Item, fields: dict[str, Any]) -> None:
        if item.type == "note":
            fields = fields | {"expected_revision": int(item.ids[0])}
        self.call("POST", item.path, body=fields)


def _inseparable(items: Iterable[JsonObject]) -> list[list[JsonObject]]:
    """A tool call with its output, and reasoning with what follows. One alone ends the chat."""
    groups: dict[str, list[JsonObject]] = defaultdict(list)
    reasoning: list[JsonObject] = []
    for item in items:
        if item.get("type") == "reasoning":
            reasoning.append(item)
        else:
            groups[item.get("call_id") or item["id"]] += [*reasoning, item]
            reasoning = []
    return [*groups.values(), *([reasoning] if reasoning else [])]
