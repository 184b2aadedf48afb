"""One memory resource: its events, and the records extracted from them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar

from memcat.plugin import (
    Account,
    Hint,
    Item,
    JsonObject,
    Limit,
    Problem,
    SourceError,
    StoreConfig,
    VendorSource,
    account_store,
    epoch,
    latest,
    listed_items,
    nested_values,
    side_by_side,
)

from .namespaces import Namespaces
from .region import Region, is_absent

_NAMESPACE = re.compile(r"[\w/][\w/:-]*", re.ASCII)


class Memory(VendorSource):
    vendor = "AgentCore"
    order = ("event", "record")  # records are extracted from events
    batch_sizes: ClassVar = {"record": 100}

    def __init__(self, entry: StoreConfig, region: Region, memory_id: str) -> None:
        location = f"agentcore://{region.name}/{memory_id}"
        store = account_store(entry, location, ["memory", "transcript"])
        super().__init__(store, entry.options.wait_seconds)
        self._region, self._id = region, memory_id
        self._extra_roots: list[str] = entry.options.namespaces
        self._namespaces = Namespaces((), ())

    @cached_property
    def _details(self) -> JsonObject:
        return dict(self._region.call("get_memory", memoryId=self._id)["memory"])

    @cached_property
    def _actors(self) -> list[str]:
        rows = self._region.rows("list_actors", "actorSummaries", memoryId=self._id)
        return [row["actorId"] for row in rows]

    def measure(self) -> Iterable[Problem]:
        details = self._details
        self.store.controls = {
            "name": details.get("name"),
            "region": self._region.name,
            "encryption_key": details.get("encryptionKeyArn") or "AWS-owned",
            "expiry_days": details.get("eventExpiryDuration"),
            "expiry_kinds": ["transcript"],
            "record_expiry_days": {
                strategy.get("name"): strategy.get("recordExpiryDurationDays")
                for strategy in details.get("strategies", ())
            },
            "copies_to": self._copies(),
        }
        return super().measure()

    def accounts(self) -> Iterable[Account]:
        return [Account(actor, name=actor) for actor in self._actors]

    def items(self, hint: Hint) -> Iterator[Item | Problem | Limit]:
        templates = [
            template
            for key in ("namespaceTemplates", "namespaces")
            for template in chain.from_iterable(nested_values(self._details.get("strategies"), key))
        ]
        self._namespaces = Namespaces(templates, [*self._actors, *hint.owners])
        sessions = chain.from_iterable(side_by_side(self._sessions, self._actors))
        yield from listed_items((self._events, *session) for session in sessions)
        seen = set()
        for item in listed_items((self._records, root) for root in self._roots(hint)):
            if item.path not in seen:
                seen.add(item.path)
                yield item
        yield from self._limits()

    def _roots(self, hint: Hint) -> list[str]:
        roots = [*self._namespaces.roots(), *self._extra_roots]
        strategies = list(nested_values(self._details.get("strategies"), "strategyId"))
        fillings = {"{actorId}": [*self._actors, *hint.owners], "{memoryStrategyId}": strategies}
        for template in self._namespaces.unrooted():
            head, slash, _ = template.partition("/")
            heads = [head + slash]
            for variable, values in fillings.items():
                if variable in head:
                    heads = [each.replace(variable, value) for each in heads for value in values]
            roots += filter(_NAMESPACE.fullmatch, heads)
        return list(dict.fromkeys(roots))

    def _limits(self) -> Iterator[Limit]:
        yield self.limit(
            "vendor-scope",
            f"Only region {self._region.name} was searched. AgentCore has no call that deletes an "
            "actor's or a session's id, and may still extract records from recent events.",
        )
        if self._namespaces.unrooted():
            reason = "A namespace template begins with a variable, so only the namespaces of "
            yield self.limit("unlisted", reason + "known actors and strategies could be listed.")
        for target in self._copies():
            yield self.limit("vendor-copy", f"AgentCore also copies this memory to {target}.")

    def _copies(self) -> list[str]:
        buckets = nested_values(self._details, "payloadDeliveryBucketName")
        return [
            *nested_values(self._details, "dataStreamArn"),
            *(f"s3://{name}" for name in buckets),
        ]

    def _sessions(self, actor: str) -> list[tuple[str, str]]:
        rows = self._region.rows(
            "list_sessions", "sessionSummaries", True, memoryId=self._id, actorId=actor
        )
        return [(actor, row["sessionId"]) for row in rows]

    def _events(self, actor: str, session: str) -> Iterator[Item]:
        request = {"memoryId": self._id, "actorId": actor, "sessionId": session}
        for row in self._region.rows(
            "list_events", "events", True, includePayloads=True, **request
        ):
            fixed = {
                f"payload.{number}": part.get("conversational", {}).get("content", {}).get("text")
                or part
                for number, part in enumerate(row.get("payload", ()))
            }
            yield Item(
                "event",
                f"actors/{actor}/sessions/{session}/events/{row['eventId']}",
                (self._events, actor, session),
                (actor, session, row["eventId"]),
                "transcript",
                fixed={
                    **fixed,
                    "metadata": _plain(row.get("metadata", {})),
                    "branch": row.get("branch", {}).get("name"),
                    "session": None if self.is_person([actor]) else session,
                },
                owners=(actor,),
                modified=epoch(row.get("eventTimestamp")),
            )

    def _records(self, root: str) -> Iterator[Item]:
        request = {"memoryId": self._id, "namespacePath": root}
        for row in self._region.rows(
            "list_memory_records", "memoryRecordSummaries", False, **request
        ):
            namespaces = row.get("namespaces", [])
            owners = tuple(chain.from_iterable(map(self._namespaces.owners, namespaces)))
            yield Item(
                "record",
                f"records/{row['memoryRecordId']}",
                (self._records, root),
                (row["memoryRecordId"], *namespaces),
                editable={
                    "text": row.get("content", {}).get("text"),
                    "metadata": _plain(row.get("metadata", {})),
                },
                fixed={"namespace": None if self.is_person(owners) else " ".join(namespaces)},
                gist="text",
                owners=owners,
                modified=latest(epoch(row.get(key)) for key in ("createdAt", "timestamp")),
            )

    def delete(self, batch: Sequence[Item]) -> Sequence[SourceError | None]:
        if batch[0].type == "record":
            keys = ("memoryRecordId", "namespace")
            records = [dict(zip(keys, item.ids, strict=False)) for item in batch]
            return self._in_batch("batch_delete_memory_records", records)
        actor, session, event = batch[0].ids
        try:
            self._region.call(
                "delete_event", memoryId=self._id, actorId=actor, sessionId=session, eventId=event
            )
        except SourceError as error:
            if not is_absent(error):
                raise
        return [None]

    def edit(self, item: Item, fields: dict[str, Any]) -> None:
        record_id, *namespaces = item.ids
        record: JsonObject = {
            "memoryRecordId": record_id,
            # Its own time, so that an edit does not restart its retention.
            "timestamp": datetime.fromtimestamp(item.modified or 0, UTC),
            "sourceNamespaces": namespaces,
        }
        if "text" in fields:
            record["content"] = {"text": fields["text"]}
        if "metadata" in fields:
            old = item.editable["metadata"]
            record["metadata"] = {
                key: _typed(old[key] if str(old.get(key)) == value else value)
                for key, value in fields["metadata"].items()
            }
        if error := self._in_batch("batch_update_memory_records", [record])[0]:
            raise error

    def _in_batch(self, operation: str, records: list[JsonObject]) -> list[SourceError | None]:
        """HTTP 200 says nothing about each record."""
        reply = self._region.call(operation, memoryId=self._id, records=records)
        failures = {
            row["memoryRecordId"]: SourceError(
                "rejected",
                f"AgentCore did not change the record (error {row.get('errorCode')}).",
                "Check that the key may change this namespace, then run again.",
                retryable=True,
            )
            for row in reply.get("failedRecords", ())
            if row.get("errorCode") != 404
        }
        return [failures.get(record["memoryRecordId"]) for record in records]


def _plain(metadata: dict[str, JsonObject]) -> JsonObject:
    return {key: next(iter(typed.values()), None) for key, typed in metadata.items()}


def _typed(value: Any) -> JsonObject:
    names = {str: "stringValue", list: "stringListValue", datetime: "dateTimeValue"}
    return {names.get(type(value), "numberValue"): value}
