"""Where a sentence or a path begins and ends in running text."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memcat.passages.abbreviations import ends_sentence
from memcat.passages.patterns import regex

Span = tuple[int, int]

# What a tool, a diff or a list puts before a line's own text.
LINE_PREFIX = regex(
    r"\ufeff?[ \t]*(?:\d+(?:\t|→|\| ?|: ))?[ \t]*(?:[-+](?![\d\s]))?"
    r"(?:(?:[-*+•>]|#{1,6}|//|\d{1,3}[.)])[ \t\xa0]+)*(?:\[[ xX]\] )?"
)
_BORDER = regex(
    r"""(?=[.!?…。！？｡\r\n\u2028\u2029\\<"\x00])(?:      # most characters fail here, at once
    (?P<stop>(?<![.!?…])[.!?…]++["'”’»“)*_]*+(?=\s|$|\\n)|[。！？｡]++[」』）”]*+)
    |(?P<newline>\r?\n|\r|\u2028|\u2029)
    |(?<!\\)\\++[rn]                                   # a newline that is still escaped
    |</?[A-Za-z][\w:-]*+(?:\s[^<>\n]{0,200})?/?>  # a tag
    |(?<!\\)\\*+"\s*+:\s*+\\*+"|(?<!\\)\\*+"(?=[}\]])     # the edges of a JSON string
    |(?<!\\)\\*+",\s*+\\*+"(?=[\w-]+\\*+"\s*:)
    |(?<=[{\[])\\*+"
    |\x00)""",
    re.VERBOSE,
)
_NOT_BLANK = regex(r"\S")
_LABELLED = regex(r"[\w-]+ ?[:=]")
_TOKEN_BEFORE = regex(r"[^\s\"'`<>()\[\],;|=]*")  # it reads backwards
_TOKEN_AFTER = regex(r"[^\s\"'`<>()\[\],;|]*")
_REACH = 2000  # characters; past it, text with no punctuation is not one sentence any more
_WRAP_WIDTH = 45


def line_around(text: str, start: int, end: int) -> Span:
    """Without its line ending."""
    high = text.find("\n", end)
    high = len(text) if high < 0 else high
    return text.rfind("\n", 0, start) + 1, max(end, high - (text[high - 1 : high] == "\r"))


def after_prefix(text: str, line_start: int, limit: int) -> int:
    prefix = LINE_PREFIX.match(text, line_start, limit)
    return prefix.end() if prefix else line_start


def sentence_around(
    text: str, start: int, end: int, within: Span | None = None, *, is_paragraph: bool = False
) -> Span:
    """With `is_paragraph`, `within` is one of Markdown, whose lines may break anywhere."""
    floor, ceiling = within or (0, len(text))
    low, high = max(floor, start - _REACH), min(ceiling, end + _REACH)
    near = text.rfind("\n", low, start)
    if near >= 0 and not _is_wrap(text, near, is_paragraph):
        low = near + 1
    elif low > floor:
        low = text.find(" ", low, start) + 1 or start
    for border in reversed(list(_BORDER.finditer(text, low, start + 1))):
        if border.end() <= start and _parts(text, border, is_paragraph):
            low = border.end()
            break
    if low == 0 or text[low - 1] == "\n":
        low = after_prefix(text, low, start)
    while low < start and text[low].isspace():
        low += 1
    borders = _BORDER.finditer(text, end, high + 1)
    if closing := next((each for each in borders if _parts(text, each, is_paragraph)), None):
        high = min(high, closing.end() if closing["stop"] else closing.start())
    elif high < ceiling:
        high = max(end, text.rfind(" ", end, high))
    while high > end and text[high - 1].isspace():
        high -= 1
    return low, high


def sentences_in(text: str, span: Span, *, is_paragraph: bool = False) -> Iterator[Span]:
    """Without the line prefixes, tags and blanks between them."""
    position, ceiling = span
    while position < ceiling:
        if position == 0 or text[position - 1] == "\n":
            position = after_prefix(text, position, ceiling)
        if position == ceiling or text[position].isspace():
            position += 1
        elif border := _BORDER.match(text, position, ceiling):
            position = border.end()
        else:
            rest = (position, min(ceiling, position + _REACH))
            end = sentence_around(text, position, position + 1, rest, is_paragraph=is_paragraph)[1]
            yield position, end
            position = end


def sentence_starts(text: str, span: Span) -> Iterator[int]:
    """Where each sentence after the first begins, by punctuation alone.

    Cutting there loses nothing: tags, line breaks and prefixes stay in their sentences.
    """
    start, end = span
    for border in _BORDER.finditer(text, after_prefix(text, start, end), end):
        if border["stop"] and ends_sentence(text, *border.span()):
            following = _NOT_BLANK.search(text, border.end(), end)
            if following:
                yield following.start()


def _parts(text: str, border: re.Match[str], is_paragraph: bool) -> bool:
    if border["newline"]:
        return not _is_wrap(text, border.end() - 1, is_paragraph)
    return not border["stop"] or ends_sentence(text, *border.span())


def is_in_path(text: str, start: int, end: int) -> bool:
    """Whether a span is a piece of a path, a file name or a slug."""
    opening = _TOKEN_BEFORE.match(text[max(0, start - 300) : start][::-1])
    closing = _TOKEN_AFTER.match(text, end, end + 300)
    before = re.split(r"\\+[nrt](?=$|[-*])", opening[0][::-1])[-1] if opening else ""
    after = re.split(r"\\+[nrt\"]", closing[0])[0].rstrip(".:!?*_") if closing else ""
    if " " in text[start:end]:
        # A folder or file with a blank in its name; but not "Ann Lee/Bo Chen".
        is_rooted = before.startswith(("/", "~", ".")) or len(re.findall(r"[/\\]", before)) > 1
        return is_rooted or bool(re.fullmatch(r"[\w-]*\.[a-z]{2,4}", after))
    if after.startswith(("@", "%40")):
        return "/" in before
    return bool(re.search(r"/|\w\\|\w[-_.]\Z", before) or re.match(r"[-_./\\]+\w", after))


def _is_wrap(text: str, newline: int, is_paragraph: bool) -> bool:
    """Whether a line break falls inside a sentence, as in hard-wrapped prose."""
    before = text[max(0, newline - 200) : newline].rpartition("\n")[2].rstrip()
    after = text[newline + 1 : newline + 400].lstrip(" ")
    if is_paragraph and before and after[:1].islower() and not _LABELLED.match(after):
        return True
    if not _WRAP_WIDTH <= len(before) < 200 or not (before[-1].isalpha() or before[-1] == ","):
        return False
    letters = sum(character.isalpha() or character == " " for character in before)
    if letters < 0.85 * len(before) or not after[:1].isalpha():
        return False
    ends_open = re.search(
        r"(?:,|\b(?:a|an|the|and|or|to|of|for|with|by|from|that|is|ask))\Z", before
    )
    if not (after[0].islower() or ends_open):
        return False
    return bool(re.match(r"(?:[^\n]{40,}\n){0,3}[^\n]*?[.!?](?:\s|\Z)", after))
