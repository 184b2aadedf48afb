"""What mail and APIs do to text on its way: encoded words, base64, quoted-printable, wrapping.

`prefilter/transport_terms.py` has the triggers for these layers.
"""

import binascii
import re
from collections.abc import Callable
from string import ascii_letters, ascii_uppercase
from typing import NamedTuple

_LINE_END = r"(?:\r?\n|(?:\\++r)?\\++n)"
_ENCODED_WORD = r"=\?[\w\-*]{1,40}+\?[bBqQ]\?[^?\s]{0,998}+\?="
_ENCODED_WORDS = rf"{_ENCODED_WORD}(?:(?:[\s>]|\\++[nrt]){{0,16}}+{_ENCODED_WORD})*+"

_DIGIT = r"[A-Za-z0-9+/_\-]"
_DIGITS = rf"(?:{_DIGIT}++|\\++/)"
# A quotation or a numbered listing puts something before each line.
_NEXT_LINE = rf"{_LINE_END}[ \t>]{{0,16}}+(?:\d{{1,7}}(?:[\t→]|\\++t))?"
_BASE64 = (
    rf"{_DIGIT}(?<!\\.){_DIGIT}{{9}}{_DIGITS}*+"
    rf"(?:(?<={_DIGIT}{{60}}){_NEXT_LINE}(?!--){_DIGITS}++(?![:.,]| \w))*+={{0,2}}"
)
_URL_SAFE = str.maketrans("-_", "+/", "\\=")
_CONTROLS = dict.fromkeys([*range(9), 11, 12, *range(14, 27), *range(28, 32), 127])
_SAMPLE = 256
_CASE_OF_LETTER = bytes.maketrans(ascii_letters.encode(), b"a" * 26 + b"A" * 26)
_LEAST_TEXT = 0.85  # the rest may be accents in Latin-1, or the end of a path before it

_SOFT_BREAK = rf"=(?<=[^=]=){_LINE_END}(?= ?[A-Za-z0-9=@.\-])"
_QUOTED_BYTES = r"=(?:[C-F][0-9A-F](?:=[89AB][0-9A-F])*+|3D|20(?!\d))"
_HYPHENATION = rf"-(?<=[^\W\d_]-){_LINE_END} {{0,16}}+(?=[^\W\d_])"
_HIGHLIGHT = r"<(?<=[^\W\d_]<)/?(?:b|em|mark|strong)>(?=[^\W\d_])"


def is_random(run: str) -> bool:
    """Base64 changes case at every other letter; camelCase and paths at about one in five."""
    if len(run) < 20:
        return False
    cases = run.encode().translate(_CASE_OF_LETTER, b"0123456789+/_-")
    changes = cases.count(b"Aa") + cases.count(b"aA")
    return cases.count(b"A") >= 0.28 * len(cases) and changes >= max(5, 0.28 * len(cases))


def _read_encoded_words(found: re.Match[str]) -> str:
    from email.errors import HeaderParseError
    from email.header import decode_header

    try:
        pieces = decode_header(" ".join(re.findall(_ENCODED_WORD, found[0])))
    except HeaderParseError:
        return found[0]
    return "".join(_in_charset(data, charset or "") for data, charset in pieces) or found[0]


def _in_charset(data: bytes, charset: str) -> str:
    try:
        return data.decode(charset.partition("*")[0])
    except (LookupError, ValueError):
        return data.decode("utf-8", "surrogateescape")


def _read_base64(found: re.Match[str]) -> str:
    """A run may have been cut anywhere, so each alignment is tried."""
    if found[0][1:].islower() or found[0].isupper() or found[0].isdigit():
        return found[0]
    digits = re.sub(_NEXT_LINE, "", found[0]).translate(_URL_SAFE)
    middle = max(len(digits) - _SAMPLE, 0) // 8 * 4
    samples = [_decode(digits[middle + shift : middle + _SAMPLE]) for shift in range(4)]
    shares = [_share_of_text(sample) for sample in samples]
    if max(shares) < _LEAST_TEXT:
        return found[0]
    return _decode(digits[shares.index(max(shares)) :]).decode("utf-8", "surrogateescape")


def _decode(digits: str) -> bytes:
    return binascii.a2b_base64((digits[:-1] if len(digits) % 4 == 1 else digits) + "==")


def _share_of_text(data: bytes) -> float:
    return len(data.decode("utf-8", "ignore").translate(_CONTROLS).encode()) / len(data)


def _read_quoted_bytes(found: re.Match[str]) -> str:
    return binascii.a2b_qp(found[0]).decode("utf-8", "surrogateescape")


def _drop(found: re.Match[str]) -> str:
    return ""


class Layer(NamedTuple):
    marks: tuple[str, ...]  # without one of them in the text, the pattern need not be compiled
    pattern: str
    read: Callable[[re.Match[str]], str]


#: In the order in which they come off.
LAYERS = (
    Layer(("=?",), _ENCODED_WORDS, _read_encoded_words),
    Layer(tuple(ascii_uppercase), _BASE64, _read_base64),
    Layer(("=\n", "=\r", "=\\"), _SOFT_BREAK, _drop),
    Layer(("=C", "=D", "=E", "=F", "=3D", "=20"), _QUOTED_BYTES, _read_quoted_bytes),
    Layer(("-\n", "-\r", "-\\"), _HYPHENATION, _drop),
    Layer(("<",), _HIGHLIGHT, _drop),
)
