"""Selects the passages that hold all of some words, for `search`."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator

from memcat.erasure.excerpt_targets import excerpt_target
from memcat.erasure.origins import origins_of
from memcat.erasure.own_files import STORE_ID
from memcat.erasure.selector import Selector
from memcat.erasure.target import Target
from memcat.formats.excerpts import Excerpt
from memcat.formats.limits import Unreadable
from memcat.formats.segment import Segment
from memcat.model import KINDS, Kind, Problem, UsageError
from memcat.records import Hint, Part, Record, Source
from memcat.subject.prefilter.triggers import Triggers
from memcat.workspace import Workspace
from memcat.workspace.contents import is_current, passages_near
from memcat.workspace.ids import ListedPassage

_SHORTEST_ANCHOR = 3


class Words(Selector):
    """In any order and any case. Each hit has the id that `read` and `forget` take."""

    def __init__(
        self,
        workspace: Workspace,
        text: str,
        kinds: Collection[Kind] = KINDS,
        since: float | None = None,
    ) -> None:
        if not any(map(str.isalnum, text)):
            raise UsageError("There is nothing to search for.", "Give a word: memcat search refund")
        self.words = _comparable(text).split()
        self._env, self._kinds, self._since = workspace.env, kinds, since
        self._triggers = Triggers([], _anchors(text))

    def hint(self, source: Source) -> Hint | None:
        return None if source.store.id == STORE_ID else Hint(self._triggers)

    def select(self, source: Source, record: Record) -> Iterator[Target | Problem]:
        if record.kind not in self._kinds or not is_current(record):
            return
        seen: set[str] = set()
        for part in record.parts:
            try:
                for segment, passage in passages_near(source, record, part, self._triggers):
                    if passage.id in seen or not self._are_in(passage.text):
                        continue
                    found = passage_target(source, record, part, segment, passage, "words")
                    if self._is_recent(found):
                        seen.add(passage.id)
                        yield found
            except Unreadable as error:
                yield error.problem(source.store.id, record.path)

    def _are_in(self, text: str) -> bool:
        text = _comparable(text)
        return all(word in text for word in self.words)

    def _is_recent(self, found: Target) -> bool:
        """What has no date may be recent."""
        if self._since is None:
            return True
        times = [origin.modified for origin in origins_of(found, self._env)]
        return any(time is None or time >= self._since for time in times)


def passage_target(
    source: Source, record: Record, part: Part, segment: Segment, passage: ListedPassage, rule: str
) -> Target:
    excerpt = Excerpt(segment, passage.span, [(*passage.span, "")])
    found = excerpt_target(source, record, part, excerpt, rule, "certain")
    found.hit.id = passage.id
    return found


def _comparable(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def _anchors(text: str) -> list[str]:
    """The prefilter ignores only the case of ASCII letters, so others are spelled out."""
    runs = re.findall(r"[!-~]+", _comparable(text))
    longest = max(runs, key=len, default="")
    if len(longest) >= _SHORTEST_ANCHOR or text.isascii():
        return [longest]
    word = max(text.split(), key=len)
    cases = {word, word.lower(), word.upper(), word.title()}
    return sorted({unicodedata.normalize(form, each) for each in cases for form in ("NFC", "NFD")})
