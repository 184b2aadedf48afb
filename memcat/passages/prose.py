"""Decides what goes with an identifier: the rules of "What goes" in docs/erasing.md."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from memcat.passages import model, sentences
from memcat.passages.markdown import Block, Markdown
from memcat.passages.model import ERASED, ERASED_WORD, Text
from memcat.passages.others import other_people
from memcat.passages.sentences import Span, after_prefix, line_around, sentence_around
from memcat.subject import Match

_HEADER = re.compile(r"(?i)(?:from|to|cc|bcc|reply-to|author|committer|[a-z-]+-by):\s")
_INDEX_LINK = re.compile(r"\[[^\]\n]*\]\([^)\n/]*\.md\)")
_STRING_OR_COMMENT = re.compile(
    r'"((?:[^"\\]|\\.)*+)"|\'([^\']*+)\'|(?:#|//|/\*)\s*+((?:\s*+(?!\*/)\S)*+)(?:\s*\*/)?|\\["\']'
)
_SETTING = re.compile(r"\s*(?:- )?[\w-]+:[ \t]+(?![\"'\[{])")
_OWN_LINE = re.compile(r"(?m)^\s*(?:[^\W\d_][\w -]{0,30}: |[A-Z0-9].*[.!?]\s*$)")
_LONGEST_BLOCK = 20_000  # characters; a longer paragraph is no single fact

Edit = tuple[int, int, str]
NamesOthers = Callable[[str, int, int], list[Span]]


@dataclass(slots=True)
class Passage:
    span: Span
    edits: list[Edit]
    shared: bool = False  # it names someone else, so only the identifier goes


class Passages:
    """The passages of one segment.

    `others(text, start, end)` gives the places in that stretch which name someone else.
    """

    def __init__(self, text: Text, others: NamesOthers) -> None:
        self.style, self.text, self.others = text.style, text.string, others
        # A long line or block may have many hits, which come in order.
        self._line: Span = (0, -1)
        self._literals: dict[Span, list[Span]] = {}
        self._is_mixed: dict[Block, bool] = {}

    @cached_property
    def markdown(self) -> Markdown:
        return Markdown(self.text)

    def around(self, start: int, end: int) -> Passage:
        style = self.style
        if self._is_path(start, end):
            return self.mention(start, end)
        if style == "code":
            return self._in_code(start, end)
        return self._in_note(start, end) if style == "note" else self._in_prose(start, end)

    def mention(self, start: int, end: int, *, shared: bool = False) -> Passage:
        """Only the identifier goes. The sentence around it is shown."""
        style = self.style
        in_front_matter = style == "note" and self.markdown.block_at(start).kind == "front"
        bare = style == "code" or in_front_matter or sentences.is_in_path(self.text, start, end)
        shown = sentence_around(self.text, start, end)
        return Passage(shown, self._replace((start, end), bare), shared)

    def _line_around(self, start: int, end: int) -> Span:
        if not self._line[0] <= start <= end <= self._line[1]:
            line = line_around(self.text, start, end)
            if "\n" in self.text[start:end]:
                return line
            self._line = line
        return self._line

    def _is_path(self, start: int, end: int) -> bool:
        if not sentences.is_in_path(self.text, start, end):
            return False
        # An index line describes the note that it links to, so all of it goes.
        line = self._line_around(start, end)
        link = _INDEX_LINK.match(self.text, after_prefix(self.text, *line))
        return not (link and end <= link.end())

    def _in_prose(self, start: int, end: int, within: Span | None = None) -> Passage:
        line = self._line_around(start, end)
        content = (after_prefix(self.text, line[0], start), line[1])
        if _HEADER.match(self.text, content[0]) and line[1] - line[0] < 300:
            return self.mention(start, end)
        if within is None and sentences.is_row(self.text, line):
            # With no row beside it, it may as well be a list of people.
            if self.others(self.text, *line) and not sentences.is_row(self.text, line, alone=False):
                return Passage(line, self._replace((start, end)), shared=True)
            return self._row(start, end, content, self._replace(content))
        sentence = sentence_around(self.text, start, end, within)
        if self.others(self.text, *sentence):
            return self.mention(start, end, shared=True)
        spans = [sentence]
        for following in sentences.continuations(self.text, sentence[1], within):
            if self.others(self.text, *following):
                break
            if self.text[spans[-1][1] : following[0]].strip(" "):
                spans.append(following)
            else:
                spans[-1] = (spans[-1][0], following[1])
        edits = [edit for span in spans for edit in self._replace(span)]
        return Passage((sentence[0], spans[-1][1]), edits)

    def _row(self, start: int, end: int, row: Span, edits: list[Edit]) -> Passage:
        """A row belongs to the first person in it."""
        if self.others(self.text, row[0], min(start, row[0] + _LONGEST_BLOCK)):
            return Passage(row, self._replace((start, end)), shared=True)
        return Passage(row, edits)

    def _in_code(self, start: int, end: int) -> Passage:
        line = self._line_around(start, end)
        setting, literals = _SETTING.match(self.text, *line), self._strings_and_comments(line)
        spans = [(setting.end(), line[1])] if setting else []
        following = bisect_right(literals, (start, len(self.text)))
        spans += literals[max(0, following - 1) : following]
        within = next((span for span in spans if span[0] <= start and end <= span[1]), None)
        if within is None:
            return self.mention(start, end)
        passage = self._in_prose(start, end, within)
        passage.edits = [(low, high, ERASED_WORD) for low, high, _ in passage.edits]
        return passage

    def _strings_and_comments(self, line: Span) -> list[Span]:
        if line not in self._literals:
            tokens = _STRING_OR_COMMENT.finditer(self.text, *line)
            self._literals[line] = [t.span(t.lastindex) for t in tokens if t.lastindex]
        return self._literals[line]

    def _in_note(self, start: int, end: int) -> Passage:
        block = self.markdown.block_at(start)
        if block.kind == "front":
            return self._in_code(start, end)
        if block.kind in ("code", "rule") or end > block.own[1]:
            return self._in_prose(start, end)
        if block.kind == "row":
            return self._row(start, end, block.whole, [(*block.whole, "")])
        if self._holds_other_facts(block):
            if block.kind == "heading":
                return self.mention(start, end, shared=True)
            return self._remove_sentences(start, end, block)
        span, following = block.whole, self.markdown.block_after(block)
        while block.kind != "heading" and following and self._goes_on(following):
            span, following = (span[0], following.whole[1]), self.markdown.block_after(following)
        return Passage(span, [(*span, "")])

    def _holds_other_facts(self, block: Block) -> bool:
        if block not in self._is_mixed:
            self._is_mixed[block] = (
                block.own[1] - block.own[0] > _LONGEST_BLOCK
                or bool(self.others(self.text, *block.own))
                or self._is_list_of_lines(block)
            )
        return self._is_mixed[block]

    def _goes_on(self, block: Block) -> bool:
        opening = after_prefix(self.text, *block.own)
        is_prose = block.kind in ("text", "bullet")
        is_about_them = is_prose and sentences.starts_with_pronoun(self.text, opening)
        return is_about_them and not self.others(self.text, *block.own)

    def _is_list_of_lines(self, block: Block) -> bool:
        """More lines than a paragraph has, each a fact of its own, with no empty line between."""
        own = self.text[block.own[0] : block.own[1]].rstrip()
        lines = own.count("\n") + 1
        line = line_around(self.text, block.own[0], block.own[0])
        is_table = lines > 1 and sentences.is_row(self.text, line)
        return block.kind == "text" and (is_table or 6 <= lines <= len(_OWN_LINE.findall(own)))

    def _remove_sentences(self, start: int, end: int, block: Block) -> Passage:
        """In a block that holds other facts too, only the person's sentences go."""
        is_row = sentences.is_row(self.text, self._line_around(start, end))
        passage = self._in_prose(start, end, None if is_row else block.own)
        if passage.shared or passage.edits[0][:2] == (start, end) != passage.span:
            return passage
        low, high = passage.span
        line_start, line_end = self._line_around(low, high)
        if low == line_start and not self.text[high:line_end].strip():
            high = self.text.find("\n", high) + 1 or len(self.text)
        elif high < line_end:
            high += self.text[high] == " "
        else:
            low -= self.text[low - 1] == " " and low > after_prefix(self.text, line_start, low)
        passage.edits = [(low, high, "")]
        return passage

    def _replace(self, span: Span, bare: bool = False) -> list[Edit]:
        return [(*span, ERASED_WORD if bare else ERASED)]


def in_prose(text: Text, matches: Sequence[Match]) -> list[model.Passage]:
    def others(string: str, start: int, end: int) -> list[Span]:
        spans = [(start + low, start + high) for low, high in other_people(string[start:end])]
        return [s for s in spans if not any(m.start < s[1] and s[0] < m.end for m in text.matches)]

    rules = Passages(text, others)
    return [_passage(rules.around(match.start, match.end), match) for match in matches]


def mention(text: Text, match: Match) -> model.Passage:
    return _passage(Passages(text, lambda *_: []).mention(match.start, match.end), match)


def _passage(found: Passage, match: Match) -> model.Passage:
    edits = [model.Edit(*edit) for edit in found.edits]
    shared = [model.Edit(*found.span, ERASED)] if found.shared else []
    return model.Passage(found.span, edits, match, "sentence", match.certainty, shared)
