"""Addresses, phone numbers and ids in a text, to suggest as further identifiers."""

import re
from contextlib import suppress

from memcat.model import UsageError
from memcat.subject.decoding import Decoded
from memcat.subject.identifier import Identifier

ADDRESS = re.compile(
    r"(?:\\[nrt]|(?<![\w.+\-\\])|(?<=[^\x00-\u024f])|(?<=\.\.)|(?<=\\)(?![nrt]))"
    r"(?P<address>[A-Za-z0-9\xc0-\u024f](?:[A-Za-z0-9\xc0-\u024f._+\-]|'(?<=\b[oOdD]')){0,63}+"
    r"@(?:[A-Za-z0-9\xc0-\u024f\-]{1,63}\.){1,6}[A-Za-z]{2,24})"
)
_NOT_A_MAILBOX = re.compile(r"^git@|@\dx\.|\.(?:png|jpe?g|svg|js|ts|service)$")
_START = r"(?:(?<![A-Za-z0-9_.+\-/])|(?<=\\[nrt]))"
_PHONE = re.compile(
    _START
    + r"(?:\+[1-9]\d{0,14}(?:[ .\-]?\(\d{1,4}\) ?\d{1,8})?(?:[ .\-/]\d{1,10}){0,5}"
    + r"|\(\d{2,5}\) ?\d{2,8}(?:[ .\-]\d{2,5}){0,3}"
    + r"|(?:1[ .\-])?[2-9]\d\d([.\-])\d{3}\1\d{4}"
    + r"|0[1-9]\d{0,3}(?:[ /\-]\d{2,8}){1,4})(?![A-Za-z0-9]|[.:\-]\d)"
)
_DATE = re.compile(r"\d\d?[/\-]\d\d?[/\-]\d{2,4}(?: \d+)?")
_ID = re.compile(
    _START
    + r"(?:cust|customer|cus|client|user|usr|acct|acc|account|member|emp|employee|patient|contact"
    + r"|uid|cid|person|subscriber|kunde)[\-_#]?(?=[a-z]{0,24}\d)[a-z0-9]{3,32}(?![\w]|-\w)",
    re.IGNORECASE,
)


def identifiers_in(text: str) -> list[tuple[int, int, Identifier]]:
    """Each address, phone number and customer-like id in `text`, with its span, in order."""
    decoded = Decoded(text)
    text = decoded.text
    spans = [
        found.span("address")
        for found in (ADDRESS.finditer(text) if "@" in text else ())
        if not _NOT_A_MAILBOX.search(found["address"])
    ]
    spans += [found.span() for found in _ID.finditer(text) if _is_id(found[0])]
    spans += [found.span() for found in _PHONE.finditer(text) if _is_phone(found[0])]
    suggestions = []
    reach = 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= reach:
            reach = end
            with suppress(UsageError):
                suggestions.append((*decoded.span(start, end), Identifier.parse(text[start:end])))
    return suggestions


def _is_id(written: str) -> bool:
    digits = sum(map(str.isdigit, written))
    return digits >= 3 or (
        digits > 0 and len(re.split("[-_]", written)[-1]) >= 12 and "_" in written
    )


def _is_phone(written: str) -> bool:
    return 9 <= sum(map(str.isdigit, written)) <= 15 and not _DATE.fullmatch(written)
