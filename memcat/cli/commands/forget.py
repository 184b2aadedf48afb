from __future__ import annotations

from typing import Annotated

from typer import Argument

from memcat.cli import options


def command(
    names: Annotated[
        list[str],
        Argument(metavar="ID|PATH...", help="As search, show, read --ids or changes prints them."),
    ],
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    receipt: options.ReceiptFile = None,
    everything: options.All = False,
    local: options.Local = False,
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Erase a passage, note or conversation with its copies. There is no undo.

    It has a plan, respects holds and signs a receipt, as purge does.

    Example: memcat forget 3f9a61c07b2e
    """
    from memcat.cli.erasing import erase
    from memcat.erasure.plan import Job
    from memcat.erasure.selectors.forgetting.naming import selector_for
    from memcat.workspace import SearchScope

    workspace = options.open_workspace(config, data_dir, home)
    search_scope = SearchScope(local=local)
    job = Job(workspace, selector_for(workspace, names, search_scope), search_scope)
    erase(
        job, dry_run=dry_run, yes=yes, as_json=as_json, receipt_file=receipt, everything=everything
    )
