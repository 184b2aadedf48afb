from __future__ import annotations

from typing import Annotated

from typer import Argument, Option

from memcat.cli import options, output


def command(
    name: Annotated[
        str, Argument(metavar="ID|PATH", help="A note, a conversation, or a passage in one.")
    ],
    ids: Annotated[
        bool, Option("--ids", help="List its passages, each with the id that forget takes.")
    ] = False,
    local: options.Local = False,
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Read one note or conversation.

    Of a conversation it shows what you and the model said, without tools and reasoning.

    Example: memcat read 3f9a61c07b2e
    """
    from memcat.cli.content_views import print_reading
    from memcat.workspace import SearchScope
    from memcat.workspace.showing import read

    workspace = options.open_workspace(config, data_dir, home)
    reading = read(workspace, name, SearchScope(local=local))
    if as_json:
        output.print_json(reading)
    else:
        print_reading(reading, workspace.env.home, with_ids=ids)
