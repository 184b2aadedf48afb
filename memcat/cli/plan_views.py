"""Hits, plans and receipts, for the terminal."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from memcat.api import Found
from memcat.cli.output import (
    await_a_decision,
    count,
    print_gaps,
    print_problems,
    say,
    short_path,
    table,
)
from memcat.cli.passage_views import namesake_warning, print_passages
from memcat.cli.plan_summary import amount, print_section, who_section
from memcat.model import Limit, Problem, Skipped
from memcat.receipts.model import Receipt, awaiting, erased_now


def print_found(found: Found, *, as_plan: bool = False, everything: bool = False) -> None:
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
    print_section(who_section(found.identifiers))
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
    rows = []
    for store in found.stores:
        if hits := [hit for hit in found.hits if hit.store == store.id]:
            actions = Counter(hit.action == "edit" for hit in hits if hit.status == "erase")
            waiting = Counter(hit.status for hit in hits if hit.status != "erase")
            left = ", ".join(f"{number:,} {status}" for status, number in waiting.items())
            place = short_path(store.location, found.home)
            rows.append((store.id, place, f"{actions[False]:,}", f"{actions[True]:,}", left))
    if rows:
        table(("Store", "Where", "To delete", "To cut", "Must stay"), rows)
    else:
        say("Nothing found.", "bold")
    print_gaps(found.skipped, found.limits)
    print_problems(found.problems)


def print_receipt(receipt: Receipt, home: object, path: Path, unmasked: Sequence[Problem]) -> None:
    """`unmasked` are its problems with the person's name, where the caller still has them."""
    say()
    touched = [store for store in receipt["stores"] if store["outcome"] != "clean"]
    if touched:
        rows = [
            (s["id"], short_path(s["location"], home), s["outcome"], s["erased"], s["remaining"])
            for s in touched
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
    return f"Complete: {erased}, and a new search finds none.{left}"
