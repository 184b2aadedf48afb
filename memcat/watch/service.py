"""Installs `watch` as a service of its user."""

from __future__ import annotations

import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from memcat.agents import AGENTS
from memcat.catalog.private import write_private
from memcat.env import Env
from memcat.model import UsageError
from memcat.system.service import ServicePlan

# A service gets none of the shell's variables, and these say where the stores are.
_PLACES = [name for agent in AGENTS.values() for name in (agent.variable, *agent.other_variables)]
_XDG = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")


@dataclass
class Service:
    path: Path
    installed: bool
    running: bool


def install(env: Env, arguments: Sequence[str]) -> Service:
    plan = _plan(env, arguments)
    if not plan.restarts:
        _ask(env, plan.stop)
    write_private(plan.path, plan.definition)
    if plan.link:
        plan.link.parent.mkdir(exist_ok=True)
        plan.link.unlink(missing_ok=True)
        plan.link.symlink_to(plan.path)
    is_loaded = not plan.reload or _ask(env, plan.reload)
    return Service(plan.path, True, is_loaded and _ask(env, plan.start))


def uninstall(env: Env) -> Service:
    plan = _plan(env, ())
    if plan.path.exists():
        _ask(env, plan.stop)
        if plan.link:
            plan.link.unlink(missing_ok=True)
        plan.path.unlink()
        if plan.reload:
            _ask(env, plan.reload)
    return Service(plan.path, False, False)


def _plan(env: Env, arguments: Sequence[str]) -> ServicePlan:
    command = [sys.executable, "-m", "memcat", "watch", *arguments]
    variables = {name: value for name in (*_PLACES, *_XDG) if (value := env.variables.get(name))}
    plan = env.system.service_plan(env.home, env.xdg("config")[0], command, variables)
    if plan is None:
        step = "Have the system's task scheduler run `memcat watch` when you sign in."
        raise UsageError(f"memcat cannot install a service on {env.system.title}.", step)
    return plan


def _ask(env: Env, command: Sequence[str]) -> bool:
    program = shutil.which(command[0], path=env.variables.get("PATH"))
    if not program:
        return False
    try:
        done = subprocess.run([program, *command[1:]], capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0
