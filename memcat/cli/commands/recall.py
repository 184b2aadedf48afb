from __future__ import annotations

from typing import Annotated

from typer import Argument, Option

from memcat.cli import options, output
from memcat.cli.commands import _team
from memcat.model import timestamp


def command(
    words: Annotated[list[str], Argument(metavar="WORDS...", help="'*' lists the newest.")],
    limit: Annotated[
        int, Option("--limit", "-k", metavar="N", min=1, max=1000, help="How many to show.")
    ] = 5,
    store: _team.Store = None,
    user_id: _team.About = None,
    server: _team.Server = _team.LOCAL_SERVER,
    token: _team.Token = None,
    ca_file: _team.CaFile = None,
    as_json: options.Json = False,
) -> None:
    """Search team memory, as an agent would.

    \b
      memcat recall payment terms --store billing
    """
    from memcat.client.team_memory import team_memory

    with team_memory(server, token, ca_file, store) as memory:
        reply = memory.call("recall", query=" ".join(words), k=limit, user_id=user_id)
    if as_json:
        output.print_json(reply)
        return
    for found in reply["results"]:
        about = [found["id"], str(timestamp(found["created_at"] / 1000))[:10]]
        about += dict.fromkeys(str(author.get("user", "")) for author in found["written_by"])
        if copies := found.get("duplicates"):
            about.append(f"also stored as {', '.join(copies)}")
        output.say(output.safe(found["content"], 1000))
        output.say(output.safe(", ".join(about), 300), "dim", indent=2)
    if not reply["results"]:
        output.say(f"Nothing in {memory.store} matches.")
