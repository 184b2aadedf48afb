"""Who else a sentence names. A heuristic: it knows shapes and word lists, not people."""

import re
from collections.abc import Iterator

from memcat.passages.model import Text
from memcat.subject.decoding import Decoded
from memcat.subject.letters import BARE, fold
from memcat.subject.rule import Span
from memcat.subject.suggestions import ADDRESS
from memcat.subject.vocabulary import (
    PARTICLES,
    TITLES,
    given_names,
    is_everyday_word,
    is_never_a_name,
    ordinary_words,
)

_WORD = re.compile(r"\\[nrt]|(?P<word>[^\W\d_]+(?:(?:-|['’](?!s\b|ll\b|d\b))[^\W\d_]+)*)")
_HANDLE = re.compile(r"(?<![\w@./])@[A-Za-z][\w\-]{1,38}+(?![/(]|\.\w)")
_NOT_A_HANDLE = re.compile(
    "@(?:param|returns?|property|staticmethod|classmethod|dataclass|override|media|import|"
    "here|channel|everyone|all|latest|types|todo|see|throws|deprecated)"
)
_ORGANISATION = re.compile(
    r",? (?:Corp|Corporation|Inc|Ltd|LLC|GmbH|AG|Co|Company|Group|Labs?|Bank|University|Street|"
    r"Avenue|Road|Systems|Technologies|Industries|Holdings|Solutions|Software|Logistics)\b"
)
_SENTENCE_START = re.compile(r"(?:\A|[.!?:\n]|\\n)[\s\-*#>\"'(]*\Z")
# What people do and products seldom do.
_ACTS = re.compile(
    r" (?:said|says|asked|asks|wrote|told|approves|approved|owns|signs|signed|prefers|wants|"
    r"agreed|replied|reviews|leads|manages|thinks|will|is on)\b"
)


def other_people(text: str, known: frozenset[str] = frozenset()) -> list[Span]:
    """The spans of `text` that name somebody, sorted and not overlapping."""
    decoded = Decoded(text)
    text = decoded.text
    spans = [found.span("address") for found in ADDRESS.finditer(text)] if "@" in text else []
    spans += [
        found.span() for found in _HANDLE.finditer(text) if not _NOT_A_HANDLE.fullmatch(found[0])
    ]
    for run in _capitalised_runs(text):
        spans += _names_in(text, run)
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and (start <= merged[-1][1] or _is_last_first(text, merged[-1], start, end)):
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return [decoded.span(start, end) for start, end in merged]


def people_named(text: str) -> Iterator[str]:
    """The folded full names that `text` shows to be people."""
    names = (fold(text[start:end]) for start, end in other_people(text))
    return (name for name in names if " " in name)


def others_in(text: Text, start: int, end: int) -> list[Span]:
    """The people in a stretch who are not sought."""
    found = other_people(text.string[start:end], text.cast.others)
    return [
        (start + low, start + high)
        for low, high in found
        if not any(own.start < start + high and start + low < own.end for own in text.matches)
    ]


def _is_last_first(text: str, previous: Span, start: int, end: int) -> bool:
    surname = text[slice(*previous)]
    return text[previous[1] : start] == ", " and " " not in surname + text[start:end]


def _capitalised_runs(text: str) -> Iterator[list[re.Match[str]]]:
    """Neighbouring words that could be parts of a name."""
    run: list[re.Match[str]] = []
    for found in _WORD.finditer(text):
        word = found["word"] or ""
        if run:
            gap = text[run[-1].end() : found.start()]
            shortened = len(run[-1][0]) == 1 or run[-1][0].lower() in TITLES
            if not (gap in (" ", "\xa0") or (shortened and gap in (".", ". "))):
                yield run
                run = []
        if _could_be_name(word) or (run and word in PARTICLES):
            run.append(found)
        elif run:
            yield run
            run = []
    if run:
        yield run


def _could_be_name(word: str) -> bool:
    word = re.sub("^(?:al-|el-|d['’])", "", word)
    if not word[:1].isupper():
        return False
    if len(word) == 1 or word.lower() in TITLES:
        return True
    # McKay and DeShawn, but not TypeScript or MEMORY.
    shape = re.sub("^(?:Mc|Mac|De|Di|La|Le|Van)(?=[A-Z])", "", word)
    parts = re.split("[-'’]", shape)
    cased = all(part[1:].islower() or len(part) == 1 for part in parts)
    return (cased or (word.isupper() and len(word) > 2)) and not all(map(is_never_a_name, parts))


def _is_given(word: str) -> bool:
    return fold(word).translate(BARE).partition("-")[0] in given_names()


def _names_in(text: str, run: list[re.Match[str]]) -> Iterator[Span]:
    while run and run[-1][0] in PARTICLES:
        run = run[:-1]
    start, end = run[0].start(), run[-1].end()
    if _ORGANISATION.match(text, end) or _ORGANISATION.search(text, start, end):
        return
    titled = run[0][0].lower() in TITLES
    words = [
        found[0]
        for found in run
        if len(found[0]) > 1 and found[0] not in PARTICLES and found[0].lower() not in TITLES
    ]
    if not words:
        return
    given = any(map(_is_given, words))
    if titled or (len(words) > 1 and (given or not any(map(str.isupper, words)))):
        if (
            titled
            or given
            or not all(word.lower() in ("may", "march", "new") for word in words[:1])
        ):
            yield start, end
    elif (
        len(words) == 1
        and len(run) > 1
        and "." in text[start : end + 1]
        and not is_everyday_word(words[0])
    ):
        yield start, end  # T. Okafor
    elif len(words) == 1:
        yield from _lone_name(text, next(found for found in run if found[0] == words[0]))


def _lone_name(text: str, found: re.Match[str]) -> Iterator[Span]:
    word, (start, end) = found[0], found.span()
    if word.isupper():
        return
    following = _WORD.match(text, end + 2) if text.startswith(", ", end) else None
    acts = _ACTS.match(text, end) is not None
    if word.lower() in ordinary_words():
        opens = _SENTENCE_START.search(text[max(start - 8, 0) : start]) is not None
        if acts or (_is_given(word) and not opens):
            yield start, end
    elif _is_given(word):
        if not re.match(r" \d", text[end : end + 2]) or word != "Jan":
            yield start, end
    elif (acts and not text.startswith(" will", end)) or (
        following and following[0].istitle() and _is_given(following[0])
    ):
        yield start, end
