"""The lines of a note that state something, and the words that tie one to a client."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memcat.model import Store
from memcat.passages.markdown import body_start
from memcat.policy.config import Config

_FACT = re.compile(
    r"(?m)^[ \t]*(?:[-*+] +)?(?![#<]|\w+: \S+\s*$)(?=\S+ |.*[^\x00-\x7f])(\S[^\r\n]{14,}\S)"
)


def fact_lines(note: str) -> Iterator[re.Match[str]]:
    """Each match starts with its line, and its first group is the text after the bullet."""
    return _FACT.finditer(note, body_start(note))


class ClientWord(NamedTuple):
    word: str
    client: str
    project: str | None


class ClientWords:
    """The words by which a line gives its client away: their name, or a project's folder."""

    def __init__(self, config: Config, stores: Iterable[Store]) -> None:
        self._owners: dict[str, tuple[str, str | None]] = {}
        for project in sorted({project for store in stores for project in store.projects}):
            for client in config.clients_of([project]):
                folder = os.path.basename(project).lower()
                if re.search(r"\w[-_. ]\w", folder):  # "api" or "web" could be anyone's
                    self._owners[folder] = client, project
                self._owners.setdefault(client.lower(), (client, project))
        for client in config.client_names:
            self._owners.setdefault(client.lower(), (client, None))
        words = "|".join(map(re.escape, sorted(self._owners, key=len, reverse=True)))
        self._pattern = re.compile(rf"(?<![^\W_])(?:{words})(?![^\W_])")

    def named_in(self, line: str) -> list[ClientWord]:
        words = filter(None, self._pattern.findall(line.lower()))
        return [ClientWord(word, *self._owners[word]) for word in words]
