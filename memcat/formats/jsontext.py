"""Finds the strings of JSON text by position. It never parses the whole, so a torn line, a
comment or a bad escape costs nothing, and every other byte can stay as it is."""

from __future__ import annotations

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from memcat.formats.jsondata import are_in_long_strings, data_spans
from memcat.formats.limits import MAX_NESTED_JSON, MEBIBYTE
from memcat.formats.segment import Segment, Style, byte_positions, decode, plain_segment
from memcat.formats.windows import border, windows
from memcat.model import well_formed
from memcat.records import Portion, Prefilter

# A string, perhaps torn off or a key; or a bracket.
TOKEN = re.compile(rb'"([^"\\\n]*+(?:\\[^\n][^"\\\n]*+)*+)(?:"(\s*+:)?)?|[{}\[\]]')
_ESCAPE = re.compile(
    r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\[\"\\/bfnrt]"
)
_LENIENT = json.JSONDecoder(strict=False)
_COMMA_AFTER = re.compile(rb"\s*,\s*")
_NUMBER = re.compile(rb"-?\d[\d.]*")
_OPAQUE_KEYS = {b"signature", b"thinkingSignature", b"thoughtSignature", b"encrypted_content"}
_BASE64 = re.compile(rb"[\w+/=\\-]{20,}")
_SURROUNDINGS = 8 << 10
_DEEPEST_PATH = 32
_TOKENS_KEPT_UP_TO = 256 << 10

Data = bytes | bytearray


@dataclass(slots=True)
class JsonText:
    data: Data
    byte_at: Callable[[int], int]  # from a position in `data` to one in the part
    line: int
    triggers: Prefilter
    fixed: frozenset[str] = frozenset()
    is_data: bool = False  # its root object is data, not one of the agent's own records
    nesting: int = 0
    by_string: bool = False  # no data in one piece

    def segments(self, offsets: Sequence[int]) -> Iterator[Segment]:
        """The data, strings and stretches between strings that these offsets fall in."""
        # Both passes share the tokens, unless there may be too many to keep.
        kept = list(TOKEN.finditer(self.data)) if len(self.data) <= _TOKENS_KEPT_UP_TO else None
        is_prose = self.by_string or (kept and are_in_long_strings(kept, offsets))
        whole = dict(
            data_spans(
                self.data,
                [] if is_prose else kept or TOKEN.finditer(self.data),
                offsets,
                self.fixed,
                is_data=self.is_data,
                is_result=self.nesting > 0,
            )
        )
        keys: list[bytes] = []  # the current key of each open bracket
        index = previous_end = counted = 0
        for token in kept or TOKEN.finditer(self.data):
            start, end = token.span()
            if start < previous_end:
                continue
            end = whole.get(start, end)
            if offsets[index] < end:
                if not self.nesting:
                    self.line += self.data.count(b"\n", counted, previous_end)
                    counted = previous_end
                inside, after = bisect_left(offsets, start, index), bisect_left(offsets, end, index)
                if inside > index:
                    yield from self._between(previous_end, start, offsets[index:inside])
                if start in whole:
                    yield self._data(start, end, keys, previous_end)
                elif after > inside and token.lastindex:
                    yield from self._string(token, keys, offsets[inside:after], previous_end)
                if (index := after) == len(offsets):
                    return
            previous_end = end
            if start in whole:
                continue
            if token.lastindex == 2 and keys:
                keys[-1] = bytes(token[1])
            elif token.lastindex is None:
                if self.data[start] in b"{[":
                    keys.append(b"")
                elif keys:
                    keys.pop()
        yield from self._between(previous_end, len(self.data), offsets[index:])

    def _string(
        self, token: re.Match[bytes], keys: list[bytes], offsets: Sequence[int], after: int
    ) -> Iterator[Segment]:
        start, end = token.span(1)
        is_key = token.lastindex == 2
        if keys and keys[-1] in _OPAQUE_KEYS and _BASE64.fullmatch(self.data, start, end):
            return
        names = [decode(key) for key in (keys[:-1] if is_key else keys)[:_DEEPEST_PATH] if key]
        path = ".".join([*names, "*"] if is_key else names)
        style: Style = "fixed" if path in self.fixed else "identifier" if is_key else "prose"
        line = self.line + (0 if self.nesting else self.data.count(b"\n", after, start))
        for low, high in self._stretches(start, end, offsets):
            text, position_at = unescape(self.data[low:high], low)
            segment = Segment(text, style, _compose(self.byte_at, position_at), line, path, False)
            if style == "prose" and self.nesting < MAX_NESTED_JSON and _is_json(text):
                yield from self._nested(segment)
                continue
            if self.by_string and len(text) < 200 and (self.is_data or len(keys) > 1):
                segment.surroundings = partial(self._surroundings, start - 1, end + 1)
            yield segment

    def _nested(self, outer: Segment) -> Iterator[Segment]:
        text = well_formed(outer.text)  # one character for one, so positions carry over
        data = text.encode()
        last = characters = 0

        def byte_at(position: int) -> int:
            nonlocal last, characters
            size = len(data[min(last, position) : max(last, position)].decode())
            last, characters = position, characters + (size if position >= last else -size)
            return outer.byte_at(characters)

        inner = JsonText(
            data, byte_at, outer.line, self.triggers, frozenset(), True, self.nesting + 1
        )
        inner.by_string = self.by_string
        if offsets := self.triggers.offsets(data):
            for segment in inner.segments(offsets):
                segment.path = f"{outer.path}.{segment.path}".strip(".")
                yield segment

    def _between(self, start: int, end: int, offsets: Sequence[int]) -> Iterator[Segment]:
        for low, high in self._stretches(start, end, offsets):
            stretch = self.data[low:high]
            if re.fullmatch(rb"(?:[\s,:\d.-]|true|false|null)*+", stretch):
                for number in _NUMBER.finditer(stretch):
                    yield self._raw(low + number.start(), low + number.end(), "number")
            else:
                yield self._raw(low, high, "code" if re.search(rb"/[/*]", stretch) else "prose")

    def _data(self, start: int, end: int, keys: list[bytes], after: int) -> Segment:
        segment = self._raw(start, end, "prose")
        segment.path = ".".join(decode(key) for key in keys[:_DEEPEST_PATH] if key)
        segment.line += 0 if self.nesting else self.data.count(b"\n", after, start)
        segment.is_json = True
        return segment

    def _surroundings(self, start: int, end: int) -> tuple[Segment, int, int]:
        low, high = max(0, start - _SURROUNDINGS), min(len(self.data), end + _SURROUNDINGS)
        if low:
            low = border(self.data, low, start, latest=False)
        position = len(decode(self.data[low:start]))
        return self._raw(low, high, "code"), position, position + len(decode(self.data[start:end]))

    def _raw(self, start: int, end: int, style: Style) -> Segment:
        segment = plain_segment(self.data[start:end], start, self.line, style)
        segment.byte_at = _compose(self.byte_at, segment.byte_at)
        segment.spans_lines = not self.nesting
        return segment

    def _stretches(self, start: int, end: int, offsets: Sequence[int]) -> Iterator[tuple[int, int]]:
        if end - start <= MEBIBYTE:
            yield start, end
            return
        for low, first, last, high in windows(offsets):
            yield (
                start if low <= start else border(self.data, low, first, latest=False),
                end if high >= end else border(self.data, last, high, latest=True),
            )


def unescape(body: Data, base: int) -> tuple[str, Callable[[int], int]]:
    """The value of a JSON string, and a map from positions in it to positions in the bytes."""
    raw = decode(body)
    byte_at = byte_positions(raw, base)
    if "\\" not in raw:
        return raw, byte_at
    try:
        text = _LENIENT.decode(f'"{raw}"')
    except ValueError:
        text = _ESCAPE.sub(lambda escape: json.loads(f'"{escape[0]}"'), raw)
    escapes = _ESCAPE.finditer(raw)
    after_escapes: list[int] = []
    lost = [0]

    def position_at(position: int) -> int:
        if not after_escapes or after_escapes[-1] <= position:
            for escape in escapes:
                start, end = escape.span()
                lost.append(lost[-1] + end - start - 1)
                after_escapes.append(end - lost[-1])
                if after_escapes[-1] > position:
                    break
        return byte_at(position + lost[bisect_right(after_escapes, position)])

    return text, position_at


def members(data: Data, *path: str) -> Iterator[tuple[str, Portion]]:
    """The objects directly inside the object or array at `path`, each with its key if any."""
    keys: list[str] = []
    key_start = start = 0
    for token in TOKEN.finditer(data):
        if token.lastindex == 2 and keys:
            keys[-1], key_start = unescape(token[1], 0)[0], token.start()
        elif token[0] in (b"{", b"["):
            if len(keys) == len(path) + 1:
                start = key_start if keys[-1] else token.start()
            keys.append("")
        elif token.lastindex is None and keys:
            keys.pop()
            if len(keys) == len(path) + 1 and tuple(keys[:-1]) == path:
                yield keys[-1], Portion(start, token.end(), member=True)


def spans_to_remove(data: bytes, taken: Sequence[Portion]) -> Iterator[list[tuple[int, int]]]:
    """A member of JSON takes the comma after it. The last takes the one before those that go."""
    run_start = previous_end = -1
    for portion in taken:
        start, end = portion.start, portion.end
        run_start = run_start if start == previous_end else start
        comma = _COMMA_AFTER.match(data, end) if portion.member else None
        previous_end = comma.end() if comma else end
        spans = [(start, previous_end)]
        if portion.member and not comma:
            before = len(data[:run_start].rstrip())
            if data[before - 1 : before] == b",":
                spans.append((before - 1, run_start))
        yield spans


def _compose(outer: Callable[[int], int], inner: Callable[[int], int]) -> Callable[[int], int]:
    return lambda position: outer(inner(position))


def _is_json(text: str) -> bool:
    if text[:64].lstrip()[:1] not in ("{", "[", '"'):
        return False
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
