"""Word lists. The long ones are text files beside this module, read on first use."""

from functools import cache, lru_cache
from pathlib import Path


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


TITLES = _words("mr mrs ms mx miss dr prof professor sir dame rev herr frau mme mlle sra srta dott")
FEMALE_TITLES = _words("mrs ms miss madam madame dame frau mme mlle sra srta senora signora pani")
MALE_TITLES = _words("mr mister sir herr herrn monsieur senor signor signore dhr meneer")
# All that may stand before anybody's name. Only `TITLES` are taken off a name that is sought.
HONORIFICS = (
    TITLES
    | FEMALE_TITLES
    | MALE_TITLES
    | _words("doctor doktor docteur dra dottor dottoressa mevrouw mevr shri smt sheikh imam rabbi")
    | _words("pastor reverend alhaji uncle aunt auntie nurse senator sergeant господин госпожа")
)
EAST_ASIAN_SURNAMES = _words(
    "cai cao chan chang chen cheng cheung cho choi deng dong feng gao guo han hoang hsu hu huang "
    "huynh jeong jiang jung kang kim lam le lee leung li liang lim lin liu lu luo ma ng ngo nguyen "
    "pan park peng pham phan shen song sun tan tang tran vu wang wong wu xiao xie xu yang yao ye "
    "yoon yu yuan zeng zhang zhao zheng zhou zhu"
)
# Of the words that are names too, those that are usual as given names.
WORDS_AS_GIVEN_NAMES = _words(
    "amber april art august bill bob carol chase christian chuck cliff cole crystal daisy dale "
    "dawn dean don drew earl faith flora frank gene glen grace grant guy hazel heather holly hope "
    "hunter iris ivy jack jade jay joy june kit lance lily mark mason max may melody miles nick "
    "olive pat pearl penny ray rob robin rose ross sandy sue summer taylor victor violet wade will"
)
SUFFIXES = _words("jr sr ii iii iv phd md esq mba")
PARTICLES = _words(
    "van von der den de del della di da dos das du la le ter ten zu bin ibn bint al el"
)


@cache
def _read(name: str) -> frozenset[str]:
    words = _words((Path(__file__).parent / "words" / name).read_text("utf-8"))
    return frozenset(word.replace("_", " ") for word in words)


def given_names() -> frozenset[str]:
    """Common given names, in lower case and without accents."""
    return _read("given-names.txt")


def regional_given_names() -> frozenset[str]:
    """Common African, Arab and Asian given names in Latin letters, which European lists lack."""
    return _read("regional-given-names.txt")


def regional_surnames() -> frozenset[str]:
    """Common surnames of the same regions."""
    return _read("regional-surnames.txt")


def things_named_like_people() -> frozenset[str]:
    """Products, firms and places: claude, cassandra, florence. An underscore is a space."""
    return _read("things.txt")


def ordinary_words() -> frozenset[str]:
    """English words that are also names: mark, price, rose, baker."""
    return _read("also-names.txt")


def is_everyday_word(word: str) -> bool:
    """Whether `word`, or the word it is a form of, is common in prose or about software."""
    word = word.lower()
    return word in ordinary_words() or is_never_a_name(word)


@lru_cache(maxsize=4096)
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
