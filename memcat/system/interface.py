"""Everything that memcat needs from an operating system, with the answers that most give."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from pathlib import Path
    from typing import IO, Any

    from memcat.system.service import ServicePlan


class System(ABC):
    title: str
    family: str  # as a laptop reports it to the fleet
    shell: str  # "sh" or "powershell": the one in which an agent runs hooks and commands
    unlocked_sqlite_vfs: str
    homes_folder: str | None  # None where memcat cannot act as another user
    shared_temp_folder: str | None
    always_uses_shared_temp = False  # even though the user has a temp folder of their own
    renames_open_files: bool
    has_file_modes: bool  # whether a file's mode tells who may read it
    stream_encoding: str | None = None  # of standard streams, where the locale's will not do
    has_placeholders = False  # whether `is_placeholder` can say yes
    respells_names = False  # whether `realpath` gives each name as the disk spells it
    forks_safely = False
    tells_start_ticks = False  # whether `start_ticks` can answer
    local_settings_at_repository_top = True  # else Claude Code reads them where it starts

    def __init__(self, name: str) -> None:
        self.name = name

    # Folders

    @abstractmethod
    def user_folder(self, kind: str, home: str, variables: Mapping[str, str]) -> str:
        """Where programs keep one user's "config" or "data"."""

    @abstractmethod
    def machine_folder(self, program: str, variables: Mapping[str, str]) -> str:
        """Where an administrator puts the settings of "memcat", "claude-code" or "codex"."""

    def device_settings(self, agent: str) -> dict[str, dict[str, Any]]:
        """What device management sets for an agent outside its `machine_folder`, by place."""
        return {}

    def native_path(self, path: str) -> str:
        """A path from a shell line, as this system's own programs write it."""
        return path

    # Files

    @abstractmethod
    def lock(self, descriptor: int) -> bool:
        """Take an exclusive lock without waiting. It lasts until the descriptor is closed."""

    def sync(self, descriptor: int) -> None:
        """Make what was written outlast a power cut."""
        os.fsync(descriptor)

    @abstractmethod
    def copy_attributes(self, old: Path, new: Path, status: os.stat_result) -> None:
        """Carry over owner, permissions and attributes. `status` is that of `old`."""

    def replace(self, new: Path, old: Path) -> None:
        """Like `os.replace`, also over a read-only file."""
        os.replace(new, old)

    def unlink(self, path: str | Path) -> None:
        """Like `os.unlink`, also for a read-only file."""
        os.unlink(path)

    @abstractmethod
    def nameless_file(self) -> tuple[IO[bytes], Path]:
        """A temp file that lasts as long as its handle, and a path by which to open it again."""

    def is_placeholder(self, status: os.stat_result) -> bool:
        """Whether the content lies in a cloud drive, so that reading would download it."""
        return False

    def step_after(self, error: OSError) -> str | None:
        """What to do about a refusal that is particular to this system."""
        return None

    # Processes

    def has_no_writer(self, descriptor: int, seconds: float = 0) -> bool:
        """True only if no process has the file open for writing. The descriptor is read-only."""
        return False

    def is_being_written(self, path: str) -> bool | None:
        """Whether a process has it open for writing. None if only a sweep of them can tell."""
        return None

    def is_in_use(self, error: OSError) -> bool:
        """Whether a call failed only because another program has the file open."""
        return False

    def only_reads(self, pid: int, path: str) -> bool:
        """True only if a process that has the file open is known not to write it."""
        return False

    def start_ticks(self, pid: int) -> str | None:
        """When a process started, in ticks since the boot. None if there is no such process."""
        return None

    def return_freed_memory(self) -> None:
        """Hand back what the C library keeps for later, where it does so."""
        return

    def widen_pipe(self, descriptor: int) -> None:
        """Let its writer run far ahead of its reader."""
        return

    def allow_open_files(self, count: int) -> None:
        """Raise this process's limit towards the count, as far as it may."""
        return

    # Users

    @abstractmethod
    def user_id(self) -> int | None:
        """None where users have no number."""

    @abstractmethod
    def owner_names(self, home: Path, variables: Mapping[str, str]) -> list[str]:
        """The account name, and perhaps the full name, of whoever owns a home."""

    def group_has_others(self, group_id: int, user_id: int) -> bool:
        return False

    def as_owner_of(self, home: Path) -> dict[str, Any]:
        """Arguments for `subprocess.run` with which root acts as a home's owner."""
        return {}

    # Commands and services

    @abstractmethod
    def command_line(self, words: Sequence[str]) -> str:
        """A line that starts this program with these arguments in `shell`."""

    @abstractmethod
    def through_shell(self, line: str) -> list[str]:
        """The command that runs a line in `shell`."""

    def service_plan(
        self, home: Path, config: Path, command: Sequence[str], variables: Mapping[str, str]
    ) -> ServicePlan | None:
        """How a command becomes a service of the user. None where memcat knows no way."""
        return None
