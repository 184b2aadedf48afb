"""Which characters count as the same letter, and the ways a word can be spelled."""

import re
import unicodedata
from bisect import bisect
from functools import cache
from itertools import chain, islice, product

# These survive folding, because they may also be spelled out as two letters.
SPELLED_OUT = {"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ß": "ss", "þ": "th"}
BARE = str.maketrans("äöüå", "aoua")
_NO_DECOMPOSITION = dict(zip("æøœőűłđðħıŧςẞ", "äöööülddhitσß", strict=True))
_ALIKE = {
    **dict.fromkeys("’‘ʼʻ´′", "'"),
    **dict.fromkeys("‐‑‒–−", "-"),
    **dict.fromkeys("・·･", " "),
    **dict.fromkeys("\u2028\u2029\x85", "\n"),
    "，": ",",
    **dict.fromkeys("أإآ", "ا"),
}
# Latin, Greek and Cyrillic letters with accents.
_ACCENTED = (range(0xC0, 0x250), range(0x370, 0x530), range(0x1E00, 0x1F00))
# The other characters that fold to something else: blanks, and the signs for ohm and kelvin.
_BLANKS_AND_SIGNS = "\xa0\u1680\u202f\u205f\u3000\u2126\u212a\u212b" + "".join(
    map(chr, range(0x2000, 0x200B))
)
# Where each script without spaces starts and ends: Thai and Lao, Burmese, Korean, Khmer, CJK.
_UNSPACED = (
    "\u0e00\u0f00\u1000\u10a0\u1100\u1200\u1780\u1800\u3005\u3006\u3040\u3100\u3400\ua000"
    "\uac00\ud7b0\uf900\ufb00\uff66\uffa0\U00020000\U00040000"
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f][^\n]{0,64}")
_MAX_FORMS = 16


class _Folding(dict[int, str]):
    """A table for `str.translate` that fills itself in. One character always gives one."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        folded = char.lower()[0]
        if char in _ALIKE:
            folded = _ALIKE[char]
        elif unicodedata.category(char) == "Zs":
            folded = " "
        elif any(code in block for block in _ACCENTED):
            if folded not in SPELLED_OUT and folded not in _NO_DECOMPOSITION:
                folded = unicodedata.normalize("NFD", folded)[0]
            folded = _NO_DECOMPOSITION.get(folded, folded)
        self[code] = folded
        return folded


_FOLDING = _Folding()


def fold(text: str) -> str:
    """Lower-case `text` and drop its accents, without changing any offset."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda run: run[0].translate(_FOLDING), text)
    return text.lower()


def bare(folded: str) -> str:
    """Folded text without the accents that `fold` keeps."""
    if folded.isascii():
        return folded
    return folded.replace("ä", "a").replace("ö", "o").replace("ü", "u").replace("å", "a")


def is_unspaced(text: str) -> bool:
    """Whether `text` has a script that puts no space around a name."""
    return not text.isascii() and any(bisect(_UNSPACED, char) % 2 for char in text)


def is_letter(char: str) -> bool:
    """Whether `char` would continue a word. Vowel signs do; unspaced scripts do not."""
    if char.isascii():
        return char.isalpha()
    return unicodedata.category(char)[0] in "LM" and not is_unspaced(char)


def accepted(letter: str) -> str:
    """The folded characters that may stand for one letter of a form."""
    return {"a": "aäå", "o": "oö", "u": "uü"}.get(letter, letter)


@cache
def _unfolded() -> dict[str, str]:
    table: dict[str, str] = {}
    for char in (*map(chr, chain(*_ACCENTED)), *_ALIKE, *_BLANKS_AND_SIGNS):
        table[_FOLDING[ord(char)]] = table.get(_FOLDING[ord(char)], "") + char
    return table


@cache
def variants(letter: str) -> str:
    """Every non-ASCII character that may stand for one letter of a form."""
    chars = {letter, letter.upper(), letter.title()}
    for folded in accepted(letter) + {"s": "ß", "t": "þ"}.get(letter, ""):
        chars.update(_unfolded().get(folded, ""))
    return "".join(sorted(char for char in chars if len(char) == 1 and not char.isascii()))


def forms(word: str) -> tuple[str, ...]:
    """The folded spellings of a word: `müller`, `mueller` and `muller` each give the others."""
    choices: list[tuple[str, ...]] = []
    first_vowel = True
    folded = fold(word)
    for found in re.finditer("[aou]e|aa|ss|th|.", folded, re.DOTALL):
        unit, rest = found[0], folded[found.end() :]
        # Without an accent to go by, Joe is not Jo and Michael is not Michal.
        umlaut_position = re.match("[b-df-hj-np-tv-z].", rest) is not None
        if unit in SPELLED_OUT:
            choices.append(("s" if unit == "ß" else unit.translate(BARE), SPELLED_OUT[unit]))
            choices[-1] += (unit,) if unit == "ß" else ()
        elif unit in ("ae", "oe", "ue") and umlaut_position:
            choices.append((unit, unit[0]))
        elif unit in SPELLED_OUT.values() and (rest or unit == "ss"):
            letter = next(key for key, value in SPELLED_OUT.items() if value == unit)
            choices.append((unit, letter) if unit != "th" or not choices else (unit,))
        elif unit in "aou" and first_vowel and umlaut_position:
            choices.append((unit, unit + "e"))
        else:
            choices.append((unit,))
        first_vowel = first_vowel and unit[0] not in "aeiouyäöüå"
    mixed = ("".join(units) for units in islice(product(*choices), _MAX_FORMS))
    spelled_out = "".join(SPELLED_OUT.get(char, char) for char in folded)
    return tuple(dict.fromkeys([*mixed, spelled_out]))


def form_pattern(form: str) -> str:
    """A regular expression for one form, to run on folded text."""
    return "".join(
        f"[{accepted(letter)}]" if letter in "aou" else re.escape(letter) for letter in form
    )


def word_pattern(word: str) -> str:
    """A regular expression for every spelling of a word, to run on folded text."""
    longest_first = sorted(forms(word), key=len, reverse=True)
    return f"(?:{'|'.join(map(form_pattern, longest_first))})"
