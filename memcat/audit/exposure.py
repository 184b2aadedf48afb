"""Stores that others can read or that leave the machine, and holds that an agent will break."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from memcat import system
from memcat.audit.repositories import Repository
from memcat.audit.survey import Survey
from memcat.env import Env
from memcat.model import NOTE_KINDS, Finding, Severity, Store
from memcat.policy.holds import broken_by_clean_up
from memcat.records import Source
from memcat.sources.folder import FolderSource

_SYNCED = re.compile(
    r"(?:Dropbox|OneDrive|GoogleDrive)(?:[ -].*)?|Google Drive|My Drive|iCloud ?Drive|Box(?: Sync)?"
    r"|Mobile Documents|CloudStorage|Nextcloud|ownCloud|pCloud ?Drive|MEGA(?:sync)?|Seafile"
)
_SYNC_MARKERS = {".stfolder": "Syncthing", ".dropbox.cache": "Dropbox", ".sync/ID": "Resilio Sync"}
_MOST_LISTED = 20


def exposures(survey: Survey) -> Iterator[Finding]:
    places = _Places(survey.workspace.env)
    if survey.workspace.holds.active():
        survey.measure(s for s in survey.sources if not isinstance(s, FolderSource))
    for source in survey.sources:
        with survey.reading(source):
            yield from _broken_holds(survey, source.store)
            if not source.store.remote:
                private, loaded = _files(survey, source)
                yield from _open_to_others(survey, source.store, places, private, loaded)
                yield from _leaving(survey, source, places, private)


def _files(survey: Survey, source: Source) -> tuple[list[Path], list[Path]]:
    """Those that are nobody else's business, and those whose text the agent obeys."""
    if not isinstance(source, FolderSource):
        roots = [root.resolve() for root in source.roots if root.is_file()]
        return roots, roots
    private, loaded = [], []
    for entry in (entry for entry in survey.entries(source) if entry.size):
        kinds = {entry.rule.kind, *(table.kind for table in entry.rule.tables.values())}
        path = Path(os.path.realpath(entry.path))
        # A project's instructions and skills are meant to be shared.
        if kinds & {"memory", "transcript"} or entry.name.endswith(".local.md"):
            private.append(path)
        if entry.rule.kind in NOTE_KINDS:
            loaded.append(path)
    return private, loaded


class _Places:
    """Facts about folders, each looked up once."""

    def __init__(self, env: Env) -> None:
        self._env, self._home = env, Path(os.path.realpath(env.home))
        self.repository = cache(self._repository)
        self.service = cache(self._service)
        self._can_enter = cache(self._others_can_enter)

    def others_may(self, path: Path, permission: int) -> bool:
        with suppress(FileNotFoundError):
            return _is_granted(path.stat(), permission) and self._can_enter(path.parent)
        return False

    def _others_can_enter(self, folder: Path) -> bool:
        is_open = _is_granted(folder.stat(), stat.S_IXOTH)
        return is_open and (folder in (self._home, folder.parent) or self._can_enter(folder.parent))

    def _is_top(self, folder: Path) -> bool:
        return folder == folder.parent or (self._env.confined and folder == self._home)

    def _repository(self, folder: Path) -> Repository | None:
        if os.path.lexists(folder / ".git"):
            return Repository(folder, self._env)
        return None if self._is_top(folder) else self.repository(folder.parent)

    def _service(self, folder: Path) -> str | None:
        if _SYNCED.fullmatch(folder.name):
            return "iCloud" if folder.name == "Mobile Documents" else folder.name
        for marker, service in _SYNC_MARKERS.items():
            if os.path.lexists(folder / marker):
                return service
        return None if self._is_top(folder) else self.service(folder.parent)


def _is_granted(status: os.stat_result, permission: int) -> bool:
    to_group = status.st_mode & permission << 3 and _has_others(status.st_gid, status.st_uid)
    return bool(status.st_mode & permission or to_group)


@cache
def _has_others(group_id: int, user_id: int) -> bool:
    return system.current.group_has_others(group_id, user_id)


def _open_to_others(
    survey: Survey, store: Store, places: _Places, private: list[Path], loaded: list[Path]
) -> Iterator[Finding]:
    if not system.current.has_file_modes:
        return
    step = "Run `chmod go-rwx` on these files, or on a folder above them, such as your home."
    if readable := [path for path in private if places.others_may(path, stat.S_IROTH)]:
        reason = "Other users of this machine can read it."
        yield _finding(survey, store, "readable-by-others", "medium", reason, step, readable)
    writable = [
        path
        for path in loaded
        if places.others_may(path, stat.S_IWOTH)
        or (places.others_may(path.parent, stat.S_IWOTH) and not _is_sticky(path.parent))
    ]
    if writable:
        reason = "Other users of this machine can change what the agent loads from it."
        yield _finding(survey, store, "writable-by-others", "high", reason, step, writable)


def _is_sticky(folder: Path) -> bool:
    return bool(folder.stat().st_mode & stat.S_ISVTX)


def _leaving(
    survey: Survey, source: Source, places: _Places, files: list[Path]
) -> Iterator[Finding]:
    store = source.store
    if synced := [path for path in files if places.service(path.parent)]:
        reason = f"It lies in a folder that {places.service(synced[0].parent)} copies elsewhere."
        step = "Move it out of that folder. No purge reaches the service's copies."
        yield _finding(survey, store, "synced-folder", "medium", reason, step, synced)
    # Codex keeps its memory under git itself, and such a history is a part of the store.
    entries = source.entries if isinstance(source, FolderSource) else []
    own = {Path(os.path.realpath(entry.path)).parent for entry in entries if entry.form == "git"}
    by_repository: dict[Repository, list[Path]] = {}
    for path in files:
        repository = places.repository(path.parent)
        while repository and repository.top in own and not repository.has_remote:
            repository = places.repository(repository.top.parent)
        if repository:
            by_repository.setdefault(repository, []).append(path)
    for repository, inside in by_repository.items():
        if tracked := [path for path in inside if repository.tracks(path)]:
            reason = f"The git repository {repository.top} tracks it."
            step = "Untrack and ignore it. No purge reaches that history or its clones."
            yield _finding(survey, store, "git-repository", "high", reason, step, tracked)
        elif exposed := [path for path in inside if not repository.ignores(path)]:
            reason = f"It lies in the git repository {repository.top}, which does not ignore it."
            step = "Add it to .gitignore, before a commit takes it along."
            yield _finding(survey, store, "git-repository", "medium", reason, step, exposed)


def _broken_holds(survey: Survey, store: Store) -> Iterator[Finding]:
    for hold in broken_by_clean_up(survey.workspace.holds.active(), store):
        days = store.controls["expiry_days"]
        reason = f"{hold.id} covers it, but {store.agent} deletes from it after {days:g} days."
        step = f"Raise {store.agent}'s own retention, or copy what is held to a safe place."
        if "expiry_file" in store.controls:
            step = "To stop that: memcat hold stop-cleanup"
        yield _finding(survey, store, "hold-expires", "high", reason, step, [], hold.id)


def _finding(
    survey: Survey,
    store: Store,
    rule: str,
    severity: Severity,
    reason: str,
    step: str,
    files: Sequence[Path],
    text: str = "",
) -> Finding:
    return Finding(
        survey.finding_id(store.location, store.agent, rule, severity, text),
        "exposure",
        rule,
        severity,
        store.id,
        store.location,
        {},
        text or (files[0].name if len(files) == 1 else f"{len(files)} files"),
        reason,
        step,
        [{"type": "file", "path": str(path)} for path in files[:_MOST_LISTED]],
    )
