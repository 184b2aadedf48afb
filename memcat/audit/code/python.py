"""Reads Python source into a `Module`, without running it."""

from __future__ import annotations

import ast
import warnings

from .program import Call, Expression, Imported, Member, Mix, Module, Name, ParseError, Scope, Text


def parse_python(source: bytes) -> Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except SyntaxError as error:
        raise ParseError(f"line {error.lineno or 1}: {error.msg}") from error
    except ValueError as error:
        raise ParseError(str(error)) from error
    reader = _Reader()
    reader.read(tree, reader.module.scope)
    return reader.module


class _Reader:
    def __init__(self) -> None:
        self.module = Module()

    def read(self, node: ast.AST, scope: Scope) -> Expression:
        """Records the node's bindings and calls, and returns its value."""
        match node:
            case ast.Constant(value=str() as value):
                return Text(value)
            case ast.Name(id=name):
                return Name(name)
            case ast.Attribute():
                return Member(self.read(node.value, scope), node.attr)
            case ast.Await():
                return self.read(node.value, scope)
            case ast.IfExp():
                self.read(node.test, scope)
                return Mix((self.read(node.body, scope), self.read(node.orelse, scope)))
            case ast.Call():
                return self._call(node, scope)
            case ast.Import() | ast.ImportFrom():
                _import(node, scope)
            case ast.Assign():
                assigned = self.read(node.value, scope)
                for target in node.targets:
                    if isinstance(target, ast.Subscript) and isinstance(target.value, ast.Name):
                        # Options gathered in a dictionary, for a later `**options`.
                        scope.bind(target.value.id, self.read(target.slice, scope))
                    scope.assign(self.read(target, scope), assigned)
            case ast.AnnAssign(value=ast.expr() as given) | ast.NamedExpr(value=given):
                scope.assign(self.read(node.target, scope), self.read(given, scope))
            case ast.withitem(optional_vars=ast.expr() as target):
                scope.assign(self.read(target, scope), self.read(node.context_expr, scope))
            case ast.Return(value=ast.expr() as returned):
                scope.returns(self.read(returned, scope))
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._function(node, scope)
            case ast.ClassDef():
                scope.bind(node.name, Mix())
                self._all(node.body, Scope(node.name, scope, is_class=True))
            case _:
                return Mix(self._all(list(ast.iter_child_nodes(node)), scope))
        return Mix()

    def _all(self, nodes: list[ast.AST] | list[ast.stmt], scope: Scope) -> tuple[Expression, ...]:
        return tuple(self.read(node, scope) for node in nodes)

    def _call(self, node: ast.Call, scope: Scope) -> Call:
        call = Call(
            self.read(node.func, scope),
            tuple(self.read(argument, scope) for argument in node.args),
            {keyword.arg or "**": self.read(keyword.value, scope) for keyword in node.keywords},
            node.lineno,
        )
        self.module.calls.append((call, scope))
        return call

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef, outer: Scope) -> None:
        scope = Scope(node.name, outer)
        outer.bind(node.name, Mix())
        positional = [*node.args.posonlyargs, *node.args.args]
        unset = [None] * (len(positional) - len(node.args.defaults))
        defaults = [*unset, *node.args.defaults, *node.args.kw_defaults]
        for parameter, default in zip([*positional, *node.args.kwonlyargs], defaults, strict=True):
            scope.bind(parameter.arg, self.read(default, outer) if default else Mix(), outer)
        self._all(node.body, scope)


def _import(node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
    for alias in node.names:
        if isinstance(node, ast.ImportFrom):
            name = ".".join(filter(None, (node.module, alias.name)))
            scope.bind(alias.asname or alias.name, Imported(f".{name}" if node.level else name))
        else:
            package = alias.name.partition(".")[0]
            scope.bind(alias.asname or package, Imported(alias.name if alias.asname else package))
