from __future__ import annotations

from typing import Annotated

from typer import Argument

from memcat.cli import options, output


def command(
    store: Annotated[str, Argument(metavar="ID", help="A store's id, its start, or its name.")],
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Show one store: its projects, its policy and the notes in it.

    Example: memcat show codex-1a2b3c4d
    """
    from memcat.cli.store_views import print_store
    from memcat.workspace.showing import show

    shown = show(options.open_workspace(config, data_dir, home), store)
    if as_json:
        output.print_json(shown)
    else:
        for each in shown.stores:
            print_store(each)
            notes = [note for note in shown.notes if note.store == each.id]
            if notes:
                output.say()
                rows = [
                    (n.name, n.kind, (n.modified or "")[:10], output.safe(n.text, 90))
                    for n in notes
                ]
                output.table(("Note", "Kind", "Changed", "Begins"), rows)
        output.print_problems(shown.problems)
    output.finish(shown.problems)
