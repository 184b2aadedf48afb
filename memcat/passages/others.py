"""Who else a text names. Somebody else needs evidence, and capital letters are none."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial

from memcat.passages.capitalised_names import Known, capitalised_names, known_people
from memcat.passages.lexicon import is_word, key
from memcat.passages.model import Span, Text
from memcat.passages.name_cues import HONORIFIC_SUFFIX, may_precede_an_object
from memcat.passages.patterns import regex
from memcat.subject import Match
from memcat.subject.decoding import Decoded
from memcat.subject.letters import fold, is_unspaced
from memcat.subject.suggestions import ADDRESS
from memcat.subject.vocabulary import HONORIFICS, is_never_a_name

_HANDLE = regex(r"(?<![\w@./`])@([A-Za-z][\w\-]{1,38}+)(?![/(]|\.\w)")
_NOT_A_PERSON = regex(
    "param|property|staticmethod|classmethod|dataclass|override|media|throws|deprecated|test|"
    "(?:do-?not-?|no-?)reply|postmaster|mailer-daemon|careers|jobs|hr|.*bot"
)
_NOT_A_MAIL_HOST = regex(r"@\dx\.|\.(?:png|jpe?g|svg|js|ts|service)$")
# Between a name and its own address: "Ann Lee <…>", "Ann Lee's email is …", "Ann Lee on Slack: …".
_ADDRESS_WORD = (
    "e-?mail|mail(?:to)?|address|adresse|handle|username|telegram|slack|github|twitter|signal|"
    "discord|instagram|work|private|personal|new|old|is|ist|est|es|was|now|at|as|on|from"
)
_APPOSITION = regex(
    rf"(?:['’]s)?(?:[\s*\"'`,:(<\[|—–-]|\b(?:{_ADDRESS_WORD}|uses|wrote|writes|can be reached)\b)*+"
    r"|.*\b(?:her|his|their|ihre|seine|son|su|(?:reach|contact|e-?mail) (?:her|him|them))"
    rf"(?:[\s:`<-]|\b(?:{_ADDRESS_WORD})\b){{3,}}+",
    re.IGNORECASE | re.DOTALL,
)
_SAME_PERSON = ("lone-name", "initials", "other-address")
_NAME_WORD = regex(r"[^\W\d_]+(?:[-'’][^\W\d_]+)*")
_UNCASED = regex("[\u0590-\u097f\u3040-\ud7a3]")
_NEAR, _SHORT = 120, 200
_PAGE = 8000  # characters


def other_people(text: str, known: frozenset[str] = frozenset()) -> list[Span]:
    """The spans of `text` that name somebody, sorted and not overlapping.

    `known` has the folded full names of people elsewhere. A part of one counts too, and so does
    a part of a full name in the text itself.
    """
    return list(_in_short_value(text, known) if len(text) <= _SHORT else _with_named(text, known))


def _with_named(text: str, known: frozenset[str]) -> list[Span]:
    people = known_people(known)
    spans = _people(text, people)
    if named_here := frozenset(_full_names(text, spans)) - known:
        return _people(text, replace(people, nearby=partial(known_people, named_here)))
    return spans


_in_short_value = lru_cache(1024)(_with_named)  # the rows of a table repeat their values


def people_named(text: str) -> Iterator[str]:
    """The folded full names that `text` shows to be people."""
    return _full_names(text, _people(text, known_people(frozenset())))


def _full_names(text: str, spans: Iterable[Span]) -> Iterator[str]:
    for start, end in spans:
        name = Decoded(text[start:end]).text
        if "@" in name or "," in name or may_precede_an_object(text, start):
            continue
        if is_unspaced(name):
            name = HONORIFIC_SUFFIX.split(name)[0].strip()
            if len(name) > 2:
                yield fold(name)
            continue
        words = [word for word in _NAME_WORD.findall(name) if key(word) not in HONORIFICS]
        if len(words) > 1 and len(words[0]) > 1:
            yield fold(" ".join(word for word in words if len(word) > 1))


def others_in(text: Text, start: int, end: int, person: int | None = None) -> list[Span]:
    """The people in a stretch who are not sought.

    With `person`, all but that one: in a batch, each is somebody else to the others.
    """
    first = bisect_left(text.matches, start - _NEAR, key=lambda match: match.start)
    last = bisect_left(text.matches, end, key=lambda match: match.start)
    near = [
        match
        for match in text.matches[first:last]
        if match.certainty == "certain" or match.rule in _SAME_PERSON
    ]
    own = [match for match in near if person in (None, match.person)]
    sought = frozenset(
        key(text.string[match.start : match.end])
        for match in near
        if match.kind == "name" and match.certainty == "certain"
    )
    page = start - start % _PAGE
    nearby = partial(_named_on, text.string[max(page - _PAGE, 0) : page + 2 * _PAGE])
    known = replace(known_people(text.cast.others), nearby=nearby)
    spans = [
        (start + low, start + high) for low, high in _people(text.string[start:end], known, sought)
    ]
    spans += [
        (match.start, match.end)
        for match in near
        if match.certainty == "certain" and person not in (None, match.person)
        if start <= match.start and match.end <= end
    ]
    return [part for span in _merged(spans) for part in _not_theirs(text, span, own)]


@lru_cache(maxsize=4)
def _named_on(pages: str) -> Known:
    """Whoever is named in full nearby is as good as known."""
    return known_people(frozenset(people_named(pages)))


def _people(text: str, people: Known, sought: frozenset[str] = frozenset()) -> list[Span]:
    decoded = Decoded(text)
    text = decoded.text
    names = _last_name_first(text, capitalised_names(text, people, sought))
    spans = [*names, *_addresses(text)]
    if not text.isascii() and _UNCASED.search(text):
        from memcat.passages.uncased_names import uncased_names  # its patterns compile slowly

        spans += uncased_names(text, people.all_names)
    return [decoded.span(start, end) for start, end in _merged(spans)]


def _addresses(text: str) -> Iterator[Span]:
    """Addresses and handles, but not those of a role or a program."""
    if "@" not in text:
        return
    for found in ADDRESS.finditer(text):
        address = found["address"]
        if _is_personal(address.partition("@")[0]) and not _NOT_A_MAIL_HOST.search(address):
            yield found.span("address")
    yield from (found.span() for found in _HANDLE.finditer(text) if _is_personal(found[1]))


def _is_personal(account: str) -> bool:
    words = re.split("[-._+]", account)
    is_role = all(len(word) > 1 and is_never_a_name(word) for word in words)
    return not is_role and not _NOT_A_PERSON.fullmatch(account.lower())


def _last_name_first(text: str, names: Iterable[Span]) -> Iterator[Span]:
    """Widens the given name in "Okafor, Tomás" to the surname, if the two stand by themselves."""
    for start, end in names:
        if text.endswith(", ", 0, start) and " " not in text[start:end]:
            before = text[max(start - 40, 0) : start]
            surname = re.search(r"(?:^|[\n\"'(|;:] ?)([^\W\d_]{2,}), \Z", before)
            stands_apart = re.match(r" ?(?:[\r\n\"'()|;<]|\Z)", text[end : end + 2])
            if surname and stands_apart and surname[1].istitle() and not is_word(key(surname[1])):
                start -= len(surname[1]) + 2
        yield start, end


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _not_theirs(text: Text, span: Span, own: list[Match]) -> list[Span]:
    """What of a name or address is somebody else's."""
    start, end = span
    last = bisect_left(own, end, key=lambda match: match.start)
    near = own[max(last - 3, 0) : last]
    inside = [match for match in near if match.end > start]
    if not inside:
        is_theirs = "@" in text.string[start:end] and near and _is_said_of(text, near[-1], start)
        return [] if is_theirs else [span]
    rests = [(start, inside[0].start), (max(match.end for match in inside), end)]
    rests = [(low, high) for low, high in rests if low < high]
    if any(match.certainty == "certain" for match in inside):
        # Two names with only a space between them were read as one.
        return [
            (low + name[0], low + name[1])
            for low, high in rests
            for name in other_people(text.string[low:high], text.cast.others)
            if " " in text.string[low + name[0] : low + name[1]]
        ]
    rest = HONORIFIC_SUFFIX.sub("", " ".join(text.string[low:high] for low, high in rests))
    is_longer = any(len(w) > 1 and key(w) not in HONORIFICS for w in _NAME_WORD.findall(rest))
    return [span] if is_longer else []


def _is_said_of(text: Text, match: Match, address_start: int) -> bool:
    if address_start - match.end > _NEAR:
        return False
    between = text.string[match.end : address_start]
    if match.kind != "name" and "(" not in between:  # a list of addresses
        return False
    return bool(_APPOSITION.fullmatch(between)) and not other_people(between, text.cast.others)
