"""What holds for records in any shape: the neighbours stay, and broken text is ordinary."""

import csv
import io
import json
import random
import sys
import tomllib
from xml.etree import ElementTree

import pytest
import yaml

from memcat.passages.model import Text
from memcat.passages.shapes import in_records
from tests.passages.erasing import cast_of, erased

NAME = "Wendel Prask"
OTHERS = ["Wendel Orr", "Priya Raman", "Tomás Okafor", "Maria Prask"]
KEYS = ("id", "name", "city", "note")


def lines(pattern, people, between="\n"):
    return between.join(pattern.format(**person) for person in people)


def as_csv(people):
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([KEYS, *(each.values() for each in people)])
    return out.getvalue()


XML = "<p id='{id}'><name>{name}</name><city>{city}</city><note>{note}</note></p>".replace(
    "<p ", "<person "
).replace("</p>", "</person>")
TOML = '[[people]]\nid = "{id}"\nname = "{name}"\ncity = "{city}"\nnote = "{note}"\n'
LABELLED = "Id: {id}\nName: {name}\nCity: {city}\nNote: {note}\n"
# How each shape is written, and what reads it if anything does.
SHAPES = {
    "json": (lambda people: json.dumps({"results": people}), json.loads),
    "pretty": (lambda people: json.dumps(people, indent=2, ensure_ascii=False), json.loads),
    "escaped": (
        lambda people: json.dumps({"body": json.dumps(people)}),
        lambda text: json.loads(json.loads(text)["body"]),
    ),
    "python": (repr, None),
    "yaml": (lambda people: yaml.dump(people, sort_keys=False, allow_unicode=True), yaml.safe_load),
    "toml": (lambda people: lines(TOML, people), tomllib.loads),
    "xml": (lambda people: f"<all>{lines(XML, people)}</all>", ElementTree.fromstring),
    "csv": (as_csv, lambda text: list(csv.reader(io.StringIO(text), strict=True))),
    "markdown": (
        lambda people: (
            "|id|name|city|note|\n|-|-|-|-|\n" + lines("|{id}|{name}|{city}|{note}|", people)
        ),
        None,
    ),
    "sql": (
        lambda people: "VALUES " + lines("('{id}','{name}','{city}','{note}')", people, ","),
        None,
    ),
    "labelled": (lambda people: lines(LABELLED, people), None),
}


def people_from(seed):
    chance = random.Random(seed)
    names = [NAME, *chance.sample(OTHERS, 2)]
    chance.shuffle(names)
    marks = {name: "qq" if name == NAME else f"x{index}" for index, name in enumerate(names)}
    return [
        {"id": f"{mark}id", "name": name, "city": f"{mark}ville", "note": f"{mark} owes, {mark}end"}
        for name, mark in marks.items()
    ]


@pytest.mark.parametrize("shape", SHAPES)
def test_one_record_goes_and_the_file_stays_valid(shape):
    write, parse = SHAPES[shape]
    for seed in range(4):
        after = erased(write(people_from(seed)), NAME)
        assert "qq" not in after
        assert NAME not in after
        if parse:
            parse(after)


@pytest.mark.parametrize("shape", SHAPES)
def test_wherever_the_text_is_cut_off_the_others_stay_byte_for_byte(shape):
    for seed in range(3):
        whole = SHAPES[shape][0](people_from(seed))
        start, end = whole.index("qqid"), whole.index("qqend") + len("qqend")
        named = whole.index(NAME) + len(NAME)
        for cut in random.Random(seed).sample(range(named, len(whole) + 1), 12):
            after = erased(whole[:cut], NAME)
            assert after.startswith(whole[:start]), whole[:cut]
            assert after.endswith(whole[end:cut]), whole[:cut]
            assert "qq" not in after, whole[:cut]


def test_damaged_text_never_raises_and_never_keeps_the_name():
    chance = random.Random(1)
    for _ in range(300):
        text = chance.choice(list(SHAPES.values()))[0](people_from(chance.randrange(9)))
        for _ in range(4):
            at = chance.randrange(len(text))
            text = (
                text[:at]
                + chance.choice("{}[]()<>\"':,|\n\t\\-=#")
                + text[at + chance.randrange(9) :]
            )
        style = chance.choice(["prose", "note", "code"])
        found = cast_of(NAME).matcher.find(erased(text, NAME, style=style))
        assert [match for match in found if match.rule == "exact"] == [], (style, text)


def steps(string):
    """The lines of Python that the rules for records run."""
    cast, count = cast_of(NAME), 0
    text = Text(string, "prose", cast.matcher.find(string), cast)

    def read(inner):
        return in_records(inner, read)

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace if "shapes" in frame.f_code.co_filename else None

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        read(text)
    finally:
        sys.settrace(previous)
    return count


@pytest.mark.parametrize(
    "piece",
    [
        '{"name": "N", "customer": ',
        '{"title": "Call N", "a": [',
        '["N", (',
        "<a><name>N</name>",
        "name: N\n",
        "a: N: ",
        "N,1,",
        "| N | 1 |\n",
        'x="N" user=1 ',
    ],
)
def test_deep_or_broken_text_costs_linear_time(piece):
    piece = piece.replace("N", NAME)
    assert steps(piece * 160) < 5 * steps(piece * 40)


def test_nesting_has_no_limit():
    assert NAME not in erased('{"a": [' * 3000 + f'{{"name": "{NAME}"}}', NAME)
