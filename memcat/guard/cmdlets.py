"""Restates PowerShell's commands as the POSIX programs that touch the same files."""

from __future__ import annotations

from memcat.guard import powershell
from memcat.guard.shell import Command

_CMDLETS = {
    "tee": "set-content sc add-content ac out-file tee-object tee new-item ni clear-content clc",
    "rm": "remove-item ri rm del erase rd rmdir",
    "cat": "get-content gc cat type",
    "cp": "copy-item cpi copy cp",
    "mv": "move-item mi move mv rename-item rni ren",
    "cd": "set-location sl cd chdir push-location pushd",
    "grep": "select-string sls",
    "echo": "write-output write echo write-host",
}
_PROGRAMS = {name: program for program, names in _CMDLETS.items() for name in names.split()}
# A parameter may be shortened to any beginning, so the order decides between alike ones.
_PARAMETERS = {
    **dict.fromkeys(("path", "literalpath", "filepath"), "path"),
    **dict.fromkeys(("value", "inputobject", "pattern"), "text"),
    **dict.fromkeys(("destination", "newname"), "target"),
    "name": "name",
    "recurse": "recurse",
    **dict.fromkeys(("encoding", "erroraction", "itemtype", "type", "width"), "other"),
    **dict.fromkeys(("totalcount", "tail", "head", "filter", "include", "exclude"), "other"),
}


def commands(line: str) -> list[Command]:
    found = powershell.commands(line)
    for command in found:
        command.outputs = [_slashed(word) for word in command.outputs]
        _restate(command)
    if "io.file]::" in line.lower():  # .NET's own calls, which read like any other one-liner
        code = Command()
        code.words, code.documents = ["python"], [_slashed(line).replace("Append", "append")]
        found.append(code)
    return found


def _restate(command: Command) -> None:
    name, *arguments = command.words or [""]
    if name.startswith("$") and arguments[:1] == ["="]:
        command.words = [_slashed(f"{name[1:]}={' '.join(arguments[1:])}")]
    elif name.startswith("$") and "=" in name:
        command.words = [_slashed(name[1:])]
    elif program := _PROGRAMS.get(name.lower()):
        command.words = [program, *_operands(program, arguments, command)]
    elif not arguments:  # a bare text or variable is printed
        command.words = ["echo", name]
    else:
        command.words = [_slashed(word).removesuffix(".exe") for word in command.words]


def _operands(program: str, arguments: list[str], command: Command) -> list[str]:
    named, unnamed = _bound(arguments)
    if program == "echo":
        return [*named.values(), *unnamed]
    for role in ("text", "path") if program == "grep" else ("path", "target"):
        if role not in named and unnamed and (role != "target" or program in ("cp", "mv")):
            named[role] = unnamed.pop(0)
    paths = _slashed(named.get("path", ".")).split(",")
    if "name" in named:
        paths = [f"{path}/{named['name']}" for path in paths]
    if program == "tee":
        command.piped_from = Command(command.piped_from)
        command.piped_from.words = ["echo", named.get("text", ""), *unnamed]
    if program == "grep":
        return ["-e", *paths]
    flags = ["-r"] if "recurse" in named else []
    targets = [_slashed(named["target"])] if "target" in named else []
    return [*flags, *paths, *targets]


def _bound(arguments: list[str]) -> tuple[dict[str, str], list[str]]:
    """The values of named parameters by their role, and the other values."""
    named: dict[str, str] = {}
    unnamed = []
    words = iter(arguments)
    for word in words:
        start, _, value = word[1:].partition(":")
        if not (word.startswith("-") and start.isalpha()):
            unnamed.append(word)
            continue
        roles = (role for name, role in _PARAMETERS.items() if name.startswith(start.lower()))
        if role := next(roles, None):
            named[role] = "" if role == "recurse" else value or next(words, "")
    return named, unnamed


def _slashed(path: str) -> str:
    """PowerShell takes either slash, on every system."""
    return path.replace("\\", "/")
