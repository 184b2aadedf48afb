from __future__ import annotations

import shlex
import tempfile
from pathlib import Path

from memcat.cli import options, output


def command(as_json: options.Json = False) -> None:
    """Build a small made-up home to try memcat on.

    It lies in a new temp folder. Nothing of yours is read or changed.

    Example: memcat demo
    """
    from memcat.cli.demo_home import PERSON, build_home

    home = Path(tempfile.mkdtemp(prefix="memcat-demo-")).resolve()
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
