"""One Redis server as a source."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from memcat.plugin import (
    Change,
    Env,
    Hint,
    Limit,
    Problem,
    Reach,
    Record,
    Result,
    Source,
    SourceError,
    StoreConfig,
    account_store,
    failure,
    from_json,
    is_wanted,
    owners_in,
    resembles_owned,
    rewrite,
    similar_ids,
)

from . import leftovers, streams, values
from .connection import Server, redis_errors
from .options import Options
from .persistence import Persistence
from .records import Key, Place, key_record, keys_in, names_in, records_of


class RedisServer(Source):
    def __init__(self, env: Env, entry: StoreConfig) -> None:
        self.env, self.server = env, Server(entry)
        self.options: Options = entry.options
        self._folder = entry.path(env, self.options.folder) if self.options.folder else None
        database = "" if self.server.database is None else f"/{self.server.database}"
        patterns = "".join(f" {pattern}" for pattern in self.options.keys)
        location = self.server.address + database + patterns
        super().__init__(account_store(entry, location, ["memory", "transcript"]))

    def measure(self) -> Iterable[Problem]:
        with redis_errors():
            client = self.server.client()
            persistence = Persistence(client)
            self.store.items = sum(
                len(names)
                for database in self._databases()
                for names in names_in(self.server.client(database), self.options.keys)
            )
            self.store.controls = {
                "append_only": persistence.has_log,
                "snapshots": persistence.has_snapshot,
                "replicas": client.info("replication").get("connected_slaves", 0),
            }
        return ()

    def _databases(self) -> list[int]:
        state = self.server.client().info()
        if state.get("cluster_enabled") or state.get("redis_mode") == "sentinel":
            reason = "It is a node of a cluster, or a sentinel, and so does not show all keys."
            step = "Set `url` to a primary that is not in cluster mode."
            raise SourceError("unsupported", reason, step)
        return _used(state) if self.server.database is None else [self.server.database]

    def _keys(self) -> Iterator[tuple[Key, Iterator[values.Member]]]:
        for database in self._databases():
            yield from keys_in(self.server.client(database), database, self.options.keys)

    def records(self, hint: Hint) -> Iterator[Record | Problem | Limit]:
        unknown: set[str] = set()
        shown: list[bytes] = []
        lacks_age, similar = False, 0
        with redis_errors():
            for key, members in self._keys():
                if key.type not in values.TYPES:
                    unknown.add(key.type)
                whole = key_record(self.server.address, key, hint)
                similar += resembles_owned(whole, hint)
                for record in records_of(self.server.client(key.database), whole, members, hint):
                    lacks_age = lacks_age or record.modified is None
                    if hint.triggers:
                        shown += leftovers.texts_of(record)
                    if is_wanted(record, hint):
                        yield record
            yield from similar_ids(similar, "keys", self.store.id)
            if unknown:
                reason = f"Values of these types cannot be searched: {', '.join(sorted(unknown))}."
                step = "Erase them with the application, or leave their keys out with `keys`."
                yield Problem("unsupported", self.store.id, None, reason, step)
            if hint.before is not None and lacks_age:
                reason = "Values that have no time, in a field such as `created_at`, stay."
                yield Limit("no-age", reason, self.store.id)
            if self.server.client().info("replication").get("connected_slaves"):
                reason = (
                    "Its replicas follow each erasure, but memcat does not rewrite their files."
                )
                yield Limit("replicas", reason, self.store.id)
            if hint.triggers:
                yield from self._in_files(hint, b"\n".join([*shown, b""]))

    def _files(self, persistence: Persistence) -> list[Path]:
        """Those that can be read from here."""
        if self._folder:
            if files := persistence.files(self._folder):
                return files
            reason = f"{self._folder} holds neither a snapshot nor an append-only file."
            raise SourceError("missing", reason, "Correct `folder` in the policy file.")
        folder = persistence.folder() if self.server.is_local else None
        files = persistence.files(folder) if folder and self.env.allows(folder) else []
        return files if all(os.access(file, os.R_OK) for file in files) else []

    def _covers_all_keys(self) -> bool:
        """Otherwise the text of other keys could not be told from what was deleted."""
        others = set(_used(self.server.client().info("keyspace"))) - {self.server.database}
        return not self.options.keys and (self.server.database is None or not others)

    def _in_files(self, hint: Hint, shown: bytes) -> Iterator[Record | Limit]:
        """What was deleted or overwritten earlier. What the keys still say is not repeated."""
        persistence = Persistence(self.server.client())
        files = self._files(persistence) if self._covers_all_keys() else []
        # In a snapshot a key runs into its value, so nothing tells where an id ends.
        if persistence.snapshot_is_behind or (persistence.log_is_behind and not files):
            gap = "an id in the snapshot can be missed" if files else "were not searched"
            reason = (
                "The server's files keep what was deleted since they were last written, and"
                f" {gap}. memcat has them rewritten when it erases anything in this store."
                " Otherwise, run BGREWRITEAOF and BGSAVE."
            )
            yield Limit("old-files", reason, self.store.id)
        for path in files:
            yield from leftovers.in_file(path, self.server.address, hint, shown)

    def related(self, reach: Reach) -> Iterator[Change]:
        """The rewrite is a change of its own, so that the plan says what others lose by it."""
        own = f"{self.server.address}/"
        if not any(f"{change.record.path}/".startswith(own) for change in reach.changes):
            return
        with redis_errors():
            persistence = Persistence(self.server.client())
        if persistence.has_log or persistence.has_snapshot:
            record = Record(self.server.address, "memory", where={"files": "all"}, editing="whole")
            reason = (
                "The server writes its append-only file and its snapshot anew. No earlier state of"
                " any key can be restored from them afterwards."
            )
            yield Change(record, delete=True, reason=reason)

    def apply(self, changes: Sequence[Change]) -> Iterator[Result]:
        by_key: dict[Key, list[Change]] = defaultdict(list)
        for change in changes:
            if isinstance(change.record.key, Place):
                by_key[change.record.key.key].append(change)
            else:
                yield Result(change, "erased")  # it goes in `settle`
        outage = None
        for key, own in by_key.items():
            try:
                if outage:
                    raise outage
                self._change(key, own)
            except SourceError as error:
                outage = error if error.code == "unavailable" else None
                yield from (failure(c, error.problem(self.store.id, c.record.path)) for c in own)
            else:
                yield from (Result(change, "erased") for change in own)

    def _change(self, key: Key, changes: list[Change]) -> None:
        """All or nothing, and only if no other client writes to the key meanwhile."""
        client = self.server.client(key.database)
        with redis_errors(), client.pipeline() as pipe:
            if any(map(_takes_key, changes)):
                client.delete(key.name)
                return
            pipe.watch(key.name)
            if key.type == "stream":
                streams.write_again(pipe, key.name, {c.record.key.member.id for c in changes})
            else:
                edits = {change.record.key.member.data: _edited(change) for change in changes}
                if not values.replace(pipe, key.name, key.type, edits):
                    raise SourceError("changed", "It changed after the search.", "Run again.", True)
            pipe.execute()

    def settle(self, results: Sequence[Result]) -> Iterator[Result]:
        try:
            if any(result.outcome == "erased" for result in results):
                with redis_errors():
                    persistence = Persistence(self.server.client())
                    files = self._files(persistence)
                    persistence.rewrite(self.options.wait_seconds, files)
        except SourceError as error:
            problem = error.problem(self.store.id)
            return (failure(r.change, problem) if r.outcome == "erased" else r for r in results)
        return iter(results)

    def close(self) -> None:
        self.server.close()


def _used(state: Iterable[str]) -> list[int]:
    """The databases that have keys."""
    return [int(name[2:]) for name in state if name[:2] == "db" and name[2:].isdecimal()]


def _takes_key(change: Change) -> bool:
    """A hash that states its owner is one thing, however many pages it was read in."""
    key, member = change.record.key
    if member is None:
        return True
    return change.delete and key.type == "hash" and bool(owners_in(from_json(member.data)))


def _edited(change: Change) -> bytes | None:
    return None if change.delete else rewrite(change.record.parts[0], change.cuts)
