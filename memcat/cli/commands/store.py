from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from memcat.cli import options, output
from memcat.model import UsageError

if TYPE_CHECKING:
    from memcat.env import Env

app = typer.Typer(help="Name stores that memcat does not find by itself.", no_args_is_help=True)


@app.command()
def add(
    name: Annotated[str, Argument(help="Such as team-notes.")],
    path: Annotated[str | None, Argument(help="Its folder or file, if it has one.")] = None,
    scanner: Annotated[
        str, Option("--type", metavar="TYPE", help="`memcat scanners` lists the types.")
    ] = "folder",
    client: Annotated[
        str | None, Option(metavar="NAME", help="All in it is this client's.")
    ] = None,
    settings: Annotated[
        options.Many, Option("--set", metavar="FIELD=VALUE", help="Another field of its type.")
    ] = None,
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Name a store in the policy file, which keeps its comments. A purge then erases there too.

    Example: memcat store add quillbird ~/.quillbird --type agent
    """
    from memcat.policy.stores import add_store
    from memcat.workspace import Workspace

    workspace = Workspace.open(config, data_dir, home, config_may_be_new=True)
    workspace.database.refuse_if_lost()
    if "/" in name and path is None:
        raise UsageError("The store needs a name.", f"Run `memcat store add NAME {name}`.")
    entry: dict[str, Any] = {"name": name, "type": scanner}
    if path is not None:
        entry["path"] = _checked_path(workspace.env, path)
    if client:
        entry["client"] = client
    for setting in settings or ():
        field, equals, value = setting.partition("=")
        if not equals or field in entry:
            step = "Write each field once, as in --set kind=transcript."
            raise UsageError(f"--set {field} has no value, or was already given.", step)
        entry[field] = _list_or_text(value)
    add_store(workspace.config.path, entry)
    if as_json:
        output.print_json({"store": entry, "config": workspace.config.path})
    else:
        output.say(f"{name}: {entry.get('path', scanner)} (in {workspace.config.path})")


def _list_or_text(value: str) -> list[str] | str:
    """A list is written as in the policy file: [one, two]."""
    if value.startswith("[") and value.endswith("]"):
        return [each.strip() for each in value[1:-1].split(",") if each.strip()]
    return value


def _checked_path(env: Env, typed: str) -> str:
    from memcat.workspace.search_scope import project_path

    path = Path(project_path(env, typed.strip() or "."))
    if env.home.is_relative_to(path) or not typed.strip():
        reason = f"{path} holds more than a store: a purge would edit every file in it."
        raise UsageError(reason, "Give the folder of the agent or of the notes.")
    if not path.exists():
        raise UsageError(f"{path} does not exist.", "Give the store's folder or file.")
    return output.short_path(str(path), env.home)
