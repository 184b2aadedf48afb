"""The speakers' turns in a dialogue: a transcript of a call, a chat's export, or subtitles."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from memcat.passages.clauses import matches_in
from memcat.passages.model import Span, Text
from memcat.passages.others import others_in
from memcat.passages.patterns import regex
from memcat.passages.sentences import LINE_PREFIX

_TIME = r"\d{1,2}[:.]\d\d(?::\d\d)?(?:[.,]\d+)?(?:[ \u202f]?[AaPp]\.?[Mm]\.?)?Z?"
_WHEN = rf"(?:\d{{1,4}}[./-]\d\d?[./-]\d{{1,4}},?[ T]|(?:Today|Yesterday) at )?{_TIME}"
_STAMP = rf"[\[(]?{_WHEN}[\])]?"
_NAME = r"[^\W_][\w.'’@+-]{0,40}+(?:,? [^\W\d_][\w.'’-]{0,30}+){0,4}|\+[\d -]{7,20}\d"
_ROLE = r"(?: ?[(\[][^()\[\]\n]{1,40}[)\]])?"
# Each form has the speaker's name in its group, and ends where their words begin.
_LABEL = regex(
    rf"<[@+ ]?(?P<nick>{_NAME})> "
    rf"|<v(?:\.\w+)* (?P<voice>{_NAME})>"
    rf"|[*_]{{0,2}}[@~]?(?P<colon>{_NAME}){_ROLE}[*_]{{0,2}}{_ROLE}"
    r"(?::(?=[*_\s]|$)|：)[*_]{0,2}[ \t]*"
    rf"|[*_]{{0,2}}(?P<stamped>{_NAME})[*_]{{0,2}},?[ \t]+(?:[—–-] )?{_STAMP}:?[ \t\r]*$"
    rf"|[*_]{{0,2}}(?P<alone>{_NAME})[*_]{{0,2}}[ \t\r]*$",
    re.MULTILINE,
)
_MARGIN = regex(rf"(?m)^{LINE_PREFIX.pattern}\u200e?(?P<stamp>{_STAMP}[ \t]+(?:[—–-] )?)?(?=\S)")
_PARTY = regex(
    r"(?i)(?:agent|customer|caller|client|support|user|assistant|human|ai|bot|me|you|host|guest|"
    r"operator|interviewer|moderator|doctor|nurse|patient|speaker|q|a)(?: ?\w{1,2})?"
)
# A line at which any turn ends: a heading, a fence, a rule, a tag, or the next cue or event.
_INTERRUPTION = regex(
    rf"(?m)^[ \t]*+(?:#+ |```|~~~|[-=*_]{{3}}|</?[\w-]+>|(?:\d+\r?\n)?\u200e?{_STAMP}[ \t]+\S)"
)
_BULLET_OR_HEADING = regex(r"[-*+•#]|//|\d[.)] ")
_EMPTY_LINE = regex(r"\n[ \t\r>]*\n")
_LONGEST_TURN = 5000  # characters; beyond it, what stands before the next label is no speech


@dataclass(frozen=True)
class _Label:
    line: int
    span: Span
    name: Span
    form: str
    is_stamped: bool


@dataclass(frozen=True)
class Turn:
    line: int  # where its first line starts
    label: Span
    speaker: Span
    end: int


class Dialogue:
    def __init__(self, text: Text) -> None:
        self._text, self._string = text, text.string
        self._is_person: dict[str, bool] = {}
        self._unread, self._read = _MARGIN.finditer(self._string), -1  # where the last line began
        self._spoken: list[_Label] = []  # the speakers' labels in the lines that were read

    def turn_at(self, position: int) -> Turn | None:
        if not self._is_after_a_label(position):
            return None  # as in most texts, which then need not be read to their end
        index = bisect_right(self.turns, position, key=lambda turn: turn.line) - 1
        return self.turns[index] if index >= 0 and position < self.turns[index].end else None

    def reply_to(self, turn: Turn) -> Turn | None:
        index = bisect_right(self.turns, turn.line, key=lambda each: each.line)
        return self.turns[index] if index < len(self.turns) else None

    @cached_property
    def turns(self) -> list[Turn]:
        labels = self._speakers_labels()
        if self._text.style == "note" and len(labels) == 1 and not labels[0].is_stamped:
            return []  # it is a paragraph that opens with a name
        ceilings = [label.line for label in labels[1:]]
        turns = [self._turn(label, end) for label, end in zip(labels, ceilings, strict=False)]
        if labels:
            turns.append(self._last_turn(labels[-1], turns))
        return turns

    def _is_after_a_label(self, position: int) -> bool:
        while not self._spoken and self._read < position and (margin := next(self._unread, None)):
            self._read = margin.start()
            if label := self._speakers_label(margin):
                self._spoken.append(label)
        return bool(self._spoken) and self._spoken[0].line <= position

    def _speakers_labels(self) -> list[_Label]:
        self._spoken += filter(None, map(self._speakers_label, self._unread))
        labels = self._spoken
        alone = Counter(self._name(label) for label in labels if label.form == "alone")
        if len(alone) < 2:  # a signature, or a title
            labels = [label for label in labels if label.form != "alone"]
        return labels

    def _speakers_label(self, margin: re.Match[str]) -> _Label | None:
        """A label is a speaker's if it names a person, or a party such as "Agent"."""
        if not (found := _LABEL.match(self._string, margin.end())):
            return None
        if not margin["stamp"] and _BULLET_OR_HEADING.search(margin[0]):
            return None  # a bullet or a heading, which has its own rules
        form = str(found.lastgroup)
        is_stamped = bool(margin["stamp"]) or form in ("stamped", "voice")
        label = _Label(margin.start(), found.span(), found.span(form), form, is_stamped)
        return label if self._is_speaker(label) else None

    def _is_speaker(self, label: _Label) -> bool:
        if label.form == "alone" and not self._heads_speech(label):
            return False
        if label.is_stamped and label.form != "alone":
            return True
        name = self._name(label)
        if name not in self._is_person:
            self._is_person[name] = bool(_PARTY.fullmatch(name)) or self._is_a_name(label.name)
        return self._is_person[name]

    def _is_a_name(self, span: Span) -> bool:
        if is_sought(self._text, span):
            return True
        words = self._string[slice(*span)].split()
        is_capitalised = not words[0][0].islower() and not words[-1][0].islower()
        if not is_capitalised or matches_in(self._text, span):
            return False
        return any(start == span[0] for start, _ in others_in(self._text, *span))

    def _heads_speech(self, label: _Label) -> bool:
        """A name on a line of its own, but not in a list of names or under "Regards,"."""
        above = self._string[max(0, label.line - 3) : label.line]
        below = self._string[label.span[1] + 1 : label.span[1] + 200].partition("\n")[0].strip()
        is_speech = below.endswith((".", "?", "!", "。")) or len(below.split()) > 4
        return is_speech and not above.rstrip().endswith(",")

    def _name(self, label: _Label) -> str:
        return self._string[slice(*label.name)]

    def _turn(self, label: _Label, ceiling: int, *, is_closed: bool = True) -> Turn:
        """`is_closed` if the next turn begins at `ceiling`, so that this may have paragraphs."""
        string, start = self._string, label.span[1]
        words = start + len(string[start : start + 4]) - len(string[start : start + 4].lstrip())
        interruption = _INTERRUPTION.search(string, min(words + 1, ceiling), ceiling)
        end = interruption.start() if interruption else ceiling
        if interruption or not is_closed or end - start > _LONGEST_TURN:
            gap = _EMPTY_LINE.search(string, min(words, end), end)
            end = gap.start() if gap else end
        end = label.span[0] + len(string[label.span[0] : end].rstrip())
        return Turn(label.line, label.span, label.name, end)

    def _last_turn(self, label: _Label, earlier: list[Turn]) -> Turn:
        """It is one line long, unless others are longer or its words begin under its label."""
        string, ceiling = self._string, len(self._string)
        line_end = string.find("\n", label.span[1]) + 1 or ceiling
        has_words = bool(string[label.span[1] : line_end].strip())
        is_wrapped = string[line_end : line_end + 1] in (" ", "\t") or label.is_stamped
        are_longer = any("\n" in string[turn.label[1] : turn.end] for turn in earlier)
        if has_words and not is_wrapped and not are_longer:
            ceiling = line_end
        return self._turn(label, ceiling, is_closed=False)


def is_sought(text: Text, speaker: Span) -> bool:
    """Whether a label is one of the people sought, with at most a title or a role beside it."""
    matches = matches_in(text, speaker)
    if not matches or others_in(text, *speaker):
        return False
    rest = text.string[speaker[0] : matches[0].start] + text.string[matches[-1].end : speaker[1]]
    words = rest.split()
    return len(words) <= 1 and all(word[0].isupper() for word in words)
