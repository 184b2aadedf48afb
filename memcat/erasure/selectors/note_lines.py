"""Lines of an erased note, where they recur without the name: in the conversations that wrote or
loaded it, in its index, and as links to it."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import PurePath
from typing import Literal, NamedTuple
from urllib.parse import quote

from memcat.formats.excerpts import Excerpt
from memcat.formats.segment import Segment
from memcat.passages.markdown import body_start, front_matter
from memcat.passages.model import ERASED
from memcat.passages.others import other_people
from memcat.passages.sentences import LINE_PREFIX, Span, after_prefix, line_around
from memcat.subject.prefilter.triggers import Triggers

Reach = Literal[
    "anywhere",  # it can only mean this note
    "near",  # an index line that another index has too: only in and around the note's folder
    "conversation",  # in a conversation that also has a hit
    "beside",  # short or ordinary: only as a whole line, next to one that goes
    "folder",  # a link, in the notes beside and above the one it points to
    "file",  # the note's own file name, which shows the conversations that wrote or read it
]
_SHORTEST, _DISTINCT_LETTERS, _DISTINCT_WORDS, _LONGEST = 3, 16, 3, 2000
_FEW = 24
_SETTING = re.compile(r"\w+: \S+$")


class NoteLine(NamedTuple):
    text: str
    reach: Reach
    person: int
    note: str  # its path


def statements_of(text: str) -> Iterator[str]:
    """What each line says, without its bullet; of front matter, only the description."""
    if description := front_matter(text).get("description"):
        yield description
    for line in text[body_start(text) :].split("\n"):
        prefix = LINE_PREFIX.match(line)
        content = line[prefix.end() if prefix else 0 :].strip()
        if sum(map(str.isalnum, content)) >= _SHORTEST:
            yield content


def note_lines_of(lines: Iterable[str], reach: Reach, person: int, note: str) -> Iterator[NoteLine]:
    for line in lines:
        words = re.findall(r"\w+", line)
        letters = sum(map(len, words))
        is_distinct = letters >= _DISTINCT_LETTERS and len(words) >= _DISTINCT_WORDS
        is_distinct = is_distinct or (letters >= 8 and not re.search("[A-Za-z]", line))
        is_theirs_alone = reach == "anywhere" or not other_people(line)
        yield NoteLine(line, reach if is_distinct and is_theirs_alone else "beside", person, note)


def is_setting(line: str) -> bool:
    """Such as `type: user` or `cwd: /work`, which say nothing of their own."""
    return bool(_SETTING.match(line))


def references_to(
    note: str, name: str, other: str, text: str, person: int, *, is_index: bool
) -> Iterator[NoteLine]:
    """A note's index lines and links, in the text of another beside or above it."""
    path = PurePath(note)
    relative = path.relative_to(PurePath(other).parent).as_posix()
    as_url = quote(relative, errors="surrogateescape")
    target = rf"(?:\./)?(?:{re.escape(relative)}|{re.escape(as_url)})"
    link = re.compile(rf"\[[^\]\n]*\]\(<?{target}>?(?:#[^)\n]*)?\)")
    mention = re.compile(rf"(?<![\w./-]){target}(?![\w-])")
    for line in statements_of(text):
        opening = line.lstrip("*`")
        is_entry = link.match(opening) or (
            is_index and (mention.match(opening) or (link.search(line) and not other_people(line)))
        )
        if is_entry and line.count("](") <= bool(link.search(line)):
            is_bare = mention.fullmatch(line.strip("*`"))
            yield NoteLine(line, "folder" if is_bare else "anywhere", person, note)
        else:
            yield from (NoteLine(found, "folder", person, note) for found in link.findall(line))
    for title in filter(None, {name, path.stem, path.name}):
        links = re.findall(rf"\[\[{re.escape(title)}(?:[|#][^\]\n]*)?\]\]", text)
        yield from (NoteLine(found, "folder", person, note) for found in links)


def kept_near(references: list[NoteLine], texts: Mapping[str, str]) -> Iterator[NoteLine]:
    """Another project can have the same index line, for a note on someone else."""
    for note_line in references:
        places = (path for path, text in texts.items() if note_line.text in text)
        is_shared = note_line.reach == "anywhere" and not all(
            is_in_reach(path, note_line.note) for path in places
        )
        yield note_line._replace(reach="near") if is_shared else note_line


def weakened(
    copied_lines: list[NoteLine], texts: Iterable[str], *, from_notes: bool = True
) -> list[NoteLine]:
    """A line that also stays in some note is not evidence of the one that goes. Without
    `from_notes`, none of the texts is one that the phrases came from."""
    going = Counter(note_line.text for note_line in copied_lines)
    found = Counter(line for text in texts for line in statements_of(text) if line in going)
    return [
        note_line._replace(reach="beside")
        if note_line.reach != "folder"
        and found[note_line.text] > going[note_line.text] * from_notes
        else note_line
        for note_line in copied_lines
    ]


class NoteLines:
    def __init__(self, copied_lines: Collection[NoteLine]) -> None:
        self._distinct: dict[str, list[NoteLine]] = {}
        self._beside: dict[str, NoteLine] = {}
        self._files: dict[str, NoteLine] = {}  # by the end of the path, which outlasts a move
        for note_line in copied_lines:
            if note_line.reach == "file":
                self._files["/".join(PurePath(note_line.note).parts[-3:])] = note_line
            elif note_line.reach == "beside":
                self._beside.setdefault(note_line.text, note_line)
            else:
                # Text that an agent quoted inside code is still escaped.
                forms = (json.dumps(note_line.text, ensure_ascii=a)[1:-1] for a in (False, True))
                for form in {note_line.text, *forms}:
                    self._distinct.setdefault(form, []).append(note_line)
        texts = {note_line.text for note_line in copied_lines}
        self.literals = sorted(text[:_LONGEST] for text in texts)
        self._gate = Triggers([], self.literals) if len(texts) > _FEW else None

    def find(
        self, segment: Segment, going: list[Span], path: str
    ) -> list[tuple[NoteLine, Excerpt]]:
        """`going` holds what is erased from the segment anyway."""
        text = segment.text
        if not self.literals or segment.style not in ("note", "prose"):
            return []
        if self._gate and not self._gate.fires(text.encode("utf-8", "replace")):
            return []
        found: list[tuple[NoteLine, Span]] = []
        for form, copied_lines in self._distinct.items():
            meant = (each for each in copied_lines if _reaches(each, segment, path))
            if form in text and (note_line := next(meant, None)):
                found += [(note_line, span) for span in _places(text, form)]
        if self._beside:
            found += self._lines_beside(segment, [*going, *(span for _, span in found)])
        return [
            (note_line, _passage(segment, span))
            for note_line, span in sorted(found, key=lambda each: each[1])
            if not any(start <= span[0] and span[1] <= end for start, end in going)
        ]

    def file_in(self, segment: Segment) -> NoteLine | None:
        """The erased note whose path the segment holds."""
        for ending, note_line in self._files.items():
            if note_line.text in segment.text and ending in segment.text.replace("\\", "/"):
                return note_line
        return None

    def lone_line(self, segment: Segment) -> tuple[NoteLine, Excerpt] | None:
        """A segment that is one short line of the note, as in a diff kept as a list of lines."""
        text = segment.text
        if not self._beside or len(text) > _LONGEST or segment.style != "prose":
            return None
        start = after_prefix(text, 0, len(text))
        note_line = self._beside.get(text[start:].strip()) if start else None
        return (note_line, _passage(segment, (start, len(text)))) if note_line else None

    def _lines_beside(self, segment: Segment, going: list[Span]) -> list[tuple[NoteLine, Span]]:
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
        return [(note_line, span) for span, note_line in found.items()]


def _reaches(note_line: NoteLine, segment: Segment, path: str) -> bool:
    if note_line.reach == "folder" and segment.style != "note":
        return False
    return note_line.reach not in ("folder", "near") or is_in_reach(path, note_line.note)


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


def _passage(segment: Segment, span: Span) -> Excerpt:
    text = segment.text
    start, end = line_around(text, *span)
    is_line = after_prefix(text, start, end) == span[0] and not text[span[1] : end].strip()
    if segment.style == "note" and is_line:
        start += text.startswith("\ufeff", start)
        return Excerpt(segment, span, [(start, text.find("\n", end) + 1 or len(text), "")])
    return Excerpt(segment, span, [(*span, ERASED)])


def is_in_reach(path: str, note: str) -> bool:
    """Whether a link in one file can be the way to the note: it lies beside it, or above."""
    return PurePath(path).parent in PurePath(note).parents[:3]
