"""A person's own note as conversations hold it, also in versions that are no longer on disk."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from memcat.agents.conventions import Conventions
from memcat.formats import segments
from memcat.formats.excerpts import Excerpt
from memcat.formats.jsontext import TOKEN
from memcat.formats.lines import object_cuts
from memcat.formats.segment import Segment
from memcat.passages.markdown import front_matter
from memcat.passages.model import ERASED, Edit
from memcat.passages.others import other_people
from memcat.passages.titles import subject_of
from memcat.records import Part, Prefilter
from memcat.subject import Matcher

T = TypeVar("T")

# A line's number or a patch's plus sign, then its text.
_LINE = re.compile(r"(?m)^( *\d+(?:\t|→)|\+(?! )|)([^\r\n]*)")
_FIELD = re.compile(r"[\w-]+:")
_LONGEST_HEADER = 40
# A closing tag, what a shell prints around a file, or an index's line.
_OTHER_TEXT = re.compile(r"</[\w-]+>|==> |EOF$|[-*] \[[^\]]*\]\([^)]*\.md\)")


class Copy(NamedTuple):
    person: int
    passage: Excerpt
    text: str  # as it stood in the note


class _Line(NamedTuple):
    prefix: str
    text: str
    start: int
    end: int


def quoted_notes(segment: Segment, matcher: Matcher, conventions: Conventions) -> Iterator[Copy]:
    """Told by their front matter. A tool may print several files in a row, so a line that names
    only someone else stays."""
    if segment.style != "prose" or "---" not in segment.text:
        return
    lines = [_Line(found[1], found[2], *found.span(2)) for found in _LINE.finditer(segment.text)]
    for first in range(len(lines)):
        if not (body := _after_header(lines, first)):
            continue
        header = front_matter("\n".join(line.text for line in lines[first:body]))
        titles = (header.get("name", ""), header.get("title", ""))
        subjects = (subject_of(title, matcher.find(title)) for title in titles)
        person = next((each[0] for each in subjects if each and each[1] == "is"), None)
        if person is None:
            continue
        own = lines[first : _end_of_note(lines, first, body, conventions.separators)]
        edits: list[Edit] = []
        is_run, text = False, ""
        for line in own:
            if other_people(line.text) and not matcher.find(line.text):
                is_run = False
            elif line.text.strip():
                text += f"{line.text}\n"
                edits.append(Edit(edits.pop().start if is_run else line.start, line.end, ERASED))
                is_run = True
        passage = Excerpt(segment, (own[0].start, own[-1].end), edits)
        yield Copy(person, passage, text)


def is_file_argument(segment: Segment, conventions: Conventions) -> bool:
    return segment.path.endswith(conventions.file_arguments)


def owner_by_name(path: str, matcher: Matcher, conventions: Conventions) -> int | None:
    """The person whom a note in a memory folder is named for."""
    *folders, name = re.split(r"[/\\]", path)
    if not name.endswith(".md") or set(folders[1:]).isdisjoint(conventions.memory_folders):
        return None
    title = name.removesuffix(".md")
    subject = subject_of(title, matcher.find(title))
    return subject[0] if subject and subject[1] == "is" else None


def tool_texts(
    part: Part, calls: Mapping[int, T], triggers: Prefilter, conventions: Conventions
) -> Iterator[tuple[T, Excerpt]]:
    """What tools wrote to a file or read from it. `calls` goes by the byte at which its path is."""
    if not isinstance(part.content, Path):
        return
    arguments = "|".join(map(re.escape, conventions.file_arguments))
    names_a_note = rf'"(?:{arguments})": ?"[^"]*\.md"'.encode()
    diffs = conventions.diff_arguments
    texts = (*conventions.old_text_arguments, *conventions.new_text_arguments, *diffs)
    text_keys = {name.encode() for name in texts}
    for _, start, end, data in object_cuts(part.content, names_a_note, bytes):
        call = next((call for byte, call in calls.items() if start <= byte < end), None)
        if call is None:
            continue
        offsets, key = [], b""
        for token in TOKEN.finditer(data):
            if token.lastindex == 2:
                key = token[1]
            elif token.lastindex and key in text_keys:
                offsets.append(start + token.start(1))
        if not offsets:
            continue
        for segment in segments(replace(part, offsets=offsets), triggers):
            span = (int(segment.path.endswith(diffs)), len(segment.text))  # after a diff's sign
            if any(map(str.isalnum, segment.text.replace(ERASED, ""))):
                yield call, Excerpt(segment, span, [(*span, ERASED)])


def _after_header(lines: list[_Line], first: int) -> int:
    """The line after the front matter that opens at `first`, or 0."""
    following = lines[first + 1 : first + _LONGEST_HEADER] if lines[first].text == "---" else []
    if not (following and _FIELD.match(following[0].text)):
        return 0
    return next((first + 2 + n for n, line in enumerate(following) if line.text == "---"), 0)


def _end_of_note(lines: list[_Line], first: int, body: int, separators: tuple[str, ...]) -> int:
    is_marked = bool(lines[first].prefix)
    opening = lines[first - 1].text if first else ""
    written = [number for number in range(body, len(lines)) if lines[number].text.strip()]
    keys = {line.text.partition(":")[0] for line in lines[first + 1 : body - 1]}
    if written and lines[written[0]].text.partition(":")[0] in keys:
        return body - 1  # no note, but one of several YAML documents
    for number in written:
        text = lines[number].text
        if (
            (is_marked and not lines[number].prefix)
            or _after_header(lines, number)
            or _OTHER_TEXT.match(text)
            or text.startswith(separators)
            or (text == "```" and opening.startswith("```"))
            or (text.startswith("# ") and number != written[0])
        ):
            return number
    if is_marked or not first or not written:
        return len(lines)
    # Amid other text and with no end in sight, only its first paragraph is surely the note's.
    blanks = (n for n in range(written[0], len(lines)) if not lines[n].text.strip())
    return next(blanks, len(lines))
