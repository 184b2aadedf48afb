from __future__ import annotations

import sys
from typing import Annotated

from typer import Argument, Option

from memcat.cli import options, output
from memcat.cli.commands import _team


def command(
    words: Annotated[list[str], Argument(metavar="TEXT...", help="'-' reads standard input.")],
    replaces: Annotated[
        options.Many,
        Option("--replaces", metavar="ID", help="A memory that this one outdates; repeatable."),
    ] = None,
    store: _team.Store = None,
    user_id: _team.About = None,
    server: _team.Server = _team.LOCAL_SERVER,
    token: _team.Token = None,
    ca_file: _team.CaFile = None,
    as_json: options.Json = False,
) -> None:
    """Save a fact in team memory. Keys, passwords and planted orders are refused.

    Exits with 3 if it was saved, and a memory in --replaces was not replaced.

    \b
      memcat remember "Acme pays net 30" --store billing
      memcat remember "Acme now pays net 60" --replaces mem-19b5a3c07e1f04c2d9a7b31
    """
    from memcat.client.team_memory import team_memory

    text = sys.stdin.read().strip() if words == ["-"] else " ".join(words)
    with team_memory(server, token, ca_file, store) as memory:
        fields = {"content": text, "user_id": user_id, "replaces": replaces or None}
        reply = memory.call("remember", type="semantic", **fields)
    replaced = reply.get("replaced", [])
    if as_json:
        output.print_json(reply)
    else:
        older = f", in place of {output.count(len(replaced), 'memory', 'memories')}"
        output.say(f"Remembered in {memory.store} as {reply['id']}{older if replaced else ''}.")
    if missed := [id for id in replaces or () if id not in replaced]:
        output.warn(f"Not replaced, as `memcat recall` has no such memory: {', '.join(missed)}.")
    output.finish(missed)
