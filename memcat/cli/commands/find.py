from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Option

from memcat.cli import options, output


def command(
    subjects: options.PlainSubjects = None,
    subject: options.Subjects = None,
    me: Annotated[
        bool,
        Option("--me", help='This laptop\'s owner, with what notes say of "the user".'),
    ] = False,
    subject_file: options.SubjectFile = None,
    exclude: options.Namesakes = None,
    ids: options.StoreIds = None,
    no_follow: options.NoFollow = False,
    export: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write an access report to send: .html, .json or .csv."),
    ] = None,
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
    """Show all that any agent knows about one person. Changes nothing.

    Example: memcat find "Ada Lovelace" ada@example.com
    """
    from memcat.api import Found
    from memcat.cli.plan_views import print_found
    from memcat.cli.progress import Bar
    from memcat.erasure.plan import Job
    from memcat.erasure.search import search
    from memcat.erasure.selector import Selector
    from memcat.erasure.selectors.person.selector import People
    from memcat.erasure.selectors.the_user import Owner, TheUser, owner_subjects

    workspace = options.open_workspace(config, data_dir, home, crawl)
    given = [*(subjects or ()), *(subject or ()), *(owner_subjects(workspace.env) if me else ())]
    selector: Selector
    if me and not (given or subject_file or ids or export):
        output.warn("Neither git nor an agent gives your name. Add it: memcat find --me NAME")
        selector = TheUser()
    else:
        person = options.person_of(given, subject_file, exclude, ids)
        selector = (Owner if me else People)([person], follow=not no_follow)
    search_scope = options.search_scope_of(workspace, store, project, client, local)
    if export:
        from memcat.reports import access_report, local_access

        access_report.check_format(export)
    bar = Bar()
    with (
        bar.shown(),
        search(Job(workspace, selector, search_scope, progress=bar, sweep=sweep)) as plan,
    ):
        found = Found.of(plan, plan.read_problems)
        if export:
            access_report.write_report(export, local_access.report_of(plan))
    if as_json:
        output.print_json(vars(found))
    else:
        print_found(found, everything=everything)
        if export:
            output.say(f"Access report: {export}")
    output.finish(found.problems)
