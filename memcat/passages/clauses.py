"""Parts a sentence into clauses, and finds whom each is about.

There is no grammar here but word order: the subject is the first name that no preposition or verb
governs and of which something is said.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from dataclasses import dataclass
from typing import NamedTuple

from memcat.passages.model import Span, Text
from memcat.passages.others import others_in
from memcat.passages.patterns import regex
from memcat.passages.pronouns import FIRST_PERSON, opening_pronoun
from memcat.subject import Match
from memcat.subject.vocabulary import TITLES

_PREPOSITION = (
    "about|after|against|at|before|behind|between|by|for|from|in|into|like|of|on|over|per|re|than|"
    "to|under|via|with|without"
)
_FOREIGN_PREPOSITION = (
    "mit|von|für|an|bei|zu|über|gegen|ohne|durch|laut|à|de|avec|pour|"
    "par|chez|con|para|por|di|da|com|met|van|voor|aan|door"
)
_AND = "and|or|und|oder|sowie|et|ou|y|e|en|och|og|и"
_BUT = "but|while|whereas|aber|während|mais|tandis que|pero|mientras|ma|mentre|mas|maar|terwijl"
_TITLE = rf"(?:(?i:{'|'.join(sorted(TITLES))}|customer|client|patient|user)\.? )*+[*_\[\"“@]*+"
_HONORIFIC = "(?:さん|様|氏|先生|君|ちゃん|씨|님)?"
ASIDE = r"(?: ?[(<（][^()<>（）\n]{0,200}+[)>）])"
_CLOSING = rf"{_HONORIFIC}[*_\]>)]*+{ASIDE}{{0,2}}+[*_]*+"

_LISTED = regex(
    rf"{_CLOSING}\s*+(?:(?P<comma>,)|(?P<last>, (?:{_AND}) )|(?:{_AND}|(?:together|along) with) "
    rf"|[&/+、，と和与や와과])\s*+{_TITLE}"
)
_ALIAS = regex(r"[*_]*,? ?[(<]?(?:e-?mail:? )?")
_GOVERNED = regex(
    rf"\b(?:(?i:{_PREPOSITION}|{_FOREIGN_PREPOSITION}|the|ask|tell|call|ping|e?mail|contact|"
    r"thank|invite|remind|cc|let|"
    rf"told|met|saw|sent|gave|paid|asks|tells)|[a-z]{{2,}}(?:ed|ing)|[A-Z][a-z]{{3,}}ed) {_TITLE}\Z"
)
_POSSESSIVE = regex(r"['’]s?(?: [a-z-]+){1,2},? ")
_FULL_NAME = regex(r"[^\W\d_]{3,} \w")
_VERB = rf"\s+(?!(?:{_PREPOSITION}|{_AND}|too|as|yesterday|today|last|next|this)\b)\w"
_SAID_OF = regex(
    rf"{_CLOSING}(?:{_VERB}|['’]\w|['’] |:| [—–=-]+>? |,(?! I\b) [^,]{{1,80}}, \w"
    r"|(?![にをへと]|から)[\u3040-\u9fff\uac00-\ud7af])"
)
_SAID_AT_ONCE = regex(rf"{_CLOSING}(?:{_VERB}|['’]\w|:| [—–=-] | [$€£]|[はが])")
_CONNECTOR = regex(
    rf"(?:,? (?:{_AND}|{_BUT}|to which|so)(?: then| now| later)? |(?P<weak>, | [—–|-] |[、，]))"
    rf"(?={_TITLE}\Z)"
)
_SEMICOLON = regex(r"(?:; |；)\s*")
_RELATIVE = regex(r", (?:who|whose)\b(?![^.;]{0,200}\b(?:she|her|he|him|his)\b)")


class Named(NamedTuple):
    start: int
    end: int
    match: Match | None = None  # None for somebody else


@dataclass(frozen=True)
class Clause:
    span: Span
    named: list[Named]
    subjects: list[Named]

    @property
    def matches(self) -> list[Match]:
        return [each.match for each in self.named if each.match]

    @property
    def others(self) -> list[Span]:
        return [(each.start, each.end) for each in self.named if not each.match]

    @property
    def is_theirs(self) -> bool:
        """The person sought is its only subject, or the only one named."""
        if not self.others:
            return bool(self.named)
        return bool(self.subjects) and all(each.match for each in self.subjects)

    @property
    def is_about_another(self) -> bool:
        return any(not each.match for each in self.subjects)


def clauses_of(text: Text, sentence: Span, person: int, *, is_spoken: bool = False) -> list[Clause]:
    """With `is_spoken`, the sentence is in somebody else's turn, so "I" names them."""
    named = _named_in(text, sentence, person, is_spoken)
    if all(each.match for each in named):
        return [Clause(sentence, named, [])]
    string, clauses = text.string, []
    start = sentence[0]
    groups: list[list[Named]] = []
    for group in _groups(string, named, sentence[1]):
        if groups and (joint := _joint(string, start, groups, group, sentence[1])):
            clauses.append(_clause(string, (start, joint[0]), groups))
            start, groups = joint[1], []
        groups.append(group)
    return [*clauses, _clause(string, (start, sentence[1]), groups)]


def matches_in(text: Text, span: Span) -> list[Match]:
    first, last = (bisect_left(text.matches, at, key=lambda match: match.start) for at in span)
    return list(text.matches[first:last])


def is_in_list(string: str, clause: Clause, match: Match) -> bool:
    groups = _groups(string, clause.named, clause.span[1])
    return any(len(group) > 1 and any(each.match is match for each in group) for group in groups)


def _named_in(text: Text, sentence: Span, person: int, is_spoken: bool) -> list[Named]:
    own = [match for match in matches_in(text, sentence) if match.person == person]
    named = [Named(match.start, match.end, match) for match in own]
    starts = {each.start for each in named}
    named += [Named(*span) for span in others_in(text, *sentence, person)]
    if is_spoken:
        for word in FIRST_PERSON.finditer(text.string, *sentence):
            # "My colleague Ann Lee" is not the speaker.
            role = re.match(r" [a-z]+ ", text.string[word.end() : word.end() + 20])
            if not (
                role and word[0].lower() in ("my", "our") and word.end() + role.end() in starts
            ):
                named.append(Named(*word.span()))
    return sorted(named, key=lambda each: each.start)


def _groups(string: str, named: list[Named], end: int) -> list[list[Named]]:
    """Names that act as one: "Ann and Bo", or a name and its address."""
    groups: list[list[Named]] = []
    for index, each in enumerate(named):
        if groups and _belongs_to(string, groups[-1], named[index : index + 2], end):
            groups[-1].append(each)
        else:
            groups.append([each])
    return groups


def _belongs_to(string: str, group: list[Named], coming: list[Named], end: int) -> bool:
    last, this = group[-1], coming[0]
    if last.match and this.match and _ALIAS.fullmatch(string, last.end, max(last.end, this.start)):
        return True
    link = _LISTED.fullmatch(string, last.end, this.start)
    if link is None:
        return False
    if len(group) > 1 or not link.lastgroup:
        return True
    # After one name, a comma may as well open a clause: "Ann called Bo, and Cy left".
    goes_on = len(coming) > 1 and _LISTED.fullmatch(string, this.end, coming[1].start)
    return bool(goes_on) or not _SAID_AT_ONCE.match(string, this.end, end)


def _joint(
    string: str, start: int, before: list[list[Named]], group: list[Named], end: int
) -> Span | None:
    """What stands between two clauses, if `group` is in a new one."""
    gap = before[-1][-1].end, group[0].start
    if semicolon := _SEMICOLON.search(string, *gap):
        goes_on = not group[0].match and opening_pronoun(string, semicolon.end())
        return None if goes_on else semicolon.span()
    if not group[-1].match and _RELATIVE.match(string, group[-1].end, end):
        return (gap[1] - 1, gap[1]) if string[gap[1] - 1] == " " else None
    connector = _CONNECTOR.search(string, max(gap[0], gap[1] - 40), gap[1])
    if connector is None or not _SAID_AT_ONCE.match(string, group[-1].end, end):
        return None
    if connector["weak"] and not _subjects(string, (start, connector.start()), before):
        return None
    return connector.span()


def _clause(string: str, span: Span, groups: list[list[Named]]) -> Clause:
    named = [each for group in groups for each in group]
    return Clause(span, named, _subjects(string, span, groups))


def _subjects(string: str, span: Span, groups: list[list[Named]]) -> list[Named]:
    for index, group in enumerate(groups):
        start, end = group[0].start, group[-1].end
        following = groups[index + 1] if index + 1 < len(groups) else []
        if following and following[0].start < end:
            return following  # a possible match, inside somebody else's name
        is_governed = _GOVERNED.search(string, max(span[0], start - 40), start)
        if not is_governed and _SAID_OF.match(string, end, span[1]):
            # "Ann's manager Bo Chen" is Bo Chen; "Ann's dog Pixie" is a fact about Ann.
            is_introduced = following and _POSSESSIVE.fullmatch(string, end, following[0].start)
            if is_introduced and _FULL_NAME.match(string, following[0].start, following[0].end):
                return following
            return group
        # Only a phrase that a comma closes may stand before the subject.
        if not following or "," not in string[end : following[0].start]:
            break
    return []
