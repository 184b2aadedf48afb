"""A name under any stack of encodings, at any border between reads, is found and erased."""

import bz2
import gzip
import json
import lzma
import shutil
import unicodedata
import zlib
from dataclasses import dataclass
from urllib.parse import quote

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from memcat.formats.limits import CHUNK, MEBIBYTE
from tests.end_to_end.laptop.home import write
from tests.support.traces import needles_in

NAMES = ("Inès Bäcker", "ines.baecker@example.com", "Ольга Смирнова", "田中花子")
NEEDLES = ("Bäcker", "baecker", "Смирнова", "田中花子")
SUBJECTS = [word for name in NAMES for word in ("--subject", name)]
SPELLINGS = {
    "as typed": str,
    "upper case": str.upper,
    "decomposed": lambda name: unicodedata.normalize("NFD", name),
    "percent": quote,
    "entities": lambda name: name.encode("ascii", "xmlcharrefreplace").decode(),
}


def _unzstd(data):
    return zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True).read()


def _in_frames(pack, first):
    return lambda data: pack(data[:first]) + pack(data[first:])


PACKINGS = {
    "gzip": (lambda data: gzip.compress(data, 1), gzip.decompress),
    "gzip members": (_in_frames(lambda data: gzip.compress(data, 1), 1), gzip.decompress),
    "zlib": (zlib.compress, zlib.decompress),
    "zlib level 3": (lambda data: zlib.compress(data, 3), zlib.decompress),
    "zstd": (zstandard.compress, _unzstd),
    "zstd frames": (_in_frames(zstandard.compress, 3), _unzstd),
    "xz": (lambda data: lzma.compress(data, preset=0), lzma.decompress),
    "bzip2": (lambda data: bz2.compress(data, 1), bz2.decompress),
}
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Neighbours that must stay. None has a capital pair, which would be someone else's name.
NEIGHBOURS = st.lists(
    st.sampled_from(["the build", "café", "тест", "日本語", "😀", '"a"', "c:\\new", "\t", "%41"]),
    max_size=4,
).map(lambda words: " ".join(["Note", *words, "ends."]))


@dataclass
class Planted:
    name: str
    spelling: str
    before: str
    after: str
    suffix: str
    escapes: list[bool]  # for each layer of JSON, whether it is ASCII only
    encoding: str
    packings: list[str]
    border: int
    overhang: int  # how many bytes of the name lie before the border

    def text(self, sentence, padding=0):
        if self.suffix == "md":
            text = f"- {self.before}\n" + f"- {sentence}\n" * (sentence != "[erased]")
            text += f"- {self.after}\n"
        else:
            text = f"{self.before} {sentence} {self.after}"
        if not self.suffix.startswith("json"):
            return (("pad " * 250 + "\n") * (padding // 1000 + 1))[:padding] + "\n" + text
        for is_ascii in self.escapes:
            text = json.dumps({"text": text}, ensure_ascii=is_ascii)
        record = json.dumps({"pad": ("pad " * padding)[:padding], "text": text}, ensure_ascii=False)
        return record + "\n"

    def texts(self):
        """The file's text, and what it should be after the purge."""
        sentence = f"Ask {SPELLINGS[self.spelling](self.name)} now."
        start = len(self.text(sentence).partition("Ask ")[0].encode()) + len("Ask ")
        width = 1 if "8" in self.encoding else 4 if "32" in self.encoding else 2
        border = self.border if self.suffix == "jsonl" else min(self.border, CHUNK)
        padding = max(0, border // width - start - self.overhang)
        return self.text(sentence, padding), self.text("[erased]", padding)

    def packed(self, text):
        data = text.encode(self.encoding)
        for packing in self.packings:
            data = PACKINGS[packing][0](data)
        return data

    def unpacked(self, data):
        for packing in reversed(self.packings):
            data = PACKINGS[packing][1](data)
        return data


PLANTED = st.builds(
    Planted,
    st.sampled_from(NAMES),
    st.sampled_from(list(SPELLINGS)),
    NEIGHBOURS,
    NEIGHBOURS,
    st.sampled_from(["md", "log", "jsonl", "json"]),
    st.lists(st.booleans(), max_size=3),
    st.sampled_from(ENCODINGS),
    st.lists(st.sampled_from(list(PACKINGS)), max_size=3),
    st.sampled_from([0, 4096, CHUNK // 2, CHUNK, MEBIBYTE]),
    st.integers(0, 40),
)


@pytest.fixture
def store(memcat, home):
    memcat.configure(stores=[{"name": "notes", "type": "folder", "path": str(home / "notes")}])
    return home / "notes"


@settings(max_examples=10, phases=["generate"])  # a failure names its file, so none is shrunk
@given(files=st.lists(PLANTED, min_size=16, max_size=16))
def test_it_is_found_and_nothing_else_changes(memcat, store, files):
    shutil.rmtree(store, ignore_errors=True)
    paths = [store / f"{number}.{each.suffix}" for number, each in enumerate(files)]
    for path, planted in zip(paths, files, strict=True):
        write(path, planted.packed(planted.texts()[0]))

    receipt = memcat.json("purge", *SUBJECTS, "--yes")

    for path, planted in zip(paths, files, strict=True):
        after = planted.unpacked(path.read_bytes())
        assert needles_in(after[-4000:], *NEEDLES) == [], planted
        is_as_expected = after == planted.texts()[1].encode(planted.encoding)
        assert is_as_expected, (planted, after[-400:])
    assert receipt["totals"]["hits"] == len(files)
