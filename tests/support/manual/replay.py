"""Runs the commands of a page, and compares what they print with what the page shows."""

import re
import shlex
import subprocess
from dataclasses import dataclass

SHOWN_HOME = "/home/dev"
_ID = r"\d{8}T\d{6}Z-[0-9a-f]{8}|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b[0-9a-f]{8,}\b"
# What differs from run to run matches anything of its own kind.
_VARYING = {
    "id": _ID,
    "time": r"\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d[:-]\d\d(?:[:-]\d\d)?(?:\.\d+)?Z?)?",
    "size": r"\b[\d.]+ [kMG]?B\b",
    "temp": r"(?<=memcat-demo-)\w+",
    "token": r"\bmemcat_[\w-]{20,}",
    "blank": r" +",
}
_PIECE = re.compile(
    "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _VARYING.items()) + "|(?P<gap>…)|."
)
_NEEDS_A_SHELL = re.compile(r"[|<>;&$*`]")


@dataclass
class Step:
    command: str
    output: str

    def __str__(self):
        return f"$ {self.command}\n{self.output}"


def steps_of(transcript):
    """A command follows `$ `, and goes on in the next line after a backslash."""
    found = re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", transcript)
    steps = [Step(*each) for each in found]
    assert "".join(map(str, steps)) == transcript, f"It must start with `$ `:\n{transcript}"
    return steps


def matches(shown, printed):
    """`…` stands for any lines where it is a line by itself, and else for any part of a line."""
    pattern = "".join(
        r"(?:.*\n)*?" if line.strip() == "…" else _pattern_of(line) + "\n"
        for line in _trimmed(shown).splitlines()
    )
    return re.fullmatch(pattern, _trimmed(printed))


def _pattern_of(line):
    def piece(match):
        match match.lastgroup:
            case None:
                return re.escape(match[0])
            case "gap":
                return ".*?"
            case "id":
                return f"({_ID})"
            case kind:
                return f"(?:{_VARYING[kind]})"

    return _PIECE.sub(piece, line)


def _trimmed(text):
    return "".join(f"{line.rstrip()}\n" for line in text.strip("\n").splitlines())


class Replay:
    """One reader's terminal. An id on the page stands for the one that was printed in its place."""

    def __init__(self, memcat):
        self._memcat = memcat
        self._real_ids = {}
        self._exit_code = 0

    def run(self, step):
        """The step itself if its output is true, or else one with the true output."""
        printed = self._with_shown_paths(self._output_of(self._with_real_ids(step.command)))
        hides_a_failure = self._exit_code and step.output.strip() == "…"
        if not hides_a_failure and (match := matches(step.output, printed)):
            self._learn_ids(step.output, match)
            return step
        for line in step.output.splitlines():
            if match := re.search(f"(?m)^{_pattern_of(line.rstrip())}$", printed):
                self._learn_ids(line, match)
        shown_ids = {real: shown for shown, real in self._real_ids.items()}
        return Step(step.command, _replace_ids(_trimmed(printed), shown_ids))

    def _learn_ids(self, shown, match):
        self._real_ids.update(zip(re.findall(_ID, shown), match.groups(), strict=True))

    def _with_real_ids(self, command):
        return _replace_ids(command, self._real_ids)

    def _with_shown_paths(self, text):
        def as_folder_name(path):
            return re.sub("[^A-Za-z0-9]", "-", path)

        home = str(self._memcat.home)
        text = text.replace(home, SHOWN_HOME).replace(self._memcat.environment()["TMPDIR"], "/tmp")
        return text.replace(as_folder_name(home), as_folder_name(SHOWN_HOME))

    def _output_of(self, command):
        program, *words = shlex.split(command.replace("\\\n", " "), comments=True)
        if program == "memcat" and not _NEEDS_A_SHELL.search(command):
            words = [re.sub("^~(?=/|$)", lambda _: str(self._memcat.home), w) for w in words]
            done = self._memcat(*words, expect=None, timeout=60)
            self._exit_code = done.code
            return done.out + done.err
        done = subprocess.run(
            ["sh", "-c", f"(exit {self._exit_code}); {command}"],
            env=self._memcat.environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=60,
        )
        self._exit_code = done.returncode
        return done.stdout


def _replace_ids(text, others):
    return re.sub(_ID, lambda match: others.get(match[0], match[0]), text)
