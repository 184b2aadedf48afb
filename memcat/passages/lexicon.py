"""Names, places, companies and ordinary words of many countries, each read on first use.

The long lists are those of `mimesis`. Its data files are read directly, which is several times
faster than importing it. All words are given and kept as `key` writes them.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from memcat.passages.patterns import regex
from memcat.subject import vocabulary
from memcat.subject.letters import bare, fold

Gender = Literal["female", "male"]

_LATIN = ("en", "de", "de-ch", "es", "fr", "it", "pt", "nl", "pl", "cs", "sv", "tr", "hu", "fi")
# By the first letter of each script, so that only the lists that a text needs are read.
_LOCALES = (("\u0600", ("ar", "ar-dz", "fa")), ("\u0400", ("ru", "uk")), ("\u0370", ("el",)))
_PINYIN = (
    "(?:[zcs]h|[bpmfdtnlgkhjqxrzcsyw])"
    "(?:[iu]?ang|i?ong|[ei]ng|[iu]?an|[eiu]n|i?ao|u?ai|[eu]i|ou|i[aeu]|u[aeo]|[aeiou])"
)
_CHINESE_GIVEN_NAME = regex(f"{_PINYIN}(?:-?{_PINYIN})?")
_KOREAN_GIVEN_NAME = regex("[a-z]{2,5}-[a-z]{2,5}")
# Yoruba and Igbo names are phrases, too many to list, that begin alike.
_WEST_AFRICAN_NAME = regex(r"(?:oluwa|chukwu|ade[bdfgjkwy]|ola[bdjnwy]|ayo[bdm])\w{3,}")
_SURNAME_ENDING = regex(r"\w{3,}(?:[oe]va|enko|[sc]k[ia]|poulos|escu|nathan|manian|zadeh)")
_CASE_ENDING = regex("(?:owi|em|ie|om|[aeisuy]|ом|ем|ои|еи|[аеиуыюя])$")


def key(word: str) -> str:
    return bare(fold(word))


def _as_lines(data: Any) -> str:
    return "\n".join(map(_as_lines, data.values()) if isinstance(data, dict) else data)


@cache
def _read(locale: str, file: str, *path: str) -> frozenset[str]:
    spec = find_spec("mimesis")
    assert spec and spec.origin
    data = json.loads((Path(spec.origin).parent / "datasets" / locale / file).read_bytes())
    for step in path:
        data = data.get(step, {})
    return frozenset(key(_as_lines(data)).split("\n"))


def _locales_for(word: str) -> tuple[str, ...]:
    return next((locales for first, locales in _LOCALES if word >= first), _LATIN)


def _is_listed(word: str, locales: Iterable[str], *where: str) -> bool:
    return any(word in _read(locale, *where) for locale in locales)


@lru_cache(maxsize=4096)
def _spread(word: str) -> int:
    """In how many countries it is a given name, up to two."""
    if word in vocabulary.given_names() or word in vocabulary.regional_given_names():
        return 2
    if _WEST_AFRICAN_NAME.fullmatch(word):
        return 1
    places = (each for each in _locales_for(word) if is_local_name(each, "names", word))
    return len(list(islice(places, 2)))


def is_given_name(word: str) -> bool:
    return _spread(word) > 0


def is_rare_given_name(word: str) -> bool:
    """One country's short name may well be another's word: Stale, Veto."""
    return len(word) < 6 and _spread(word) == 1


def is_surname(word: str) -> bool:
    if word in vocabulary.regional_surnames() or _SURNAME_ENDING.fullmatch(word):
        return True
    return _is_listed(word, _locales_for(word), "person.json", "surnames")


def is_local_name(locale: str, part: Literal["names", "surnames"], word: str) -> bool:
    return word in _read(locale, "person.json", part)


@lru_cache(maxsize=4096)
def is_word(word: str) -> bool:
    """Whether it is an ordinary word or a product too, whatever else it is."""
    if vocabulary.is_everyday_word(word) or word in vocabulary.things_named_like_people():
        return True
    if word in vocabulary.given_names() or word in vocabulary.regional_given_names():
        return False
    if len(word) > 5 and _is_listed(word.removesuffix("s"), ["en"], "text.json", "words"):
        return True
    return _is_listed(word, ["en", "de", "es", "fr", "it", "pt"], "text.json", "words")


@lru_cache(maxsize=4096)
def is_only_a_given_name(word: str) -> bool:
    """Whether it shows a person with no further evidence: Priya, but not Mark or Florence."""
    if is_word(word):
        return False
    if word in vocabulary.given_names() or word in vocabulary.regional_given_names():
        return True
    if is_given_name(word):
        return len(word) > 3 and not is_place_or_company(word)
    stem = _CASE_ENDING.sub("", word)  # Piotrem, Иваном, Annas
    return len(stem) > 3 and not vocabulary.given_names().isdisjoint((stem, f"{stem}a", f"{stem}а"))


def is_place_or_company(name: str) -> bool:
    return (
        name in vocabulary.things_named_like_people()
        or _is_listed(name, ["en", "en-gb", "de", "es", "fr", "it"], "address.json", "city")
        or name in _read("en", "address.json", "country", "name")
        or name in _read("en", "finance.json", "company", "name")
    )


def is_east_asian_name(first: str, second: str) -> bool:
    """Whether two words in Latin letters are such a name, in either order."""
    for family, given in ((first, second), (second, first)):
        if family not in vocabulary.EAST_ASIAN_SURNAMES or vocabulary.is_never_a_name(given):
            continue
        if _CHINESE_GIVEN_NAME.fullmatch(given) or _KOREAN_GIVEN_NAME.fullmatch(given):
            return True
        if is_given_name(given):
            return True
    return False


def gender_of(given_name: str) -> Gender | None:
    """None if the name is unknown, or is given to anyone."""
    locales = [each for each in _locales_for(given_name) if each != "en"]  # which mixes them up
    is_female, is_male = (
        _is_listed(given_name, ["en-ca", *locales], "person.json", "names", gender)
        for gender in ("female", "male")
    )
    if is_female == is_male:
        return None
    return "female" if is_female else "male"
