"""Checks that memcat can do its work on this machine. No result names a person or a path."""

from __future__ import annotations

import errno
import json
import platform
import sqlite3
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from memcat.env import Env
from memcat.guard import install
from memcat.guard.registration import Hook, Registration
from memcat.model import UsageError
from memcat.policy.decide import evaluator
from memcat.subject.prefilter.engines import fastest
from memcat.system.paths import ignores_case
from memcat.testing.laptop import Laptop
from memcat.workspace import SearchScope, Workspace, discover

_PERSON, _KEPT = "Orsolya Vantongeren", "The build runs at noon."
_HOOK_SECONDS = 20


@dataclass
class Check:
    name: str
    ok: bool
    found: str
    next_step: str = ""


def examine(workspace: Workspace, policy_error: UsageError | None) -> list[Check]:
    checks = [_machine(workspace.env), _engine(), _rules()]
    if policy_error:
        checks.append(Check("policy", False, "It cannot be used.", "`memcat scan` says why."))
    return [*checks, _folders(workspace), *_hooks(workspace), _trial_purge(workspace.env)]


def _machine(env: Env) -> Check:
    case = "ignores" if ignores_case(str(env.home)) else "tells apart"
    found = (
        f"memcat {version('agent-memcat')}, Python {platform.python_version()} and SQLite "
        f"{sqlite3.sqlite_version} on {env.system.title} ({platform.machine()}). "
        f"The home's disk {case} upper and lower case."
    )
    return Check("machine", True, found)


def _engine() -> Check:
    engine = fastest()
    step = "Results are the same, but large searches are slower than with Hyperscan."
    return Check("search", True, f"The engine is {engine}.", step if engine == "re" else "")


def _rules() -> Check:
    """The hook starts without their compiled engine, but then refuses every call on memory."""
    try:
        evaluator()
    except Exception as error:  # its message could hold a path
        found = f"They fail to load with {type(error).__name__}."
        return Check("rules", False, found, "Reinstall agent-memcat, with cedarpy.")
    return Check("rules", True, "The guard's rules load.")


def _folders(workspace: Workspace) -> Check:
    with discover(workspace, SearchScope(local=True)) as inventory:
        problems, stores = list(inventory.problems), len(inventory.sources)
        for source in inventory.sources:
            if source.roots:
                problems += source.measure()
    unread = [each for each in problems if each.code in ("unreadable", "placeholder")]
    if not unread:
        return Check("folders", True, f"Nothing was refused. Local stores: {stores}.")
    counts = Counter(problem.code for problem in unread)
    found = ", ".join(f"{count} {code}" for code, count in counts.items())
    # A scanner's own next step may quote a path.
    steps = ["`memcat scan` lists them, each with its next step."]
    if advice := workspace.env.system.step_after(PermissionError(errno.EPERM, "")):
        steps.append(advice)
    return Check("folders", False, f"Some places cannot be read: {found}.", " ".join(steps))


def _hooks(workspace: Workspace) -> Iterator[Check]:
    for hook in install.status(workspace).hooks:
        name = f"hook of {hook.agent}"
        if hook.state == "not-installed":
            yield Check(name, True, "It is not installed.", "`memcat guard install` adds it.")
        elif not hook.active:
            # Its reason may quote a path; its next step never does.
            found = f"It is {hook.state}; `memcat guard status` says why."
            yield Check(name, False, found, hook.next_step)
        elif _starts(workspace.env, hook):
            yield Check(name, True, "It starts from the shell.")
        else:
            step = "Reinstall agent-memcat, then run `memcat guard install`."
            yield Check(name, False, "It is registered, but does not start.", step)


def _starts(env: Env, hook: Hook) -> bool:
    """Asks for its help: a tool call would pass for proof that the agent has run it."""
    line = f"{Registration(hook.agent, Path(hook.path)).command} --help"
    try:
        done = subprocess.run(
            env.system.through_shell(line), input=b"", capture_output=True, timeout=_HOOK_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.stdout.startswith(b"usage: memcat-hook")


def _trial_purge(env: Env) -> Check:
    """In the home, because locks and renames differ from disk to disk."""
    step = "Check that the home is writable and has space. If so, put this output in a bug report."
    try:
        with tempfile.TemporaryDirectory(prefix=".memcat-doctor-", dir=env.home) as folder:
            laptop = Laptop(Path(folder))
            _write_memories(laptop.home)
            receipt = laptop.purge(_PERSON)
            left = b"".join(laptop.files().values())
    except Exception as error:  # its message could hold a path
        return Check("purge", False, f"A trial failed with {type(error).__name__}.", step)
    if receipt["status"] != "complete" or _PERSON.encode() in left:
        return Check("purge", False, "A trial did not erase its made-up person.", step)
    if left.count(_KEPT.encode()) != 2:
        return Check("purge", False, "A trial erased more than its made-up person.", step)
    return Check("purge", True, "A trial erased a made-up person and kept the rest.")


def _write_memories(home: Path) -> None:
    project, lines = str(home / "work"), (f"{_PERSON} leads the audit.", _KEPT)
    folder = home / ".claude/projects/-trial"
    (folder / "memory").mkdir(parents=True)
    (folder / "memory/MEMORY.md").write_text("".join(f"- {line}\n" for line in lines))
    turns = ({"type": "user", "cwd": project, "message": {"content": line}} for line in lines)
    (folder / "trial.jsonl").write_text("".join(json.dumps(turn) + "\n" for turn in turns))
