from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from memcat.cli import options, output, prompts
from memcat.model import UsageError

if TYPE_CHECKING:
    from memcat.catalog.holds import Hold, PastHold

_ON_LAPTOPS = (
    "A laptop takes the hold at its next sync, and drops it if its owner leaves the fleet. Claude "
    "Code still deletes conversations there after 30 days, until the owner runs `memcat hold "
    'stop-cleanup` or "cleanupPeriodDays": 36500 is in its managed settings.'
)

app = typer.Typer(help="Legal holds, which beat purge and retention.", no_args_is_help=True)


@app.command()
def add(
    reason: Annotated[str, typer.Option(help="Why, such as the case's number.")],
    store: Annotated[str | None, typer.Option(metavar="ID", help="Hold this store.")] = None,
    client: Annotated[
        str | None, typer.Option(metavar="NAME", help="Hold all from this client.")
    ] = None,
    subject: options.Subjects = None,
    subject_file: options.SubjectFile = None,
    machine: Annotated[
        str | None,
        typer.Option(metavar="LAPTOP", help="On the server: the laptop whose store it is."),
    ] = None,
    allow_short: Annotated[
        bool, typer.Option("--allow-short", help="Accept a name that may match ordinary text.")
    ] = False,
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Hold a store, a client or a person.

    Example: memcat hold add --client acme --reason "Case 2026-114"
    """
    from memcat.server import link
    from memcat.server.fleet.hold_log import log_command
    from memcat.server.fleet.reported import laptop_with
    from memcat.workspace.holding import add_hold, has_own_store

    by_subject = subject is not None or subject_file is not None
    if sum((store is not None, client is not None, by_subject)) != 1:
        raise UsageError("A hold is on one thing.", "Give one of --store, --client and --subject.")
    if machine and store is None:
        raise UsageError("Only a hold on a store is for one laptop.", "Leave out --machine.")
    subjects, laptop = [], None
    if by_subject:
        person = options.person_of(subject, subject_file)
        if not allow_short:
            person.refuse_if_too_short()
        subjects = person.saved()["subjects"]
    workspace = options.open_workspace(config, data_dir, home)
    if store is not None and (machine or not has_own_store(workspace, store)):
        laptop = laptop_with(workspace, store, machine)
    user = link.operator().user
    holds, warnings = add_hold(workspace, reason, store, client, subjects, laptop=laptop, by=user)
    for hold in holds:
        log_command(workspace, "hold-add", hold)
    if link.has_server(workspace):
        warnings.append(_ON_LAPTOPS)
    if as_json:
        output.print_json({"holds": holds, "warnings": warnings})
    else:
        _print(holds)
    for warning in warnings:
        output.warn(warning)


@app.command("list")
def list_holds(
    past: Annotated[bool, typer.Option("--past", help="List those that have ended.")] = False,
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """List the holds in force."""
    holds = options.open_workspace(config, data_dir, home).holds
    if as_json:
        output.print_json({"holds": holds.past() if past else holds.active()})
    elif past:
        _print_past(holds.past())
    else:
        _print(holds.active())


@app.command()
def release(
    hold: Annotated[str, typer.Argument(metavar="ID", help="From `memcat hold list`.")],
    reason: Annotated[str, typer.Option(help="Why, for the hold's record.")] = "",
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """End a hold. Nothing is erased until the next purge or expiry.

    Example: memcat hold release hold-1a2b3c4d
    """
    from memcat.server import link
    from memcat.server.fleet.hold_log import log_command
    from memcat.workspace.holding import release_hold

    workspace = options.open_workspace(config, data_dir, home)
    released = release_hold(workspace, hold, reason, link.operator().user)
    log_command(workspace, "hold-release", released, reason)
    if as_json:
        output.print_json({"released": released, "holds": workspace.holds.active()})
    else:
        output.say(f"Released {released.id}.")


@app.command("stop-cleanup")
def stop_cleanup(
    yes: options.Yes = False,
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """Stop agents from deleting held conversations themselves, by a change to their settings.

    It sets Claude Code's cleanupPeriodDays to 36500, and leaves the rest of the file as it is.
    """
    from memcat.guard.clean_up import KEPT_DAYS, clean_ups_of_held_stores, stop

    workspace = options.open_workspace(config, data_dir, home)
    found, problems = clean_ups_of_held_stores(workspace)
    for each in found:
        output.say(f"{each.file}: {each.setting} {each.days:g} → {KEPT_DAYS}", err=as_json)
    if found and not yes:
        prompts.confirm("All conversations, held or not, then stay until you erase them. Go on?")
    failures = {each: stop(workspace, each) for each in found}
    stopped = [each for each, problem in failures.items() if not problem]
    problems += filter(None, failures.values())
    if as_json:
        output.print_json({"stopped": stopped, "problems": problems})
    elif not (found or problems):
        output.say("No agent's settings on this machine would delete anything that is held.")
    else:
        if stopped:
            output.say("The clean-up is stopped. Releasing the hold does not start it again.")
        output.print_problems(problems)
    output.finish(problems)


def _print(holds: list[Hold]) -> None:
    rows = [(h.id, h.kind, _what(h), h.reason, h.created[:10], h.origin) for h in holds]
    if rows:
        output.table(("Id", "On", "What", "Reason", "Since", "Set by"), rows)
    else:
        output.say("No hold is in force.")


def _print_past(holds: list[PastHold]) -> None:
    for hold in holds:
        output.say(f"{hold.id} on the {hold.kind} {_what(hold)}", "bold")
        placer = hold.placed_by or hold.origin
        output.say(f"Placed {hold.created[:10]} ({placer}): {hold.reason}", indent=2)
        ender, why = hold.released_by or hold.origin, hold.release_reason or "No reason was given."
        output.say(f"Ended {hold.released[:10]} ({ender}): {why}", indent=2)
    if not holds:
        output.say("No hold has ended.")


def _what(hold: Hold) -> str:
    what = hold.store or hold.client or ", ".join(hold.subjects)
    return f"{what} on {hold.machine}" if hold.machine else what
