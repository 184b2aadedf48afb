"""Linux: leases, /proc and systemd."""

from __future__ import annotations

from memcat.system.unix import Unix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from pathlib import Path
    from typing import IO

    from memcat.system.service import ServicePlan

_UNIT = "memcat-watch.service"
_PIPE_BYTES = 1 << 18


class Linux(Unix):
    title = "Linux"
    family = "linux"
    forks_safely = True
    tells_start_ticks = True

    def nameless_file(self) -> tuple[IO[bytes], Path]:
        """Not even a crash leaves it behind."""
        import tempfile
        from pathlib import Path

        file = tempfile.TemporaryFile()  # noqa: SIM115
        return file, Path(f"/proc/self/fd/{file.fileno()}")

    def has_no_writer(self, descriptor: int, seconds: float = 0) -> bool:
        """The kernel tells the file's owner so, by granting a lease."""
        import fcntl
        import signal
        import time

        deadline = time.monotonic() + seconds
        while True:
            try:
                # A writer that comes during the lease causes a signal, by default a deadly one.
                fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
                fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
                fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
            except OSError as error:
                if not isinstance(error, BlockingIOError) or time.monotonic() >= deadline:
                    return False
                time.sleep(0.001)
            else:
                return True

    def is_being_written(self, path: str) -> bool | None:
        """A lease is refused for other reasons too, so it can only say no."""
        try:
            with open(path, "rb", 0) as file:
                return False if self.has_no_writer(file.fileno()) else None
        except OSError:
            return None

    def start_ticks(self, pid: int) -> str | None:
        try:
            with open(f"/proc/{pid}/stat", "rb") as file:
                return file.read().rpartition(b")")[2].split()[19].decode()
        except (OSError, IndexError):
            return None

    def return_freed_memory(self) -> None:
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # musl has none
            trim(0)

    def widen_pipe(self, descriptor: int) -> None:
        import fcntl
        from contextlib import suppress

        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def service_plan(
        self, home: Path, config: Path, command: Sequence[str], variables: Mapping[str, str]
    ) -> ServicePlan:
        from memcat.system.service import ServicePlan

        folder, systemctl = config / "systemd/user", ["systemctl", "--user"]
        return ServicePlan(
            folder / _UNIT,
            _unit(command, variables).encode(),
            start=[*systemctl, "restart", _UNIT],
            stop=[*systemctl, "stop", _UNIT],
            reload=[*systemctl, "daemon-reload"],
            link=folder / "default.target.wants" / _UNIT,
        )


def _unit(command: Sequence[str], variables: Mapping[str, str]) -> str:
    lines = ["[Unit]", "Description=memcat: watch what AI agents remember", "", "[Service]"]
    lines.append("ExecStart=" + " ".join(_quoted(word).replace("$", "$$") for word in command))
    lines += [f"Environment={_quoted(f'{name}={value}')}" for name, value in variables.items()]
    lines += ["Restart=on-failure", "RestartSec=30", "Nice=10", "", "[Install]"]
    return "\n".join([*lines, "WantedBy=default.target", ""])


def _quoted(word: str) -> str:
    for plain, escaped in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("%", "%%")):
        word = word.replace(plain, escaped)
    return f'"{word}"'
