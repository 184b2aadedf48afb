"""Runs the commands of a page, and compares what they print with what the page shows."""

import re
import shlex
import signal
import subprocess
import time
from dataclasses import dataclass

from tests.support.needs import need_module
from tests.support.plane import Replica

SHOWN_HOME = "/home/dev"
SHOWN_SERVER = "http://127.0.0.1:8750"
_ATTEMPTS_WITH_A_SERVER = 20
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
_CALLS_A_SERVER = re.compile(r"https?://[\w.:-]+|memcat (?:remember|recall)")
_EXPORT = re.compile(r"export (\w+)=(?:\$\(memcat (.*)\)|(\S+))")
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
        self._exported = {}
        self._server = None

    def close(self):
        if self._server:
            self._server.stop(signal.SIGKILL)

    def run(self, step):
        """The step itself if its output is true, or else one with the true output."""
        for _ in range(_ATTEMPTS_WITH_A_SERVER):
            printed = self._with_shown_paths(self._output_of(self._as_really_typed(step.command)))
            # A server works in the background, and a command that it refused has done nothing.
            if not self._server or self._exit_code != 2 or matches(step.output, printed):
                break
            time.sleep(1)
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

    def _as_really_typed(self, command):
        for call in _CALLS_A_SERVER.findall(command):
            is_ours = self._server and (call == SHOWN_SERVER or "://" not in call)
            assert is_ours, f"It may call only the page's own `memcat serve`: {command}"
        if self._server:
            command = command.replace(SHOWN_SERVER, self._server.url)
        return _replace_ids(command, self._real_ids)

    def _with_shown_paths(self, text):
        def as_folder_name(path):
            return re.sub("[^A-Za-z0-9]", "-", path)

        if self._server:
            text = text.replace(self._server.url, SHOWN_SERVER)
        home = str(self._memcat.home)
        text = text.replace(home, SHOWN_HOME).replace(self._memcat.environment()["TMPDIR"], "/tmp")
        return text.replace(as_folder_name(home), as_folder_name(SHOWN_HOME))

    def _output_of(self, command):
        # Without a shell, memcat starts several times faster.
        command = re.sub(r"\$(\w+)", lambda name: self._exported.get(name[1], name[0]), command)
        program, *words = shlex.split(command.replace("\\\n", " "), comments=True)
        if [program, *words[:1]] == ["memcat", "serve"]:
            return self._serve([word for word in words[1:] if word != "&"])
        if program == "export":
            return self._export(command)
        if program == "memcat" and not _NEEDS_A_SHELL.search(command):
            words = [re.sub("^~(?=/|$)", lambda _: str(self._memcat.home), w) for w in words]
            done = self._memcat(*words, expect=None, env=self._exported, timeout=60)
            self._exit_code = done.code
            return done.out + done.err
        return self._in_a_shell(command)

    def _serve(self, options):
        """It goes on in the background, on a free port."""
        need_module("fastapi")
        self._server = Replica(self._memcat, *options, env=self._exported)
        self._exported["MEMCAT_SERVER"] = self._server.url
        return self._server.announced

    def _export(self, command):
        """It sets a variable to a word, or to what `$(memcat …)` prints."""
        name, call, word = _EXPORT.fullmatch(command).groups()
        if word:
            self._exported[name] = word
            return ""
        done = self._memcat(*shlex.split(call), env=self._exported, timeout=60)
        self._exported[name], self._exit_code = done.out.strip(), done.code
        return done.err

    def _in_a_shell(self, command):
        done = subprocess.run(
            ["sh", "-c", f"(exit {self._exit_code}); {command}"],
            env=self._memcat.environment(self._exported),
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
