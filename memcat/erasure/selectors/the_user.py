"""Selects the laptop's owner, whom notes seldom name and mostly call "the user"."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import PurePath

from memcat.env import Env
from memcat.erasure.selector import Selector
from memcat.erasure.selectors.person.selector import People
from memcat.erasure.selectors.words import passage_target
from memcat.erasure.target import Target
from memcat.formats.limits import Unreadable
from memcat.formats.segment import Segment
from memcat.model import Problem, UsageError
from memcat.passages.markdown import Markdown, front_matter
from memcat.passages.model import Span
from memcat.records import Record, Source
from memcat.subject import Identifier
from memcat.workspace.contents import every_passage, is_current
from memcat.workspace.owner import own_identifiers

_THE_USER = re.compile(r"(?i:\b(?:the|this) user\b(?![ -](?:table|model|id|input)))|^\W*User\b")
_HEADING = re.compile(
    r"(?i)#+ *(?:about (?:me|(?:the )?user)|(?:the )?user(?: profile| pref\w+)?)\s*\n"
)


def owner_subjects(env: Env) -> list[str]:
    """Their full names and addresses. A login or a given name would match far too much."""
    subjects = []
    for text in own_identifiers(env):
        with suppress(UsageError):
            known = Identifier.parse(text)
            is_full_name = known.kind == "name" and " " in text and not known.too_short
            if known.kind == "email" or is_full_name:
                subjects.append(text)
    return subjects


class Owner(People):
    def follow_up(self, targets: Sequence[Target]) -> Selector:
        return TheUser({(each.hit.path, each.hit.text) for each in targets})


class TheUser(Selector):
    """Each hit has the id that `read` and `forget` take."""

    def __init__(self, found: Collection[tuple[str, str]] = ()) -> None:
        self._found = found  # the paths and texts of hits by name

    def select(self, source: Source, record: Record) -> Iterator[Target | Problem]:
        is_profile = PurePath(record.path).name.lower() == "user.md"
        if not (record.kind == "memory" or is_profile) or not is_current(record):
            return
        # An agent's instructions to itself speak of any user.
        if PurePath(record.path).name == "instructions.md":
            return
        sections: dict[str, list[Span]] = {}
        for part in record.parts:
            try:
                for segment, passage in every_passage(source, record, part):
                    if segment.text not in sections:
                        sections[segment.text] = _their_sections(segment, is_profile)
                    is_theirs = any(s <= passage.span[0] < e for s, e in sections[segment.text])
                    is_new = (record.path, passage.text) not in self._found
                    is_fact = not passage.text.startswith("#")
                    if is_new and is_fact and (is_theirs or _THE_USER.search(passage.text)):
                        yield passage_target(source, record, part, segment, passage, "the-user")
            except Unreadable as error:
                yield error.problem(source.store.id, record.path)


def _their_sections(segment: Segment, is_profile: bool) -> list[Span]:
    text = segment.text
    if is_profile or front_matter(text).get("type") == "user":
        return [(0, len(text))]
    return [span for _, span in Markdown(text).sections() if _HEADING.match(text, span[0])]
