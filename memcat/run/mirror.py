"""One agent's folder as a working copy of the store. Where they differ, the store is right."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from memcat.agents import Agent
from memcat.catalog.private import private_folder, write_private
from memcat.model import UsageError, short_hash, timestamp, well_formed
from memcat.run.agents import travels
from memcat.run.bucket import Bucket, Overtaken, Stored
from memcat.run.manifest import Manifest, Synced, digest_of
from memcat.run.screening import Screen
from memcat.threads import side_by_side

Stamp = tuple[int, int, int]
_THREADS = 8
_SETTLE_SECONDS = 2  # how long a note must be gone before it counts as deleted
_BYTES_PER_SECOND = 2e6  # an object is sent whole, so a large one goes less often


class Mirror:
    def __init__(
        self, agent: Agent, root: Path, bucket: Bucket, screen: Screen, tell: Callable[[str], None]
    ) -> None:
        self.agent, self.root, self.bucket, self.tell = agent, root, bucket, tell
        self.screen, self.manifest = screen, Manifest.load(root)
        self._store = short_hash(bucket.url)
        if self.manifest.store not in ("", self._store):
            step = f"Start from a fresh home, or point {agent.variable} at an empty folder."
            raise UsageError(f"{root} is the working copy of another store.", step)
        self._seen: dict[str, Stamp] = {}  # files as they were when last dealt with
        self._not_before: dict[str, float] = {}
        self._missing_since: dict[str, float] = {}
        self._aside: list[Path] = []

    def pull(self, erasure: str) -> None:
        """Bring the store's files down, and put out of reach whatever could be stale."""
        manifest = self.manifest
        is_first, is_outdated = not manifest.store, manifest.erasure != erasure
        # What changed between two runs may have been restored from before the erasure.
        is_stale = is_outdated or bool(erasure and not manifest.is_open)
        listed = self.bucket.listing(f"{self.agent.name}/")
        etags = {name: etag for name, etag in listed.items() if travels(self.agent, name)}
        local = self._walk()
        if is_first:
            manifest.private = {manifest.key(name) for name in local.keys() - etags.keys()}
        reconcile = partial(self._reconcile, etags, is_stale)
        list(side_by_side(reconcile, sorted(etags.keys() | local.keys()), _THREADS))
        if is_outdated and self.agent.derived:
            for path in self.root.glob(self.agent.derived):
                self._set_aside(path.name)
        for key in manifest.files.keys() - set(map(manifest.key, etags)):
            del manifest.files[key]
        manifest.store, manifest.erasure, manifest.is_open = self._store, erasure, True
        manifest.save()
        self._report()

    def close(self) -> None:
        """Note that nothing of this run is left to send."""
        self.manifest.is_open = False
        if self.manifest.path.exists():
            self.manifest.save()

    def _reconcile(self, etags: dict[str, str], is_stale: bool, name: str) -> None:
        key, etag = self.manifest.key(name), etags.get(name)
        base, local = self.manifest.files.get(key), self._read(name)
        is_unsent = local is not None and (base is None or base.digest != digest_of(local))
        if local is not None and etag == (base and base.etag) and not (is_stale and is_unsent):
            if not is_unsent or key in self.manifest.private:
                self._remember(name)
            return
        stored = self.bucket.get(self._remote(name)) if etag else None
        if local is not None and is_unsent:
            if stored and local.startswith(stored.data) and not is_stale and _is_log(name):
                self.manifest.files[key] = Synced(stored.etag, digest_of(stored.data))
                return  # a write arrived although its reply did not
            was_erased = is_stale and base and base.etag != etag
            if not was_erased and not (stored and stored.data == local):
                self._set_aside(name)
        self._replace(name, stored)

    def _replace(self, name: str, stored: Stored | None) -> None:
        path, key = self._inside(name), self.manifest.key(name)
        self.manifest.private.discard(key)
        if stored is None:
            path.unlink(missing_ok=True)
            self.manifest.files.pop(key, None)
            self._seen.pop(name, None)
            return
        write_private(path, stored.data)
        with suppress(OverflowError):
            os.utime(path, (stored.modified, stored.modified))  # the agent resumes the latest
        self.manifest.files[key] = Synced(stored.etag, digest_of(stored.data))
        self._remember(name)

    def changes(self, *, last: bool = False) -> dict[str, Stamp]:
        """The files that are due to be sent."""
        local, now = self._walk(), time.monotonic()
        self._missing_since = {
            name: self._missing_since.get(name, now) for name in self._seen.keys() - local.keys()
        }
        return {
            name: stamp
            for name, stamp in local.items()
            if stamp != self._seen.get(name) and (last or now >= self._not_before.get(name, 0))
        }

    def deletions(self, *, last: bool = False) -> list[str]:
        """The notes that the agent removed. A home that is being wiped must not empty the store."""
        due = time.monotonic() - (0 if last else _SETTLE_SECONDS)
        return [
            name
            for name, since in self._missing_since.items()
            if since <= due and name.endswith(".md")
            if self.manifest.path.exists() and (self.root / name).parent.is_dir()
        ]

    def push(self, changes: dict[str, Stamp], deletions: list[str]) -> None:
        if not (changes or deletions):
            return
        try:
            list(side_by_side(lambda name: self._send(name, changes[name]), changes, _THREADS))
            for name in deletions:
                if self.manifest.key(name) in self.manifest.files:
                    self.bucket.delete(self._remote(name))
                self._replace(name, None)
        finally:
            if self.root.is_dir():
                self.manifest.save()
            self._report()

    def _send(self, name: str, stamp: Stamp) -> None:
        data, key = self._read(name), self.manifest.key(name)
        if data is None:
            return
        if _is_log(name):  # half a line would end a resumed conversation there
            data = data if data.endswith(b"}") else data[: data.rfind(b"\n") + 1]
        base = self.manifest.files.get(key)
        if base is None or base.digest != digest_of(data):
            sent = self.screen.passed(name, data) if name.endswith(".md") else data
            if sent != data:
                self.tell("A note names someone who was erased. That was kept out of the store.")
            if sent is not None:
                try:
                    over = base.etag if base else None
                    stored = self.bucket.put(self._remote(name), sent, over, stamp[0] / 1e9)
                except Overtaken:
                    self._give_way(name)
                    return
                self.manifest.files[key] = Synced(stored.etag, digest_of(data))
                self.manifest.private.discard(key)
        self._seen[name] = stamp
        self._not_before[name] = time.monotonic() + len(data) / _BYTES_PER_SECOND

    def _give_way(self, name: str) -> None:
        stored = self.bucket.get(self._remote(name))
        is_stale = self.bucket.erasure() != self.manifest.erasure
        self._reconcile({name: stored.etag} if stored else {}, is_stale, name)

    def _remote(self, name: str) -> str:
        return f"{self.agent.name}/{name}"

    def _inside(self, name: str) -> Path:
        path = self.root / name
        if not path.parent.resolve().is_relative_to(self.root.resolve()):
            step = "Replace the link with a folder."
            raise UsageError(f"{path.parent} is a link that leaves the agent's folder.", step)
        return path

    def _read(self, name: str) -> bytes | None:
        path = self._inside(name)
        try:
            return path.read_bytes() if stat.S_ISREG(path.lstat().st_mode) else None
        except FileNotFoundError:
            return None

    def _remember(self, name: str) -> None:
        self._seen[name] = _stamp((self.root / name).lstat())

    def _walk(self) -> dict[str, Stamp]:
        """Links are not followed: one could lead to a key."""
        found, waiting = {}, list(self.agent.remembered)
        while waiting:
            name = waiting.pop()
            with suppress(FileNotFoundError, NotADirectoryError):
                status = os.lstat(path := os.path.join(self.root, name))
                if stat.S_ISDIR(status.st_mode):
                    children = (f"{name}/{child}" for child in os.listdir(path))
                    waiting += [child for child in children if travels(self.agent, child)]
                elif stat.S_ISREG(status.st_mode) and well_formed(name) == name:
                    found[name] = _stamp(status)
        return found

    def _set_aside(self, name: str) -> None:
        """Out of the agent's sight, but inside its folder, where a purge still looks."""
        folder = self.root / "memcat-set-aside" / timestamp().replace(":", "")
        private_folder((folder / name).parent)
        os.replace(self.root / name, folder / name)
        self._aside.append(folder)

    def _report(self) -> None:
        if self._aside:
            self.tell(
                f"{len(self._aside)} local files differ from the store or predate an erasure."
                f" They were not sent, and are now in {self._aside[0].parent}."
            )
            self._aside = []


def _is_log(name: str) -> bool:
    return name.endswith(".jsonl")


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_mtime_ns, status.st_size, status.st_ino
