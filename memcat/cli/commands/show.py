from __future__ import annotations

from typing import Annotated

from typer import Argument, Option

from memcat.cli import options, output


def command(
    store: Annotated[
        str, Argument(metavar="STORE", help="Its project, agent or name, or the start of its id.")
    ],
    everything: Annotated[bool, Option("--all", help="List every note and conversation.")] = False,
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Show one store: its notes, conversations and policy.

    Example: memcat show acme-billing
    """
    from memcat.cli.content_views import print_listed
    from memcat.cli.store_views import print_store
    from memcat.workspace.showing import show

    workspace = options.open_workspace(config, data_dir, home)
    shown = show(workspace, store)
    if as_json:
        output.print_json(shown)
    else:
        for each in shown.stores:
            print_store(each, workspace.env.home)
            for title, listed in (("Notes", shown.notes), ("Conversations", shown.conversations)):
                print_listed(title, [item for item in listed if item.store == each.id], everything)
            output.say()
        if shown.notes or shown.conversations:
            output.say("`memcat read ID` opens one; `memcat forget ID` erases it.", "bold")
        output.print_problems(shown.problems)
    output.finish(shown.problems)
