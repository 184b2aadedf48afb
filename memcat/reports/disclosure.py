"""Decides what of a passage may be sent to the person that it is about.

The rules that say what goes with a person in an erasure say here what is theirs, and what is
somebody else's.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from memcat.detect.secrets import find_secrets
from memcat.model import well_formed
from memcat.passages.capitalised_names import name_shaped
from memcat.passages.leads import leads_in_fields, leads_in_prose
from memcat.passages.lexicon import is_word, key
from memcat.passages.markdown import body_start, front_matter
from memcat.passages.model import Cast, Passage, Span, Text
from memcat.passages.others import others_in, people_named
from memcat.passages.reading import passages_in
from memcat.passages.shapes.unwrapping import without_line_prefixes
from memcat.reports.bystanders import said_of_others
from memcat.reports.redaction import IDENTIFIER, PATH, SOMEONE_ELSE, Redacted
from memcat.subject import Identifier, Match, Matcher
from memcat.subject.masking import relabelled
from memcat.subject.suggestions import identifiers_in
from memcat.subject.vocabulary import is_everyday_word

_PERSON = 0  # in the cast; everybody else follows
_PART = r"[^\s\\/\"'`<>|()\[\],;]+"
_FOLDERS = rf"(?:{_PART}(?: [A-Z][\w-]*){{0,3}}[\\/]+)*"  # such as Application Support
_PATH = re.compile(
    rf"(?:(?<![\w:/.~<*-])|(?<=\\[nt])|(?<=\w:)(?!//))"
    rf"(?:file:/+|~[\\/]|\.\.?[\\/]|\$HOME/|%\w+%\\+|[A-Za-z]:[\\/]+|\\\\+|/(?={_PART}[/.]))"
    rf"{_FOLDERS}(?:{_PART})?(?<![.:])"
    r"|(?<![\w/.:@-])(?:[\w.-]{1,80}/){1,20}[\w.-]{1,120}\.[a-z]{1,5}\b"
    r"|(?<![\w-])(?:[A-Z]-)?-(?:home|Users|root)-[\w.-]+"  # a path as agents name a folder
    r"|\A[\w.-]+\.(?:md|txt|jsonl?)\Z"
)
_LINK_TO_A_NOTE = re.compile(r"\[([^\[\]\n]+)\]\([^()\s]+\.md\)")
_NOTE_MARKUP = re.compile(r"(?m)\A(?:description: |name: (?=[^\n]*\Z))|^#{1,6} |\A[-*] (?=.*\Z)")
_LABEL = re.compile(r"[^:;\d\n]{1,40}: *")
_BEFORE_A_VALUE = re.compile(r"""(?:[:=|\t>] *|["',]|\d,? |\A)\Z""")
_AFTER_A_VALUE = re.compile(r""" *(?:["'|\t\n<]|,\S|\Z)| \d""")
_HOUSE_NUMBER = re.compile(r"\d[a-z]?,? \Z")
_STREETS = ("Street", "Road", "Avenue", "Lane", "Drive", "Way", "Square", "Place")
_WORD = re.compile(r"[^\W\d_]{2,}")


class Discloser:
    def __init__(self, identifiers: Sequence[Identifier], texts: Iterable[str]) -> None:
        """`texts` are all the passages: who is named in full in one may be a surname in another."""
        self._identifiers, self._matcher = identifiers, Matcher([identifiers])
        named = {name for text in set(texts) for name in people_named(text)}
        others = frozenset(name for name in named if not self._is_their_name(name))
        self._cast = Cast([identifiers], self._matcher, others)
        own_words = {word for each in identifiers for word in _WORD.findall(each.text.casefold())}
        words = {word for name in others for word in name.split()} - own_words
        self._name_words = {word for word in words if not is_everyday_word(word)}

    def redacted(self, passage: str, *, shared: bool = False) -> Redacted:
        """`shared` says that the search saw somebody else in it, whom this text may not show."""
        string = _readable(passage)
        text = Text(string, "prose", self._matcher.find(string), self._cast)
        names = self._other_names(text)
        passages = passages_in(self._with_everybody(text, names))
        own = [each for each in passages if each.match.person == _PERSON]
        withheld = _places(said_of_others(text, names))
        if names:
            withheld |= _of_others(text, passages)
        elif shared:
            withheld = set(range(len(string)))
        sure = _places(_sure(text))
        layers = [
            (_places(names) - sure, SOMEONE_ELSE),
            (_places(self._unknown_identifiers(text, own)) - sure, IDENTIFIER),
            (_places(found.span() for found in _PATH.finditer(string)), PATH),
        ]
        return Redacted.of(string, withheld - sure, layers)

    def _is_their_name(self, name: str) -> bool:
        return any(match.certainty == "certain" for match in self._matcher.find(name))

    def _other_names(self, text: Text) -> list[Span]:
        """With what merely looks like a name, since a missed one costs more than a wrong one."""
        string = text.string
        names = others_in(text, 0, len(string))
        sure = _sure(text)
        taken, rest = _places([*names, *sure]), list(string)
        for place in _places(sure):
            rest[place] = "."
        guesses = [span for span in name_shaped("".join(rest)) if _may_be_a_person(string, *span)]
        words = _WORD.finditer(string)
        guesses += [word.span() for word in words if word[0].casefold() in self._name_words]
        for start, end in guesses:
            if taken.isdisjoint(range(start, end)):
                names.append((start, end))
                taken.update(range(start, end))
        return names

    def _with_everybody(self, text: Text, names: Sequence[Span]) -> Text:
        """The text as a search for all of these people at once would see it."""
        people, matches = [self._identifiers], _outside(text.matches, names)
        for start, end in names:
            name = text.string[start:end]
            who = Identifier(name, "email" if "@" in name else "name")
            if [who] not in people:
                people.append([who])
            matches.append(
                Match(
                    start=start,
                    end=end,
                    person=people.index([who]),
                    kind=who.kind,
                    rule="exact",
                    certainty="certain",
                )
            )
        matches.sort(key=lambda match: match.start)
        return replace(text, matches=matches, cast=replace(self._cast, people=people))

    def _unknown_identifiers(self, text: Text, own: Sequence[Passage]) -> Iterator[Span]:
        """Addresses and numbers, unless they are said of the person or stand in their record."""
        if not (found := identifiers_in(text.string)):
            return
        leads = list(leads_in_prose(text.string, self._cast, _PERSON))
        for passage in own:
            leads += leads_in_fields(passage.fields, self._cast, _PERSON)
        for start, end, identifier in found:
            if not any(lead.identifier.same_as(identifier.text) for lead in leads):
                yield start, end


def _of_others(text: Text, passages: Sequence[Passage]) -> set[int]:
    """The places of all that is somebody else's, or may be and is not surely the person's."""
    named = _places(_sure(text))
    own, theirs, doubtful = set[int](), set[int](), set[int]()
    for passage in passages:
        going = _places(edit[:2] for edit in passage.edits)
        is_certain = passage.certainty == "certain"
        if passage.match.person == _PERSON:
            own |= going if is_certain else set()
            if passage.reason in ("sentence", "identifier"):
                label = _LABEL.fullmatch(text.string, passage.span[0], passage.match.start)
                doubtful.update(range(label.end() if label else passage.span[0], passage.span[1]))
        elif is_certain and going.isdisjoint(named):
            theirs |= going
        else:
            doubtful |= going
        doubtful |= _places(edit[:2] for edit in passage.shared)
    return theirs | (doubtful - own)


def _readable(passage: str) -> str:
    """Without secrets, and without what only an agent needs: front matter, line numbers, links."""
    text = well_formed(passage).strip()
    text = relabelled(text, [(((each.start, each.end) for each in find_secrets(text)), "[secret]")])
    if bare := without_line_prefixes(text):
        text = bare.string
    text += "\n"
    description, body = front_matter(text).get("description", ""), text[body_start(text) :].strip()
    if description not in body:
        body = f"{description}\n\n{body}".strip()
    return _NOTE_MARKUP.sub("", _LINK_TO_A_NOTE.sub(r"\1", body))


def _may_be_a_person(string: str, start: int, end: int) -> bool:
    """A field's whole value, such as a town or an employer, needs evidence, as a street does."""
    before = string[max(start - 20, 0) : start]
    is_value = start and _BEFORE_A_VALUE.search(before) and _AFTER_A_VALUE.match(string, end)
    is_street = _HOUSE_NUMBER.search(before) and string[start:end].endswith(_STREETS)
    return not (is_value or is_street or is_word(key(string[start:end].split()[0])))


def _sure(text: Text) -> list[Span]:
    return [(match.start, match.end) for match in text.matches if match.certainty == "certain"]


def _outside(matches: Sequence[Match], names: Sequence[Span]) -> list[Match]:
    taken = _places(names)
    return [match for match in matches if taken.isdisjoint(range(match.start, match.end))]


def _places(spans: Iterable[Span]) -> set[int]:
    return {place for start, end in spans for place in range(start, end)}
