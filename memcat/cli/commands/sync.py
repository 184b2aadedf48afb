"""memcat sync"""

from __future__ import annotations

import json
from typing import Annotated

from typer import Option

from memcat.cli import output
from memcat.cli.laptop import AllUsers, Homes, run_for_all_users
from memcat.cli.options import Config, DataDir, Json, open_workspace


def command(
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print exactly what would be sent, and send none of it.")
    ] = False,
    all_users: AllUsers = False,
    homes: Homes = None,
    config: Config = None,
    data_dir: DataDir = None,
    as_json: Json = False,
) -> None:
    """Take the company's policy and holds, answer its requests, and report stores and findings.

    memcat sync --dry-run
    """
    from memcat.fleet.syncing import sync

    if all_users or homes:
        arguments = ["sync", *["--dry-run"] * dry_run]
        run_for_all_users(arguments, {}, homes, config or data_dir, as_json)
        return
    result = sync(open_workspace(config, data_dir), dry_run=dry_run)
    if as_json:
        output.print_json(result)
    elif dry_run:
        output.warn("Nothing below was sent.")
        print(json.dumps(result.sent, indent=2))
        output.print_problems(result.problems, err=True)
    else:
        for answer in result.requests:
            output.say(f"{answer.request} ({answer.kind}): {answer.summary}")
        if result.stores is not None:
            stores = output.count(result.stores, "store")
            output.say(f"Reported {stores} and {output.count(result.findings, 'finding')}.")
        if result.holds:
            output.say(f"The company has {output.count(result.holds, 'hold')} in force here.")
        if result.held_data_expires:
            output.say(
                "An agent will delete held data. To stop that: memcat hold stop-cleanup", "yellow"
            )
        output.print_problems(result.problems)
    output.finish(result.problems)
