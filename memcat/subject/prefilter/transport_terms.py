"""Byte patterns for the layers in `transport`."""

import json
import re
from base64 import b64encode
from collections.abc import Collection, Iterator
from itertools import product

from memcat.subject.prefilter.byte_spellings import any_of, literal
from memcat.subject.prefilter.terms import Check, Trigger

_LINE_END = r"(?:\r?\n|\\+(?:r\\+)?n)"
_LETTER = r"[a-z\x80-\xff]"
# Lines of base64 break after whole groups of four.
_WRAP = r"(?:[\r\n\\][\r\n\t\\rnt >0-9\x80-\xff]*)?"
_SHORTEST, _LONGEST = 5, 9
_URL_SAFE = {ord("+"): r"+\-", ord("/"): "/_"}
_MOST_LISTED_STEMS = 32


def transport_marks(stems: Collection[str]) -> Iterator[Trigger]:
    """Encoded words, quoted-printable, and a break inside one of the stems."""
    yield Trigger("plain", r"\?[bq]\?", Check.NONE)
    yield Trigger("plain", rf"[^=]={_LINE_END} ?[a-z0-9=@.\-]", Check.NONE)
    yield Trigger("plain", "=20[^0-9]", Check.NONE)
    yield Trigger("plain", "=(?-i:[C-F][0-9A-F])", Check.DECODE)
    yield Trigger("plain", rf"{_LETTER}-{_LINE_END} *{_after_break(stems)}", Check.REJOIN)
    yield Trigger("plain", rf"{_LETTER}</?(?:b|em|mark|strong)>{_LETTER}", Check.REJOIN)


def _after_break(stems: Collection[str]) -> str:
    """Hyphens abound, so one counts only before the next letters of a stem, or an accent."""
    if len(stems) > _MOST_LISTED_STEMS:
        return _LETTER
    plain = (stem for stem in stems if stem.isascii())
    rests = [literal(stem[at : at + 3].encode()) for stem in plain for at in range(1, len(stem))]
    return any_of([*rests, r"[a-z]{0,2}(?:[\x80-\xff%&]|\\+[ux])"])


def in_base64(phrases: Collection[str]) -> Iterator[Trigger]:
    """Each phrase at each of three alignments, in the usual cases and encodings.

    A blank in a phrase stands for any one of the usual separators.
    """
    for literal_text in sorted(phrases):
        if any(other != literal_text and other in literal_text for other in phrases):
            continue
        for spellings in _by_length(literal_text):
            for skipped in range(3):
                pieces = [spelling[-_LONGEST:][skipped:] for spelling in spellings]
                yield Trigger("base64", _any_in_base64(pieces), Check.BASE64)


def _by_length(literal_text: str) -> list[list[bytes]]:
    groups: dict[int, list[bytes]] = {}
    for cased, blank in product((literal_text, literal_text.title(), literal_text.upper()), " .-_"):
        text = cased.replace(" ", blank)
        spellings = [text.encode(), json.dumps(text)[1:-1].encode()]
        if re.fullmatch(r"[\0-\xff]+", text):
            spellings.append(text.encode("latin-1"))
        for spelling in spellings:
            groups.setdefault(len(spelling), []).append(spelling)
    return [group for length, group in groups.items() if length >= _SHORTEST]


def _any_in_base64(pieces: list[bytes]) -> str:
    """A class a digit, without the last digit if the next byte has a share in it."""
    encoded = [b64encode(piece)[: len(piece) * 4 // 3] for piece in pieces]
    classes = [
        "[{}]".format("".join(_URL_SAFE.get(digit, chr(digit)) for digit in sorted(set(column))))
        for column in zip(*encoded, strict=True)
    ]
    groups = ["".join(classes[at : at + 4]) for at in range(0, len(classes), 4)]
    return f"(?-i:{_WRAP.join(groups)})"
