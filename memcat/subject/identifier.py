"""One way of naming a person: a name, an address, a phone number or an id."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from memcat.model import UsageError
from memcat.subject.decoding import Decoded
from memcat.subject.letters import is_unspaced

Kind = Literal["name", "email", "phone", "id"]

MAX_LENGTH = 254
_EXAMPLE = 'Give a full name, an address, a phone number or an id, such as "Ada Lovelace".'
_WILDCARD = re.compile(r"[*?]|%(?![0-9A-Fa-f]{2})|\.\+")
_ADDRESS = re.compile(r"(?:mailto:)?<?([^\s@<>]+@[^\s@<>]+\.[^\s@<>]*[^\s@<>.,;])>?[.,;]?", re.I)
_PHONE = re.compile(r"(?:tel:)?(\(?\+?[0-9][0-9 ()./\-\u2010-\u2013]*)")
_SHORTEST_SAFE = 5


@dataclass(frozen=True)
class Identifier:
    text: str
    kind: Kind

    @classmethod
    def parse(cls, text: str) -> "Identifier":
        """Read what a user typed. Raises `UsageError` if it could not name one person."""
        text = unicodedata.normalize("NFC", " ".join(text.replace("\ufeff", "").split()))
        if not text:
            raise UsageError("The subject is empty.", _EXAMPLE)
        if len(text) > MAX_LENGTH:
            raise UsageError(f"The subject is longer than {MAX_LENGTH} characters.", _EXAMPLE)
        if not text.isprintable():
            text = "".join(filter(str.isprintable, Decoded(text).text))
        if _WILDCARD.search(text) or re.fullmatch(r"\W*@\S+\.\w+", text):
            raise UsageError("A subject names one person, so it takes no wildcards.", _EXAMPLE)
        if not any(map(str.isalnum, Decoded(text).text)):
            raise UsageError("The subject has no letter or digit.", _EXAMPLE)
        if address := _ADDRESS.fullmatch(text):
            if not any(map(str.isalnum, address[1].partition("@")[0])):
                raise UsageError("The address has no name before its @.", _EXAMPLE)
            return cls(address[1], "email")
        if " " in text and re.search(r"\w@\w", text):
            raise UsageError(
                "The subject holds an address and something else.",
                "Give the name and each address as subjects of their own.",
            )
        if phone := _PHONE.fullmatch(text):
            digits = sum(map(str.isdigit, text))
            if (9 if text.isdigit() else 7) <= digits <= 17:
                return cls(phone[1], "phone")
        joined = " " not in text and (re.search("[_.@:/|#]", text) or re.match("[a-z]+-", text))
        return cls(text, "id" if joined or re.search(r"\d", text) else "name")

    @property
    def too_short(self) -> bool:
        """Whether it is so short that it would also match other people or ordinary text."""
        from memcat.subject.names import split_name

        if self.kind in ("email", "phone"):
            return False
        words = split_name(self.text).words if self.kind == "name" else [self.text]
        lengths = [sum(unicodedata.category(char)[0] in "LMN" for char in word) for word in words]
        if is_unspaced(self.text):
            return sum(lengths) < 2
        return sum(lengths) < (_SHORTEST_SAFE if len(words) == 1 else 4) or max(lengths) < 2

    def same_as(self, value: str) -> bool:
        """Whether the whole of `value` is this identifier, in any case or spelling."""
        from memcat.subject.match.rules import rules_for

        value = value.strip()
        if len(value) > 64 * MAX_LENGTH:
            return False
        folded = Decoded(value).folded.strip()
        return any(rule.is_whole(folded) for rule in rules_for(self, short_names=False))
