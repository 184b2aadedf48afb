"""Word lists. The long ones are text files beside this module, read on first use."""

from functools import cache
from pathlib import Path


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


TITLES = _words("mr mrs ms mx miss dr prof professor sir dame rev herr frau mme mlle sra srta dott")
SUFFIXES = _words("jr sr ii iii iv phd md esq mba")
PARTICLES = _words(
    "van von der den de del della di da dos das du la le ter ten zu bin ibn bint al el"
)


@cache
def _read(name: str) -> frozenset[str]:
    return _words((Path(__file__).parent / "words" / name).read_text("utf-8"))


def given_names() -> frozenset[str]:
    """Common given names, in lower case and without accents."""
    return _read("given-names.txt")


def ordinary_words() -> frozenset[str]:
    """English words that are also names: mark, price, rose, baker."""
    return _read("also-names.txt")


def is_everyday_word(word: str) -> bool:
    """Whether `word`, or the word it is a form of, is common in prose or about software."""
    word = word.lower()
    return word in ordinary_words() or is_never_a_name(word)


def is_never_a_name(word: str) -> bool:
    word = word.lower()
    if word in given_names() or word in ordinary_words():
        return False
    stems = [word, word.removesuffix("s")]
    for ending in ("es", "ed", "ing", "ly"):
        if word.endswith(ending) and len(word) > len(ending) + 2:
            stem = word.removesuffix(ending)
            stems += [stem, stem + "e", stem[:-1]]
    abstract = len(word) > 7 and word.endswith(
        ("tion", "tions", "sion", "ment", "ments", "ity", "ness", "able")
    )
    return abstract or not _read("not-names.txt").isdisjoint(stems)
