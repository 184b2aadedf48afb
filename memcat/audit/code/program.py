"""The little of a program that the code audit needs, the same for every language."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Text:
    value: str


@dataclass(frozen=True, slots=True)
class Name:
    name: str


@dataclass(frozen=True, slots=True)
class Imported:
    name: str  # the module and what is taken from it, joined by dots


@dataclass(frozen=True, slots=True)
class Member:
    owner: Expression
    name: str


@dataclass(frozen=True, slots=True)
class Mix:
    """A value made from its parts in some way: joined, formatted or chosen."""

    parts: tuple[Expression, ...] = ()


@dataclass(frozen=True, slots=True)
class Call:
    function: Expression
    arguments: tuple[Expression, ...]
    options: dict[str, Expression]  # keyword arguments, or the fields of an object argument
    line: int

    def argument(self, position: int, *names: str) -> Expression | None:
        named = next((self.options[name] for name in names if name in self.options), None)
        return named or next(iter(self.arguments[position : position + 1]), None)


Expression = Text | Name | Imported | Member | Mix | Call

_ONESELF = (Name("self"), Name("cls"), Name("this"))


@dataclass(eq=False)
class Scope:
    """A module, a class or a function."""

    name: str = ""
    parent: Scope | None = None
    is_class: bool = False
    # Each value that a name is given, with the scope to read that value in. A function's name is
    # given what it returns.
    values: dict[str, list[tuple[Expression, Scope]]] = field(default_factory=dict)

    def outwards(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def enclosing_class(self) -> Scope | None:
        return next((scope for scope in self.outwards() if scope.is_class), None)

    def bind(self, name: str, value: Expression, read_in: Scope | None = None) -> None:
        self.values.setdefault(name, []).append((value, read_in or self))

    def assign(self, target: Expression, value: Expression) -> None:
        if isinstance(target, Name):
            self.bind(target.name, value)
        elif is_own_member(target) and isinstance(target, Member):
            (self.enclosing_class() or self).bind(target.name, value, self)

    def returns(self, value: Expression) -> None:
        if self.parent and self.name:
            self.parent.bind(self.name, Mix((value,)), self)


@dataclass
class Module:
    scope: Scope = field(default_factory=Scope)
    calls: list[tuple[Call, Scope]] = field(default_factory=list)


class ParseError(Exception):
    """The source is not valid in its language."""


def is_own_member(expression: Expression) -> bool:
    return isinstance(expression, Member) and expression.owner in _ONESELF
