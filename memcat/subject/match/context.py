"""What stands around a candidate: word boundaries, cuts, addresses, random strings."""

import re
from collections.abc import Set
from dataclasses import dataclass, field
from functools import cached_property

from memcat.subject.decoding import Decoded
from memcat.subject.letters import bare, is_letter, is_unspaced
from memcat.subject.transport import is_random

ESCAPED_SPACE = r"\\++[nrt]"
_GAP = rf"(?:\s|{ESCAPED_SPACE}){{0,6}}"
_BREAK = rf"(?: ?(?:[\r\n]|{ESCAPED_SPACE})){{0,6}}"
_DOTS = r"(?:…|\.\.\.)"
_CUT_WORD = r"(?:truncat|omitted|elided|snip\b|clipped|more (?:char|line|byte|token))"
_MARK_AFTER = re.compile(
    rf"\ufffd?(?:{_BREAK}[\[(<]?{_DOTS}|{_GAP}(?:{_DOTS} ?)?[\[(<][^\n\])>]{{0,40}}{_CUT_WORD}"
    rf"| {_DOTS}[^\n]{{0,30}}{_CUT_WORD})"
)
_MARK_BEFORE = re.compile(
    rf"(?:{_DOTS}[\])>]?{_BREAK}|{_CUT_WORD}[^\n]{{0,40}}(?:[\])>]|{_DOTS}){_GAP})\ufffd?\Z"
)
_LOCAL_PART = re.compile(r"(?:\\++[nrt])?+([a-z0-9äöüåß._+\-]{0,64})\Z")
_REST_OF_ADDRESS = re.compile(r"[a-z0-9äöüåß._+\-]{0,64}@[a-z0-9\-]+(?:\.[a-z0-9\-]+)*\.[a-z]{2,}")
_BASE64 = re.compile(r"[A-Za-z0-9+/_\-]{0,48}")
# It takes only the capital, as finds overlap, and starts with it, so that `re` can skip ahead.
_CAPITALISED = re.compile(r"[A-Z](?<=(?=(.(?:\. ?[A-Z]\.|[A-Za-z]{1,24}+(?![A-Za-z])))).)")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@dataclass(frozen=True)
class Window:
    """A decoded stretch of a string."""

    decoded: Decoded
    opens: bool  # it starts where the string does
    closes: bool  # it ends where the string does
    length: int  # of the whole string
    keys: Set[str] = frozenset()  # those of the rules' keys that it holds, without accents
    _places: dict[str, list[int]] = field(default_factory=dict)  # many rules ask for one key
    _openings: dict[str, bool] = field(default_factory=dict)

    def places_of(self, key: str) -> list[int]:
        """Where a folded key stands, with or without accents."""
        if key not in self._places:
            self._places[key], at = [], -1
            while (at := self._bare.find(key, at + 1)) >= 0:
                self._places[key].append(at)
        return self._places[key]

    def has_opening(self, key: str) -> bool:
        """Whether a folded key opens a word somewhere, or follows only an initial in it."""
        if key not in self._openings:
            starts = (start for at in self.places_of(key) for start in (at, max(at - 1, 0)))
            self._openings[key] = any(self.starts_word(start, camel=True) for start in starts)
        return self._openings[key]

    @cached_property
    def capitalised(self) -> set[str]:
        """From each capital to the end of its word. Of dotted initials, the first two."""
        return set(_CAPITALISED.findall(self.decoded.text))

    @cached_property
    def _bare(self) -> str:
        return bare(self.decoded.folded)

    def starts_word(self, start: int, camel: bool = False, digits: bool = False) -> bool:
        """With `camel` a capital starts a word; with `digits` a digit continues one."""
        text = self.decoded.text
        if start == 0 or self._is_boundary(start, start - 1, camel, digits):
            return True
        return start > 1 and text[start - 2] == "\\" and text[start - 1] in "nrtbf"

    def ends_word(self, end: int, camel: bool = False, digits: bool = False) -> bool:
        return end == len(self.decoded.text) or self._is_boundary(end, end, camel, digits)

    def _is_boundary(self, position: int, outside: int, camel: bool, digits: bool) -> bool:
        text = self.decoded.text
        pair = text[position - 1 : position + 1]
        if not (is_letter(text[outside]) or (digits and text[outside].isdecimal())):
            return True
        if is_unspaced(pair) or not (pair[0].isalnum() or is_letter(pair[0])):
            return True
        if camel and pair[1].isupper() and not pair[0].isupper():
            return True
        return self.decoded.is_seam(position)

    def is_plain(self, start: int, end: int) -> bool:
        """Whether the span was written in ASCII, with no escape or mark inside."""
        first, last = self.decoded.span(start, end)
        return last - first == end - start and self.decoded.text[start:end].isascii()

    def before(self, start: int, size: int = 40) -> str:
        return self.decoded.text[max(start - size, 0) : start]

    def after(self, end: int, size: int = 40) -> str:
        return self.decoded.text[end : end + size]

    def mark_after(self, end: int) -> bool:
        """Whether a truncation mark follows."""
        return _MARK_AFTER.match(self.decoded.folded, end) is not None

    def mark_before(self, start: int) -> bool:
        return _MARK_BEFORE.search(self.decoded.folded, max(start - 80, 0), start) is not None

    def is_start(self, start: int) -> bool:
        return self.opens and start == 0

    def is_end(self, end: int) -> bool:
        return self.closes and self.after(end, 2) in ("", "\ufffd")

    def address_around(self, start: int, end: int) -> tuple[int, int] | None:
        """The e-mail address whose local part holds this span."""
        folded = self.decoded.folded
        rest = _REST_OF_ADDRESS.match(folded, end)
        if not rest or " " in folded[start:end]:
            return None
        head = _LOCAL_PART.search(folded, max(start - 64, 0), start)
        return (head.start(1) if head else start), rest.end()

    def in_uuid(self, start: int, end: int) -> bool:
        nearby = _UUID.finditer(self.decoded.folded, max(start - 36, 0), end + 36)
        return any(
            uuid.start() <= start and end <= uuid.end() and end - start < 32 for uuid in nearby
        )


def is_accident(text: str, start: int, end: int) -> bool:
    """Whether the span is a chance run of letters in base64, a signature or a key."""
    inside = text[start:end]
    if not _BASE64.fullmatch(inside):
        return False
    left = _run(text[max(start - 48, 0) : start][::-1])
    right = _run(text[end : end + 48])
    if len(inside) < 8:
        return is_random(left[::-1] + right)
    # Chance hardly spells so many letters, and a link may hold a name beside a token.
    return not re.search("[-_]", inside) and is_random(left) and is_random(right)


def is_amid_base64(data: bytes, position: int) -> bool:
    """Whether random letters run on for long on both sides, as in a picture."""
    for size in (48, 512):  # by chance, a short stretch of a picture may read like words
        near = data[max(position - size, 0) : position + size]
        if len(near) < 2 * size or not near.translate(None, b"+/").isalnum():
            return False
        if is_random(near[:size].decode()) and is_random(near[size:].decode()):
            return True
    return False


def _run(text: str) -> str:
    found = _BASE64.match(text)
    return found[0] if found else ""
