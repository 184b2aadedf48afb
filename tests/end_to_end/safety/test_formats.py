"""The parsers on any bytes, and on shapes that would make a careless one quadratic."""

import cProfile
import json
from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from memcat.formats import rewrite, segments, text_of
from memcat.formats.excerpts import Excerpt
from memcat.formats.jsontext import members
from memcat.formats.limits import Unreadable
from memcat.formats.lines import _short_fields
from memcat.formats.mentions import passages_of
from memcat.formats.segment import decode
from memcat.passages.markdown import Markdown, front_matter
from memcat.passages.model import Cast
from memcat.records import Layout, Part
from memcat.subject import Matcher
from memcat.subject.person import Person, identifiers_of
from memcat.subject.prefilter.triggers import Triggers
from tests.end_to_end.laptop.home import ADDRESS, HER, NAME, lines
from tests.end_to_end.safety.awkward_shapes import awkward_shapes
from tests.end_to_end.safety.test_planted import PACKINGS

IDENTIFIERS = identifiers_of([Person.parse([NAME, ADDRESS])])
MATCHER, TRIGGERS = Matcher(IDENTIFIERS), Triggers(IDENTIFIERS)
SYNTAX = [
    *"\"'\\{}[]:,|#-*=<>/.;\t\r\n\0\u2028\ufeff😀é ",
    *("\n\n", "- ", "# ", "---\n", "```\n", "\\n", "\\u00e", "\\ud83d", "<b>", "<!--", "/*", "*/"),
    *('"name":', '{"name":"', '"}', "a: ", "She is. ", "Bo Chen", "](a.md)", "12", "From: "),
]
TEXT = st.lists(st.sampled_from([*SYNTAX, *[NAME, f" {ADDRESS} "] * 4]), max_size=24).map("".join)
VALUES = st.recursive(
    TEXT | st.integers() | st.none(),
    lambda inner: st.one_of(
        st.lists(inner, max_size=3),
        st.dictionaries(st.sampled_from(["name", "text", NAME]), inner, max_size=3),
        inner.map(json.dumps),
    ),
    max_leaves=5,
)
SUFFIXES = st.sampled_from(["md", "log", "jsonl", "json", "py", "bin"])


def erased(data, suffix, same_length=False):
    part = Part("content", data, Layout(suffix == "md", same_length=same_length), f"a.{suffix}")
    passages = [
        Excerpt(segment, passage.span, passage.edits)
        for segment in segments(part, TRIGGERS)
        for passage in passages_of(segment, Cast(IDENTIFIERS, MATCHER))
        if passage.certainty == "certain"
    ]
    return rewrite(part, [cut for passage in passages for cut in passage.cuts(part)])


@settings(max_examples=600)
@given(TEXT, TEXT, SUFFIXES)
@example('{"name":""', '"', "jsonl")  # her name lies between the strings of broken JSON
@example('{"name":"x"', '"', "jsonl")
@example(f'{{"name":"{NAME}",', "", "jsonl")
def test_she_goes_from_any_text(before, after, suffix):
    text = f"Start. {before} ask {NAME} now {after}"

    result = erased(text.encode(), suffix).decode()

    assert f"{NAME} now" not in result


@settings(max_examples=400)
@given(VALUES, st.booleans(), st.booleans())
def test_json_stays_valid_and_lines_can_keep_their_length(value, is_ascii, same_length):
    data = (json.dumps({"value": value, "last": "stays"}, ensure_ascii=is_ascii) + "\n").encode()

    result = erased(data, "jsonl", same_length)

    assert json.loads(result)["last"] == "stays"
    assert len(result) == len(data) or not same_length
    assert ADDRESS.encode() not in result


@settings(max_examples=300)
@given(TEXT, st.sampled_from(list(PACKINGS)), SUFFIXES, st.integers(0, 99), st.binary(max_size=9))
def test_damage_is_named_and_nothing_else_is_raised(text, packing, suffix, place, noise):
    for whole in (PACKINGS[packing][0](text.encode()), text.encode("utf-16"), text.encode()):
        for data in (whole[:place] + noise, whole[:place] + noise + whole[place + 1 :]):
            with suppress(Unreadable):
                text_of(Part("content", data))
                erased(data, suffix)
            list(members(data, "name"))
            front_matter(decode(data))


@settings(max_examples=200)
@given(TEXT)
def test_every_place_in_a_note_lies_in_its_block(text):
    markdown = Markdown(text)

    for position in range(len(text)):
        block = markdown.block_at(position)
        assert block == Markdown(text).block_at(position)
        assert block.whole[0] - 1 <= position < block.own[1] <= block.whole[1]


@given(st.dictionaries(TEXT, VALUES, max_size=4))
def test_a_long_line_keeps_its_short_fields(fields):
    short = {key: None if isinstance(v, list | dict) else v for key, v in fields.items()}

    line = lines({"long": "x" * 70_000} | fields).encode()

    assert json.loads(_short_fields(line)) == {"long": None} | short


def calls_for(file_name, size):
    data = awkward_shapes(size)[file_name].encode()
    with cProfile.Profile() as profile:
        assert erased(data, file_name.rpartition(".")[2]) != data
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize("file_name", awkward_shapes(0))
def test_four_times_an_awkward_text_is_about_four_times_the_work(file_name):
    calls_for(file_name, 400)  # loads what its rules need

    assert calls_for(file_name, 12_000) < 5 * calls_for(file_name, 3000)


def test_she_is_found_at_the_end_of_a_long_awkward_text(memcat, claude):
    shapes = awkward_shapes(20_000)
    for name, text in shapes.items():
        claude.note("app", name, text)

    hits = memcat.json("find", *HER)["hits"]

    assert {hit["path"].rpartition("/")[2] for hit in hits} == set(shapes)
