"""What goes of Markdown: sections, paragraphs and bullets, but for other people's facts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

from memcat.passages.clauses import Clause, matches_in
from memcat.passages.cutting import cut, edits_of, going_and_possible, in_part, in_sentence
from memcat.passages.markdown import Block, Markdown
from memcat.passages.model import ERASED, Edit, Passage, Reason, Span, Text
from memcat.passages.others import others_in
from memcat.passages.patterns import regex
from memcat.passages.pronouns import opening_pronoun, pronoun_in
from memcat.passages.sentences import after_prefix, sentence_around, sentences_in
from memcat.passages.titles import subject_of
from memcat.passages.whose import Whose
from memcat.subject import Match
from memcat.subject.vocabulary import TITLES

# What may stand before the name with which a block opens: markup, a date, a title, a link's text.
_LEAD_IN = regex(
    rf"(?i)[\W\d_]*+(?:(?:{'|'.join(sorted(TITLES))}|name|customer|client|patient|contact)\b[\W_]*+)*+"
    r"|\[[^\]\n]*\]\([^)\n]*"
)
_DESCRIPTION = regex(r"[*_]*(?: ?[(<]|[,:] | [—–|-] )")  # as in "Ann Lee (QA lead)"
_OWN_LINE = regex(r"(?m)^[ \t]*+(?:[^\W\d_][\w -]{0,30}: |[A-Z0-9].*[.!?][ \r]*$)")
_ORIGIN = regex(r"(?:applies_to|cwd|thread_id|rollout_path|updated_at): ")
_LONGEST_PARAGRAPH = 20_000  # characters; a longer one is no single fact
_DEEPEST = 40  # levels of bullets
_MOST_UNNAMED = 8  # blocks under a mention that are offered for review


@dataclass
class _Taken:
    """What goes of a block and of those under it."""

    going: list[Edit] = field(default_factory=list)
    maybe: list[Edit] = field(default_factory=list)
    is_all: bool = True
    meets_another: bool = False

    def add(self, more: _Taken) -> None:
        self.going += more.going
        self.maybe += more.maybe
        self.is_all &= more.is_all


class Blocks:
    """In a note, what goes is removed. In a conversation it becomes [erased], line by line."""

    def __init__(self, text: Text) -> None:
        self._text, self._string = text, text.string
        self.markdown = Markdown(text.string)
        self._removes = text.style == "note"
        self._replacement = "" if self._removes else ERASED
        self._is_one_fact = lru_cache(1)(self._reads_as_one_fact)

    def around(self, match: Match, block: Block) -> list[Passage]:
        whose = Whose(self._text, match)
        if block.kind == "heading":
            return self._under_heading(whose, block)
        string = self._string
        sentence = sentence_around(string, match.start, match.end, block.own, is_paragraph=True)
        clauses = whose.clauses(sentence)
        is_first = not self._has_words(block.own[0], sentence[0])
        is_theirs = all(map(whose.owns, clauses))
        opens = is_first and is_theirs and self._opens(match, sentence) and self._is_one_fact(block)
        rest = sentences_in(string, (sentence[1], block.own[1]), is_paragraph=True)
        if not self._is_one_fact(block):
            rest = whose.sentences_after(sentence[1], block.own[1])
        share = whose.share(rest, presumed=opens, after=clauses)
        is_last = self._is_one_fact(block) or not self._has_words(sentence[1], block.own[1])
        if is_theirs:
            share.going.insert(0, sentence)
        is_all = share.is_all and is_first and is_theirs and is_last
        taken = _Taken(*edits_of(string, share, self._replacement), is_all)
        if is_theirs and is_last and not share.meets_another:
            presumed = opens and not self._turns_to_a_list(block, share.going[-1])
            taken = self._with_children(whose, block, taken, presumed=presumed)
            self._add_next_blocks(whose, block, taken, clauses)
            if opens and block.kind == "text":
                taken.maybe += self._list_after(whose, block)
        reason: Reason = "block" if opens else "sentence"
        passages = going_and_possible(match, reason, _joined(taken.going), _joined(taken.maybe))
        return passages if is_theirs else [in_part(whose, clauses, self._replacement), *passages]

    def _under_heading(self, whose: Whose, block: Block) -> list[Passage]:
        match, title = whose.match, self._content(block)
        own = [each for each in matches_in(self._text, title) if each.person == match.person]
        own = [each for each in own if each.certainty == match.certainty] or [match]
        identifiers = [Edit(each.start, each.end, ERASED) for each in own]
        passage = Passage(title, identifiers, match, "identifier", match.certainty)
        if self._is_running_text(block, own):
            sentence = sentence_around(self._string, match.start, match.end, title)
            rest = sentences_in(self._string, (sentence[1], title[1]))
            return in_sentence(whose, sentence, rest, ERASED)
        if others_in(self._text, *title, match.person):
            passage.shared = [Edit(*title, ERASED)]
            return [passage]
        if self._is_the_person(title, own):
            taken = _Taken([Edit(*title, ERASED)])
            taken = self._with_children(whose, block, taken, presumed=True)
            return going_and_possible(match, "section", _joined(taken.going), _joined(taken.maybe))
        taken = self._children(whose, block, presumed=False, depth=0)
        return [
            passage,
            *going_and_possible(match, "sentence", _joined(taken.going), _joined(taken.maybe)),
        ]

    def _is_running_text(self, heading: Block, own: list[Match]) -> bool:
        """Whole sentences, or a prompt in a chat log, where some agents put `####` before each."""
        line = self._string[slice(*heading.own)].strip()
        if line.endswith((".", "。")) and own[-1].end < self._content(heading)[1] - len(" Jr."):
            return True
        is_prompt = not self._removes and line.startswith("#### ")
        return is_prompt and not self._is_the_person(self._content(heading), own)

    def _is_the_person(self, title: Span, own: list[Match]) -> bool:
        start, end = title
        if _DESCRIPTION.match(self._string, own[0].end, end):
            end = own[0].end
        shifted = [
            replace(each, start=each.start - start, end=each.end - start, certainty="certain")
            for each in own
            if each.end <= end
        ]
        subject = subject_of(self._string[start:end], shifted)
        return subject is not None and subject[1] == "is"

    def _take(self, whose: Whose, block: Block, *, presumed: bool, depth: int) -> _Taken:
        """A block that stands under or after one that names the person."""
        string, content = self._string, self._content(block)
        if block.kind == "rule":
            return _Taken()
        if depth > _DEEPEST or (not presumed and _ORIGIN.match(string, content[0])):
            return _Taken(is_all=False)
        if block.kind in ("heading", "row") and others_in(self._text, *content, whose.match.person):
            return _Taken(is_all=False, meets_another=True)
        if block.kind == "heading" and not presumed:
            taken = self._children(whose, block, presumed=False, depth=depth)
            return replace(taken, is_all=False)
        sentences = list(sentences_in(string, block.own, is_paragraph=True))
        if block.kind == "row":
            sentences = [content]
        share = whose.share(sentences, presumed=presumed, after=[])
        taken = _Taken(*edits_of(string, share, self._replacement), share.is_all)
        if share.meets_another:
            if presumed and not self._is_one_fact(block):
                return self._line_by_line(whose, block)
            return replace(taken, meets_another=True)
        is_unnamed = len(share.maybe) == len(sentences)
        if self._removes and is_unnamed and not self._has_words(block.own[1], block.whole[1]):
            taken.maybe = [Edit(*block.whole, "")]
        presumed |= bool(share.is_all and opening_pronoun(string, content[0]))
        return self._with_children(whose, block, taken, presumed=presumed, depth=depth + 1)

    def _line_by_line(self, whose: Whose, block: Block) -> _Taken:
        taken = _Taken()
        for line in re.compile(r"[^\n]+").finditer(self._string, *block.own):
            share = whose.share(sentences_in(self._string, line.span()), presumed=True, after=[])
            taken.add(_Taken(*edits_of(self._string, share, self._replacement), share.is_all))
        return taken

    def _with_children(
        self, whose: Whose, block: Block, own: _Taken, *, presumed: bool, depth: int = 0
    ) -> _Taken:
        children = self._children(whose, block, presumed=presumed, depth=depth)
        if self._removes and own.is_all:
            if children.is_all:
                return _Taken([Edit(*block.whole, "")])
            # What stays under it would otherwise seem to belong to the block above.
            own.going = cut(self._string, [self._content(block)], ERASED)
        own.add(children)
        return own

    def _children(self, whose: Whose, block: Block, *, presumed: bool, depth: int) -> _Taken:
        taken, is_anothers = _Taken(), False
        for child in self._blocks_under(block):
            if is_anothers and opening_pronoun(self._string, self._content(child)[0]):
                continue
            more = self._take(whose, child, presumed=presumed, depth=depth)
            taken.add(more)
            is_anothers = more.meets_another
            if not presumed and (is_anothers or len(taken.maybe) >= _MOST_UNNAMED):
                break
        return taken

    def _blocks_under(self, block: Block) -> Iterator[Block]:
        for child in self.markdown.blocks_under(block):
            # Outside a note, an indented line may be a diff's context or a program's output.
            if not self._removes and block.kind != "heading" and child.kind != "bullet":
                return
            yield child

    def _add_next_blocks(
        self, whose: Whose, block: Block, taken: _Taken, after: list[Clause]
    ) -> None:
        """Those that open with "she" or "the customer"."""
        while following := self.markdown.block_after(block):
            block, content = following, self._content(following)
            if block.kind not in ("text", "bullet") or not opening_pronoun(
                self._string, content[0]
            ):
                return
            first = sentence_around(self._string, content[0], content[0] + 1, content)
            share = whose.share([first], presumed=False, after=after)
            if not share.going:
                taken.maybe += cut(self._string, share.maybe, self._replacement)
                return
            more = self._take(whose, block, presumed=self._removes, depth=0)
            taken.add(more)
            if more.meets_another:
                return

    def _list_after(self, whose: Whose, block: Block) -> list[Edit]:
        """The bullets after their paragraph, while they name nobody."""
        edits: list[Edit] = []
        while len(edits) < _MOST_UNNAMED and (following := self.markdown.block_after(block)):
            if following.kind != "bullet":
                break
            block, more = following, self._take(whose, following, presumed=False, depth=0)
            if more.meets_another or not more.maybe:
                break
            edits += more.maybe
        return edits

    def _turns_to_a_list(self, block: Block, last: Span) -> bool:
        """Whether a paragraph's last sentence heads a list without a word of the person."""
        if block.kind != "text" or matches_in(self._text, last):
            return False
        return not pronoun_in(self._string, *last)

    def _opens(self, match: Match, sentence: Span) -> bool:
        return bool(_LEAD_IN.fullmatch(self._string, sentence[0], match.start))

    def _reads_as_one_fact(self, block: Block) -> bool:
        """Not so a run of lines that each say something else, with no empty line between."""
        start, end = block.own
        if end - start > _LONGEST_PARAGRAPH:
            return False
        lines = self._string[start:end].rstrip().count("\n") + 1
        if not self._removes:
            return lines == 1
        return lines < 6 or len(_OWN_LINE.findall(self._string[start:end])) < lines

    def _content(self, block: Block) -> Span:
        start, end = after_prefix(self._string, *block.own), block.own[1]
        return start, start + len(self._string[start:end].rstrip())

    def _has_words(self, start: int, end: int) -> bool:
        start = after_prefix(self._string, start, end)
        return bool(re.compile(r"\w").search(self._string, start, end))


def _joined(edits: list[Edit]) -> list[Edit]:
    """Removals that touch become one."""
    joined: list[Edit] = []
    for edit in edits:
        if (
            joined
            and edit.start <= joined[-1].end
            and not edit.replacement + joined[-1].replacement
        ):
            joined[-1] = Edit(joined[-1].start, max(edit.end, joined[-1].end), "")
        else:
            joined.append(edit)
    return joined
