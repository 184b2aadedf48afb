"""Byte patterns for words that are not written in plain ASCII.

Take the last disturbance before a word's last letter. Plain letters follow it, so a pattern can
start at its unusual byte, which Hyperscan skips to quickly. Patterns are built from classes of
letters, so they hardly grow with the number of words. They fire too often, and the caller checks.
"""

from collections.abc import Collection, Iterable, Iterator
from html.entities import html5

from memcat.subject.byte_spellings import (
    any_of,
    columns,
    in_json,
    in_utf8,
    in_windows_1252,
    literal,
    one_of,
)
from memcat.subject.decoding import CHAR_OF_BYTE, UNSEEN
from memcat.subject.letters import variants

_COLOUR = r"\[[0-9;]*[mk]"
# The start of another disturbance. Rarer escapes fire by themselves.
_ANOTHER = r"(?:[\xc2-\xe2\xef%&*\x1b\xad]|\\[\\uxe0-3])"
# The characters that escapes are made of may be escaped in turn.
_ESCAPE_PARTS = "%&*\\\x1b"
_WIDE_LETTERS = 5

#: Each list is scanned by itself: Hyperscan is fastest on a few patterns that start alike.
Groups = dict[str, list[str]]


def disturbed(stems: Collection[str], digits: str) -> Groups:
    """Patterns for all spellings of the stems but two: plain, and plain up to the last letter."""
    latin = [stem for stem in stems if stem.isascii()]
    wide = [stem[:_WIDE_LETTERS] for stem in stems if not stem.isascii()]
    groups = rare_escapes("".join(stems) + digits)
    for family, pattern in (*_accents(latin), *_insertions(latin), *_other_scripts(wide)):
        groups.setdefault(family, []).append(pattern)
    return groups


def last_letter_disturbed(stem: str) -> list[str]:
    before = literal(stem[:-1].encode())
    if len(stem) > 2:
        return [before + r"[\x80-\xff%&*\x1b]", before + r"\\[\\uxe0-3]"]
    # A letter and any odd byte would be found all over.
    chars = variants(stem[-1]) + (UNSEEN + "*\x1b" if before else "")
    escaped = r"\\+u" if before else r"\\u"
    spellings = [*in_utf8(chars), *in_windows_1252(variants(stem[-1]) + "\xad")]
    spellings += [escaped + units for units in in_json(chars)]
    return [before + spelling for spelling in spellings] if chars else []


def _rest(rests: Iterable[str], another: str = _ANOTHER) -> str:
    """The next two letters of any of these ends of stems, whose last letter may be disturbed."""
    rests = set(rests)
    choices = columns(rest[:2].encode() for rest in rests)
    if any(len(rest) == 1 for rest in rests):
        choices.append(another)
    if before_last := [ord(rest[0]) for rest in rests if len(rest) == 2]:
        choices.append(one_of(before_last) + another)
    return any_of(choices)


def _accents(stems: list[str]) -> Iterator[tuple[str, str]]:
    rests: dict[str, list[str]] = {}
    for stem in stems:
        for at, letter in enumerate(stem[:-1]):
            if variants(letter):
                rests.setdefault(letter, []).append(stem[at + 1 :])
    last_letters = in_windows_1252(char for stem in stems for char in variants(stem[-1]))
    # In UTF-8 text these bytes abound, but a continuation byte follows them.
    stray = any_of([*(last + r"[^\x80-\xbf]" for last in last_letters), r"[*\x1b\xad\\]"])
    common, rare = [], []
    for letter, following in rests.items():
        if latin_1 := [char for char in variants(letter) if char <= "\xff"]:
            common.append((latin_1, following))
        rare += [char for char in variants(letter) if char > "\xff"]
    everything = [rest for following in rests.values() for rest in following]
    for chars, following in [*common, (rare, everything)] if rare else common:
        yield "high", any_of(in_utf8(chars)) + _rest(following)
        yield "backslash", r"\\u" + any_of(in_json(chars)) + _rest(following)
    for byte in in_windows_1252(char for letter in rests for char in variants(letter)):
        yield "high", byte + _rest(everything, stray)


def _insertions(stems: list[str]) -> Iterator[tuple[str, str]]:
    rests = [stem[at:] for stem in stems for at in range(1, len(stem) - 1)]
    if rests:
        rest = _rest(rests)
        yield "high", any_of([*in_utf8(UNSEEN), r"\xad", r"\x1b" + _COLOUR]) + rest
        yield "backslash", r"\\u" + any_of([*_unseen_in_json(), "001b" + _COLOUR]) + rest
        letters = one_of("".join(stem[:-2] for stem in stems).encode()).strip("[]")
        # The letter before it may be an accent, whose escape ends in a hex digit.
        yield "star", rf"(?:[{letters}\x80-\xff]|\\u0...)\*+{rest}"


def _unseen_in_json() -> list[str]:
    blocks: dict[int, list[str]] = {}
    for char in UNSEEN:
        blocks.setdefault(ord(char) >> 8, []).append(char)
    return [pattern for chars in blocks.values() for pattern in in_json(chars)]


def _other_scripts(stems: list[str]) -> Iterator[tuple[str, str]]:
    """Stems with a letter that has no plain spelling: in UTF-8, escaped, or in a mixture."""
    for stem in stems:
        yield "high", "".join(_letter(letter, in_utf8(variants(letter))) for letter in stem)
        escaped = "".join(
            _letter(letter, [r"\\+u" + units for units in in_json(variants(letter))])
            for letter in stem
        )
        yield "backslash", escaped
    if chars := {char for stem in stems for letter in stem for char in variants(letter)}:
        ascii_letters = [letter for stem in stems for letter in stem if letter.isascii()]
        plain = columns(letter.encode() for letter in ascii_letters)
        raw, units = any_of(in_utf8(chars)), any_of(in_json(chars))
        unseen = any_of([*in_utf8(UNSEEN), r"\x1b" + _COLOUR, r"\*"])
        unseen_escaped = any_of([*_unseen_in_json(), "001b" + _COLOUR])
        letter = any_of([raw, r"\\+u" + units, *plain])
        between = any_of(plain) + "*" if plain else ""
        yield "high", rf"{raw}{between}(?:\\+u{units}|[%&]|\xad)"
        yield "high", rf"{unseen}{letter}"
        yield "backslash", rf"\\u{units}{between}(?:{raw}|[%&])"
        yield "backslash", rf"\\u{unseen_escaped}{letter}"


def _letter(letter: str, spellings: list[str]) -> str:
    return any_of([literal(letter.encode()), *spellings] if letter.isascii() else spellings)


def rare_escapes(letters: str) -> Groups:
    """Escapes that text seldom holds, wherever they could stand for one of these letters."""
    plain = {char for char in letters + letters.upper() if char.isascii()}
    codes = any_of(
        [
            *columns(b"%02x" % ord(char) for char in plain if char.isalpha()),
            *columns(b"%02x" % ord(char) for char in plain if char.isdigit()),
            *(f"{ord(char):02x}" for char in plain if not char.isalnum()),
            "2[56a]|5c",
        ]
    )
    chars = {char for letter in set(letters) for char in variants(letter)} | set(UNSEEN)
    # UTF-8 that was read as Windows-1252 starts with one of these, and so does its next misreading.
    misread = {CHAR_OF_BYTE[char.encode()[0]] for char in chars} | {"Ã"}
    wanted = chars | misread | plain | set(_ESCAPE_PARTS) - {"&"}
    entities = {name[-4:-1] for name, char in html5.items() if char in wanted and name[-1] == ";"}
    byte = rf"(?:{codes}|1b|[89a-f][0-9a-f])"
    return {
        "percent": [rf"%(?:{byte}|u[0-9a-f])"],
        "ampersand": [
            r"&(?:amp;)*(?:#0*(?:27|3[78]|4[2689]|[5-9][0-9]|[1-9][0-9][0-9])"
            rf"|#x0*(?:{byte}|[1-9a-f][0-9a-f][0-9a-f])"
            rf"|[a-z0-9]*{any_of(sorted(map(str.lower, entities)))};)"
        ],
        "backslash": [
            rf"\\x{byte}",
            rf"\\u00(?:{codes}|[89])",
            r"\\u(?:\{|dc[89a-f])",
            r"\\(?-i:U)00",
            r"\\e\[",
            r"\\(?:0[3-7]|[1-3][0-7])[0-7]",
            rf"\\u{any_of(in_json(misread))}(?:\\+u(?:00[89ab]|[02][012])|[\x80-\xe2])",
        ],
        "high": [any_of(in_utf8(misread)) + r"(?:[\x80-\xc2\xc5\xc6\xcb\xe2]|\\+u)"],
    }
