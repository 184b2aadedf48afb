from __future__ import annotations

from itertools import groupby
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memcat.cli import options
from memcat.cli.output import finish, print_gaps, print_json, print_problems, say, short_path
from memcat.model import UsageError

if TYPE_CHECKING:
    from memcat.guard.walls import Walls

_STATES = {"in-place": "in place", "kept": "left as you changed it"}


def command(
    apply: Annotated[bool, typer.Option("--apply", help="Make the settings.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Restore what --apply changed.")] = False,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    home: options.Home = None,
    json: options.Json = False,
) -> None:
    """Show or make the agent settings that keep each client's memory apart.

    memcat wall --apply
    """
    from memcat.guard import walls
    from memcat.guard.rescue import open_despite_policy

    if apply and undo:
        raise UsageError("--apply and --undo do not go together.", "Give one of them.")
    if undo:
        workspace, _ = open_despite_policy(config, data_dir, home)
        result = walls.undo(workspace)
    else:
        workspace = options.open_workspace(config, data_dir, home)
        result = walls.apply(workspace) if apply else walls.show(workspace)
    if json:
        print_json(result)
    else:
        _print(result, workspace.env.home)
        say(_summary(result, undo))
        print_problems(result.problems)
    finish(result.problems)


def _print(walls: Walls, home: Path) -> None:
    for (path, reason), group in groupby(walls.settings, lambda s: (s.path, s.reason)):
        settings = list(group)
        owners = ", ".join([settings[0].agent, *settings[0].clients])
        say(f"{short_path(path, home)} ({owners})", "bold")
        if reason:
            say(reason, "yellow" if settings[0].stopgap else "dim", 2)
        for setting in settings:
            value = "is unset" if setting.value is None else f"= {dumps(setting.value)}"
            say(f"{setting.key} {value} [{_STATES.get(setting.state, setting.state)}]", indent=2)
        say()
    print_gaps((), walls.limits)


def _summary(walls: Walls, undo: bool) -> str:
    states = {setting.state for setting in walls.settings}
    if "failed" in states:
        return "Not every setting could be changed."
    if undo:
        return "The walls are down." if states else "There are no walls to take down."
    if "missing" in states:
        return "Nothing was changed. `memcat wall --apply` makes these settings."
    if not states:
        return "No setting is needed: neither Claude Code nor Codex shares these clients' memory."
    return (
        "The walls hold for new conversations. Apply again after adding a project; "
        "`memcat wall --undo` takes them down."
    )
