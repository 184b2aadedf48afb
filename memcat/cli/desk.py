"""How `request` and `fleet` reach the server: over HTTP, or through its database."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from memcat.cli.commands._server import DatabaseUrl
from memcat.cli.options import Config, DataDir, open_workspace
from memcat.cli.output import warn
from memcat.model import UsageError

Server = Annotated[
    str | None,
    Option(
        "--server",
        envvar="MEMCAT_SERVER",
        metavar="URL",
        help="The server. Without it, its database on this machine is used.",
    ),
]
Token = Annotated[
    str | None,
    Option(
        "--token",
        envvar="MEMCAT_TOKEN",
        metavar="TOKEN",
        help="Act as this token's user. On the server's machine, the default is you, as an admin.",
    ),
]

_LARGEST_PAGE = 1000


Desk = Any  # the server's `Desk` or a `RemoteDesk`; both are called with keyword arguments

_PLACE = {
    "server": Server,
    "token": Token,
    "database": DatabaseUrl,
    "config": Config,
    "data_dir": DataDir,
}


def at_desk(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options that say where the server is, in place of its first argument."""
    _, *own = inspect.signature(command, eval_str=True).parameters.values()
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in _PLACE.items()
    ]

    def run(**arguments: Any) -> None:
        place = {name: arguments.pop(name) for name in _PLACE}
        with _open_desk(may_be_new=command.__name__ == "create", **place) as desk:
            command(desk, **arguments)

    run.__name__, run.__doc__ = command.__name__, command.__doc__
    run.__annotations__ = {each.name: each.annotation for each in (*own, *added)}
    run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    return run


@contextmanager
def _open_desk(
    server: str | None,
    token: str | None,
    database: str | None,
    config: Path | None,
    data_dir: Path | None,
    may_be_new: bool,
) -> Iterator[Desk]:
    token = (token or "").strip()
    if server:
        from memcat.client.remote_desk import RemoteDesk
        from memcat.client.transport import Transport

        if not token:
            raise UsageError("--server needs a token.", "Give --token, or set MEMCAT_TOKEN.")
        with closing(Transport(server, token)) as transport:
            yield RemoteDesk(transport)
        return

    from memcat.server import link

    workspace = open_workspace(config, data_dir)
    if not (database or link.has_server(workspace)):
        step = "Give --server URL and --token, or start one here with `memcat serve`."
        if not may_be_new:
            raise UsageError("No server has run on this machine.", step)
        warn(f"No server has run on this machine, so this reaches no laptop yet. {step}")
    backend = link.open_backend(workspace, database)
    from memcat.server.errors import ApiError
    from memcat.server.fleet import desk

    if not (identity := backend.identify(token) if token else link.operator()):
        raise UsageError("The token is unknown, expired or revoked.", "Ask for a new one.")
    try:
        yield desk.Desk(backend, identity, company=workspace.config.file.company)
    except ApiError as error:
        refused = "Refused: " if error.status == 403 else ""
        raise UsageError(refused + error.message) from None


def every(listing: Callable[..., Any], **arguments: Any) -> list[dict[str, Any]]:
    """All pages of one of the desk's lists."""
    items: list[dict[str, Any]] = []
    page, pages = 0, 1
    while page < pages:
        page += 1
        found = listing(page=page, size=_LARGEST_PAGE, **arguments)
        items, pages = [*items, *found["items"]], found["pages"]
    return items
