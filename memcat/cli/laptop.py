"""What `enroll`, `sync` and `fleet` share on a laptop."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from memcat.cli import output
from memcat.model import UsageError

if TYPE_CHECKING:
    from memcat.fleet.enrolment import Enrolment

AllUsers = Annotated[
    bool, Option("--all-users", help="As root: do this for each home, as its owner.")
]
Homes = Annotated[
    Path | None,
    Option("--homes", metavar="DIR", help="Where --all-users finds homes, if not /home or /Users."),
]


def describe(enrolment: Enrolment) -> dict[str, Any]:
    shown = ("laptop", "name", "url", "server_key", "enrolled")
    return {**{name: getattr(enrolment, name) for name in shown}, **enrolment.limits.plain()}


def print_enrolment(enrolment: Enrolment) -> None:
    limits = enrolment.limits
    output.say(f"Enrolled with {enrolment.url} as {enrolment.name} ({enrolment.laptop}).", "bold")
    erasing = f"One approved request may erase up to {output.count(limits.max_erase, 'passage')}."
    reporting = "Report-only: nothing is erased until you run `memcat enroll --allow-erase`."
    output.say(erasing if limits.allow_erase else reporting, indent=2)
    seen = f"only the stores of {limits.client}" if limits.client else "every local store"
    output.say(f"The company sees and can search {seen}.", indent=2)


def run_for_all_users(
    arguments: Sequence[str],
    variables: Mapping[str, str],
    homes: Path | None,
    own_files: Path | None,
    as_json: bool,
) -> None:
    from memcat.env import Env
    from memcat.fleet.all_users import for_each_home

    if own_files:
        step = "Each user has their own. Put shared settings in the system-wide config."
        raise UsageError("--config and --data-dir do not go with --all-users.", step)
    results = for_each_home(Env.current(), homes, arguments, variables)
    if as_json:
        output.print_json({"homes": results})
    else:
        for each in results:
            if each.code:
                output.say(f"{each.home}: {each.result.get('error', 'incomplete')}", "red")
            else:
                output.say(f"{each.home}: done")
    if all(each.code == output.USAGE for each in results):
        raise typer.Exit(output.USAGE)
    output.finish([each for each in results if each.code])
