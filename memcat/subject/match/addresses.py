"""Finding an e-mail address: whole, with its punctuation mangled, or cut short."""

import re
from collections.abc import Iterator
from functools import cached_property

from memcat.subject.decoding import compose
from memcat.subject.letters import SPELLED_OUT, bare, fold, form_pattern
from memcat.subject.match.context import Window
from memcat.subject.match.rule import Found, Rule, occurrences
from memcat.subject.prefilter.terms import Terms, token_terms

_BREAK = r"(?:\*{1,3}+|`|(?:\r?\n|(?:\\++r)?\\++n)[ >]{0,8}+)?"
# Qwen Code saves a prompt with a blank before each @.
_AT = rf"(?:(?: |{_BREAK})\\*+@{_BREAK}|[ +]?[\[(]at[\])][ +]?| at |[-_.]at[-_.]|[-_.]{{1,2}})"
_DOT = rf"(?:\\*+[-_.+]{_BREAK}|[ +]?[\[(]dot[\])][ +]?| dot )"
# `müller` may stand for `muller` or `mueller`, but those two are different mailboxes.
_LETTERS = {
    **{SPELLED_OUT[one]: f"(?:{SPELLED_OUT[one]}|{one})" for one in "äöü"},
    **{one: f"(?:{one}|{two}|{bare(one)})" for one, two in SPELLED_OUT.items()},
    **{letter: form_pattern(letter) for letter in "aou"},
    **dict.fromkeys("._-+", _DOT),
}
_TAG = r"(?:\+[\w.\-]{1,40}(?=@))?"
_LONGER_DOMAIN = re.compile(r"[.\-][a-z0-9]")
_FILE_ENDING = re.compile(
    r"\.(?:md|txt|jsonl?|ya?ml|csv|log|eml|vcf|pdf|html?|db|bak|gz|png|jpg)(?![a-z0-9])"
    r"|\.[A-Z][a-z]+ |--|-[\w\-]*+(?!\.[a-z]{2,3}\b(?<!\.md)(?<!\.txt))"
)
_PUNCTUATION = re.compile("[-_.+]")
_LABEL = re.compile(r"(?<![a-z])(?:user|contact|customer|e?mail|id|profile|memory|from|to)[-_]\Z")
_LONGER_LOCAL_PART = re.compile(r"(?<!\\)[^\W_][._+\-]\Z")


class AddressRule(Rule):
    def __init__(self, text: str) -> None:
        self.address = fold(compose(text))
        self._local, _, self._domain = self.address.rpartition("@")
        # What a cut must leave: over half, with the whole local part or three letters of it.
        half = len(self.address) // 2 + 1
        self._head = self.address[: max(half, min(len(self._local) + 1, 14))]
        self._tail = self.address[-max(half, len(self._domain) + 1 + min(len(self._local), 3)) :]
        tokens = re.findall(r"[^\W_]+", self._local) or [self._local]
        self.keys = [*_spellings(max(tokens, key=len)), self._head, self._tail]

    @cached_property
    def _whole(self) -> re.Pattern[str]:
        local, domain = (
            "".join(_LETTERS.get(unit, re.escape(unit)) for unit in re.findall("[aou]e|.", part))
            for part in (self._local, self._domain)
        )
        return re.compile(f"(?P<local>{local}){_TAG}(?P<at>{_AT})(?P<domain>{domain})")

    def cores(self, folded: str) -> list[re.Pattern[str]]:
        return [re.compile(f"{re.escape(self._head)}|{re.escape(self._tail)}"), self._whole]

    def terms(self) -> Terms:
        tokens = list(map(_spellings, re.findall(r"[^\W_]+", self.address)))
        local = len(re.findall(r"[^\W_]+", self._local))
        # A picture has pluses and no blanks, so there a slash has to end the gap.
        gap = r"(?:[^a-z0-9/+][^ ]*|\+[^ /]*)(?: [ >]*[^ >][^ ]*){0,2}(?: [ >]*)?"
        terms = token_terms(tokens[: local + 1], [self._head, self._tail], gap, among=local)
        terms.phrases.append(self.address[: max(len(self._local), 9)])
        return terms

    def is_whole(self, folded: str) -> bool:
        folded = folded.removeprefix("mailto:").strip("<>")
        if found := self._whole.fullmatch(folded):
            return not self._is_other(found)
        return "@" not in folded and re.sub(r"[\W_]", "", folded) == re.sub(
            r"[\W_]", "", self.address
        )

    def _is_other(self, found: re.Match[str]) -> bool:
        """`zoe-lee@x.com` is a mailbox of its own, where `zoe-lee-x-com` is only a slug."""
        written = f"{found['local']}@{found['domain']}"
        if "@" not in found["at"] or " dot " in written or re.search(r"[\[(]dot", written):
            return False
        return _PUNCTUATION.findall(written) != _PUNCTUATION.findall(self.address)

    def find(self, window: Window) -> Iterator[Found]:
        for found in occurrences(self._whole, window.decoded.folded):
            start, end = found.span()
            if self._is_other(found) or not window.ends_word(end, digits=True):
                continue
            if not window.starts_word(start, digits=True):
                continue
            if "@" not in found["at"]:
                yield Found(start, end)
            elif not _has_longer_domain(window, end):
                longer = _LONGER_LOCAL_PART.search(window.before(start, 3))
                labelled = longer and _LABEL.search(window.before(start).lower())
                if not longer or labelled or _in_file_name(window, end) or _in_form(window, found):
                    yield Found(start, end)
        yield from self._cut_short(window)

    def _cut_short(self, window: Window) -> Iterator[Found]:
        folded, address = window.decoded.folded, self.address
        for found in re.finditer(re.escape(self._head), folded):
            start, end = found.span()
            while end - start < len(address) and folded.startswith(address[end - start], end):
                end += 1
            if folded[end - 1] == "." and window.mark_after(end - 1):
                end -= 1
            if end - start == len(address) or not window.starts_word(start, digits=True):
                continue
            if _LONGER_LOCAL_PART.search(window.before(start, 3)):
                continue
            if window.mark_after(end):
                yield Found(start, end, "certain", "cut-off")
            elif window.is_end(end):
                # `ann@x.co` and `ann@x.com` are whole addresses, also for `ann@x.com.au`.
                whole = re.search(r"@.*\.[a-z]{2,}\Z", folded[start:end]) and window.length < 60
                whole = whole or (
                    address[end - start] == "." and "." in folded[start:end].partition("@")[2]
                )
                yield Found(start, end, "possible" if whole else "certain", "cut-off")
        for found in re.finditer(re.escape(self._tail), folded):
            start, end = found.span()
            while (
                start > 0
                and end - start < len(address)
                and folded[start - 1] == address[start - end - 1]
            ):
                start -= 1
            if folded[start] == "." and window.mark_before(start + 1):
                start += 1
            if end - start == len(address) or not window.ends_word(end, digits=True):
                continue
            if _has_longer_domain(window, end):
                continue
            if window.mark_before(start):
                yield Found(start, end, "certain", "cut-off")
            elif window.is_start(start):
                # `ann@x.com` may be whole, and not what is left of `joann@x.com`.
                left = folded[start:end].partition("@")[0]
                cut = re.search(r"[._\-]", left) and address[start - end - 1] not in "._-"
                yield Found(start, end, "certain" if cut else "possible", "cut-off")


def _spellings(token: str) -> list[str]:
    """With each umlaut or its two letters written either way. Too many cut it short."""
    spellings = [""]
    for unit in re.findall("[aou]e|.", token):
        if len(spellings) >= 2**5:
            break
        choices = dict.fromkeys([bare(unit), bare(unit[0]), SPELLED_OUT.get(unit, unit)])
        spellings = [start + choice for start in spellings for choice in choices]
    return spellings


def _in_file_name(window: Window, end: int) -> bool:
    return window.after(end, 1) == "." and _FILE_ENDING.match(window.after(end)) is not None


def _in_form(window: Window, found: re.Match[str]) -> bool:
    """In `mail+ann%40x.com` the plus is a blank, or it would be escaped as the @ is."""
    start, at = found.start(), found.end("at")
    spans = window.decoded.span(start - 1, start), window.decoded.span(at - 1, at)
    plus_size, at_size = (end - begin for begin, end in spans)
    return window.before(start, 1) == "+" and plus_size < at_size


def _has_longer_domain(window: Window, end: int) -> bool:
    after = window.after(end)
    return bool(_LONGER_DOMAIN.match(after.lower()) and not _FILE_ENDING.match(after))
