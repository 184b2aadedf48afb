from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from memcat.cli import options, output
from memcat.model import UsageError

if TYPE_CHECKING:
    from memcat.catalog.holds import Hold

app = typer.Typer(help="Legal holds, which beat purge and retention.", no_args_is_help=True)


@app.command()
def add(
    reason: Annotated[str, typer.Option(help="Why, such as the case's number.")],
    store: Annotated[str | None, typer.Option(metavar="ID", help="Hold this store.")] = None,
    client: Annotated[
        str | None, typer.Option(metavar="NAME", help="Hold all from this client.")
    ] = None,
    subject: options.Subjects = None,
    subject_file: options.SubjectFile = None,
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Hold a store, a client or a person.

    Example: memcat hold add --client acme --reason "Case 2026-114"
    """
    from memcat.server.fleet.reported import is_on_a_laptop
    from memcat.workspace.holding import add_hold

    by_subject = subject is not None or subject_file is not None
    if sum((store is not None, client is not None, by_subject)) != 1:
        raise UsageError("A hold is on one thing.", "Give one of --store, --client and --subject.")
    subjects = options.person_of(subject, subject_file).saved()["subjects"] if by_subject else []
    workspace = options.open_workspace(config, data_dir, home)
    on_laptop = store is not None and is_on_a_laptop(workspace, store)
    holds, warnings = add_hold(workspace, reason, store, client, subjects, on_laptop=on_laptop)
    if as_json:
        output.print_json({"holds": holds, "warnings": warnings})
    else:
        _print(holds)
    for warning in warnings:
        output.warn(warning)


@app.command("list")
def list_holds(
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """List the holds in force."""
    holds = options.open_workspace(config, data_dir, home).holds.active()
    if as_json:
        output.print_json({"holds": holds})
    else:
        _print(holds)


@app.command()
def release(
    hold: Annotated[str, typer.Argument(metavar="ID", help="From `memcat hold list`.")],
    reason: Annotated[str, typer.Option(help="Why, for the ledger.")] = "",
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """End a hold. Nothing is erased until the next purge or expiry.

    Example: memcat hold release hold-1a2b3c4d
    """
    from memcat.workspace.holding import release_hold

    workspace = options.open_workspace(config, data_dir, home)
    released = release_hold(workspace, hold, reason)
    if as_json:
        output.print_json({"released": released, "holds": workspace.holds.active()})
    else:
        output.say(f"Released {released.id}.")


def _print(holds: list[Hold]) -> None:
    rows = [
        (
            h.id,
            h.kind,
            h.store or h.client or ", ".join(h.subjects),
            h.reason,
            h.created[:10],
            h.origin,
        )
        for h in holds
    ]
    if rows:
        output.table(("Id", "On", "What", "Reason", "Since", "Set by"), rows)
    else:
        output.say("No hold is in force.")
