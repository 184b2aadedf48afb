from __future__ import annotations

from typing import Annotated

from typer import Option

from memcat.cli import options, output
from memcat.cli.commands._server import DatabaseUrl, Role, Teams, WorksFor
from memcat.model import UsageError


def command(
    action: Annotated[
        str, Option("--action", metavar="ACTION", help="Such as recall, remember or forget.")
    ],
    store: Annotated[
        str | None, Option("--store", metavar="NAME", help="An entry in the policy file.")
    ] = None,
    user: Annotated[str | None, Option("--user", metavar="NAME", help="Who asks.")] = None,
    teams: Teams = None,
    clients: WorksFor = None,
    role: Role = "member",
    token: Annotated[
        str | None, Option("--token", metavar="ID", help="Ask as this token instead.")
    ] = None,
    text: Annotated[
        str | None, Option("--text", metavar="TEXT", help="What would be written or erased.")
    ] = None,
    database: DatabaseUrl = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Show why the server would clear or refuse a request. Nothing is done or recorded.

    \b
      memcat explain --user ana --team billing --action recall --store billing
    """
    from memcat.server import link, location

    if bool(user) == bool(token) or (token and (teams or clients or role != "member")):
        raise UsageError("Say who asks.", "Give --user with its teams and clients, or --token.")
    location.need_extra("sqlalchemy", "prometheus_client")
    from memcat.server import tokens
    from memcat.server.explaining import explain
    from memcat.server.rules import Rulebook

    workspace = options.open_workspace(config, data_dir)
    backend = link.open_backend(workspace, database)
    with backend.database.read() as connection:
        rules = Rulebook(workspace, backend).current(connection)
        given = tokens.named(connection, token) if token else None
    who = given.identity if given else tokens.identity_of(user or "", teams, clients, role)
    result = explain(rules, who, action, store, text, given.status if given else "active")
    if as_json:
        output.print_json(result)
        return
    verdict, style = ("Cleared", "bold green") if result.permit else ("Refused", "bold red")
    output.say(f"{verdict} by the rule {result.rule}: {result.reason}", style)
    for name, values in result.facts.items():
        output.say(
            f"{name.replace('_', ' ').capitalize()}: {', '.join(values) or 'none'}", indent=2
        )
