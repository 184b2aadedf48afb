"""Splits a PowerShell line into commands. Like `shell.py`, it accepts anything."""

from __future__ import annotations

from memcat.guard.shell import Command

_ENDS_COMMAND = ";&|\n(){}"
_ENDS_WORD = _ENDS_COMMAND + " \t\r>"
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_SINGLE_QUOTES = "'‘’"


def commands(line: str) -> list[Command]:
    """In order. `$env:NAME` becomes `$NAME`, and a list such as `a, b` stays one word."""
    return _Reader(line).read()


class _Reader:
    def __init__(self, line: str) -> None:
        self.line = line
        self.at = 0

    def read(self) -> list[Command]:
        line, found = self.line, [Command()]
        while self.at < len(line):
            char, command = line[self.at], found[-1]
            if char in " \t\r":
                self.at += 1
            elif char == "#":
                self._until("\n")
                found.append(Command())
            elif char == ">":
                self._redirect(command)
            elif char in _ENDS_COMMAND:
                is_pipe = char == "|" and not line.startswith("||", self.at)
                self.at += 2 if line.startswith("||", self.at) else 1
                found.append(Command(command if is_pipe else None))
            elif word := self._word():
                is_stream = word in "123456*" and line.startswith(">", self.at)
                if not is_stream:
                    command.words.append(word)
        return [each for each in found if each.words or each.outputs]

    def _redirect(self, command: Command) -> None:
        self._skip("> \t")
        if self.line.startswith("&", self.at):  # one stream into another
            self.at += 2
        elif word := self._word():
            command.outputs.append(word)

    def _word(self) -> str:
        line, parts = self.line, []
        while self.at < len(line) and line[self.at] not in _ENDS_WORD:
            char = line[self.at]
            self.at += 1
            if char == "@" and line.startswith(("'", '"'), self.at):  # a here-string
                quote = self._next()
                parts.append(self._until(f"\n{quote}@").strip("\r\n"))
            elif char in _SINGLE_QUOTES:
                parts.append(self._quoted(_SINGLE_QUOTES, escapes=False))
            elif char == '"':
                parts.append(self._quoted('"', escapes=True))
            elif char == "`":
                parts.append(self._escaped())
            elif char == "$" and line.startswith("{", self.at):
                parts.append("$" + self._until("}") + "}")
            elif char == ",":
                parts.append(char)
                self._skip(" \t")
            else:
                parts.append(char)
        word = "".join(parts)
        for scope in ("env:", "Env:", "ENV:"):
            word = word.replace(f"${scope}", "$").replace("${" + scope, "${")
        return word

    def _quoted(self, quotes: str, *, escapes: bool) -> str:
        parts = []
        while char := self._next():
            if char == "`" and escapes:
                char = self._escaped()
            elif char in quotes:
                if not self.line.startswith(char, self.at):
                    break
                self.at += 1  # a doubled quote stands for itself
            parts.append(char)
        return "".join(parts)

    def _escaped(self) -> str:
        char = self._next()
        return _ESCAPES.get(char, char)

    def _next(self) -> str:
        self.at += 1
        return self.line[self.at - 1 : self.at]

    def _skip(self, chars: str) -> None:
        while self.at < len(self.line) and self.line[self.at] in chars:
            self.at += 1

    def _until(self, ending: str) -> str:
        text = self.line[self.at :].partition(ending)[0]
        self.at += len(text) + len(ending)
        return text
