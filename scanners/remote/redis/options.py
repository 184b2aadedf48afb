from __future__ import annotations

from dataclasses import dataclass, field

from memcat.plugin import check_positive


@dataclass(kw_only=True)
class Options:
    url: str | None = None  # without a password; without a database, it covers them all
    url_env: str | None = None
    password_env: str | None = None
    keys: list[str] = field(default_factory=list)  # patterns, as for SCAN; all keys by default
    folder: str | None = None  # where the server's `dir` is mounted on this machine
    wait_seconds: float = 300  # for the server to rewrite its files
    timeout_seconds: float = 30

    def __post_init__(self) -> None:
        check_positive(self, "wait_seconds", "timeout_seconds")
