from __future__ import annotations

from memcat.cli import options, output


def command(
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """List the stores that the last scan found, without looking again.

    Example: memcat stores --json
    """
    from memcat.cli.store_views import print_stores

    workspace = options.open_workspace(config, data_dir, home)
    stores = [workspace.config.apply(store) for store in workspace.catalog.stores()]
    if as_json:
        output.print_json({"stores": stores})
    elif stores:
        print_stores(stores, workspace.env.home)
    else:
        output.say("The catalog is empty. Run `memcat scan`.")
