import pytest

from memcat.records import Change, Hint, Record
from tests.sources.driving import NEEDLES, ZOE, carry_out, erase, query, source_of
from tests.support.servers import sqlite_with_stat4
from tests.support.traces import traces


def analysed(path, text, afterwards=""):
    sqlite_with_stat4(
        path,
        "CREATE TABLE notes (text, topic); CREATE INDEX by_text ON notes (text, topic);"
        f"INSERT INTO notes VALUES ('{text}', 'work'), ('Order tea.', 'home');"
        f"ANALYZE; {afterwards}",
    )
    assert query(path, "SELECT 1 FROM sqlite_stat4 WHERE instr(sample, ?)", text.encode())
    return path


@pytest.mark.parametrize("text", [ZOE, f"{ZOE} moved to Lyon last spring"])
@pytest.mark.parametrize("afterwards", ["", "DELETE FROM notes WHERE rowid = 1; VACUUM"])
def test_a_name_goes_from_the_planners_samples(tmp_path, text, afterwards):
    path = analysed(tmp_path / "a.db", text, afterwards)

    erase(source_of(path))

    assert not traces(tmp_path, *NEEDLES)
    assert query(path, "SELECT text FROM notes WHERE topic = 'home'") == [("Order tea.",)]
    assert query(path, "PRAGMA integrity_check") == [("ok",)]


def test_the_sample_of_a_deleted_row_goes_though_it_names_nobody(tmp_path):
    source = source_of(analysed(tmp_path / "a.db", "Allergic to nuts."))
    records = (each for each in source.records(Hint()) if isinstance(each, Record))
    (row,) = [each for each in records if each.where == {"table": "notes", "row": 1}]

    carry_out(source, [Change(row, delete=True)])

    assert not traces(tmp_path, "Allergic")
