"""Finding a phone number in any usual layout, with or without its country code."""

import re
from collections.abc import Iterator
from functools import cached_property

from memcat.subject.clues import Clues
from memcat.subject.context import Window, is_accident
from memcat.subject.ids import in_longer_number
from memcat.subject.rule import Found, Rule, occurrences

_GAP = r"(?:[ .\-/()+_]|\*\*|\\++/|(?:\r?\n|(?:\\++r)?\\++n)[ >]{0,8}+){0,3}"
# Country codes have three digits, but for these.
_SHORT_CODE = re.compile(r"[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3}")
_OTHER_CODE = re.compile(r"\+\d{1,3}[ .\-(]{0,2}\Z")
_NOT_A_NUMBER = re.compile(r"\([^)]*|0\.\d+")  # an open bracket, or a fraction
_SHORTEST_CUT = 8


class PhoneRule(Rule):
    def __init__(self, text: str) -> None:
        digits = re.sub(r"\D", "", text.replace("(0)", ""))
        self._country = ""
        if "+" in text or digits.startswith("00") or re.fullmatch("1[2-9][0-9]{9}", digits):
            digits = digits.lstrip("0")
            code = _SHORT_CODE.match(digits)
            self._country = code[0] if code else ""
        national = digits.removeprefix(self._country)
        self.digits = national.lstrip("0") if len(national.lstrip("0")) > 4 else national or text
        # A cut may take up to three digits off the end.
        self.head = self.digits[: max(len(self.digits) - 3, _SHORTEST_CUT)]
        self.digit_keys = [self.head]

    @cached_property
    def _whole(self) -> re.Pattern[str]:
        return re.compile(self._prefix + _GAP.join(self.digits))

    @cached_property
    def _prefix(self) -> str:
        if self._country:
            country = rf"\(?(?:\+ ?|00 ?|011 ?)?{self._country}"
        else:
            country = r"(?:\(?(?:\+|00)[1-9]\d{0,2}?|1)"
        trunk = "[08]" if self._country == "7" else "0"
        return rf"(?P<country>{country}{_GAP})?\(?(?:{trunk}{_GAP})?"

    @cached_property
    def _core(self) -> re.Pattern[str]:
        return re.compile(_GAP.join(self.head))

    def cores(self, folded: str) -> list[re.Pattern[str]]:
        return [self._core]

    def clues(self) -> Clues:
        return Clues(numbers=[self.head[:8]])

    def is_whole(self, folded: str) -> bool:
        return self._whole.fullmatch(folded.removeprefix("tel:")) is not None

    @cached_property
    def _started(self) -> re.Pattern[str]:
        rest = "".join(f"(?:{_GAP}{digit}" for digit in self.digits[len(self.head) :])
        closing = "(?P<complete>)" + ")?" * (len(self.digits) - len(self.head))
        return re.compile(self._prefix + self._core.pattern + rest + closing)

    def find(self, window: Window) -> Iterator[Found]:
        if not self._core.search(window.decoded.folded):
            return
        for found in occurrences(self._started, window.decoded.folded):
            start, end = found.span()
            if _NOT_A_NUMBER.fullmatch(found[0]):
                continue
            if found[0][0].isdigit() and not window.starts_word(start, digits=True):
                continue
            if not window.ends_word(end, digits=True) and not re.match(
                r"(?:x|ext)\.? ?\d+\b", window.after(end)
            ):
                continue
            if found["country"] is None and _OTHER_CODE.search(window.before(start).rstrip("0( ")):
                continue
            if in_longer_number(window, start, end) or window.in_uuid(start, end):
                continue
            if is_accident(window.decoded.text, start, end):
                continue
            if found["complete"] is not None:
                yield Found(start, end)
            elif window.mark_after(end):
                yield Found(start, end, "certain", "cut-off")
