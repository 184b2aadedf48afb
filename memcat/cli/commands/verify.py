from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from memcat.cli import options, output
from memcat.model import UsageError

if TYPE_CHECKING:
    from memcat.receipts.fleet_model import FleetReceipt
    from memcat.receipts.model import Receipt
    from memcat.workspace import Workspace


def command(
    receipt: options.Receipt,
    key: Annotated[
        str | None,
        Option(metavar="FILE", help="The signer's public key, to check on another machine."),
    ] = None,
    subject: options.Subjects = None,
    subject_file: options.SubjectFile = None,
    exclude: options.Namesakes = None,
    ids: options.StoreIds = None,
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Check a receipt's signature. With a subject, also search for the person again.

    An incomplete receipt is searched again without one, and superseded once all is gone.

    Example: memcat verify ada.html --subject "Ada Lovelace"
    """
    from memcat.cli.progress import Bar
    from memcat.erasure.verify import Verification, home_of, look_again
    from memcat.receipts.files import read_receipt

    is_asked = any(given is not None for given in (subject, subject_file, exclude, ids))
    person = options.person_of(subject, subject_file, exclude, ids) if is_asked else None
    workspace = options.open_workspace(config, data_dir, home)
    document, is_shown_truly = read_receipt(receipt, workspace)
    faults = _faults(document, workspace, key)
    if not faults and not is_shown_truly:
        faults = ["The page does not show what was signed."]
    if faults:
        result = Verification(False, faults=faults)
    elif "machines" in document:
        if person:
            step = "Open a new `memcat request`."
            raise UsageError("No search here can speak for a fleet.", step)
        result = Verification(True, document["status"], undecided=document.get("undecided", 0))
    else:
        if home is None and (other := home_of(document, workspace)):
            if os.path.isdir(other):
                workspace = options.open_workspace(config, data_dir, Path(other))
            elif person:
                step = "Give --home the folder to search, or leave out --subject."
                raise UsageError(f"The receipt is about another home, {other}.", step)
        with (bar := Bar()).shown():
            result = look_again(document, workspace, person, bar)
    if as_json:
        output.print_json(result)
    elif faults:
        output.say(f"Not valid. {' '.join(faults)}", "bold red")
    else:
        output.say(f"The signature is valid. The receipt says: {_claim(document)}.", "green")
        if result.gone and result.undecided:
            output.say(f"A new search of {result.home} finds no certain hit.", "bold")
        elif result.gone:
            output.say(f"A new search of {result.home} finds nothing.", "bold green")
        elif result.hits:
            output.say(
                f"Not gone: a new search has {output.count(len(result.hits), 'hit')}.", "bold red"
            )
            for path in list(dict.fromkeys(hit.path for hit in result.hits))[:20]:
                output.say(path, indent=2)
        if result.settled_by:
            output.say(f"The receipt {result.settled_by} now supersedes it.")
        elif result.reviewed_in:
            output.say(f"The latest receipt for this person is {result.reviewed_in}.")
        if result.undecided:
            output.say(f"{output.await_a_decision(result.undecided)}.", "bold yellow")
        if result.undecided and "machines" not in document:
            output.say(f"To decide: memcat review {document['id']}")
        output.print_problems(result.problems)
    output.finish(result.problems, failed=not result.valid or result.gone is False)


def _faults(receipt: Receipt | FleetReceipt, workspace: Workspace, key: str | None) -> list[str]:
    from memcat.receipts.signature import read_public_key, signature_faults

    public_key = read_public_key(key) if key else None
    if "machines" not in receipt:
        return signature_faults(receipt, workspace.vault, public_key)
    from memcat.fleet import combined

    return combined.faults(receipt, public_key or _server_key(workspace))


def _server_key(workspace: Workspace) -> str:
    from memcat.server.link import known_backend

    if backend := known_backend(workspace):
        return backend.vault.public_key
    raise UsageError("A server signed this receipt.", "Give --key from `memcat fleet key`.")


def _claim(receipt: Receipt | FleetReceipt) -> str:
    from memcat.receipts.model import awaiting

    undecided = receipt.get("undecided", 0) if "machines" in receipt else awaiting(receipt)
    if receipt["status"] != "complete" or not undecided:
        return receipt["status"]
    erased = output.count(receipt["totals"]["erased"], "hit")
    return f"{erased} erased, {output.count(undecided, 'passage')} undecided"
