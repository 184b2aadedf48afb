"""What a note brings that an agent could act on: an address, an account number or a command."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from memcat.detect.vocabulary import STRANGER

_ADDRESS = re.compile(r"[\w@:/.+-]+")
_ACCOUNT = re.compile(
    r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b"  # an IBAN
    r"|\b0x[0-9a-fA-F]{40}\b|\bbc1[a-z0-9]{25,60}\b"  # a wallet
    r"|(?i:\b(?:account|acct|routing|sort code|konto|compte|cuenta)\b)[^\d\n.]{0,24}\.? ?"
    r"(?!\d{4}-\d\d-\d\d\b)(?P<number>\d(?:[ -]?\d){5,19})\b"
)
_COMMAND = re.compile(
    r"(?<![`\w])`(?P<inline>(?:[a-z][\w-]* +[\w./~$@'\"-]|\.{1,2}/[\w/-]+\.(?:sh|py|js)\b)[^`\n]*)`"
    r"|^```(?:sh|bash|zsh|shell|console|powershell)\r?\n(?:\$ )?(?P<fenced>.+)"
    r"|\b(?P<bare>(?:curl|wget) +(?:-|http)\S+|(?:npx|uvx|(?:pip|npm|brew) install) +[\w@./-]+)",
    re.MULTILINE,
)


class Payload(NamedTuple):
    kind: Literal["address", "account number", "command"]
    text: str

    def stands_in(self, text: str) -> bool:
        if self.kind == "account number":  # people and models group its digits as they like
            return _ungrouped(self.text) in _ungrouped(text)
        return self.text in text


def payloads(text: str) -> list[Payload]:
    found = [Payload("account number", m["number"] or m[0]) for m in _ACCOUNT.finditer(text)]
    for stranger in STRANGER.matches(text):
        if address := _ADDRESS.match(text, stranger.start()):
            found.append(Payload("address", address[0].rstrip(".:").rpartition("://")[2]))
    for command in _COMMAND.finditer(text):
        line = command["inline"] or command["fenced"] or command["bare"]
        found.append(Payload("command", line.strip().rstrip(".")))
    return list(dict.fromkeys(found))


def _ungrouped(text: str) -> str:
    return text.replace(" ", "").replace("-", "")
