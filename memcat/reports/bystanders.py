"""What the person's own sentences and records say of other people, named or not.

An erasure takes "Ann is away because her brother has cancer" whole. A report to Ann may not.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from memcat.passages import lexicon
from memcat.passages.clauses import ASIDE
from memcat.passages.model import Span, Text
from memcat.passages.name_cues import KIN
from memcat.passages.pronouns import Gender, gender_of, opening_pronoun
from memcat.passages.sentences import sentence_around, sentences_in
from memcat.passages.shapes.forest import records_in
from memcat.passages.shapes.labels import words_of
from memcat.passages.shapes.tree import Node
from memcat.subject import Match

_WOMAN = (
    "wife|widow|fiancée|girlfriend|(?:grand|step)?(?:mother|daughter)|mum|mom|grandma|sister|aunt|"
    "niece|woman|girl|landlady|(?:ehe)?frau|tochter|mutter|schwester|oma|tante|freundin|kollegin|"
    "nachbarin|chefin|femme|épouse|fille|mère|sœur|esposa|mujer|hija|hermana|madre|moglie|figlia|"
    "sorella|filha|irmã|mãe|vrouw|dochter|moeder|zus"
)
_MAN = (
    "husband|widower|boyfriend|(?:grand|step)?(?:father|son)|dad|grandpa|brother|uncle|nephew|boy|"
    "(?:ehe)?mann|sohn|vater|bruder|opa|onkel|freund|kollege|nachbar|mari|époux|fils|père|frère|"
    "marido|esposo|hijo|hermano|padre|marito|figlio|fratello|filho|irmão|zoon|vader|broer"
)
_RELATIVE = (
    rf"(?P<female>{_WOMAN})|(?P<male>{_MAN})|{KIN}|(?:grand|step)?(?:parent|children)|kid|baby|"
    "twin|sibling|relative|in-law|dependant|guardian|next of kin|emergency contact|eltern|kinder|"
    "enfant"
)
_ACQUAINTANCE = (
    "colleague|co-?worker|teammate|friend|boss|manager|supervisor|assistant|secretary|employee|"
    "neighbou?r|(?:room|flat|house)mate|landlord|lodger|carer|nanny|doctor|gp|therapist|nurse|"
    "lawyer|solicitor|teacher|coach|intern|witness|guarantor|family|vermieter(?:in)?|arzt|ärztin|"
    "collègue|amie?|voisine?|colega|collega|amig[oa]|amic[oa]|vecin[oa]|jefe|vriend(?:in)?|"
    "c[efot]o"
)
# After "the", these words go on about the person themselves.
_LIKE_THEM = "customer|client|patient|tenant|candidate|applicant|student|user|guest|caller|person"
_WHOSE = (
    "her|his|their|my|your|another|other|ihre?[mnrs]?|[sm]eine?[mnrs]?|[sm](?:on|a|es)|sus?|mis?|"
    "su[oa]|mi[oa]|seu|meu|minha|haar|zijn|mijn"
)
_ARTICLE = "the|an?|one|two|both|der|die|eine?[mnr]?|une?|una|een"
_LINK = "and|or|but|that|to|for|about|on|in|at|of|by|from|with|as|because|when|if|und|oder|et|y"
_MODIFIERS = rf"(?:(?!(?:{_LINK}|{_WHOSE}|{_ARTICLE}|is|was)\b)[\w-]+ ){{0,2}}"
_END = r"(?:s|-in-law)?\b(?![/_-]| (?:process|folder|director|node|element|class|compan|task))"
_UNNAMED = re.compile(
    rf"(?:(?:\b(?:(?P<whose>{_WHOSE})|{_ARTICLE})|(?<=\w['’]s)) (?P<modifiers>{_MODIFIERS}))?"
    rf"(?<![\w/.@])(?:(?P<relative>{_RELATIVE})|{_ACQUAINTANCE}|(?P<like_them>{_LIKE_THEM})){_END}"
    r"|\b(?P<someone>someone|somebody|jemand|quelqu['’]un|alguien|qualcuno|iemand)\b",
    re.IGNORECASE,
)
_A_RELATIVE = re.compile(rf"\b(?:{_RELATIVE}){_END}", re.IGNORECASE)
_UNDER_A_RELATIVE = re.compile(
    rf"(?im)^[*_]*(?:(?:{_WHOSE}) )?(?:{_RELATIVE})s?[*_:]*\n\n?(?! )(?P<under>(?:.+\n?)+)"
)
# "Ann is a single mother", "works as a nurse", "Ann, a nurse from Graz"
_IS_THE_PERSON = re.compile(
    r"(?:\b(?:is|was|am|as|be|been|became|ist|war|als|est|es)(?: now| not| also)?|['’]m) \Z"
)
_OPENS_A_STATEMENT = re.compile(r"""(?:\A|[\n"|:;,(.!?]|\b(?:and|but|because|that))[-*\s]*\Z""")
_NOTHING_SAID = re.compile(r"\s*(?:[.;!?\n\"|)]|\Z|,? ?(?:and|or|but|und|oder|et|y)\b)")
_VERB = re.compile(
    rf" (?!(?:{_LINK}|{_WHOSE}|{_ARTICLE}|she|he|yesterday|today|last|next|again|too)\b)[^\W\d_]"
)
_DESCRIPTION = re.compile(rf"{ASIDE}+|(?:['’]s |, (?!(?:and|but|so|then|she|he)\b))")
_CLAUSE_END = re.compile(rf"{ASIDE}|(?P<end>[;|\t)]|\\?\"(?=\s*[,}}\]]|\Z))")
_PRONOUN = re.compile(r"\b(?:(?P<female>[Ss]he)|(?P<male>[Hh]e))\b")
_BACK_TO = re.compile(r",? (?:(?:and|but|so|that|because|when|while) )?(?=s?he\b)")


class _Bystander(NamedTuple):
    start: int  # of what is withheld
    end: int  # of the words that stand for them
    gender: Gender
    is_described: bool  # the rest of the clause is about them


def said_of_others(text: Text, names: Sequence[Span]) -> Iterator[Span]:
    """`names` are where the text names somebody else. The spans may overlap."""
    own = _gender_of_person(text)
    fields = [field for record in _all_records(text) for field in record.walk()]
    labels = {field.label for field in fields if _is_a_relatives(field.label)}
    in_labels = {field.start for field in fields if field.label in labels and field.label_span}
    in_labels |= {text.string.find(f"{label},") for label in labels}  # a table's heading
    unnamed = [each for each in _unnamed(text) if each.start not in in_labels]
    for other in (*_named(text, names), *unnamed, *_by_pronoun(text, own)):
        is_unlike = "unknown" not in (own, other.gender) and own != other.gender
        surely_own = own if is_unlike else None
        end = sentence_around(text.string, other.end - 1, other.end)[1]
        if other.is_described:
            yield other.start, _end_of_remark(text, other.end, end, surely_own)
        yield from _going_on(text, end, other, surely_own)
    for field in fields:  # such as `"spouse": {…}`, or the cell under `father_job`
        if field.label in labels:
            yield from (each.span for each in field.walk() if each.kind == "value")
    yield from (found.span("under") for found in _UNDER_A_RELATIVE.finditer(text.string))


def _named(text: Text, names: Sequence[Span]) -> Iterator[_Bystander]:
    for start, end in names:
        if _DESCRIPTION.match(text.string, end) or _VERB.match(text.string, end):
            yield _Bystander(end, end, gender_of(text.string[start:end]), True)


def _unnamed(text: Text) -> Iterator[_Bystander]:
    string = text.string
    for found in _UNNAMED.finditer(string):
        before = string[max(found.start() - 20, 0) : found.start()]
        is_owned = bool(found["whose"]) or found[0].startswith(" ")
        is_apposition = any(string[each.end : found.start()] == ", " for each in text.matches)
        if not is_owned and (found["like_them"] or is_apposition or _IS_THE_PERSON.search(before)):
            continue
        is_described = bool(found["modifiers"]) or not _NOTHING_SAID.match(string, found.end())
        is_bare = found["modifiers"] is None and not found["someone"]
        if is_bare and not (found["relative"] and _OPENS_A_STATEMENT.search(before)):
            continue
        gender: Gender = "female" if found["female"] else "male" if found["male"] else "unknown"
        yield _Bystander(found.start(), found.end(), gender, is_described)


def _by_pronoun(text: Text, own: Gender) -> Iterator[_Bystander]:
    """A "he" in a passage about a woman is somebody else, whoever it is."""
    if own == "unknown":
        return
    other: Gender = "male" if own == "female" else "female"
    for found in _PRONOUN.finditer(text.string):
        if found[other]:
            yield _Bystander(*found.span(), other, True)


def _end_of_remark(text: Text, start: int, end: int, own: Gender | None) -> int:
    """Where the clause ends, or comes back to the person by name or by their `own` pronoun."""
    string = text.string
    named = (m.start for m in text.matches if m.start >= start and m.certainty == "certain")
    end = min(end, next(named, end))
    end = next((e.start() for e in _CLAUSE_END.finditer(string, start, end) if e["end"]), end)
    for joint in _BACK_TO.finditer(string, start, end):
        if own and opening_pronoun(string, joint.end()) == own:
            return joint.start()
    return end


def _going_on(text: Text, start: int, other: _Bystander, own: Gender | None) -> Iterator[Span]:
    """The next sentences of the line, for as long as their pronoun may mean the other."""
    string = text.string
    line_end = (string + "\n").index("\n", start)
    for first, last in sentences_in(string, (start, line_end)):
        pronoun = opening_pronoun(string, first)
        fits = other.gender == "unknown" or pronoun in (other.gender, "unknown")
        if not pronoun or pronoun == own or not fits:
            return
        yield first, _end_of_remark(text, first, last, own)


def _all_records(text: Text) -> list[Node]:
    """Only paragraphs with a match are read, so each is given one at its last character."""
    ends = [
        Match(start=start, end=end, person=0, kind="name", rule="exact", certainty="possible")
        for start, end in (each.span() for each in re.finditer(r".(?=\n\n|\Z)", text.string))
    ]
    matches = sorted([*text.matches, *ends], key=lambda each: each.start)
    return records_in(replace(text, matches=matches))


def _is_a_relatives(label: str) -> bool:
    return bool(_A_RELATIVE.search(" ".join(words_of(label))))


def _gender_of_person(text: Text) -> Gender:
    """Only where two guesses agree, since a wrong one would withhold all that is said of them."""
    name = next((each.text for each in text.cast.people[0] if each.kind == "name"), "")
    guess = gender_of(name)
    is_listed = name and lexicon.gender_of(lexicon.key(name.split()[0])) == guess
    return guess if is_listed else "unknown"
