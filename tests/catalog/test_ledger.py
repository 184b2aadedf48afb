import sqlite3
from contextlib import closing

import pytest

from memcat.catalog.chain import Entry
from memcat.catalog.database import Database
from memcat.catalog.ledger import Ledger
from tests.end_to_end.laptop.home import sql


@pytest.fixture
def ledger(tmp_path, monkeypatch):
    monkeypatch.setattr("memcat.catalog.ledger._PAGE", 2)
    ledger = Ledger(Database(tmp_path))
    for _ in range(5):
        ledger.append(Entry("read", "permit"))
    return ledger


def test_others_can_write_while_the_ledger_is_checked(ledger, tmp_path, monkeypatch):
    digest = Entry.digest

    def write_meanwhile(entry):
        if entry.action == "read":
            with closing(sqlite3.connect(tmp_path / "catalog.db", timeout=0)) as other:
                other.execute("BEGIN EXCLUSIVE")
            ledger.append(Entry("write", "permit"))
        return digest(entry)

    monkeypatch.setattr(Entry, "digest", write_meanwhile)

    assert ledger.faults() == []
    assert [entry.seq for entry in ledger.entries()] == list(range(1, 11))
    assert [entry.seq for entry in ledger.entries(3)] == [8, 9, 10]


@pytest.mark.parametrize(
    "tampering",
    [
        "DELETE FROM ledger WHERE seq = 3",
        "DELETE FROM ledger WHERE seq = 5",
        "DELETE FROM ledger",
        "DELETE FROM ledger_heads",
        "UPDATE ledger SET outcome = 'refuse' WHERE seq = 5",
        "UPDATE ledger_heads SET seq = 4, hash = (SELECT hash FROM ledger WHERE seq = 4)",
    ],
)
def test_tampering_shows_on_any_page(ledger, tmp_path, tampering):
    sql(tmp_path / "catalog.db", tampering)

    assert ledger.faults()
