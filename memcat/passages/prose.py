"""What goes with an identifier that stands in no record: picks the rule for its place."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

from memcat.passages.blocks import Blocks
from memcat.passages.clauses import matches_in
from memcat.passages.code import literals_in
from memcat.passages.credits import is_commit_author
from memcat.passages.cutting import cut, going_and_possible, in_sentence
from memcat.passages.markdown import body_start
from memcat.passages.model import ERASED, ERASED_WORD, Edit, Passage, Span, Text
from memcat.passages.others import others_in
from memcat.passages.patterns import regex
from memcat.passages.pronouns import FIRST_PERSON, SECOND_PERSON
from memcat.passages.sentences import (
    after_prefix,
    is_in_path,
    line_around,
    sentence_around,
    sentences_in,
)
from memcat.passages.turns import Dialogue, Turn, is_sought
from memcat.passages.whose import Whose
from memcat.subject import Match

_HEADER = regex(r"(?i)(?:from|to|cc|bcc|reply-to|author|committer|[a-z-]{1,20}-by):\s")
_INDEX_LINK = regex(r"\[[^\]\n]{0,300}\]\([^)\n/]{0,300}\.md\)")
# In a conversation, one `#` is a comment's sign unless an empty line and prose follow.
_MARKDOWN_LINE = regex(
    r" {0,80}(?:#{2,6}|[-*•]|\d{1,3}[.)]) |\*\*|.{1,200}:\r?\n\s{0,20}[-*•] "
    r"|# .{1,200}\n\r?\n(?:[-*•] |\*\*|## |[A-Z].{0,2000}\.\s)"
)


def in_prose(text: Text, matches: Sequence[Match]) -> list[Passage]:
    """A match that goes with an earlier one gives no passage of its own."""
    reader, passages = _Reader(text), []
    settled: set[Match] = set()
    for match in sorted(matches, key=lambda match: match.certainty != "certain"):
        if match in settled:
            continue
        for passage in reader.around(match):
            passages.append(passage)
            if passage.certainty == match.certainty:
                settled.update(_taken_by(text, passage))
        if match not in settled:
            passages.append(mention(text, match))
    return passages


def mention(text: Text, match: Match) -> Passage:
    """Only the identifier goes. The sentence around it is shown."""
    span = match.start, match.end
    is_bare = _is_code(text, match) or is_in_path(text.string, *span)
    edit = Edit(*span, ERASED_WORD if is_bare else ERASED)
    return Passage(
        sentence_around(text.string, *span), [edit], match, "identifier", match.certainty
    )


def _is_code(text: Text, match: Match) -> bool:
    return text.style == "code" or (text.style == "note" and match.start < body_start(text.string))


def _taken_by(text: Text, passage: Passage) -> list[Match]:
    return [
        match
        for edit in passage.edits
        for match in matches_in(text, (edit.start, edit.end))
        if match.end <= edit.end and match.person == passage.match.person
    ]


class _Reader:
    def __init__(self, text: Text) -> None:
        self._text, self._string = text, text.string
        self._dialogue = Dialogue(text)
        self._replacement = "" if text.style == "note" else ERASED
        # A long line may have many matches, which come in order.
        self._line: Span = (0, -1)
        self._literals: list[Span] | None = None  # of that line

    @cached_property
    def _blocks(self) -> Blocks:
        return Blocks(self._text)

    def around(self, match: Match) -> list[Passage]:
        """None, where only the identifier goes."""
        if not self._line[0] <= match.start < self._line[1]:
            self._line, self._literals = line_around(self._string, match.start, match.start), None
        if self._is_only_an_identifier(match):
            return []
        if _is_code(self._text, match):
            return self._in_code(match)
        turn = self._dialogue.turn_at(match.start)
        if turn and not self._heads_a_list(turn) and (passages := self._in_turn(match, turn)):
            return passages
        if self._text.style == "note" or _MARKDOWN_LINE.match(self._string, self._line[0]):
            block = self._blocks.markdown.block_at(match.start)
            if block.kind in ("heading", "bullet", "text") and match.end <= block.own[1]:
                return self._blocks.around(match, block)
        return self._in_sentences(Whose(self._text, match), (0, len(self._string)), ERASED)

    def _is_only_an_identifier(self, match: Match) -> bool:
        """As in a path or a mail's header. An index line describes its note, and goes with it."""
        start = after_prefix(self._string, self._line[0], match.start)
        if is_in_path(self._string, match.start, match.end):
            link = _INDEX_LINK.match(self._string, start)
            return not (link and match.end <= link.end())
        if is_commit_author(self._string, self._line, match):
            return True
        return self._line[1] - start < 300 and bool(_HEADER.match(self._string, start))

    def _in_code(self, match: Match) -> list[Passage]:
        if (literals := self._literals) is None:
            literals = self._literals = literals_in(self._string, self._line)
        index = bisect_right(literals, match.start, key=lambda span: span[0]) - 1
        if index < 0 or literals[index][1] < match.end:
            return []
        return self._in_sentences(Whose(self._text, match), literals[index], ERASED_WORD)

    def _heads_a_list(self, turn: Turn) -> bool:
        """A name and a colon over bullets is a label, as a heading would be."""
        return bool(re.compile(r"\s*\n\s*[-*•] ").match(self._string, turn.label[1], turn.end))

    def _in_turn(self, match: Match, turn: Turn) -> list[Passage]:
        if match.start >= turn.label[1]:
            whose = Whose(self._text, match, is_spoken=not is_sought(self._text, turn.speaker))
            return self._in_sentences(whose, (turn.label[1], turn.end), self._replacement)
        if match.start >= turn.speaker[1] or not is_sought(self._text, turn.speaker):
            return []
        start = turn.label[0] if self._replacement else turn.line
        edits = cut(self._string, [(start, turn.end)], self._replacement)
        maybe = cut(self._string, self._said_to_them(turn), self._replacement)
        return going_and_possible(match, "turn", edits, maybe)

    def _said_to_them(self, turn: Turn) -> Iterator[Span]:
        """The reply's sentences that open with "you" or "your", and speak of nobody else."""
        reply = self._dialogue.reply_to(turn)
        if reply is None or is_sought(self._text, reply.speaker):
            return
        for sentence in sentences_in(self._string, (reply.label[1], reply.end)):
            words = self._string[slice(*sentence)]
            if not SECOND_PERSON.match(words) or FIRST_PERSON.search(words):
                continue
            if not (matches_in(self._text, sentence) or others_in(self._text, *sentence)):
                yield sentence

    def _in_sentences(self, whose: Whose, within: Span, replacement: str) -> list[Passage]:
        sentence = sentence_around(self._string, whose.match.start, whose.match.end, within)
        following = whose.sentences_after(sentence[1], within[1])
        return in_sentence(whose, sentence, following, replacement)
