"""Asks at the terminal. The question goes to standard error, so that JSON output stays clean."""

from __future__ import annotations

import sys
import textwrap

from memcat.cli.output import console, safe
from memcat.model import UsageError


def has_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def choose(question: str, *choices: str) -> str:
    """One of the choices, of which the start is enough; "quit"; or nothing, after a bare Enter."""
    sys.stdout.flush()
    hint = "/".join(choice[0] for choice in choices)
    while True:
        line = textwrap.fill(
            f"{safe(question)} [{hint}]", console(True).width - 3, break_on_hyphens=False
        )
        print(line, end=" ", file=sys.stderr, flush=True)
        typed = sys.stdin.readline()
        if not typed:
            raise UsageError("Nothing was done.")
        if not (typed := typed.strip().lower()):
            return ""
        if chosen := [choice for choice in (*choices, "quit") if choice.startswith(typed)]:
            return chosen[0]


def confirm(question: str, answer: str = "") -> None:
    """Go on only after a yes, or after `answer` was typed."""
    if not has_terminal():
        raise UsageError("Nothing was done: there is no terminal to ask in.", "Add --yes to go on.")
    sys.stdout.flush()
    hint = f"Type {answer} to go on:" if answer else "[y/N]"
    print(safe(f"{question} {hint}"), end=" ", file=sys.stderr, flush=True)
    typed = sys.stdin.readline().strip()
    if not (typed == answer if answer else typed.lower() in ("y", "yes")):
        raise UsageError("Nothing was done.")
