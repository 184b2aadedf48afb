from __future__ import annotations

from memcat.cli import options, output


def command(
    local: options.Local = False,
    crawl: options.Crawl = None,
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Find every memory store, update the catalog, and say what is new or gone.

    Example: memcat scan
    """
    from memcat.cli.store_views import print_stores
    from memcat.workspace import SearchScope, scan

    workspace = options.open_workspace(config, data_dir, home, crawl)
    is_first = not workspace.catalog.stores()
    result = scan(workspace, SearchScope(local=local))
    if as_json:
        output.print_json(result)
    else:
        if result.stores:
            print_stores(result.stores, result.home, () if is_first else result.new)
            output.say()
        agents = output.count(len({store.agent for store in result.stores}), "agent")
        summary = f"{output.count(len(result.stores), 'store')} of {agents} in {result.home}"
        output.say(
            summary + f"; {len(result.new)} new (+)" * bool(result.new and not is_first) + "."
        )
        for store in result.gone:
            output.say(f"Gone: {store.id} {store.location}", "yellow")
        for store in result.stores:
            for note in store.notes:
                output.say(f"{store.id}: {note}", "yellow")
        output.print_gaps(result.skipped)
        output.print_problems(result.problems)
    output.finish(result.problems)
