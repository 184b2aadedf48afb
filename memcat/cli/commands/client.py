from __future__ import annotations

import re
from typing import Annotated

import typer

from memcat.cli import options, output
from memcat.model import UsageError

app = typer.Typer(help="Name clients and their projects.", no_args_is_help=True)


@app.command()
def add(
    name: Annotated[str, typer.Argument(help="Such as acme.")],
    paths: Annotated[list[str], typer.Argument(help="Project folders, or quoted glob patterns.")],
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Name a client's projects in the policy file, which keeps its comments.

    Example: memcat client add acme ~/work/acme-billing '~/work/acme-*'
    """
    from memcat.policy.clients import add_client
    from memcat.workspace import Workspace
    from memcat.workspace.search_scope import project_path

    if not re.fullmatch(r"\w[\w. -]{0,62}", name):
        raise UsageError(
            f"{name!r} cannot name a client.", "Use letters, digits, `.`, `_` and `-`."
        )
    workspace = Workspace.open(config, data_dir, home, config_may_be_new=True)
    workspace.database.refuse_if_lost()
    env, path = workspace.env, workspace.config.path
    projects = [project_path(env, each) for each in paths]
    for project in projects:
        if others := set(workspace.config.clients_of([project])) - {name}:
            step = f"Correct that entry in {path} first."
            raise UsageError(f"{project} already belongs to {', '.join(sorted(others))}.", step)
    listed = add_client(path, name, [output.short_path(project, env.home) for project in projects])
    if as_json:
        output.print_json({"client": name, "projects": listed, "config": path})
    else:
        output.say(f"{name}: {', '.join(listed)} (in {path})")


@app.command("list")
def list_clients(
    config: options.Config = None, data_dir: options.DataDir = None, as_json: options.Json = False
) -> None:
    """List the clients in the policy file."""
    clients = options.open_workspace(config, data_dir).config.file.clients
    if as_json:
        listed = [{"name": name, "projects": each.projects} for name, each in clients.items()]
        output.print_json({"clients": listed})
    elif clients:
        output.table(
            ("Client", "Projects"), [(n, ", ".join(c.projects)) for n, c in clients.items()]
        )
    else:
        output.say("No client is named. Add one with `memcat client add NAME PATH`.")
