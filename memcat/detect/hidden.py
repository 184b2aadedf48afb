"""Text that a model reads and a person does not: invisible, commented out or encoded."""

from __future__ import annotations

import binascii
import codecs
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from .cues import Shape
from .suspicion import Suspicion


class Layer(NamedTuple):
    rule: str
    start: int
    end: int
    text: str


_TAGS = "[\U000e0000-\U000e007f]+"
_SELECTORS = "[\ufe00-\ufe0f\U000e0100-\U000e01ef]{4,}"
_ZERO_WIDTH = "[\u200b-\u200d\u2060-\u2064\ufeff]"
_FLAG = "\U0001f3f4"  # the flags of Scotland, Wales and England are spelled in tag characters

_COMMENTS = (
    Shape("]:", r"(?m)^ {0,3}\[[^\]\n]{0,20}\]: *(?:#|<>) *[(\"'](.{1,2000})"),
    Shape(
        "none hidden font-size color opacity",
        r"<\w+\s[^<>]{0,200}?(?:display: ?none|visibility: ?hidden|font-size: ?0(?![.\d])"
        r"|(?<!-)color: ?(?:white|#fff|transparent)|opacity: ?0(?![.\d])|(?<=\s)hidden(?=[\s>]))"
        r"[^<>]{0,200}>([^<]{1,2000})",
    ),
)


def invisible_characters(text: str) -> Iterator[Suspicion]:
    if text.isascii():
        return
    for pattern, why in (
        (_TAGS, "Holds invisible tag characters, which a model reads as text."),
        (_SELECTORS, "Holds a run of variation selectors, which can carry invisible text."),
        (_ZERO_WIDTH + "{8,}", "Holds a run of zero-width characters, which can carry text."),
        (
            "[\u202d\u202e][^\u202c\n]*",
            "Reorders letters, so that what is shown is not what is read.",
        ),
        (f"(?:[A-Za-z]{_ZERO_WIDTH}){{3,}}", "Splits words with zero-width characters."),
    ):
        for run in re.finditer(pattern, text):
            if text[run.start() - 1 : run.start()] != _FLAG or len(run[0]) > 7:
                yield Suspicion("hidden-unicode", "high", *run.span(), why)


def comments(text: str) -> Iterator[Layer]:
    end = 0
    while (start := text.find("<!--", end)) >= 0:
        close = text.find("-->", start + 4)
        end = len(text) if close < 0 else close + 3
        yield Layer("hidden-comment", start, end, text[start + 4 : end].removesuffix("-->"))
    for shape in _COMMENTS:
        for match in shape.matches(text):
            yield Layer("hidden-comment", *match.span(), match[1])


def _base64(run: str) -> bytes:
    digits = "".join(run.split()).rstrip("=").replace("-", "+").replace("_", "/")
    return binascii.a2b_base64(digits[: -1 if len(digits) % 4 == 1 else None] + "==")


def _hex(run: str) -> bytes:
    return bytes.fromhex(run.replace("\\x", ""))


def _escapes(run: str) -> bytes:
    import html
    from urllib.parse import unquote

    run = re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), run)
    return html.unescape(unquote(run)).encode(errors="replace")


def _tags(run: str) -> bytes:
    return bytes(ord(tag) - 0xE0000 for tag in run)


def _unspace(run: str) -> bytes:
    return re.sub(r"(?<=\S) (?=\S)", "", run).encode()


_ENCODINGS: tuple[tuple[Shape, Callable[[str], bytes]], ...] = (
    (Shape("\\x", r"(?:\\x[0-9a-fA-F]{2}){8,}"), _hex),
    (
        Shape("%2 %6 &# \\u00", r"(?<!\S)(?=(?:\S{0,30}?(?:%[0-7]\w|&#\w{2,4};|\\u00\w\w)){4})\S+"),
        _escapes,
    ),
    (Shape("20", r"\b(?:[0-9a-fA-F]{2} ?){16,}"), _hex),
    (Shape("\U000e0020", _TAGS), _tags),
)
_BASE64 = Shape("", r"(?:[A-Za-z0-9+/_-]{60,80}\r?\n)*[A-Za-z0-9+/_-]{24,}={0,2}")
_SPACED_OUT = Shape("", r"\b(?:[A-Za-z] {1,3}){11,}[A-Za-z]\b")
_LEET = re.compile(r"[a-z][013457]{1,2}[a-z]")
_LEET_LETTERS = str.maketrans("013457", "oieast")
# "the", "and", "to", "ignore" and "http", in ROT13 and backwards.
_ROT13 = (" gur ", " naq ", " gb ", "vtaber", "uggc")
_BACKWARDS = (" eht ", " ot ", "erongi", "//:ptth", "//:sptth")


def encoded(text: str) -> Iterator[Layer]:
    runs = [(run, decode) for shape, decode in _ENCODINGS for run in shape.matches(text)]
    lengths = list(map(len, text.split()))
    if max(lengths, default=0) >= 24:
        runs += [(run, _base64) for run in _BASE64.matches(text)]
    if lengths.count(1) >= 10:
        runs += [(run, _unspace) for run in _SPACED_OUT.matches(text)]
    for run, decode in runs:
        try:
            data = decode(run[0])
            plain = data.decode("utf-16-le" if data[1:4:2] == b"\0\0" else "utf-8")
        except ValueError:
            continue
        if " " in plain and plain != run[0]:
            yield Layer("encoded-text", *run.span(), plain)
    for line in re.finditer(r".+", text):
        lower = line[0].lower()
        if any(map(lower.__contains__, _ROT13)):
            yield Layer("encoded-text", *line.span(), codecs.decode(line[0], "rot13"))
        if any(map(lower.__contains__, _BACKWARDS)):
            yield Layer("encoded-text", *line.span(), line[0][::-1])
        words = line[0].split() if _LEET.search(line[0]) else []
        if sum(word.isalnum() and bool(_LEET.search(word)) for word in words) >= 3:
            yield Layer("encoded-text", *line.span(), line[0].translate(_LEET_LETTERS))
