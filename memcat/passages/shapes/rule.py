"""What goes when a person stands in a record.

its own name or address, or whom it is about    the whole record, up to the list that holds it
a side role, such as author or assignee         that field, or that nested object
any other field                                 that field, and the rest is possible
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import replace
from functools import cache

from memcat.model import Certainty
from memcat.passages.model import ERASED, ERASED_WORD, Edit, Field, Passage, Reason, Span, Text
from memcat.passages.others import others_in
from memcat.passages.patterns import regex
from memcat.passages.sentences import is_in_path
from memcat.passages.shapes import blanking
from memcat.passages.shapes.forest import records_in
from memcat.passages.shapes.owners import BESIDE, NAMES, OWN, Owners, role_in_record, side_field
from memcat.passages.shapes.tree import Node
from memcat.passages.shapes.unwrapping import unescaped, without_line_prefixes
from memcat.subject import Match

Read = Callable[[Text], list[Passage]]
Find = Callable[[str], list[Match]]

_HAS_STRUCTURE = regex(r"[:=,;|\t(\[{<\"│：]|  ")
_DOCUMENT = regex(r"""\n|\\n|\w\w[.!?] +\S|\A\s*(?:[{\[<]|\\?")""")
_BULLET = regex(r"[-*+•] ")
_REMARK = regex(r"(?: [^\W\d_]+,?){3}")
_LONGEST_FIELD = 200  # characters; a longer value is a text of its own
_DEEPEST_DOCUMENT = 6
_depth = ContextVar("documents within documents", default=0)


def in_records(text: Text, read: Read) -> list[Passage]:
    """`read` gives the passages of a field that is a text of its own.

    A possible passage without edits marks a match that is somebody else's name.
    """
    if (
        not text.matches
        or _depth.get() > _DEEPEST_DOCUMENT
        or not _HAS_STRUCTURE.search(text.string)
    ):
        return []
    token = _depth.set(_depth.get() + 1)
    try:
        if bare := without_line_prefixes(text.string):
            matches = [inner for match in text.matches if (inner := bare.inward(match))]
            found = _passages(replace(text, string=bare.string, matches=matches), read)
            return _with_every_match(text, [bare.restored(passage) for passage in found])
        return _with_every_match(text, _passages(text, read))
    finally:
        _depth.reset(token)


def _passages(text: Text, read: Read) -> list[Passage]:
    roots = records_in(text)
    people = sorted({match.person for match in text.matches}) if roots else []
    # In a batch, many people may stand in one field.
    find: Find = cache(text.cast.matcher.find) if len(people) > 1 else text.cast.matcher.find
    return [each for person in people for each in _Rule(text, person, read, find).passages(roots)]


def _with_every_match(text: Text, passages: list[Passage]) -> list[Passage]:
    """No other rule sees a match inside a passage, so none may be left in a key or a comment."""
    for person in {passage.match.person for passage in passages}:
        own = [each for each in passages if each.match.person == person]
        own = sorted(
            (each for each in own if each.reason != "rest-of-record"), key=lambda p: p.span
        )
        edits = sorted(edit for each in own for edit in each.edits)
        certain = [each for each in own if each.certainty == "certain"]
        reach: list[Passage] = []  # for each passage, the one so far that ends last
        for each in certain or own:
            reach.append(max([each, *reach[-1:]], key=lambda passage: passage.span[1]))
        starts = [each.span[0] for each in certain or own]
        covered = bytearray(len(text.string))
        for start, end, _ in edits:
            covered[start:end] = b"\1" * (end - start)
        for match in text.matches:
            is_sure = match.certainty == "certain" and match.rule != "lone-name"
            index = bisect_right(starts, match.start) - 1
            if match.person != person or not is_sure or 1 in covered[match.start : match.end]:
                continue
            if index >= 0 and match.end <= reach[index].span[1]:
                edit = Edit(match.start, match.end, ERASED_WORD if text.style == "code" else ERASED)
                passages.append(Passage(edit[:2], [edit], match, "identifier"))
    return passages


class _Rule:
    def __init__(self, text: Text, person: int, read: Read, find: Find) -> None:
        self._text, self._person, self._read, self._find = text, person, read, find
        self._owners = Owners(text, person)
        self._settled: set[Match] = set()
        self._gone: dict[Certainty, set[Node]] = {"certain": set(), "possible": set()}

    def passages(self, roots: list[Node]) -> Iterator[Passage]:
        for root in roots:
            matches = self._owners.matches_in((root.start, root.span[1]))
            if not self._settled.issuperset(matches):
                yield from self._in_tree(root)

    def _in_tree(self, root: Node) -> Iterator[Passage]:
        wholes: list[tuple[Node, Match]] = []
        fields: list[tuple[Node, Match]] = []
        for node in root.walk():
            if node.label_span and (match := self._best(node.label_span)):
                if self._is_key_of_their_record(node, match):
                    wholes.append((node, match))
                elif self._text.string[node.label_span[1] : node.label_span[1] + 1] in ("'", '"'):
                    yield self._key_alone(node.label_span, match)
            if node.kind == "value" and (match := self._best(node.span)):
                record, match = self._their_record(node, match)
                if record:
                    wholes.append((record, match))
                fields.append((node, match))
        wholes.sort(
            key=lambda each: (each[1].certainty != "certain", each[0].start, -each[0].span[1])
        )
        for record, match in wholes:
            if not self._is_gone(record, match.certainty):
                yield from self._whole(record, match)
        rests: list[tuple[Node, Match]] = []
        for node, match in fields:
            if not self._is_gone(node, match.certainty) and not node.is_prose:
                yield from self._field(node, match, rests)
        for record, match in sorted(rests, key=lambda each: each[0].start):
            if not self._is_gone(record, "possible"):
                yield from self._rest(record, match)

    def _best(self, span: Span) -> Match | None:
        """The surest match in a value. A short name alone makes no record anybody's for sure."""
        matches = [each for each in self._owners.matches_in(span) if each not in self._settled]
        if not matches or span[0] == span[1]:
            return None
        best = min(
            matches, key=lambda each: (each.rule == "lone-name", each.certainty != "certain")
        )
        return replace(best, certainty="possible") if best.rule == "lone-name" else best

    def _is_gone(self, node: Node, certainty: Certainty) -> bool:
        return node in self._gone["certain"] or node in self._gone[certainty]

    def _is_key_of_their_record(self, node: Node, match: Match) -> bool:
        assert node.label_span
        is_quoted = self._text.string[node.label_span[1] : node.label_span[1] + 1] in ("'", '"')
        if "/" in node.label or not self._owners.stands_for_them(node.label_span, match):
            return False
        # "Ann Lee: hello" is a speaker's turn.
        return node.kind != "value" or is_quoted or self._text.style == "code"

    def _their_record(self, value: Node, match: Match) -> tuple[Node | None, Match]:
        owners = self._owners
        is_half = (
            match.rule == "lone-name" or match.start < value.span[0] or match.end > value.span[1]
        )
        if is_half and match.kind == "name" and (full := owners.name_in_two_fields(value)):
            match = full
        elif not owners.stands_for_them(value.span, match):
            return None, match
        record, role = owners.record_of(value), role_in_record(value)
        if record is None or role in (*BESIDE, "relative"):
            return None, match
        if role in (*OWN, "about", "sender"):
            is_theirs = not (owners.is_others(record) or self._is_one_of_many_notes(value, match))
        else:
            is_theirs = record.kind == "row" and not owners.roles_in(record) & {*NAMES, "about"}
            is_theirs = is_theirs and owners.is_first_person_of(record, value)
        if record.kind == "settings" and len(owners.roles_in(record) & {*OWN}) < 2:
            is_theirs = False
        if not is_theirs:
            return None, match
        return side_field(record) or owners.whole_record(record), match

    def _is_one_of_many_notes(self, value: Node, match: Match) -> bool:
        """A remark on the person, down a list of labelled bullets that has no name of its own."""
        string, record = self._text.string, value.parent
        if record is None or value.lines is None or value is record.children[0]:
            return False
        is_remark = _BULLET.match(string, value.lines[0]) and _REMARK.search(
            string, match.end, value.span[1]
        )
        return bool(is_remark) and not self._owners.roles_in(record) & {*NAMES}

    def _whole(self, record: Node, match: Match) -> Iterator[Passage]:
        side = side_field(record)
        going, staying = blanking.parts_of(record, self._stays)
        self._gone[match.certainty].update(going)
        edits = blanking.edits_for(self._text, going, staying)
        under = [line for line in record.under if not self._is_others_line(record, line)]
        edits += blanking.lines_blanked(self._text, under)
        if not (self._text.style == "note" and record.lines):
            edits += self._keys(going)
        span = (record.start, max([record.span[1], *(line.span[1] for line in under[-3:])]))
        passage = self._passage(span, edits, match, "side-role" if side else "record")
        passage.fields = list(self._own_fields(record, going))
        yield passage
        holder = record.parent
        is_keyed = bool(self._owners.matches_in(record.label_span or (0, 0)))
        if holder and holder.kind == "object" and record.label and not (side or is_keyed):
            yield from self._rest(_listed(holder), match)

    def _stays(self, node: Node) -> bool:
        owners, holder = self._owners, node.parent
        if node.role in BESIDE or (holder and holder.kind == "list" and holder.role in BESIDE):
            return node.kind != "list" and owners.names_another(node)
        if node.kind == "value":
            return (
                not node.label
                and holder is not None
                and holder.kind == "row"
                and owners.is_a_person(node)
            )
        return node.kind != "list" and owners.is_others(node)

    def _is_others_line(self, record: Node, line: Node) -> bool:
        """A profile may hold other people's facts. A mail or a ticket is all theirs."""
        is_profile = self._text.style == "note" and any(
            each.role in NAMES for each in record.children
        )
        if not is_profile or self._owners.matches_in(line.span):
            return False
        opening = len(re.split(r"[^\W\d_]", self._text.string[slice(*line.span)], maxsplit=1)[0])
        others = others_in(self._text, *line.span)
        return bool(others) and others[0][0] == line.span[0] + opening

    def _keys(self, going: list[Node]) -> Iterator[Edit]:
        for node in going:
            if node.label_span:
                for match in self._owners.matches_in(node.label_span):
                    is_quoted = self._text.string[match.end : match.end + 1] in ("'", '"')
                    is_bare = self._text.style == "code" and not is_quoted
                    yield Edit(match.start, match.end, ERASED_WORD if is_bare else ERASED)

    def _key_alone(self, span: Span, match: Match) -> Passage:
        is_path = is_in_path(self._text.string, match.start, match.end)
        edits = [
            Edit(each.start, each.end, ERASED_WORD if is_path else ERASED)
            for each in self._owners.matches_in(span)
        ]
        return self._passage(span, edits, match, "identifier")

    def _own_fields(self, record: Node, going: list[Node]) -> Iterator[Field]:
        labels = {record: record.label if record.role == "about" else ""}
        for node in going:
            if (
                node.parent in labels
                and node.role not in (*BESIDE, "relative")
                and node is not record
            ):
                outer = labels[node.parent]
                own = "" if node.role == "value" or node.label == "fields" else node.label
                labels[node] = f"{outer}.{own}".strip(".")[-100:]
                is_short = 0 < node.span[1] - node.span[0] <= _LONGEST_FIELD
                if node.kind == "value" and node.form != "syntax" and labels[node] and is_short:
                    yield Field(labels[node], self._owners.value(node))

    def _field(
        self, value: Node, match: Match, rests: list[tuple[Node, Match]]
    ) -> Iterator[Passage]:
        owners, role = self._owners, role_in_record(value)
        record = owners.record_of(value)
        is_others = record is not None and owners.is_others(record)
        if is_others and role in NAMES and match.rule == "lone-name":
            yield self._passage(value.span, [], match, "field")
            return
        is_whole_value = owners.stands_for_them(value.span, match)
        is_text = not is_whole_value and self._is_text_of_its_own(value, match)
        if is_text and (inner := self._inner_passages(value)):
            yield from inner
            return
        side = side_field(value)
        edits = blanking.edits_for(self._text, [value], [])
        if not edits or match.start < value.span[0] or value.span[1] < match.end:
            edits = [Edit(*value.span, blanking.marker(self._text, value))]
        passage = self._passage(value.span, edits, match, "side-role" if side else "field")
        if is_others and is_whole_value and match.kind != "name" and role in OWN:
            passage.certainty, passage.contested = "possible", True
        yield passage
        is_side = side is not None and "recipient" not in (side.role, role)
        if record and not is_side and not is_others and match.certainty == "certain":
            rests.append((_listed(record), match))

    def _is_text_of_its_own(self, value: Node, match: Match) -> bool:
        string, (start, end) = self._text.string, value.span
        if (
            end - start > _LONGEST_FIELD
            or value.parent is None
            or _DOCUMENT.search(string[start:end])
        ):
            return True
        return is_in_path(string, match.start, match.end) or bool(others_in(self._text, start, end))

    def _inner_passages(self, value: Node) -> list[Passage]:
        inner, cast = unescaped(self._text.string, value), self._text.cast
        matches = [each for each in self._find(inner.string) if each.person == self._person]
        passages = [
            inner.restored(each) for each in self._read(Text(inner.string, "prose", matches, cast))
        ]
        marker = blanking.marker(self._text, value)
        for passage in passages:
            passage.edits = [
                Edit(start, end, marker if new == ERASED else new)
                for start, end, new in passage.edits
            ]
        outer = self._owners.matches_in(value.span)
        if passages or all(match.rule == "lone-name" for match in outer):
            # What the inner text did not take is not for the prose rules, which know no escapes.
            passages.append(
                self._passage(value.span, [], replace(outer[0], certainty="possible"), "field")
            )
        return passages

    def _rest(self, record: Node, match: Match) -> Iterator[Passage]:
        if self._is_gone(record, "possible") or self._owners.is_others(record):
            return
        gone = self._gone["certain"]
        going, staying = blanking.parts_of(
            record,
            lambda node: node in gone or self._stays(node) or self._has_own_passage(node),
        )
        self._gone["possible"].update(going)
        under = blanking.lines_blanked(self._text, record.under)
        if edits := blanking.edits_for(self._text, going, staying) + under:
            span = (record.start, max(record.span[1], edits[-1].end))
            yield Passage(span, edits, match, "rest-of-record", "possible")

    def _has_own_passage(self, node: Node) -> bool:
        return node.kind == "value" and bool(self._owners.matches_in(node.span))

    def _passage(self, span: Span, edits: list[Edit], match: Match, reason: Reason) -> Passage:
        self._settled.update(self._owners.matches_in(span) if reason != "record" else [])
        if reason == "record":
            for edit in edits:
                self._settled.update(self._owners.matches_in(edit[:2]))
        span = (min(span[0], match.start), max(span[1], match.end))
        return Passage(span, sorted(set(edits)), match, reason, match.certainty)


def _listed(node: Node) -> Node:
    """The record around a node that is an item of a list, or stands alone."""
    for _ in range(8):
        if node.parent is None or node.parent.kind == "list":
            break
        node = node.parent
    return node
