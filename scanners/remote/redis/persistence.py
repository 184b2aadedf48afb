"""The server's append-only file and snapshot, which keep what was deleted since they were made."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from redis import ResponseError

from memcat.plugin import SourceError, paths_in, polls


class Persistence:
    def __init__(self, client: Any) -> None:
        self._client = client
        self._state = state = client.info("persistence")
        self._snapshot = self._setting("dbfilename") or "dump.rdb"
        self.has_log = bool(state.get("aof_enabled"))
        # A server that keeps nothing on disk must not be made to.
        was_loaded = state.get("rdb_last_load_keys_loaded") and not self.has_log
        self.has_snapshot = bool(self._setting("save") or state.get("rdb_saves") or was_loaded)

    @property
    def log_is_behind(self) -> bool:
        """Whether it may hold more than the keys do."""
        state = self._state
        return self.has_log and state.get("aof_current_size") != state.get("aof_base_size")

    @property
    def snapshot_is_behind(self) -> bool:
        return self.has_snapshot and bool(self._state.get("rdb_changes_since_last_save"))

    def folder(self) -> Path | None:
        return Path(folder) if (folder := self._setting("dir")) else None

    def files(self, folder: Path) -> list[Path]:
        log = self._setting("appendfilename") or "appendonly.aof"
        logs = self._setting("appenddirname") or "appendonlydir"
        names = (self._snapshot, log, f"{logs}/{log}*")
        return [path for name in names for path in paths_in(folder, name)]

    def rewrite(self, seconds: float, files: list[Path]) -> None:
        """`files` may show a snapshot from before the server was told to make none."""
        if self.has_log:
            self._run("BGREWRITEAOF", "aof_last_bgrewrite_status", seconds)
        if self.has_snapshot or any(file.name == self._snapshot for file in files):
            self._run("BGSAVE", "rdb_last_bgsave_status", seconds)

    def _run(self, command: str, status: str, seconds: float) -> None:
        step = f"Have an administrator run {command}, and check that it succeeds."
        try:
            # One that is already running began before the erasure.
            if self._when_idle(seconds):
                self._client.execute_command(command)
                if self._when_idle(seconds).get(status) == "ok":
                    return
            reason = f"{command} failed, or did not finish in time."
        except ResponseError:
            reason = f"It refused {command}."
        reason = f"The server no longer shows the text, but its files keep it. {reason}"
        raise SourceError("not-rewritten", reason, step)

    def _when_idle(self, seconds: float) -> dict[str, Any]:
        work = ("rdb_bgsave_in_progress", "aof_rewrite_in_progress", "aof_rewrite_scheduled")
        for _ in polls(seconds):
            state: dict[str, Any] = self._client.info("persistence")
            if not any(map(state.get, work)):
                return state
        return {}

    def _setting(self, name: str) -> str:
        try:
            return str(self._client.config_get(name).get(name, ""))
        except ResponseError:  # hosted services turn CONFIG off
            return ""
