"""Every path that memcat looks at comes from here."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from memcat.model import UsageError
from memcat.system import System, current, named
from memcat.system.paths import composed, folded

_USUAL_HOME = re.compile(
    r"(?:(?:/var)?/home/[^/]+|/Users/[^/]+|/root|[A-Za-z]:/Users/[^/]+)(?=/|$)"
)
_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")


@dataclass(frozen=True)
class Env:
    home: Path
    variables: Mapping[str, str] = field(default_factory=dict, hash=False)
    platform: str = current.name
    confined: bool = False  # someone else's home: nothing outside it is read or touched

    @classmethod
    def current(cls) -> Env:
        return cls(Path.home(), dict(os.environ))

    @classmethod
    def of_home(cls, home: Path) -> Env:
        if not home.is_dir():
            raise UsageError(f"{home} is not a folder.", "Give --home a home folder.")
        return cls(home.resolve(), confined=True)

    @property
    def system(self) -> System:
        return named(self.platform)

    def variable(self, name: str) -> Path | None:
        """The path in an environment variable. An empty one counts as unset."""
        value = self.variables.get(name, "").strip()
        return self.expand(value).absolute() if value else None

    def expand(self, path: str) -> Path:
        if path == "~" or path.startswith(("~/", "~\\")):
            return self.home / path[2:]
        return Path(path)

    @property
    def temp_folders(self) -> list[Path]:
        if self.confined:
            return []
        folders = [path for name in ("TMPDIR", "TEMP", "TMP") if (path := self.variable(name))]
        shared = self.system.shared_temp_folder
        if shared and (self.system.always_uses_shared_temp or not folders):
            folders.append(Path(shared))
        return list(dict.fromkeys(folders))

    @cached_property
    def too_wide_for_a_project(self) -> frozenset[Path]:
        """An agent may have run in one of these, but what lies below is not its project."""
        return frozenset([self.home, *self.home.parents, *self.temp_folders])

    def xdg(self, kind: str) -> list[Path]:
        """The "config", "data", "state" or "cache" folder: the moved one, then the default."""
        default = {"data": ".local/share", "state": ".local/state"}.get(kind, f".{kind}")
        moved = self.variable(f"XDG_{kind.upper()}_HOME")
        return list(dict.fromkeys([*([moved] if moved else []), self.home / default]))

    @property
    def app_folders(self) -> list[Path]:
        """Where desktop programs keep data, on every system: a backup may come from any."""
        roaming = self.variable("APPDATA") or self.home / "AppData/Roaming"
        return [*self.xdg("config"), self.home / "Library/Application Support", roaming]

    @property
    def local_app_data(self) -> Path:
        return self.variable("LOCALAPPDATA") or self.home / "AppData/Local"

    def own_folder(self, kind: str) -> Path:
        """memcat's own "config" or "data" folder."""
        if moved := self.variable(f"XDG_{kind.upper()}_HOME"):
            return moved / "memcat"
        return Path(self.system.user_folder(kind, str(self.home), self.variables), "memcat")

    @property
    def system_config_folder(self) -> Path:
        """Where device management puts settings for every user of a machine."""
        return self.variable("MEMCAT_SYSTEM_DIR") or self.machine_folder("memcat")

    def machine_folder(self, program: str) -> Path:
        """A program's settings for every user."""
        usual = Path(self.system.machine_folder(program, self.variables))
        moved = self.variable("MEMCAT_MACHINE_DIR")  # stands in for /etc, as in tests
        return moved / usual.name if moved else usual

    def resolved(self, path: str) -> str:
        """A path with its links followed, as agents record their working folder."""
        return _resolved(path) if os.path.isabs(path) and "\0" not in path else path

    def allows(self, path: Path) -> bool:
        return not self.confined or Path(os.path.realpath(path)).is_relative_to(self.home)

    def locate(self, recorded: str) -> Path | None:
        """Where a path that an agent recorded lies now, or None if it is out of reach."""
        path = Path(self.rebase(recorded))
        return path if "\0" not in recorded and path.is_absolute() and self.allows(path) else None

    def rebase(self, recorded: str) -> str:
        """A recorded path, moved under this home if the home itself was moved."""
        if not (self.confined or recorded.startswith("~")):
            return recorded
        path = self.expand(recorded)
        if not self.confined or path.is_relative_to(self.home):
            return str(path) if recorded.startswith("~") else recorded
        slashed = recorded
        if _WINDOWS_PATH.match(recorded):
            slashed = recorded.removeprefix("\\\\?\\").replace("\\", "/")
        if old_home := _USUAL_HOME.match(slashed):
            inside = slashed[old_home.end() :].lstrip("/")
            if "/Users/" in old_home[0]:  # its disk ignored case, though this copy's may not
                return _as_spelled_in(self.home, inside)
            return str(self.home / inside)
        _, found, rest = slashed.partition(f"/{self.home.name}/")
        return str(self.home / rest) if found and os.path.lexists(self.home / rest) else recorded


@lru_cache(maxsize=4096)
def _resolved(path: str) -> str:
    return os.path.realpath(path)


def _as_spelled_in(folder: Path, inside: str) -> str:
    for name in filter(None, inside.split("/")):
        alike = []
        if not os.path.lexists(folder / name):
            with suppress(OSError, ValueError):
                wanted = composed(name).lower()
                alike = [each for each in os.listdir(folder) if composed(each).lower() == wanted]
        folder /= min(alike, default=name)
    return str(folder)


def is_within(path: str, folder: str) -> bool:
    """Whether one recorded path is another or lies under it, on whichever system wrote them."""
    path, folder = comparable(path), comparable(folder)
    return path == folder or path.startswith(folder + "/")


@lru_cache(maxsize=16384)
def comparable(path: str) -> str:
    """A path from another machine goes by that system's usual disk, any other by its own."""
    if _WINDOWS_PATH.match(path):
        return composed(path.removeprefix("\\\\?\\").replace("\\", "/").casefold()).rstrip("/")
    if path.startswith("/Users/") and not os.path.isdir("/Users"):
        return composed(path).lower().rstrip("/")
    return folded(path).rstrip("/")
