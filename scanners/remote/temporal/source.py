"""One namespace as a source. Each run is a record, and can only go whole."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from temporalio.api import workflowservice
from temporalio.api.enums.v1 import ArchivalState, NamespaceState

from memcat.plugin import (
    Change,
    Env,
    Hint,
    Limit,
    Problem,
    Record,
    Result,
    Source,
    SourceError,
    Store,
    StoreConfig,
    failure,
    is_owned,
    is_wanted,
    owners_of_conversation,
    polls,
    resembles_owned,
    side_by_side,
    similar_ids,
    timestamp,
)

from .executions import Execution, Listed, activities, workflows
from .options import Options
from .payloads import Contents
from .service import NotFound, Service, Unsupported

api = workflowservice.v1
_THREADS = 8


def namespaces(env: Env, entry: StoreConfig) -> Iterator[Namespace]:
    options: Options = entry.options
    service = Service(env, entry)
    if options.namespace:
        request = api.DescribeNamespaceRequest(namespace=options.namespace)
        found = [service.call("describe_namespace", request)]
    else:
        every = api.ListNamespacesRequest(page_size=100)
        found = list(service.listing("list_namespaces", every, lambda page: page.namespaces))
    for described in found:
        info = described.namespace_info
        if info.name != "temporal-system" and info.state != NamespaceState.NAMESPACE_STATE_DELETED:
            location = f"temporal://{options.address}/{info.name}"
            store = Store("temporal", location, "pooled", ["transcript"], name=entry.name)
            store.remote = True
            yield Namespace(store, service, described, options.wait_seconds)


class Namespace(Source):
    def __init__(self, store: Store, service: Service, described: Any, wait: float) -> None:
        super().__init__(store)
        self.service, self.wait = service, wait
        self.name, config = described.namespace_info.name, described.config
        states = (config.history_archival_state, config.visibility_archival_state)
        self.is_archived = ArchivalState.ARCHIVAL_STATE_ENABLED in states
        self.retention_days = config.workflow_execution_retention_ttl.seconds / 86400
        self._lists_activities = True

    def measure(self) -> Sequence[Problem]:
        store = self.store
        request = api.CountWorkflowExecutionsRequest(namespace=self.name)
        store.items = self.service.call("count_workflow_executions", request).count
        with suppress(Unsupported):
            counted = api.CountActivityExecutionsRequest(namespace=self.name)
            store.items += self.service.call("count_activity_executions", counted).count
        newest = next(self._runs(), None)
        store.bytes, store.modified = None, timestamp(newest[0].modified) if newest else None
        store.controls = {
            "expiry_days": None if self.is_archived else self.retention_days or None,
            "archival": self.is_archived,
        }
        return ()

    def _runs(self) -> Iterator[Listed]:
        yield from workflows(self.service, self.name)
        try:
            yield from activities(self.service, self.name)
        except Unsupported:
            self._lists_activities = False

    def records(self, hint: Hint) -> Iterator[Record | Problem | Limit]:
        runs = (run for run in self._runs() if not hint.before or run[0].modified < hint.before)
        sealed = similar = 0
        for read in (side_by_side(self._read_run, runs, _THREADS), self._schedules()):
            for record, is_sealed in read:
                record.owners = owners_of_conversation(record.name, record.owners, hint)
                similar += resembles_owned(record, hint)
                sealed += is_sealed and not is_owned(record, hint)
                if is_wanted(record, hint):
                    yield record
        yield from similar_ids(similar, "runs", self.store.id)
        if sealed and hint.triggers:
            reason = f"Some runs ({sealed}) have payloads that are encrypted or stored elsewhere."
            step = "Search them through your codec, and delete any with `temporal workflow delete`."
            yield Problem("encrypted", self.store.id, None, reason, step)
        if self.is_archived and hint.triggers:
            reason = "The namespace archives closed runs, where Temporal cannot delete them."
            step = "Purge the archive's bucket as an `s3` store, then list this gap under `accept`."
            yield Problem("archived", self.store.id, None, reason, step)
        if not self._lists_activities:
            reason = "Standalone activities are off here, so any from earlier were not searched."
            yield Limit("vendor-scope", reason, self.store.id)
        reason = "Temporal's own database may keep deleted histories in its files and backups."
        yield Limit("old-rows", reason, self.store.id)

    def _read_run(self, listed: Listed) -> tuple[Record, bool]:
        contents, (run, entry) = Contents(), listed
        with suppress(NotFound):  # it is being deleted, and the listing still shows its id and memo
            run.read(self.service, contents)
        contents.add(entry, "listing")
        record = self._record(run.name, contents, {"run": run.run_id})
        record.key, record.modified = run, run.modified
        if run.is_open:
            step = f"Let it finish, or end it with `temporal {run.noun} terminate`, then run again."
            self._in_use(record, f"The {run.noun} is running, and deleting it would end it.", step)
        return record, contents.is_sealed

    def _schedules(self) -> Iterator[tuple[Record, bool]]:
        """A schedule keeps its workflow's arguments, and starts new runs with them."""
        request = api.ListSchedulesRequest(namespace=self.name, maximum_page_size=100)
        for listed in self.service.listing("list_schedules", request, lambda page: page.schedules):
            asked = api.DescribeScheduleRequest(namespace=self.name, schedule_id=listed.schedule_id)
            try:
                described = self.service.call("describe_schedule", asked)
            except NotFound:
                continue
            contents = Contents()
            for message in (described.schedule, described.memo, described.search_attributes):
                contents.add(message, "schedule")
            record = self._record(listed.schedule_id, contents, {"schedule": True})
            step = "Change it or delete it with `temporal schedule`, then run again."
            self._in_use(record, "A schedule starts new runs with this.", step)
            yield record, contents.is_sealed

    def _record(self, name: str, contents: Contents, where: dict[str, Any]) -> Record:
        return Record(
            f"{self.store.location}/{name}",
            "transcript",
            contents.parts(),
            where,
            name=name,
            owners=tuple(contents.owners),
            editing="whole",
        )

    def _in_use(self, record: Record, reason: str, step: str) -> None:
        record.editing = "never"
        record.obstacle = Problem("in-use", self.store.id, record.path, reason, step, True)

    def apply(self, changes: Sequence[Change]) -> Iterator[Result]:
        return side_by_side(self._delete, changes, _THREADS)

    def _delete(self, change: Change) -> Result:
        if change.record.obstacle:
            return failure(change, change.record.obstacle)
        try:
            change.record.key.delete(self.service)
        except NotFound:
            pass  # the listing may show it still
        except SourceError as error:
            return failure(change, error.problem(self.store.id, change.record.path))
        reason = "Temporal accepted the delete, and the run can still be read."
        step = "Wait a minute, then run `memcat verify` on the receipt with the same --subject."
        problem = Problem("pending", self.store.id, change.record.path, reason, step, True)
        return Result(change, "pending", problem)

    def settle(self, results: Sequence[Result]) -> Iterator[Result]:
        waiting = [result for result in results if result.outcome == "pending"]
        yield from (result for result in results if result.outcome != "pending")
        if not waiting:
            return
        for _ in polls(self.wait):
            try:
                keys = {result.change.record.key for result in waiting}
                listed = {run for run, _ in self._runs() if run in keys}
                gone = list(side_by_side(partial(self._is_gone, listed), waiting, _THREADS))
            except SourceError:
                break  # unknown, so still pending
            yield from (Result(r.change, "erased") for r, g in zip(waiting, gone, strict=True) if g)
            waiting = [result for result, went in zip(waiting, gone, strict=True) if not went]
            if not waiting:
                break
        yield from waiting

    def _is_gone(self, listed: set[Execution], result: Result) -> bool:
        run: Execution = result.change.record.key
        return run not in listed and not run.is_readable(self.service)
