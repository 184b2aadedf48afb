"""What the folders around a file mean for it: who can get in, and what copies it elsewhere."""

from __future__ import annotations

import os
import re
import stat
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from memcat import system
from memcat.audit.repositories import Repository
from memcat.env import Env
from memcat.sources.real_paths import RealPaths

_SYNCED = re.compile(
    r"(?:Dropbox|OneDrive|GoogleDrive)(?:[ -].*)?|Google Drive|My Drive|iCloud ?Drive|Box(?: Sync)?"
    r"|Mobile Documents|CloudStorage|Nextcloud|ownCloud|pCloud ?Drive|MEGA(?:sync)?|Seafile"
)
_SYNC_MARKERS = {".stfolder": "Syncthing", ".dropbox.cache": "Dropbox", ".sync/ID": "Resilio Sync"}


class Folders:
    """Each folder is asked about once, however many files it holds."""

    def __init__(self, env: Env) -> None:
        self.env, self.home = env, os.path.realpath(env.home)
        self._by_real_path: dict[str, Folder] = {}
        self._by_path: dict[str, Folder] = {}
        self._real_paths = RealPaths()

    def at(self, real_path: str) -> Folder:
        if real_path not in self._by_real_path:
            self._by_real_path[real_path] = Folder(real_path, self)
        return self._by_real_path[real_path]

    def file(self, path: str, *, may_be_link: bool = True) -> File:
        """Where the path leads."""
        if may_be_link:
            path = self._real_paths.of(path)
        folder, separator, name = path.rpartition(os.sep)
        if folder not in self._by_path:
            is_root = os.sep not in folder
            real = self._real_paths.of(folder + separator if is_root else folder)
            self._by_path[folder] = self.at(real)
        return File(self._by_path[folder], name)


class Folder:
    def __init__(self, real_path: str, folders: Folders) -> None:
        self.path, self._folders = real_path, folders
        self.prefix = os.path.join(real_path, "")

    @cached_property
    def parent(self) -> Folder | None:
        above = os.path.dirname(self.path)
        return None if above == self.path else self._folders.at(above)

    @cached_property
    def others_can_enter(self) -> bool:
        above = None if self.path == self._folders.home else self.parent
        return _grants(self.path, stat.S_IXOTH) and (not above or above.others_can_enter)

    @cached_property
    def others_can_replace_files(self) -> bool:
        is_reached = not self.parent or self.parent.others_can_enter
        is_open = is_reached and _grants(self.path, stat.S_IWOTH)
        return is_open and not os.stat(self.path).st_mode & stat.S_ISVTX

    @cached_property
    def repository(self) -> Repository | None:
        if os.path.lexists(f"{self.prefix}.git"):
            return Repository(Path(self.path), self._folders.env)
        return self._above.repository if self._above else None

    @cached_property
    def sync_service(self) -> str | None:
        if _SYNCED.fullmatch(name := os.path.basename(self.path)):
            return "iCloud" if name == "Mobile Documents" else name
        for marker, service in _SYNC_MARKERS.items():
            if os.path.lexists(self.prefix + marker):
                return service
        return self._above.sync_service if self._above else None

    @property
    def _above(self) -> Folder | None:
        """What lies around a copy of a home says nothing about that home."""
        is_top = self._folders.env.confined and self.path == self._folders.home
        return None if is_top else self.parent


class File(NamedTuple):
    folder: Folder
    name: str

    @property
    def path(self) -> str:
        return self.folder.prefix + self.name

    def others_may(self, permission: int) -> bool:
        return self.folder.others_can_enter and _grants(self.path, permission)


def _grants(path: str, permission: int) -> bool:
    """To other users, or to a group that has some."""
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return False
    if status.st_mode & permission:
        return True
    return bool(status.st_mode & permission << 3) and _has_others(status.st_gid, status.st_uid)


@cache
def _has_others(group_id: int, user_id: int) -> bool:
    return system.current.group_has_others(group_id, user_id)
