"""Limits on rate and size. Each replica counts for itself."""

from __future__ import annotations

import math
import time

from memcat.server.errors import ApiError

BURST_SECONDS = 10
MOST_IN_FLIGHT = 4096
_MOST_CALLERS = 100_000


class RateLimiter:
    """A token bucket for each caller."""

    def __init__(self, per_second: float) -> None:
        self._rate = per_second
        self._burst = max(per_second * BURST_SECONDS, 1)
        self._buckets: dict[str, tuple[float, float]] = {}

    def spend(self, caller: str) -> None:
        if not self._rate:
            return
        now = time.monotonic()
        left, then = self._buckets.pop(caller, (self._burst, now))
        left = min(self._burst, left + (now - then) * self._rate)
        if len(self._buckets) >= _MOST_CALLERS:
            del self._buckets[next(iter(self._buckets))]  # the longest idle
        self._buckets[caller] = (left - 1 if left >= 1 else left, now)
        if left < 1:
            raise too_many(
                f"The limit is {self._rate:g} requests a second.", (1 - left) / self._rate
            )


def too_many(message: str, wait: float = 1) -> ApiError:
    return ApiError(
        429, "too-many-requests", message, headers={"Retry-After": str(math.ceil(wait))}
    )


def too_large(what: str, limit: int) -> ApiError:
    return ApiError(413, "too-large", f"{what} is larger than {limit} bytes.", limit=limit)
