"""Whose a record is: the sought person's, somebody else's, or nobody's."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from memcat.passages.model import Span, Text
from memcat.passages.others import other_people
from memcat.passages.patterns import regex
from memcat.passages.shapes.labels import Role, words_of
from memcat.passages.shapes.tree import Node
from memcat.passages.shapes.unwrapping import unescaped
from memcat.subject import Match
from memcat.subject.vocabulary import TITLES

NAMES: tuple[Role, ...] = ("name", "given", "surname")
OWN: tuple[Role, ...] = (*NAMES, "contact", "id")
BESIDE: tuple[Role, ...] = ("side", "recipient")  # people who are not what a record is about

_BEFORE = regex(
    rf"""(?i)[\s"'*_`<\[(@+\\]*(?:(?:{"|".join(sorted(TITLES))})\.?\s+)*(?:\w+[:=])*"""
    r"""|[^<(@\n]{1,60}[<(](?:mailto:)?"""
)
_AFTER = regex(r"""[\s"'*_`\\.]*(?:\Z|[<>(\[\]),;|/@·—–]|- |[A-Z]{1,4}\Z|[\w.+-]+@|\+?\d)""")
_FULL_NAME = regex(r"[^\W\d_a-z][\w'’.-]*(?:,? [^\W\d_][\w'’.-]*){1,3}")
_LONGEST_NAME_FIELD = 200
_HIGHEST_CLIMB = 8


class Owners:
    """Answers for one person in one text."""

    def __init__(self, text: Text, person: int) -> None:
        self._text, self._string, self._person = text, text.string, person
        self._matches = [match for match in text.matches if match.person == person]
        self._has_name = any(known.kind == "name" for known in text.cast.people[person])
        self._is_others: dict[Node, bool] = {}
        self._joined: dict[Node, Match | None] = {}
        self._roles: dict[Node, set[Role]] = {}
        self._first_other: dict[Node, int] = {}

    def matches_in(self, span: Span) -> list[Match]:
        low = bisect_left(self._matches, span[0] + 1, key=lambda match: match.end)
        high = bisect_left(self._matches, span[1], key=lambda match: match.start)
        return self._matches[low:high]

    def roles_in(self, record: Node) -> set[Role]:
        if record not in self._roles:
            self._roles[record] = {child.role for child in record.children}
        return self._roles[record]

    def stands_for_them(self, span: Span, match: Match) -> bool:
        """Whether a value is the person, as "Ann Lee (C-17)" is and "Call Ann Lee" is not."""
        if span[1] - span[0] > _LONGEST_NAME_FIELD:
            return False
        before = self._string[span[0] : max(span[0], match.start)]
        after = self._string[min(match.end, span[1]) : span[1]]
        if not (_BEFORE.fullmatch(before) and _AFTER.match(after)) or re.search(
            r"\n\s*+[^<]", after
        ):
            return False
        return not (self._has_name and self._others(span, addresses=False))

    def name_in_two_fields(self, value: Node) -> Match | None:
        """The full name, if this value is half of it and the other half is in the same record."""
        record = self.record_of(value)
        if record is None:
            return None
        if record not in self._joined:
            found = (self._as_full_name(*pair) for pair in _halves(record))
            self._joined[record] = next(filter(None, found), None)
        return self._joined[record]

    def _as_full_name(self, given: Node, surname: Node) -> Match | None:
        inside = self.matches_in(given.span) + self.matches_in(surname.span)
        if not inside or surname.span[1] - surname.span[0] + given.span[1] - given.span[0] > 100:
            return None
        name = f"{self.value(given)} {self.value(surname)}"
        for found in self._text.cast.matcher.find(name):
            is_whole = found.start <= name.index(" ") < found.end and found.end == len(name)
            if found.person == self._person and found.rule != "lone-name" and is_whole:
                return replace(found, start=inside[0].start, end=inside[0].end)
        return None

    def value(self, node: Node) -> str:
        return unescaped(self._string, node).string.strip()

    def record_of(self, value: Node) -> Node | None:
        """The object that has this value, alone or in a list such as `emails`."""
        holder = value.parent
        if holder and holder.kind == "list":
            holder = holder.parent if holder.label else None
        return holder if holder and holder.kind != "list" else None

    def whole_record(self, record: Node) -> Node:
        """Up to the list that holds it, through the fields that say whom a record is about."""
        for _ in range(_HIGHEST_CLIMB):
            holder, role = record.parent, record.role
            if holder and holder.kind == "list":
                is_one_of_theirs = holder.role in (*OWN, "sender") and not _has_name_and_more(
                    record
                )
                if not is_one_of_theirs:
                    break
                role = holder.role
                holder = holder.parent
            if holder is None or holder.kind in ("list", "settings"):
                break
            if role not in (*OWN, "about", "sender", "part", "value") or _is_author(record):
                break
            if self.is_others(holder) and not _is_named_itself(record, holder):
                break
            record = holder
        return record

    def is_others(self, record: Node) -> bool:
        """Whether its own name, or else the field that says whom it is about, is another's."""
        if record not in self._is_others:
            names = list(_values_of(record, NAMES))
            self._is_others[record] = self._name_another(record, names or list(_about(record)))
        return self._is_others[record]

    def _name_another(self, record: Node, names: list[Node]) -> bool:
        if not self._has_name or any(map(self._is_them, names)):
            return False
        roles = {role_in_record(name) for name in names if self.value(name)}
        if {"given", "surname"} <= roles:
            return True
        has_contact = any(_values_of(record, ("contact",)))
        for name in names:
            if self._others(name.span):
                return True
            is_sure_label = has_contact or name.role in ("about", "surname")
            if (
                is_sure_label
                and self.matches_in(name.span)
                and _FULL_NAME.fullmatch(self.value(name))
            ):
                return True  # they share a given name or a surname, and no more
        return False

    def _is_them(self, name: Node) -> bool:
        inside = self.matches_in(name.span)
        if any(match.rule != "lone-name" for match in inside):
            return True
        return bool(inside) and self.name_in_two_fields(name) is not None

    def names_another(self, node: Node) -> bool:
        """Whether a field holds somebody else, and not the person."""
        values = [each for each in _near(node) if each.kind == "value"]
        if any(map(self._is_them, values)):
            return False
        return self.is_others(node) or any(self._others(each.span) for each in values)

    def is_first_person_of(self, row: Node, cell: Node) -> bool:
        if row not in self._first_other:
            others = (
                each for each in row.children if each.role not in BESIDE and self.is_a_person(each)
            )
            self._first_other[row] = next((each.span[0] for each in others), row.span[1])
        return cell.span[0] < self._first_other[row]

    def is_a_person(self, cell: Node) -> bool:
        """Whether a value is somebody else's name and nothing more."""
        if not self._has_name or cell.kind != "value" or self._is_them(cell):
            return False
        found = self._others(cell.span, addresses=False)
        is_full = " " in self._string[slice(*found[0])] if found else False
        return (
            is_full and 2 * sum(end - start for start, end in found) > cell.span[1] - cell.span[0]
        )

    def _others(self, span: Span, addresses: bool = True) -> list[Span]:
        start, end = span[0], min(span[1], span[0] + _LONGEST_NAME_FIELD)
        own = [match for match in self.matches_in((start, end)) if match.rule != "lone-name"]
        short = {(match.start, match.end) for match in self.matches_in((start, end))}
        found = other_people(self._string[start:end], self._text.cast.others)
        return [
            (low, high)
            for low, high in ((start + low, start + high) for low, high in found)
            if (addresses or "@" not in self._string[low:high])
            and (low, high) not in short
            and not any(match.start < high and low < match.end for match in own)
        ]


def role_in_record(value: Node) -> Role:
    """A value in a list, or under a label such as "value", has the role of what holds it."""
    holder = value.parent
    if holder and (value.role == "value" or (not value.label and holder.kind == "list")):
        if not holder.label and holder.parent and holder.parent.kind == "list":
            holder = holder.parent
        return "other" if holder.role in ("value", "part") else holder.role
    return value.role


def side_field(node: Node) -> Node | None:
    """The field, or the item of a list, in which this node is an author, assignee or the like."""
    for _ in range(_HIGHEST_CLIMB):
        holder = node.parent
        if node.role in BESIDE or _is_author(node):
            return node
        if holder is None:
            break
        if holder.kind == "list":
            if holder.role in BESIDE:
                return node
            if holder.role not in OWN:
                break
        elif node.role == "other" and node.kind != "value" and node.label:
            break
        node = holder
    return None


def _is_author(node: Node) -> bool:
    """Code hosts call the author of an issue or a comment its "user"."""
    return node.label == "user" and any(child.label == "login" for child in node.children[:3])


def _has_name_and_more(item: Node) -> bool:
    """In `"contact": [...]` of names and addresses, each item is a person of its own."""
    roles = {child.role for child in item.children}
    return item.parent is not None and item.parent.role == "contact" and "name" in roles


def _is_named_itself(record: Node, holder: Node) -> bool:
    """Of two fields that say whom a record is about, the one that holds the name decides."""
    return record.role in NAMES and holder.kind == "object"


def _near(node: Node, depth: int = 3) -> Iterator[Node]:
    yield node
    if depth:
        for child in node.children[:50]:
            yield from _near(child, depth - 1)


def _values_of(record: Node, roles: tuple[Role, ...]) -> Iterator[Node]:
    """Its own values with these roles, also those in a field such as `properties`."""
    for child in record.children:
        if child.role in roles:
            values = (each for each in _near(child) if each.kind == "value")
            yield from (each for each in values if each is child or role_in_record(each) in roles)
        elif child.role == "part" and "ship" not in child.label.lower():
            yield from (
                each for each in child.children if each.kind == "value" and each.role in roles
            )


def _about(record: Node) -> Iterator[Node]:
    for child in record.children:
        if child.role == "about":
            yield from [child] if child.kind == "value" else _values_of(child, NAMES)


def _halves(record: Node) -> Iterator[tuple[Node, Node]]:
    """The pairs of values that could be a given name and a surname."""
    values = [each for each in _near(record, 2) if each.kind == "value"]
    givens = [each for each in values if role_in_record(each) in ("given", "name")]
    surnames = [each for each in values if role_in_record(each) in ("surname", "name")]
    for given in givens[:4]:
        for surname in surnames[:4]:
            if given is not surname and words_of(given.label)[:-2] == words_of(surname.label)[:-2]:
                yield given, surname
    if record.kind == "row":
        for left, right in pairwise(record.children):
            if left.kind == right.kind == "value" and left.role == right.role == "other":
                yield left, right
                yield right, left
