"""Options of the commands that call a server's team memory."""

from __future__ import annotations

from typing import Annotated

from typer import Option

LOCAL_SERVER = "http://127.0.0.1:8750"

Store = Annotated[
    str | None, Option("--store", metavar="NAME", help="Needed if the token may use several.")
]
About = Annotated[
    str | None, Option("--user-id", metavar="ID", help="The person whom the memory is about.")
]
Server = Annotated[
    str, Option("--server", metavar="URL", envvar="MEMCAT_SERVER", help="Also MEMCAT_SERVER.")
]
Token = Annotated[
    str | None, Option("--token", metavar="TOKEN", envvar="MEMCAT_TOKEN", help="Also MEMCAT_TOKEN.")
]
CaFile = Annotated[
    str | None,
    Option("--ca-file", metavar="FILE", help="The authority of the server's certificate."),
]
