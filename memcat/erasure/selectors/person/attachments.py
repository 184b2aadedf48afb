"""The pictures and documents that go with a person's messages, and their copies elsewhere."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from memcat.erasure.selector import Selector
from memcat.erasure.target import Target, target
from memcat.formats.attachments import Attachment, attachments_in
from memcat.formats.limits import Unreadable
from memcat.formats.messages import SPEECH_KEYS, Bracket, Message, String, messages, strings_of
from memcat.model import Certainty
from memcat.passages.model import Cast
from memcat.passages.others import other_people
from memcat.records import Hint, Part, Record, Source
from memcat.subject.prefilter.triggers import Triggers

_RECENT_HITS = 16  # messages in which to look for the call that a picture answers
_BETWEEN_BLOCKS = 32  # bytes of a comma and indentation
_LONGEST_CAPTION = 8 << 10
_REST_OF_FILE_NAME = re.compile(
    r"(?i)[\w()-]{0,60}(?: [\w()-]{1,30})?"
    r"\.(?:png|jpe?g|gif|webp|heic|tiff?|pdf|docx?|mp[34]|wav)\b"
)
# What an agent writes itself, to say where a picture stands or came from.
_LABEL = re.compile(r"\s*(?:</?image\b[^>]*>|\[Image\b[^\]]*\])\s*")


class TheirFile(NamedTuple):
    """A picture or document of a person's, and what tells its copies."""

    digest: str
    sample: str
    text: str  # of its hits
    person: int


@dataclass(slots=True, eq=False)
class Attached(Target):
    file: TheirFile = field(kw_only=True)


class _Verdict(NamedTuple):
    lead: Target  # the hit that it goes with
    certainty: Certainty


class _Place(NamedTuple):
    record: Record
    part: Part
    attachment: Attachment


class AttachedFiles:
    """Is given the messages in order, each with its hits."""

    def __init__(self, source: Source, cast: Cast) -> None:
        self._source, self._cast = source, cast
        self._recent: deque[tuple[Message, Sequence[Target]]] = deque(maxlen=_RECENT_HITS)
        self._previous: list[tuple[_Place, bool]] = []  # the last message's, and whether each goes

    def read(
        self, record: Record, part: Part, message: Message, hits: Sequence[Target]
    ) -> Iterator[Target]:
        if hits and self._previous:
            yield from self._by_later_labels(message, hits)
        attachments = attachments_in(message)
        found: list[Attached] = []
        counts = Counter(each.holder for each in attachments)
        captions: dict[Bracket, _Verdict | None] = {}
        for each in attachments:
            inside = _between(hits, message, each.holder.start, each.holder.end)
            is_alone = counts[each.holder] == 1
            if each.holder not in captions:
                captions[each.holder] = self._by_caption(message, each.beside, inside, is_alone)
            verdict = (
                self._by_name(message, each.beside if is_alone else _labels_of(each), inside)
                or self._by_call(each)
                or captions[each.holder]
            )
            if verdict:
                found.append(_attached(self._source, _Place(record, part, each), verdict))
        # The agent's own copy may be in doubt where the picture is not. `SameFiles` takes it.
        going = {each.file.digest for each in going_files(found)}
        yield from (each for each in found if each.is_wanted or each.file.digest not in going)
        self._previous = [
            (_Place(record, part, each), bool(going) and each.digest in going)
            for each in attachments
        ]
        if hits and len(message.data) <= 8 * _LONGEST_CAPTION:
            self._recent.append((message, hits))

    def read_beside(
        self, caption: Message, hits: Sequence[Target], records: Iterable[Record]
    ) -> Iterator[Target]:
        """For an agent that keeps each block of a message in a record of its own."""
        places = [place for record in records for place in _places_in(record)]
        if not places:
            return
        if verdict := self._by_caption(caption, strings_of(caption), hits, len(places) == 1):
            yield from (_attached(self._source, place, verdict) for place in places)

    def _by_later_labels(self, message: Message, hits: Sequence[Target]) -> Iterator[Target]:
        """A message of nothing but labels says which files the pictures before it came from."""
        texts = [string for string in strings_of(message) if string.key in SPEECH_KEYS]
        if len(texts) != len(self._previous):
            return
        for label, (place, goes) in zip(texts, self._previous, strict=True):
            is_label = _LABEL.fullmatch(message.segment(label).text)
            if is_label and not goes and (verdict := self._by_name(message, [label], hits)):
                yield _attached(self._source, place, verdict)

    def _by_name(
        self, message: Message, strings: Iterable[String], hits: Sequence[Target]
    ) -> _Verdict | None:
        """Whether one of these strings has a file name that is the person's."""
        for string in strings:
            leads = [e for e in _between(hits, message, string.start, string.end) if e.is_wanted]
            if not leads or string.end - string.start > _LONGEST_CAPTION:
                continue
            text = message.segment(string).text
            for match in self._cast.matcher.find(text):
                lead = next((each for each in leads if each.person == match.person), None)
                is_file_name = _REST_OF_FILE_NAME.match(text, match.end)
                if lead and is_file_name and match.certainty == "certain":
                    return _Verdict(lead, "certain")
        return None

    def _by_call(self, attachment: Attachment) -> _Verdict | None:
        """A tool read a file that is named after them, or was only asked about them."""
        if not (call_id := attachment.call_id):
            return None
        for message, hits in reversed(self._recent):
            if call_id not in message.data:
                continue
            strings = strings_of(message)
            for call in (s.parent for s in strings if message.data[s.start : s.end] == call_id):
                if inside := _between(hits, message, call.start, call.end):
                    named = self._by_name(message, strings, inside)
                    return named or _Verdict(inside[0], "possible")
        return None

    def _by_caption(
        self, message: Message, strings: Sequence[String], hits: Sequence[Target], is_alone: bool
    ) -> _Verdict | None:
        """The message is theirs if it opens with a passage of theirs, or is mostly such passages.

        Where it also names somebody else, it must open with them and have only one picture.
        """
        if not hits:
            return None
        own = [each for each in hits if _is_about_them(each)]
        texts = [message.segment(s).text for s in strings if s.key in SPEECH_KEYS]
        caption = _LABEL.sub(" ", "\n".join(text[:_LONGEST_CAPTION] for text in texts)).strip()
        rest, opens = caption, False
        for each in own:
            if passage := _LABEL.sub(" ", each.hit.text).strip():
                opens |= caption.startswith(passage)
                rest = rest.replace(passage, "")
        if other_people(rest, self._cast.others):
            is_theirs = opens and is_alone
        else:
            is_theirs = opens or len(rest) < len(caption) / 2
        return _Verdict(own[0], "certain") if is_theirs else _Verdict((own or hits)[0], "possible")


class SameFiles(Selector):
    """The other copies of pictures and documents that go: in events, forks and databases."""

    def __init__(self, files: Collection[TheirFile], targets: Iterable[Target]) -> None:
        self._files = {each.digest: each for each in files}
        self._taken = {(each.key, each.cuts[0]) for each in going_files(targets)}
        self._triggers = Triggers([], sorted({each.sample for each in files}))

    def hint(self, source: Source) -> Hint | None:
        return None if source.store.remote else Hint(self._triggers)

    def select(self, source: Source, record: Record) -> Iterator[Target]:
        if record.editing == "residue":
            return
        for place in _places_in(record):
            if file := self._files.get(place.attachment.digest):
                copy = _target(source, place, file, "certain")
                if (copy.key, copy.cuts[0]) not in self._taken:
                    yield copy


def going_files(targets: Iterable[Target]) -> list[Attached]:
    return [each for each in targets if isinstance(each, Attached) and each.is_wanted]


def _places_in(record: Record) -> Iterator[_Place]:
    for part in record.parts:
        with suppress(Unreadable):  # the search for the person reports it
            for message in messages(part):
                yield from (_Place(record, part, each) for each in attachments_in(message))


def _is_about_them(found: Target) -> bool:
    is_aside = found.hit.shared or found.reason in ("side-role", "field", "identifier")
    return found.is_wanted and not is_aside


def _labels_of(attachment: Attachment) -> list[String]:
    """Its own fields, and the words just before it."""
    block, beside = attachment.block, attachment.beside
    first, last = (
        bisect_left(beside, at, key=lambda s: s.start) for at in (block.start, block.end)
    )
    labels = beside[first:last]
    if first and block.start - beside[first - 1].parent.end in range(_BETWEEN_BLOCKS):
        labels += beside[first - 1].parent.strings.values()
    return labels


def _between(hits: Sequence[Target], message: Message, start: int, end: int) -> Sequence[Target]:
    """`hits` are in order."""

    def place(found: Target) -> int:
        return found.cuts[0].start - message.start

    return hits[bisect_left(hits, start, key=place) : bisect_right(hits, end, key=place)]


def _attached(source: Source, place: _Place, verdict: _Verdict) -> Attached:
    attachment, lead = place.attachment, verdict.lead
    text = f"{attachment.description} with: {lead.hit.text[:200]}"
    file = TheirFile(attachment.digest, attachment.sample, text, lead.person)
    found = _target(source, place, file, verdict.certainty)
    found.is_by_name = lead.is_by_name
    return found


def _target(source: Source, place: _Place, file: TheirFile, certainty: Certainty) -> Attached:
    record, part, attachment = place
    where = {"line": attachment.message.line} if part.name else {"field": part.field}
    cuts = attachment.cuts(part)
    plain = target(
        source, record, file.text, "attachment", cuts=cuts, where=where, certainty=certainty
    )
    return Attached(plain.hit, source, record, cuts, person=file.person, file=file)
