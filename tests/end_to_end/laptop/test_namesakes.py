"""Two people of one name: --not, and reviewed plans."""

import json

from tests.end_to_end.laptop.home import ADDRESS, HER, NAME, parsed
from tests.support.traces import changed, snapshot

OTHER = "i.b@clinic.example"
HERS, NAMESAKES = f"- {NAME} ({ADDRESS}) pays late\n", f"- {NAME} ({OTHER}) is our dentist\n"


def test_the_plan_warns_of_another_address(memcat, claude):
    claude.note("app", "people.md", HERS + NAMESAKES)

    shown = memcat("purge", *HER, "--dry-run").text

    assert "stands beside an address that was not given" in shown
    assert f"{OTHER} (suggested: only the name leads to it" in shown


def test_not_keeps_the_namesakes_passages_note_and_index_line(memcat, claude):
    both = claude.note("app", "people.md", f"{HERS}{NAMESAKES}  - {NAME} likes mornings\n")
    own = claude.note("app", "ines_baecker.md", f"{NAME} is our dentist.\n\nWrite to {OTHER}.\n")
    index = claude.note("app", "MEMORY.md", f"- [{NAME}](ines_baecker.md) — dentist\n")
    before = own.read_text(), index.read_text()

    receipt = memcat.json("purge", *HER, "--not", OTHER, "--yes")

    assert both.read_text() == f"{NAMESAKES}  - {NAME} likes mornings\n"
    assert (own.read_text(), index.read_text()) == before
    assert receipt["kept"]
    assert memcat.json("verify", receipt["id"], *HER)["gone"] is True


def review(memcat, path, keep):
    memcat("purge", *HER, "--dry-run", "--plan", path)
    plan = json.loads(path.read_text())
    for hit in filter(keep, plan["hits"]):
        hit |= {"keep": True, "reason": "Another person"}
    path.write_text(json.dumps(plan))


def test_a_reviewed_plan_keeps_one_of_two_equal_passages(memcat, home, claude, tmp_path):
    transcript = claude.conversation("app", f"{NAME} called.", f"{NAME} called.")
    note = claude.note("app", "a.md", f"- {NAME}\n- between\n- {NAME}\n")
    review(memcat, plan := tmp_path / "plan.json", lambda hit: hit["where"]["line"] > 1)

    receipt = memcat.json("purge", "--plan", plan, "--yes", "--suppress")

    assert [r["message"]["content"] for r in parsed(transcript)] == ["[erased]", f"{NAME} called."]
    assert note.read_text() == f"- between\n- {NAME}\n"
    assert [kept["reason"] for kept in receipt["kept"]] == ["Another person"] * 2
    assert memcat.json("verify", receipt["id"], *HER)["gone"] is True
    after = snapshot(claude.root)
    memcat("purge", "--plan", plan, "--yes")
    assert changed(after, snapshot(claude.root)) == []
    # `watch` must not take the namesake later.
    assert [p["subjects"] for p in memcat.json("suppressed", "list")["suppressed"]] == [[ADDRESS]]


def test_what_came_after_the_review_is_reported_and_not_erased(memcat, claude, tmp_path):
    old = claude.note("app", "a.md", HERS)
    review(memcat, plan := tmp_path / "plan.json", lambda hit: False)
    new = claude.note("app", "b.md", NAMESAKES)

    receipt = memcat.json("purge", "--plan", plan, "--yes", expect=3)

    assert (old.read_text(), new.read_text()) == ("", NAMESAKES)
    assert [problem["code"] for problem in receipt["problems"]] == ["not-in-plan"]


def test_a_hit_kept_without_a_reason_stops_the_purge(memcat, claude, tmp_path):
    note = claude.note("app", "a.md", HERS)
    memcat("purge", *HER, "--dry-run", "--plan", plan := tmp_path / "plan.yaml")
    plan.write_text(plan.read_text().replace("keep: false", "keep: true"))

    assert "without a reason" in memcat("purge", "--plan", plan, "--yes", expect=2).err
    assert note.read_text() == HERS
