"""The native engine must report exactly the ends that a slow search with `re` does."""

import ctypes
import mmap
import random
import re
from array import array

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memcat.subject.prefilter import engines
from tests.subject.engines import need_skim

need_skim()

from memcat.subject.prefilter.native import search  # noqa: E402
from memcat.subject.prefilter.native._walk import walk  # noqa: E402
from memcat.subject.prefilter.native.search import NativeSearch  # noqa: E402
from memcat.subject.prefilter.native.shapes import Shapes  # noqa: E402
from memcat.subject.prefilter.native.steps import Steps  # noqa: E402

BYTES = b"abeABq0 *\\\n\x00\x7f\x80\xab\xc3\xff"
CLASSES = [".", "[a-e]", "[^ ]", r"[\x80-\xff*]", r"[\\\n]", "[^a-z0-9]", "(?-i:[^a-z])", "(?-i:A)"]
REPEATS = ["?", "*", "+", "{0,3}", "{2,4}"]
singles = st.sampled_from([*CLASSES, *(f"\\x{byte:02x}" for byte in BYTES), *"abeq0"])
patterns = st.recursive(
    singles,
    lambda inner: (
        st.lists(inner, min_size=2, max_size=5).map("".join)
        | st.lists(inner, min_size=2, max_size=3).map(lambda each: f"(?:{'|'.join(each)})")
        | st.tuples(inner, st.sampled_from(REPEATS)).map(lambda pair: "(?:{}){}".format(*pair))
    ),
    max_leaves=8,
).filter(lambda pattern: not re.fullmatch(pattern, ""))


def slowly(tags, data):
    found = set()
    for pattern, tag in tags.items():
        compiled = re.compile(pattern.encode(), re.IGNORECASE | re.DOTALL)
        for end in range(len(data) + 1):
            if any(compiled.fullmatch(data, start, end) for start in range(end)):
                found.add((end, tag))
    return found


@settings(max_examples=400)
@given(st.lists(patterns, min_size=1, max_size=12), st.lists(st.sampled_from(BYTES), max_size=14))
def test_any_patterns_end_where_re_says(patterns, data):
    tags, data = {pattern: at % 3 for at, pattern in enumerate(patterns)}, bytes(data)
    native = NativeSearch(tags)
    # The second time, the table has every move and the walk does not stop.
    assert sorted(native(data)) == sorted(native(data)) == sorted(slowly(tags, data))


def test_more_shapes_than_it_has_bits_for():
    letters = random.Random(1)
    words = {"".join(letters.choices("abcdefghijklmnopqrstuvwxyz", k=6)) for _ in range(300)}
    data = " ".join(sorted(words)).upper().encode()
    found = NativeSearch({word: word for word in words})(data)
    assert found == [(7 * at + 6, word) for at, word in enumerate(sorted(words))]


@pytest.mark.parametrize(
    ("pattern", "written", "is_late"),
    [
        ("wu", b"Wu", False),
        (r"z\**oe", b"Z" + b"*" * 70 + b"oe", False),
        ("[ae ][^ ]{0,14}qzq", b"a" + b"-" * 14 + b"qzq", True),
        ("[ae ][^ ]{0,30}qzq", b"a" + b"-" * 30 + b"qzq", None),
    ],
)
def test_a_match_is_found_at_every_place(pattern, written, is_late):
    """Across the blocks and pages of the inner loop, which grow for the first 8 KiB."""
    native = NativeSearch({pattern: True})
    if is_late is not None:
        assert any(Shapes(Steps({pattern: True})).packed()[-8:]) == is_late
    for size in range(12_500):
        after = b"." * (size % 3 * 40)
        assert native(b"." * size + written + after) == [(size + len(written), True)]


def test_padding_lets_a_pattern_look_past_the_end():
    assert NativeSearch({"wu[^a-z]": True})(b"Li Wu") == []
    assert NativeSearch({"wu[^a-z]": True}, padded=True)(b"Li Wu") == [(6, True)]


def test_it_goes_on_when_its_table_is_full(monkeypatch):
    monkeypatch.setattr(search, "MAX_STATES", 4)
    tags, data = {"a[ab]{4,4}q": 1, "bq": 2}, bytes(random.Random(1).choices(b"aabbq", k=300))
    assert set(NativeSearch(tags)(data)) == slowly(tags, data) != set()


@pytest.mark.parametrize(
    ("pattern", "written"),
    [
        (r"\d\d", b"42"),
        ("a{3}", b"aaa"),
        ("(ab)c", b"abc"),
        (r"\bab", b"ab"),
        ("a+?b", b"aab"),
        ("[^]a]b", b"xb"),
        ("^ab", b"ab"),
    ],
)
def test_other_syntax_is_left_to_hyperscan(pattern, written):
    assert engines.compile_native({pattern: True}) is None
    assert engines.compile_search({pattern: True})(written) == [(len(written), True)]


@pytest.mark.parametrize(
    "wrong",
    [{1: -1}, {1: 4}, {2: -1}, {2: 1}, {3: b"short"}, {4: array("H")}],
    ids=["before the data", "past it", "negative state", "unknown state", "shapes", "moves"],
)
def test_the_inner_loop_refuses_what_would_lead_it_out_of_bounds(wrong):
    arguments = [b"abc", 0, 0, Shapes(Steps({"a": 1})).packed(), array("H", [0]) * 512, []]
    assert walk(*arguments) == (3, 0, -1)
    with pytest.raises(ValueError, match="out of range"):
        walk(*(wrong.get(at, each) for at, each in enumerate(arguments)))


def test_the_inner_loop_reads_nothing_past_the_data():
    """The data ends where a page begins that may not be read."""
    size = 4 * mmap.PAGESIZE
    memory = mmap.mmap(-1, size + mmap.PAGESIZE)
    memory.write(b"a" * size)
    end = ctypes.addressof(ctypes.c_char.from_buffer(memory)) + size
    assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(end), mmap.PAGESIZE, 0) == 0
    shapes, moves = Shapes(Steps({"a": 1})).packed(), array("H", [0]) * 512
    for length in range(9000):
        data = (ctypes.c_char * length).from_address(end - length)
        assert walk(data, 0, 0, shapes, moves, []) == (length, 0, -1)
