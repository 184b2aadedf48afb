"""Bank accounts, card numbers and birth dates in a text. They are only ever shown masked."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){3,7}(?: ?[A-Z0-9]{1,3})?\b")
_CARD = re.compile(r"(?<![\w.-])(?<!\d )[3-6]\d{3}(?:[ -]?\d){11,12}(?![\w-]|[ .]\d)")
_BIRTH = re.compile(
    r"(?i)\b(?:born|dob|birth_?(?:day|date)|date.of.birth|geboren|geburts(?:tag|datum))\b"
    r"\W{1,6}(?:(?:on|is|am) )?"
    r"(\d{1,4}[-./]\d\d?[-./]\d{1,4}|\d\d?\.? [^\W\d]{3,9}|[^\W\d]{3,9} \d\d?\b)"
)


class Sensitive(NamedTuple):
    kind: str
    masked: str


def sensitive_in(text: str) -> Iterator[tuple[int, Sensitive]]:
    """Each with its position."""
    for found in _IBAN.finditer(text):
        if _is_iban(plain := found[0].replace(" ", "")):
            yield found.start(), Sensitive("bank account", f"{plain[:2]}…{plain[-4:]}")
    for found in _CARD.finditer(text):
        if _is_card(plain := re.sub(r"\D", "", found[0])):
            yield found.start(), Sensitive("card", f"…{plain[-4:]}")
    for found in _BIRTH.finditer(text):
        yield found.start(), Sensitive("birth date", re.sub(r"\w", "•", found[1]))


def _is_iban(plain: str) -> bool:
    return int("".join(str(int(sign, 36)) for sign in plain[4:] + plain[:4])) % 97 == 1


def _is_card(digits: str) -> bool:
    """Luhn's check."""
    doubled = (sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0
