"""Show the plan, ask, erase, report: the steps of every command that erases."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import typer

from memcat.api import Found
from memcat.cli import output, plan_summary, plan_views, prompts, questions
from memcat.cli.interruption_view import print_interruption
from memcat.cli.progress import Bar
from memcat.erasure.interruption import Interrupted
from memcat.erasure.plan import Job, Plan
from memcat.erasure.purge import carry_out, decide_anew, plan_purge
from memcat.erasure.review.approval import Approval
from memcat.erasure.review.kept_passages import as_limits
from memcat.erasure.review.plan_file import write_plan
from memcat.model import Problem, UsageError
from memcat.receipts.files import check_writable, receipt_path, write_receipt
from memcat.receipts.model import Receipt, awaiting, undecided_problem

_INTERRUPTED = 130


def erase(
    job: Job,
    *,
    dry_run: bool,
    yes: bool,
    as_json: bool,
    receipt_file: Path | None = None,
    plan_file: Path | None = None,
    name_to_type: str = "",
    everything: bool = False,
    is_batch: bool = False,
) -> None:
    """`plan_file` is where a dry run writes its plan."""
    for path in filter(None, (receipt_file, plan_file)):
        check_writable(path)
    if not (dry_run or yes or prompts.has_terminal()):
        step = "Add --yes to erase, or --dry-run to see the plan."
        raise UsageError("Nothing was done: there is no terminal to ask in.", step)
    job.progress = bar = Bar()
    with bar.shown():
        plan = plan_purge(job)
    with plan:
        if dry_run:
            _preview(plan, plan_file, as_json, everything)
            return
        if not as_json or not yes:
            with redirect_stdout(sys.stderr if as_json else sys.stdout):
                _print_plan(plan, Found.of(plan, [] if yes else plan.problems), everything, yes)
        if yes:
            plan_summary.warn_of_kept_copies(plan)
        else:
            _ask(plan, name_to_type)
        with interruption_told(job, as_json=as_json), bar.shown():
            purged = carry_out(plan)
    report(
        job,
        purged.receipts,
        receipt_file,
        as_json=as_json,
        is_batch=is_batch,
        unmasked=purged.problems,
    )


@contextmanager
def interruption_told(job: Job, *, as_json: bool) -> Iterator[None]:
    try:
        yield
    except Interrupted as stop:
        print_interruption(stop, job.workspace.env.home, as_json=as_json)
        raise typer.Exit(_INTERRUPTED) from None


def _ask(plan: Plan, name_to_type: str) -> None:
    job = plan.job
    if not job.review and (undecided := plan.undecided):
        answers = questions.ask(undecided, job.workspace.env)
        job.answers.erase |= answers.erase
        job.answers.keep |= answers.keep
        decide_anew(plan)
    plan_summary.warn_of_kept_copies(plan)
    if hits := [each.hit for each in plan.erasable]:
        amount = output.count(len(hits), "hit") if job.selector.whole else plan_summary.amount(hits)
        prompts.confirm(f"Erase {amount}? There is no undo.", name_to_type)
    job.approval = Approval(plan.targets)


def _preview(plan: Plan, plan_file: Path | None, as_json: bool, everything: bool) -> None:
    found = Found.of(plan, plan.problems)
    if plan.job.strict and (undecided := plan.undecided):
        found.problems.append(undecided_problem(len(undecided)))
    if plan_file:
        write_plan(plan_file, plan)
    if as_json:
        found.limits += as_limits(plan.kept_but_going)
        output.print_json({"dry_run": True} | vars(found))
    else:
        _print_plan(plan, found, everything, False)
        plan_summary.warn_of_kept_copies(plan)
        output.say("This was a dry run: nothing was changed.", "bold")
        if plan_file:
            command = shlex.join(["memcat", "purge", "--plan", str(plan_file)])
            output.say(f"Review {plan_file}, then run: {command}")
    output.finish(found.problems)


def _print_plan(plan: Plan, found: Found, everything: bool, receipt_follows: bool) -> None:
    if receipt_follows:
        found.skipped, found.limits = [], []
    if plan.job.selector.whole and not everything:
        plan_views.print_wholes(found)
    elif found.identifiers and not everything:
        plan_summary.print_summary(plan, found)
    else:
        people = plan.job.selector.receipts
        plan_views.print_found(found, as_plan=True, everything=everything, people=people)


def report(
    job: Job,
    receipts: list[Receipt],
    receipt_file: Path | None,
    *,
    as_json: bool,
    is_batch: bool = False,
    unmasked: Sequence[Problem] = (),
) -> None:
    paths = [receipt_path(job.workspace, receipt["id"]) for receipt in receipts]
    failures: list[object] = [r for r in receipts if r["status"] != "complete"]
    for number, receipt in enumerate(receipts if receipt_file else ()):
        assert receipt_file
        path = (
            receipt_file.with_stem(f"{receipt_file.stem}-{number + 1}")
            if is_batch
            else receipt_file
        )
        try:
            write_receipt(path, receipt)
            paths[number] = path
        except OSError as error:
            output.warn(
                f"{path} was not written ({error.strerror}). The receipt is {paths[number]}."
            )
            failures.append(error)
    if not is_batch:
        if as_json:
            output.print_json(receipts[0])
        else:
            plan_views.print_receipt(receipts[0], job.workspace.env.home, paths[0], unmasked)
    elif as_json:
        problems = {repr(p): p for receipt in receipts for p in receipt["problems"]}
        status = "incomplete" if problems else "complete"
        output.print_json(
            {"status": status, "receipts": receipts, "problems": [*problems.values()]}
        )
    else:
        rows = [
            (receipt["scope"].get("reference"), plan_views.verdict(receipt), path)
            for receipt, path in zip(receipts, paths, strict=True)
        ]
        output.table(("Request", "Result", "Receipt"), rows)
        for receipt in filter(awaiting, receipts):
            name = receipt["scope"].get("reference") or "one"
            output.say(f"To decide on {name}: memcat review {receipt['id']}", "bold yellow")
    output.finish(failures)
