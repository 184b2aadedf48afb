"""SIGKILL just before a system call that changes a file, at seeded points.

Each costs a third of a second. MEMCAT_TEST_KILLS=200 is the full trial; 1000 tries every call.
"""

import os

import pytest

from tests.end_to_end.safety.tracing import kill_at
from tests.end_to_end.safety.trial import Trial, some_of

KILLS = int(os.environ.get("MEMCAT_TEST_KILLS", 60))


@pytest.mark.parametrize(("scope", "kills"), [("person", KILLS // 2), ("project", KILLS // 2)])
def test_a_killed_purge_tears_nothing_and_the_next_finishes(memcat, tmp_path, scope, kills):
    trial = Trial(memcat, tmp_path, scope)
    # After these two calls, the next process sees the same files as before them.
    points = [point for point, call in trial.points if call not in ("fsync", "flock")]
    assert len(points) > 200

    for point in some_of(points, kills):
        print("Killed at", point)
        trial.reset()

        assert kill_at(trial.fork(traced=True), point)

        trial.check_nothing_is_torn()
        trial.check_no_receipt_claims_too_much()
        trial.check_next_run_finishes()
