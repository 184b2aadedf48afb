import gzip
import json
import re
from functools import cache

import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from memcat.formats import prefilter
from memcat.formats.limits import CHUNK
from memcat.model import UsageError
from memcat.passages.others import other_people
from memcat.subject import Identifier, Matcher
from memcat.subject.decoding import Decoded, readings
from memcat.subject.prefilter.triggers import Triggers
from memcat.subject.suggestions import identifiers_in
from tests.subject.engines import ENGINES, triggers_on
from tests.subject.spellings import ESCAPES, JOINTS, NAMES, OTHERS, mentions, person

FILLER = "Le café est prêt.\\n*done* 100% &lt;ok&gt; 完成 ".encode()
FILES = {
    "plain": lambda data: data,
    "gzip": lambda data: gzip.compress(data, 1),
    "zstd": zstandard.compress,
    "utf-16": lambda data: data.decode().encode("utf-16"),
}
# Pieces of escapes, which break off and run into each other when they are joined at random.
SCRAPS = ["\\", "\\\\", "u", "x", "U", "{", "}", "%", "25", "&", "#", ";", "amp;", "uml;", "00"]
SCRAPS += ["d83d", "dc", "C3", "bc", "3", "7", "Ã", "¼", "â", "€", "\udcc3", "\ud83d", "\u0308"]
SCRAPS += ["\x1b[", "m", "*", "\u200b", "\u1161", "e", " ", "\n", "İ", "ß", "…", "@", "."]
SCRAPS += ["=", "=?utf-8?q?", "=?x?b?", "?=", "=C3", "-\n", "<em>", "c29tZSB3b3Jkcw"]
scraps = st.lists(st.sampled_from(SCRAPS) | st.characters(), max_size=30).map("".join)


@cache
def searchers(identifier):
    people = [person(identifier)]
    return Matcher(people), *(triggers_on(engine, people) for engine in ENGINES)


def check_triggers(identifier, text):
    """On each engine, triggers find all that the matcher does, and they agree."""
    matcher, *triggers = searchers(identifier)
    matches, data = matcher.find(text), text.encode()
    (fires,) = {each.fires(data) for each in triggers}
    assert fires or all(match.rule == "lone-name" for match in matches)
    for offsets in (each.offsets(data) for each in triggers):
        for match in matches:
            start, end = (len(text[:at].encode()) for at in (match.start, match.end))
            assert any(start <= offset < end for offset in offsets), match
    return matches


@settings(max_examples=1000)
@given(mentions())
def test_a_name_is_found_under_any_stack_of_escapes(mention):
    assert any(match.certainty == "certain" for match in check_triggers(*mention))


@settings(max_examples=300)
@given(mentions())
def test_a_name_is_found_in_a_record_without_blanks(mention):
    identifier, text = mention
    field = '"id":"' + "7f3a-" * 9 + '"'
    assert check_triggers(identifier, f'{{{field},"text":"{text}",{field}}}')


@st.composite
def fragments(draw):
    """Parts of an identifier in any order, which now and then make initials or a cut-off name."""
    identifier = draw(st.sampled_from([*NAMES, *OTHERS, "Mark Price"]))
    words = [identifier, *re.findall(r"\w+", identifier)]
    parts = [part for word in words for part in (word, word, word[0], word[:-2], word[1:])]
    joints = [*JOINTS, ", ", ". ", "…", '","', " | ", " Q. ", " Sam ", "</b> <b>", "\na.md:7:"]
    pairs = st.tuples(st.sampled_from(parts), st.sampled_from(joints))
    text = "".join(map("".join, draw(st.lists(pairs, min_size=1, max_size=3))))
    escape = draw(st.sampled_from([str, str, *ESCAPES.values()]))
    return identifier, escape(draw(st.sampled_from(["", "…", "x "])) + text)


@settings(max_examples=1000)
@given(fragments())
def test_triggers_find_all_that_the_matcher_does(fragment):
    check_triggers(*fragment)


@settings(max_examples=150)
@given(mentions(layers=2), st.data(), st.sampled_from(list(FILES)))
def test_a_name_is_found_at_any_chunk_border(mention, data, kind):
    identifier, text = mention
    written = f" {text} ".encode()
    border = CHUNK // 2 - 1 if kind == "utf-16" else CHUNK
    start = border - data.draw(st.integers(0, len(text if kind == "utf-16" else written) + 2))
    content = b"-" * start + written + FILLER * 200
    offsets = prefilter.run_prefilter(FILES[kind](content), searchers(identifier)[1]).offsets
    shift = len("\ufeff".encode()) if kind == "utf-16" else 0
    assert any(0 <= offset - shift - start < len(written) for offset in offsets)


@settings(max_examples=60)
@given(mentions(layers=2))
def test_a_name_is_found_at_every_alignment(mention):
    """Some builds of Hyperscan lose matches at the edges of their vectors."""
    identifier, text = mention
    for size in range(130):
        before = (b"." * size, (FILLER * 3)[:size])[size % 2]
        for triggers in searchers(identifier)[1:3]:
            assert triggers.fires(before + b" " + text.encode())


@given(st.sampled_from(NAMES[:6]), st.integers(1, 11), st.booleans())
def test_json_may_nest_to_any_depth(name, depth, in_ascii):
    text = "\n" + name.replace(" ", "\n")
    for _ in range(depth):
        text = json.dumps(text, ensure_ascii=in_ascii)
    assert [match.certainty for match in check_triggers(name, text)] == ["certain"]


@settings(max_examples=200)
@given(
    st.text(min_size=1, max_size=30) | st.text('ab "\\/<&é日\t😀', min_size=1, max_size=20),
    st.lists(st.sampled_from(["json", "json in utf-8", "go's json"]), max_size=4),
    st.sampled_from(list(ENGINES)),
)
def test_a_literal_fires_however_json_escapes_it(literal_text, layers, engine):
    text = literal_text
    for layer in layers:
        text = ESCAPES[layer](text)
    triggers, data = triggers_on(engine, [], [literal_text]), b"~~" + text.encode() + b"~~"
    assert triggers.fires(data)
    assert any(2 <= offset < len(data) - 2 for offset in triggers.offsets(data))


@settings(max_examples=500)
@given(scraps)
def test_decoding_maps_each_character_back_in_order(text):
    for decoded in readings(text):
        assert len(decoded.folded) == len(decoded.text)
        spans = [decoded.span(at, at + 1) for at in range(len(decoded.text))]
        assert spans == sorted(spans)
        assert all(0 <= start < end <= len(text) for start, end in spans)


@given(st.text(st.characters(codec="ascii", exclude_characters="\\%&*\x1b")))
def test_text_without_escapes_stays_as_it_is(text):
    assert Decoded(text).text == text


@settings(max_examples=300)
@given(scraps, scraps)
def test_no_text_breaks_a_search(before, after):
    text = f"{before} Zoë Müller {after}"
    matches = searchers("Zoë Müller")[0].find(text)
    assert any(match.start <= len(before) + 1 < match.end for match in matches)
    for start, end, *_ in (*other_people(text), *identifiers_in(text)):
        assert 0 <= start < end <= len(text)


@settings(max_examples=120)
@given(scraps | st.text("aZé-' ,.@+01李ß", max_size=12))
def test_any_subject_is_refused_or_can_be_searched_for(subject):
    try:
        people = [[Identifier.parse(subject)]]
    except UsageError:
        return
    text = people[0][0].text
    matches = Matcher(people).find(text)
    assert Triggers(people).fires(text.encode()) or all(m.rule == "lone-name" for m in matches)
