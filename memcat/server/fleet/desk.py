"""All that people do with the fleet. Each call is decided and in the ledger before it acts.

Nothing here knows HTTP. Results are plain data, which the API and `--json` give as it is.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, Protocol

from memcat.fleet.requester import Requester
from memcat.policy.decide import Identity, decide
from memcat.server.backend import Backend
from memcat.server.errors import ApiError
from memcat.server.fleet import (
    browsing,
    closing,
    corrections,
    hold_uptake,
    intake,
    machines,
    progress,
    review,
)
from memcat.server.fleet.browsing import StoreFilter
from memcat.server.fleet.decision_log import LogFilter, read_log
from memcat.server.fleet.paging import PAGE_SIZE, Item, Page, storable
from memcat.server.fleet.progress import PassageFilter
from memcat.server.fleet.review import Choices, Look


class Clear(Protocol):
    def __call__(self, action: str, *, detail: dict[str, str], own_review: bool) -> None:
        """Record the decision, and raise unless it permits."""


class Desk:
    def __init__(
        self,
        backend: Backend,
        identity: Identity,
        clear: Clear | None = None,
        company: str | None = None,
    ) -> None:
        """In a route, pass `caller.clear_from_thread`; without it, the desk writes the ledger."""
        self._backend, self._identity = backend, identity
        self._officer, self._company = identity.user, company
        self._gate = clear or partial(backend.clear, identity)

    def overview(self, **filters: str | None) -> Item:
        """Takes the filters of `stores`."""
        self._clear("view")
        with self._backend.database.read() as connection:
            return browsing.overview(connection, StoreFilter(**filters))

    def machines(self, page: int = 1, size: int = PAGE_SIZE, **filters: str | None) -> Page:
        """The filters are `kind`, `status` and `text`."""
        self._clear("view")
        with self._backend.database.read() as connection:
            return browsing.list_machines(connection, page, size, **filters)

    def machine(self, machine: str) -> Item:
        self._clear("view")
        with self._backend.database.read() as connection:
            return browsing.show_machine(connection, machine)

    def stores(self, page: int = 1, size: int = PAGE_SIZE, **filters: str | None) -> Page:
        """The filters are `machine`, `agent`, `scope`, `client` and `text`."""
        self._clear("view")
        with self._backend.database.read() as connection:
            return browsing.list_stores(connection, StoreFilter(**filters), page, size)

    def store(self, machine: str, store: str) -> Item:
        self._clear("view")
        with self._backend.database.read() as connection:
            return browsing.show_store(connection, machine, store)

    def findings(
        self, page: int = 1, size: int = PAGE_SIZE, *, fold: bool = False, **filters: str | None
    ) -> Page:
        """The filters are `machine`, `store`, `check`, `rule` and `severity`.

        With `fold`, a rule's findings in one store are one item, with its meaning and next step.
        """
        self._clear("view")
        listing = browsing.list_finding_groups if fold else browsing.list_findings
        with self._backend.database.read() as connection:
            return listing(connection, page, size, **filters)

    def holds(self, page: int = 1, size: int = PAGE_SIZE, past: bool = False) -> Page:
        """Viewers see what is held, but not whom or why."""
        allowed = self._clear_to_look()
        return hold_uptake.list_holds(self._backend, page, size, past=past, with_person=allowed)

    def hold(self, hold: str, page: int = 1, size: int = PAGE_SIZE) -> Item:
        """The `hold`, in force or released, and a page of the laptops that it concerns."""
        allowed = self._clear_to_look()
        return hold_uptake.show_hold(self._backend, hold, page, size, with_person=allowed)

    def log(self, size: int = PAGE_SIZE, **filters: Any) -> Item:
        """Takes those of `LogFilter`."""
        self._clear("log-view")
        allowed = decide(self._identity, "request-read").permit
        return read_log(self._backend, LogFilter(**filters), size, with_text=allowed)

    def revoke(self, machine: str) -> Item:
        self._clear("laptop-revoke", machine=machine)
        with self._backend.database.write() as connection:
            laptop = browsing.show_machine(connection, machine)
            if laptop["kind"] != machines.LAPTOP:
                raise ApiError(409, "conflict", "That is a store. Take it out of the policy file.")
            machines.retire(connection, laptop["id"], machines.REVOKED)
            return browsing.show_machine(connection, laptop["id"])

    def key(self) -> Item:
        """The public key that checks combined receipts."""
        self._clear("describe")
        return {"key": self._backend.vault.public_key}

    def requests(
        self,
        page: int = 1,
        size: int = PAGE_SIZE,
        ended: bool | None = None,
        text: str | None = None,
    ) -> Page:
        """`text` is sought in the id, reference, kind, day of receipt and outcome."""
        allowed = self._clear_to_look()
        return progress.list_requests(
            self._backend, page, size, ended=ended, text=text, with_person=allowed
        )

    def request(self, request: str) -> Item:
        allowed = self._clear_to_look(request=request)
        return progress.show_request(self._backend, request, with_person=allowed)

    def tasks(
        self,
        request: str,
        page: int = 1,
        size: int = PAGE_SIZE,
        state: str | None = None,
        text: str | None = None,
    ) -> Page:
        """Progress by machine."""
        allowed = self._clear_to_look(request=request)
        return progress.list_tasks(
            self._backend, request, page, size, state=state, text=text, with_person=allowed
        )

    def passages(
        self,
        request: str,
        page: int = 1,
        size: int = PAGE_SIZE,
        machine: str | None = None,
        revision: int | None = None,
        **filters: Any,
    ) -> Page:
        """Takes those of `PassageFilter`. With `revision`, only of machines seen at it."""
        self._clear("request-read", request=request)
        wanted, look = PassageFilter(machine, **filters), Look(self._officer, revision)
        return progress.list_passages(self._backend, request, page, size, wanted, look)

    def report(self, request: str) -> Item:
        """For `access_report.render`."""
        self._clear("request-read", request=request)
        return progress.access_report(self._backend, request, self._company)

    def receipt(self, request: str) -> Item:
        self._clear("view", request=request)
        with self._backend.database.read() as connection:
            return closing.combined_receipt(connection, request)

    def create(
        self,
        kind: str,
        law: str,
        received: str,
        subjects: Sequence[str],
        namesakes: Sequence[str] = (),
        ids: Sequence[str] = (),
        reference: str = "",
    ) -> Item:
        self._clear("request-create")
        person = Requester.checked(subjects, namesakes, ids)
        request = intake.create(
            self._backend, self._officer, kind, law, received, person, reference
        )
        return self._summary(request)

    def amend(
        self,
        request: str,
        subjects: Sequence[str] = (),
        drop: Sequence[str] = (),
        namesakes: Sequence[str] = (),
        received: str = "",
        reason: str = "",
    ) -> Item:
        self._clear("request-amend", request=request)
        amendment = corrections.Amendment(subjects, drop, namesakes, received, reason)
        corrections.amend(self._backend, self._officer, request, amendment)
        return self._summary(request)

    def extend(self, request: str, reason: str) -> Item:
        self._clear("request-extend", request=request)
        intake.extend(self._backend, self._officer, request, reason)
        return self._summary(request)

    def mark(
        self,
        request: str,
        keep: Sequence[str] = (),
        include: Sequence[str] = (),
        reason: str = "",
        revision: int | None = None,
        all_copies: bool = False,
    ) -> Item:
        """Save decisions on passages or whole machines, for a later `review` at that revision."""
        self._clear("request-review", request=request)
        look = Look(self._officer, revision)
        review.mark(self._backend, request, look, Choices(keep, include, reason, all_copies))
        return self._summary(request)

    def review(
        self,
        request: str,
        revision: int | None = None,
        keep: Sequence[str] = (),
        include: Sequence[str] = (),
        reason: str = "",
        all_copies: bool = False,
    ) -> Item:
        self._clear("request-review", request=request)
        look = Look(self._officer, revision)
        review.review(self._backend, request, look, Choices(keep, include, reason, all_copies))
        return self._summary(request)

    def redact(
        self,
        request: str,
        passage: str,
        black_out: Sequence[str] = (),
        restore: Sequence[str] = (),
        revision: int | None = None,
    ) -> Item:
        """Returns the passage."""
        self._clear("request-review", request=request)
        look = Look(self._officer, revision)
        review.redact(self._backend, request, look, passage, black_out, restore)
        return self.passages(request, id=passage)["items"][0]

    def approve(self, request: str, revision: int | None = None) -> Item:
        with self._backend.database.read() as connection:
            own_review = review.is_own_review(connection, self._officer, request)
        self._clear("request-approve", own_review=own_review, request=request)
        review.approve(self._backend, request, Look(self._officer, revision))
        return self._summary(request)

    def withdraw(self, request: str, reason: str = "") -> Item:
        self._clear("request-withdraw", request=request)
        corrections.withdraw(self._backend, self._officer, request, reason)
        return self._summary(request)

    def reopen(self, request: str, machines: Sequence[str], reason: str = "") -> Item:
        self._clear("request-reopen", request=request)
        corrections.reopen(self._backend, self._officer, request, machines, reason)
        return self._summary(request)

    def resume(self, request: str) -> Item:
        self._clear("request-approve", request=request)
        review.resume(self._backend, request)
        return self._summary(request)

    def close(self, request: str, reason: str = "", machines: Sequence[str] = ()) -> Item:
        """Close the request or, given `machines`, only stop waiting for those."""
        self._clear("request-close", request=request)
        if machines:
            closing.close_machines(self._backend, request, machines, reason)
        else:
            closing.end(self._backend, self._officer, request, reason, cancel=False)
        return self._summary(request)

    def cancel(self, request: str, reason: str = "") -> Item:
        self._clear("request-cancel", request=request)
        closing.end(self._backend, self._officer, request, reason, cancel=True)
        return self._summary(request)

    def _summary(self, request: str) -> Item:
        return progress.show_request(self._backend, request, with_person=True)

    def _clear_to_look(self, **ids: str) -> bool:
        """Viewers see a request's progress. True for those who may also see whom it is about."""
        allowed = decide(self._identity, "request-read").permit
        self._clear("request-read" if allowed else "view", own_review=False, **ids)
        return allowed

    def _clear(self, action: str, *, own_review: bool = False, **ids: str) -> None:
        detail = {name: storable(value)[:80] for name, value in ids.items()}
        self._gate(action, detail=detail, own_review=own_review)
