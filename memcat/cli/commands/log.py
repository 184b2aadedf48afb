from __future__ import annotations

from typing import Annotated

from typer import Option

from memcat.cli import options, output


def command(
    verify: Annotated[bool, Option("--verify", help="Check the whole hash chain.")] = False,
    limit: Annotated[
        int | None, Option(min=1, help="Only the latest entries. A table shows 50 unless told.")
    ] = None,
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Show the ledger of purges, holds and decisions, with the server's if it runs here.

    Example: memcat log --verify
    """
    from memcat.server import link

    workspace = options.open_workspace(config, data_dir, home)
    limit = limit or (None if as_json else 50)
    entries = [*workspace.ledger.entries(limit), *link.server_entries(workspace, limit)]
    entries = sorted(entries, key=lambda entry: (entry.time, entry.chain, entry.seq))[
        -(limit or 0) :
    ]
    faults = [*workspace.ledger.faults(), *link.server_faults(workspace)] if verify else []
    if as_json:
        output.print_json(
            {"entries": entries} | ({"valid": not faults, "faults": faults} if verify else {})
        )
    else:
        rows = [
            (e.time, e.action, e.outcome, e.store, e.rule, e.ref, _detail(e.detail))
            for e in entries
        ]
        if rows:
            output.table(("Time", "Action", "Outcome", "Store", "Rule", "Of", "Detail"), rows)
        else:
            output.say("The ledger is empty.")
        for fault in faults:
            output.say(fault, "bold red")
        if verify and not faults:
            output.say("The ledger is whole.", "green")
    output.finish((), failed=bool(faults))


def _detail(detail: dict[str, object]) -> str:
    return output.safe(", ".join(f"{name}: {value}" for name, value in detail.items()), 120)
