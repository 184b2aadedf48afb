from __future__ import annotations

import shlex
import tempfile
from pathlib import Path
from typing import Annotated

from typer import Argument

from memcat.cli import options, output
from memcat.model import UsageError


def command(
    folder: Annotated[
        Path | None, Argument(metavar="[DIR]", help="A new folder to build it in.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Build a small made-up home to try memcat on.

    Without DIR, it lies in a new temp folder. Nothing of yours is read or changed.

    Example: memcat demo ~/demo
    """
    from memcat.cli.demo_home import PERSON, build_home

    home = _new_folder(folder).resolve()
    build_home(home)
    # With a data folder of its own, the purge leaves no receipt or suppression in the real one.
    purge = ["purge", PERSON, "--data-dir", str(home / "memcat")]
    commands = [
        shlex.join(["memcat", *words, "--home", str(home)])
        for words in (["people"], ["find", PERSON], purge)
    ]
    if as_json:
        output.print_json({"home": home, "commands": commands})
        return
    output.say("Claude Code and Codex have worked on two projects in this made-up home.")
    output.say("See who they know about, read all on one person, and erase her:")
    output.say()
    for each in commands:
        print(f"  {each}")
    output.say()
    output.say("scan, search and forget take --home too. Delete the folder when you are done.")


def _new_folder(wanted: Path | None) -> Path:
    if wanted is None:
        return Path(tempfile.mkdtemp(prefix="memcat-demo-"))
    try:
        wanted.mkdir()
    except OSError as error:
        raise UsageError(
            f"Cannot make the folder {wanted}: {error.strerror}.",
            "Name a new folder, or run `memcat demo` without one.",
        ) from error
    return wanted
