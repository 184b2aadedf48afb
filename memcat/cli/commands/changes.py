from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from typer import Option

from memcat.cli import options, output
from memcat.cli.since import time_of

if TYPE_CHECKING:
    from memcat.audit.changes import Change, Changes, Origin

_MOST_GROUPS, _MOST_IN_A_GROUP, _LONGEST_TEXT = 20, 5, 200
_ORIGINS = {
    "file": "From the file {}",
    "web": "From the web page {}",
    "command": "From the output of {}",
    "tool": "From {}",
    "paste": "From {}",
    "agent": "In the agent's own words",
    "unknown": "No conversation shows where it came from",
    "user": "You said it",
}


def command(
    seen: Annotated[
        bool, Option("--seen", help="List the changes, then mark them as seen.")
    ] = False,
    since: Annotated[
        str | None,
        Option("--since", metavar="WHEN", help="All since a date or a period (7d), even if seen."),
    ] = None,
    show_all: options.All = False,
    stores: options.Stores = None,
    local: options.Local = False,
    as_json: options.Json = False,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    home: options.Home = None,
) -> None:
    """Show what agents wrote since you last looked.

    It lists new passages in notes, instructions and skills, each with its origin. Those that came
    from a file, a page or a tool are first. `forget` and `quarantine` take the ids.

    \b
    memcat changes
    memcat changes --seen
    memcat changes --since 7d
    """
    from memcat.audit.changes import changes

    start = None if since is None else time_of(since)
    workspace = options.open_workspace(config, data_dir, home)
    scope = options.search_scope_of(workspace, stores, local=local)
    result = changes(workspace, scope, start, mark=seen)
    if as_json:
        output.print_json(result)
    else:
        _print_changes(result, show_all)
        _print_summary(result, since, seen)
        output.print_gaps(result.skipped)
        output.print_problems(result.problems)
    output.finish(result.problems)


def _print_changes(result: Changes, show_all: bool) -> None:
    groups: dict[tuple[str, str], list[Change]] = {}
    for change in result.changes:
        groups.setdefault((change.path, _told(change.origin, result.home)), []).append(change)
    left_out = 0
    for number, ((path, origin), group) in enumerate(groups.items()):
        is_outside, shown = group[0].origin.outside, group
        if not (show_all or is_outside):
            shown = group[:_MOST_IN_A_GROUP] if number < _MOST_GROUPS else []
        left_out += len(group) - len(shown)
        if not shown:
            continue
        output.say(output.short_path(path, result.home), "bold")
        brings = " and ".join(dict.fromkeys(kind for change in group for kind in change.brings))
        origin += f", with its {brings}" if brings else ""
        output.say(origin, "yellow" if is_outside else "dim", 2)
        for change in shown:
            limit = None if show_all or is_outside else _LONGEST_TEXT
            output.say(f"{change.id} {output.safe(change.text, limit)}", indent=2)
        output.say()
    if left_out:
        output.say(f"{left_out:,} more, none of them from outside. --all shows them.", "dim")


def _told(origin: Origin, home: str) -> str:
    return _ORIGINS[origin.kind].format(output.short_path(origin.source or "", home))


def _print_summary(result: Changes, since: str | None, is_marked: bool) -> None:
    period = "so far" if result.first_look else "since you last looked"
    if since:
        period = f"since {since}"
    outside = sum(change.origin.outside for change in result.changes)
    if result.changes:
        passages = output.count(len(result.changes), "new passage")
        output.say(f"{passages} {period}, {outside:,} from outside.", "bold")
        output.say("`memcat forget ID` erases one; `memcat quarantine ID` sets it aside.")
    else:
        output.say(f"Nothing new {period}.", "bold")
    if is_marked:
        output.say("All of it is now marked as seen.")
    elif result.changes and not since:
        output.say("When you have read them, run `memcat changes --seen`.")
