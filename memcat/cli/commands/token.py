from __future__ import annotations

from typing import Annotated

import typer
from typer import Argument, Option

from memcat.cli import options, output
from memcat.cli.commands._server import DatabaseUrl, Role, Teams, WorksFor
from memcat.model import UsageError

app = typer.Typer(help="Create, list and revoke the server's tokens.", no_args_is_help=True)


@app.command()
def create(
    user: Annotated[str, Option("--user", metavar="NAME", help="Whose token it is.")],
    teams: Teams = None,
    clients: WorksFor = None,
    role: Role = "member",
    expires: Annotated[
        str,
        Option("--expires", "--ttl", metavar="PERIOD", help="Such as 15m, 12h, 90d or 1y."),
    ] = "90d",
    database: DatabaseUrl = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Print a new token. Only its hash is kept, so it is shown this once.

    \b
      memcat token create --user ana --team billing --client acme
    """
    from memcat.server import link

    days = _days(expires)
    backend = link.open_backend(options.open_workspace(config, data_dir), database)
    from memcat.server import tokens

    token = tokens.new_token(tokens.identity_of(user, teams, clients, role), days)
    backend.clear(link.operator(), "token-create", ref=token.id)
    with backend.database.write() as connection:
        secret = tokens.issue(connection, token)
    facts = token.describe()
    if as_json:
        output.print_json({"token": secret, **facts})
    else:
        output.say(secret)
        output.say(f"{token.id} expires {facts['expires']}. It is not shown again.", err=True)


@app.command("list")
def list_tokens(
    database: DatabaseUrl = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Show every token, without its secret."""
    from memcat.server import link

    workspace, listed = options.open_workspace(config, data_dir), []
    if database or link.has_server(workspace):
        backend = link.open_backend(workspace, database)
        from memcat.server import tokens

        with backend.database.read() as connection:
            listed = [token.describe() for token in tokens.all_tokens(connection)]
    if as_json:
        output.print_json({"tokens": listed})
    elif listed:
        headers = ("id", "user", "teams", "clients", "role", "expires", "status")
        cells = ([token[header] for header in headers] for token in listed)
        rows = ([", ".join(c) if isinstance(c, tuple) else c for c in row] for row in cells)
        output.table([header.capitalize() for header in headers], rows)
    else:
        output.say("There are no tokens. `memcat token create --user NAME` makes one.")


@app.command()
def revoke(
    token: Annotated[str, Argument(metavar="ID", help="The token's id, or the token itself.")],
    database: DatabaseUrl = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """End a token. Every replica refuses its next request.

    \b
      memcat token revoke tok-3f9a1c0b7d21
    """
    from memcat.server import link

    backend = link.open_backend(options.open_workspace(config, data_dir), database)
    from memcat.server import tokens

    with backend.database.read() as connection:
        found = tokens.named(connection, token)
    backend.clear(link.operator(), "token-revoke", ref=found.id)
    with backend.database.write() as connection:
        tokens.revoke(connection, found.id)
    if as_json:
        output.print_json({**found.describe(), "status": "revoked"})
    else:
        output.say(f"Revoked {found.id} of {found.identity.user}.")


def _days(period: str) -> float:
    from memcat.policy.schema import retention_days

    count, short_units = period[:-1], {"s": 86400, "m": 1440}
    try:
        if period[-1:] in short_units and 0 < int(count) < 10**6:
            return int(count) / short_units[period[-1]]
        if (days := retention_days(period)) and days <= 3650:
            return days
    except ValueError:
        pass
    step = "Write a period of at most ten years, such as 15m, 12h, 90d or 1y."
    raise UsageError(f"A token cannot last {period!r}.", step)
