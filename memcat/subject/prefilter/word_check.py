"""Whether a wanted word stands where a loose pattern fired. It mostly does not."""

import re
from collections.abc import Collection
from functools import lru_cache

from memcat.subject.decoding import CHAR_OF_BYTE, UNSEEN, Decoded, readings
from memcat.subject.letters import bare, fold
from memcat.subject.match.key_index import Keys
from memcat.subject.prefilter.terms import STEM_LENGTH, Check, stem

# No escape has one of these bytes in it, so a word lies between two of them.
_TOKEN = re.compile(rb'[^\x00-\x1a ",]*')
_REACH = 384
_ORDINARY_REACH = 32
_LONGEST_REMEMBERED = 128
# Part of an escape, of a colour code or of misread UTF-8.
_ESCAPED = re.compile(
    rb"%[0-9a-fuA-F]|&[#a-zA-Z]|\\[uUxe0-3\\]|[a-z0-9][a-zA-Z0-9];|#[0-9xX]|[\[0-9;][mK]|\x1b\["
    rb"|\xc3[\x82-\xb4][\x80-\xc2\xc5\xc6\xcb\xe2]"
)
_ODD = re.compile(r'[^\x00-\x7f]|[%&*\x1b]|\\[^"nt]|=[C-F]')
_BREAK = re.compile(rb"-(?:[\r\n]|\\+[rn])+ *|</?[a-z]+>")
_ESCAPE_START = re.compile(rb'[%&*\x1b]|\\[^"nt]')
_BESIDE = 8
_DROPPED = dict.fromkeys(map(ord, UNSEEN + "*"))
_LEGACY_AS_ASCII = "".join(stem(fold(char)) for char in CHAR_OF_BYTE).encode("ascii", "replace")


class WordCheck:
    """Of the `guarded` words, one that stands plain does not count: its own patterns find it."""

    def __init__(
        self, words: Collection[str], guarded: Collection[str], with_numbers: bool
    ) -> None:
        self._unguarded = {bare(word.strip()) for word in words}
        words = [*words, *guarded]
        self._words = Keys(word.strip() for word in words)
        self._stems = Keys(
            start for word in words for start in (stem(word), word[:STEM_LENGTH].strip())
        )
        self._with_numbers = with_numbers
        self._remembered = lru_cache(1 << 14)(self._is_in_token)

    def around(self, data: bytes, position: int, check: Check) -> tuple[bool, range]:
        """The answer, and the positions that it holds for."""
        if check is Check.REJOIN:
            sides = data[max(position - 48, 0) : position + 1], data[position + 1 : position + 32]
            return self._is_in_joined(*(_BREAK.sub(b"", side) for side in sides)), range(0)
        start = data.rfind(b" ", position - _ORDINARY_REACH, position) + 1
        end = data.find(b" ", position, position + _ORDINARY_REACH)
        if start and end > 0:
            return self._remembered(data[start:end]), range(start, end)
        if check is Check.GLANCE and not _ESCAPED.search(data, max(position - 10, 0), position + 3):
            near = data[max(position - 32, 0) : position + 32]
            if b"\x1b[" not in near and b"u001b[" not in near:
                return self._is_in_unescaped(near), range(0)
        after = _TOKEN.match(data, position, position + _REACH)
        before = _TOKEN.match(data[max(position - _REACH, 0) : position][::-1])
        assert after and before
        start, end = position - before.end(), after.end()
        judge = self._remembered if end - start <= _LONGEST_REMEMBERED else self._is_in_token
        goes_on = end - position >= _REACH  # and a word may straddle its end
        return judge(data[start:end]), range(start, end - _REACH // 2 * goes_on)

    def _is_in_joined(self, before: bytes, after: bytes) -> bool:
        """The break stood at most three letters before the end of `before`."""
        data = before + after
        if data.isascii() and not _ESCAPE_START.search(data):
            across = before[-STEM_LENGTH - 3 :] + after[:STEM_LENGTH]
            return bool(self._stems.found_in(across.decode().lower()))
        return bool(self._stems.found_in(Decoded(data.decode("utf-8", "surrogateescape")).folded))

    def _is_in_unescaped(self, data: bytes) -> bool:
        """Binary data fires very often, so this spares it the decoding."""
        legacy = data.translate(_LEGACY_AS_ASCII, b"*\xad").decode()
        text = fold(data.decode("utf-8", "ignore").translate(_DROPPED))
        return bool(self._stems.found_in(f"{legacy}\n{text}"))

    def _is_in_token(self, token: bytes) -> bool:
        written = token.decode("utf-8", "surrogateescape")
        return any(
            any(
                word in self._unguarded or _is_disturbed(word, written, decoded)
                for word in self._words.found_in(decoded.folded)
            )
            or is_deeply_escaped(token, decoded)
            or (self._with_numbers and re.search("[0-9].{0,3}[0-9]", decoded.folded, re.DOTALL))
            for decoded in readings(written)
        )


def _is_disturbed(word: str, written: str, decoded: Decoded) -> bool:
    """Whether it stands somewhere with a disturbance in or beside it."""
    text, at = bare(decoded.folded), -1
    while (at := text.find(word, at + 1)) >= 0:
        start, end = decoded.span(at, at + len(word))
        if _ODD.search(written, max(start - _BESIDE, 0), end + _BESIDE):
            return True
    return False


def is_deeply_escaped(data: bytes, decoded: Decoded) -> bool:
    """Whether escapes make the text so long that a name may not fit into `data`."""
    return len(data) >= _REACH and (len(data) > 10 * len(decoded.text) or b"\\" * 32 in data)
