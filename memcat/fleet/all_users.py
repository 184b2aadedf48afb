"""Runs a command once for each home on a machine, as that home's owner."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memcat import system
from memcat.env import Env
from memcat.fleet.settings import HANDED_DOWN, system_settings
from memcat.model import UsageError

# No variable that moves a store or holds one of root's keys is passed on.
_PASSED_ON = (
    *("PATH", "LANG", "LC_ALL", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *("MEMCAT_SYSTEM_DIR", "MEMCAT_MACHINE_DIR"),
    *("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"),
)
_PATIENCE = 3600  # seconds, so that one stuck home does not starve the others for good


@dataclass
class HomeResult:
    home: str
    code: int
    result: dict[str, Any]  # what the command printed with --json


def for_each_home(
    env: Env, parent: Path | None, arguments: Sequence[str], variables: Mapping[str, str]
) -> list[HomeResult]:
    """Nothing in a home is read or written as root, so a link planted there leads nowhere."""
    if env.system.homes_folder is None:
        step = "Roll out the system-wide config, and schedule `memcat sync` for each user."
        raise UsageError(f"--all-users does not work on {env.system.title}.", step)
    parent = parent or Path(env.system.homes_folder)
    homes = _homes(parent)
    user = env.system.user_id()
    if user != 0 and any(home.stat().st_uid != user for home in homes):
        raise UsageError("--all-users acts as each home's owner.", "Run it as root.")
    passed = {name: env.variables[name] for name in _PASSED_ON if name in env.variables}
    if settings := system_settings(env):
        passed[HANDED_DOWN] = settings.model_dump_json()
    return [_run(home, arguments, {**passed, **variables}) for home in homes]


def _homes(parent: Path) -> list[Path]:
    """Root's folders there, such as lost+found and Shared, are nobody's home."""
    try:
        folders = [each for each in sorted(parent.absolute().iterdir()) if each.is_dir()]
        homes = [each for each in folders if each.stat().st_uid and not each.name.startswith(".")]
    except OSError as error:
        message = f"{parent} cannot be listed: {error.strerror}."
        raise UsageError(message, "Give --homes the folder that holds the homes.") from None
    if not homes:
        raise UsageError(f"{parent} holds no user's home.", "Name another folder with --homes.")
    return homes


def _run(home: Path, arguments: Sequence[str], variables: Mapping[str, str]) -> HomeResult:
    try:
        done = subprocess.run(
            [sys.executable, "-I", "-m", "memcat", *arguments, "--json"],
            env={**variables, "HOME": str(home)},
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            start_new_session=True,  # away from root's terminal
            timeout=_PATIENCE,
            **system.current.as_owner_of(home),
        )
        return HomeResult(str(home), done.returncode, dict(json.loads(done.stdout)))
    except subprocess.TimeoutExpired:
        error = "It did not finish within an hour."
    except (OSError, ValueError, TypeError):
        error = "memcat did not run as its owner. Install it where every user can read it."
    return HomeResult(str(home), 3, {"error": error})
