"""Byte patterns for words that are not written in plain ASCII.

Take the last disturbance before a word's tail. What follows it is known, so a pattern can
start at its unusual byte, which Hyperscan skips to quickly. The patterns are made of classes of
letters, so they do not grow with the number of words. They fire too often, and the caller checks.
"""

from bisect import bisect
from collections.abc import Callable, Collection, Iterable, Iterator
from html.entities import html5
from itertools import groupby

from memcat.subject.decoding import CHAR_OF_BYTE, UNSEEN
from memcat.subject.letters import variants
from memcat.subject.prefilter.byte_spellings import (
    any_of,
    columns,
    in_json,
    in_utf8,
    in_windows_1252,
    literal,
    one_of,
)
from memcat.subject.prefilter.terms import COLOUR, Family, Trigger, tail_start

_BLOCK_STARTS = (0x100, 0x300, 0x400, 0x600, 0x2000, 0x3000)
_WIDE_LETTERS = 5


def disturbed(stems: Collection[str], beside: Collection[str] = ()) -> Iterator[Trigger]:
    """For each stem that is disturbed before its tail, other than by a rare escape.

    Those `beside` have patterns of their own, but may follow a short stem without a gap.
    """
    yield from _other_scripts([stem[:_WIDE_LETTERS] for stem in stems if not stem.isascii()])
    latin = [stem for stem in stems if stem.isascii()]
    places = [(stem, at) for stem in latin for at in range(tail_start(stem))]
    for size in (2, 1):
        if alike := [(stem, at) for stem, at in places if len(stem[at + 1 : at + 3]) == size]:
            rest = columns(stem[at + 1 : at + 3].encode() for stem, at in alike)[0]
            yield from _spelled(_variants(stem[at] for stem, at in alike), rest)
            if size == 2:
                yield from _inserted(rest)
    if places:
        yield from _disturbed_twice([stem for stem in latin if len(stem) > 1])
    if short := [stem for stem in latin if len(stem) < 3]:
        yield from _short(short, [*stems, *beside])


def word_end(stems: Collection[str]) -> str:
    """The word ends, or one of the stems starts without a gap."""
    return f"(?:(?-i:[^a-z])|{_initials(stems)})"


def _initials(stems: Collection[str]) -> str:
    return _letters(stem[0] for stem in stems if stem.isascii())


def _short(stems: list[str], among: list[str]) -> Iterator[Trigger]:
    """One letter says too little to look behind for it."""
    end, initials = word_end(among), _initials(among)
    chars = _variants(stem[-1] for stem in stems)
    yield from _spelled(chars, end, legacy=False)
    yield from _inserted(_letters(stem[-1] for stem in stems) + end)
    # Binary data is full of these bytes, but in Windows-1252 text follows them.
    text = rf"(?:(?-i:[\t\n\r -`{{-~\x85\x91-\x97\xa0\xbb])|{initials})"
    yield from (Trigger("odd", byte + text) for byte in in_windows_1252(chars))


def _disturbed_twice(stems: list[str]) -> Iterator[Trigger]:
    """Just before the tail, and again in it."""
    near = _variants(letter for stem in stems for letter in stem[: tail_start(stem)][-2:]) + UNSEEN
    between = _letters(letter for stem in stems for letter in stem[tail_start(stem) - 1 : -1])
    tails = _variants(letter for stem in stems for letter in stem[tail_start(stem) :])
    another = any_of([*_by_block(in_utf8, tails + UNSEEN), r"[*\x1b]", r"\\+u"])
    rest = f"{between}?{another}"
    yield Trigger("odd", any_of(_by_block(in_utf8, near)) + rest)
    yield Trigger("escape", r"\\u" + any_of(_by_block(in_json, near)) + rest)
    yield from _marked_up(between + another)
    # In UTF-8 these bytes abound, but mostly with two continuation bytes after them.
    first, second = in_windows_1252(near)[0], in_windows_1252(tails + "\xad")[0]
    yield Trigger("odd", rf"{first}{between}?{second}[\x80-\xbf]?[^\x80-\xbf]")


def _spelled(chars: str, rest: str, legacy: bool = True) -> Iterator[Trigger]:
    if chars:
        raw = [*_by_block(in_utf8, chars), *in_windows_1252(chars if legacy else "")]
        yield Trigger("odd", any_of(raw) + rest)
        yield Trigger("escape", r"\\u" + any_of(_by_block(in_json, chars)) + rest)


def _inserted(rest: str) -> Iterator[Trigger]:
    yield from _spelled(UNSEEN, rest)
    yield from _marked_up(rest)


def _marked_up(rest: str) -> Iterator[Trigger]:
    yield Trigger("star", rf"[a-z0-9\x80-\xff]\*+{rest}")
    yield Trigger("odd", rf"\x1b{COLOUR}{rest}")
    yield Trigger("escape", rf"\\u001b{COLOUR}{rest}")


def _letters(letters: Iterable[str]) -> str:
    return one_of(map(ord, letters))


def _variants(letters: Iterable[str]) -> str:
    return "".join(map(variants, sorted(set(letters))))


def _by_block(spell: Callable[[Iterable[str]], list[str]], chars: str) -> list[str]:
    """Classes blur the characters that they are made of, so distant ones get their own."""
    blocks = groupby(sorted(chars), lambda char: bisect(_BLOCK_STARTS, ord(char)))
    return [pattern for _, block in blocks for pattern in spell(block)]


def _other_scripts(stems: list[str]) -> Iterator[Trigger]:
    """Stems with a letter that has no plain spelling: in UTF-8, escaped, or in a mixture."""
    for stem in stems:
        yield Trigger("odd", "".join(_letter(letter, in_utf8(variants(letter))) for letter in stem))
        escaped = (
            _letter(letter, [r"\\+u" + units for units in in_json(variants(letter))])
            for letter in stem
        )
        yield Trigger("escape", "".join(escaped))
    if stems:
        letters = "".join(stems)
        chars = {char for letter in letters for char in variants(letter)}
        plain = columns(letter.encode() for letter in letters if letter.isascii())
        between = any_of(plain) + "*" if plain else ""
        raw, units = any_of(in_utf8(chars)), any_of(in_json(chars))
        unseen = any_of([*_by_block(in_utf8, UNSEEN), r"\x1b" + COLOUR])
        unseen_units = any_of([*_by_block(in_json, UNSEEN), "001b" + COLOUR])
        letter = any_of([raw, r"\\+u" + units, *plain])
        yield Trigger("odd", rf"{raw}{between}(?:\\+u{units}|[%&]|\xad|\*+{letter})")
        yield Trigger("odd", unseen + letter)
        yield Trigger("escape", rf"\\u{units}{between}(?:{raw}|[%&]|\*+{letter})")
        yield Trigger("escape", r"\\u" + unseen_units + letter)
        if plain:
            yield Trigger("star", rf"{any_of(plain)}\*+{letter}")


def _letter(letter: str, spellings: list[str]) -> str:
    return any_of([literal(letter.encode()), *spellings] if letter.isascii() else spellings)


def rare_escapes(letters: str) -> Iterator[Trigger]:
    """Escapes that text seldom holds, wherever they could stand for one of these letters."""
    plain = {char for char in letters + letters.upper() if char.isascii()}
    codes = any_of(
        [
            *columns(b"%02x" % ord(char) for char in plain if char.isalpha()),
            *columns(b"%02x" % ord(char) for char in plain if char.isdigit()),
            *sorted(f"{ord(char):02x}" for char in plain if not char.isalnum()),
            "2[56a]|5c",  # what escapes are made of may be escaped in turn
        ]
    )
    chars = {char for letter in set(letters) for char in variants(letter)} | set(UNSEEN)
    # UTF-8 that was read as Windows-1252 starts with one of these, and so does its next misreading.
    misread = {CHAR_OF_BYTE[char.encode()[0]] for char in chars} | {"Ã"}
    wanted = chars | misread | plain | set("%*\\")
    entities = {name[-4:-1] for name, char in html5.items() if char in wanted and name[-1] == ";"}
    byte = rf"(?:{codes}|1b|[89a-f][0-9a-f])"
    patterns: dict[Family, list[str]] = {
        "odd": [
            any_of(in_utf8(misread)) + r"(?:[\x80-\xc2\xc5\xc6\xcb\xe2]|\\+u)",
            rf"%(?:{byte}|u[0-9a-f])",
            r"&(?:amp;)*(?:#0*(?:27|3[78]|4[2689]|[5-9][0-9]|[1-9][0-9][0-9])"
            rf"|#x0*(?:{byte}|[1-9a-f][0-9a-f][0-9a-f])"
            rf"|[a-z0-9]*{columns(name.encode()[-2:] for name in entities)[0]};)",
        ],
        "escape": [
            rf"\\x{byte}",
            rf"\\u00(?:{codes}|[89])",
            r"\\u(?:\{|dc[89a-f])",
            r"\\(?-i:U)00",
            r"\\e\[",
            r"\\(?:0[3-7]|[1-3][0-7])[0-7]",
            rf"\\u{any_of(in_json(misread))}(?:\\+u(?:00[89ab]|0[12]|2[01])|[\x80-\xe2])",
        ],
    }
    return (Trigger(family, pattern) for family in patterns for pattern in patterns[family])
