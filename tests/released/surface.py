"""Describes the installed memcat's public surface as sets of facts. A later one may add some."""

import dataclasses
import dis
import inspect
import json
import re
import typing
from importlib import import_module
from importlib.metadata import distribution

from tests.released.homes import HANA, IVAN, ZOE
from tests.released.world import ROOT, bearer, desk, laptop, read_json, server

MODULES = ("memcat", "memcat.plugin", "memcat.testing")
CONSOLE_PAGES = ("", "/sign-in", "/stores", "/machines", "/findings", "/requests", "/holds", "/log")
_BY_POSITION = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


def commands(*words):
    code, text = desk.run(*words, "--help")
    assert code == 0, text
    name = " ".join(["memcat", *words])
    yield name
    options, _, listed = text.partition("\nOptions:")[2].partition("\nCommands:")
    for flags in re.findall(r"(?m)^  (-[\w-]+(?:(?:, | / )-[\w-]+)*)", options):
        yield from (f"{name} {flag}" for flag in re.split(", | / ", flags))
    for command in re.findall(r"(?m)^  (\S+)", listed):
        yield from commands(*words, command)


def entry_points():
    for each in distribution("agent-memcat").entry_points:
        yield f"{each.group}: {each.name}"


def routes(client):
    token = read_json(ROOT / "known.json")["tokens"]["olga"]
    for path, methods in client.get("/openapi.json", headers=bearer(token)).json()["paths"].items():
        yield from (f"{method.upper()} {re.sub('{[^}]*}', '{}', path)}" for method in methods)
    for page in CONSOLE_PAGES:
        if client.get(f"/console{page}").status_code < 400:
            yield f"GET /console{page}"


def outputs():
    """Exit codes and JSON fields, in the frozen company. It erases, so it comes last."""
    known = read_json(ROOT / "known.json")
    store = next(each["id"] for each in desk("scan")["stores"] if each["name"] == "notes")
    calls = {
        "scan": (desk, "scan"),
        "stores": (desk, "stores"),
        "show": (desk, "show", store),
        "scanners": (desk, "scanners"),
        "client list": (desk, "client", "list"),
        "find": (desk, "find", *ZOE),
        "find nobody": (desk, "find", "--subject", "Nils Nobody"),
        "purge nothing": (desk, "purge"),
        "purge --dry-run": (desk, "purge", *ZOE, "--dry-run"),
        "purge held": (desk, "purge", "--subject", HANA, "--yes"),
        "purge": (desk, "purge", *ZOE, "--yes"),
        "verify": (desk, "verify", ROOT / "omar.html"),
        "verify unsigned": (laptop, "verify", ROOT / "ivan.json", "--subject", IVAN),
        "hold list": (desk, "hold", "list"),
        "suppressed list": (desk, "suppressed", "list"),
        "log": (desk, "log"),
        "log --verify": (desk, "log", "--verify"),
        "audit": (desk, "audit"),
        "expire --dry-run": (desk, "expire", "--dry-run", "--store", "notes"),
        "guard status": (desk, "guard", "status"),
        "fleet status": (laptop, "fleet", "status"),
        "fleet machines": (server, "fleet", "machines"),
        "fleet stores": (server, "fleet", "stores"),
        "token list": (server, "token", "list"),
        "request list": (server, "request", "list"),
        "request show": (server, "request", "show", known["approved"]),
    }
    for name, (machine, *arguments) in calls.items():
        code, out = machine.run(*arguments, "--json")
        yield f"{name}: exits {code}"
        yield from (f"{name}: {field}" for field in _fields(json.loads(out)))


def _fields(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from _fields(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            if re.fullmatch(r"[a-z_]+", key):  # other keys are ids
                yield f"{path}.{key}"
                yield from _fields(item, f"{path}.{key}")


def python_names():
    for module in map(import_module, MODULES):
        for name in module.__all__:
            yield from _described(f"{module.__name__}.{name}", getattr(module, name))


def _described(name, value):
    yield name
    if typing.get_origin(value) is typing.Literal:
        yield from (f"{name} may be {choice!r}" for choice in typing.get_args(value))
    elif inspect.isfunction(value) or inspect.ismethod(value):
        yield from _parameters(name, value)
    elif inspect.isclass(value):
        if inspect.isfunction(value.__init__) or issubclass(value, tuple):
            yield from _parameters(name, value)
        for member in _members(value):
            yield from _described(f"{name}.{member}", _function(value, member))


def _function(owner, member):
    found = getattr(owner, member, None)
    return found if inspect.isroutine(found) else None


def _members(owner):
    names = set()
    for base in owner.__mro__:
        if base.__module__.startswith("memcat"):
            names |= {*vars(base), *inspect.get_annotations(base)}
            if dataclasses.is_dataclass(base):
                names |= {field.name for field in dataclasses.fields(base)}
            elif inspect.isfunction(vars(base).get("__init__")):
                names |= _set_on_self(base.__init__)
    return {name for name in names if not name.startswith("_")}


def _set_on_self(function):
    steps = dis.get_instructions(function)
    return {step.argval for step in steps if step.opname == "STORE_ATTR"}


def _parameters(name, function):
    """How a caller may pass each, and which it must."""
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{name} takes {'*' if each.kind is each.VAR_POSITIONAL else '**'}"
            continue
        yield f"{name} takes {each.name}"
        if each.kind in _BY_POSITION:
            yield f"{name} takes {each.name} at {position}"
        if each.default is each.empty:
            yield f"{name} needs {each.name}"
