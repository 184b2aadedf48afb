"""Every path that memcat looks at comes from here."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from memcat.model import UsageError

_USUAL_HOME = re.compile(
    r"(?:(?:/var)?/home/[^/]+|/Users/[^/]+|/root|[A-Za-z]:/Users/[^/]+)(?=/|$)"
)
_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")


@dataclass(frozen=True)
class Env:
    home: Path
    variables: Mapping[str, str] = field(default_factory=dict, hash=False)
    platform: str = sys.platform
    confined: bool = False  # someone else's home: nothing outside it is read or touched

    @classmethod
    def current(cls) -> Env:
        return cls(Path.home(), dict(os.environ))

    @classmethod
    def of_home(cls, home: Path) -> Env:
        if not home.is_dir():
            raise UsageError(f"{home} is not a folder.", "Give --home a home folder.")
        return cls(home.resolve(), confined=True)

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
        named = [folder for name in ("TMPDIR", "TEMP", "TMP") if (folder := self.variable(name))]
        # macOS gives each user a TMPDIR, which some agents ignore.
        if self.platform == "darwin" or not (named or self.platform == "win32"):
            named.append(Path("/tmp"))
        return list(dict.fromkeys(named))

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
        if self.platform == "win32":
            return (self.app_folders[-1] if kind == "config" else self.local_app_data) / "memcat"
        if self.platform == "darwin":
            return self.home / "Library/Application Support/memcat"
        return self.xdg(kind)[0] / "memcat"

    @property
    def system_config_folder(self) -> Path:
        """Where device management puts settings for every user of a machine."""
        if moved := self.variable("MEMCAT_SYSTEM_DIR"):
            return moved
        if self.platform == "win32":
            return (self.variable("PROGRAMDATA") or Path("C:/ProgramData")) / "memcat"
        on_mac = self.platform == "darwin"
        return Path("/Library/Application Support/memcat" if on_mac else "/etc/memcat")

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
        path = self.expand(recorded)
        if not self.confined or path.is_relative_to(self.home):
            return str(path) if recorded.startswith("~") else recorded
        slashed = recorded
        if _WINDOWS_PATH.match(recorded):
            slashed = recorded.removeprefix("\\\\?\\").replace("\\", "/")
        if old_home := _USUAL_HOME.match(slashed):
            return str(self.home / slashed[old_home.end() :].lstrip("/"))
        _, found, rest = slashed.partition(f"/{self.home.name}/")
        return str(self.home / rest) if found and os.path.lexists(self.home / rest) else recorded


@lru_cache(maxsize=4096)
def _resolved(path: str) -> str:
    return os.path.realpath(path)


def is_within(path: str, folder: str) -> bool:
    """Whether one recorded path is another or lies under it, on whichever system wrote them."""
    path, folder = comparable(path), comparable(folder)
    return path == folder or path.startswith(folder + "/")


def comparable(path: str) -> str:
    import unicodedata

    if _WINDOWS_PATH.match(path):
        path = path.removeprefix("\\\\?\\").replace("\\", "/").casefold()
    return unicodedata.normalize("NFC", path).rstrip("/")
