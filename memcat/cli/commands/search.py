from __future__ import annotations

from typing import Annotated

from typer import Argument, Option

from memcat.cli import options, output
from memcat.model import KINDS


def command(
    text: Annotated[list[str], Argument(metavar="TEXT...", help="Words, in any order or case.")],
    kind: options.Kinds = None,
    since: Annotated[
        str | None,
        Option(metavar="WHEN", help="Only in what changed since then: 7d, or 2026-03-01."),
    ] = None,
    everything: options.All = False,
    store: options.Stores = None,
    project: options.Projects = None,
    client: options.Clients = None,
    local: options.Local = False,
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Search all notes and conversations for any words. Changes nothing.

    Each passage is shown with the id that read and forget take.

    Example: memcat search refund policy --kind memory --since 30d
    """
    from memcat.cli.content_views import print_hits
    from memcat.cli.progress import Bar
    from memcat.cli.since import time_of
    from memcat.erasure.plan import Job
    from memcat.erasure.search import search
    from memcat.erasure.selectors.words import Words

    kinds = options.kinds_of(kind) or list(KINDS)
    workspace = options.open_workspace(config, data_dir, home)
    words = Words(workspace, " ".join(text), kinds, None if since is None else time_of(since))
    search_scope = options.search_scope_of(workspace, store, project, client, local)
    bar = Bar()
    with bar.shown(), search(Job(workspace, words, search_scope, progress=bar)) as plan:
        problems = plan.read_problems
    if as_json:
        gaps = {"problems": problems, "skipped": plan.skipped, "limits": plan.limits}
        output.print_json({"hits": plan.hits, **gaps})
    else:
        print_hits(plan.hits, plan.stores, words.words, workspace.env.home, everything)
        output.print_gaps(plan.skipped, plan.limits)
        output.print_problems(problems)
    output.finish(problems)
