from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from memcat.cli import options, output
from memcat.model import well_formed


def command(
    file: Annotated[Path, Argument(help="Where to write the page.")] = Path("memcat-report.html"),
    out: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="The same, as an option.")
    ] = None,
    local: options.Local = False,
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Write an HTML report on this machine's agents, stores, findings and holds.

    Example: memcat report laptop.html
    """
    from memcat.catalog.private import write_private
    from memcat.receipts.files import check_writable
    from memcat.reports.laptop_report import build_report
    from memcat.workspace import SearchScope

    path = (out or file).absolute()
    check_writable(path)
    report = build_report(options.open_workspace(config, data_dir, home), SearchScope(local=local))
    write_private(path, well_formed(report.page).encode())
    if as_json:
        output.print_json({"path": path, "problems": report.problems})
    else:
        output.say(f"Wrote {path}")
        output.print_problems(report.problems)
    output.finish(report.problems)
