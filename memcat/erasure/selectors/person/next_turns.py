"""The turns of a conversation that go on about a person without naming them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from memcat.erasure.target import Target, target
from memcat.formats.excerpts import Excerpt
from memcat.formats.messages import SPEECH_KEYS, Message, Speech, is_heard, speech_in, strings_of
from memcat.passages.model import ERASED, Cast, Span
from memcat.passages.others import other_people
from memcat.passages.pronouns import refers_back
from memcat.records import Part, Record, Source

_PATIENCE = 3  # turns of the model, which may say "Let me check." before it answers
_LONGEST_READ = 4000  # characters of a turn
_LINE = re.compile(r"\S(?:[^\n]*\S)?")


class NextTurns:
    """Is given the messages in order. From a hit on, turns are possible until the talk moves on."""

    def __init__(self, source: Source, cast: Cast) -> None:
        self._source, self._cast = source, cast
        self._lead: Target | None = None
        self._is_asked = False  # the last turn was a question about them
        self._misses = 0
        self._judged: dict[str, list[Span]] = {}  # agents write a turn several times
        self._unchecked: list[str] = []  # lines not yet read for other people, which is slow

    @property
    def is_open(self) -> bool:
        return self._lead is not None

    def read(
        self, record: Record, part: Part, message: Message, hits: Sequence[Target]
    ) -> Iterator[Target]:
        keys = SPEECH_KEYS | part.layout.speech
        if heard := [each for each in hits if is_heard(each.hit.where.get("field", ""), keys)]:
            self._start(heard[-1])
        if hits or not (lead := self._lead):
            return
        for speech in speech_in(message, keys):
            if speech.text not in self._judged and self.is_open:
                self._judged[speech.text] = self._judge(speech)
        if not any(self._judged.values()):
            return
        for string in strings_of(message):
            if string.end - string.start > 100 * _LONGEST_READ:
                continue
            segment = message.segment(string)
            for span in self._judged.get(segment.text, ()):
                excerpt = Excerpt(segment, span, [(*span, ERASED)])
                found = target(
                    self._source,
                    record,
                    excerpt.text,
                    "next-turn",
                    cuts=excerpt.cuts(part),
                    where={"line": message.line, "field": string.key if part.name else part.field},
                    certainty="possible",
                    person=lead.person,
                )
                found.reason, found.is_by_name = "what-follows", lead.is_by_name
                yield found

    def _start(self, lead: Target) -> None:
        if lead.is_wanted or self._lead:
            self._lead = lead if lead.is_wanted else self._lead
            self._is_asked = lead.hit.text.endswith("?") and not lead.hit.shared
            self._misses, self._judged, self._unchecked = 0, {}, []

    def _judge(self, speech: Speech) -> list[Span]:
        """The lines of a turn that may be about them, up to one that names somebody else."""
        spans: list[Span] = []
        for line in _LINE.finditer(speech.text, 0, _LONGEST_READ):
            self._unchecked.append(line[0])
            is_answer = self._is_asked and speech.role == "assistant" and not spans
            if is_answer or refers_back(line[0]):
                if other_people("\n".join(self._unchecked), self._cast.others):
                    self._lead = None
                    break
                spans.append(line.span())
                self._unchecked = []
        self._is_asked = bool(spans) and speech.text[: spans[-1][1]].endswith("?")
        self._misses = 0 if spans else self._misses + 1
        if not spans and (speech.role == "user" or self._misses >= _PATIENCE):
            self._lead = None
        return spans
