"""Which files a shell line reads and writes, as far as its words show."""

from __future__ import annotations

import os

from memcat.guard.shell import Command, commands
from memcat.guard.touch import Touch, absolute, patch_touches


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PREFIXES = _names("sudo env command exec nohup time nice timeout if then else elif do while ! {")
_SHELLS = _names("sh bash zsh dash eval")
_POWERSHELLS = _names("pwsh powershell pwsh.exe powershell.exe")
_INTERPRETERS = _names("python node perl ruby bun deno php")
_PRINTERS = _names("echo printf")
_CHANGERS = _names("rm rmdir unlink shred truncate touch tee sponge patch trash")
_COPIERS = _names("cp mv install rsync ln scp")
_EDITORS = _names("sed gsed perl ruby")  # with -i
_SEARCHERS = _names("grep egrep fgrep rg ag")
_ALWAYS_DEEP = _names("rg ag tar mv rsync")
_DEEP_WITH_R = _names("grep egrep fgrep rm cp scp zip diff")
_OUTPUT_FLAGS = {"curl": ("-o", "--output"), "wget": ("-O",), "sort": ("-o",), "unzip": ("-d",)}
_WRITING_CODE = ("write", "Write", "append", "unlink", "remove", "rmtree", "rmSync", "'w'", '"w"')
_DEEPEST = 4  # shells inside shells


def shell_touches(line: str, folder: str, *, powershell: bool = False) -> list[Touch]:
    """An agent does not always say which shell it uses, so a cmdlet's name is a sign too."""
    shell = _Shell(folder)
    found = commands(line)
    shell.run(found, 0)
    if powershell or any(_is_cmdlet(word) for command in found for word in command.words[:1]):
        shell.folder = folder
        shell.run(_from_powershell(line), 0)
    return shell.touches


def _is_cmdlet(word: str) -> bool:
    return word.lower().endswith(("-content", "-item", "-file", "-location", "-string"))


def _from_powershell(line: str) -> list[Command]:
    from memcat.guard import cmdlets

    return cmdlets.commands(line)


class _Shell:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.variables = {"HOME": os.path.expanduser("~")}  # Windows has it only in its shells
        self.touches: list[Touch] = []

    def run(self, found: list[Command], depth: int) -> None:
        for command in found:
            program, arguments = self._split(command)
            text, copies = self._output(command)
            self.touches += [Touch(self._path(word)) for word in command.inputs]
            self._write(command.outputs, text=text, copies=copies)
            operands = [word for word in arguments if not word.startswith("-")]
            if program in ("cd", "pushd"):
                self.folder = self._path(operands[0] if operands else "~")
            elif program == "apply_patch":
                self.touches += patch_touches(text, self.folder)
            elif program in _SHELLS and depth < _DEEPEST:
                for script in (*operands, *command.documents):
                    self.run(commands(script), depth + 1)
                self._read(operands)
            elif program.lower() in _POWERSHELLS and depth < _DEEPEST:
                for script in (*operands, *command.documents):
                    self.run(_from_powershell(script), depth + 1)
                self._read(operands)
            elif program in _CHANGERS or _changes(program, arguments):
                deep = _is_deep(program, arguments)
                self._write(operands, text=text, copies=copies, deep=deep)
            elif program in _COPIERS and operands:
                self._copy(program, operands, _is_deep(program, arguments))
            elif program.rstrip("0123456789.") in _INTERPRETERS:
                self._read(operands)
                for code in (*operands, *command.documents):
                    self._code(code)
            elif program not in _PRINTERS:
                self._other(program, arguments, operands)

    def _split(self, command: Command) -> tuple[str, list[str]]:
        """The program and its arguments, past assignments and words such as `sudo`."""
        for index, word in enumerate(command.words):
            name, is_assignment, value = word.partition("=")
            if is_assignment and name.isidentifier():
                self.variables[name] = os.path.expanduser(self._expand(value))
            elif not (word in _PREFIXES or word == "export" or word[:1] in "-0123456789"):
                if "/" in word:
                    self._read([word])
                return os.path.basename(word), command.words[index + 1 :]
        return "", []

    def _output(self, command: Command) -> tuple[str, tuple[str, ...]]:
        """What may come out of a pipeline: the text in it, and the files that it names."""
        texts: list[str] = []
        files: list[str] = []
        stage: Command | None = command
        while stage:
            program, *arguments = stage.words or [""]
            texts += stage.documents
            files += stage.inputs
            if program in ("cat", "head", "tail"):
                files += arguments
            elif program not in _CHANGERS:
                said = " ".join(word for word in arguments if word not in ("-e", "-n"))
                texts.append(self._expand(said).replace("\\n", "\n"))
            stage = stage.piped_from
        return "\n".join(texts), tuple(map(self._path, files))

    def _copy(self, program: str, operands: list[str], deep: bool) -> None:
        *sources, target = map(self._path, operands)
        for source in sources:
            into = os.path.isdir(target) or operands[-1].endswith("/")
            copy = os.path.join(target, os.path.basename(source)) if into else target
            self.touches.append(Touch(source, writes=program == "mv", deep=deep))
            self.touches.append(Touch(copy, writes=True, copies=(source,)))

    def _code(self, code: str) -> None:
        """Quoted paths in a one-liner, which writes them all if it looks as if it writes."""
        quoted = [*code.split("'")[1::2], *code.split('"')[1::2]]
        paths = [text for text in quoted if "/" in text or text.endswith(".md")]
        if any(map(code.__contains__, _WRITING_CODE)):
            self._write(paths, text="\n".join(quoted).replace("\\n", "\n"))
        else:
            self._read(paths)

    def _other(self, program: str, arguments: list[str], operands: list[str]) -> None:
        for flag, value in zip(arguments, arguments[1:], strict=False):  # noqa: RUF007
            if flag in _OUTPUT_FLAGS.get(program, ()):
                self._write([value])
        if program == "dd":
            self._write([word[3:] for word in operands if word.startswith("of=")])
        deep = _is_deep(program, arguments)
        if program in _SEARCHERS and "-e" not in arguments and "--files" not in arguments:
            operands = operands[1:] or (["."] if deep else [])
        self._read(operands, deep=deep)
        self._read([word.partition("=")[2] for word in arguments if "=" in word])

    def _read(self, words: list[str], *, deep: bool = False) -> None:
        self.touches += [Touch(self._path(word), deep=deep) for word in words if _is_path(word)]

    def _write(
        self, words: list[str], *, text: str = "", copies: tuple[str, ...] = (), deep: bool = False
    ) -> None:
        for word in filter(_is_path, words):
            touch = Touch(self._path(word), writes=True, deep=deep, text=text, copies=copies)
            self.touches.append(touch)

    def _path(self, word: str) -> str:
        return absolute(self._expand(word), self.folder)

    def _expand(self, word: str) -> str:
        text, *rest = word.split("$")
        for part in rest:
            body = part.removeprefix("{")
            end = next((i for i, c in enumerate(body) if not (c.isalnum() or c == "_")), len(body))
            name = body[:end]
            value = self.folder if name == "PWD" else self.variables.get(name, os.getenv(name))
            after = body[end:].partition("}")[2] if part.startswith("{") else body[end:]
            text += f"${part}" if value is None else value + after
        return text


def _is_path(word: str) -> bool:
    return 0 < len(word) < 4096 and "\n" not in word and "://" not in word


def _has_flag(arguments: list[str], letters: str, long: str) -> bool:
    return any(
        word.startswith(long) or (word[:1] == "-" and word[1:2] != "-" and set(word) & {*letters})
        for word in arguments
    )


def _changes(program: str, arguments: list[str]) -> bool:
    if program == "find":
        return "-delete" in arguments or "rm" in arguments
    return program in _EDITORS and _has_flag(arguments, "i", "--in-place")


def _is_deep(program: str, arguments: list[str]) -> bool:
    if program == "find":  # on its own it lists names only
        return any(word in ("-exec", "-execdir", "-delete") for word in arguments)
    recurses = program in _DEEP_WITH_R and _has_flag(
        arguments, "rRa" if program == "cp" else "rR", "--recursive"
    )
    return recurses or program in _ALWAYS_DEEP
