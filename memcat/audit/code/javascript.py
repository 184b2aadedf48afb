"""Reads JavaScript and TypeScript into a `Module`. Needs the extra `code`."""

from __future__ import annotations

from functools import cache

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from .program import Call, Expression, Imported, Member, Mix, Module, Name, ParseError, Scope, Text

_FUNCTIONS = {
    "function_declaration",
    "function_expression",
    "generator_function",
    "generator_function_declaration",
    "arrow_function",
    "method_definition",
}
_CLASSES = {"class", "class_declaration", "abstract_class_declaration"}
_WRAPPERS = {"await_expression", "as_expression", "non_null_expression", "satisfies_expression"}
_BINDINGS = {
    "variable_declarator": ("name", "value"),
    "assignment_expression": ("left", "right"),
    "assignment_pattern": ("left", "right"),
    "object_assignment_pattern": ("left", "right"),
    "required_parameter": ("pattern", "value"),
    "optional_parameter": ("pattern", "value"),
    "field_definition": ("property", "value"),
    "public_field_definition": ("name", "value"),
}
_NAMES = {
    "identifier",
    "this",
    "property_identifier",
    "private_property_identifier",
    "shorthand_property_identifier",
    "shorthand_property_identifier_pattern",
}
# What bundlers wrap around `require`.
_INTEROP = {"__toESM", "__importDefault", "__importStar", "_interopRequireDefault", "promisify"}


@cache
def _parser(suffix: str) -> Parser:
    if suffix == ".tsx":
        return Parser(Language(tree_sitter_typescript.language_tsx()))
    if suffix.endswith("ts"):
        return Parser(Language(tree_sitter_typescript.language_typescript()))
    return Parser(Language(tree_sitter_javascript.language()))


def parse_javascript(source: bytes, suffix: str) -> tuple[Module, ParseError | None]:
    """The grammar recovers from an error, so what could be read is returned along with it."""
    root = _parser(suffix).parse(source).root_node
    reader = _Reader()
    reader.read(root, reader.module.scope)
    if not root.has_error:
        return reader.module, None
    node = root
    while broken := next((child for child in node.children if child.has_error), None):
        node = broken
    return reader.module, ParseError(f"line {_line(node)}: invalid syntax")


def _line(node: Node) -> int:
    return node.start_point[0] + 1


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace").strip("'\"") if node else ""


def _member(owner: Expression, name: str) -> Expression:
    return owner if name == "default" else Member(owner, name)


class _Reader:
    def __init__(self) -> None:
        self.module = Module()

    def read(self, node: Node | None, scope: Scope) -> Expression:
        """Records the node's bindings and calls, and returns its value."""
        if node is None:
            return Mix()
        kind, field = node.type, node.child_by_field_name
        if kind in _NAMES:
            return Name(_text(node))
        if kind in ("string", "string_fragment"):
            return Text(_text(node))
        if kind == "member_expression":
            return _member(self.read(field("object"), scope), _text(field("property")))
        if kind in ("call_expression", "new_expression"):
            return self._call(node, scope)
        if kind == "ternary_expression":
            self.read(field("condition"), scope)
            return Mix(
                tuple(self.read(field(arm), scope) for arm in ("consequence", "alternative"))
            )
        if kind in _BINDINGS:
            self._bind(field(_BINDINGS[kind][0]), field(_BINDINGS[kind][1]), scope)
        elif kind in _FUNCTIONS:
            self._function(node, _text(field("name")), scope)
        elif kind in _CLASSES:
            self.read(field("body"), Scope(_text(field("name")), scope, is_class=True))
        elif kind == "import_statement":
            _import(node, Imported(_text(field("source")).removeprefix("node:")), scope)
        else:
            parts = tuple(self.read(child, scope) for child in node.named_children)
            if kind == "return_statement":
                scope.returns(Mix(parts))
            elif parts and kind in _WRAPPERS:
                return parts[0]
            elif parts and kind in ("parenthesized_expression", "sequence_expression"):
                return parts[-1]
            return Mix(parts)
        return Mix()

    def _call(self, node: Node, scope: Scope) -> Expression:
        field = node.child_by_field_name
        callee, listed = field("function") or field("constructor"), field("arguments")
        function = self.read(callee, scope)
        arguments: list[Expression] = []
        options: dict[str, Expression] = {}
        if listed:
            for argument in listed.named_children:
                if argument.type == "object":
                    fields = self._fields(argument, scope)
                    options |= fields
                    arguments.append(Mix(tuple(fields.values())))
                elif argument.type != "comment":
                    arguments.append(self.read(argument, scope))
        if arguments and callee and callee.type in ("identifier", "import"):
            if _text(callee) in ("require", "__require", "import") and isinstance(
                arguments[0], Text
            ):
                return Imported(arguments[0].value.removeprefix("node:"))
            if _text(callee) in _INTEROP:
                return arguments[0]
        call = Call(function, tuple(arguments), options, _line(node))
        self.module.calls.append((call, scope))
        return call

    def _fields(self, node: Node, scope: Scope) -> dict[str, Expression]:
        fields = {}
        for child in node.named_children:
            key = child.child_by_field_name("key")
            value = child.child_by_field_name("value") if key else child
            fields[_text(key or child)[:40]] = self.read(value, scope)
        return fields

    def _bind(self, target: Node | None, value: Node | None, scope: Scope) -> None:
        if target is None:
            return
        if value and value.type in _FUNCTIONS:
            self._function(value, _text(target), scope)
        elif value and value.type in _CLASSES:
            self.read(value.child_by_field_name("body"), Scope(_text(target), scope, is_class=True))
        elif target.type == "object_pattern":
            whole = self.read(value, scope)
            for part in target.named_children:
                key, alias = part.child_by_field_name("key"), part.child_by_field_name("value")
                self.read(part, scope)
                scope.bind(_text(alias or part), _member(whole, _text(key or part)))
        else:
            scope.assign(self.read(target, scope), self.read(value, scope))

    def _function(self, node: Node, name: str, outer: Scope) -> None:
        scope = Scope(name, outer)
        outer.bind(name, Mix())
        parameters = node.child_by_field_name("parameters")
        if parameters:
            for parameter in parameters.named_children:
                if isinstance(plain := self.read(parameter, scope), Name):
                    scope.bind(plain.name, Mix())
                elif any(child.type == "accessibility_modifier" for child in parameter.children):
                    own = _text(parameter.child_by_field_name("pattern"))
                    outer.bind(own, Name(own), scope)
        body = node.child_by_field_name("body")
        value = self.read(body, scope)
        if body and body.type != "statement_block":
            scope.returns(value)


def _import(node: Node, module: Imported, scope: Scope) -> None:
    field = node.child_by_field_name
    if node.type == "import_specifier":
        scope.bind(_text(field("alias") or field("name")), _member(module, _text(field("name"))))
    elif node.type == "import_require_clause":
        scope.bind(_text(node.named_children[0]), Imported(_text(field("source"))))
    elif node.type == "identifier":
        scope.bind(_text(node), module)
    else:
        for child in node.named_children:
            _import(child, module, scope)
