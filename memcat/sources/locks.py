"""Advisory locks on files, which end with the process that holds them."""

from __future__ import annotations

import time

from memcat import system


def try_lock(descriptor: int, seconds: float = 0) -> bool:
    """Take an exclusive lock, which lasts until the descriptor is closed."""
    deadline = time.monotonic() + seconds
    while not system.current.lock(descriptor):
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.02)
    return True
