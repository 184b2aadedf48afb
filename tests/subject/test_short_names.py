import json

import pytest

from memcat.subject import Matcher
from tests.subject.engines import ENGINES, triggers_on
from tests.subject.spellings import person

SHORT_NAMES = [
    ("Katherine Brennan", "Katherine met Ms Brennan", "Katherine:given Brennan:surname"),
    ("Katherine Brennan", "Kate's call to KATHY", "Kate:nickname KATHY:nickname"),
    ("Katherine Brennan", "Kates Büro", "Kates:nickname"),
    ("Katherine Brennan", "Katherines Vertrag", "Katherines:given"),
    ("Katherine Brennan", "cc KB, signed K.B.", "KB:initials K.B.:initials"),
    ("Katherine Brennan", "K. Brennan", "K. Brennan:initials"),
    ("Katherine Brennan", "Kate Brennan", "Kate Brennan:nickname"),
    ("Katherine Brennan", "a kit of 512 KB, 4KB, kb, KB_SIZE, Skate, Kitchen, A.K.B.", ""),
    ("Bill Wu", "William Wu", "William Wu:nickname"),
    ("William Lee", "we will bill them, Williams", "Williams:given"),
    ("William Lee", "Mr Williams and John Williams", ""),
    ("Andrea Ito", "Andreas likes AI", ""),
    ("Andrea Ito", "A.I. agreed", "A.I.:initials"),
    ("Pieter van der Hoolt", "PH is van der Hoolt", "PH:initials van der Hoolt:surname"),
]  # fmt: skip
RECORDS = [
    '{{"first": "{0}", "born": "1980-01-02", "city": "Cork", "last": "{1}"}}',
    "{{'surname': '{1}', 'id': 7, 'given': '{0}'}}",
    "<p><given>{0}</given><note>" + "some words " * 25 + "</note><family>{1}</family></p>",
    "First name: {0}\nCity: Cork\nLast name: {1}\n",
    "7,{1},1980-01-02,Cork,{0}\n",
    "| {0} | Cork | {1} |",
    "INSERT INTO people VALUES (7, '{0}', NULL, '{1}');",
    "first={0} last={1} city=Cork",
    "{0}\0Cork\0{1}",
]


@pytest.mark.parametrize(("name", "text", "expected"), SHORT_NAMES)
def test_which_short_name_a_match_is(name, text, expected):
    matches = Matcher([person(name)]).find(text)
    assert " ".join(f"{text[m.start : m.end]}:{m.part}" for m in matches) == expected
    for engine in ENGINES:
        triggers = triggers_on(engine, [person(name)])
        offsets = triggers.offsets(text.encode())
        for match in matches:
            start, end = (len(text[:at].encode()) for at in (match.start, match.end))
            assert any(start <= offset < end for offset in offsets)
            assert match.rule == "lone-name" or triggers.fires(text.encode())


@pytest.mark.parametrize("name", ["Katherine Brennan", "Ann Lee", "Mark Price", "Zoë Müller"])
@pytest.mark.parametrize("engine", ENGINES)
def test_a_name_in_two_fields_fires(name, engine):
    triggers = triggers_on(engine, [person(name)])
    given, surname = name.split()
    for record in RECORDS:
        text = record.format(given, surname)
        assert triggers.fires(text.encode()), text
        assert triggers.fires(json.dumps(text).encode()), text
    assert not triggers.fires(f"We asked {given} to call Sid {surname} about it.".encode())
    assert not triggers.fires(f'["{given}", {"1, " * 400}"{surname}"]'.encode())
