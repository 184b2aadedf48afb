"""Splits a shell line into commands. It accepts anything, and is too plain to be a sandbox.

Written without `re` or `shlex`: importing either would use up the hook's time.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_ENDS_COMMAND = ";&|\n()`"
_ENDS_WORD = _ENDS_COMMAND + " \t\r<>"
_ESCAPES = {"n": "\n", "t": "\t"}


class Command:
    def __init__(self, piped_from: Command | None = None) -> None:
        self.words: list[str] = []
        self.inputs: list[str] = []  # files after <
        self.outputs: list[str] = []  # files after > or >>
        self.documents: list[str] = []  # here-documents and here-strings
        self.piped_from = piped_from


def commands(line: str) -> list[Command]:
    """In order. Those inside `$(…)` are listed too, and variables are left as written."""
    return _Reader(line).read()


class _Reader:
    def __init__(self, line: str) -> None:
        self.line = line
        self.at = 0
        self.found = [Command()]
        self.awaited: list[tuple[Command, str]] = []  # here-documents that start on the next line

    def read(self) -> list[Command]:
        line = self.line
        while self.at < len(line):
            char, command = line[self.at], self.found[-1]
            if char in " \t\r" or line.startswith("\\\n", self.at):
                self.at += 2 if char == "\\" else 1
            elif char == "#":
                self.at = self._find("\n")
            elif char in "<>" or line.startswith("&>", self.at):
                self._redirect(command)
            elif char in _ENDS_COMMAND:
                self.at += 2 if line.startswith("||", self.at) else 1
                is_pipe = char == "|" and not line.endswith("||", 0, self.at)
                self.found.append(Command(command if is_pipe else None))
                if char == "\n":
                    self._documents()
            else:
                word = self._word()
                if not (word.isdigit() and line.startswith(("<", ">"), self.at)):
                    command.words.append(word)
        return [each for each in self.found if each.words or each.outputs or each.inputs]

    def _redirect(self, command: Command) -> None:
        start = self.at
        while self.line.startswith(("<", ">", "&", "|"), self.at):
            self.at += 1
        operator = self.line[start : self.at]
        if operator == "<<" and self.line.startswith("-", self.at):
            self.at += 1
        while self.line.startswith((" ", "\t"), self.at):
            self.at += 1
        word = self._word()
        if operator == "<<":
            self.awaited.append((command, word))
        elif operator == "<<<":
            command.documents.append(word)
        elif word and not (operator.endswith("&") and (word.isdigit() or word == "-")):
            (command.outputs if ">" in operator else command.inputs).append(word)

    def _documents(self) -> None:
        for command, ending in self.awaited:
            lines = []
            while self.at < len(self.line):
                end = self._find("\n")
                text, self.at = self.line[self.at : end], end + 1
                if text.strip() == ending:
                    break
                lines.append(text)
            command.documents.append("\n".join(lines))
        self.awaited = []

    def _word(self) -> str:
        line, parts = self.line, []
        while self.at < len(line) and line[self.at] not in _ENDS_WORD:
            char = line[self.at]
            self.at += 1
            if char == "'":
                end = self._find("'")
                parts.append(line[self.at : end])
                self.at = end + 1
            elif char == '"':
                parts.append(self._double_quoted())
            elif char == "$" and line.startswith("'", self.at):
                self.at += 1
                parts.append(self._until("'", lambda c: _ESCAPES.get(c, c)))
            elif char == "\\":
                parts.append(line[self.at : self.at + 1].strip("\n"))
                self.at += 1
            else:
                parts.append(char)
        return "".join(parts)

    def _double_quoted(self) -> str:
        text = self._until('"', lambda c: c if c in '"$`\\' else "\\" + c)
        for inner in text.split("$(")[1:]:
            self.found[-1:-1] = commands(inner.rpartition(")")[0] or inner)
        return text

    def _until(self, quote: str, unescape: Callable[[str], str]) -> str:
        line, parts = self.line, []
        while self.at < len(line) and line[self.at] != quote:
            escaped = line[self.at] == "\\"
            parts.append(unescape(line[self.at + 1 : self.at + 2]) if escaped else line[self.at])
            self.at += 2 if escaped else 1
        self.at += 1
        return "".join(parts)

    def _find(self, char: str) -> int:
        found = self.line.find(char, self.at)
        return len(self.line) if found < 0 else found
