import time

# Only a test that fails waits this long, so it can allow for a very busy machine.
PATIENCE = 240


def wait_until(condition, what="", timeout=PATIENCE):
    """Poll `condition` and return its first true value. `what` (text or a function) explains."""
    deadline, pause = time.monotonic() + timeout, 0.02
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out: {what() if callable(what) else what}"
        time.sleep(pause)
        pause = min(2 * pause, 0.2)
    return value
