"""The checker that every "no trace" test relies on must be able to fail."""

import gzip
import json
import os
import sqlite3
import subprocess
import unicodedata
from contextlib import closing
from urllib.parse import quote_plus

import pytest
import zstandard

from tests.support.needs import need_program
from tests.support.traces import changed, snapshot, traces

NAME = "Renée Dvořák"
NOTE = f"Ask {NAME} first. " * 20

HIDING_PLACES = {
    "upper case": NOTE.upper().encode(),
    "decomposed": unicodedata.normalize("NFD", NOTE).encode(),
    "utf-16": NOTE.encode("utf-16"),
    "utf-16 big-endian at an odd offset": b"x" + NOTE.encode("utf-16-be"),
    "json in json": json.dumps(json.dumps(NOTE)).encode(),
    "wrapped in json": json.dumps(NOTE.replace(" ", "\n")).encode(),
    "url": quote_plus(NOTE).encode(),
    "html": NOTE.encode("ascii", "xmlcharrefreplace"),
    "octal": rb"Ren\303\251e Dvo\305\231\303\241k",
    "mojibake": NOTE.encode().decode("latin-1").encode(),
    "second gzip member": gzip.compress(b"first") + gzip.compress(NOTE.encode()),
    "second zstd frame": zstandard.compress(b"first") + zstandard.compress(NOTE.encode()),
}


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_finds_the_name_and_no_other(home, place):
    (home / "file").write_bytes(HIDING_PLACES[place])
    assert traces(home, NAME)
    assert traces(home, "Renée Martin") == []


def test_finds_latin_1_names_and_link_targets(home):
    (home / "a").write_bytes("RENÉE".encode("latin-1"))
    (home / "b").symlink_to("renée.md")
    (home / "Renée").mkdir()
    assert traces(home, "renée") == [
        "Renée: renée (name)",
        "a: renée (bytes)",
        "b: renée (link target)",
    ]
    assert traces(home, "renée", skip=["Ren*", home / "a"]) == ["b: renée (link target)"]


def test_finds_loose_and_packed_git_objects(home):
    git = [need_program("git"), "-c", "user.name=dev", "-c", "user.email=dev@example.org"]
    (home / "note").write_text(NOTE, encoding="utf-8")
    for step in ("init", "add note", "commit -m note", "rm note"):
        subprocess.run([*git, *step.split()], check=True, capture_output=True)
    assert "loose git object" in str(traces(home, NAME))
    subprocess.run([*git, "gc"], check=True, capture_output=True)
    assert "packed git objects" in str(traces(home, NAME))


def test_finds_sqlite_blobs_indexes_and_free_pages_without_touching_them(home):
    with closing(sqlite3.connect(home / "db", isolation_level=None)) as db:
        db.execute("pragma secure_delete = off")
        db.execute("create table notes (body)")
        db.execute("create virtual table search using fts5(body, content='')")
        db.execute("insert into search values ('quokka quokkas')")
        db.execute("insert into notes values (?)", [gzip.compress(NOTE.encode())])
        db.execute("insert into notes values ('long gone, this wombat')")
        db.execute("delete from notes where rowid = 2")
    before = snapshot(home)
    assert sorted(traces(home, NAME, "quokkas", "wombat")) == [
        f"db: {NAME} (table notes)",
        "db: quokkas (full-text index search)",
        "db: wombat (bytes)",
    ]
    assert snapshot(home) == before


def test_a_missing_folder_is_not_a_clean_one(home):
    with pytest.raises(AssertionError, match="does not exist"):
        traces(home / "typo", NAME)


def test_snapshot_sees_each_kind_of_change(home):
    for name in ("content", "mode", "mtime", "removed", "same"):
        (home / name).write_text("old")
        os.utime(home / name, (1, 1))
    before = snapshot(home)
    (home / "content").write_text("new")
    os.utime(home / "content", (1, 1))
    (home / "mode").chmod(0o400)
    os.utime(home / "mtime", (2, 2))
    (home / "removed").unlink()
    (home / "added").symlink_to("same")
    assert changed(before, snapshot(home)) == ["added", "content", "mode", "mtime", "removed"]
