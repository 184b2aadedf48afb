"""Whether the word after a full name is a further surname, which makes it somebody else's name."""

import re
from functools import cache
from pathlib import Path

from memcat.subject.letters import bare, fold
from memcat.subject.vocabulary import given_names, is_everyday_word

# Before a colon, a word is the next label.
_NEXT_WORD = re.compile(r" (?P<link>(?:[yie]|d[aeo]s?|del|de la) )?(?P<word>[^\W\d_]{3,}+)(?!:)")
_IBERIAN_ENDING = re.compile(r"...(?:[aeio]z|eir[ao]|illo|ero)\Z")


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset((Path(__file__).parent / "words" / name).read_text("utf-8").split())


def second_surname(given: str, after: str) -> str:
    """The start of `after` that is one, or nothing. A capital alone is no evidence."""
    found = _NEXT_WORD.match(after)
    if not found or not found["word"][0].isupper() or is_everyday_word(found["word"]):
        return ""
    word = bare(fold(found["word"]))
    if word in given_names() and word not in _listed("common-surnames.txt"):
        return ""
    is_surname = word in _listed("common-surnames.txt") or _IBERIAN_ENDING.search(word)
    # Those who have such a given name mostly have two surnames.
    is_expected = bare(fold(given)) in _listed("iberian-given-names.txt") and not found["link"]
    return found[0] if is_surname or (is_expected and found["word"].istitle()) else ""
