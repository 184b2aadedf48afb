"""Records in labelled lines and indentation: YAML, TOML, tickets, mail, cards, profile notes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memcat.passages.model import Span, Style
from memcat.passages.patterns import regex
from memcat.passages.shapes.brackets import LITERAL, NOTHING
from memcat.passages.shapes.labels import is_about_people
from memcat.passages.shapes.tree import (
    Node,
    after_line,
    group,
    lines_of,
    paragraphs_with,
    split_at_repeats,
    trimmed,
)
from memcat.subject import Match

_LINE = regex(
    r"""(?P<indent>[ \t]*+)(?P<bullet>(?:[-*+•]|\d{1,3}[.)])(?:[ ]++|$))?
    (?:(?:\*\*|__|["'])?(?P<label>[\w@+][\w@+./#'’()-]*+(?:[ ]{1,2}[\w#(/][\w./#'’()-]*+){0,4})
       (?:(?:\*\*|__|["'])?[ ]*+(?:::?(?:\*\*|__)?(?:[ \t]++|$)|：)|[ ]*+(?P<equals>=)(?!=)[ ]*+)
      |(?P<card>(?:item\d\.)?[A-Z][A-Z-]*+)(?:;[^:\n]*+)?:(?!//))?""",
    re.VERBOSE,
)
_SECTION = regex(r"[ ]*\[\[?(?P<name>[\w\"' .@+:-]+)\]\]?[ ]*")
_HEADING = regex(r"(#{1,6}) ")
_FENCE = regex(r"[ ]*(?:```|~~~)")
_BORDER = regex(
    r"[ ]*(?:[-=*_─]{3,}.*|-\[ RECORD.*|(?:BEGIN|END):V[A-Z]+|</?[\w-]+>|==> .*"
    r"|From \S+ .*\d{4}|commit [0-9a-f]{7,}.*|diff --git .*)"
)
_QUOTED = regex(r""""((?:[^"\\]|\\.)*+)"|'((?:[^']|'')*+)'""")
_DATE = regex(r"\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?")
_BLOCK_MARK = regex(r"[|>][-+]?\d?|[&!][\w!-]+")
_SENTENCE_END = regex(r"\w{3}[.!?](?:\s|\Z)")
_MACHINE_SPEAKER = regex(r"(?i)assistant|ai|bot|claude")


@dataclass(slots=True)
class Run:
    """Labelled lines with no empty line between them."""

    record: Node
    is_bulleted: bool
    is_data: bool  # its labels are a program's keys, not a writer's words


@dataclass(slots=True)
class _Level:
    indent: int  # what is indented further belongs to it
    node: Node


class _Reader:
    def __init__(self, string: str, style: Style) -> None:
        self.string, self.style = string, style
        self.runs: list[Run] = []
        self._top: list[Node] = []
        self._levels: list[_Level] = []
        self._section: Node | None = None
        self._is_bulleted = self._has_equals = False

    def read(self) -> list[Run]:
        string, lines = self.string, list(lines_of(self.string))
        after_blank = False
        for index, (start, end) in enumerate(lines):
            line = _LINE.match(string, start, end)
            if line is None or line.end("indent") == end:
                after_blank = True
                continue
            indent = len(line["indent"])
            is_indented = bool(self._levels) and indent > max(self._levels[0].indent, 0)
            if after_blank and not is_indented and not self._goes_on_after_blank(line):
                self._end_run()
            if after_blank and is_indented and (self._is_text_under() or self._is_aligned(line)):
                self._end_run()
            after_blank = False
            if not is_indented and (section := _SECTION.fullmatch(string, start, end)):
                self._open_section(section)
            elif not is_indented and _BORDER.fullmatch(string, start, end):
                self._end_run()
            elif not (string.startswith("#", line.end("indent")) and self._is_keyed()):
                following = lines[index + 1] if index + 1 < len(lines) else (end, end)
                self._add(line, end, following)
        self._end_run()
        return self.runs

    def _is_keyed(self) -> bool:
        return bool(self._top) and self.style != "note" and not self._top[0].label[:1].isupper()

    def _goes_on_after_blank(self, line: re.Match[str]) -> bool:
        return self._section is not None and line["equals"] is not None

    def _is_text_under(self) -> bool:
        """As a commit's message is: indented, but no part of the value above it."""
        last = self._levels[-1].node
        return len(self._levels) == 1 and last.kind == "value" and last.label[:1].isupper()

    def _open_section(self, section: re.Match[str]) -> None:
        name, outer = section["name"], self._section
        node = Node("object", section.span(), name, section.span("name"))
        if outer and name.startswith(outer.label + "."):
            node.label = name.removeprefix(outer.label + ".")
            self._levels = [_Level(-1, outer), _Level(-1, node)]
            outer.add(node)
            return
        self._end_run()
        self._section, self._levels = node, [_Level(-1, node)]

    def _add(self, line: re.Match[str], end: int, following: Span) -> None:
        string, indent = self.string, len(line["indent"])
        lines = (line.start(), after_line(string, end))
        label_group = "label" if line["label"] else "card" if line["card"] else None
        if self._is_aligned(line):
            indent = self._levels[-1].indent
        if line["equals"] and " " in line["label"] and string[line.end("label")] == "=":
            self._end_run()  # a log line with a pair in it
            return
        # YAML may put a list's dashes right under its key.
        while self._levels and self._levels[-1].indent >= indent:
            level = self._levels[-1]
            if line["bullet"] and level.indent == indent and self._takes_items(level.node):
                break
            self._levels.pop()
        holder = self._levels[-1].node if self._levels else None
        if holder and holder.kind == "value" and self._continues(holder, line):
            self._extend(holder, line.end("indent"), end, lines[1])
            return
        if label_group is None and (holder is None or (holder is self._section and indent == 0)):
            self._end_run()
            if line["bullet"] and self._is_indented_label(following, indent):
                self._place(None, self._heading_item(line, end, lines), indent)
            return
        if line["bullet"] and label_group and self._is_item(line, following):
            item = Node("object", (line.end("bullet"), end), lines=lines)
            self._place(holder, item, indent)
            holder, indent, lines = item, line.end("bullet") - line.start(), lines
        elif line["bullet"] and holder is None:
            self._is_bulleted = True
        node = self._value(line.end(), end)
        node.lines = lines
        if label_group:
            node.label, node.label_span = line[label_group], line.span(label_group)
            self._has_equals |= line["equals"] is not None
        self._place(holder, node, indent)

    def _is_aligned(self, line: re.Match[str]) -> bool:
        """Database clients line labels up at their right end, so the indentation means nothing."""
        if not (line["label"] and self._levels) or line["bullet"]:
            return False
        above = self._levels[-1].node
        if not (above.label_span and above.lines) or above.form == "syntax":
            return False
        has_value = above.kind == "value" and above.span[0] < above.span[1]
        return (
            has_value and above.label_span[1] - above.lines[0] == line.end("label") - line.start()
        )

    def _heading_item(self, line: re.Match[str], end: int, lines: Span) -> Node:
        """A bullet with labelled lines under it."""
        item = Node("row", (line.end(), end), lines=lines)
        item.add(Node("value", trimmed(self.string, line.end(), end), is_prose=True))
        return item

    def _is_indented_label(self, line: Span, indent: int) -> bool:
        found = _LINE.match(self.string, *line)
        return bool(found and found["label"] and len(found["indent"]) > indent)

    def _takes_items(self, node: Node) -> bool:
        is_empty = node.kind == "value" and node.span[0] == node.span[1]
        return bool(node.label) and (is_empty or node.kind == "list")

    def _is_item(self, line: re.Match[str], following: Span) -> bool:
        """Whether the dash opens a record of a list, and not one field of a bulleted record."""
        found = _LINE.match(self.string, *following)
        column = line.end("bullet") - line.start()
        if found and found["label"] and not found["bullet"] and len(found["indent"]) == column:
            return True
        is_nested = bool(self._levels) and self._levels[-1].node.label[:1].islower()
        return is_nested and line["label"][:1].islower() if line["label"] else False

    def _continues(self, value: Node, line: re.Match[str]) -> bool:
        """Whether an indented line is more of the value above it: a folded header, a long text."""
        if value.form == "syntax" or value.span[0] == value.span[1]:
            is_block = self.string[value.span[0] : value.span[0] + 1] in ("|", ">")
            return is_block or not (line["label"] or line["bullet"])
        is_long = (
            value.lines is not None
            and self.string.count("\n", value.lines[0], min(value.span[1], value.lines[0] + 500))
            > 0
        )
        return is_long or value.is_prose or not (line["label"] and line["bullet"])

    def _extend(self, value: Node, start: int, end: int, after: int) -> None:
        is_first = value.form == "syntax" or value.span[0] == value.span[1]
        value.span = (start if is_first else value.span[0], end)
        value.form = "bare"
        value.is_prose = self.style != "code"
        if value.lines:
            value.lines = (value.lines[0], after)

    def _place(self, holder: Node | None, node: Node, indent: int) -> None:
        if holder is None:
            self._top.append(node)
        else:
            if holder.kind == "value":
                self._open_up(holder, node)
            holder.add(node)
        self._levels.append(_Level(indent, node))

    def _open_up(self, holder: Node, first: Node) -> None:
        """A value turns out to have fields under it."""
        if holder.form != "syntax" and holder.span[0] < holder.span[1]:
            own = Node("value", holder.span, "value" if holder.label else "", form=holder.form)
            own.is_prose = holder.is_prose or not holder.label
            holder.add(own)
        holder.is_prose = False
        holder.kind = "object" if first.label else "list"
        if first.label and not holder.label:
            holder.kind = "row"

    def _value(self, start: int, end: int) -> Node:
        string = self.string
        span = trimmed(string, start, end)
        quoted = _QUOTED.match(string, *span)
        if quoted and string[quoted.end() : span[1]].lstrip()[:1] in ("", "#", ",", ";"):
            if quoted[1] is None:
                return Node("value", quoted.span(2), form="doubled")
            return Node("value", quoted.span(1), form="quoted")
        if _BLOCK_MARK.fullmatch(string, *span) or NOTHING.fullmatch(string, *span):
            return Node("value", span, form="syntax")
        if self.style == "code" and (
            LITERAL.fullmatch(string, *span) or _DATE.fullmatch(string, *span)
        ):
            return Node("value", span, form="literal")
        is_prose = self.style != "code" and _SENTENCE_END.search(string, *span) is not None
        return Node("value", span, is_prose=is_prose)

    def _end_run(self) -> None:
        if self._section and self._section.children:
            self.runs.append(Run(_finished(self._section), False, True))
        for item in self._top:
            _finished(item)
            if not item.label:
                self.runs.append(Run(item, True, True))
        fields = [node for node in self._top if node.label]
        if not any(_MACHINE_SPEAKER.fullmatch(node.label) for node in fields):
            for each in split_at_repeats(fields):
                self._keep(group("object", each))
        self._top, self._levels, self._section = [], [], None
        self._is_bulleted = self._has_equals = False

    def _keep(self, record: Node) -> None:
        fields = record.children
        has_fields = any(
            child.label for node in fields for child in node.walk() if child is not node
        )
        is_keyed = all(node.label[0].islower() and " " not in node.label for node in fields)
        is_data = is_keyed and (len(fields) > 1 or has_fields)
        if self.style == "code" or (self._has_equals and '"' in self.string[slice(*record.span)]):
            record.kind = "settings"
        if is_data or has_fields or any(is_about_people(node.label) for node in fields):
            self.runs.append(Run(record, self._is_bulleted, is_keyed))


def _finished(root: Node) -> Node:
    """Stretches each node over what came under it, and parts records that share a holder."""
    for node in reversed(list(root.walk())):
        if not node.children:
            continue
        last = node.children[-1]
        node.span = (node.span[0], max(node.span[1], last.span[1]))
        if node.lines and last.lines:
            node.lines = (node.lines[0], last.lines[1])
        if node.kind == "object" and len(parts := split_at_repeats(node.children)) > 1:
            node.kind, node.children = "list", []
            for part in parts:
                node.add(group("object", part))
    return root


def records(string: str, style: Style, matches: Sequence[Match]) -> Iterator[Node]:
    if not any(_may_be_in_a_run(string, span) for span in paragraphs_with(string, matches)):
        return
    runs = _Reader(string, style).read()
    if style != "code":
        _attach_text_under(string, runs, style)
    yield from (run.record for run in runs)


def _may_be_in_a_run(string: str, paragraph: Span) -> bool:
    """Not if it has only running text from the left margin on, before which every run ends."""
    for start, end in lines_of(string, *paragraph):
        line = _LINE.match(string, start, end)
        if line is None or line.end() > start or string.startswith("[", start):
            return True
    return False


def _attach_text_under(string: str, runs: list[Run], style: Style) -> None:
    """A ticket, mail or profile reaches to the next one, or to the end of its section or fence."""
    opening = {run.record.lines[0]: run for run in runs if run.record.lines}
    current: Run | None = None
    level = skip_to = 0  # the level of the heading above the current run
    latest_level, is_first_in_section = 0, True
    for start, end in lines_of(string):
        if start < skip_to:
            continue
        run = opening.get(start)
        if run and run.record.lines and (current is None or _is_another(run, current)):
            skip_to, level = run.record.lines[1], latest_level
            current = run if _has_text_under(run, style, is_first_in_section) else None
            is_first_in_section = False
            continue
        span = trimmed(string, start, end)
        heading = _HEADING.match(string, start, end)
        if heading:
            latest_level, is_first_in_section = len(heading[1]), True
        elif span[0] < span[1]:
            is_first_in_section = False
        if current is None:
            continue
        ends_section = heading and (
            latest_level <= level or (not level and style == "note" and current.record.span[0] > 4)
        )
        if (
            ends_section
            or _FENCE.match(string, start, end)
            or _ends_text(string, start, end, current)
        ):
            current = None
        else:
            line = Node("value", span, lines=(start, after_line(string, end)), is_prose=True)
            current.record.under.append(line)


def _ends_text(string: str, start: int, end: int, run: Run) -> bool:
    if not _BORDER.fullmatch(string, start, end):
        return False
    # A rule right under the labelled lines only sets the text off, and MIME parts have theirs.
    is_rule = string[start:end].strip(" -=_*─") == ""
    has_parts = any(node.label.lower() == "content-type" for node in run.record.children[:100])
    return not (has_parts and string.startswith("--", start)) and not (
        is_rule and not run.record.under and not run.is_data
    )


def _is_another(run: Run, current: Run) -> bool:
    fields, own = run.record.children, current.record.children
    if fields[0].label == own[0].label:
        return True
    return any(
        node.role in ("name", "given", "surname", "about", "sender") for node in run.record.walk()
    )


def _has_text_under(run: Run, style: Style, is_first_in_section: bool) -> bool:
    record = run.record
    if record.kind != "object" or not record.children[0].label or record.label:
        return False
    has_name = any(node.role in ("name", "given", "surname") for node in record.children)
    if run.is_bulleted or (style == "note" and has_name):
        return has_name and is_first_in_section and not run.is_data
    return len(record.children) > 1 and not run.is_data
