"""The lists of commands in `--help`, in which no summary is cut off."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from typer.core import TyperGroup

from memcat.cli.command_list import GROUPS, NAMES

_ANY_LENGTH = 1000


# The context and the formatter are click's classes, which later releases of typer keep private.
class WholeHelp(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(self.summaries(self.list_commands(ctx)))

    def summaries(self, names: Iterable[str], width: int = 0) -> list[tuple[str, str]]:
        shown = (name for name in names if name in self.commands and not self.commands[name].hidden)
        return [
            (name.ljust(width), self.commands[name].get_short_help_str(_ANY_LENGTH))
            for name in shown
        ]


class HelpByJob(WholeHelp):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        formatter.write_paragraph()
        formatter.write_heading("Commands")
        for job, names in GROUPS.items():
            if rows := self.summaries(names, max(map(len, NAMES))):
                formatter.write_paragraph()
                formatter.write_text(job)
                with formatter.indentation():
                    formatter.write_dl(rows)
