"""A progress bar on standard error, for work that takes more than a moment."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from memcat.erasure.plan import Progress

_PATIENCE_SECONDS = 0.5


class Bar(Progress):
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._activity, self._done = "Looking for stores", 0
        self._total: int | None = None

    def start(self, activity: str, total: int | None) -> None:
        with self._lock:
            self._activity, self._total, self._done = activity, total or None, 0

    def advance(self, amount: int) -> None:
        with self._lock:
            self._done += amount

    @contextmanager
    def shown(self) -> Iterator[None]:
        ended = threading.Event()
        painter = threading.Thread(
            target=self._paint, name="memcat-progress", args=[ended], daemon=True
        )
        if sys.stderr.isatty():
            painter.start()
        try:
            yield
        finally:
            ended.set()
            if painter.is_alive():
                painter.join()

    def _paint(self, ended: threading.Event) -> None:
        if ended.wait(_PATIENCE_SECONDS):
            return
        from rich.console import Console
        from rich.progress import Progress as RichProgress

        with RichProgress(console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
            shown, task = None, bar.add_task("")
            while not ended.is_set():
                if shown != (self._activity, self._total):
                    bar.remove_task(task)
                    shown = self._activity, self._total
                    task = bar.add_task(shown[0], total=shown[1])
                bar.update(task, completed=self._done, refresh=True)
                ended.wait(0.15)
