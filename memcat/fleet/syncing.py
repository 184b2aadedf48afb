"""One check-in: take the policy and holds, answer the orders, report the stores."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from memcat.audit import audit
from memcat.catalog.chain import Entry
from memcat.client.transport import Rejected
from memcat.fleet import company, orders
from memcat.fleet.enrolment import (
    Enrolment,
    alone,
    current_enrolment,
    load_enrolment,
    save_enrolment,
)
from memcat.fleet.envelope import Action
from memcat.fleet.facts import report_of
from memcat.fleet.full_report import FullReport
from memcat.fleet.joining import connect, enrol
from memcat.fleet.link import Link
from memcat.fleet.messages import REFUSALS, CheckIn, Instructions, Order
from memcat.fleet.scope import laptop_scope
from memcat.fleet.sent import SentLog
from memcat.fleet.settings import EnrolSettings, system_settings
from memcat.model import Problem, timestamp
from memcat.records import SourceError
from memcat.workspace import Workspace, scan
from memcat.workspace.owner import own_identifiers

_WHAT_THE_OWNER_CAN_DO = {
    "report-only": "To let approved erasures run: memcat enroll --allow-erase",
    "over-cap": "Read `memcat fleet sent`. To raise the cap: memcat enroll --max-erase N",
    "own-user": "Talk to the privacy officer. `memcat find` and `memcat purge` remain yours.",
}


@dataclass
class Answered:
    request: str
    kind: str
    step: str
    status: str
    summary: str
    erased: int


@dataclass
class Synced:
    laptop: str
    stores: int | None = None  # None if no report went out
    findings: int = 0
    holds: int = 0
    held_data_expires: bool = False  # an agent's own clean-up will break a hold
    requests: list[Answered] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    sent: list[dict[str, Any]] = field(default_factory=list)  # each `action`, with its `body`


def takes_part(workspace: Workspace) -> bool:
    """Whether `sync` has a server: the laptop is enrolled, or the system-wide config enrols it."""
    if enrolment := load_enrolment(workspace):
        return not enrolment.left
    settings = system_settings(workspace.env)
    return bool(settings and settings.url and settings.token)


def sync(workspace: Workspace, *, dry_run: bool = False, retry_after: int = 0) -> Synced:
    """An order that could not be finished is tried again only after `retry_after` seconds.

    A server that is out of reach is a problem in the result. A refusal raises `UsageError`.
    """
    if not (dry_run or load_enrolment(workspace)) and takes_part(workspace):
        try:
            enrol(workspace, EnrolSettings())
        except SourceError as error:
            return Synced("", problems=[error.problem(None)])
    enrolment = current_enrolment(workspace)
    result = Synced(enrolment.laptop)
    try:
        with alone(workspace), connect(workspace, enrolment) as link:
            _Visit(workspace, current_enrolment(workspace), link, result, dry_run).run(retry_after)
    except SourceError as error:
        result.problems.append(error.problem(None))
    except Rejected as error:
        if error.code == "revoked-laptop" and not enrolment.revoked:
            save_enrolment(workspace, enrolment.model_copy(update={"revoked": timestamp()}))
        raise
    return result


class _Visit:
    def __init__(
        self, workspace: Workspace, enrolment: Enrolment, link: Link, result: Synced, dry_run: bool
    ) -> None:
        self._workspace, self._enrolment, self._link = workspace, enrolment, link
        self._result, self._dry_run = result, dry_run
        self._scope = laptop_scope(workspace, enrolment.limits.client)
        self._log = SentLog(workspace)

    def run(self, retry_after: int) -> None:
        try:
            for order in self._check_in(retry_after):
                self._answer(order)
        except SourceError as error:
            if not self._dry_run:  # the report can be shown without a server
                raise
            self._result.problems.append(error.problem(None))
        report = self._report()
        self._send_report(report)
        self._result.held_data_expires = any(f.rule == "hold-expires" for f in report.findings)
        self._result.stores, self._result.findings = len(report.stores), len(report.findings)

    def _check_in(self, retry_after: int) -> list[Order]:
        asked = CheckIn(preview=self._dry_run, retry_after=retry_after)
        reply = self._link.call("sync", asked.plain())
        try:
            instructions = Instructions.model_validate(reply)
            if self._dry_run:
                return [order for order in instructions.orders if order.step == "plan"]
            self._workspace = company.adopt(self._workspace, instructions, self._scope)
        except ValueError:
            reason = "The server sent instructions that this memcat does not take. None was used."
            raise SourceError("malformed", reason, "Upgrade memcat.") from None
        self._result.holds = len(company.holds_of(self._workspace))
        self._log.forget_passages(except_of=instructions.open_requests)
        orders.forget_unfinished(self._workspace, except_of=instructions.open_requests)
        return instructions.orders

    def _answer(self, order: Order) -> None:
        earlier = self._log.undelivered(order.id)
        body = earlier["body"] if earlier else self._carry_out(order)
        receipt = body["receipt"]
        if order.step == "erase" and receipt["erased"]:
            self._log.forget_passages_of(order.request)
        self._result.requests.append(_answered(order, body))
        self._result.problems += _problems(order, body)
        try:
            self._send("answer", body)
        except Rejected as error:  # such as a request that was cancelled meanwhile
            problem = Problem(
                error.code, None, None, error.message, "Run `memcat sync` again.", True
            )
            self._result.problems.append(problem)

    def _carry_out(self, order: Order) -> dict[str, Any]:
        workspace, enrolment = self._workspace, self._enrolment
        owner = [*enrolment.owner, *own_identifiers(workspace.env)]
        may_erase = enrolment.limits.allow_erase
        laptop = orders.Machine(
            enrolment.laptop, workspace, workspace.vault, self._scope, owner, may_erase
        )
        allowance = max(enrolment.limits.max_erase - self._log.erased_for(order.request), 0)
        self._record(order, "intent")
        earlier = self._log.passages_by_earlier_rules(order.request)
        answer = orders.answer(laptop, order, allowance, earlier)
        self._record(order, answer.receipt["refusal"] or answer.receipt["status"])
        return answer.plain()

    def _record(self, order: Order, outcome: str) -> None:
        if not self._dry_run:
            self._workspace.ledger.append(Entry(f"request-{order.step}", outcome, order.request))

    def _report(self) -> FullReport:
        workspace, scope = self._workspace, self._scope
        found = scan(workspace, scope.search_scope, save=not self._dry_run)
        audited = audit(workspace, scope.search_scope)
        problems = list(dict.fromkeys([*found.problems, *audited.problems]))
        self._result.problems += problems
        if scope.stores is not None:  # which other clients the owner has is not for the company
            for store in found.stores:
                store.policy.readers = store.policy.writers = []
        about = self._enrolment.about()
        report = report_of(about, found.stores, audited.findings, problems)
        accepted = report_of(about, found.stores, audited.accepted).findings
        return FullReport(**dict(report), accepted=accepted)

    def _send_report(self, report: FullReport) -> None:
        """An older server turns down a report that lists accepted findings."""
        if report.accepted:
            try:
                self._send("report", report.plain())
                return
            except Rejected as error:
                if error.code != "invalid":
                    raise
        self._send("report", report.model_dump(mode="json", exclude={"accepted"}))

    def _send(self, action: Action, body: dict[str, Any]) -> None:
        if not self._dry_run:
            message = self._log.add(action, body)
            try:
                self._link.call(action, body)
            except Rejected as refusal:
                if refusal.code != "invalid" or not body.pop("context", None):
                    raise
                self._link.call(action, body)  # to a server of the first release
            self._log.delivered(message)
        self._result.sent.append({"action": action, "body": body})


def _answered(order: Order, body: dict[str, Any]) -> Answered:
    receipt, passages = body["receipt"], len(body["passages"])
    parts = [f"hits erased: {receipt['erased']}"] if order.step == "erase" else []
    if passages:
        parts.append(f"passages sent for review: {passages}")
    summary = REFUSALS.get(receipt["refusal"]) or ", ".join(parts) or "nothing found"
    return Answered(
        order.request, order.kind, order.step, receipt["status"], summary, receipt["erased"]
    )


def _problems(order: Order, body: dict[str, Any]) -> list[Problem]:
    if refusal := body["receipt"]["refusal"]:
        step = _WHAT_THE_OWNER_CAN_DO.get(refusal, "Tell the privacy officer.")
        return [Problem(refusal, None, None, f"{order.request}: {REFUSALS[refusal]}", step)]
    return [Problem(**problem, retryable=True) for problem in body["problems"]]
