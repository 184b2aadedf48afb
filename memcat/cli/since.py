"""Reads the value of `--since`."""

from __future__ import annotations

import time
from datetime import datetime

from memcat.model import UsageError

_DAY = 24 * 60 * 60


def time_of(typed: str) -> float:
    """Seconds since 1970, from a local date or from a period that reaches back from now."""
    from memcat.policy.schema import retention_days

    try:
        if "-" in typed:
            return datetime.fromisoformat(typed).timestamp()
        days = retention_days(typed)
    except (ValueError, OverflowError, OSError):
        step = "Give a period such as 12h, 7d or 3mo, or a date such as 2026-03-01."
        raise UsageError(f"--since does not understand {typed!r}.", step) from None
    return 0 if days is None else time.time() - days * _DAY
