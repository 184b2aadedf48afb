"""macOS: privacy controls, iCloud, configuration profiles and launchd."""

from __future__ import annotations

import os

from memcat.system.unix import Unix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from pathlib import Path
    from typing import Any

    from memcat.system.service import ServicePlan

_LABEL = "memcat.watch"
_F_FULLFSYNC = 51
_SF_DATALESS = 0x40000000
_COPYFILE_ACL, _COPYFILE_XATTR = 1, 4
_MACHINE_FOLDERS = {
    "memcat": "/Library/Application Support/memcat",
    "claude-code": "/Library/Application Support/ClaudeCode",
    "codex": "/etc/codex",
}
_PREFERENCE_DOMAINS = {"claude-code": "com.anthropic.claudecode", "codex": "com.openai.codex"}


class MacOS(Unix):
    title = "macOS"
    family = "darwin"
    homes_folder = "/Users"
    always_uses_shared_temp = True  # some agents ignore the user's TMPDIR
    has_placeholders = True
    profiles_folder = "/Library/Managed Preferences"

    def user_folder(self, kind: str, home: str, variables: Mapping[str, str]) -> str:
        return os.path.join(home, "Library/Application Support")

    def machine_folder(self, program: str, variables: Mapping[str, str]) -> str:
        return _MACHINE_FOLDERS[program]

    def device_settings(self, agent: str) -> dict[str, dict[str, Any]]:
        import getpass
        import plistlib
        from contextlib import suppress
        from xml.parsers.expat import ExpatError

        found = {}
        for user in (getpass.getuser(), ""):
            path = os.path.join(self.profiles_folder, user, f"{_PREFERENCE_DOMAINS[agent]}.plist")
            with suppress(OSError, ValueError, TypeError, ExpatError), open(path, "rb") as file:
                settings = dict(plistlib.load(file))
                found[path] = _codex_requirements(settings) if agent == "codex" else settings
        return found

    def sync(self, descriptor: int) -> None:
        """A plain fsync leaves the data in the drive's own cache."""
        import fcntl

        try:
            fcntl.fcntl(descriptor, _F_FULLFSYNC)
        except OSError:  # network and FAT disks do not know it
            os.fsync(descriptor)

    def copy_attributes(self, old: Path, new: Path, status: os.stat_result) -> None:
        _copy_acl_and_extended_attributes(old, new)  # first: the mode may forbid writing them
        super().copy_attributes(old, new, status)

    def is_placeholder(self, status: os.stat_result) -> bool:
        return bool(getattr(status, "st_flags", 0) & _SF_DATALESS)

    def step_after(self, error: OSError) -> str | None:
        """Permissions refuse with EACCES; privacy controls and Finder's lock with EPERM."""
        import errno

        if error.errno != errno.EPERM:
            return None
        return (
            "Give your terminal Full Disk Access (System Settings > Privacy & Security), or for "
            "`memcat watch` its Python, and run again. If Finder shows the file as locked, "
            "unlock it."
        )

    def only_reads(self, pid: int, path: str) -> bool:
        import subprocess

        command = ["/usr/sbin/lsof", "-a", "-p", str(pid), "-F", "a", "--", path]
        try:
            fields = subprocess.run(command, capture_output=True, timeout=10).stdout.split()
        except (OSError, subprocess.TimeoutExpired):
            return False
        return b"ar" in fields and b"aw" not in fields and b"au" not in fields

    def service_plan(
        self, home: Path, config: Path, command: Sequence[str], variables: Mapping[str, str]
    ) -> ServicePlan:
        import plistlib

        from memcat.system.service import ServicePlan

        job = {
            "Label": _LABEL,
            "ProgramArguments": list(command),
            "EnvironmentVariables": dict(variables),
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ProcessType": "Background",
        }
        path, domain = home / f"Library/LaunchAgents/{_LABEL}.plist", f"gui/{os.getuid()}"
        return ServicePlan(
            path,
            plistlib.dumps(job),
            start=["launchctl", "bootstrap", domain, str(path)],
            stop=["launchctl", "bootout", f"{domain}/{_LABEL}"],
            restarts=False,
        )


def _codex_requirements(profile: dict[str, Any]) -> dict[str, Any]:
    import base64
    import tomllib

    return tomllib.loads(base64.b64decode(profile.get("requirements_toml_base64", "")).decode())


def _copy_acl_and_extended_attributes(old: Path, new: Path) -> None:
    """Python has no call for either on macOS."""
    import ctypes
    import errno

    copyfile = ctypes.CDLL(None, use_errno=True).copyfile
    if copyfile(os.fsencode(old), os.fsencode(new), None, _COPYFILE_ACL | _COPYFILE_XATTR) < 0:
        code = ctypes.get_errno()
        if code != errno.ENOTSUP:  # a disk that keeps neither
            raise OSError(code, os.strerror(code), str(old))
