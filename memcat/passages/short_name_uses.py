"""How a short name is used where it stands, judged by its neighbours alone."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal

from memcat.passages import lexicon, name_cues
from memcat.passages.capitalised_names import can_be_surname
from memcat.passages.lexicon import key
from memcat.passages.model import Text
from memcat.passages.name_cues import before
from memcat.passages.patterns import regex
from memcat.subject import Match
from memcat.subject.decoding import Decoded
from memcat.subject.letters import is_unspaced
from memcat.subject.names import Name
from memcat.subject.vocabulary import (
    FEMALE_TITLES,
    HONORIFICS,
    MALE_TITLES,
    PARTICLES,
    is_everyday_word,
    is_never_a_name,
)

Use = Literal[
    "name",  # it stands for somebody, and nothing here says who
    "unclear",  # in a path, an id or code, or perhaps a word
    "word",  # an ordinary word, or part of a thing's name
    "perhaps-another",  # a relative, or beside what may be the rest of another name
    "another",  # part of somebody else's name
]

_NEAR = 80
_NAME = r"[^\W\d_]+(?:['’](?!s\b)[^\W\d_]+)?"
_NEXT = regex(
    rf"(?:-|[ \xa0](?:(?:{'|'.join(sorted(PARTICLES))}) ){{0,2}}(?:[A-Z]\. (?=[A-Z]))?)"
    rf"(?P<word>(?:[ae]l-)?{_NAME})(?![\w@])"
)
_PREVIOUS = regex(rf"(?:\\[nrt])?+(?P<word>{_NAME})(?P<gap>\.? |-| [A-Z]\. )\Z")
_NAME_CHARACTER = regex("[\u3400-\u9fff]")
_LAST_NAME_FIRST = regex(rf"(?:\A|[\n\"'(|;:] ?)(?P<word>{_NAME}), \Z")
_GIVEN_NAME_LAST = regex(rf", (?P<word>{_NAME})")
_VALUE_ENDS = regex(r" ?(?:[\r\n\"'()|;<]|\Z)")
_CELL_AFTER = regex(rf"(?:[,;\t]| *[|│] *|[\"'], ?[\"'])(?P<word>{_NAME})")
_CELL_BEFORE = regex(rf"(?P<word>{_NAME})(?:[,;\t]| *[|│] *|[\"'], ?[\"'])\Z")
_LABEL_END = r"\\?[\"'*]{0,2}\s{0,24}[:=>|│][\s\\\"'*]{0,24}"
_GIVEN_LABEL = rf"(?:(?:first|given|fore).?name|vorname|pr[ée]nom|\bfirst){_LABEL_END}"
_SURNAME_LABEL = rf"(?:(?:last|family|sur).?name|nachname|\bsn|\blast){_LABEL_END}"
_LABELS = {"given": _GIVEN_LABEL, "surname": _SURNAME_LABEL}
_LABEL_BEFORE = {part: regex(rf"{label}\Z", re.I) for part, label in _LABELS.items()}
_LABELLED = {part: regex(rf"{label}({_NAME})", re.I) for part, label in _LABELS.items()}

_JOINED_BEFORE = regex(r"(?:[\d$@#=]|[^\W_]_|[A-Za-z]|\w[.-]|[/\\]|::)(?<!\\[nrt])\Z")
_JOINED_AFTER = regex(r"[A-Za-z\d@(=/]|[_.-][^\W_]|::|\\(?![nrt\"'])")
_COMMENT_OR_STRING = regex(r"(?:#|//|--|/\*|[\"'])[^\n]*\Z")

_RELATIVE = regex(rf"\b{name_cues.KIN},? (?:\w+\.? )?\Z", re.I)
_FAMILY_BEFORE = regex(
    r"\b(?:[Ff]ami(?:lie|lle|lia|glia)|(?:Mrs?|Herr|Frau)\.? (?:and|und|&) \w{2,4}\.?) \Z"
)
_FAMILY_AFTER = regex(r" (?:family|household|brothers|sisters|twins|[JS]r)\b")
_ARTICLE = regex(r"\b(?:[Tt]he|[Aa]n?|[Dd]ie|[Ll]es|[Ll]os) \Z")
_DETERMINER = regex(r"\b(?:[Tt]he|[Aa]n?|[Tt]his|[Oo]ur|[Yy]our|[Mm]y|[Ee]ach|[Nn]o) \Z")
_OBJECT = regex(
    r" (?:the|an?|it|this|that|these|those|all|any|each|every|them|him|her|us|me|you|I|we|they|he"
    r"|she|my|your|our|their|as|of|up|out|be|do|not|there|\d+)\b"
)


def use_of(text: Text, match: Match, names: Sequence[Name]) -> Use:
    """`names` are the person's."""
    left = Decoded(text.string[max(match.start - _NEAR, 0) : match.start]).text
    written = Decoded(text.string[match.start : match.end]).text
    right = Decoded(text.string[match.end : match.end + _NEAR]).text
    around, start, end = left + written + right, len(left), len(left + written)
    own = {key(word) for name in names for word in name.words}
    if is_unspaced(written):
        return _without_spaces(left, written, right, names)
    if name_cues.is_named_after_somebody(around, start, end):
        return "unclear" if right.startswith(("'s", "’s")) else "word"  # Nora's Hospital Visit
    is_one_word = match.rule == "lone-name" or right.startswith("-")
    if is_one_word and (use := _with_next_word(left, written, right, own)):
        return use
    if use := _with_previous_word(left, match, own) or _in_fields(text, match, own):
        return use
    if "@" in written or _is_in_code(left, right, text):
        return "unclear"
    if _is_a_relative(left, written, right, match, names):
        return "perhaps-another"
    if is_everyday_word(key(written)) or name_cues.is_month(written):
        return _as_word_or_name(around, start, end)
    if match.part == "initials" and match.rule == "lone-name" and before(_DETERMINER, left, start):
        return "word"
    return "unclear" if name_cues.is_thing(around, start, end) else "name"


def is_half_of_the_name(text: Text, given: Match, surname: Match) -> bool:
    """Whether two matches are the name in two labelled fields, or in neighbouring cells."""
    first, second = sorted((given, surname), key=lambda match: match.start)
    cell = _CELL_AFTER.match(text.string, first.end)
    if cell and cell.start("word") == second.start:
        return True
    between = text.string[first.end : second.start]
    return (
        len(between) < 2 * _NEAR
        and all(before(_LABEL_BEFORE[m.part], text.string, m.start) for m in (given, surname))
        and not any(label.search(between) for label in _LABELLED.values())
        and not re.search(r"[{}]|\n\s*\n", between)
    )


def _without_spaces(left: str, written: str, right: str, names: Sequence[Name]) -> Use:
    """In Chinese, Japanese and Korean, the surname comes first and no gap follows it."""
    is_surname = any(name.words[0] == written for name in names)
    if not is_surname and _ends_in_a_surname(left):
        return "perhaps-another"
    if name_cues.HONORIFIC_SUFFIX.match(right.lstrip(" ")):
        return "name"
    if len(written) == 1:
        return "unclear"
    return "perhaps-another" if is_surname and _NAME_CHARACTER.match(right) else "name"


def _ends_in_a_surname(left: str) -> bool:
    endings = (("ja", left[-2:]), ("zh", left[-1:]), ("ko", left[-1:]))
    return any(lexicon.is_local_name(locale, "surnames", ending) for locale, ending in endings)


def _with_next_word(left: str, written: str, right: str, own: set[str]) -> Use | None:
    following = _NEXT.match(right)
    if not following or not written[0].isupper() or key(following["word"]) in own:
        return None
    word, rest = following["word"], right[following.end() :]
    if len(word) == 1:
        is_initial = word.isupper() and word != "I" and rest.startswith(".")
        is_own = any(each.startswith(key(word)) for each in own)
        return "another" if is_initial and not is_own else None
    if word.isupper() != written.isupper() or not can_be_surname(word):
        return None
    may_be_noun = name_cues.may_precede_an_object(left, len(left)) or _is_title_case(rest)
    return "perhaps-another" if may_be_noun and not lexicon.is_surname(key(word)) else "another"


def _with_previous_word(left: str, match: Match, own: set[str]) -> Use | None:
    previous = _PREVIOUS.search(left)
    if not previous or not previous["word"][0].isupper():
        return None
    word = key(previous["word"])
    if word in own or word in HONORIFICS or (previous["gap"] == ". " and len(word) > 1):
        return None
    if len(word) == 1:
        return "another" if previous["gap"] == ". " and match.part == "surname" else None
    if lexicon.is_only_a_given_name(word):
        return "another"
    if match.part == "surname" and can_be_surname(previous["word"]):
        # At the start of a sentence it may be any word.
        is_name = name_cues.is_mid_sentence(left, previous.start("word"))
        return "another" if is_name or previous["gap"] == "-" else "perhaps-another"
    return None


def _is_title_case(rest: str) -> bool:
    """As after the second word of "Nora Chemo Schedule"."""
    following = _NEXT.match(rest)
    return bool(following and following["word"].istitle() and is_never_a_name(following["word"]))


def _in_fields(text: Text, match: Match, own: set[str]) -> Use | None:
    """Half a name, with the other half of somebody else's in the next field."""
    string, start, end = text.string, match.start, match.end
    part, other = ("surname", "given") if match.part == "surname" else ("given", "surname")
    if before(_LABEL_BEFORE[part], string, start):
        if part == "given":
            halves = _LABELLED[other].findall(string, end, end + _NEAR)[:1]
        else:
            halves = _LABELLED[other].findall(string, max(start - _NEAR, 0), start)[-1:]
        return "another" if halves and key(halves[0]) not in own else "unclear"
    low = max(start - _NEAR, 0)
    if part == "given":
        beside = _CELL_AFTER.match(string, end)
        if not beside and _VALUE_ENDS.match(string, end):
            beside = _LAST_NAME_FIRST.search(string[low:start])
        is_half = beside and _is_surname(beside["word"], own)
    else:
        beside = _CELL_BEFORE.search(string, low, start) or _GIVEN_NAME_LAST.match(string, end)
        is_whole = beside and (beside.end() == start or _VALUE_ENDS.match(string, beside.end()))
        is_half = beside and is_whole and _is_given_name(beside["word"], own)
    return "perhaps-another" if is_half else None


def _is_surname(written: str, own: set[str]) -> bool:
    word = key(written)
    if word in own or not written.istitle() or lexicon.is_only_a_given_name(word):
        return False
    return can_be_surname(written)


def _is_given_name(written: str, own: set[str]) -> bool:
    return written.istitle() and key(written) not in own and lexicon.is_given_name(key(written))


def _is_in_code(left: str, right: str, text: Text) -> bool:
    if _JOINED_BEFORE.search(left) or _JOINED_AFTER.match(right):
        return True
    if left.endswith("`") or right.startswith("`"):
        return True
    return text.style == "code" and not _COMMENT_OR_STRING.search(left)


def _is_a_relative(
    left: str, written: str, right: str, match: Match, names: Sequence[Name]
) -> bool:
    if match.part == "given":
        return False
    if _RELATIVE.search(left):
        return True
    if match.part != "surname":
        return False
    is_plural = not any(key(written).endswith(key(name.words[-1])) for name in names)
    if is_plural and _ARTICLE.search(left):
        return True
    if _FAMILY_BEFORE.search(left) or _FAMILY_AFTER.match(right):
        return True
    previous = _PREVIOUS.search(left)
    title = key(previous["word"]) if previous else ""
    if title not in FEMALE_TITLES | MALE_TITLES:
        return False
    opposite = "male" if title in FEMALE_TITLES else "female"
    return all(lexicon.gender_of(key(name.given[0])) == opposite for name in names)


def _as_word_or_name(around: str, start: int, end: int) -> Use:
    """For a name that is an ordinary word too: Mark, Will, May, Baker."""
    previous = _PREVIOUS.search(around[:start])
    if previous and key(previous["word"]) in HONORIFICS:
        return "name"
    if name_cues.is_date(around, start, end) or before(_DETERMINER, around, start):
        return "word"
    if not name_cues.is_mid_sentence(around, start) and _OBJECT.match(around, end):
        return "word"
    if name_cues.is_used_as_a_thing(around, start, end):
        return "unclear"
    return "name" if name_cues.is_name_rather_than_word(around, start, end) else "unclear"
