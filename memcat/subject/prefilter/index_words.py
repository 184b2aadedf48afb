"""The words to ask a full-text index for."""

import re
from collections.abc import Iterable, Iterator

from memcat.subject.identifier import Identifier
from memcat.subject.letters import BARE, SPELLED_OUT, fold, forms
from memcat.subject.match.phones import PhoneRule
from memcat.subject.names import split_name


def index_words(identifiers: Iterable[Identifier]) -> tuple[tuple[str, ...], ...]:
    """For each spelling, its lower-cased tokens: accents kept, dropped and spelled out."""
    spellings = (words for identifier in identifiers for words in _spellings(identifier))
    return tuple(dict.fromkeys(words for words in spellings if words))


def _spellings(identifier: Identifier) -> Iterator[tuple[str, ...]]:
    words = tuple(re.findall(r"[^\W_]+", identifier.text.lower()))
    if identifier.kind == "name":
        name = split_name(identifier.text)
        words = tuple(word.lower() for word in name.given + name.surname)
    yield words
    if identifier.kind == "phone":
        digits = PhoneRule(identifier.text).digits
        yield from (("".join(words),), (digits,), ("0" + digits,))
    elif identifier.kind == "name":
        yield tuple(fold(word).translate(BARE) for word in words)
        yield tuple(fold(word).translate(str.maketrans(SPELLED_OUT)) for word in words)
        for at, word in enumerate(words):
            others = [forms(other)[0] for other in words]
            yield from ((*others[:at], form, *others[at + 1 :]) for form in forms(word))
