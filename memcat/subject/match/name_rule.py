"""Finding a name, and judging how sure each find is."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import partial

from memcat.subject.decoding import Decoded
from memcat.subject.letters import BARE, bare, fold, is_unspaced
from memcat.subject.match.context import Window, is_accident
from memcat.subject.match.name_patterns import NamePatterns
from memcat.subject.match.rule import NEVER, Found, Part, Rule, Span, around_keys, occurrences
from memcat.subject.names import split_name
from memcat.subject.prefilter.name_terms import lone_name_terms, name_terms
from memcat.subject.prefilter.terms import Terms
from memcat.subject.second_surnames import second_surname
from memcat.subject.vocabulary import TITLES, given_names, is_everyday_word, ordinary_words

# A string this long that stops inside a name was probably cut; a shorter one is just a value.
_LONG_STRING = 40
# Martin is a name of its own, not only the start of Martinez, Martins or Martini.
_NAME_ENDING = re.compile("[aeinostyz]|e[nsz]|ds|ova?|sk[iy]|s[eo]n|mann?|ton|berg|stein")
_WORD_BEFORE = re.compile(r"(?:\\[nrt])?+([^\W\d_]+)([ \-])\Z")
_WORD_AFTER = re.compile(r"([ \-])([^\W\d_]{2,})")

# What opens and what closes a field's value, in JSON, XML, a table, a tuple or a labelled line.
_VALUE_OPENS = re.compile(r"""(?:[\0-\x1f"'`*>,;|│:=(\[]|\\[nrt]|  |\A) ?\Z""")
_VALUE_CLOSES = re.compile(r""" ?(?:[\0-\x1f"'`*<,;|│)\]}\\]|\Z)|  | \w+[=:]""")
_FIELDS_APART = 500


class NameRule(Rule):
    def __init__(self, text: str) -> None:
        self.name = split_name(text)
        self._patterns = NamePatterns(self.name)
        self.keys = self._patterns.keys
        self._bare_keys = set(map(bare, self.keys))
        # A short name stands inside many words, and a batch has hundreds of them.
        self._opens_with_a_key = len(self.name.words) == 2 and not is_unspaced(text)

    def cores(self, folded: str) -> Iterator[re.Pattern[str]]:
        return self._patterns.cores(folded)

    def terms(self) -> Terms:
        return name_terms(self.name, self._patterns)

    def lone_terms(self) -> Terms:
        return lone_name_terms(self._patterns.lone_words)

    def may_match(self, decoded: Decoded) -> bool:
        return super().may_match(decoded) or self._is_in_two_fields(decoded)

    def _is_in_two_fields(self, decoded: Decoded) -> bool:
        """Whether the given name opens a value and the surname closes one nearby."""
        if not any(self._patterns.orders(decoded.folded)):
            return False
        window = Window(decoded, True, True, len(decoded.text))
        given, surnames = [], []
        for found in self._lone(window, []):
            if found.part == "given" and _VALUE_OPENS.search(window.before(found.start, 4)):
                given.append(found.start)
            elif found.part == "surname" and _VALUE_CLOSES.match(window.after(found.end)):
                surnames.append(found.start)
        return any(abs(one - other) <= _FIELDS_APART for one in given for other in surnames)

    def is_whole(self, folded: str) -> bool:
        title, _, rest = folded.partition(" ")
        values = (folded, rest) if title.rstrip(".") in TITLES else (folded,)
        patterns = (self._patterns.forward, self._patterns.backward, self._patterns.slug)
        return any(pattern.fullmatch(value) for pattern in patterns for value in values)

    def find(self, window: Window) -> Iterator[Found]:
        patterns = self._patterns
        keys = self._bare_keys & window.keys
        if not keys or (self._opens_with_a_key and not any(map(window.has_opening, keys))):
            return
        within = around_keys(keys, window)
        first = within[0][0]
        folded = window.decoded.folded[first : within[-1][1]]
        words = partial(_words, window, within)
        in_order, reversed_order = patterns.orders(folded)
        forward = [found.span() for found in words(patterns.forward)] if in_order else []
        yield from (self._judge(window, *span) for span in forward)
        backward = [found.span() for found in words(patterns.backward)] if reversed_order else []
        for span in backward:
            # `Bob Lee, Ann Lee` does not hold `Lee, Ann`, but `Lee Ann Lee Ann` does.
            rival = _starting_in(span, forward)
            if not rival or _starting_in(rival, backward):
                yield self._judge_backward(window, *span)
        slug = NEVER if window.keys.isdisjoint(patterns.slugs) else patterns.slug
        for pattern in (slug, patterns.damaged, patterns.with_particles_moved):
            yield from (Found(*found.span()) for found in words(pattern))
        if in_order:
            for found in words(patterns.with_middle):
                middle = window.decoded.text[slice(*found.span("middle"))]
                if not middle.islower() or " " not in found[0]:
                    yield _possible(window, *found.span(), "longer-name")
        if patterns.may_be_inflected(
            folded, [(start - first, end - first) for start, end in forward]
        ):
            yield from self._inflected(window, within)
        for found in words(patterns.shortened):
            yield _possible(window, *found.span(), "longer-name")
        for found in words(patterns.initials):
            written = window.decoded.text[found.start() : found.end()]
            if written[0].isupper() or (" " not in written and self._is_distinctive(written)):
                yield _possible(window, *found.span(), "initials", "initials")
        yield from self._lone(window, within)
        yield from self._cut_short(window, within)

    def _inflected(self, window: Window, within: list[Span]) -> Iterator[Found]:
        for found in _words(window, within, self._patterns.inflected):
            written = window.decoded.text[found.start() : found.end()]
            is_prose = self._has_ordinary(self.name.given) and not written.istitle()
            if not (is_prose or self._patterns.forward.fullmatch(found[0])):
                yield Found(*found.span(), "possible", "inflected")

    def _lone(self, window: Window, within: list[Span]) -> Iterator[Found]:
        for found in _words(window, within, self._patterns.lone):
            start, end = found.span()
            written = window.decoded.text[start:end]
            if written[0].islower() and (len(written) < 3 or is_everyday_word(written)):
                continue
            if found["genitive"] and not _may_be_genitive(window, start, written):
                continue
            part: Part = "given" if self._patterns.is_given(found["word"]) else "surname"
            yield _possible(window, start, end, "lone-name", part)

    def _is_distinctive(self, written: str) -> bool:
        return len(written) > 5 and not self._has_ordinary(self.name.surname)

    def _has_ordinary(self, words: tuple[str, ...]) -> bool:
        return all(word.lower() in ordinary_words() for word in words)

    def _judge(self, window: Window, start: int, end: int) -> Found:
        written = window.decoded.text[start:end]
        if address := window.address_around(start, end):
            if address[0] == start and window.after(end, 1) == "@":
                return Found(*address, "possible", "own-address")
            return Found(*address, "possible", "other-address")
        spaced = re.search(r"\s|\\[nrt]", written) is not None
        if self._has_ordinary(self.name.given + self.name.surname) and written.isascii():
            words = re.findall("[A-Za-z]+", re.sub(r"\\[nrt]", " ", written))
            joined = len(self.name.words) > 1 and not spaced and "," not in written
            if joined or words[0].islower() or words[-1].islower():
                return Found(start, end, "possible", "ordinary-words")
        if spaced and (longer := _longer_name(window, start, end)):
            return Found(*longer, "possible", "longer-name")
        if " " in written and (second := second_surname(self.name.given[0], window.after(end))):
            return Found(start, end + len(second), "possible", "longer-name")
        if re.search(r"\n[-*] \w", written) and window.before(start, 2) in ("- ", "* "):
            return Found(start, end, "possible", "longer-name")  # two items of a list
        return Found(start, end)

    def _judge_backward(self, window: Window, start: int, end: int) -> Found:
        found = self._judge(window, start, end)
        written = window.decoded.text[start:end]
        if found.certainty == "possible":
            return found
        # `Bob Lee, Ann Smith` lists two other people, and Lee Ann is not Ann Lee.
        after = _WORD_AFTER.match(window.after(end))
        runs_on = after and after[2].istitle() and not is_everyday_word(after[2])
        swapped = "," not in written and " " in written and _is_given("".join(self.name.surname))
        if swapped or (runs_on and " " in written):
            return Found(start, end, "possible", "longer-name")
        return found

    def _cut_short(self, window: Window, within: list[Span]) -> Iterator[Found]:
        text, folded = window.decoded.text, window.decoded.folded
        for found in occurrences(self._patterns.head, folded, within):
            start, end = found.span()
            marked = window.mark_after(end)
            if not (marked or window.is_end(end)) or not window.starts_word(start):
                continue
            if self._patterns.forward.fullmatch(found[0]):
                continue
            if text[start].islower() and self._has_ordinary(self.name.given):
                continue
            surname = fold("".join(self.name.surname)).translate(BARE)
            left = found["cut"].translate(BARE)
            name_of_its_own = len(left) > 2 and _NAME_ENDING.fullmatch(surname.removeprefix(left))
            cut = marked or (window.length >= _LONG_STRING and not name_of_its_own)
            yield Found(start, end, "certain" if cut else "possible", "cut-off")
        for found in occurrences(self._patterns.tail, folded, within):
            start, end = found.span()
            if not (window.mark_before(start) or window.is_start(start)):
                continue
            # A capital starts a name of its own: Ann Lee is not the end of Joann Lee.
            if not window.ends_word(end) or text[start:end].split()[0].istitle():
                continue
            cut = window.mark_before(start) or found[0] != text[start:end]
            sure = cut and not _longer_name(window, start, end)
            yield Found(start, end, "certain" if sure else "possible", "cut-off")


def _words(window: Window, within: list[Span], pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    """The occurrences that stand as words of their own."""
    for found in occurrences(pattern, window.decoded.folded, within):
        start, end = found.span()
        camel = " " not in found[0]  # JoAnn Lee is not Ann Lee
        if (
            window.starts_word(start, camel)
            and window.ends_word(end, camel=True)
            and not is_accident(window.decoded.text, start, end)
        ):
            yield found


def _starting_in(span: Span, others: list[Span]) -> Span | None:
    following = bisect_left(others, (span[0] + 1, 0))
    return next((other for other in others[following : following + 1] if other[0] < span[1]), None)


def _possible(window: Window, start: int, end: int, rule: str, part: Part = "") -> Found:
    return Found(*(window.address_around(start, end) or (start, end)), "possible", rule, part)


def _may_be_genitive(window: Window, start: int, written: str) -> bool:
    """`Katherines` may be. `Andreas` is a name of its own, and so is that of `Mr Williams`."""
    if not written.istitle() or _is_given(written) or is_everyday_word(written):
        return False
    before = _WORD_BEFORE.search(window.before(start))
    return not (before and (_is_given(before[1]) or before[1].lower() in TITLES))


def _is_given(word: str) -> bool:
    return fold(word).translate(BARE) in given_names()


def _longer_name(window: Window, start: int, end: int) -> Span | None:
    """The span of `Anna-Zoë Müller`, `Mary Ann Lee` or `Zoë Müller-Schmidt`."""
    written = window.decoded.text[start:end]
    if is_unspaced(written):
        return None
    wider_start, wider_end = start, end
    if before := _WORD_BEFORE.search(window.before(start)):
        word, joint = before.groups()
        named = _is_given(word) or joint == "-"
        if named and word[0].isupper() and not is_everyday_word(word):
            wider_start -= len(word) + 1
    if after := _WORD_AFTER.match(window.after(end)):
        joint, word = after.groups()
        named = word[0].isupper() or (written.islower() and not is_everyday_word(word))
        if joint == "-" and named:
            wider_end += len(word) + 1
    return (wider_start, wider_end) if (wider_start, wider_end) != (start, end) else None
