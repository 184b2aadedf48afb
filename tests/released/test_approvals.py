"""What was approved under a release's rules erases what that release would have, and no more."""

import pytest

from tests.released.freeze import PLANS
from tests.released.homes import ZOE
from tests.released.story import wait_for_stores
from tests.released.world import ROOT, desk, laptop, read_json, serving, team_memory


@pytest.mark.parametrize("plan", PLANS)
def test_a_saved_plan(release, known, plan):
    receipt = desk("purge", "--plan", ROOT / plan, "--yes", expect=None)
    assert desk.memory() == read_json(release / "left.json")[plan]
    assert {problem["code"] for problem in receipt["problems"]} <= {"not-in-plan"}


def test_what_an_old_plan_leaves_is_reported(known):
    receipt = desk("purge", "--plan", ROOT / "zoe-plan.json", "--yes", expect=3)
    assert {problem["code"] for problem in receipt["problems"]} == {"not-in-plan"}
    assert "earlier-rules" in [limit["code"] for limit in receipt["limits"]]
    assert receipt["totals"]["possible"] and receipt["totals"]["kept"] == 1


def test_a_listed_text_is_not_erased_in_another_place(known):
    note = next(desk.home.glob(".claude/projects/*/memory/people.md"))
    note.write_text(text := "- Zoë Müller prefers invoices as PDF.\n", "utf-8")
    desk("purge", "--plan", ROOT / "zoe-plan.json", "--yes", expect=3)
    assert note.read_text("utf-8") == text


def test_a_new_plan_says_how_it_was_made(known):
    desk("purge", *ZOE, "--no-follow", "--dry-run", "--plan", ROOT / "new.json")
    plan = read_json(ROOT / "new.json")
    assert (plan["format"], plan["rules"], plan["follow"]) == ("memcat-plan/1", 2, False)
    desk("purge", "--plan", ROOT / "new.json", "--yes")
    left = "".join(desk.memory().values())
    assert "migraine" not in left and "The courier rang +49" in left


def test_an_approved_order(release, known):
    left = read_json(release / "left.json")
    with serving() as client:
        laptop("sync", expect=None)
        wait_for_stores(known["approved"], known["tokens"]["olga"], "approved", "erasing")
        assert laptop.memory() == left["laptop"]
        assert team_memory(client, known["tokens"]["bo"]) == left["team"]
