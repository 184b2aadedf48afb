"""Joins mentions into people: a full name with its addresses, numbers and short forms."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from memcat.passages.lexicon import is_only_a_given_name, key
from memcat.reports.people.mentions import Mention, account_of, name_key, spellings_as_account
from memcat.reports.people.sensitive import Sensitive

Key = tuple[str, ...]  # the words of a name, or one address
_TEST_ADDRESS = re.compile(
    r"(?i)^(?:test|user|foo|bar|me|you|your|someone|somebody|name|email|\w)[\d._-]*\w?@"
    r"|[@.](?:example|test|domain|foo|company)\.\w+$|\.(?:test|example|invalid|localhost)$"
)


class Sighted(NamedTuple):
    mention: Mention
    passage: int  # the same for all copies of it
    store: str


@dataclass
class KnownPerson:
    name: str
    identifiers: list[str]  # other spellings and short forms of the name too
    passages: int
    stores: list[str]
    is_owner: bool
    sensitive: list[dict[str, str]] = field(default_factory=list)


def people_of(sightings: Sequence[Sighted], owner: Sequence[str]) -> list[KnownPerson]:
    """The most known first. `owner` has the names and addresses of the laptop's owner."""
    index = _Index([each.mention for each in sightings], owner)
    groups: dict[Key, list[Sighted]] = defaultdict(list)
    for each in sightings:
        if who := index.whose(each.mention):
            groups[who].append(each)
    people = [
        _person(group, who == index.owner)
        for who, group in groups.items()
        if not any(each.mention.is_bot for each in group)
    ]
    known = filter(_is_somebody, people)
    return sorted(known, key=lambda each: (-each.passages, -len(each.stores), each.name))


def as_listed(found: Iterable[Sensitive]) -> list[dict[str, str]]:
    return [each._asdict() for each in sorted(set(found))]


class _Index:
    def __init__(self, mentions: Sequence[Mention], owner: Sequence[str]) -> None:
        self._by_word: dict[str, set[Key]] = defaultdict(set)
        self._by_account: dict[str, set[Key]] = defaultdict(set)
        self._beside: dict[str, Counter[Key]] = defaultdict(Counter)  # by address
        self._names = {name_key(each.name) for each in mentions}
        own_names = [name_key(text) for text in owner if "@" not in text and name_key(text)]
        for name in {*own_names, *(name_key(each.name) for each in mentions)}:
            if len(name) > 1 and len(name[0]) > 1:
                for word in (name[0], name[-1]):
                    self._by_word[word].add(name)
                for account in spellings_as_account(name):
                    self._by_account[account].add(name)
        for each in mentions:
            if each.name:
                for address in _addresses(each):
                    self._beside[address][self._in_full(name_key(each.name))] += 1
        own_addresses = [text.lower() for text in owner if "@" in text]
        self._own = {*own_names, *map(self._of_address, own_addresses)}
        self.owner: Key = ("@",)  # no name or address has this key

    def whose(self, mention: Mention) -> Key:
        name, addresses = name_key(mention.name), _addresses(mention)
        goes_by_address = len(name) < 2 and addresses
        who = self._of_address(addresses[0]) if goes_by_address else self._in_full(name)
        return self.owner if who in self._own else who

    def _in_full(self, name: Key) -> Key:
        """A short form is somebody's only if it can be nobody else's."""
        candidates: set[Key] = set()
        if len(name) == 1:
            candidates = self._by_word.get(name[0], set())
        elif len(name) == 2 and len(name[0]) == 1:
            candidates = self._by_account.get("".join(name), set())
        return next(iter(candidates)) if len(candidates) == 1 else name

    def _of_address(self, address: str) -> Key:
        if beside := self._beside.get(address):
            return max(beside, key=lambda name: (len(name) > 1, beside[name]))
        account = account_of(address)
        if (account,) in self._names and not _TEST_ADDRESS.search(address):
            return (account,) if account not in self._by_word else (address,)
        candidates = self._by_account.get(account, set())
        return next(iter(candidates)) if len(candidates) == 1 else (address,)


def _addresses(mention: Mention) -> list[str]:
    return [each.text.lower() for each in mention.identifiers if each.kind == "email"]


def _person(group: Sequence[Sighted], is_owner: bool) -> KnownPerson:
    mentions = [each.mention for each in group]
    names = Counter(each.name for each in mentions if each.name)
    in_order = sorted(names, key=lambda name: (" " not in name, name.isascii(), -names[name]))
    others = [each.text for mention in mentions for each in mention.identifiers]
    distinct: dict[str, str] = {}
    for text in (*in_order[:1], *others, *in_order[1:]):
        distinct.setdefault(text.lower(), text)
    name, *identifiers = distinct.values()
    return KnownPerson(
        name=name,
        identifiers=identifiers if names else [name, *identifiers],
        passages=len({each.passage for each in group}),
        stores=sorted({each.store for each in group}),
        is_owner=is_owner,
        sensitive=as_listed(found for each in mentions for found in each.sensitive),
    )


def _is_somebody(person: KnownPerson) -> bool:
    """A test address needs a name beside it, and one word needs to be a name and nothing else."""
    if person.is_owner:
        return True
    if "@" in person.name:
        return not _TEST_ADDRESS.search(person.name)
    is_one_word = " " not in person.name and person.name.isascii()
    return not is_one_word or bool(person.identifiers) or is_only_a_given_name(key(person.name))
