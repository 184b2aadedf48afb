"""What a scanner says about the files in its folder."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Literal

from memcat.model import NOTE_KINDS, Kind
from memcat.records import Layout
from memcat.sources.sqlite import Table

_GLOB = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", ",": "|", "}": ")"}


@dataclass(frozen=True, eq=False)
class Files:
    """The first rule whose glob matches a file, or a folder above it, applies to the file.

    A glob is relative to the source's base, and takes `*`, `?`, `**` and `{one,other}`.
    """

    glob: str
    kind: Kind = "cache"
    skip: bool = False  # credentials and installed programs; such a folder is never entered
    editing: Literal["edit", "whole"] = "edit"
    fixed: tuple[str, ...] = ()  # dotted JSON paths that the agent needs; "*" stands for a key
    same_length: bool = False  # the agent keeps byte offsets into it
    summary: bool = False  # merges several people's facts, whatever its name
    fixed_name: bool = False  # the agent finds it by its name
    fragments: bool = False  # holds text in unsearchable pieces, so it goes on any hit
    unreadable: str = ""  # why memcat cannot search it, such as "It is encrypted."
    follow: bool = False  # a link that the glob itself matches may lead out of the store
    history: bool = True  # a git folder here is the agent's; if False, the user's, and left alone
    tables: Mapping[str, Table] = field(default_factory=dict)  # if it is a SQLite database
    single: bool = False  # each file is one conversation or note, or belongs to only one

    @property
    def goes_whole(self) -> bool:
        return self.fragments or self.editing == "whole"

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.kind in NOTE_KINDS, frozenset(self.fixed), self.same_length)


class Rules:
    def __init__(self, rules: tuple[Files, ...], default: Kind) -> None:
        self._rules, self._default = rules, _everything_else(default)
        self._pattern = _compile(tuple(rule.glob for rule in rules))

    def match(self, name: str) -> Files:
        found = self._pattern.fullmatch(name)
        return self._rules[found.lastindex - 1] if found and found.lastindex else self._default

    def expects_link(self, name: str) -> bool:
        return any(r.follow and re.fullmatch(_translate(r.glob), name) for r in self._rules)


@cache
def _everything_else(kind: Kind) -> Files:
    return Files("**", kind)


@cache
def _compile(globs: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(f"({_translate(glob)}(?:/.*)?)" for glob in globs), re.DOTALL)


def _translate(glob: str) -> str:
    pieces = re.findall(r"\*\*/?|.", glob, re.DOTALL)
    return "".join(_GLOB.get(piece) or re.escape(piece) for piece in pieces)
