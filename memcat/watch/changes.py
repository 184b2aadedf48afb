"""Notices changed files, at next to no cost while nothing happens."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

POLL_SECONDS = 0.6
# Linux gives a user 128 watches of this kind, and editors need theirs. The rest is polled.
_MOST_WATCHES = 32
_WRITES: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileDeletedEvent),
    *(events.FileMovedEvent, events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent),
]
Stamp = tuple[int, int, int]


class Changes(events.FileSystemEventHandler):
    def __init__(self, ignored: Path) -> None:
        self._ignored = os.path.join(os.path.realpath(ignored), "")
        self._observer = Observer()
        self._watches: dict[str, ObservedWatch] = {}
        self._polled: dict[str, dict[str, Stamp]] = {}
        self._signs: dict[str, Stamp | None] = {}
        self._changed: set[str] = set()
        self._lock, self._woken = threading.Lock(), threading.Event()
        self._observer.start()

    def follow(self, roots: Iterable[Path], signs: Iterable[Path]) -> None:
        """All under `roots`; of `signs`, which tell of new stores or rules, only themselves."""
        real = {os.path.realpath(root) for root in roots}
        tops = {path for path in real if real.isdisjoint(map(str, Path(path).parents))}
        for gone in self._watches.keys() - {top for top in tops if os.path.isdir(top)}:
            with suppress(KeyError, OSError):
                self._observer.unschedule(self._watches.pop(gone))
        # Agents' own folders lie nearer the home than those inside projects, and are larger.
        for top in sorted(tops - self._watches.keys(), key=lambda path: (path.count(os.sep), path)):
            if os.path.isdir(top) and len(self._watches) < _MOST_WATCHES:
                with suppress(OSError):
                    watch = self._observer.schedule(self, top, recursive=True, event_filter=_WRITES)
                    self._watches[top] = watch
        polled = tops - self._watches.keys()
        self._polled = {top: self._polled.get(top) or _stamps(top) for top in polled}
        self._signs = {path: self._signs.get(path, _stamp(path)) for path in map(str, signs)}

    def wait(self, seconds: float) -> None:
        """Until a watched file changes, at most."""
        self._woken.wait(seconds)
        self._woken.clear()

    def take(self) -> set[str]:
        for top, before in self._polled.items():
            if (now := _stamps(top)) != before:
                self._polled[top] = now
                self._note(path for path, _ in now.items() ^ before.items())
        for path, stamp in self._signs.items():
            if (latest := _stamp(path)) != stamp:
                self._signs[path] = latest
                self._note([path])
        with self._lock:
            changed, self._changed = self._changed, set()
        return changed

    def close(self) -> None:
        self._observer.stop()
        self._observer.join(2)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        paths = [os.fsdecode(path) for path in (event.src_path, event.dest_path) if path]
        # Even a reader of a database writes to its shared memory.
        paths = [p for p in paths if not p.startswith(self._ignored) and not p.endswith("-shm")]
        if event.is_directory:
            paths += [file for path in paths for file in _stamps(path)]
        if paths:
            self._note(paths)
            self._woken.set()

    def _note(self, paths: Iterable[str]) -> None:
        with self._lock:
            self._changed.update(paths)


def _stamp(path: str) -> Stamp | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _stamps(top: str) -> dict[str, Stamp]:
    paths = [top]
    if os.path.isdir(top):
        paths = [os.path.join(folder, name) for folder, _, names in os.walk(top) for name in names]
    return {path: stamp for path in paths if (stamp := _stamp(path))}
