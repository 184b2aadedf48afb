"""memcat fleet"""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial
from typing import Annotated

import typer
from typer import Argument, Option

from memcat.cli import fleet_views, output
from memcat.cli.desk import Desk, at_desk, every
from memcat.cli.fleet_views import Item
from memcat.cli.laptop import describe, print_enrolment
from memcat.cli.options import Config, DataDir, Json, open_workspace

app = typer.Typer(
    no_args_is_help=True,
    help="On a laptop: status, sent, leave. For the company: the others.",
)

Machine = Annotated[str | None, Option("--machine", metavar="ID", help="Only this machine's.")]
Search = Annotated[
    str | None, Option("--search", metavar="WORDS", help="Only those with these words.")
]


@app.command()
def status(config: Config = None, data_dir: DataDir = None, as_json: Json = False) -> None:
    """Show whether this laptop is enrolled, and what its owner allows."""
    from memcat.fleet.enrolment import load_enrolment
    from memcat.fleet.sent import SentLog
    from memcat.workspace.owner import own_identifiers

    workspace = open_workspace(config, data_dir)
    enrolment = load_enrolment(workspace)
    if not enrolment or enrolment.left:
        output.print_json({"enrolled": None}) if as_json else output.say("Not enrolled.")
        return
    delivered = [each["time"] for each in SentLog(workspace).messages if each["delivered"]]
    synced, owner = (
        max(delivered, default=None),
        [*enrolment.owner, *own_identifiers(workspace.env)],
    )
    if as_json:
        facts = {"synced": synced, "owner": owner, "revoked": enrolment.revoked}
        output.print_json(describe(enrolment) | facts)
        return
    if enrolment.revoked:
        output.say(f"Revoked: {enrolment.url} refuses this laptop, {enrolment.name}.", "bold")
        output.say("The company's policy and holds stay until `memcat fleet leave`.", indent=2)
        return
    print_enrolment(enrolment)
    output.say(f"A request stops if it is about: {', '.join(owner)}.", indent=2)
    output.say(f"Last sync: {synced or 'never'}. `memcat fleet sent` shows what went.", indent=2)


@app.command()
def sent(config: Config = None, data_dir: DataDir = None, as_json: Json = False) -> None:
    """Print the latest report and each answer, exactly as this laptop sent them.

    A plan's passages are dropped once they are erased or the request has ended.
    """
    from memcat.fleet.sent import SentLog

    messages = SentLog(open_workspace(config, data_dir)).messages
    if as_json:
        output.print_json({"sent": messages})
    else:
        print(json.dumps(messages, indent=2) if messages else "Nothing was sent.")


@app.command()
def leave(config: Config = None, data_dir: DataDir = None, as_json: Json = False) -> None:
    """Leave the fleet. The company's policy and holds go, and the server forgets the stores."""
    from memcat.fleet import joining

    told, holds = joining.leave(open_workspace(config, data_dir))
    if as_json:
        output.print_json({"left": True, "server_told": told, "holds_dropped": holds})
    else:
        output.say("This laptop has left. Nothing more is sent.")
    if not told:
        output.warn("The server was not told, and lists this laptop until an admin revokes it.")
    if holds:
        dropped = output.count(holds, "legal hold")
        output.warn(f"memcat no longer enforces the company's {dropped}. You may still be bound.")


@app.command()
@at_desk
def machines(
    desk: Desk,
    state: Annotated[
        str | None,
        Option("--status", metavar="active|silent|problems|left|revoked", help="Only these."),
    ] = None,
    search: Search = None,
    as_json: Json = False,
) -> None:
    """List the company's laptops, and the stores that the server searches itself."""
    found = every(desk.machines, status=state, text=search)
    _print_list("machines", found, fleet_views.machine_row, as_json)


@app.command()
@at_desk
def stores(
    desk: Desk,
    machine: Machine = None,
    agent: Annotated[str | None, Option(metavar="NAME", help="Only this agent's.")] = None,
    scope: Annotated[
        str | None, Option(metavar="project|user|pooled|team", help="Only those of this scope.")
    ] = None,
    client: Annotated[
        str | None, Option(metavar="NAME", help="Only this client's; * for more than one.")
    ] = None,
    search: Search = None,
    as_json: Json = False,
) -> None:
    """List the stores that the fleet has reported, largest first."""
    found = every(
        desk.stores, machine=machine, agent=agent, scope=scope, client=client, text=search
    )
    _print_list("stores", found, fleet_views.store_row, as_json)


@app.command()
@at_desk
def findings(
    desk: Desk,
    machine: Machine = None,
    fold: Annotated[
        bool, Option("--fold", help="Repeats in a store as one, with the meaning and next step.")
    ] = False,
    as_json: Json = False,
) -> None:
    """List the fleet's findings, worst first. Their text stays on each laptop."""
    found = every(desk.findings, machine=machine, fold=fold)
    if fold and found and not as_json:
        fleet_views.print_folded_findings(found)
    else:
        _print_list("findings", found, fleet_views.finding_row, as_json)


@app.command()
@at_desk
def holds(
    desk: Desk,
    hold: Annotated[
        str | None, Argument(metavar="[ID]", help="List the laptops that this hold concerns.")
    ] = None,
    past: Annotated[bool, Option("--past", help="List those that were released.")] = False,
    as_json: Json = False,
) -> None:
    """List the company's holds, with the laptops that took each or left under it."""
    if hold:
        _print_list("laptops", every(desk.hold, hold=hold), fleet_views.uptake_row, as_json)
    else:
        _print_list("holds", every(desk.holds, past=past), fleet_views.hold_row, as_json)


@app.command()
@at_desk
def log(
    desk: Desk,
    officer: Annotated[str, Option(metavar="USER", help="Only what this user did.")] = "",
    laptop: Annotated[str, Option(metavar="NAME", help="Only this laptop's, by name or id.")] = "",
    hold: Annotated[str, Option(metavar="ID", help="Only this hold's.")] = "",
    routine: Annotated[bool, Option("--routine", help="With page views and check-ins.")] = False,
    until: Annotated[str, Option(metavar="YYYY-MM-DD", help="Start at the end of this day.")] = "",
    limit: Annotated[int, Option(min=1, max=10_000, help="How many entries.")] = 50,
    as_json: Json = False,
) -> None:
    """Show what the server permitted or refused, newest first."""
    chosen = {"officer": officer, "laptop": laptop, "hold": hold, "until": until}
    found = desk.log(size=limit, routine=routine, **chosen)
    _print_list("entries", found["items"], partial(fleet_views.log_row, found["names"]), as_json)


@app.command()
@at_desk
def revoke(
    desk: Desk,
    machine: Annotated[str, Argument(metavar="LAPTOP", help="Its id or name.")],
    as_json: Json = False,
) -> None:
    """Refuse a laptop's key from now on, and forget its stores."""
    laptop = desk.revoke(machine=machine)
    if as_json:
        output.print_json(laptop)
    else:
        output.say(f"Revoked {laptop['name']} ({laptop['id']}).")
        output.say("If it holds an enrolment token, revoke that too: it could enrol a new key.")


@app.command()
@at_desk
def key(desk: Desk, as_json: Json = False) -> None:
    """Print the server's public key, which checks combined receipts.

    memcat fleet key > server.pub && memcat verify receipt.json --key server.pub
    """
    found = desk.key()
    output.print_json(found) if as_json else output.say(found["key"])


def _print_list(name: str, items: list[Item], row: Callable[[Item], Item], as_json: bool) -> None:
    if as_json:
        output.print_json({name: items})
    elif rows := list(map(row, items)):
        output.table(list(rows[0]), [list(each.values()) for each in rows])
    else:
        output.say(f"There are no such {name}.")
