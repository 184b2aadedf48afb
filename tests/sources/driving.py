"""Drives one source as the engine does, but cuts only the name, so the source alone is tested."""

import sqlite3
from contextlib import closing
from functools import cache

from memcat import formats
from memcat.model import Problem, Store
from memcat.records import Change, Cut, Hint, Record
from memcat.sources.sqlite import SqliteSource
from memcat.subject import Identifier, Matcher
from memcat.subject.prefilter.triggers import Triggers

ZOE, ADDRESS, TOMAS = "Zoë Müller", "zoe.mueller@example.com", "Tomás Okafor"
NEEDLES = ("Müller", "muller", "mueller")
_HER = [[Identifier.parse(ZOE), Identifier.parse(ADDRESS)]]


@cache
def triggers():
    return Triggers(_HER)


def _cuts(record):
    return [
        Cut(part.field, segment.byte_at(match.start), segment.byte_at(match.end), b"[erased]")
        for part in record.parts
        for segment in formats.segments(part, triggers())
        for match in Matcher(_HER).find(segment.text)
        if match.certainty == "certain"
    ]


def search(source):
    """The records that name her, and the problems."""
    found = list(source.records(Hint(triggers())))
    records = [item for item in found if isinstance(item, Record) and _cuts(item)]
    return records, [item for item in found if isinstance(item, Problem)]


def plan(source, delete=False):
    return [
        Change(record, delete or record.editing != "edit", _cuts(record))
        for record in search(source)[0]
    ]


def carry_out(source, changes):
    return list(source.settle(list(source.apply(changes))))


def erase(source, delete=False):
    """Erase her, and check that it worked by the source's own account."""
    results = carry_out(source, plan(source, delete))
    assert results, "nothing was found"
    assert {result.outcome for result in results} == {"erased"}, [r.problem for r in results]
    assert (left := search(source)) == ([], []), left


def store_at(path):
    return Store("test", str(path), "user")


def source_of(path, **options):
    return SqliteSource(store_at(path), path, **options)


def connect(path):
    """As a careless application would: what it deletes stays in the file."""
    connection = sqlite3.connect(path, isolation_level=None)
    connection.executescript("PRAGMA secure_delete=OFF; PRAGMA synchronous=OFF")
    return connection


def database(path, script):
    with closing(connect(path)) as connection:
        connection.executescript(script)
    return path


def query(path, sql, *parameters):
    with closing(connect(path)) as connection:
        return connection.execute(sql, parameters).fetchall()
