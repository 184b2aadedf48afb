"""Hits, plans and receipts, for the terminal."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from memcat.api import Found
from memcat.cli.fitting import ending
from memcat.cli.output import (
    await_a_decision,
    console,
    count,
    print_gaps,
    print_problems,
    say,
    short_path,
    table,
)
from memcat.cli.passage_views import namesake_warning, place_of, print_passages
from memcat.cli.plan_summary import amount, print_section, who_section
from memcat.model import KINDS, Hit, Limit, Problem, Skipped, Store
from memcat.receipts.model import Receipt, awaiting, erased_now

_MOST_WHOLES = 6  # for each store
_RECEIPT_COLUMNS = 30  # the width of the outcome, the two counts and the gaps


def print_found(
    found: Found, *, as_plan: bool = False, everything: bool = False, people: int = 1
) -> None:
    say(f"Searched {count(len(found.stores), 'store')} of {found.home}.", "dim")
    wanted = [hit for hit in found.hits if hit.status != "possible"]
    possible = [hit for hit in found.hits if hit.status == "possible"]
    print_passages(found, wanted, as_plan, everything)
    for title, hits in (
        ("Possible hits, which a purge erases only if you say so:", possible),
        ("Kept:", found.kept),
    ):
        if hits:
            say()
            say(title, "bold yellow")
            print_passages(found, hits, False, everything)
    say()
    print_section(who_section(found.identifiers, people))
    summary = f"{amount(wanted)} in {count(len({hit.store for hit in wanted}), 'store')}"
    summary = summary if wanted else "No certain hit" if possible else "Nothing found"
    say(f"{summary}; {len(possible):,} possible." if possible else f"{summary}.", "bold")
    if warning := namesake_warning(wanted):
        say(warning, "yellow")
    followed = {each.text for each in found.identifiers if each.source == "followed"}
    if suggestions := [each for each in found.suggestions if each.value not in followed]:
        options = (f"{each.option} {shlex.quote(each.value)}" for each in suggestions)
        say(f"Seen beside the person; add what is theirs: {' '.join(options)}", "cyan")
    print_gaps(found.skipped, found.limits)
    print_problems(found.problems)


def print_wholes(found: Found) -> None:
    """The plan of a purge by origin or age, where whole records go."""
    say(f"Searched {count(len(found.stores), 'store')} of {found.home}.", "dim")
    for store in found.stores:
        if hits := [hit for hit in found.hits if hit.store == store.id]:
            _print_wholes_in(store, hits, found.home)
    if not found.hits:
        say("Nothing found.", "bold")
    print_gaps(found.skipped, found.limits)
    print_problems(found.problems)


def _print_wholes_in(store: Store, hits: Sequence[Hit], home: str) -> None:
    say()
    say(f"{store.id} {ending(short_path(store.location, home), console().width - 24)}", "bold")
    fates = Counter(map(_fate, hits))
    say(", ".join(f"{number:,} {fate}" for fate, number in fates.items()), indent=2)
    lines: Counter[tuple[str, str]] = Counter()
    for hit in sorted(hits, key=lambda hit: (KINDS.index(hit.kind), len(hit.path))):
        place = place_of(hit, store.location, home).removesuffix(f":{hit.where.get('line')}")
        lines[f"{hit.kind} {_fate(hit)}", place] += 1
    for (what, place), number in islice(lines.items(), _MOST_WHOLES):
        times = f" ({number:,})" if number > 1 else ""
        room = console().width - len(what) - len(times) - 6
        say(f"{what}: {ending(place, room)}{times}", indent=4)
    if len(lines) > _MOST_WHOLES:
        say(f"and {len(lines) - _MOST_WHOLES:,} more; --all shows them.", "yellow", 4)


def _fate(hit: Hit) -> str:
    if hit.status != "erase":
        return hit.status
    return "to cut" if hit.action == "edit" else "to delete"


def print_receipt(receipt: Receipt, home: object, path: Path, unmasked: Sequence[Problem]) -> None:
    """`unmasked` are its problems with the person's name, where the caller still has them."""
    say()
    touched = [store for store in receipt["stores"] if store["outcome"] != "clean"]
    if touched:
        room = console().width - max(len(store["id"]) for store in touched) - _RECEIPT_COLUMNS
        places = (ending(short_path(store["location"], home), room) for store in touched)
        rows = [
            (s["id"], place, s["outcome"], s["erased"], s["remaining"])
            for s, place in zip(touched, places, strict=True)
        ]
        styles = ["red" * (store["outcome"] != "erased") for store in touched]
        table(("Store", "Where", "Outcome", "Erased", "Remaining"), rows, styles)
    print_gaps([Skipped(**s) for s in receipt["skipped"]], [Limit(**x) for x in receipt["limits"]])
    print_problems(unmasked or [Problem(**problem) for problem in receipt["problems"]])
    say()
    style = "bold yellow" if awaiting(receipt) else "bold green"
    say(verdict(receipt), style if receipt["status"] == "complete" else "bold red")
    if awaiting(receipt):
        say(f"To decide: memcat review {receipt['id']}", "bold")
    say(f"Receipt: {path}")


def verdict(receipt: Receipt) -> str:
    """It says "Complete" only once nothing is undecided."""
    totals = receipt["totals"]
    erased = f"{count(erased_now(totals), 'hit')} erased"
    left = (
        f" With earlier runs, that makes {totals['erased']:,}."
        if totals.get("erased_earlier")
        else ""
    )
    left += f" {totals['kept']:,} kept." if totals["kept"] else ""
    if passages := awaiting(receipt):
        kinds = (f"{totals[name]:,} {name}" for name in ("possible", "shared") if totals[name])
        left += f" {await_a_decision(passages)} ({', '.join(kinds)})."
    if receipt["status"] != "complete":
        return f"Incomplete: {erased}, {count(len(receipt['problems']), 'problem')}.{left}"
    if passages:
        return f"{erased}.{left}"
    if not totals["erased"]:
        return f"Complete: there was nothing to erase.{left}"
    if not erased_now(totals) and receipt["action"] == "review":
        return f"Complete: nothing more was erased.{left}"
    return f"Complete: {erased}, and a new search finds none.{left}"
