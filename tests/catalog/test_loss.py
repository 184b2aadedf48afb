import shutil
import sqlite3
from contextlib import closing

import pytest

import memcat as api
from memcat.catalog.holds import Hold
from memcat.cli.app import run
from memcat.model import UsageError
from memcat.workspace import Workspace
from tests.end_to_end.laptop.home import NAME, Claude


def replace_with_blank_database(path):
    path.unlink()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("VACUUM")


LOSSES = [
    lambda path: path.unlink(),
    lambda path: path.write_bytes(b""),
    replace_with_blank_database,
]


@pytest.fixture
def workspace():
    return Workspace.open()


@pytest.mark.parametrize("lose", LOSSES)
def test_a_lost_catalog_stops_a_purge_until_it_is_restored(home, workspace, tmp_path, lose):
    note = Claude(home).note("app", "a.md", f"- {NAME} owes 40.\n")
    workspace.holds.add(Hold("subject", "A dispute", subjects=[NAME]))
    backup = shutil.copy(workspace.database.path, tmp_path)
    lose(workspace.database.path)

    for attempt in (lambda: api.purge(NAME), api.scan, workspace.ledger.faults):
        with pytest.raises(UsageError, match="deleted or emptied"):
            attempt()
    shutil.copy(backup, workspace.database.path)

    assert api.purge(NAME)["problems"][0]["code"] == "held"
    assert NAME in note.read_text()


@pytest.mark.parametrize(
    "command",
    [
        "scan",
        "find Lovelace",
        "hold list",
        "log --verify",
        "audit",
        "expire --yes",
        "client add acme .",
    ],
)
def test_commands_refuse_and_say_how_to_go_on(workspace, capsys, command):
    workspace.holds.add(Hold("client", "A dispute", client="acme"))
    workspace.database.path.unlink()

    assert run(command.split()) == 2
    assert "memcat log --accept-loss" in capsys.readouterr().err
    assert not workspace.database.path.exists()


def test_an_accepted_loss_stays_in_the_ledger(workspace, capsys):
    workspace.holds.add(Hold("client", "A dispute", client="acme"))
    assert run(["log", "--accept-loss"]) == 2
    assert len(workspace.holds.active()) == 1
    workspace.database.path.unlink()

    assert run(["log", "--accept-loss"]) == run(["log", "--verify"]) == 0
    said = capsys.readouterr().out
    assert "was lost" in said
    assert "ledger is intact" not in said


def test_keys_that_never_had_a_catalog_are_no_loss(workspace):
    workspace.vault.fingerprint("as an audit makes one")

    assert api.purge(NAME)["status"] == "complete"


def test_a_receipt_shows_that_a_folder_of_the_first_release_had_a_catalog(workspace):
    api.purge(NAME)
    (workspace.vault.folder / "had-catalog").unlink()
    workspace.database.path.unlink()

    assert workspace.database.is_lost
