"""What the rules take in, and what they decide."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from memcat.model import Certainty
from memcat.subject import Identifier, Match, Matcher

ERASED = "[erased]"
ERASED_WORD = "erased"  # where brackets would break a path, a link or a script's syntax

Span = tuple[int, int]
Style = Literal[
    "note",  # Markdown: passages are removed
    "prose",  # a conversation, log or cell: passages become [erased]
    "code",  # a script, settings or a data file, which must keep its syntax
]
Reason = Literal[
    "record",  # a record in text that is about the person
    "side-role",  # the field or object in which they are an author, assignee or the like
    "field",  # any other field that names them
    "rest-of-record",  # what stands beside such a field
    "turn",  # what they say in a dialogue
    "section",  # what stands under a heading that is the person
    "block",  # a paragraph or bullet that opens with them
    "sentence",  # with those that go on about them
    "what-follows",  # it comes after a mention, and names nobody
    "identifier",  # nothing but the identifier goes: a path, a heading, a shared sentence
]


class Edit(NamedTuple):
    start: int
    end: int
    replacement: str


class Field(NamedTuple):
    """A labelled value in a record, such as `Phone: 030 901820`."""

    label: str  # nested ones are joined by dots: "billing.email"
    value: str


@dataclass(frozen=True)
class Cast:
    """Who is who."""

    people: Sequence[Sequence[Identifier]]  # those who are sought, by `Match.person`
    matcher: Matcher  # finds them
    others: frozenset[str] = frozenset()  # folded full names of people elsewhere in the home


@dataclass(frozen=True)
class Text:
    """One note, message or value, and where it names the people sought."""

    string: str
    style: Style
    matches: Sequence[Match]  # in order
    cast: Cast


@dataclass(slots=True)
class Passage:
    """A stretch of text that goes, or may go, with one person."""

    span: Span  # what a reader is shown
    edits: list[Edit]  # in order
    match: Match  # the one that led to it
    reason: Reason
    certainty: Certainty = "certain"
    # Somebody else's too, so `edits` take only the identifier. These would take the rest.
    shared: list[Edit] = field(default_factory=list)
    # The identifier stands as somebody else's own, such as the phone number in their record.
    contested: bool = False
    # Of a record that is the person's: what it says of them, without side roles and others.
    fields: list[Field] = field(default_factory=list)
