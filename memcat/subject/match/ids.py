"""Finding an id, such as a customer number or a handle."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby

from memcat.subject.decoding import compose
from memcat.subject.letters import fold, form_pattern, is_letter
from memcat.subject.match.context import Window, is_accident
from memcat.subject.match.rule import Found, Rule, occurrences
from memcat.subject.prefilter.terms import Terms, token_terms

_JOINTS = (r"\\*+[-_.:/|#@+ ]", "[ +]#")
_RAW_JOINT = r"[+/]*(?:[^a-z0-9+/][^ ]*(?: [^ ]*){0,2})?"


class IdRule(Rule):
    def __init__(self, text: str) -> None:
        self._id = fold(compose(text))
        runs = [(is_word, "".join(chars)) for is_word, chars in groupby(self._id, _in_token)]
        self._tokens = [run for is_word, run in runs if is_word]
        self._own_joints = {re.escape(run) for is_word, run in runs[1:-1] if not is_word}
        self.keys = [max(self._tokens, key=lambda token: len(token) + (not token.isalpha()))]
        self._shortest_cut = max(len(self._id) * 2 // 3, 12)
        if len(self._id) > self._shortest_cut:
            self.keys += [self._id[: self._shortest_cut]]

    @cached_property
    def _whole(self) -> re.Pattern[str]:
        pattern = form_pattern(self._tokens[0])
        joint = f"(?:{'|'.join([*_JOINTS, *sorted(self._own_joints)])})"
        for previous, token in zip(self._tokens, self._tokens[1:], strict=False):
            # `12-345` is not the number 12345, but a UUID may lose its dashes.
            numbers = previous.isdigit() and token.isdigit() and len(self._id) < 9
            pattern += (joint if numbers else joint + "?") + form_pattern(token)
        return re.compile(pattern)

    def cores(self, folded: str) -> list[re.Pattern[str]]:
        return [self._whole, *(re.compile(re.escape(head)) for head in self.keys[1:])]

    def terms(self) -> Terms:
        terms = token_terms([[token] for token in self._tokens], self.keys[1:], _RAW_JOINT)
        terms.phrases.append(self._id)
        return terms

    def is_whole(self, folded: str) -> bool:
        return folded == self._id or self._whole.fullmatch(folded.lstrip("@#")) is not None

    def find(self, window: Window) -> Iterator[Found]:
        text, folded = window.decoded.text, window.decoded.folded
        for found in occurrences(self._whole, folded):
            start, end = found.span()
            if not (window.starts_word(start, digits=True) and window.ends_word(end, digits=True)):
                continue
            if is_accident(text, start, end) or window.in_uuid(start, end):
                continue
            if found[0].isdigit() and in_longer_number(window, start, end):
                continue
            if found[0][-1].isdigit() and re.match(r"[-.]\d{1,3}(?![\w\-])", window.after(end)):
                yield Found(start, end, "possible", "longer-name")
            elif address := window.address_around(start, end):
                yield Found(
                    *address, "certain" if address[0] == start else "possible", "other-address"
                )
            else:
                yield Found(start, end)
        for head in self.keys[1:]:
            for found in re.finditer(re.escape(head), folded):
                start, end = found.span()
                while end - start < len(self._id) and folded.startswith(self._id[end - start], end):
                    end += 1
                if window.starts_word(start, digits=True) and window.mark_after(end):
                    yield Found(start, end, "certain", "cut-off")


def _in_token(char: str) -> bool:
    return char.isalnum() or is_letter(char)


def in_longer_number(window: Window, start: int, end: int) -> bool:
    """Whether the digits are one side of a decimal point."""
    return bool(
        re.fullmatch(r"\d\.", window.before(start, 2))
        or re.fullmatch(r"\.\d", window.after(end, 2))
    )
