"""What was approved under a release's rules erases what that release would have, and no more."""

import pytest

from tests.released.freeze import PLANS
from tests.released.story import wait_for_stores
from tests.released.world import ROOT, desk, laptop, read_json, serving, team_memory


@pytest.mark.parametrize("plan", PLANS)
def test_a_saved_plan(release, known, plan):
    receipt = desk("purge", "--plan", ROOT / plan, "--yes", expect=None)
    assert desk.memory() == read_json(release / "left.json")[plan]
    assert {problem["code"] for problem in receipt["problems"]} <= {"not-in-plan"}


def test_an_approved_order(release, known):
    left = read_json(release / "left.json")
    with serving() as client:
        laptop("sync", expect=None)
        wait_for_stores(known["approved"], known["tokens"]["olga"], "approved", "erasing")
        assert laptop.memory() == left["laptop"]
        assert team_memory(client, known["tokens"]["bo"]) == left["team"]
