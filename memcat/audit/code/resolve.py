"""Follows names to what they stand for: an import, or the pieces of a path."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePath

from .program import (
    Call,
    Expression,
    Imported,
    Member,
    Mix,
    Module,
    Name,
    Scope,
    Text,
    is_own_member,
)

_DEEPEST = 14
_NOT_A_PATH = re.compile(r"\s\S+\s|\n")


@dataclass
class Trace:
    """The strings that a value is built from, and the names that it went through."""

    strings: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)  # of the calls on the way


class Resolver:
    def __init__(self, modules: Mapping[PurePath, Module]) -> None:
        self._by_name: dict[str, list[Scope]] = {}
        for path, module in modules.items():
            name = path.parent.name if path.stem in ("__init__", "index") else path.stem
            self._by_name.setdefault(name, []).append(module.scope)

    def qualified(self, expression: Expression, scope: Scope, depth: int = 0) -> str:
        """`sqlite3.connect` for `db.connect` after `import sqlite3 as db`. `?` is unknown."""
        if depth > _DEEPEST:
            return "?"
        if isinstance(expression, Imported):
            return expression.name
        if isinstance(expression, Name) or is_own_member(expression):
            values = self._values(expression, scope)
            if not values and isinstance(expression, Name):
                return expression.name
            for value, read_in in values[:4]:
                if "?" not in (name := self.qualified(value, read_in, depth + 4)):
                    return name
        if isinstance(expression, Member):
            return f"{self.qualified(expression.owner, scope, depth + 1)}.{expression.name}"
        # `require("sqlite3").verbose()` returns the module.
        if isinstance(expression, Call) and getattr(expression.function, "name", "") == "verbose":
            return self.qualified(expression.function, scope, depth + 1)
        return "?"

    def trace(self, expression: Expression | None, scope: Scope) -> Trace:
        trace = Trace()
        seen: set[int] = set()

        def follow(value: Expression, scope: Scope, depth: int) -> None:
            if depth > _DEEPEST or id(value) in seen:
                return
            seen.add(id(value))
            parts: list[Expression] = []
            if isinstance(value, Text):
                if not _NOT_A_PATH.search(value.value):
                    trace.strings.append(value.value)
            elif isinstance(value, Mix):
                parts = list(value.parts)
            elif isinstance(value, Call):
                parts = [value.function, *value.arguments, *value.options.values()]
                trace.options += value.options
            else:
                trace.names.append(value.name.rpartition(".")[2])
                if isinstance(value, Member) and not is_own_member(value):
                    parts = [value.owner]
                for bound, read_in in self._values(value, scope):
                    follow(bound, read_in, depth + 1)
            for part in parts:
                follow(part, scope, depth + 1)

        if expression:
            follow(expression, scope, 0)
        return trace

    def _values(self, expression: Expression, scope: Scope) -> list[tuple[Expression, Scope]]:
        if isinstance(expression, Name):
            found = (s for s in scope.outwards() if s is scope or not s.is_class)
            return next(
                (s.values[expression.name] for s in found if expression.name in s.values), []
            )
        if isinstance(expression, Member) and is_own_member(expression):
            return (scope.enclosing_class() or scope).values.get(expression.name, [])
        # A constant or function of another file, if only one file of that name defines it.
        dotted = re.sub(r"\.[cm]?[jt]s(?=\.)", "", self.qualified(expression, scope))
        *_, module, name = ["", *re.split(r"[./]", dotted)]
        defining = [s for s in self._by_name.get(module, []) if name in s.values]
        return defining[0].values[name] if len(defining) == 1 else []
