"""memcat has no sqlite-vec, so the real extension writes the table and checks it afterwards."""

import struct
import subprocess

import pytest

from memcat.sources.sqlite import Table
from tests.sources.driving import TOMAS, ZOE, erase, source_of
from tests.support.needs import need_module, need_program


def shell(path, script):
    load = f".load '{need_module('sqlite_vec').loadable_path()}'\n"
    command = [need_program("sqlite3"), "-bail", path]
    done = subprocess.run(command, input=load + script, capture_output=True, encoding="utf-8")
    assert not done.stderr
    return done.stdout.split()


@pytest.mark.parametrize("key, first, second", [("TEXT", "'a'", "'b'"), ("INTEGER", "1", "2")])
def test_a_vector_goes_with_its_text(tmp_path, key, first, second):
    path = tmp_path / "index.db"
    shell(
        path,
        f"CREATE TABLE chunks(id {key}, text);"
        f"CREATE VIRTUAL TABLE vectors USING vec0(id {key} PRIMARY KEY, v float[2]);"
        f"INSERT INTO chunks VALUES ({first}, '{ZOE}'), ({second}, '{TOMAS}');"
        f"INSERT INTO vectors VALUES ({first}, '[0.123,0.456]'), ({second}, '[0.7,0.8]');",
    )
    hers = struct.pack("<2f", 0.123, 0.456)
    assert hers in path.read_bytes()
    erase(source_of(path, tables={"chunks": Table(dependents=(("vectors", "id", "id"),))}))
    assert hers not in path.read_bytes()
    nearest = "SELECT id FROM vectors WHERE v MATCH '[0,0]' AND k = 5;"
    assert shell(path, nearest) == [second.strip("'")]
