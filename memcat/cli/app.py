"""Runs a command, and turns whatever stops it into a message and an exit code."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

import typer

from memcat.cli import command_list, output
from memcat.cli.help_page import HelpByJob, WholeHelp
from memcat.model import UsageError


def build(names: Sequence[str]) -> typer.Typer:
    app = typer.Typer(
        cls=HelpByJob,
        add_completion=len(names)
        > 1,  # options of `memcat` itself, which one command has no use for
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_root)
    for name in names:
        module = command_list.load(name)
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name, cls=WholeHelp)
        else:
            app.command(name, **getattr(module, "SETTINGS", {}))(module.command)
    return app


def run(arguments: list[str]) -> int:
    names = command_list.NAMES
    try:
        build([name for name in arguments[:1] if name in names] or names)(arguments, "memcat")
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        raise
    except UsageError as error:
        return _fail(arguments, "usage", error.message, error.next_step, output.USAGE)
    except Exception as error:
        from memcat.records import as_problem

        problem = as_problem(error, None, getattr(error, "filename", None))
        reason = problem.reason.replace("Its scanner", "memcat")
        reason = f"{problem.path}: {reason}." if problem.path else reason
        step = problem.next_step.replace(" to the scanner's author", "")
        return _fail(arguments, problem.code, reason, step, output.INCOMPLETE)
    return 0


def _fail(arguments: list[str], code: str, reason: str, next_step: str, exit_code: int) -> int:
    output.warn(f"memcat: {reason} {next_step}".strip())
    if "--json" in arguments:
        from memcat.model import Problem

        problem = Problem(code, None, None, reason, next_step)
        output.print_json({"error": reason, "problems": [problem]})
    return exit_code


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"memcat {version('agent-memcat')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """List, search and erase what AI agents remember.

    New here? Run `memcat scan`, or `memcat demo` to try it on a made-up home.

    Exit codes: 0 complete, 1 a check failed or an audit has findings, 2 bad usage and nothing
    was done, 3 incomplete.
    """
