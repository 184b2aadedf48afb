"""Finding a phone number in any usual layout, with or without its country code."""

import re
from collections.abc import Iterator
from functools import cached_property

from memcat.subject.match.context import Window, is_accident
from memcat.subject.match.ids import in_longer_number
from memcat.subject.match.rule import Found, Rule, occurrences
from memcat.subject.prefilter.terms import Terms

_GAP = r"(?:[ .\-/()+_]|\*\*|\\++/|(?:\r?\n|(?:\\++r)?\\++n)[ >]{0,8}+){0,3}"
# Country codes have three digits, but for these.
_SHORT_CODE = re.compile(r"[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3}")
_OTHER_CODE = re.compile(r"\+\d{1,3}[ .\-(]{0,2}\Z")
_NOT_A_NUMBER = re.compile(r"\([^)]*|0\.\d+")  # an open bracket, or a fraction
_SHORTEST_CUT = 8
_TRUNK_PREFIXES = {"7": "[08]", "36": "0 6", "370": "[08]", "375": "8?0"}
# Mexico and Argentina put a digit between the country code and a mobile number.
_MOBILE_MARKS = {"52": "1", "54": "9"}
# Where messengers write a country code without a plus.
_IN_CHAT_ID = r"(?<=wa\.me/)|(?<=phone=)|(?=\d{8,15}(?::\d+)?@(?:s\.whatsapp\.net|c\.us))"
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
# A date with something after it, an IP address (but four pairs are a Danish number), or an amount.
_OTHER_LAYOUT = re.compile(
    r"(?:19|20)\d\d([-/.]?)(?:0[1-9]|1[0-2])\1(?:0[1-9]|[12]\d|3[01])(?:\D+\d+)+"
    rf"|(?!(?:\d\d\.){{3}}\d\d\Z){_OCTET}(?:\.{_OCTET}){{3}}|\d{{5,}}\.\d\d?"
)
_OTHER_LABEL = re.compile(
    r"(?<![a-z])(?:build|order|invoice|version|release|timestamp|size|bytes|sku|serial|tracking)"
    r"(?:[ _]?(?:id|no|number))?[\W_]{1,6}\Z"
)


class PhoneRule(Rule):
    def __init__(self, text: str) -> None:
        digits = re.sub(r"\D", "", text.replace("(0)", ""))
        self._country = ""
        if "+" in text or digits.startswith("00") or re.fullmatch("1[2-9][0-9]{9}", digits):
            digits = digits.lstrip("0")
            code = _SHORT_CODE.match(digits)
            self._country = code[0] if code else ""
        national = digits.removeprefix(self._country)
        if self._country in _MOBILE_MARKS and len(national) == 11:
            national = national.removeprefix(_MOBILE_MARKS[self._country])
        self._text = text
        self.digits = national.lstrip("0") if len(national.lstrip("0")) > 4 else national or text
        # A cut may take up to three digits off the end.
        self.head = self.digits[: max(len(self.digits) - 3, _SHORTEST_CUT)]
        self.digit_keys = [self.head]

    def other_forms(self) -> list[str]:
        """The same mobile number with a digit more or less in its middle."""
        digits = self.digits
        if self._country == "55" and (found := re.fullmatch(r"(\d\d)(9?)([6-9]\d{7})", digits)):
            area, ninth_digit, rest = found.groups()
            return [f"+55{area}{'' if ninth_digit else '9'}{rest}"]
        if self._country == "54" and len(digits) == 10:
            # At home, 15 follows an area code of two to four digits.
            sizes = [2] if digits.startswith("11") else [3, 4]
            return [f"+54{digits[:size]}15{digits[size:]}" for size in sizes]
        return []

    @cached_property
    def _whole(self) -> re.Pattern[str]:
        return re.compile(self._prefix + _GAP.join(self.digits))

    @cached_property
    def _prefix(self) -> str:
        if self._country:
            country = rf"\(?(?:\+ ?|00 ?|011 ?)?{self._country}"
            if mark := _MOBILE_MARKS.get(self._country):
                country += f"(?:{_GAP}{mark})?"
        else:
            country = rf"(?:(?:\(?(?:\+|00)|{_IN_CHAT_ID})[1-9]\d{{0,2}}?|1)"
        trunk = _GAP.join(_TRUNK_PREFIXES.get(self._country, "0").split())
        return rf"(?P<country>{country}{_GAP})?\(?(?:{trunk}{_GAP})?"

    @cached_property
    def _core(self) -> re.Pattern[str]:
        return re.compile(_GAP.join(self.head))

    def cores(self, folded: str) -> list[re.Pattern[str]]:
        return [self._core]

    def terms(self) -> Terms:
        spaced = re.sub(r"\D+", " ", self._text).strip()
        return Terms(numbers=[self.head[:8]], phrases=[self.digits, spaced[-8:]])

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
            if _OTHER_LAYOUT.fullmatch(found[0]) and found[0] != self._text:
                continue
            if found["complete"] is not None and _may_be_another_number(window, start, end):
                yield Found(start, end, "possible", "other-number")
            elif found["complete"] is not None:
                yield Found(start, end)
            elif window.mark_after(end):
                yield Found(start, end, "certain", "cut-off")


def _may_be_another_number(window: Window, start: int, end: int) -> bool:
    """Whether bare digits have another label, or are some groups of a longer number."""
    written, before = window.decoded.text[start:end], window.before(start).lower()
    if written.isdigit():
        return _OTHER_LABEL.search(before) is not None
    goes_on = re.search(r"\d{3}-\Z", before) or re.match(r"-\d{4}", window.after(end))
    return bool(goes_on and re.fullmatch(r"[\d\-]+", written))
