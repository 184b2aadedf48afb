"""What to look for in raw bytes, for a name."""

import re
import unicodedata

from memcat.subject.endings import stems
from memcat.subject.letters import SPELLED_OUT, bare, fold, forms, is_unspaced
from memcat.subject.match.name_patterns import NamePatterns, in_both_orders
from memcat.subject.names import Name
from memcat.subject.prefilter.byte_spellings import any_of, literal
from memcat.subject.prefilter.terms import ODD, ODD_STARTS, STEM_LENGTH, Terms, plainly, stem, wide
from memcat.subject.vocabulary import is_everyday_word

_SEPARATOR = r"[ ._+\-]"
_ODD = r"(?:[\x80-\xff%&*\x1b]|\\[\\uxe0-3])"
# Up to five words. Its first byte is none that base64 has, since a picture has no blank to end it.
_FEW_WORDS = r"(?:[^a-z0-9+/][^ ]*(?: [^a-z]*[a-z][^ ]*){0,4}(?: [^a-z]*)?)?"
_LOST_LETTER = r"(?:\?|\xef\xbf\xbd|\\+ufffd)+"
_WORD_END = "(?-i:[^a-z])"
_VALUE_END = r"(?:[^a-z0-9+/ .]| [^a-z0-9]| [a-z_]+[=:])"


def name_terms(name: Name, patterns: NamePatterns) -> Terms:
    """Every match has the whole surname, or the given name and the start of what follows it."""
    given, surname = longest_spellings(name.given), longest_spellings(name.bare_surname)
    terms = Terms(phrases=_literal_search(name))
    if patterns.damaged_words:
        words = [word.replace("?", _LOST_LETTER) for word in patterns.damaged_words]
        terms.add_pattern(any_of([in_both_orders(words)]))
    if not surname:
        terms.words += given
        return terms
    if is_distinctive(surname):
        terms.words += surname
    else:
        _add_common_surname(terms, name, given, surname)
    if is_distinctive(given):
        terms.words += given
    elif len("".join(name.given)) > 1:
        _add_common_given_name(terms, name, given)
    if not (is_distinctive(given) or is_distinctive(surname)):
        # The surname at the end of a value, since the given name may be some fields away.
        for start in filter(str.isascii, map(stem, forms(name.surname[-1]))):
            terms.add_pattern(capitalised(start), _VALUE_END)
    if not is_unspaced("".join(name.words)):
        _add_inflected(terms, name)
    covered = tuple(terms.words)
    for slug in patterns.slugs:
        if not any(word in slug for word in covered):
            pieces = re.split("[-_]", slug[-6:])
            terms.add_pattern(wide(r"\-_").join(literal(piece.encode()) for piece in pieces))
    return terms


def lone_name_terms(words: list[str]) -> Terms:
    terms = Terms()
    for word in words:
        for spelling in longest_spellings((word,)):
            start = stem(spelling)
            if is_distinctive([spelling]):
                terms.words.append(spelling)
                continue
            terms.guarded.append(spelling)
            # These count only with a capital.
            if len(spelling) < 3 or is_everyday_word(spelling):
                pattern = capitalised(start)
            else:
                pattern = literal(start.encode())
            whole = f"s?{_WORD_END}" if len(spelling) <= STEM_LENGTH else ""
            terms.add_pattern(pattern if start.isascii() else None, whole)
    return terms


def capitalised(start: str) -> str:
    first = f"(?-i:{start[0].upper()})" if start[0].isalpha() else start[0]
    return first + literal(start[1:].encode())


def longest_spellings(words: tuple[str, ...]) -> list[str]:
    """Those of the longest word, which stands for its part of the name."""
    if not words:
        return []
    word = max(words, key=len)
    spellings = list(forms(word))
    if is_unspaced(word) and len(word) <= 4:
        spellings += [fold(word)[:size] + " " for size in range(1, len(word))]
    # A Latin letter comes apart into a plain one and a mark, but a Korean syllable does not.
    apart = (unicodedata.normalize("NFD", form) for form in spellings if not stem(form).isascii())
    return [*spellings, *(form for form in apart if form not in spellings)]


def is_distinctive(spellings: list[str]) -> bool:
    return all(
        not stem(word).isascii() or (len(word) > 4 and not is_everyday_word(word))
        for word in spellings
    )


def _literal_search(name: Name) -> list[str]:
    """One word of the name if it is long enough to tell in base64, or else both."""
    given, surname = max(name.given, key=len), max(name.bare_surname, key=len, default="")
    if len(surname.encode()) > 5 and not is_everyday_word(surname):
        texts = [surname]
    elif not surname or (len(given.encode()) > 5 and not is_everyday_word(given)):
        texts = [given]
    else:
        texts = [" ".join(name.given + name.surname), f"{surname}, {given}"]
    spelled_out = str.maketrans(SPELLED_OUT)
    return [
        spelling
        for text in texts
        for spelling in (text.lower(), bare(fold(text)), fold(text).translate(spelled_out))
    ]


def _add_inflected(terms: Terms, name: Name) -> None:
    surname = stems(name.surname[-1])
    if is_distinctive(surname):
        terms.words += surname
    else:
        terms.add_pair(stems(name.given[-1]), "[a-z]{0,4}" + _FEW_WORDS, surname)


def _add_common_given_name(terms: Terms, name: Name, given: list[str]) -> None:
    """`Zoë M.`, and `Zoë Mü` where the rest was cut off."""
    terms.guarded += given
    last = forms(name.given[-1])
    terms.guarded += last
    following = [*name.middle, name.surname[0], name.surname[-1]]
    starts = [stem(form) for word in following for form in forms(word)]
    rests = [f"[{ODD}]"]
    for start in filter(str.isascii, (start[:2] for start in starts)):
        initial_only = name.middle or len(name.surname) > 1
        second = "" if initial_only else f"[.{literal(start[1:].encode())}{ODD}]"
        rests.append(wide(literal(start[0].encode())) + second)
    for plain in (plainly([form], followed=True) for form in last):
        for rest in rests:
            terms.add_pattern(plain, wide(r" ._+\-"), rest)
        for odd in ODD_STARTS:
            terms.add_pattern(plain, odd)


def _add_common_surname(terms: Terms, name: Name, given: list[str], surname: list[str]) -> None:
    """It counts beside the given name, its initial, the end of it, or anything disturbed."""
    if len(name.words) > 2:
        terms.words += surname if min(map(len, surname)) > 3 else []
        gap = "[a-z+]*" + _FEW_WORDS
    else:
        gap = r"(?:\+[a-z+]*)?" + _FEW_WORDS
    terms.add_pair(given, gap, surname)
    terms.add_pair(surname, gap, given)
    plain = plainly(surname)
    initial = literal(stem(forms(name.given[0])[0])[0].encode())
    if len(name.words) > 2:
        terms.add_pattern("[^a-z0-9/]", plain, _WORD_END)
        terms.add_pattern(plainly(surname, followed=True), "[^a-z0-9+/]")
        terms.add_pattern(initial, "[a-z]*" if len(name.surname) > 1 else "", plain, _WORD_END)
        return
    ends = {form[-2:] for form in forms(name.given[0])}
    endings = [literal(end.encode()) for end in ends if end.isascii()]
    before = [rf"{initial}(?:\.(?:[ \-]?[a-z]\.)? ?|[ _])", *(end + _SEPARATOR for end in endings)]
    if len(name.surname[0]) > 4:
        before.append(initial)
    terms.add_pattern(any_of(before), plain, _WORD_END)
    terms.add_pattern(_ODD, "[^ ]{0,8} ?", plain, _WORD_END)
    after = f",? ?(?:{initial}[.{ODD}]|{_ODD})"
    terms.add_pattern(plainly(surname, followed=True), after)
