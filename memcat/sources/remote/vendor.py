"""What hosted memory services share: a change is only accepted, and a later read confirms it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import groupby, islice
from typing import Any, ClassVar, Literal

from memcat.model import Limit, Outcome, Problem, Store, timestamp
from memcat.records import Change, Hint, Reach, Record, Result, Source, SourceError
from memcat.sources.pacing import polls
from memcat.sources.remote.items import (
    Item,
    Listing,
    as_record,
    edited_fields,
    encode,
    is_done,
    listed_items,
)
from memcat.threads import side_by_side

Progress = Literal["running", "done", "failed"]

_FAILURES_IN_A_ROW = 3  # then the vendor is taken to be down, and the rest is not sent
_AGAIN = "Run the purge again."
_VERIFY = "Run `memcat verify` on the receipt later, with the same --subject and --id."


class VendorSource(Source):
    """Subclasses list items and send changes. This plans around cascades, polls and re-reads."""

    vendor: ClassVar[str]
    order: ClassVar[tuple[str, ...]]  # the types that can be deleted, first to last
    batch_sizes: ClassVar[Mapping[str, int]] = {}
    cascading: ClassVar[tuple[str, ...]] = ()  # types whose one delete spares those of the contents

    def __init__(self, store: Store, wait_seconds: float) -> None:
        super().__init__(store)
        self._wait_seconds = wait_seconds
        self._person: frozenset[str] = frozenset()
        self._contents: dict[str, set[str]] = defaultdict(set)
        self._doomed: set[str] = set()  # paths whose delete is planned and has not failed
        self._finished: dict[str, Progress] = {}
        self._failures: list[SourceError] = []

    def items(self, hint: Hint) -> Iterator[Item | Problem | Limit]:
        raise NotImplementedError

    def delete(self, batch: Sequence[Item]) -> Sequence[str | SourceError | None]:
        """Delete items of one type. For each: a task to poll, nothing, or why it failed."""
        raise NotImplementedError

    def edit(self, item: Item, fields: dict[str, Any]) -> None:
        raise NotImplementedError

    def progress(self, task: str) -> Progress:
        return "done"

    def leftover(self, change: Change) -> Problem | None:
        """What the vendor still shows of an item that is gone or edited."""
        return None

    def is_person(self, owners: Iterable[str | None]) -> bool:
        """True for a namesake too, so it never decides what is deleted."""
        return any(owner and owner.casefold() in self._person for owner in owners)

    def problem(self, code: str, path: str | None, reason: str, next_step: str) -> Problem:
        retryable = code in ("pending", "changed", "task-failed")
        return Problem(code, self.store.id, path, reason, next_step, retryable)

    def limit(self, code: str, reason: str) -> Limit:
        return Limit(code, reason, self.store.id)

    def measure(self) -> Iterable[Problem]:
        count, size, latest, problems = 0, 0, 0.0, []
        for item in self.items(Hint()):
            if isinstance(item, Problem):
                problems.append(item)
            elif isinstance(item, Limit):
                self.store.notes.append(item.reason)
            else:
                count += 1
                size += sum(map(len, map(encode, (item.editable | item.fixed).values())))
                latest = max(latest, item.modified or 0)
        self.store.items, self.store.bytes = count, size
        self.store.modified = timestamp(latest) if latest else None
        return problems

    def records(self, hint: Hint) -> Iterator[Record | Problem | Limit]:
        self._person = frozenset(owner.casefold() for owner in hint.owners)
        for item in self.items(hint):
            if not isinstance(item, Item):
                yield item
                continue
            # Copies are planned, and so can be held, only among the person's own records.
            if not item.permanent and (not item.kept or self.is_person(item.owners)):
                for container in (*item.inside, *item.known_by):
                    self._contents[container].add(item.path)
            yield as_record(item)

    def related(self, reach: Reach) -> Iterable[Change]:
        deleted = {
            item.path: item
            for change in reach.changes
            if change.delete and isinstance(item := change.record.key, Item)
            if getattr(item.listing[0], "__self__", None) is self
        }
        listings = [
            item.contents
            for item in deleted.values()
            if item.contents and self._contents[item.path] - deleted.keys()
        ]
        for item in self._read(listings).values():
            container = next((deleted[path] for path in item.inside if path in deleted), None)
            if container and item.path not in deleted and not item.kept:
                reason = f"{self.vendor} deletes it along with its {container.type}"
                yield Change(as_record(item), delete=True, reason=reason)

    def locked(self, changes: Sequence[Change]) -> AbstractContextManager[object]:
        self._doomed.update(change.record.path for change in changes if change.delete)
        return nullcontext()

    def apply(self, changes: Sequence[Change]) -> Iterator[Result]:
        self._doomed.update(change.record.path for change in changes if change.delete)
        deletes: dict[str, list[Change]] = defaultdict(list)
        for change, refusal in self._checked(changes):
            item: Item = change.record.key
            if refusal:
                yield self._result(change, refusal)
            elif item.type in self.order and (change.delete or self._is_emptied(change)):
                deletes[item.path].append(change)
            elif item.kept or item.path in self._doomed:
                yield self._result(change, None)
            else:
                yield self._result(change, self._attempt(self.edit, item, edited_fields(change)))
        yield from self._delete_all(deletes)

    def _checked(self, changes: Sequence[Change]) -> Iterator[tuple[Change, SourceError | None]]:
        """Someone else's record is changed only while it is as the plan showed it."""
        items: list[Item] = [change.record.key for change in changes]
        current = self._read(
            item.listing
            for change, item in zip(changes, items, strict=True)
            if not (item.kept or (change.delete and self.is_person(item.owners)))
        )
        for change, item in zip(changes, items, strict=True):
            now = item if item.kept else current.get(item.path, item)
            if now.editable != item.editable or (now.modified or 0) > (item.modified or 0):
                yield change, SourceError("changed", "It changed after the search.", _AGAIN, True)
            else:
                yield change, None

    def _is_emptied(self, change: Change) -> bool:
        item: Item = change.record.key
        left = edited_fields(change).get(item.gist) if len(item.editable) == 1 else None
        return isinstance(left, str) and not any(map(str.isalnum, left.replace("[erased]", "")))

    def _delete_all(self, deletes: dict[str, list[Change]]) -> Iterator[Result]:
        items: list[Item] = [changes[0].record.key for changes in deletes.values()]
        sweeping = {
            item.path for item in items if item.type in self.cascading and not self._blocker(item)
        }
        swept: dict[str, list[Change]] = defaultdict(list)
        alone = []
        for item in sorted(items, key=lambda item: self.order.index(item.type)):
            if container := next((path for path in item.inside if path in sweeping), None):
                swept[container] += deletes[item.path]
            else:
                alone.append(item)
        for item, answer in self._send(alone):
            for change in (*swept[item.path], *deletes[item.path]):
                yield self._result(change, answer)

    def _send(self, items: list[Item]) -> Iterator[tuple[Item, str | SourceError | None]]:
        for type_, group in groupby(items, lambda item: item.type):
            size = self.batch_sizes.get(type_, 1)
            while waiting := list(islice(group, size)):
                # Asked only now, since an earlier delete may have failed.
                blockers = {item: self._blocker(item) for item in waiting}
                yield from ((item, blocker) for item, blocker in blockers.items() if blocker)
                batch = [item for item in waiting if not blockers[item]]
                answers = self._attempt(self.delete, batch) if batch else []
                if isinstance(answers, SourceError):
                    answers = [answers] * len(batch)
                yield from zip(batch, answers, strict=True)

    def _blocker(self, item: Item) -> SourceError | None:
        """A delete must not take along what a hold or the plan keeps."""
        if not (staying := self._contents[item.path] - self._doomed):
            return None
        reason = f"Deleting this {item.type} would take along {len(staying)} record(s) that stay."
        if self._failures:
            return SourceError("blocked", reason, _AGAIN, True)
        if self.is_person(item.owners):
            return SourceError("held", reason, "Purge again once those may go too.")
        step = f"Move those records and delete the {item.type} in {self.vendor}."
        return SourceError("shared", reason, step)

    def _attempt(self, send: Any, *arguments: Any) -> Any:
        if len(self._failures) >= _FAILURES_IN_A_ROW:
            return self._failures[-1]
        try:
            answer = send(*arguments)
        except SourceError as error:
            if error.retryable or error.code == "refused":
                self._failures.append(error)
            return error
        self._failures.clear()
        return answer

    def _result(self, change: Change, answer: str | SourceError | None) -> Result:
        path = change.record.path
        if isinstance(answer, SourceError):
            self._doomed.discard(path)
            outcome: Outcome = "held" if answer.code == "held" else "failed"
            return Result(change, outcome, answer.problem(self.store.id, path))
        reason = f"{self.vendor} accepted the change, but has not yet been seen to finish it."
        return Result(change, "pending", self.problem("pending", None, reason, _VERIFY), answer)

    def settle(self, results: Sequence[Result]) -> Iterator[Result]:
        for _ in polls(self._wait_seconds):
            try:
                self._confirm(results)
            except SourceError as error:
                reason = f"The change was accepted, but could not be checked. {error.reason}"
                for result in _pending(results):
                    result.problem = self.problem("pending", None, reason, _VERIFY)
                break
            if not _pending(results):
                break
        return iter(results)

    def _confirm(self, results: Sequence[Result]) -> None:
        ready = []
        for result, progress in self._polled(_pending(results)):
            if progress == "done":
                ready.append(result)
            elif progress == "failed":
                reason = f"{self.vendor} accepted the delete, but did not carry all of it out."
                result.outcome = "failed"
                result.problem = self.problem("task-failed", None, reason, _AGAIN)
        current = self._read(result.change.record.key.listing for result in ready)
        done = [result for result in ready if is_done(result.change, current)]
        leftovers = side_by_side(self.leftover, [result.change for result in done])
        for result, leftover in zip(done, leftovers, strict=True):
            result.outcome, result.problem = "failed" if leftover else "erased", leftover
        outcomes = {result.change.record.path: result.outcome for result in results}
        for result in _pending(ready):
            item: Item = result.change.record.key
            above = {outcomes.get(path) for path in item.inside}
            if item.kept and "pending" not in above:
                result.outcome, result.problem = "held" if "held" in above else "failed", item.kept

    def _polled(self, results: list[Result]) -> Iterator[tuple[Result, Progress]]:
        tasks = {result.ticket for result in results if result.ticket} - self._finished.keys()
        states = dict(zip(tasks, side_by_side(self.progress, tasks), strict=True))
        self._finished |= {task: state for task, state in states.items() if state != "running"}
        for result in results:
            yield result, self._finished.get(result.ticket, "running") if result.ticket else "done"

    def _read(self, listings: Iterable[Listing]) -> dict[str, Item]:
        return {item.path: item for item in listed_items(dict.fromkeys(listings))}


def _pending(results: Iterable[Result]) -> list[Result]:
    return [result for result in results if result.outcome == "pending"]
