"""Installs `watch` as a service of its user: systemd on Linux, launchd on macOS."""

from __future__ import annotations

import os
import plistlib
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from memcat.agents import AGENTS
from memcat.catalog.private import write_private
from memcat.env import Env
from memcat.model import UsageError

_UNIT, _LABEL = "memcat-watch.service", "memcat.watch"
# A service gets none of the shell's variables, and these say where the stores are.
_PLACES = [name for agent in AGENTS.values() for name in (agent.variable, *agent.other_variables)]
_XDG = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")


@dataclass
class Service:
    path: Path
    installed: bool
    running: bool


def install(env: Env, arguments: Sequence[str]) -> Service:
    command = [sys.executable, "-m", "memcat", "watch", *arguments]
    variables = {name: value for name in (*_PLACES, *_XDG) if (value := env.variables.get(name))}
    path = _path(env)
    if env.platform == "darwin":
        job: dict[str, object] = {
            "Label": _LABEL,
            "ProgramArguments": command,
            "EnvironmentVariables": variables,
        }
        job |= {
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ProcessType": "Background",
        }
        _ask(env, "launchctl", "bootout", f"gui/{os.getuid()}/{_LABEL}")
        write_private(path, plistlib.dumps(job))
        return Service(path, True, _ask(env, "launchctl", "bootstrap", f"gui/{os.getuid()}", path))
    write_private(path, _unit(command, variables).encode())
    wanted = path.parent / "default.target.wants" / _UNIT
    wanted.parent.mkdir(exist_ok=True)
    wanted.unlink(missing_ok=True)
    wanted.symlink_to(path)
    reloaded = _ask(env, "systemctl", "--user", "daemon-reload")
    return Service(path, True, reloaded and _ask(env, "systemctl", "--user", "restart", _UNIT))


def uninstall(env: Env) -> Service:
    path = _path(env)
    if not path.exists():
        return Service(path, False, False)
    if env.platform == "darwin":
        _ask(env, "launchctl", "bootout", f"gui/{os.getuid()}/{_LABEL}")
        path.unlink()
    else:
        _ask(env, "systemctl", "--user", "stop", _UNIT)
        (path.parent / "default.target.wants" / _UNIT).unlink(missing_ok=True)
        path.unlink()
        _ask(env, "systemctl", "--user", "daemon-reload")
    return Service(path, False, False)


def _path(env: Env) -> Path:
    if env.platform == "darwin":
        return env.home / f"Library/LaunchAgents/{_LABEL}.plist"
    if env.platform == "win32":
        step = "Have the Task Scheduler run `memcat watch` when you sign in."
        raise UsageError("memcat cannot install a service on Windows.", step)
    return env.xdg("config")[0] / "systemd/user" / _UNIT


def _unit(command: Sequence[str], variables: Mapping[str, str]) -> str:
    lines = ["[Unit]", "Description=memcat: watch what AI agents remember", "", "[Service]"]
    lines.append("ExecStart=" + " ".join(_quoted(word).replace("$", "$$") for word in command))
    lines += [f"Environment={_quoted(f'{name}={value}')}" for name, value in variables.items()]
    lines += ["Restart=on-failure", "RestartSec=30", "Nice=10", "", "[Install]"]
    return "\n".join([*lines, "WantedBy=default.target", ""])


def _quoted(word: str) -> str:
    for plain, escaped in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("%", "%%")):
        word = word.replace(plain, escaped)
    return f'"{word}"'


def _ask(env: Env, program: str, *arguments: object) -> bool:
    found = shutil.which(program, path=env.variables.get("PATH"))
    try:
        command = [found or program, *map(str, arguments)]
        return (
            bool(found) and not subprocess.run(command, capture_output=True, timeout=30).returncode
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
