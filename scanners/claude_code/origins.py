"""Which project each of Claude Code's folders and conversations belongs to."""

from __future__ import annotations

import os
import re
import stat
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from memcat.plugin import (
    CLAUDE_CODE,
    CONVERSATION_ID,
    LONGEST_SLUG,
    Env,
    describe_process,
    first_field,
    json_lines,
    last_changed,
    open_file,
    paths_in,
    project_slug,
    read_json,
)

_CLEAN_UP, _DEFAULT_CLEAN_UP_DAYS = "cleanupPeriodDays", 30
_PLAN_NAME = re.compile(rb'"slug": ?"([\w-]+)"')
_TAIL = 64 << 10  # once a conversation has a plan, every later record names it


def managed_settings(env: Env) -> list[dict[str, Any]]:
    """What an administrator has set for every user. A later one overrides an earlier one."""
    folder = env.machine_folder(CLAUDE_CODE.name)
    files = (folder / "managed-settings.json", *paths_in(folder, "managed-settings.d/*.json"))
    return [*map(read_json, files), *env.system.device_settings(CLAUDE_CODE.name).values()]


class Origins:
    """Of one config folder."""

    def __init__(self, env: Env, root: Path) -> None:
        self.env, self.root = env, root

    @cached_property
    def state_files(self) -> list[Path]:
        """The default folder keeps its state file, and once its backups, beside itself."""
        beside: list[Path] = []
        if self.root == self.env.home / ".claude":
            with suppress(OSError):
                beside = sorted(self.env.home.glob(".claude.json*"))
        return beside

    @cached_property
    def clean_up(self) -> dict[str, Any]:
        """As a store's controls. No user's file can override what an administrator has set."""
        own = self.root / "settings.json"
        controls = {"expiry_kinds": ["transcript"], "expiry_setting": _CLEAN_UP}
        if not self.env.confined:
            for values in reversed(managed_settings(self.env)):
                if isinstance(days := values.get(_CLEAN_UP), int | float):
                    return {"expiry_days": days, **controls}
        days = read_json(own).get(_CLEAN_UP)
        days = days if isinstance(days, int | float) else _DEFAULT_CLEAN_UP_DAYS
        return {"expiry_days": days, **controls, "expiry_file": str(own)}

    @cached_property
    def folders(self) -> list[Path]:
        parent = self.root / "projects"
        with suppress(OSError), os.scandir(parent) as children:
            if self.env.allows(parent):
                return sorted(Path(c.path) for c in children if c.is_dir(follow_symlinks=False))
        return []  # the user-wide store lists what is there, or says why it cannot

    @property
    def projects(self) -> list[str]:
        return sorted({path for folder in self.folders for path in self.projects_of(folder.name)})

    def projects_of(self, folder: str) -> list[str]:
        """Several, where their names collide."""
        name = folder[:LONGEST_SLUG]
        known = self._by_folder.get(folder, set()) | self._recorded.get(name, set())
        return sorted(known or self._parents.get(name) or self._on_disk(name))

    def sharing_memory(self, folder: Path) -> list[str]:
        """The projects whose memory is a link to the same place as this folder's."""
        twins = self._linked.get(self._memory_of(folder), ()) if self._linked else ()
        return [project for twin in twins for project in self.projects_of(twin)]

    def planned_in(self, plan: str) -> tuple[str, ...]:
        """A plan's file is named by the `slug` of its conversation."""
        return tuple(sorted(self._by_plan.get(plan.partition("-agent-")[0], ())))

    def project_of(self, session: str, likely_folder: str = "") -> tuple[str, ...]:
        file = self._file_of(session, likely_folder)
        if cwd := (file and first_field(file, "cwd")) or self._history[0].get(session):
            return (cwd,)
        return tuple(self.projects_of(os.path.basename(os.path.dirname(file)))) if file else ()

    def last_change(self, session: str, likely_folder: str = "") -> float | None:
        with suppress(OSError):
            if file := self._file_of(session, likely_folder):
                return last_changed(file)
        return None

    def pasted_in(self, content_hash: str) -> tuple[str, ...]:
        return tuple(sorted(self._history[1].get(content_hash, ())))

    def running(self) -> dict[str, str]:
        """The process that holds each live conversation. A killed one leaves its file behind."""
        live = {}
        for path in (self.root / "sessions").glob("*.json"):
            state = read_json(path)
            pid, started = state.get("pid"), state.get("procStart")
            # Only Linux counts the start in ticks, so such a home came from another machine.
            if (
                self.env.confined
                and started
                and str(started).isdigit() != self.env.system.tells_start_ticks
            ):
                continue
            if isinstance(pid, int) and _started(self.env, pid, started):
                live[str(state.get("sessionId"))] = describe_process(pid) or ""
        return live

    def _file_of(self, session: str, likely_folder: str) -> str | None:
        name = f"{os.sep}{session}.jsonl"
        if likely_folder and CONVERSATION_ID.fullmatch(session) and _is_plain(likely_folder + name):
            return likely_folder + name
        folder = self._folder_by_session.get(_key(session))
        return folder and folder + name

    def _memory_of(self, folder: Path) -> str:
        memory = folder / "memory"
        with suppress(OSError):
            memory = folder / self.env.rebase(os.readlink(memory))
        return os.path.realpath(memory)

    @cached_property
    def _linked(self) -> dict[str, list[str]]:
        linked = defaultdict(list)
        for folder in self.folders:
            if os.path.islink(f"{folder}{os.sep}memory"):
                linked[self._memory_of(folder)].append(folder.name)
        return linked

    @cached_property
    def _by_plan(self) -> dict[str, set[str]]:
        by_plan: dict[str, set[str]] = defaultdict(set)
        for _, file in self._transcripts():
            if cwd := first_field(file.path, "cwd"):
                for name in _plans_of(file.path):
                    by_plan[name].add(cwd)
        return by_plan

    def _transcripts(self) -> Iterator[tuple[str, os.DirEntry[str]]]:
        """Each with its folder. There may be too many to keep."""
        for folder in map(str, self.folders):
            with suppress(OSError), os.scandir(folder) as children:
                for child in children:
                    if child.name.endswith(".jsonl") and child.is_file(follow_symlinks=False):
                        yield folder, child

    @cached_property
    def _folder_by_session(self) -> dict[int | str, str]:
        files = self._transcripts()
        return {_key(file.name.removesuffix(".jsonl")): folder for folder, file in files}

    @cached_property
    def _by_folder(self) -> dict[str, set[str]]:
        places = {(folder, first_field(file.path, "cwd")) for folder, file in self._transcripts()}
        by_folder: dict[str, set[str]] = defaultdict(set)
        for folder, cwd in places:
            by_folder[os.path.basename(folder)].update(filter(None, [cwd]))
        return by_folder

    @cached_property
    def _recorded(self) -> dict[str, set[str]]:
        paths: set[str] = set()
        for file in (self.root / ".claude.json", *self.state_files[:1]):
            projects = read_json(file).get("projects") if self.env.allows(file) else None
            paths.update(projects if isinstance(projects, dict) else ())
        history = self.root / "history.jsonl"
        if os.path.isfile(history) and self.env.allows(history):
            prompts = (line for _, _, line in json_lines(history, b'"project"'))
            paths.update(
                each["project"] for each in prompts if isinstance(each.get("project"), str)
            )
        return _by_slug(paths)

    @cached_property
    def _parents(self) -> dict[str, set[str]]:
        """Memory goes by the repository, which may lie above every folder that was worked in."""
        paths = {
            path
            for known in (self._by_folder, self._recorded)
            for path in set().union(*known.values())
        }
        return _by_slug(
            {path[: cut.start()] for path in paths for cut in re.finditer(r"[/\\]", path)}
        )

    def _on_disk(self, name: str) -> list[str]:
        """The folders under the home that have this slug."""
        home = self.env.home
        prefix = re.match(rf"{project_slug(str(home))}|(?:\w-)?-(?:home|Users)-[^-]+", name)
        if not prefix or (prefix[0] != project_slug(str(home)) and not self.env.confined):
            return []
        found, pending = [], [(home, name[prefix.end() :])]
        for folder, rest in pending:
            if not rest:
                found.append(str(folder))
                continue
            with suppress(OSError):
                for child in os.listdir(folder):
                    step = project_slug(f"/{child}")
                    if f"{rest}-".startswith(f"{step}-") and os.path.isdir(folder / child):
                        pending.append((folder / child, rest[len(step) :]))
        return found

    @cached_property
    def _history(self) -> tuple[dict[str, str], dict[str, set[str]]]:
        """Projects by conversation, and by the hash of pasted text."""
        sessions, pastes = {}, defaultdict(set)
        history = self.root / "history.jsonl"
        if not self.env.allows(history):
            return {}, {}
        for _, _, line in json_lines(history):
            if not isinstance(project := line.get("project"), str):
                continue
            sessions[str(line.get("sessionId"))] = project
            if isinstance(pasted := line.get("pastedContents"), dict):
                for paste in pasted.values():
                    if isinstance(paste, dict):
                        pastes[str(paste.get("contentHash"))].add(project)
        return sessions, pastes


def _key(session: str) -> int | str:
    """As a number, an id takes half the memory."""
    return int(session.replace("-", ""), 16) if CONVERSATION_ID.fullmatch(session) else session


def _is_plain(file: str) -> bool:
    with suppress(OSError):
        return stat.S_ISREG(os.lstat(file).st_mode)
    return False


def _plans_of(transcript: str) -> list[str]:
    with suppress(OSError), open_file(transcript) as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL))
        return [name.decode() for name in _PLAN_NAME.findall(file.read(_TAIL))]
    return []


def _by_slug(paths: set[str]) -> dict[str, set[str]]:
    by_slug = defaultdict(set)
    for path in paths:
        by_slug[project_slug(path)].add(path)
    return by_slug


def _started(env: Env, pid: int, recorded: Any) -> bool:
    """Whether the process is the one that was recorded, not a later one with the same id."""
    if not (env.system.tells_start_ticks and str(recorded).isdigit()):
        return True
    return env.system.start_ticks(pid) == str(recorded)
