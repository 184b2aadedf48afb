"""How fast to call a vendor, and how long to wait when it says to slow down."""

from __future__ import annotations

import math
import random
import threading
import time
from collections.abc import Iterator

ATTEMPTS_WHEN_THROTTLED = 8
ATTEMPTS_WHEN_DOWN = 3
LONGEST_WAIT = 65.0  # quotas are per minute; a vendor that asks for more is reported instead


class RateLimit:
    """Lets a second's worth of calls through at once, then spaces them out. Thread-safe."""

    def __init__(self, per_second: float) -> None:
        self._interval = 1 / per_second
        self._burst = max(0.0, 1 - self._interval)
        self._due = self._paused_until = 0.0
        self._lock = threading.Lock()

    def wait(self) -> None:
        with self._lock:
            now = time.monotonic()
            start = max(now, self._due - self._burst, self._paused_until)
            self._due = max(self._due, start) + self._interval
        if start > now:
            time.sleep(start - now)

    def pause(self, seconds: float) -> None:
        """Hold back every thread, since they share one quota."""
        with self._lock:
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)


def retry_delay(attempt: int, retry_after: str | None = None) -> float:
    """Seconds to wait after a failed attempt: as `Retry-After` asks, or else a growing time."""
    asked = _seconds_in(retry_after) if retry_after else None
    if asked is not None and math.isfinite(asked):
        return max(asked, 0.0)
    return min(0.25 * 2.0 ** (attempt - 1), 8) * random.uniform(0.5, 1)


def _seconds_in(retry_after: str) -> float | None:
    from email.utils import parsedate_to_datetime

    try:
        return float(retry_after)
    except ValueError:
        try:
            return parsedate_to_datetime(retry_after).timestamp() - time.time()
        except ValueError:
            return None


def polls(seconds: float) -> Iterator[None]:
    """Yield at once, then at growing intervals until the time is up."""
    deadline, interval = time.monotonic() + seconds, 0.1
    yield
    while (left := deadline - time.monotonic()) > 0:
        time.sleep(min(interval, left))
        interval = min(interval * 2, 3)
        yield
