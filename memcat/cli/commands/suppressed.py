from __future__ import annotations

from typing import Annotated

import typer

from memcat.cli import options, output

app = typer.Typer(
    help="List or release the erased people who must not be remembered again.",
    no_args_is_help=True,
)


@app.command("list")
def list_people(
    config: options.Config = None, data_dir: options.DataDir = None, as_json: options.Json = False
) -> None:
    """List the suppressed people, with their identifiers decrypted."""
    people = options.open_workspace(config, data_dir).suppressions.active()
    if as_json:
        output.print_json({"suppressed": people})
    elif people:
        rows = [(each.id, ", ".join(each.subjects), each.created[:10]) for each in people]
        output.table(("Id", "Identifiers", "Since"), rows)
    else:
        output.say("Nobody is suppressed.")


@app.command()
def release(
    person: Annotated[str, typer.Argument(metavar="ID", help="From `memcat suppressed list`.")],
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Let agents remember the person again, and destroy the stored identifiers.

    Example: memcat suppressed release person-1a2b3c4d
    """
    from memcat.catalog.chain import Entry

    workspace = options.open_workspace(config, data_dir)
    workspace.suppressions.release(person)
    workspace.ledger.append(Entry("suppression-release", "complete", person))
    if as_json:
        output.print_json({"released": person})
    else:
        output.say(f"Released {person}.")
