"""Shows, makes and takes back the settings of a `WallPlan`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from memcat.catalog.chain import Entry
from memcat.catalog.private import write_private
from memcat.guard.settings_file import SettingsFile, paths_to_make
from memcat.guard.wall_plan import Setting, WallPlan
from memcat.model import Limit, Problem, UsageError
from memcat.records import SourceError, as_problem
from memcat.workspace import Workspace


@dataclass
class Walls:
    settings: list[Setting] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    limits: list[Limit] = field(default_factory=list)


@dataclass
class _Step:
    """How to take one setting back."""

    setting: Setting
    before: Any  # None if it was not set
    made_table: bool
    made_paths: list[str]


class _Journal:
    """Encrypted, since a project's path may name a person."""

    def __init__(self, workspace: Workspace) -> None:
        self._vault = workspace.vault
        self._path = workspace.data_dir / f"guard/walls-{workspace.home_key}"
        saved = self._vault.decrypt(self._path.read_text()) if self._path.exists() else []
        self.steps = [_Step(**step | {"setting": Setting(**step["setting"])}) for step in saved]

    def save(self) -> None:
        if self.steps:
            write_private(self._path, self._vault.encrypt([*map(asdict, self.steps)]).encode())
        else:
            self._path.unlink(missing_ok=True)


def show(workspace: Workspace) -> Walls:
    if not workspace.config.file.clients:
        step = "Name each with `memcat client add NAME PATH`."
        raise UsageError("There are no clients to keep apart.", step)
    plan = WallPlan(workspace)
    walls = Walls(plan.settings, list(dict.fromkeys(plan.problems)), plan.limits)
    for setting in walls.settings:
        with _reporting(walls, setting):
            if not workspace.env.allows(Path(setting.path)):
                raise SourceError("outside", "It links out of this home.", "Replace the link.")
            if SettingsFile(Path(setting.path)).get(*setting.key.split(".")) == setting.value:
                setting.state = "in-place"
    return walls


def apply(workspace: Workspace) -> Walls:
    walls, journal = show(workspace), _Journal(workspace)
    wanted = {(setting.path, setting.key) for setting in walls.settings}
    workspace.ledger.append(Entry("wall-apply", "intent"))
    for setting in walls.settings:
        if setting.state == "missing":
            with _reporting(walls, setting):
                _make(setting, journal)
    if not walls.problems:
        _take_back(walls, journal, lambda s: s.stopgap and (s.path, s.key) not in wanted)
    workspace.ledger.append(Entry("wall-apply", "incomplete" if walls.problems else "complete"))
    return walls


def undo(workspace: Workspace) -> Walls:
    walls, journal = Walls(), _Journal(workspace)
    if journal.steps:
        workspace.ledger.append(Entry("wall-undo", "intent"))
        _take_back(walls, journal, lambda _: True)
        workspace.ledger.append(Entry("wall-undo", "incomplete" if walls.problems else "complete"))
    return walls


def _make(setting: Setting, journal: _Journal) -> None:
    path, keys = Path(setting.path), setting.key.split(".")
    file = SettingsFile(path)
    step = _Step(setting, file.get(*keys), file.get(*keys[:-1]) is None, paths_to_make(path))
    file.put(keys, setting.value)
    journal.steps.append(step)
    journal.save()  # first, so that a crash leaves nothing that cannot be taken back
    file.save()
    setting.state = "applied"


def _take_back(walls: Walls, journal: _Journal, chosen: Callable[[Setting], bool]) -> None:
    done = []
    for step in reversed([step for step in journal.steps if chosen(step.setting)]):
        done.append(setting := replace(step.setting, value=step.before, reason=""))
        with _reporting(walls, setting):
            setting.state = "restored" if _restore(step) else "kept"
            journal.steps.remove(step)
    journal.save()
    walls.settings += reversed(done)


def _restore(step: _Step) -> bool:
    """A value that the user has changed since is theirs, and stays."""
    file, keys = SettingsFile(Path(step.setting.path)), step.setting.key.split(".")
    if file.get(*keys) != step.setting.value:
        return bool(file.get(*keys) == step.before)
    if step.before is None:
        file.remove(keys)
    else:
        file.put(keys, step.before)
    if step.made_table:
        file.remove_if_empty(keys[:-1])
    file.save()
    file.discard_if_blank(step.made_paths)
    return True


@contextmanager
def _reporting(walls: Walls, setting: Setting) -> Iterator[None]:
    try:
        yield
    except (SourceError, OSError) as error:
        setting.state = "failed"
        if (problem := as_problem(error, None, setting.path)) not in walls.problems:
            walls.problems.append(problem)
