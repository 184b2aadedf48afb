"""The further identifiers that a person's own passages give for them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from memcat.model import UsageError
from memcat.passages.identifier_labels import (
    Sort,
    is_anothers,
    is_role_address,
    sort_of,
    spaced_words,
)
from memcat.passages.model import Cast, Field, Span
from memcat.passages.others import other_people
from memcat.passages.patterns import regex
from memcat.subject import Identifier
from memcat.subject.letters import BARE, fold
from memcat.subject.suggestions import identifiers_in

ROLE = "it is a role's address"
PLAIN = "it is too plain to name one person"
UNLABELLED = "nothing says that it is theirs"

_IBAN = r"[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){3,7}(?: ?[A-Z0-9]{1,3})?"
_VALUE = regex(
    rf"(?<![\w@/.-])(?:{_IBAN}|\d{{3,4}}(?:[ -]\d{{2,4}}){{2,4}}|@[A-Za-z][\w.]{{1,38}}\w"
    r"|(?=[\w./-]{0,40}\d)[A-Za-z0-9][\w./-]{0,62}[A-Za-z0-9])(?![\w@])"
)
_DATE_OR_VERSION = regex(
    r"v?\d{1,4}(?:\.\d{1,4}){1,3}|\d{1,4}([-/])\d\d?\1\d{1,4}(?:T.*)?|(?:19|20)\d\d[01]\d[0-3]\d"
)
_PRONOUN = (
    "her|his|my|their|she|he|him|me|i|ihre?|seine?|meine?|son|sa|mon|ma|su|mi|suo|sua|mio|haar"
    "|zijn|mijn"
)
# All that may stand between a person and their own identifier, beside its label.
_FILLER = regex(
    rf"(?:{_PRONOUN}|s|the|an?|and|or|is|are|was|has|have|uses|with|at|on|via|by|under|now|also|new"
    r"|old|own|current|private|personal|work|home|direct|primary|second|preferred|best|can|be|reach"
    r"|you|please|reached|reachable|call|text|write|to|mailto|address|line|number|no|nr|#|id|e|of|date|bank"
    r"|ist|lautet|und|unter|erreichbar|nummer|adresse|est|et|au|numéro|de|es|y|número|il|è|en)"
)
_PRONOUN_WORD = regex(rf"\b(?:{_PRONOUN})\b")
_POSSESSIVE = regex(rf"(?:^| )(?:{_PRONOUN})(?: \w+){{1,5}}$")
_BORDER = regex(r"(?:(?<!\bno)(?<!\bnr)(?<!\btel)[.!?](?=\s)|[\n;])", re.IGNORECASE)
_LABELLED_WORD = regex(r"(?m)^[-*\s]*([^\W\d_][\w ]{1,20})\**:\**[ \t]+([A-Za-z][\w.-]+)\s*$")
# Where a record keeps a person's own fields one level down.
_CONTAINERS = ("properties", "profile", "attributes", "fields", "details", "data", "traits", "name")
_REACH = 160
_LONGEST_TEXT = 20_000


class Lead(NamedTuple):
    identifier: Identifier
    sort: Sort
    label: str = ""  # as words
    doubt: str = ""  # why it can only be suggested


class Sighting(NamedTuple):
    """A passage that is certainly about someone whom the search looks for."""

    place: str  # for people to read
    leads: tuple[Lead, ...]
    found_by: frozenset[str]  # the keys of the addresses, numbers and ids that matched in it
    has_name: bool


def leads_in_fields(fields: Sequence[Field], cast: Cast, person: int) -> Iterator[Lead]:
    """Of a record that is the person's."""
    named = {_holder(each.label) for each in fields if _is_their_name(each, cast, person)}
    for label, value in fields:
        if is_anothers(label):
            continue
        last = label.rpartition(".")[2] or label
        sort = sort_of(last) or sort_of(label)
        if not sort and spaced_words(last) in ("id", "uuid") and _holder(label) in named:
            sort = "id"  # otherwise it is that of their ticket or payment
        if sort and (lead := _lead(value.strip(), sort, last, cast, person)):
            yield lead
        else:
            yield from leads_in_prose(value, cast, person, is_theirs=False)


def leads_in_prose(
    text: str, cast: Cast, person: int, *, is_theirs: bool = True, own: Sequence[Span] | None = None
) -> Iterator[Lead]:
    """Those said of the person. In a text that `is_theirs`, "Phone: …" is enough for that.

    `own` is where the text names them, if that is known.
    """
    text = text[:_LONGEST_TEXT]
    if is_theirs:
        for label, value in _LABELLED_WORD.findall(text):
            if sort_of(label) == "handle" and not is_anothers(label):
                yield from filter(None, [_lead(value, "handle", label, cast, person)])
    if not (values := _values(text)):
        return
    if own is None:
        own = [(m.start, m.end) for m in cast.matcher.find(text) if m.person == person]
    for start, end in values:
        anchor = max((high for _, high in own if high <= start), default=0)
        between = _without(text, anchor, start, values)
        clause = _BORDER.split(between)[-1][-_REACH:]
        label = _label_in(clause)
        is_beside = bool(anchor) and clause == between and _only_labels(clause)
        is_claimed = bool(label) and (
            bool(_POSSESSIVE.search(spaced_words(clause)))
            or (is_theirs and _only_labels(clause) and ":" in clause)
        )
        is_claimed |= _only_labels(clause) and bool(_PRONOUN_WORD.search(spaced_words(clause)))
        if is_anothers(clause) or not (is_beside or is_claimed or label):
            continue
        lead = _lead(text[start:end], sort_of(label), label, cast, person)
        if lead is None:
            continue
        if not label and lead.sort == "email" and between.strip() in (",", "and", "&"):
            is_beside = _resembles(lead.identifier.text, cast, person)  # or the next in a list
        if is_anothers(between) or other_people(between, cast.others):
            is_claimed = False
        if is_beside or is_claimed:
            yield lead
        elif not other_people(clause, cast.others):
            yield lead._replace(doubt=lead.doubt or UNLABELLED)


def is_said_of_another(text: str, span: Span, cast: Cast) -> bool:
    """Such as "Bo Chen (030 901820)", "Bo's mobile is …" or "the switchboard is …"."""
    clause = _BORDER.split(text[max(0, span[0] - _REACH) : span[0]])[-1]
    own = [(match.start, match.end) for match in cast.matcher.find(clause)]
    others = [
        (start, end)
        for start, end in other_people(clause, cast.others)
        if not any(start < high and low < end for low, high in own)
    ]
    nearest = max([*own, *others], key=lambda each: each[1], default=(0, 0))
    rest = clause[nearest[1] :]
    if nearest in others:
        return _only_labels(rest) and bool(_label_in(rest) or re.search("[(<]", rest))
    last_words = " ".join(spaced_words(rest).split()[-3:])
    return not _is_id(text, span) and is_anothers(last_words)


def _is_id(text: str, span: Span) -> bool:
    """A customer's number may well follow "our" or "support". Their phone number does not."""
    return not any(each.kind != "id" for _, _, each in identifiers_in(text[span[0] : span[1]]))


def is_labelled(text: str, start: int) -> bool:
    """Whether the words before a plain number say that it stands for a person."""
    words = spaced_words(text[max(0, start - 40) : start]).removesuffix("s").split()[-3:]
    return sort_of(" ".join(words)) in ("id", "account") or words[-1:] == ["id"]


def _values(text: str) -> list[Span]:
    if not re.search(r"[@\d]", text):
        return []
    spans = [(start, end) for start, end, _ in identifiers_in(text)]
    spans += [found.span() for found in _VALUE.finditer(text)]
    values: list[Span] = []
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not values or start >= values[-1][1]:
            values.append((start, end))
    return values


def _without(text: str, start: int, end: int, values: Sequence[Span]) -> str:
    """One identifier may follow another: "Ann Lee (ann@x.org, 030 901820)"."""
    pieces = []
    for low, high in values:
        if start <= low and high <= end:
            pieces.append(text[start:low])
            start = high
    return "\0".join([*pieces, text[start:end]])


def _label_in(clause: str) -> str:
    """The last few words, if they say what sort of identifier follows."""
    words = spaced_words(clause.rpartition("\0")[2]).split()
    while words and words[-1] in ("is", "was", "now", "ist", "lautet", "est", "es", "è", "as"):
        words.pop()
    endings = (" ".join(words[-count:]) for count in (1, 2, 3))
    return next((ending for ending in endings if sort_of(ending)), "")


def _only_labels(clause: str) -> bool:
    for piece in clause.split("\0"):
        label = _label_in(piece).split()
        if not all(w in label or _FILLER.fullmatch(w) for w in spaced_words(piece).split()):
            return False
    return True


def _lead(value: str, sort: Sort | None, label: str, cast: Cast, person: int) -> Lead | None:
    label = spaced_words(label)
    if sort == "birth":
        return Lead(Identifier(value, "id"), sort, label, PLAIN) if len(value) <= 20 else None
    parsed = None
    with suppress(UsageError):
        parsed = Identifier.parse(value)
    if parsed is None or "erased" in value:
        return None
    if parsed.kind == "email":
        return Lead(parsed, "email", label, ROLE if is_role_address(parsed.text) else "")
    if sort == "phone" or (not sort and parsed.kind == "phone" and identifiers_in(value)):
        if parsed.kind == "phone" and not _DATE_OR_VERSION.fullmatch(value):
            return Lead(parsed, "phone", label, PLAIN if len(set(value)) < 4 else "")
        if not value.startswith("@"):
            return None
    if sort == "handle" or value.startswith("@"):
        if " " in value or "/" in value:
            return None
        is_plain = _is_plain(value) or (
            value.lstrip("@").isalpha() and not _is_made_of_their_name(value, cast, person)
        )
        return Lead(Identifier(value, "id"), "handle", label, PLAIN if is_plain else "")
    if sort == "email" or not _VALUE.fullmatch(value):
        return None
    if re.fullmatch(_IBAN, value) or identifiers_in(value)[:1] == [(0, len(value), parsed)]:
        sort = sort or ("id" if value[0].isalpha() else None)  # its form is its label
    if sort is None and (_is_plain(value) or not value[0].isalpha()):
        return None  # an amount, a date or a time
    doubt = PLAIN if _is_plain(value) else "" if sort else UNLABELLED
    return Lead(Identifier(value, "id"), sort or "id", label, doubt)


def _is_plain(value: str) -> bool:
    characters = re.sub(r"[\W_]", "", value)
    if _DATE_OR_VERSION.fullmatch(value) or len(set(characters)) < 3:
        return True
    return len(characters) < (8 if characters.isdigit() else 5)


def _name_words(cast: Cast, person: int) -> list[str]:
    names = (each.text for each in cast.people[person] if each.kind == "name")
    return [word for name in names for word in re.findall(r"\w{3,}", fold(name).translate(BARE))]


def _resembles(address: str, cast: Cast, person: int) -> bool:
    return any(word[:4] in fold(address).partition("@")[0] for word in _name_words(cast, person))


def _is_made_of_their_name(handle: str, cast: Cast, person: int) -> bool:
    """`kbrennan`, but not `brennan` or `admin`, which others may be called too."""
    handle, words = fold(handle).lstrip("@"), _name_words(cast, person)
    return len(handle) >= 7 and handle not in words and any(word in handle for word in words)


def _is_their_name(field: Field, cast: Cast, person: int) -> bool:
    last = spaced_words(field.label.rpartition(".")[2])
    is_own_label = last.endswith("name") or sort_of(last) in ("email", "phone")
    is_own_label &= not re.match("(?:customer|client|requester|user|patient|contact) .", last)
    return is_own_label and any(m.person == person for m in cast.matcher.find(field.value))


def _holder(label: str) -> str:
    """The object that a field describes."""
    parents = label.split(".")[:-1]
    while parents and parents[-1].lower() in _CONTAINERS:
        parents.pop()
    return ".".join(parents)
