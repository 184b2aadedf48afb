"""Stops an agent from deleting held conversations by itself, through the agent's own setting."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from memcat.catalog.chain import Entry
from memcat.guard.settings_file import SettingsFile
from memcat.model import Problem, Store
from memcat.policy.holds import broken_by_clean_up
from memcat.records import SourceError, as_problem
from memcat.workspace import SearchScope, Workspace, scan

KEPT_DAYS = 36500  # Claude Code has no way to say never


@dataclass(frozen=True)
class CleanUp:
    agent: str
    file: str
    setting: str
    days: float  # as it was found


def clean_ups_of_held_stores(workspace: Workspace) -> tuple[list[CleanUp], list[Problem]]:
    """Those that a settings file of the user's governs, and a problem for each other."""
    holds, found, problems = workspace.holds.active(), [], []
    for store in scan(workspace, SearchScope(local=True), save=False).stores:
        if not broken_by_clean_up(holds, store):
            continue
        if "expiry_file" in store.controls:
            facts = (store.controls[f"expiry_{name}"] for name in ("file", "setting", "days"))
            found.append(CleanUp(store.agent, *facts))
        else:
            problems.append(_out_of_reach(store))
    return list(dict.fromkeys(found)), problems


def stop(workspace: Workspace, clean_up: CleanUp) -> Problem | None:
    """The ledger keeps the earlier value. No release puts it back, since that would delete."""
    try:
        settings = SettingsFile(Path(clean_up.file))
        settings.put([clean_up.setting], KEPT_DAYS)
        settings.save()
    except (SourceError, OSError) as error:
        return as_problem(error, None, clean_up.file)
    detail = {"agent": clean_up.agent, "setting": clean_up.setting, "was": clean_up.days}
    workspace.ledger.append(Entry("hold-stop-cleanup", "complete", detail=detail))
    return None


def _out_of_reach(store: Store) -> Problem:
    days, setting = store.controls["expiry_days"], store.controls.get("expiry_setting", "that")
    reason = f"{store.agent} deletes from it after {days:g} days, which memcat cannot change."
    step = f"Raise {setting} where it is set, such as in managed settings, or keep a copy."
    return Problem("unsupported", store.id, store.location, reason, step)
