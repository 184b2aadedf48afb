"""The erasing that `watch` does unasked: only what someone has asked for before."""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from memcat.audit.selector import finding_selector
from memcat.erasure.apply import is_free
from memcat.erasure.plan import Job
from memcat.erasure.purge import carry_out, plan_purge
from memcat.erasure.recovery.open_requests import OpenRequest, open_requests
from memcat.erasure.selector import Selector
from memcat.erasure.selectors.age import Ages
from memcat.erasure.selectors.forgetting.choices import saved_choices
from memcat.erasure.selectors.forgetting.conversations import Conversations
from memcat.erasure.selectors.forgetting.passages import Forgotten
from memcat.erasure.selectors.person.selector import People
from memcat.erasure.selectors.project import Projects
from memcat.erasure.target import Target
from memcat.fleet.enrolment import load_enrolment
from memcat.fleet.scope import without_company
from memcat.formats import fires
from memcat.model import UsageError
from memcat.receipts.files import receipt_path
from memcat.receipts.model import Receipt
from memcat.subject.person import Person, identifiers_of
from memcat.subject.prefilter.triggers import Triggers
from memcat.workspace import SearchScope, Workspace


class Erasures:
    def __init__(self) -> None:
        self._waiting: dict[str, list[Target]] = {}  # what was in use, by request or person
        self._triggers: dict[str, Triggers] = {}

    @property
    def is_waiting(self) -> bool:
        return any(self._waiting.values())

    def finish_open_requests(self, workspace: Workspace) -> Iterator[Receipt]:
        requests = {each.id: each for each in open_requests(workspace) if each.resumable}
        for name, request in requests.items():
            if self._is_due(name) and _was_cut_short(workspace, request):
                with suppress(UsageError):  # such as a store or a client that is no longer named
                    self._waiting[name] = []
                    job = Job(workspace, _selector(workspace, request), request.limits())
                    yield from self._run(name, job, to_close=True)

    def erase_returned(self, workspace: Workspace, changed: Collection[str]) -> Iterator[Receipt]:
        for erased in workspace.suppressions.active():
            if erased.home != workspace.home_key:
                continue
            person = Person.parse(erased.subjects, erased.exclude)
            if self._is_due(erased.id) or self._may_name(erased.id, person, changed):
                search_scope = SearchScope.restored(erased.narrowing | {"local": True})
                self._waiting[erased.id] = []
                selector = People([person], follow=erased.follow)
                yield from self._run(erased.id, Job(workspace, selector, search_scope))

    def expire(self, workspace: Workspace) -> Iterator[Receipt]:
        enrolment = load_enrolment(workspace)
        if not (enrolment and enrolment.limits.allow_erase):
            workspace = without_company(workspace)  # a report-only laptop erases nothing for them
        with plan_purge(Job(workspace, Ages(SearchScope()))) as plan:
            if any(each.hit.status == "erase" for each in plan.targets):
                yield from carry_out(plan).receipts

    def _run(self, name: str, job: Job, *, to_close: bool = False) -> Iterator[Receipt]:
        """A run that could erase nothing leaves no receipt."""
        with plan_purge(job) as plan:
            self._waiting[name] = [each for each in plan.targets if each.hit.status == "in-use"]
            free = [each for each in plan.targets if each.hit.status == "erase"]
            if any(not each.is_related_change for each in free) or (
                to_close and not self._waiting[name]
            ):
                yield from carry_out(plan).receipts

    def _is_due(self, name: str) -> bool:
        if name not in self._waiting:
            return True
        one_each = {each.conversation: each for each in self._waiting[name]}
        return any(map(is_free, one_each.values()))

    def _may_name(self, name: str, person: Person, changed: Collection[str]) -> bool:
        if name not in self._triggers:
            self._triggers[name] = Triggers(identifiers_of([person]))
        triggers = self._triggers[name]
        known = {os.path.realpath(each.record.path) for each in self._waiting[name]}
        for path in set(changed) - known:
            with suppress(OSError):
                if os.path.isfile(path) and (
                    triggers.fires(os.fsencode(path)) or fires(Path(path), triggers)
                ):
                    return True
        return False


def _was_cut_short(workspace: Workspace, request: OpenRequest) -> bool:
    """By a crash, or by something in use. A hold or a failure waits for a person."""
    try:
        receipt = json.loads(receipt_path(workspace, request.id).read_bytes())
    except FileNotFoundError:
        return True
    except (OSError, ValueError):
        return False
    return any(problem["code"] == "in-use" for problem in receipt["problems"])


def _selector(workspace: Workspace, saved: OpenRequest) -> Selector:
    request = saved.request
    if request["kind"] == "subject":
        person = Person.parse(**request["person"])
        return People(
            [person], request["extent"], request["include_possible"], request.get("follow", False)
        )
    if request["kind"] == "finding":
        return finding_selector(workspace, [text[0] for text in request["texts"]], saved.limits())
    if request["kind"] == "passages":
        return Forgotten(saved_choices(request))
    if request["kind"] == "conversations":
        return Conversations(request["ids"])
    return Projects(saved.limits(), asked_at=request["asked_at"])
