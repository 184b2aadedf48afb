"""Options of the commands that use the server's database."""

from __future__ import annotations

from typing import Annotated

from typer import Option

from memcat.cli.options import Many

DatabaseUrl = Annotated[
    str | None,
    Option(
        "--database",
        metavar="URL",
        envvar="MEMCAT_DATABASE_URL",
        help="postgresql://… or sqlite:///…; by default the last one used, else SQLite.",
    ),
]
Teams = Annotated[Many, Option("--team", metavar="NAME", help="A team of the user's; repeatable.")]
WorksFor = Annotated[
    Many,
    Option("--client", metavar="NAME", help="The client it works for, which walls off the others."),
]
Role = Annotated[
    str, Option("--role", metavar="ROLE", help="member, viewer, officer, admin or enroll.")
]
