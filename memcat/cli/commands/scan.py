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
    """Find every memory store, and say what is new or gone.

    It updates memcat's own list of stores, and changes nothing else.

    Example: memcat scan
    """
    from memcat.cli.scan_view import print_scan
    from memcat.workspace import SearchScope, scan

    workspace = options.open_workspace(config, data_dir, home, crawl)
    is_first = not workspace.catalog.stores()
    result = scan(workspace, SearchScope(local=local))
    if as_json:
        output.print_json(result)
    else:
        print_scan(result, workspace, is_first=is_first)
    output.finish(result.problems)
