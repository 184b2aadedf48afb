"""Runs the command at a terminal. Windows has no pty, so there a pipe claims to be one."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager, suppress

_QUESTION = re.compile(rb"(\[\w(/\w)+\]|to go on:) $")
_CLAIMS_A_TERMINAL = """
import sys, memcat.cli
sys.stdin.isatty = sys.stdout.isatty = sys.stderr.isatty = lambda: True
memcat.cli.main()
"""


def at_a_terminal(memcat, *arguments, typed, expect=None):
    """All that an 80 by 24 terminal shows. An answer is typed only once it is asked for."""
    environment = memcat.environment({"COLUMNS": "80", "TERM": "dumb"})
    start = _with_pipes if os.name == "nt" else _with_pty
    shown, answers = b"", iter(typed)
    with start(arguments, environment) as (process, keyboard, screen), suppress(OSError):
        while chunk := os.read(screen, 4096):  # fails on Linux once the program has ended
            shown += chunk
            if _QUESTION.search(shown):
                os.write(keyboard, next(answers, "quit").encode() + b"\n")
    assert expect in (None, process.returncode), (process.returncode, shown)
    return shown.decode().replace("\r\n", "\n")


@contextmanager
def _with_pty(arguments, environment):
    import pty
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    command = [sys.executable, "-m", "memcat", *arguments]
    with subprocess.Popen(command, env=environment, **streams) as process:
        os.close(theirs)
        try:
            yield process, ours, ours
        finally:
            os.close(ours)


@contextmanager
def _with_pipes(arguments, environment):
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command = [sys.executable, "-u", "-c", _CLAIMS_A_TERMINAL, *arguments]
    with subprocess.Popen(command, env=environment, **streams) as process:
        yield process, process.stdin.fileno(), process.stdout.fileno()
