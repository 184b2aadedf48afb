from __future__ import annotations

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from memcat.cli import options, output
from memcat.model import UsageError


class Extent(StrEnum):
    mention = "mention"
    passage = "passage"
    document = "document"


def command(
    subjects: options.PlainSubjects = None,
    subject: options.Subjects = None,
    subject_file: options.SubjectFile = None,
    exclude: options.Namesakes = None,
    ids: options.StoreIds = None,
    requests: Annotated[
        Path | None, Option(metavar="FILE", help="Erase each person in this CSV file.")
    ] = None,
    column: Annotated[
        options.Many,
        Option(metavar="TITLE=ROLE", help="What a column of --requests holds, such as ID=ignore."),
    ] = None,
    finding: Annotated[
        options.Many, Option(metavar="ID", help="Erase a secret that `audit` found, everywhere.")
    ] = None,
    plan: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="With --dry-run, write the plan; without, apply a reviewed one."
        ),
    ] = None,
    extent: Annotated[
        Extent,
        Option(help="Erase the identifier alone, its passage, or the whole note or conversation."),
    ] = Extent.passage,
    include_possible: Annotated[
        bool, Option("--include-possible", help="Erase possible hits too.")
    ] = False,
    no_follow: options.NoFollow = False,
    strict: Annotated[
        bool, Option("--strict", help="Exit with 3 while any passage is undecided.")
    ] = False,
    allow_short: Annotated[
        bool, Option("--allow-short", help="Accept a subject so short that it may match others.")
    ] = False,
    suppress: Annotated[
        bool, Option("--suppress", help="Remember, encrypted, that the person must stay erased.")
    ] = False,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    receipt: options.ReceiptFile = None,
    everything: options.All = False,
    store: options.Stores = None,
    project: options.Projects = None,
    client: options.Clients = None,
    local: options.Local = False,
    crawl: options.Crawl = None,
    sweep: options.Sweep = False,
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Erase a person, or all that came from a project or client. There is no undo.

    Shows the plan, asks, erases, searches again and signs a receipt. With --yes, possible and
    shared passages stay for `memcat review`. With a subject, --project and --client only narrow
    the search.

    Example: memcat purge "Ada Lovelace" ada@example.com --receipt ada.html
    """
    from memcat.cli.erasing import erase
    from memcat.erasure.plan import Job
    from memcat.erasure.review.plan_file import read_plan
    from memcat.erasure.selectors.person.request_files import read_requests
    from memcat.erasure.selectors.person.selector import People
    from memcat.erasure.selectors.project import Projects

    subject = [*subjects, *(subject or ())] if subjects else subject
    by_subject = any(given is not None for given in (subject, subject_file, ids))
    if sum(map(bool, (by_subject, requests, finding))) > 1:
        raise UsageError("Only one of --subject, --requests and --finding goes.", "Purge in turn.")
    if (exclude and not by_subject) or (plan and finding):
        raise UsageError("--not and --plan are about a person.", "Add --subject.")
    if column and not requests:
        raise UsageError("--column is about a sheet of requests.", "Add --requests FILE.")
    people = [options.person_of(subject, subject_file, exclude, ids)] if by_subject else []
    if requests:
        people, warnings = read_requests(requests, column or ())
        for warning in warnings:
            output.warn(f"{requests}: {warning}")
    workspace = options.open_workspace(config, data_dir, home, crawl)
    search_scope = options.search_scope_of(workspace, store, project, client, local)
    is_reviewed, name = bool(plan and not (dry_run and people)), ""
    if plan and is_reviewed:
        job = read_plan(plan, workspace, people, search_scope)
    elif people:
        if not allow_short:
            for person in people:
                person.refuse_if_too_short()
        selector = People(people, extent.value, include_possible, follow=not no_follow)
        job = Job(workspace, selector, search_scope)
    elif finding:
        from memcat.audit.selector import finding_selector

        job = Job(workspace, finding_selector(workspace, finding, search_scope), search_scope)
    elif search_scope.by_origin:
        if extent is not Extent.passage or include_possible:
            step = "Add --subject. Without one, all that came from there goes."
            raise UsageError("--extent and --include-possible are about a person.", step)
        job = Job(workspace, Projects(search_scope), search_scope)
        name = (client or [os.path.basename(search_scope.projects[0]) or "/" if project else ""])[0]
    else:
        step = 'Give --subject "Ada Lovelace", --project PATH or --client NAME.'
        raise UsageError("Nothing to erase was named.", step)
    if suppress and not job.selector.people:
        raise UsageError("--suppress is about a person.", "Add --subject.")
    job.suppress, job.strict, job.sweep = suppress, strict, sweep
    erase(
        job,
        dry_run=dry_run,
        yes=yes,
        as_json=as_json,
        receipt_file=receipt,
        plan_file=None if is_reviewed else plan,
        name_to_type=name,
        everything=everything,
        is_batch=bool(requests) or job.selector.receipts > 1,
    )
