"""memcat request"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from memcat.cli import output, prompts
from memcat.cli import request_view as view
from memcat.cli.desk import Desk, at_desk, every
from memcat.cli.options import (
    Json,
    Many,
    Namesakes,
    ReceiptFile,
    StoreIds,
    SubjectFile,
    Subjects,
    Yes,
    person_of,
)
from memcat.model import UsageError

app = typer.Typer(no_args_is_help=True, help="One person's request, across the whole fleet.")

Id = Annotated[str, Argument(metavar="ID", help="The request.")]
Reason = Annotated[str, Option("--reason", metavar="TEXT", help="Why. It goes into the receipt.")]
Revision = Annotated[
    int | None,
    Option("--revision", metavar="N", help="Only what `show` had at this revision, nothing newer."),
]


@app.command()
@at_desk
def create(
    desk: Desk,
    kind: Annotated[str, Option("--kind", metavar="access|erasure", help="What is asked for.")],
    law: Annotated[str, Option("--law", metavar="gdpr|ccpa", help="It sets the due date.")],
    received: Annotated[str, Option("--received", metavar="YYYY-MM-DD", help="When it arrived.")],
    subject: Subjects = None,
    subject_file: SubjectFile = None,
    namesakes: Namesakes = None,
    ids: StoreIds = None,
    reference: Annotated[str, Option(metavar="TEXT", help="Your ticket or case number.")] = "",
    as_json: Json = False,
) -> None:
    """Open a request. Every laptop and store is asked for its plan; nothing is erased yet.

    memcat request create --kind erasure --law gdpr --received 2026-03-02 --subject "Ada King"
    """
    person = person_of(subject, subject_file, namesakes, ids).saved()
    request = desk.create(
        kind=kind.lower(),
        law=law.lower(),
        received=received,
        subjects=person["subjects"],
        namesakes=person["exclude"],
        ids=person["ids"],
        reference=reference,
    )
    _print(request, as_json)


@app.command("list")
@at_desk
def list_(
    desk: Desk,
    only_open: Annotated[bool, Option("--open", help="Leave out those that have ended.")] = False,
    search: Annotated[
        str | None, Option(metavar="TEXT", help="In the id, reference, day received or outcome.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List requests, the most urgent first."""
    requests = every(desk.requests, ended=False if only_open else None, text=search)
    if as_json:
        output.print_json({"requests": requests})
    else:
        view.print_requests(requests)


@app.command()
@at_desk
def show(
    desk: Desk,
    request_id: Id,
    only: Annotated[
        str | None, Option(metavar="undecided|possible|conflicts", help="Only these passages.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show a request's progress by machine and, to an officer, the passages."""
    request = desk.request(request=request_id)
    machines = every(desk.tasks, request=request_id)
    passages = every(desk.passages, request=request_id, group=only) if request["subjects"] else []
    if as_json:
        output.print_json({**request, "machines": machines, "passages": passages})
        return
    view.print_summary(request)
    view.print_machines(machines)
    view.print_passages([each for each in passages if not each["approved"]], request["kind"])
    if approved := sum(each["approved"] for each in passages):
        output.say(f"Approved before: {output.count(approved, 'passage')}; --json lists them.")
    view.print_next_step(request)


@app.command()
@at_desk
def review(
    desk: Desk,
    request_id: Id,
    keep: Annotated[
        Many,
        Option(metavar="ID", help="A passage, a machine, `undecided` or `possible`, to leave."),
    ] = None,
    include: Annotated[
        Many, Option(metavar="ID", help="A possible match, or a kept one, that is the person.")
    ] = None,
    all_copies: Annotated[
        bool, Option("--all-copies", help="A passage stands for its copies on every machine.")
    ] = False,
    reason: Reason = "",
    revision: Revision = None,
    as_json: Json = False,
) -> None:
    """Say what stays, and pass the plans on to a second officer.

    memcat request review ID --keep passage-1f3c09a27b44 --reason "A different person"
    """
    choices: dict[str, Any] = {"keep": keep or [], "include": include or [], "reason": reason}
    if all_copies:  # which the first release's server does not know
        choices["all_copies"] = True
    _print(desk.review(request=request_id, revision=revision, **choices), as_json)


@app.command()
@at_desk
def redact(
    desk: Desk,
    request_id: Id,
    passage: Annotated[str, Argument(metavar="PASSAGE", help="Its id, from `show`.")],
    black_out: Annotated[Many, Option(metavar="TEXT", help="Words to withhold.")] = None,
    restore: Annotated[Many, Option(metavar="TEXT", help="Withheld words to send.")] = None,
    as_json: Json = False,
) -> None:
    """Change what the access report shows of a passage and its copies, before approval.

    memcat request redact ID passage-1f3c09a27b44 --black-out "her neighbour's dog"
    """
    words = {"black_out": black_out or [], "restore": restore or []}
    changed = desk.redact(request=request_id, passage=passage, **words)
    if as_json:
        output.print_json(changed)
    else:
        view.print_passages([changed], "access")


@app.command()
@at_desk
def approve(
    desk: Desk, request_id: Id, revision: Revision = None, yes: Yes = False, as_json: Json = False
) -> None:
    """Approve the plans that another officer reviewed. An erasure then begins."""
    if _may_ask(yes, as_json):
        request = desk.request(request=request_id)
        revision = request["revision"] if revision is None else revision
        if request["subjects"] and (plans := request["progress"]["reviewed"]):
            view.print_summary(request)
            prompts.confirm(f"Approve {output.count(plans, 'reviewed plan')}?")
    _print(desk.approve(request=request_id, revision=revision), as_json)


@app.command()
@at_desk
def withdraw(desk: Desk, request_id: Id, reason: Reason = "", as_json: Json = False) -> None:
    """Take back the approval of every machine that has not acted on it."""
    request = desk.withdraw(request=request_id, reason=reason)
    _print(request, as_json)
    if at_work := request["progress"]["erasing"]:
        output.warn(f"It was too late for {output.count(at_work, 'machine')}, already erasing.")


@app.command()
@at_desk
def amend(
    desk: Desk,
    request_id: Id,
    subject: Subjects = None,
    drop: Annotated[Many, Option(metavar="TEXT", help="An identifier to take out.")] = None,
    namesakes: Namesakes = None,
    received: Annotated[str, Option(metavar="YYYY-MM-DD", help="When it really arrived.")] = "",
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Correct the identifiers. Machines plan again; the dates and earlier decisions stay.

    memcat request amend ID --drop "Ada Knig" --subject "Ada King" --reason "A typing error"
    """
    changes = {"subjects": subject or [], "drop": drop or [], "namesakes": namesakes or []}
    _print(desk.amend(request=request_id, received=received, reason=reason, **changes), as_json)


@app.command()
@at_desk
def reopen(
    desk: Desk,
    request_id: Id,
    machines: Annotated[list[str], Option("--machine", metavar="ID", help="By id or name.")],
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Ask a machine again after `close --machine`, such as a laptop that has come back."""
    _print(desk.reopen(request=request_id, machines=machines, reason=reason), as_json)


@app.command()
@at_desk
def resume(desk: Desk, request_id: Id, as_json: Json = False) -> None:
    """Let every machine erase, though one of the first failed."""
    _print(desk.resume(request=request_id), as_json)


@app.command()
@at_desk
def extend(desk: Desk, request_id: Id, reason: Reason = "", as_json: Json = False) -> None:
    """Move the due date, once: by two months under the GDPR, or 45 days under the CCPA."""
    _print(desk.extend(request=request_id, reason=reason), as_json)
    output.warn("An extension counts only if the person was told before the first due date.")


@app.command()
@at_desk
def export(
    desk: Desk,
    request_id: Id,
    file: Annotated[Path, Argument(metavar="FILE", help="Ends in .html, .json or .csv.")],
    as_json: Json = False,
) -> None:
    """Write an access request's report from the approved passages, masked for sending."""
    from memcat.reports.access_report import check_format, notices, write_report

    check_format(file)
    report = desk.report(request=request_id)
    write_report(file, report)
    passages = sum(len(store["passages"]) for store in report["stores"])
    if as_json:
        output.print_json({"file": file, "status": report["status"], "passages": passages})
    else:
        output.say(f"Wrote {output.count(passages, 'passage')} to {file}. Read it before sending.")
        for notice in notices(report):
            output.say(notice, indent=2)
    if report["status"] != "complete":
        output.warn("Not every machine's plan is in and approved, and the report says so.")
        raise typer.Exit(output.INCOMPLETE)


@app.command()
@at_desk
def close(
    desk: Desk,
    request_id: Id,
    reason: Reason = "",
    machines: Annotated[
        Many,
        Option("--machine", metavar="ID", help="Only stop waiting for this one, by id or name."),
    ] = None,
    receipt_file: ReceiptFile = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Sign the combined receipt, and destroy the identifiers and passages.

    Machines that have not finished need a reason: memcat request close ID --reason "Stolen"
    """
    from memcat.receipts.files import check_writable

    if machines and receipt_file:
        raise UsageError("--machine leaves the request open, so there is no receipt.", "Drop one.")
    if receipt_file:
        check_writable(receipt_file)
    should_ask = reason and not machines and _may_ask(yes, as_json)
    if should_ask and (left := desk.request(request=request_id)["outstanding"]):
        prompts.confirm(f"Close it with {output.count(left, 'machine')} unfinished?")
    request = desk.close(request=request_id, reason=reason, machines=machines or [])
    if machines:
        _print(request, as_json)
    else:
        _print_ended(request, desk.receipt(request=request_id), receipt_file, as_json)


@app.command()
@at_desk
def cancel(desk: Desk, request_id: Id, reason: Reason = "", as_json: Json = False) -> None:
    """Stop a request and destroy its identifiers and passages. What was erased stays erased."""
    request = desk.cancel(request=request_id, reason=reason)
    _print_ended(request, desk.receipt(request=request_id), None, as_json)


@app.command()
@at_desk
def receipt(
    desk: Desk, request_id: Id, receipt_file: ReceiptFile = None, as_json: Json = False
) -> None:
    """Fetch the combined receipt of a request that has ended.

    memcat request receipt ID --receipt receipt.json
    """
    from memcat.receipts.files import check_writable, write_receipt

    if receipt_file:
        check_writable(receipt_file)
    signed = desk.receipt(request=request_id)
    if receipt_file:
        write_receipt(receipt_file, signed)
    if as_json:
        output.print_json(signed)
    else:
        view.print_receipt(signed, receipt_file)


def _may_ask(yes: bool, as_json: bool) -> bool:
    return not (yes or as_json) and prompts.has_terminal()


def _print(request: dict[str, Any], as_json: bool) -> None:
    if as_json:
        output.print_json(request)
    else:
        view.print_summary(request)
        view.print_next_step(request)


def _print_ended(
    request: dict[str, Any], signed: dict[str, Any], file: Path | None, as_json: bool
) -> None:
    from memcat.receipts.files import write_receipt

    if file:
        write_receipt(file, signed)
    if as_json:
        output.print_json({**request, "receipt": signed})
    else:
        view.print_summary(request)
        output.say("Its identifiers and passages were destroyed.")
        view.print_receipt(signed, file)
