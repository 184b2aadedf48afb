from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from typer import Argument

from memcat.cli import options, output
from memcat.model import UsageError

if TYPE_CHECKING:
    from memcat.audit.quarantine import Quarantine
    from memcat.audit.quarantine_orders import Item


def command(
    words: Annotated[list[str] | None, Argument(metavar="ID... | list | restore ID...")] = None,
    as_json: options.Json = False,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    home: options.Home = None,
) -> None:
    """Take a note or skill out of the agent's reach, or put it back.

    ID comes from `memcat changes` or `memcat audit`. A skill or a note with a file of its own
    goes whole; from a shared file such as CLAUDE.md, only the passage goes.

    \b
    memcat quarantine 3f9a61c07b2e
    memcat quarantine list
    memcat quarantine restore 3f9a61c07b2e
    """
    from memcat.audit.quarantine import Quarantine

    quarantine = Quarantine(options.open_workspace(config, data_dir, home))
    action, *ids = words or ["list"]
    if action == "list":
        _show(quarantine, quarantine.items(), as_json)
    elif action == "restore":
        _restore(quarantine, ids, as_json)
    else:
        _show(quarantine, quarantine.add(*dict.fromkeys([action, *ids])), as_json)
        if not as_json:
            output.say("In quarantine. A conversation that has already loaded it still knows it.")
            output.say(f"`memcat quarantine restore {action}` puts it back.")


def _restore(quarantine: Quarantine, ids: list[str], as_json: bool) -> None:
    if not ids:
        raise UsageError("Say what to restore.", "`memcat quarantine list` shows the ids.")
    restored = {each: quarantine.restore(each) for each in dict.fromkeys(ids)}
    if as_json:
        output.print_json({"restored": [{"id": i, "paths": p} for i, p in restored.items()]})
        return
    for paths in restored.values():
        output.say(f"Restored {', '.join(paths)}")


def _show(quarantine: Quarantine, items: list[Item], as_json: bool) -> None:
    rows = [(item.id, item.kind, item.store, item.time, quarantine.paths(item)) for item in items]
    if as_json:
        names = ("id", "kind", "store", "time", "paths")
        output.print_json({"quarantined": [dict(zip(names, row, strict=True)) for row in rows]})
    elif rows:
        shown = ((*row[:-1], ", ".join(row[-1])) for row in rows)
        output.table(("ID", "Kind", "Store", "Since", "From"), shown)
    else:
        output.say("Nothing is in quarantine.")
