from __future__ import annotations

from typing import Annotated, Any

from typer import Option

from memcat.cli import options, output
from memcat.model import Problem, UsageError


def command(
    verify: Annotated[bool, Option("--verify", help="Check that no entry was changed.")] = False,
    limit: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Only the latest N entries. The table's default is 50."),
    ] = None,
    accept_loss: Annotated[
        bool,
        Option("--accept-loss", help="Replace a deleted or emptied catalog. Its holds are gone."),
    ] = False,
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Show the ledger of purges, holds and decisions, with the server's if it runs here.

    Example: memcat log --verify
    """
    from memcat.server import link
    from memcat.workspace import Workspace

    if accept_loss:
        Workspace.open(config, data_dir, home).ledger.accept_loss()
        output.warn("The catalog is new. Place each hold again, and repeat each --suppress.")
    workspace = options.open_workspace(config, data_dir, home)
    limit = limit or (None if as_json else 50)
    entries = workspace.ledger.entries(limit)
    faults = workspace.ledger.faults() if verify else []
    problems = []
    try:
        if backend := link.known_backend(workspace):
            entries += backend.ledger.entries(limit)
            faults += backend.ledger.verify() if verify else []
    except UsageError as error:
        problems.append(Problem("unavailable", None, None, error.message, error.next_step, True))
    entries.sort(key=lambda entry: (entry.time, entry.chain, entry.seq))
    entries = entries[-limit:] if limit else entries
    whole = not (faults or problems)
    lost_before = workspace.ledger.lost_before()
    if as_json:
        verdict = {"valid": whole, "faults": faults, "lost_before": lost_before} if verify else {}
        output.print_json({"entries": entries, **verdict, "problems": problems})
    else:
        rows = [
            (e.time, _who(e.detail), e.action, e.outcome, e.store, e.rule, e.ref, _detail(e.detail))
            for e in entries
        ]
        if rows:
            output.table(
                ("Time", "Who", "Action", "Outcome", "Store", "Rule", "Of", "Detail"), rows
            )
        else:
            output.say("The ledger is empty.")
        for fault in faults:
            output.say(fault, "bold red")
        if verify and whole and lost_before:
            output.say(f"The ledger before {lost_before} was lost. The rest is intact.", "yellow")
        elif verify and whole:
            output.say("The ledger is intact.", "green")
        output.print_problems(problems)
    output.finish(problems, failed=bool(faults))


def _who(detail: dict[str, Any]) -> str:
    if not isinstance(who := detail.get("who"), dict):
        return ""
    return f"{who['user']} for {', '.join(who['clients'])}" if who["clients"] else str(who["user"])


def _detail(detail: dict[str, Any]) -> str:
    facts = {name: _plain(value) for name, value in detail.items() if name != "who"}
    return output.safe("; ".join(f"{name}: {text}" for name, text in facts.items() if text), 120)


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_plain(each)}" for name, each in value.items())
    if isinstance(value, list):
        return ", ".join(map(_plain, value))
    return "" if value is None else str(value)
