from __future__ import annotations

from typing import Annotated

from typer import Option

from memcat.cli import options
from memcat.model import UsageError


def command(
    older_than: Annotated[
        str | None,
        Option(metavar="PERIOD", help="Such as 90d, in place of the policy file's retention."),
    ] = None,
    kind: options.Kinds = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    receipt: options.ReceiptFile = None,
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
    """Erase what is older than its retention period, in every store. There is no undo.

    It has a plan, respects holds and signs a receipt, as purge does.

    Example: memcat expire --dry-run
    """
    from memcat.cli import output
    from memcat.cli.erasing import erase
    from memcat.erasure.plan import Job
    from memcat.erasure.selectors.age import Ages
    from memcat.policy.schema import retention_days

    try:
        retention_days(older_than)
    except ValueError as error:
        raise UsageError(f"--older-than: {error}.") from None
    kinds = options.kinds_of(kind)
    workspace = options.open_workspace(config, data_dir, home)
    if not older_than and not any(rule.retention for rule in workspace.config.file.policies):
        output.warn("No retention is set, so nothing expires.")
        output.warn("Give --older-than 90d, or set one: memcat policy set retention 90d")
        if not (yes or dry_run or as_json or receipt):
            return
        yes = True  # there is nothing to ask about, but a script expects its receipt
    search_scope = options.search_scope_of(workspace, store, project, client, local)
    selector = Ages(search_scope, older_than, kinds)
    job = Job(workspace, selector, search_scope)
    erase(
        job, dry_run=dry_run, yes=yes, as_json=as_json, receipt_file=receipt, everything=everything
    )
