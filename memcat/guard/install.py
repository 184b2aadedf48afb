"""Installs, checks and removes the hook in every config folder of Claude Code and Codex."""

from __future__ import annotations

import json
import os
import shutil
import sysconfig
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memcat.agents import AGENTS
from memcat.catalog.chain import Entry
from memcat.catalog.private import write_private
from memcat.guard.compiling import compile_snapshot
from memcat.guard.homes import homes_of, usual_home
from memcat.guard.registration import PROGRAM, Hook, Registration
from memcat.guard.settings_file import paths_to_make
from memcat.guard.snapshot import observe_marker, snapshot_path
from memcat.model import Problem, UsageError
from memcat.records import SourceError, as_problem
from memcat.workspace import SearchScope, Workspace, discover


@dataclass
class Guard:
    hooks: list[Hook] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def install(workspace: Workspace, agents: Sequence[str] = (), *, observe: bool = False) -> Guard:
    command, files = _command(workspace), _hook_files(workspace, agents)
    if not files or agents:
        missing = [agent for agent in agents or AGENTS if agent not in files.values()]
        files |= {usual_home(workspace.env, a) / AGENTS[a].hooks_file: a for a in missing}
    workspace.ledger.append(Entry("guard-install", "observe" if observe else "enforce"))
    marker = Path(observe_marker(str(workspace.data_dir)))
    if observe:
        write_private(marker, b"")
    else:
        marker.unlink(missing_ok=True)
    new = {
        str(path): {"agent": agent, "made": paths_to_make(path)} for path, agent in files.items()
    }
    write_private(_record(workspace), json.dumps(new | _installed(workspace)).encode())
    guard = _on_each(workspace, files, lambda registration: registration.add(command))
    compile_snapshot(workspace)
    return guard


def status(
    workspace: Workspace, agents: Sequence[str] = (), policy_error: UsageError | None = None
) -> Guard:
    guard = _on_each(workspace, _hook_files(workspace, agents), lambda _: None)
    try:
        if policy_error:
            raise policy_error
        workspace.holds.active()
        workspace.suppressions.active()
    except UsageError as error:
        reason = f"{error.message} Until that is mended, the hook refuses all use of memory."
        guard.problems.append(Problem("guard-broken", None, None, reason, error.next_step))
    return guard


def uninstall(workspace: Workspace, agents: Sequence[str] = ()) -> Guard:
    installed = _installed(workspace)

    def remove(registration: Registration) -> None:
        registration.remove()
        made = installed.pop(str(registration.path), {}).get("made", [])
        registration.file.discard_if_blank(made)

    guard = _on_each(workspace, _hook_files(workspace, agents), remove)
    with suppress(UsageError, OSError):  # a damaged data folder must not keep the hook in place
        if installed:
            write_private(_record(workspace), json.dumps(installed).encode())
        else:
            own = (place(str(workspace.data_dir)) for place in (snapshot_path, observe_marker))
            for path in (_record(workspace), *map(Path, own)):
                path.unlink(missing_ok=True)
        workspace.ledger.append(
            Entry("guard-uninstall", "incomplete" if guard.problems else "complete")
        )
    return guard


def _on_each(
    workspace: Workspace, files: dict[Path, str], act: Callable[[Registration], None]
) -> Guard:
    guard = Guard()
    for path, agent in files.items():
        try:
            registration = Registration(agent, path)
            act(registration)
            guard.hooks.append(registration.status(workspace.env))
        except (SourceError, OSError) as error:
            problem = as_problem(error, None, str(path))
            guard.problems.append(problem)
            guard.hooks.append(Hook(agent, str(path), "broken", installed=False))
    return guard


def _hook_files(workspace: Workspace, agents: Sequence[str]) -> dict[Path, str]:
    if unknown := sorted(set(agents) - set(AGENTS)):
        raise UsageError(f"There is no hook for {unknown[0]!r}.", f"Choose {' or '.join(AGENTS)}.")
    env = workspace.env
    files: dict[Path, str] = {}
    with discover(workspace, SearchScope(local=True)) as inventory:
        stores = inventory.stores
    for name, agent in AGENTS.items():
        homes = homes_of(env, name, stores)
        if not homes and shutil.which(agent.program, path=env.variables.get("PATH", "")):
            homes = [usual_home(env, name)]  # installed, but never started
        files |= {home / agent.hooks_file: name for home in homes}
    earlier = {Path(path): entry["agent"] for path, entry in _installed(workspace).items()}
    files |= {path: agent for path, agent in earlier.items() if path.exists()}
    return {path: agent for path, agent in files.items() if agent in (agents or AGENTS)}


def _record(workspace: Workspace) -> Path:
    """Which settings files have the hook, and which of them memcat had to create."""
    return workspace.data_dir / "guard/installed.json"


def _installed(workspace: Workspace) -> dict[str, dict[str, Any]]:
    try:
        return dict(json.loads(_record(workspace).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _command(workspace: Workspace) -> str:
    """Whole paths: an agent started from a desktop lacks the shell's PATH and variables."""
    folders = [sysconfig.get_path("scripts"), workspace.env.variables.get("PATH", "")]
    program = shutil.which(PROGRAM, path=os.pathsep.join(folders))
    if not program:
        raise UsageError(f"The program {PROGRAM} was not found.", "Reinstall agent-memcat.")
    words = [Path(program).absolute().as_posix(), "--data-dir", workspace.data_dir.as_posix()]
    words += ["--config", workspace.config.path.as_posix()]
    return workspace.env.system.command_line(words)
