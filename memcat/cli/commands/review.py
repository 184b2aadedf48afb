from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

from typer import Option

from memcat.cli import options


def command(
    receipt: options.Receipt,
    erase: Annotated[
        options.Many, Option(metavar="ID|all", help="Erase this passage; a shared one goes whole.")
    ] = None,
    keep: Annotated[
        options.Many, Option(metavar="ID|all", help="Keep this passage, and never ask again.")
    ] = None,
    reason: Annotated[str, Option(metavar="TEXT", help="Why it is kept, for the receipt.")] = "",
    yes: options.Yes = False,
    receipt_file: options.ReceiptFile = None,
    crawl: options.Crawl = None,
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Decide on the possible and shared passages that a purge left. It needs no name.

    Shows them, and at a terminal asks. A decision gives a new receipt that supersedes the last.

    Example: memcat review ada.html --erase 3f9c2a71b0de --keep all --reason "Another Ada"
    """
    from memcat.cli.progress import Bar
    from memcat.cli.reviewing import review
    from memcat.erasure.review.after_purge import LaterReview
    from memcat.erasure.verify import home_of
    from memcat.receipts.files import check_writable, read_receipt

    if receipt_file:
        check_writable(receipt_file)
    workspace = options.open_workspace(config, data_dir, home, crawl)
    unchecked, _ = read_receipt(receipt, workspace)
    document = LaterReview.checked(unchecked, workspace)
    if home is None and (other := home_of(document, workspace)) and os.path.isdir(other):
        workspace = options.open_workspace(config, data_dir, Path(other), crawl)
    later = LaterReview.of(document, workspace, bar := Bar())
    answers = later.answers(erase or (), keep or (), reason) if erase or keep else None
    review(later, answers, bar, yes=yes, as_json=as_json, receipt_file=receipt_file)
