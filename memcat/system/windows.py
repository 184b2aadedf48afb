"""Windows: mandatory locks, OneDrive, the registry and PowerShell."""

# Its modules and calls exist only on Windows.
# mypy: disable-error-code="attr-defined"

from __future__ import annotations

import os

from memcat.system.interface import System

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from pathlib import Path
    from typing import IO, Any

# A lock bars reads too, so the locked byte lies past any content.
_LOCKED_BYTE = 1 << 40
_PLACEHOLDER_ATTRIBUTES = 0x1000 | 0x40000 | 0x400000  # offline, recall on open, recall on access
_GENERIC_READ, _OPEN_EXISTING = 0x80000000, 3
_SHARE_NOTHING, _SHARE_ALL_BUT_WRITING = 0, 1 | 4
_DACL_SECURITY_INFORMATION = 4
_UNSUPPORTED_ERRORS = (1, 50)
_SHARING_VIOLATION, _LOCK_VIOLATION = 32, 33
_MACHINE_FOLDERS = {
    "memcat": ("PROGRAMDATA", "C:/ProgramData", "memcat"),
    "claude-code": ("PROGRAMFILES", "C:/Program Files", "ClaudeCode"),
    "codex": ("PROGRAMDATA", "C:/ProgramData", "OpenAI/Codex"),
}
_CLAUDE_CODE_POLICIES = r"SOFTWARE\Policies\ClaudeCode"


class Windows(System):
    title = "Windows"
    family = "windows"
    shell = "powershell"
    unlocked_sqlite_vfs = "win32-none"
    homes_folder = None
    shared_temp_folder = None
    renames_open_files = False
    has_file_modes = False
    has_placeholders = True
    respells_names = True
    stream_encoding = "utf-8"  # a pipe would get a code page, which lacks most letters
    local_settings_at_repository_top = False

    def user_folder(self, kind: str, home: str, variables: Mapping[str, str]) -> str:
        name, usual = ("APPDATA", "Roaming") if kind == "config" else ("LOCALAPPDATA", "Local")
        return variables.get(name, "").strip() or os.path.join(home, "AppData", usual)

    def machine_folder(self, program: str, variables: Mapping[str, str]) -> str:
        name, usual, folder = _MACHINE_FOLDERS[program]
        return os.path.join(variables.get(name, "").strip() or usual, folder)

    def device_settings(self, agent: str) -> dict[str, dict[str, Any]]:
        import json
        from contextlib import suppress

        found: dict[str, dict[str, Any]] = {}
        if agent == "claude-code":
            for hive in ("HKEY_LOCAL_MACHINE", "HKEY_CURRENT_USER"):
                with suppress(ImportError, OSError, ValueError, TypeError):
                    text = _registry_value(hive, _CLAUDE_CODE_POLICIES, "Settings")
                    found[f"{hive}\\{_CLAUDE_CODE_POLICIES}"] = dict(json.loads(text))
        return found

    def native_path(self, path: str) -> str:
        """Git Bash writes C:/Users as /c/Users."""
        if path[:1] == "/" and path[1:2].isalpha() and path[2:3] in ("", "/"):
            return f"{path[1].upper()}:/{path[3:]}"
        return path

    def lock(self, descriptor: int) -> bool:
        import ctypes
        import msvcrt
        from ctypes import wintypes

        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        handle = wintypes.HANDLE(msvcrt.get_osfhandle(descriptor))
        high, low = divmod(_LOCKED_BYTE, 1 << 32)
        is_taken = kernel.LockFile(handle, low, high, 1, 0)
        # Other errors come from a device or a disk without locks, where nobody else can hold one.
        return bool(is_taken or ctypes.get_last_error() != _LOCK_VIOLATION)

    def copy_attributes(self, old: Path, new: Path, status: os.stat_result) -> None:
        import shutil

        shutil.copystat(old, new)
        _copy_access_list(str(old), str(new))

    def replace(self, new: Path, old: Path) -> None:
        _despite_read_only(old, lambda: os.replace(new, old))

    def unlink(self, path: str | Path) -> None:
        _despite_read_only(path, lambda: os.unlink(path))

    def nameless_file(self) -> tuple[IO[bytes], Path]:
        """A file that deletes itself cannot be opened again, so this one goes with its object."""
        import tempfile
        import weakref
        from pathlib import Path

        file = tempfile.NamedTemporaryFile(delete=False)  # noqa: SIM115
        weakref.finalize(file, _discard, file.file, file.name)
        return file, Path(file.name)

    def is_placeholder(self, status: os.stat_result) -> bool:
        return bool(getattr(status, "st_file_attributes", 0) & _PLACEHOLDER_ATTRIBUTES)

    def is_being_written(self, path: str) -> bool:
        """Never by a sweep, which takes seconds here and can hang on another program's pipe."""
        return _is_refused_sharing(path, _SHARE_ALL_BUT_WRITING)

    def is_in_use(self, error: OSError) -> bool:
        """Python's `open`, and a rename over an open file, say only that access is denied."""
        if getattr(error, "winerror", None) in (_SHARING_VIOLATION, _LOCK_VIOLATION):
            return True
        path = error.filename2 or error.filename
        is_denied = isinstance(error, PermissionError) and isinstance(path, str | os.PathLike)
        return is_denied and _is_refused_sharing(os.fspath(path), _SHARE_NOTHING)

    def user_id(self) -> int | None:
        return None

    def owner_names(self, home: Path, variables: Mapping[str, str]) -> list[str]:
        return [variables.get("USERNAME", "")]

    def command_line(self, words: Sequence[str]) -> str:
        """Without quotes, any shell can run it. PowerShell takes a quoted program only after &."""
        if all(char.isalnum() or char in "-_./:" for word in words for char in word):
            return " ".join(words)
        return " ".join(["&", *map(_quoted, words)])

    def through_shell(self, line: str) -> list[str]:
        windows = os.environ.get("SYSTEMROOT", "C:/Windows")
        program = os.path.join(windows, "System32/WindowsPowerShell/v1.0/powershell.exe")
        return [os.path.normpath(program), "-NoProfile", "-NonInteractive", "-Command", line]


def _quoted(word: str) -> str:
    """PowerShell takes typographic quotes for plain ones."""
    doubled = "".join(char * 2 if char in "'‘’" else char for char in word)
    return f"'{doubled}'"


def _is_refused_sharing(path: str, sharing: int) -> bool:
    """An open fails if another handle has a right that it does not offer to share."""
    import ctypes
    from ctypes import wintypes

    kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    kernel.CreateFileW.restype = wintypes.HANDLE
    access = wintypes.DWORD(_GENERIC_READ)
    handle = kernel.CreateFileW(path, access, sharing, None, _OPEN_EXISTING, 0, None)
    if handle == wintypes.HANDLE(-1).value:
        return bool(ctypes.get_last_error() == _SHARING_VIOLATION)
    kernel.CloseHandle(wintypes.HANDLE(handle))
    return False


def _despite_read_only(path: str | Path, remove: Callable[[], None]) -> None:
    import stat

    if os.access(path, os.W_OK) or not os.path.isfile(path) or os.path.islink(path):
        remove()
        return
    os.chmod(path, stat.S_IWRITE)
    try:
        remove()
    except OSError:
        os.chmod(path, stat.S_IREAD)
        raise


def _discard(file: IO[bytes], path: str) -> None:
    file.close()
    os.unlink(path)


def _registry_value(hive: str, key: str, name: str) -> str:
    import winreg

    with winreg.OpenKey(getattr(winreg, hive), key) as opened:
        return str(winreg.QueryValueEx(opened, name)[0])


def _copy_access_list(old: str, new: str) -> None:
    """Without it, a private file would get the wider rights of its folder."""
    import ctypes
    from ctypes import wintypes

    security, size = ctypes.WinDLL("advapi32", use_last_error=True), wintypes.DWORD()
    security.GetFileSecurityW(old, _DACL_SECURITY_INFORMATION, None, 0, ctypes.byref(size))
    rights = ctypes.create_string_buffer(size.value)
    is_copied = security.GetFileSecurityW(
        old, _DACL_SECURITY_INFORMATION, rights, size, ctypes.byref(size)
    ) and security.SetFileSecurityW(new, _DACL_SECURITY_INFORMATION, rights)
    if not is_copied and ctypes.get_last_error() not in _UNSUPPORTED_ERRORS:
        raise ctypes.WinError(ctypes.get_last_error())
