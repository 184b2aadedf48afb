"""Stores that others can read or that leave the machine, and holds that an agent will break."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from memcat import system
from memcat.audit.folders import File, Folder, Folders
from memcat.audit.repositories import Repository
from memcat.audit.survey import Survey
from memcat.catalog.holds import Hold
from memcat.model import NOTE_KINDS, Finding, Severity, Store
from memcat.policy.holds import broken_by_clean_up
from memcat.records import Source
from memcat.sources.folder import Files, FolderSource

_MOST_LISTED = 20


def exposures(survey: Survey) -> Iterator[Finding]:
    folders = Folders(survey.workspace.env)
    if holds := survey.workspace.holds.active():
        survey.measure(s for s in survey.sources if not isinstance(s, FolderSource))
    for source in survey.sources:
        with survey.reading(source):
            yield from _broken_holds(survey, source.store, holds)
            if not source.store.remote:
                private, loaded = _files(survey, source, folders)
                yield from _open_to_others(survey, source.store, private, loaded)
                yield from _synced(survey, source.store, private)
                yield from _in_repositories(survey, source, private)


def _files(survey: Survey, source: Source, folders: Folders) -> tuple[list[File], list[File]]:
    """Those that are nobody else's business, and those whose text the agent obeys."""
    if not isinstance(source, FolderSource):
        roots = [folders.file(str(root)) for root in source.roots if root.is_file()]
        return roots, roots
    private, loaded = [], []
    entries = [entry for entry in survey.entries(source) if entry.size]
    has_links = bool(entries and source.linked)
    for entry in entries:
        file = folders.file(entry.path, may_be_link=has_links)
        # A project's instructions and skills are meant to be shared.
        if _is_private(entry.rule) or entry.name.endswith(".local.md"):
            private.append(file)
        if entry.rule.kind in NOTE_KINDS:
            loaded.append(file)
    return private, loaded


@lru_cache(maxsize=1024)
def _is_private(rule: Files) -> bool:
    kinds = {rule.kind, *(table.kind for table in rule.tables.values())}
    return bool(kinds & {"memory", "transcript"})


def _open_to_others(
    survey: Survey, store: Store, private: list[File], loaded: list[File]
) -> Iterator[Finding]:
    if not system.current.has_file_modes:
        return
    step = "Run `chmod go-rwx` on these files, or on a folder above them, such as your home."
    if readable := [file for file in private if file.others_may(stat.S_IROTH)]:
        reason = "Other users of this machine can read it."
        yield _finding(survey, store, "readable-by-others", "medium", reason, step, readable)
    writable = [
        file
        for file in loaded
        if file.others_may(stat.S_IWOTH) or file.folder.others_can_replace_files
    ]
    if writable:
        reason = "Other users of this machine can change what the agent loads from it."
        yield _finding(survey, store, "writable-by-others", "high", reason, step, writable)


def _synced(survey: Survey, store: Store, files: list[File]) -> Iterator[Finding]:
    if synced := [file for file in files if file.folder.sync_service]:
        reason = f"It lies in a folder that {synced[0].folder.sync_service} copies elsewhere."
        step = "Move it out of that folder. No purge reaches the service's copies."
        yield _finding(survey, store, "synced-folder", "medium", reason, step, synced)


def _in_repositories(survey: Survey, source: Source, files: list[File]) -> Iterator[Finding]:
    store = source.store
    for repository, inside in _by_repository(source, files).items():
        if tracked := [file for file in inside if repository.tracks(file.path)]:
            reason = f"The git repository {repository.top} tracks it."
            step = "Untrack and ignore it. No purge reaches that history or its clones."
            yield _finding(survey, store, "git-repository", "high", reason, step, tracked)
        elif exposed := [file for file in inside if not repository.ignores(file.path)]:
            reason = f"It lies in the git repository {repository.top}, which does not ignore it."
            step = "Add it to .gitignore, before a commit takes it along."
            yield _finding(survey, store, "git-repository", "medium", reason, step, exposed)


def _by_repository(source: Source, files: list[File]) -> dict[Repository, list[File]]:
    # Codex keeps its memory under git itself, and such a history is a part of the store.
    entries = source.entries if isinstance(source, FolderSource) else []
    own = {Path(os.path.realpath(entry.path)).parent for entry in entries if entry.form == "git"}
    by_repository: dict[Repository, list[File]] = {}
    for file in files:
        folder: Folder | None = file.folder
        while folder and (repository := folder.repository):
            if not own or repository.top not in own or repository.has_remote:
                by_repository.setdefault(repository, []).append(file)
                break
            folder = folder.parent
    return by_repository


def _broken_holds(survey: Survey, store: Store, holds: list[Hold]) -> Iterator[Finding]:
    for hold in broken_by_clean_up(holds, store):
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
    files: Sequence[File],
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
        [{"type": "file", "path": file.path} for file in files[:_MOST_LISTED]],
    )
