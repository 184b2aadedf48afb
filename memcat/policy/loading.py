"""Reads the policy file, and says on which line it is wrong."""

from __future__ import annotations

import dataclasses
import difflib
import re
import typing
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import yaml

from memcat.formats.typed import read_typed_file
from memcat.model import UsageError
from memcat.policy.schema import PolicyFile, retention_days
from memcat.sources.scanner import Scanner, StoreConfig, load_scanners

T = TypeVar("T")
Place = Sequence[str | int]
_PRINCIPAL = re.compile(r"(?:user|team|client):\S.*")
_NAME = re.compile(r"\w[\w.-]{0,62}")
_KEY_LIKE = re.compile(r"(?:.*_)?(?:key|token|secret|password)")


@dataclasses.dataclass
class _CommonFields:
    name: str
    type: str
    client: str | None = None


class PolicyReader:
    def __init__(self, path: Path, draft: str | None = None) -> None:
        """With `draft`, it checks a text that is about to replace the file."""
        self.path, self._is_draft = path, draft is not None
        text = read_typed_file(path, "policy file") if draft is None else draft
        try:
            self._tree = yaml.compose(text, yaml.SafeLoader)
            self._data = yaml.safe_load(text)
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            line = f", line {mark.line + 1}" if mark else ""
            cause = getattr(error, "problem", None) or "it is not valid YAML"
            raise UsageError(f"{path}{line}: {cause}.", "Correct it, then run again.") from None
        self._refuse_repeated_keys(self._tree, set())

    def policy_file(self) -> PolicyFile:
        file = self._validate(PolicyFile, self._data or {}, ())
        for name, client in file.clients.items():
            if not all(project.strip() for project in client.projects):
                raise self._error(("clients", name), "a project's path is empty")
        for number, rule in enumerate(file.policies):
            try:
                retention_days(rule.retention)
            except ValueError as error:
                raise self._error(("policies", number, "retention"), str(error)) from None
            for side in ("readers", "writers"):
                if not all(map(_PRINCIPAL.fullmatch, getattr(rule, side) or ())):
                    cause = f"each of the {side} starts with user:, team: or client:"
                    raise self._error(("policies", number, side), cause)
        for number, gap in enumerate(file.accept):
            if not (gap.reason.strip() and (gap.store or gap.agent or gap.path)):
                cause = "a gap needs a reason, and a store, an agent or a path"
                raise self._error(("accept", number), cause)
        return file

    def entries(self, file: PolicyFile, variables: dict[str, str]) -> list[StoreConfig]:
        entries: list[StoreConfig] = []
        common_names = _field_types(_CommonFields).keys()
        for number, fields in enumerate(file.stores):
            place = ("stores", number)
            given = {name: fields[name] for name in common_names & fields.keys()}
            common = self._validate(_CommonFields, given, place)
            if not _NAME.fullmatch(common.name):
                raise self._error((*place, "name"), "a name is letters, digits, `.`, `_` and `-`")
            if any(entry.name == common.name for entry in entries):
                raise self._error((*place, "name"), f"two stores are named {common.name!r}")
            shape = self._scanner(common.type, (*place, "type")).options or _NoOptions
            own = {name: value for name, value in fields.items() if name not in common_names}
            options: Any = self._validate(shape, own, place)
            folder = self.path.absolute().parent
            entries.append(
                StoreConfig(common.name, common.type, options, variables, folder, common.client)
            )
        return entries

    def _scanner(self, name: str, place: Place) -> Scanner:
        scanners = load_scanners()[0]
        if name not in scanners:
            step = nearest(name, list(scanners)) + " `memcat scanners` lists the types."
            raise self._error(place, f"unknown type {name!r}", step)
        return scanners[name]

    def _validate(self, shape: type[T], data: Any, place: Place) -> T:
        from pydantic import TypeAdapter, ValidationError

        for at, valid in _unknown_fields(shape, data, place):
            step = nearest(str(at[-1]), valid)
            if _KEY_LIKE.fullmatch(str(at[-1])):
                step += " Keys never stand in this file: name the variable that holds one."
            raise self._error(at, f"unknown field {at[-1]!r}", step)
        try:
            return TypeAdapter(shape).validate_python(_without_blanks(data))
        except ValidationError as error:
            first = error.errors()[0]  # its input is left out: it may be a key
            name = next((part for part in reversed(first["loc"]) if isinstance(part, str)), "")
            message = first["msg"].removeprefix("Value error, ").rstrip(".")
            cause = f"`{name}`: {message}" if name else message
            if first["type"] == "dataclass_type":
                cause = (
                    f"{f'`{name}`' if name else 'the file'} should hold fields, as `name: value`"
                )
            raise self._error((*place, *first["loc"]), cause) from None

    def _refuse_repeated_keys(self, node: yaml.Node | None, seen: set[int]) -> None:
        """YAML would keep the last one, and silently drop a store or a rule."""
        if not isinstance(node, yaml.CollectionNode) or id(node) in seen:
            return
        seen.add(id(node))
        keys = set()
        for item in node.value:
            if isinstance(item, tuple):
                key, item = item
                if str(key.value) in keys:
                    where = f"{self.path}, line {key.start_mark.line + 1}"
                    raise UsageError(f"{where}: `{key.value}` stands twice.", "Merge the two.")
                keys.add(str(key.value))
            self._refuse_repeated_keys(item, seen)

    def _error(self, place: Place, cause: str, step: str = "") -> UsageError:
        if self._is_draft:
            message = f"{self.path} was not changed: {cause}."
            return UsageError(message, step.strip() or "Correct the command, then run it again.")
        node, line = self._tree, 0
        for part in place:
            if isinstance(node, yaml.MappingNode):
                key, node = next(((k, v) for k, v in node.value if k.value == part), (None, None))
                line = key.start_mark.line if key else line
            elif isinstance(node, yaml.SequenceNode) and isinstance(part, int):
                node = node.value[part]
                line = node.start_mark.line
        message = f"{self.path}, line {line + 1}: {cause}."
        return UsageError(message, step.strip() or "Correct it, then run again.")


@dataclasses.dataclass
class _NoOptions:
    pass


def _field_types(shape: type) -> dict[str, Any]:
    hints = typing.get_type_hints(shape)
    return {field.name: hints[field.name] for field in dataclasses.fields(shape)}


def _unknown_fields(shape: Any, data: Any, place: Place) -> Iterator[tuple[Place, list[str]]]:
    inner = typing.get_args(shape)
    if isinstance(shape, type) and dataclasses.is_dataclass(shape) and isinstance(data, dict):
        fields = _field_types(shape)
        for name, value in data.items():
            if name in fields:
                yield from _unknown_fields(fields[name], value, (*place, name))
            else:
                yield (*place, name), list(fields)
    elif typing.get_origin(shape) is dict and isinstance(data, dict):
        for name, value in data.items():
            yield from _unknown_fields(inner[1], value, (*place, name))
    elif typing.get_origin(shape) in (list, tuple) and isinstance(data, list):
        for number, value in enumerate(data):
            yield from _unknown_fields(inner[0], value, (*place, number))
    else:
        for alternative in inner:
            yield from _unknown_fields(alternative, data, place)


def _without_blanks(data: Any) -> Any:
    """A section with nothing under it, such as `stores:`, is as good as none."""
    return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data


def nearest(name: str, valid: list[str]) -> str:
    close = difflib.get_close_matches(name, valid, 1, 0)
    return f"Did you mean {close[0]!r}?" if close else "Remove it."
