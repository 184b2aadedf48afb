from __future__ import annotations

import shlex
from collections import Counter
from typing import TYPE_CHECKING, Annotated

from typer import Option

from memcat.cli import options, output

if TYPE_CHECKING:
    from memcat.reports.people.census import Census
    from memcat.reports.people.joining import KnownPerson

_MOST_LISTED = 20


def command(
    everything: Annotated[bool, Option("--all", help="List everybody, with their stores.")] = False,
    store: options.Stores = None,
    local: options.Local = False,
    home: options.Home = None,
    config: options.Config = None,
    data_dir: options.DataDir = None,
    as_json: options.Json = False,
) -> None:
    """List who the agents know about, the most known first. Changes nothing.

    It reads notes, and the addresses and records in conversations. Bank accounts, cards and
    birth dates are shown masked.

    Example: memcat people
    """
    from memcat.cli.progress import Bar
    from memcat.reports.people.census import take_census

    workspace = options.open_workspace(config, data_dir, home)
    search_scope = options.search_scope_of(workspace, store, local=local)
    bar = Bar()
    with bar.shown():
        census = take_census(workspace, search_scope, bar)
    if as_json:
        output.print_json(census)
    else:
        _print(census, everything)
        output.print_gaps(census.skipped, census.limits)
        output.print_problems(census.problems)
    output.finish(census.problems)


def _print(census: Census, everything: bool) -> None:
    people = census.people if everything else census.people[:_MOST_LISTED]
    for person in people:
        _print_person(person, everything)
    if len(people) < len(census.people):
        output.say(f"and {len(census.people) - len(people):,} more; --all lists them.", "yellow")
    if people:
        output.say()
    if kinds := Counter(each["kind"] for each in census.sensitive):
        seen = ", ".join(output.count(number, kind) for kind, number in kinds.items())
        output.say(f"Sensitive data: {seen}.", "yellow")
    if people:
        in_full = (each.name for each in people if " " in each.name or "@" in each.name)
        output.say(f"All on one person: memcat find {shlex.quote(next(in_full, 'NAME'))}", "bold")
    else:
        output.say("Nobody was recognised. `memcat find NAME` looks for one person in full.")


def _print_person(person: KnownPerson, with_stores: bool) -> None:
    agents = ", ".join(dict.fromkeys(store.rpartition("-")[0] or store for store in person.stores))
    you = " (you)" if person.is_owner else ""
    output.say(
        f"{person.name}{you}: {output.count(person.passages, 'passage')} in {agents}", "bold"
    )
    if identifiers := [each for each in person.identifiers if each != person.name]:
        output.say(", ".join(identifiers), indent=2, one_line=not with_stores)
    if person.sensitive:
        masked = (f"{each['kind']} {each['masked']}" for each in person.sensitive)
        output.say(", ".join(masked), "yellow", 2)
    if with_stores:
        output.say(", ".join(person.stores), "dim", 2)
