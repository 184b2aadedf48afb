"""Whom one passage names, and what it gives as theirs."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from memcat.passages.identifier_labels import is_anothers, is_role_address, sort_of, spaced_words
from memcat.passages.lexicon import key
from memcat.passages.others import other_people
from memcat.reports.people.sensitive import Sensitive, sensitive_in
from memcat.subject import Identifier
from memcat.subject.decoding import Decoded
from memcat.subject.suggestions import identifiers_in
from memcat.subject.vocabulary import HONORIFICS

_PLACEHOLDER = re.compile(
    r"(?:john|jane) (?:doe|roe|smith)|joe bloggs|\w+ mustermann|.*\b(?:test|example|bot)\b.*"
)
_MACHINE = re.compile(r"(?i)no-?reply|\[bot\]|gserviceaccount|\.(?:local|internal|calendar\..*)$")
_CALLED_A_BOT = re.compile(
    r"\**(?: is| ?[(,:—–-]) ?(?:(?:an?|the|our|my) )?(?:[a-z]+ )?"
    r"(?:AI (?:agent|assistant|persona)|(?:chat)?bot|subagent)(?=[).,;]|$| (?:that|for|who)\b)"
)
_LONGEST_LABEL = 40


@dataclass
class Mention:
    name: str  # empty for an address that stands alone
    identifiers: list[Identifier] = field(default_factory=list)
    sensitive: list[Sensitive] = field(default_factory=list)
    is_bot: bool = False


def mentions_in(text: str) -> list[Mention]:
    """Sensitive data with nobody before it has a mention without name or identifier."""
    spans = other_people(text)
    things: list[tuple[int, int, str | Identifier | Sensitive]] = []
    for start, end in spans:
        if text[start] == "@":
            things.append((start, end, Identifier(text[start:end], "id")))
        elif "@" not in text[start:end] and (name := _name(text[start:end])):
            things.append((start, end, name))
    for start, end, identifier in identifiers_in(text):
        is_personal = any(low <= start < high for low, high in spans)
        if identifier.kind != "email" or (is_personal and _is_mailbox(identifier.text)):
            things.append((start, end, identifier))
    things += [(start, start, sensitive) for start, sensitive in sensitive_in(text)]
    mentions: list[Mention] = []
    reach = 0  # where the latest mention ends
    for start, end, thing in sorted(things, key=lambda each: each[:2]):
        if isinstance(thing, str):
            mentions.append(Mention(thing, is_bot=bool(_CALLED_A_BOT.match(text, end))))
        elif isinstance(thing, Sensitive):
            mentions = mentions or [Mention("")]
            mentions[-1].sensitive.append(thing)
            continue
        elif mentions and _goes_on(mentions[-1], text[reach:start], thing):
            mentions[-1].identifiers.append(thing)
        elif thing.kind == "email":
            mentions.append(Mention("", [thing]))
        else:
            continue
        reach = end
    return mentions


def name_key(name: str) -> tuple[str, ...]:
    """The same for Müller, Mueller and MULLER."""
    return tuple(re.findall(r"[^\W\d_]+", re.sub("(?<=[aou])e", "", key(name))))


def spellings_as_account(name: tuple[str, ...]) -> set[str]:
    """How a mailbox or a login is called after a full name."""
    first, last = name[0], name[-1]
    return {"".join(name), first + last, last + first, first[0] + last}


def account_of(address: str) -> str:
    return "".join(name_key(re.split("[@+]", address)[0]))


def _name(written: str) -> str:
    written = Decoded(written).text
    surname, comma, given = written.partition(", ")
    words = (f"{given} {surname}" if comma else written).split()
    name = " ".join(word for word in words if key(word).rstrip(".") not in HONORIFICS)
    return name if name_key(name) and not _PLACEHOLDER.fullmatch(name.lower()) else ""


def _is_mailbox(address: str) -> bool:
    is_locale = address[-1].isupper() and not address.isupper()  # sd_IN@devanagari.UTF-8
    return not is_locale and not is_role_address(address) and not _MACHINE.search(address)


def _goes_on(mention: Mention, between: str, identifier: Identifier) -> bool:
    """Whether only signs and a label stand between a person and this identifier."""
    if len(between) > _LONGEST_LABEL or is_anothers(between):
        return False
    if sort_of(between):
        return len(spaced_words(between).split()) <= 4
    if spaced_words(between) or "\n" in between:
        return False
    is_next_in_list = identifier.kind == "email" and (
        between == ", " or any(each.kind == "email" for each in mention.identifiers)
    )
    return not is_next_in_list
