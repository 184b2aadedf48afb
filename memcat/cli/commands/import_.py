from __future__ import annotations

from typing import Annotated

from typer import Argument, Option

from memcat.cli import options, output
from memcat.cli.commands._server import DatabaseUrl
from memcat.cli.commands._team import CaFile, Token


def command(
    source: Annotated[
        str,
        Argument(
            metavar="SOURCE",
            help="A store's id, an agent, the MCP memory server's file, a note or a folder.",
        ),
    ],
    into: Annotated[
        str, Option("--into", "--to", "--store", metavar="NAME", help="The team store.")
    ],
    server: Annotated[
        str | None,
        Option(
            "--server",
            metavar="URL",
            envvar="MEMCAT_SERVER",
            help="Needed anywhere but on the server's machine.",
        ),
    ] = None,
    token: Token = None,
    ca_file: CaFile = None,
    dry_run: options.DryRun = False,
    database: DatabaseUrl = None,
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Copy notes into team memory. Each is checked like any write, and a rerun adds no copies.

    \b
      memcat import claude-code-1a2b3c4d --into billing
      memcat import memory.jsonl --into billing --server https://memcat.example.com
    """
    from memcat.server.memory import destinations
    from memcat.server.memory.importing import import_notes

    workspace = options.open_workspace(config, data_dir, home)
    if server:
        destination = destinations.over_http(server, token or "", ca_file, into)
    else:
        destination = destinations.in_database(workspace, database, into)
    with destination as opened:
        report = import_notes(workspace, source, opened, dry_run=dry_run)
    if as_json:
        output.print_json(report)
    else:
        verb, counted = "Would offer" if dry_run else "Imported", report.planned or report.imported
        there = f"; {report.unchanged} were there already" if report.unchanged else ""
        output.say(f"{verb} {output.count(counted, 'memory', 'memories')} to {into}{there}.")
        output.print_problems(report.problems)
    output.finish(report.problems)
