"""memcat enroll"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from memcat.cli import output
from memcat.cli.laptop import AllUsers, Homes, describe, print_enrolment, run_for_all_users
from memcat.cli.options import Config, DataDir, Json, Many, open_workspace
from memcat.model import UsageError

TOKEN_VARIABLE = "MEMCAT_ENROLL_TOKEN"


def command(
    url: Annotated[str | None, Argument(metavar="[URL]", help="The company's server.")] = None,
    token: Annotated[
        str | None,
        Option("--token", envvar=TOKEN_VARIABLE, metavar="TOKEN", help="An enrolment token."),
    ] = None,
    allow_erase: Annotated[
        bool | None,
        Option(
            "--allow-erase/--report-only",
            help="Carry out approved erasures. Until this is given, the laptop only reports.",
            show_default=False,
        ),
    ] = None,
    max_erase: Annotated[
        int | None,
        Option(
            min=0, max=10**9, metavar="N", help="The most passages that one request may erase; 500."
        ),
    ] = None,
    client: Annotated[
        str | None,
        Option(metavar="NAME", help='Show the company only this client\'s stores; "" lifts that.'),
    ] = None,
    owner: Annotated[
        Many, Option(metavar="TEXT", help="Your own name or address. A request about you stops.")
    ] = None,
    name: Annotated[
        str | None, Option(metavar="TEXT", help="What officers see; by default HOST/USER.")
    ] = None,
    ca_file: Annotated[
        Path | None, Option(metavar="FILE", help="The authority behind the server's certificate.")
    ] = None,
    server_key: Annotated[
        str | None, Option(metavar="KEY", help="Trust only this key, from `memcat fleet key`.")
    ] = None,
    all_users: AllUsers = False,
    homes: Homes = None,
    rejoin: Annotated[bool, Option(hidden=True)] = True,
    config: Config = None,
    data_dir: DataDir = None,
    as_json: Json = False,
) -> None:
    """Join this laptop to a company's fleet, or change its limits.

    memcat enroll https://memcat.example.com --token TOKEN --allow-erase

    On an enrolled laptop, only the given settings change, and no token is needed.
    """
    from memcat.fleet.joining import enrol
    from memcat.fleet.settings import EnrolSettings

    settings = EnrolSettings(
        url=url,
        token=token.strip() if token else None,
        allow_erase=allow_erase,
        max_erase=max_erase,
        ca_file=str(ca_file.absolute()) if ca_file else None,
        server_key=server_key,
        name=name,
        client=client,
        owner=tuple(owner) if owner else None,
    )
    if all_users or homes:
        if settings.is_personal:
            step = "Each owner sets those with their own `memcat enroll`."
            raise UsageError("--name, --client and --owner do not go with --all-users.", step)
        flags = {
            "--max-erase": max_erase,
            "--ca-file": settings.ca_file,
            "--server-key": server_key,
        }
        arguments = [f"{flag}={value}" for flag, value in flags.items() if value is not None]
        arguments += {True: ["--allow-erase"], False: ["--report-only"], None: []}[allow_erase]
        variables = {TOKEN_VARIABLE: token} if token else {}  # arguments are visible to everyone
        arguments = ["enroll", "--no-rejoin", *([url] if url else []), *arguments]
        run_for_all_users(arguments, variables, homes, config or data_dir, as_json)
        return
    enrolment = enrol(open_workspace(config, data_dir), settings, rejoin=rejoin)
    if as_json:
        output.print_json(describe(enrolment))
    else:
        print_enrolment(enrolment)
        output.say("`memcat sync --dry-run` shows what would be sent; `memcat sync` sends it.")
