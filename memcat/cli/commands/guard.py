from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from memcat.cli import options
from memcat.cli.output import finish, print_json, print_problems, say, short_path, table

if TYPE_CHECKING:
    from memcat.guard.install import Guard
    from memcat.workspace import Workspace

app = typer.Typer(help="Check each tool call of Claude Code and Codex that touches memory.")

Agents = Annotated[
    options.Many, typer.Option("--agent", metavar="NAME", help="Only claude-code, or only codex.")
]


@app.command()
def install(
    observe: Annotated[bool, typer.Option("--observe", help="Only log; refuse nothing.")] = False,
    agent: Agents = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    json: options.Json = False,
) -> None:
    """Add the hook to the agents' settings. Run it again to change the mode.

    memcat guard install --observe
    """
    from memcat.guard.install import install

    workspace = options.open_workspace(config, data_dir)
    guard = install(workspace, agent or (), observe=observe)
    _print(guard, workspace, json)
    if not json and any(hook.installed for hook in guard.hooks):
        say("Restart any running agent. `memcat log` shows each decision.")
    finish(guard.problems)


@app.command()
def status(
    agent: Agents = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    json: options.Json = False,
) -> None:
    """Say whether each agent really runs the hook. Exits 1 if one does not.

    memcat guard status
    """
    from memcat.guard.install import status
    from memcat.guard.rescue import open_despite_policy

    workspace, policy_error = open_despite_policy(config, data_dir)
    guard = status(workspace, agent or (), policy_error)
    _print(guard, workspace, json)
    finish(guard.problems, failed=not guard.hooks or not all(hook.active for hook in guard.hooks))


@app.command()
def uninstall(
    agent: Agents = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    json: options.Json = False,
) -> None:
    """Remove the hook. Other settings stay as they are.

    memcat guard uninstall
    """
    from memcat.guard.install import uninstall
    from memcat.guard.rescue import open_despite_policy

    workspace, _ = open_despite_policy(config, data_dir)
    guard = uninstall(workspace, agent or ())
    _print(guard, workspace, json, advise=False)
    finish(guard.problems)


def _print(guard: Guard, workspace: Workspace, json: bool, *, advise: bool = True) -> None:
    if json:
        print_json(guard)
        return
    if guard.hooks:
        home = workspace.env.home
        rows = [
            (
                h.agent,
                h.state,
                h.mode,
                h.mode and (h.last_run or "not yet"),
                short_path(h.path, home),
            )
            for h in guard.hooks
        ]
        styles = ["green" if hook.active else "yellow" for hook in guard.hooks]
        table(("Agent", "Hook", "Mode", "Last run", "Settings"), rows, styles)
    else:
        say("Neither Claude Code nor Codex was found, so no hook is installed.")
    for hook in guard.hooks:
        if advise and hook.next_step:
            say(f"{hook.agent}: {hook.reason} {hook.next_step}", "yellow")
    print_problems(guard.problems)
