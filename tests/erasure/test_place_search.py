"""A review finds a passage wherever the borders of its windows fall, in little memory."""

import gzip
import tracemalloc
from contextlib import closing
from dataclasses import replace

import pytest

from memcat.erasure.review import place_search
from memcat.erasure.review.place_search import PartSearch, Seen
from memcat.erasure.review.places import Marks, Print
from memcat.model import short_hash
from memcat.records import Cut, Part, Record

MARKS = Marks(short_hash)
PASSAGE = b"Ann may be ill this week."
LINE = b"- " + PASSAGE + b" Run make.\n"


def print_at(offset):
    line = MARKS.line(LINE, 2, 2 + len(PASSAGE))
    return Print(
        offset, len(PASSAGE), MARKS.digest(PASSAGE), line, MARKS.sketch(PASSAGE).decode(), []
    )


def find(search, sought):
    return [seen for _, seen in search.find([sought])]


@pytest.mark.parametrize("window", [7, 16, 41, 1 << 20])
@pytest.mark.parametrize("wrap", [bytes, gzip.compress])
def test_windows_of_any_size_give_the_same(monkeypatch, window, wrap):
    monkeypatch.setattr(place_search, "_WINDOW", window)
    monkeypatch.setattr(place_search, "LONGEST_LINE", len(LINE))
    data = b"other\n" * 50 + LINE + b"more\n" * 60 + LINE + b"end\n" * 40 + PASSAGE
    first = Seen(302, PASSAGE, 51, True)
    second = Seen(602 + len(LINE), PASSAGE, 112, True)

    with closing(PartSearch(Part("content", wrap(data)), MARKS, [print_at(0)])) as search:
        assert find(search, print_at(second.offset)) == [second]
        assert find(search, print_at(first.offset)) == [first]
        assert find(search, print_at(len(data) + 5)) == [first, second]
        assert find(search, print_at(-5)) == [first, second]
        assert search.copies([PASSAGE, b"absent"]) == {PASSAGE: 3, b"absent": 0}


@pytest.mark.parametrize("window", [101, 1 << 20])
def test_many_moved_passages_are_found_in_one_pass(monkeypatch, window):
    monkeypatch.setattr(place_search, "_WINDOW", window)
    texts = (f"{short_hash(n)} was ill, and stayed at home."[: 20 + n].encode() for n in range(60))
    lines = [text + b"\n" for text in texts]
    prints = [
        Print(
            -1,
            len(line),
            MARKS.digest(line),
            MARKS.line(line, 0, 1),
            MARKS.sketch(line[:32]).decode(),
            [],
        )
        for line in lines
    ]
    staying = lines[::-1][:55]
    data, reads, read = b"".join(staying), [], PartSearch._read
    monkeypatch.setattr(PartSearch, "_read", lambda self: reads.append(1) or read(self))

    with closing(PartSearch(Part("content", data), MARKS, prints)) as search:
        found = [[seen.offset for seen in find(search, each)] for each in prints]

    assert found == [[data.index(line)] if line in staying else [] for line in lines]
    assert len(reads) <= 3


def test_a_passage_in_its_place_is_sought_in_no_other_form(monkeypatch):
    monkeypatch.delattr(place_search._Window, "search")
    forms = [print_at(2), replace(print_at(2), digest=MARKS.digest(b"as it was"))]

    with closing(PartSearch(Part("content", LINE), MARKS, forms)) as search:
        assert search.find(forms) == [(forms[0], Seen(2, PASSAGE, 1, True))]


def test_a_large_file_is_never_whole_in_memory(monkeypatch, tmp_path):
    monkeypatch.setattr(place_search, "_WINDOW", 1 << 19)
    path, size = tmp_path / "large.txt", 24 << 20
    path.write_bytes(b"Nothing to see.\n" * (size // 16) + LINE)
    part = Part("content", path)

    tracemalloc.start()
    try:
        with closing(PartSearch(part, MARKS, [print_at(0)])) as search:
            found = find(search, print_at(0))
        MARKS.content(Record(str(path), "transcript", [part]), [Cut("content", 0, 7, b"")])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

    assert [seen.offset for seen in found] == [size + 2]
    assert peak < size / 2
