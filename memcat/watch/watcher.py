"""The loop: wait for a change, then do what it calls for."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from memcat.agents import CLAUDE_CODE
from memcat.audit import audit
from memcat.catalog.chain import Entry
from memcat.catalog.private import open_lock_file
from memcat.fleet.syncing import sync, takes_part
from memcat.model import Problem, UsageError, timestamp, to_json
from memcat.receipts.model import Receipt, awaiting, erased_now
from memcat.records import as_problem
from memcat.sources.locks import try_lock
from memcat.watch.changes import POLL_SECONDS, Changes
from memcat.watch.erasures import Erasures
from memcat.workspace import Scan, SearchScope, Workspace, scan

Event = dict[str, Any]
_SETTLE_SECONDS = 0.2  # an agent writes a note and its index in a row
_REST_FACTOR, _LONGEST_REST = 3, 30  # so that a busy agent does not keep memcat busy
_PERIODS = {"in-use": 15, "sync": 300, "rescan": 900, "expire": 6 * 3600}


class Watcher:
    """Its events hold no remembered text, since a service's log is one more copy."""

    def __init__(self, reopen: Callable[[], Workspace], *, expire: bool) -> None:
        self._reopen, self._expires = reopen, expire
        self._workspace = reopen()
        self._erasures = Erasures()
        self._findings: set[str] | None = None
        self._problems: set[Problem] = set()
        self._last = dict.fromkeys(_PERIODS, float("-inf"))
        self._scan: Scan | None = None

    def once(self) -> Iterator[Event]:
        with self._alone():
            yield from self._round(set(), None)

    def forever(self) -> Iterator[Event]:
        data_dir = self._workspace.data_dir
        with self._alone(), closing(Changes(data_dir)) as changes:
            yield from self._round(set(), changes)
            yield _event("watching", stores=len(self._scan.stores) if self._scan else 0)
            while True:
                changes.wait(POLL_SECONDS)
                if changed := changes.take():
                    time.sleep(_SETTLE_SECONDS)
                    changed |= changes.take()
                if changed or any(map(self._is_due, _PERIODS)):
                    started = time.process_time()
                    yield from self._round(changed, changes)
                    spent = time.process_time() - started
                    time.sleep(min(_LONGEST_REST, _REST_FACTOR * max(0, spent - 0.5)))

    def _round(self, changed: set[str], changes: Changes | None) -> Iterator[Event]:
        due = {name for name in _PERIODS if self._is_due(name)}
        self._last |= dict.fromkeys(due, time.monotonic())
        try:
            self._workspace = workspace = self._reopen()
        except UsageError as error:
            # With rules that cannot be read, nothing is erased.
            yield from self._report([_usage_problem(error)])
            return
        # A planted note is reported first: on a large home the rescan takes a second.
        audited = set(changed)
        if audited:
            yield from self._guarded(self._audit(audited))
        if changed or "rescan" in due:
            yield from self._guarded(self._catalogue(changed, changes))
        yield from self._guarded(map(_erased, self._erasures.finish_open_requests(workspace)))
        yield from self._guarded(map(_erased, self._erasures.erase_returned(workspace, changed)))
        if changed - audited or self._findings is None:
            yield from self._guarded(self._audit(changed - audited))
        if "expire" in due:
            yield from self._guarded(map(_erased, self._erasures.expire(workspace)))
        if "sync" in due:
            yield from self._guarded(self._sync())

    def _is_due(self, name: str) -> bool:
        is_on = {"in-use": self._erasures.is_waiting, "expire": self._expires}.get(name, True)
        return is_on and time.monotonic() - self._last[name] >= _PERIODS[name]

    def _catalogue(self, changed: set[str], changes: Changes | None) -> Iterator[Event]:
        workspace, before = self._workspace, self._scan
        self._scan = result = scan(workspace, SearchScope(local=True))
        roots = [root for own in result.roots.values() for root in own]
        if changes:
            changes.follow(roots, self._signs(result))
        if before:
            # A new store's files were written before anything watched them.
            fresh = [root for id in result.new for root in result.roots.get(id, ())]
            changed.update(str(path) for root in fresh for path in (root, *root.rglob("*")))
            earlier = {
                store.id: (store.items, store.bytes, store.modified) for store in before.stores
            }
            for store in result.stores:
                if earlier.get(store.id) not in (None, (store.items, store.bytes, store.modified)):
                    yield _event("changed", store=store.id)
        yield from (_event("new", store=store) for store in result.new)
        yield from (_event("gone", store=store.id) for store in result.gone)
        yield from self._report(result.problems)

    def _signs(self, result: Scan) -> Iterator[Path]:
        """The folders in which a new store would appear, and memcat's own inputs."""
        workspace, env = self._workspace, self._workspace.env
        yield from (workspace.config.path, workspace.data_dir / "requests", env.home)
        yield from (*env.app_folders, *env.xdg("data"))
        for project in {project for store in result.stores for project in store.projects}:
            yield from (Path(project), Path(project, CLAUDE_CODE.folder))

    def _audit(self, changed: set[str]) -> Iterator[Event]:
        workspace, is_first = self._workspace, self._findings is None
        result = audit(workspace, SearchScope(local=True), paths=None if is_first else changed)
        self._findings = self._findings or set()
        for finding in result.findings:
            if finding.id not in self._findings:
                self._findings.add(finding.id)
                if not is_first:
                    entry = Entry("finding", finding.severity, finding.id, finding.store or "")
                    entry.rule = finding.check
                    workspace.ledger.append(entry)
                fields = ("id", "check", "rule", "severity", "store", "path")
                yield _event("finding", **{name: getattr(finding, name) for name in fields})
        yield from self._report(result.problems)

    def _sync(self) -> Iterator[Event]:
        if takes_part(self._workspace):
            yield from self._report(sync(self._workspace, retry_after=3600).problems)

    def _guarded(self, events: Iterable[Event]) -> Iterator[Event]:
        """One duty that fails stops neither the others nor the watch."""
        try:
            yield from events
        except UsageError as error:
            yield from self._report([_usage_problem(error)])
        except Exception as error:
            yield from self._report([as_problem(error, None)])

    def _report(self, problems: Iterable[Problem]) -> Iterator[Event]:
        for problem in problems:
            if problem not in self._problems:
                self._problems.add(problem)
                yield _event("problem", **to_json(problem))

    @contextmanager
    def _alone(self) -> Iterator[None]:
        path = self._workspace.data_dir / f"watch-{self._workspace.home_key}.lock"
        with open_lock_file(path) as lock:
            if not try_lock(lock.fileno()):
                raise UsageError("memcat is already watching this home.", "Stop that one first.")
            yield


def _event(name: str, **fields: object) -> Event:
    return {"event": name, "time": timestamp(), **fields}


def _erased(receipt: Receipt) -> Event:
    facts: dict[str, object] = {"receipt": receipt["id"], "status": receipt["status"]}
    if undecided := awaiting(receipt):
        facts |= {"undecided": undecided, "next": f"memcat review {receipt['id']}"}
    return _event(receipt["action"], **facts, erased=erased_now(receipt["totals"]))


def _usage_problem(error: UsageError) -> Problem:
    return Problem("usage", None, None, error.message, error.next_step)
