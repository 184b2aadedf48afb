"""Peel escapes off a text, layer by layer, and remember where each character came from."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import Literal

from memcat.subject.letters import fold
from memcat.subject.transport import LAYERS, is_random

MAX_LAYERS = 12
_MAX_PACKINGS = 2  # an API gives a mail in base64, and the mail has encodings of its own

# The patterns here compile on first use: the guard hook loads this module for every tool call.

# Windows-1252, with its five gaps filled from Latin-1.
CHAR_OF_BYTE = [bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256)]
_BYTE_OF_CHAR = {
    **{chr(byte): byte for byte in range(128, 256)},
    **{CHAR_OF_BYTE[byte]: byte for byte in range(128, 256)},
}
_STRAY_BYTES = {0xDC00 + byte: CHAR_OF_BYTE[byte] for byte in range(128, 256)}
_STRAY_BYTE = "[\udc80-\udcff]"

# `\n` and its kin stay as they are, since `C:\nancy` looks the same. The rules read them both ways.
_HEX = "[0-9a-fA-F]"
_ESCAPE = (
    rf"\\(?<!\\\\)\\*+(?:u(?P<high>[dD][89abAB]{_HEX}{{2}})\\++u(?P<low>[dD][c-fC-F]{_HEX}{{2}})"
    rf"|u(?P<unit>{_HEX}{{4}})|U(?P<wide>00{_HEX}{{6}})|u\{{(?P<braced>{_HEX}{{1,6}})\}}"
    rf"|x(?P<byte>{_HEX}{{2}})|(?P<octal>[0-3][0-7]{{2}}))"
    rf"|%(?:25)*(?P<percent>{_HEX}{{2}})|%u(?P<legacy>{_HEX}{{4}})"
    rf"|&(?:amp;){{0,8}}(?:#(?P<decimal>[0-9]{{1,7}})|#[xX](?P<point>{_HEX}{{1,6}})"
    r"|(?P<named>[A-Za-z][A-Za-z0-9]{1,15}));"
)
_TRAIL = "[{}]".format("".join(char for char, byte in _BYTE_OF_CHAR.items() if byte < 0xC0))
_MOJIBAKE = (
    f"[\xc2-\xf4](?:(?<=[\xc2-\xdf]){_TRAIL}|(?<=[\xe0-\xef]){_TRAIL}{{2}}"
    f"|(?<=[\xf0-\xf4]){_TRAIL}{{3}})"
)
# `Zoë”` and `Tomáš…` look like misread UTF-8, and seldom are.
_TYPOGRAPHY = "[…‘’“”„«»–—†•™®©°\xa0\xad]"
_ONLY_LOOKS_MISREAD = f"[^ÂÃâ]{_TYPOGRAPHY}+|[áéí][šž]{_TYPOGRAPHY}|[ÁÉÍ][ŠŽ]"
# Accents, Hebrew and Arabic vowel points, and what composes in Korean and Japanese.
_MARK_RANGES = ((0x300, 0x370), (0x591, 0x5BE), (0x64B, 0x660))
_OPTIONAL_MARKS = "".join(chr(code) for ends in _MARK_RANGES for code in range(*ends))
_OPTIONAL_MARKS += "\u05bf\u05c1\u05c2\u05c7\u0640\u0670"
_WITHOUT_MARKS = dict.fromkeys(map(ord, _OPTIONAL_MARKS))
_COMPOSING = f"[{_OPTIONAL_MARKS}\u1161-\u11ff\u3099\u309a]"
_ZERO_WIDTH = "\xad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
_ZERO_WIDTH += "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"  # text direction
#: The characters that decoding drops, or joins to the letter before.
UNSEEN = _ZERO_WIDTH + _OPTIONAL_MARKS
_INVISIBLE = (
    r"\x1b\[[0-9;]{0,24}[mK]|\\(?<!\\\\)\\*+e\[[0-9;]{0,24}[mK]"
    r"|\*(?<=\w\*)\*{0,2}(?=\w)"
    f"|{'|'.join(_ZERO_WIDTH)}"  # `re` skips ahead only if every branch starts with a literal
)

# The middle of a long run of base64, as of a picture. A word in it is chance.
_BASE64_MIDDLE = "[A-Za-z0-9+/](?<=[A-Za-z0-9+/]{512})[A-Za-z0-9+/]{1024,}(?=[A-Za-z0-9+/]{512})"
_SHORTEST_PICTURE = 2048

Doubt = Literal["percent", "misread"]
# For one replacement: its start and end in the new text, then in the old.
_Edit = tuple[int, int, int, int]


class Decoded:
    """A text as a reader would see it: `text`, and `folded` with the same offsets.

    `%Dana` and `Zoë”…` look like escapes and may not be. `doubts` says which of the two kinds
    it met, and those in `kept` stay as written.
    """

    def __init__(self, written: str, kept: Collection[Doubt] = ()) -> None:
        self.text = written
        self.doubts: set[Doubt] = set()
        self._kept = kept
        self._layers: list[list[_Edit]] = []
        self._peel()

    def unpacked(self) -> "Decoded | None":
        """A further reading with the layers of `transport` taken off, if it has any.

        Each character of a run of base64 or of encoded words maps back to the whole run.
        """
        other = self._copy()
        for marks, pattern, read in LAYERS:
            if any(map(other.text.__contains__, marks)):
                other._replace(pattern, read)
        if len(other._layers) == len(self._layers):
            return None
        other._peel()
        return other

    def without_pictures(self) -> "Decoded":
        if len(self.text) < _SHORTEST_PICTURE:
            return self
        other = self._copy()
        if not other._replace(_BASE64_MIDDLE, lambda run: "" if is_random(run[0]) else run[0]):
            return self
        other.folded = fold(other.text)
        return other

    def _copy(self) -> "Decoded":
        other = Decoded.__new__(Decoded)
        vars(other).update(vars(self), _layers=list(self._layers), doubts=set())
        return other

    def _peel(self) -> None:
        if not self.text.isascii() and re.search(_STRAY_BYTE, self.text):
            self.text = self.text.translate(_STRAY_BYTES)
        for _ in range(MAX_LAYERS):
            may_escape = "\\" in self.text or "%" in self.text or "&" in self.text
            if not (may_escape and self._replace(_ESCAPE, self._unescape)):
                break
        for _ in range(MAX_LAYERS):
            if self.text.isascii() or not self._replace(_MOJIBAKE, self._repair):
                break
        if not self.text.isascii() or "*" in self.text or "[" in self.text:
            self._replace(_INVISIBLE, lambda found: "")
        if not self.text.isascii() and re.search(_COMPOSING, self.text):
            self._replace(f".{_COMPOSING}{{1,8}}", lambda found: compose(found[0]))
        self.folded = fold(self.text)

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where the decoded characters from `start` to `end` were written."""
        for edits in reversed(self._layers):
            start, end = _origin(edits, start)[0], _origin(edits, end - 1)[1]
        return start, end

    def is_seam(self, position: int) -> bool:
        """Whether something invisible, such as a colour code, stood just before `position`."""
        return self.span(position - 1, position)[1] < self.span(position, position + 1)[0]

    def _replace(self, pattern: str, read: Callable[[re.Match[str]], str]) -> bool:
        edits: list[_Edit] = []
        shift = 0

        def record(found: re.Match[str]) -> str:
            nonlocal shift
            new = read(found)
            if new != found[0]:
                start, end = found.span()
                edits.append((start + shift, start + shift + len(new), start, end))
                shift += len(new) - (end - start)
            return new

        self.text = re.sub(pattern, record, self.text)
        if edits:
            self._layers.append(edits)
        return bool(edits)

    def _keeps(self, doubt: Doubt) -> bool:
        self.doubts.add(doubt)
        return doubt in self._kept

    def _unescape(self, found: re.Match[str]) -> str:
        kind = found.lastgroup or ""
        digits = found[kind]
        if kind == "named":
            from html.entities import html5

            return html5.get(digits + ";", found[0])
        if kind == "percent":
            before = found.string[max(found.start() - 1, 0) : found.start()]
            after = found.string[found.end() : found.end() + 1]
            if not before.isalnum() and after.isalnum() and self._keeps("percent"):
                return found[0]
        code = int(digits, {"octal": 8, "decimal": 10}.get(kind, 16))
        if kind == "low":
            code = 0x10000 + ((int(found["high"], 16) - 0xD800) << 10) + code - 0xDC00
        if code < 256:
            return CHAR_OF_BYTE[code]
        return found[0] if code > 0x10FFFF else _STRAY_BYTES.get(code, chr(code))

    def _repair(self, found: re.Match[str]) -> str:
        written = found[0]
        if re.fullmatch(_ONLY_LOOKS_MISREAD, written) and self._keeps("misread"):
            return written
        with suppress(UnicodeDecodeError):
            return bytes(_BYTE_OF_CHAR[char] for char in written).decode()
        return written


def _origin(edits: list[_Edit], position: int) -> tuple[int, int]:
    index = bisect_right(edits, position, key=lambda edit: edit[0]) - 1
    if index >= 0:
        _, new_end, old_start, old_end = edits[index]
        if position < new_end:
            return old_start, old_end
        position += old_end - new_end
    return position, position + 1


def compose(text: str) -> str:
    """Join accents to their letters, and drop those that have no joined form."""
    return unicodedata.normalize("NFC", text).translate(_WITHOUT_MARKS)


def readings(written: str) -> Iterator[Decoded]:
    """The text decoded. Where that differs, also unpacked, and decoded with caution."""
    return map(Decoded.without_pictures, _readings(written))


def _readings(written: str) -> Iterator[Decoded]:
    decoded = Decoded(written)
    yield decoded
    unpacked: Decoded | None = decoded
    for _ in range(_MAX_PACKINGS):
        if unpacked := unpacked and unpacked.unpacked():
            yield unpacked
    for doubt in sorted(decoded.doubts):
        yield Decoded(written, [doubt])
    if len(decoded.doubts) > 1:
        yield Decoded(written, decoded.doubts)
