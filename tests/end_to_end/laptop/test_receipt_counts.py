"""A receipt's counts are held against what is left on the disk."""

import json

import memcat as api
from memcat.cli.app import run
from memcat.records import Result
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
