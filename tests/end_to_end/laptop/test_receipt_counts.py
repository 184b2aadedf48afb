"""A receipt's counts are held against what is left on the disk."""

import json
from unittest import mock

import pytest

import memcat as api
from memcat.catalog.holds import Hold
from memcat.cli.app import run
from memcat.receipts.files import receipt_path
from memcat.records import Result
from memcat.workspace import Workspace
from tests.end_to_end.laptop.home import ADDRESS, NAME


def counts(line):
    return line["hits"], line["erased"], line["remaining"]


def test_passages_count_although_their_file_keeps_a_field_that_must_stay(claude):
    chat = claude.conversation(NAME, f"{NAME} sent the lease.", f"{NAME} paid late.")

    receipt = api.purge(NAME)

    assert "lease" not in chat.read_text()
    assert "paid late" not in chat.read_text()
    left = len(api.find(NAME).hits)
    assert (receipt["status"], counts(receipt["totals"])) == ("incomplete", (2 + left, 2, left))


def test_passages_count_although_their_file_has_one_that_was_not_in_the_plan(claude, capsys):
    note = claude.note("app", "a.md", f"- {NAME} sent the lease.\n- Tabs.\n")
    run(["purge", NAME, "--dry-run", "--plan", "plan.json"])
    note.write_text(f"{note.read_text()}- {NAME} paid late.\n")
    capsys.readouterr()

    assert run(["purge", "--plan", "plan.json", "--yes", "--json"]) == 3

    assert note.read_text() == f"- Tabs.\n- {NAME} paid late.\n"
    assert counts(json.loads(capsys.readouterr().out)["totals"]) == (2, 1, 1)


def test_each_hit_of_a_removed_file_counts(claude):
    chat = claude.conversation("app", f"{NAME} sent the lease.", f"Write to {ADDRESS}.")
    note = claude.note("app", "ines-baecker.md", f"# {NAME}\n\n- {NAME} paid late.\n")

    totals = api.purge([NAME, ADDRESS], extent="document")["totals"]

    assert not chat.exists()
    assert not note.exists()
    assert totals["erased"] == totals["hits"] > 2


def test_a_change_that_a_store_only_claims_does_not_count(claude, monkeypatch):
    claude.note("app", "a.md", f"- {NAME} sent the lease.\n- Tabs.\n")

    def pretend(self, changes):
        return (Result(change, "erased") for change in changes)

    monkeypatch.setattr("memcat.sources.folder.FolderSource.apply", pretend)

    assert counts(api.purge(NAME)["totals"]) == (1, 0, 1)


@pytest.fixture
def half_done(claude):
    """A purge that erased one project's note, while a hold kept the other's."""
    claude.note("app", "a.md", f"- {NAME} sent the lease.\n- {NAME} paid late.\n- Tabs.\n")
    claude.note("shop", "b.md", f"- {NAME} moved.\n- Pavel Novák drove {NAME} to the clinic.\n")
    [held] = {hit.store for hit in api.find(NAME).hits if hit.path.endswith("b.md")}
    holds = Workspace.open().holds
    hold = holds.add(Hold("store", "A dispute", store=held))
    receipt = api.purge(NAME)
    holds.release(hold.id)
    assert counts(receipt["totals"]) == (4, 2, 2)
    return receipt


def erased_stores(receipt):
    return sorted(counts(line) for line in receipt["stores"] if line["outcome"] == "erased")


def test_a_receipt_that_supersedes_another_tells_the_whole_request(half_done, capsys):
    second = api.purge(NAME)
    run(["review", second["id"], "--erase", "all", "--yes", "--json"])
    third = json.loads(capsys.readouterr().out)

    assert (second["supersedes"], third["supersedes"]) == (half_done["id"], second["id"])
    assert erased_stores(second) == [(2, 2, 0), (2, 2, 0)]
    assert erased_stores(third) == [(2, 2, 0), (3, 3, 0)]
    assert [each["totals"]["erased_earlier"] for each in (half_done, second, third)] == [0, 2, 4]


def test_a_run_that_was_cut_short_does_not_break_the_chain(half_done):
    with mock.patch("memcat.erasure.purge.apply", side_effect=KeyboardInterrupt):
        run(["purge", NAME, "--yes"])

    last = api.purge(NAME)

    assert (last["supersedes"], counts(last["totals"])) == (half_done["id"], (4, 4, 0))


def test_the_counts_of_a_forged_receipt_are_not_signed_again(half_done):
    for line in half_done["stores"]:
        line["erased"] = 500
    receipt_path(Workspace.open(), half_done["id"]).write_text(json.dumps(half_done))

    assert api.purge(NAME)["totals"]["erased"] == 2
