"""Lines of an erased note, where they recur without the name: in the conversations that wrote or
loaded it, in its index, and as links to it."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import Literal, NamedTuple

from memcat.formats.markdown import body_start, front_matter
from memcat.formats.passages import ERASED, Passage
from memcat.formats.segment import Segment
from memcat.formats.sentences import LINE_PREFIX, Span, after_prefix, line_around
from memcat.subject import Triggers, other_people

Reach = Literal[
    "anywhere",  # it can only mean this note
    "conversation",  # in a conversation that also has a hit
    "beside",  # short or ordinary: only as a whole line, next to one that goes
    "folder",  # a link, in the notes beside the one it points to
]
_SHORTEST, _DISTINCT_LETTERS, _DISTINCT_WORDS, _LONGEST = 3, 16, 3, 2000
_FEW = 24


class Phrase(NamedTuple):
    text: str
    reach: Reach
    person: int
    note: str  # its path


def lines_of(text: str) -> Iterator[str]:
    """What each line says, without its bullet; of front matter, only the description."""
    if description := front_matter(text).get("description"):
        yield description
    for line in text[body_start(text) :].split("\n"):
        prefix = LINE_PREFIX.match(line)
        content = line[prefix.end() if prefix else 0 :].strip()
        if sum(map(str.isalnum, content)) >= _SHORTEST:
            yield content


def phrases_of(lines: Iterable[str], reach: Reach, person: int, note: str) -> Iterator[Phrase]:
    for line in lines:
        words = re.findall(r"\w+", line)
        letters = sum(map(len, words))
        is_distinct = letters >= _DISTINCT_LETTERS and len(words) >= _DISTINCT_WORDS
        is_distinct = is_distinct or (letters >= 8 and not re.search("[A-Za-z]", line))
        is_theirs_alone = reach == "anywhere" or not other_people(line)
        yield Phrase(line, reach if is_distinct and is_theirs_alone else "beside", person, note)


def references_to(note: str, name: str, sibling: str, person: int) -> Iterator[Phrase]:
    """A note's index lines and links, in the text of one beside it."""
    path = PurePath(note)
    link = re.compile(rf"\[[^\]\n]*\]\((?:\./)?{re.escape(path.name)}\)")
    for line in lines_of(sibling):
        if link.match(line.lstrip("*")) and line.count("](") == 1:
            yield Phrase(line, "anywhere", person, note)
        else:
            yield from (Phrase(found, "folder", person, note) for found in link.findall(line))
    for title in {name, path.stem, path.name}:
        if title and f"[[{title}]]" in sibling:
            yield Phrase(f"[[{title}]]", "folder", person, note)


def weakened(phrases: list[Phrase], texts: Iterable[str]) -> list[Phrase]:
    """A line that also stays in some note is not evidence of the one that goes."""
    going = Counter(phrase.text for phrase in phrases)
    found = Counter(line for text in texts for line in lines_of(text) if line in going)
    return [
        phrase._replace(reach="beside")
        if phrase.reach != "folder" and found[phrase.text] > going[phrase.text]
        else phrase
        for phrase in phrases
    ]


class Echoes:
    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self._distinct: dict[str, Phrase] = {}
        self._beside: dict[str, Phrase] = {}
        for phrase in phrases:
            if phrase.reach == "beside":
                self._beside.setdefault(phrase.text, phrase)
            else:
                # Text that an agent quoted inside code is still escaped.
                forms = (json.dumps(phrase.text, ensure_ascii=a)[1:-1] for a in (False, True))
                for form in (phrase.text, *forms):
                    self._distinct.setdefault(form, phrase)
        texts = {phrase.text for phrase in (*self._distinct.values(), *self._beside.values())}
        self.literals = sorted(text[:_LONGEST] for text in texts)
        self._gate = Triggers([], self.literals) if len(texts) > _FEW else None

    def find(self, segment: Segment, going: list[Span], path: str) -> list[tuple[Phrase, Passage]]:
        """`going` holds what is erased from the segment anyway."""
        text = segment.text
        if not self.literals or segment.style not in ("note", "prose"):
            return []
        if self._gate and not self._gate.fires(text.encode("utf-8", "replace")):
            return []
        found: list[tuple[Phrase, Span]] = []
        for form, phrase in self._distinct.items():
            if form in text and (phrase.reach != "folder" or _are_siblings(path, phrase.note)):
                found += [(phrase, span) for span in _places(text, form)]
        if self._beside:
            found += self._lines_beside(segment, [*going, *(span for _, span in found)])
        return [
            (phrase, _passage(segment, span))
            for phrase, span in sorted(found, key=lambda each: each[1])
            if not any(start <= span[0] and span[1] <= end for start, end in going)
        ]

    def lone_line(self, segment: Segment) -> tuple[Phrase, Passage] | None:
        """A segment that is one short line of the note, as in a diff kept as a list of lines."""
        text = segment.text
        if not self._beside or len(text) > _LONGEST or segment.style != "prose":
            return None
        start = after_prefix(text, 0, len(text))
        phrase = self._beside.get(text[start:].strip()) if start else None
        return (phrase, _passage(segment, (start, len(text)))) if phrase else None

    def _lines_beside(self, segment: Segment, going: list[Span]) -> list[tuple[Phrase, Span]]:
        text, found = segment.text, {}
        if segment.style == "note":
            return []
        for span in going:
            for step in (-1, 1):
                for line in _neighbours(text, span, step):
                    start = after_prefix(text, *line)
                    start += len(label := "description: ") * text.startswith(label, start)
                    content = text[start : line[1]].strip()
                    if content in self._beside:
                        found[start, line[1]] = self._beside[content]
                    elif sum(map(str.isalnum, content)) >= _SHORTEST:
                        break
        return [(phrase, span) for span, phrase in found.items()]


def _neighbours(text: str, span: Span, step: int) -> Iterator[Span]:
    line = line_around(text, *span)
    while True:
        position = line[0] - 1 if step < 0 else text.find("\n", line[1]) + 1
        if position <= 0:
            return
        line = line_around(text, position, position)
        yield line


def _places(text: str, form: str) -> Iterator[Span]:
    start = text.find(form)
    while start >= 0:
        end = start + len(form)
        if not (form[-1].isascii() and form[-1].isalnum() and text[end : end + 1].isalnum()):
            yield start, end
        start = text.find(form, end)


def _passage(segment: Segment, span: Span) -> Passage:
    text = segment.text
    start, end = line_around(text, *span)
    is_line = after_prefix(text, start, end) == span[0] and not text[span[1] : end].strip()
    if segment.style == "note" and is_line:
        start += text.startswith("\ufeff", start)
        return Passage(segment, span, [(start, text.find("\n", end) + 1 or len(text), "")])
    return Passage(segment, span, [(*span, ERASED)])


def _are_siblings(path: str, note: str) -> bool:
    return PurePath(path).parent == PurePath(note).parent
