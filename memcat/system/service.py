"""What a system's service manager needs to run `memcat watch`."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ServicePlan:
    path: Path
    definition: bytes  # the content of that file
    start: list[str]
    stop: list[str]
    reload: list[str] | None = None  # after the file has come or gone
    link: Path | None = None  # to the file, which makes the service start at sign-in
    restarts: bool = True  # whether `start` replaces a running service
