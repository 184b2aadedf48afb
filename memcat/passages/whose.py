"""Which sentences go with a person: their own, and those that go on about them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from memcat.passages.clauses import ASIDE, Clause, clauses_of, is_in_list
from memcat.passages.credits import credit_in
from memcat.passages.model import Span, Text
from memcat.passages.others import others_in
from memcat.passages.patterns import regex
from memcat.passages.pronouns import SECOND_PERSON, Gender, gender_of, opening_pronoun, pronoun_in
from memcat.passages.sentences import is_in_path, sentences_in
from memcat.subject import Match

Verdict = Literal["goes", "may-go", "stays"]

_JOINS_NAMES = regex(r"(?i)and|or|und|oder|et|ou|y|e|o|en|och|og|i|dr|mrs?|ms|[^\0-ɏ]{1,3}")
_ASIDE = regex(ASIDE)
_LABEL = regex(r"[^:：]{1,40}[:：][*_]*\s*")
_BEFORE_ADDRESSEE = regex(
    r"(?i)(?:\A|[,，]|\b(?:hi|hey|hello|dear|thanks|thank you|bye|wow|oh|yes|yeah|yep|no|ok|okay|"
    r"sure|sorry|congrats|morning|hallo|danke|bonjour|merci|hola|gracias|ciao))\s*@?\Z"
)
_AFTER_ADDRESSEE = regex(r"\s*(?:[,，:!?.]|[—–-] |\Z)")
# What may stand between two sentences of one text: no tag, and no edge of a string.
_BREAK = regex(r"[ \t\r]*+(?:(?:\n|\\+n)[^\w\n<\"]*+\d*+[^\w\n<\"]*+){0,2}")
_WORDS = regex(r"[^\W\d_]{2}[,:]? \w|[\u3040-\u9fff]{3}")
_MOST_UNNAMED = 3  # sentences after a mention that are offered for review
_MEMORY = 300  # characters; a pronoun does not reach further back


@dataclass
class Share:
    """What of a stretch of text is one person's."""

    going: list[Span] = field(default_factory=list)
    maybe: list[Span] = field(default_factory=list)  # it names nobody
    is_all: bool = True  # nothing of the stretch stays
    meets_another: bool = False  # it ends where somebody else's facts begin


@dataclass(frozen=True)
class Whose:
    """Reads sentences on behalf of the person whom `match` names."""

    text: Text
    match: Match
    is_spoken: bool = False  # they stand in somebody else's turn

    def clauses(self, sentence: Span) -> list[Clause]:
        return clauses_of(self.text, sentence, self.match.person, is_spoken=self.is_spoken)

    def owns(self, clause: Clause) -> bool:
        return clause.is_theirs and not (self._is_only_addressed(clause) or self._credit(clause))

    def parts(self, clauses: list[Clause]) -> tuple[list[Span], bool]:
        """What goes of a sentence that is not all theirs, and whether the rest is theirs too."""
        string, parts, is_shared = self.text.string, [], False
        for clause in clauses:
            own = [match for match in clause.matches if self._is_alike(match)]
            if own and self.owns(clause):
                parts.append(self._without_label(clause))
            elif own and clause.is_theirs and (credit := self._credit(clause)):
                parts.append(credit)
                is_shared = True
            elif own:
                parts += [self._list_item(clause, match) for match in own]
                is_shared |= not (self._is_only_addressed(clause) or self._is_name_list(clause))
            elif parts and pronoun_in(string, *clause.span):
                is_shared = True
        return parts, is_shared

    def share(self, sentences: Iterable[Span], *, presumed: bool, after: list[Clause]) -> Share:
        """Reads on until somebody else comes up. `after` is the sentence before these.

        Where the stretch is `presumed` to be theirs, what names nobody goes too.
        """
        share = Share()
        for sentence in sentences:
            clauses = self.clauses(sentence)
            verdict = self._verdict(clauses, after, presumed)
            if verdict == "goes":
                share.going.append(sentence)
            else:
                share.is_all = False
            if verdict == "stays" or (verdict == "may-go" and len(share.maybe) == _MOST_UNNAMED):
                share.meets_another = any(clause.others for clause in clauses)
                break
            if verdict == "may-go" and _WORDS.search(self.text.string, *sentence):
                share.maybe.append(sentence)
            if any(clause.named for clause in clauses):
                after = clauses
        return share

    def sentences_after(self, end: int, ceiling: int) -> Iterator[Span]:
        """The rest of the line, and of each next one that opens with a pronoun."""
        string = self.text.string
        for sentence in sentences_in(string, (end, ceiling)):
            gap = string[end : sentence[0]]
            if not _BREAK.fullmatch(gap):
                return
            if gap.strip(" \t") and not opening_pronoun(string, sentence[0]):
                return
            yield sentence
            end = sentence[1]

    def _verdict(self, clauses: list[Clause], after: list[Clause], presumed: bool) -> Verdict:
        string, span = self.text.string, (clauses[0].span[0], clauses[-1].span[1])
        if matches := [match for clause in clauses for match in clause.matches]:
            is_the_person = any(map(self._is_alike, matches)) or (
                presumed and all(match.certainty == "possible" for match in matches)
            )
            is_path = all(is_in_path(string, match.start, match.end) for match in matches)
            is_theirs = all(map(self.owns, clauses)) and (presumed or not is_path)
            return "goes" if is_the_person and is_theirs else "stays"
        opening = opening_pronoun(string, span[0])
        if any(clause.is_about_another for clause in clauses[1 if opening else 0 :]):
            return "stays"
        pronoun = pronoun_in(string, *span)
        if clauses[0].others and not opening:
            # "Married to Bo Chen" is theirs in their section, and nowhere else.
            is_label = span[0] == clauses[0].others[0][0]
            return "goes" if presumed and not is_label and (pronoun or not after) else "stays"
        if pronoun:
            verdict = self._meant_by(pronoun, span[0], after)
            return "stays" if verdict == "may-go" and clauses[0].others else verdict
        if presumed:
            return "goes"
        is_mixed = any(clause.is_about_another for clause in after)
        return "stays" if self.is_spoken or is_mixed else "may-go"

    def _meant_by(self, pronoun: Gender, position: int, after: list[Clause]) -> Verdict:
        """Whether a pronoun means the person, or somebody else who was just named."""
        if not after:
            return "goes"
        string, own = self.text.string, self._gender()
        near = [span for clause in after for span in clause.others]
        rivals = {gender_of(string[start:end]) for start, end in near}
        if "unknown" not in (pronoun, own) and pronoun != own:
            earlier = max(0, position - _MEMORY), position
            if near or others_in(self.text, *earlier, self.match.person):
                return "stays" if pronoun in rivals else "may-go"
        if not near:
            return "goes"
        is_subject = self.owns(after[-1])
        if pronoun == "unknown":
            is_plural = string[position : position + 4].lower() in ("they", "thei")
            return "goes" if is_subject and not is_plural else "may-go"
        if rivals.isdisjoint({pronoun, "unknown"}) or (is_subject and pronoun == own):
            return "goes"
        return "stays" if pronoun in rivals and not is_subject else "may-go"

    def _gender(self) -> Gender:
        known = self.text.cast.people[self.match.person]
        return gender_of(next((each.text for each in known if each.kind == "name"), ""))

    def _is_alike(self, match: Match) -> bool:
        return match.certainty == self.match.certainty

    def _credit(self, clause: Clause) -> Span | None:
        return credit_in(self.text.string, clause.span, clause.matches)

    def _is_only_addressed(self, clause: Clause) -> bool:
        """As in "Thanks, Ann, the kids loved it", which says nothing of Ann."""
        string, (start, end) = self.text.string, clause.span
        if not self.is_spoken or SECOND_PERSON.search(string, start, end):
            return False
        return all(
            _BEFORE_ADDRESSEE.search(string[max(start, match.start - 20) : match.start])
            and _AFTER_ADDRESSEE.match(string, match.end, end)
            and not string.startswith(", who", match.end)
            for match in clause.matches
        )

    def _is_name_list(self, clause: Clause) -> bool:
        """Nothing but names, perhaps under a label, so nothing of theirs is left."""
        string, (position, end) = self.text.string, self._without_label(clause)
        rest = ""
        for each in clause.named:
            rest, position = f"{rest} {string[position : each.start]}", each.end
        words = re.findall(r"[^\W\d_]+", _ASIDE.sub("", rest + string[position:end]))
        return all(_JOINS_NAMES.fullmatch(word) for word in words)

    def _without_label(self, clause: Clause) -> Span:
        start, first = clause.span[0], clause.named[0].start
        label = _LABEL.fullmatch(self.text.string, start, first)
        return first if label else start, clause.span[1]

    def _list_item(self, clause: Clause, match: Match) -> Span:
        """In a list of people, what stands in brackets after a name goes with it."""
        aside = _ASIDE.match(self.text.string, match.end, clause.span[1])
        if aside is None or others_in(self.text, *aside.span(), match.person):
            return match.start, match.end
        return match.start, aside.end() if is_in_list(
            self.text.string, clause, match
        ) else match.end
