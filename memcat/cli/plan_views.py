"""Hits, plans and receipts, for the terminal."""

from __future__ import annotations

import os
import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from memcat.api import Found
from memcat.cli.output import count, print_gaps, print_problems, safe, say, short_path, table
from memcat.erasure.folding import Folded, condensed, fold
from memcat.erasure.receipt import Receipt
from memcat.model import NOTE_KINDS, Hit, Limit, Problem, Skipped

_MOST_SHOWN, _WIDTH = 25, 240
_VERBS = {"edit": "cut", "delete": "delete whole", "rename": "rename", "scrub": "scrub"}


def print_found(found: Found, *, as_plan: bool = False, everything: bool = False) -> None:
    say(f"Searched {count(len(found.stores), 'store')} of {found.home}.", "dim")
    wanted = [hit for hit in found.hits if hit.status != "possible"]
    possible = [hit for hit in found.hits if hit.status == "possible"]
    _print_passages(found, wanted, as_plan, everything)
    for title, hits in (
        ("Possible hits, erased only with --include-possible:", possible),
        ("Kept:", found.kept),
    ):
        if hits:
            say()
            say(title, "bold yellow")
            _print_passages(found, hits, False, everything)
    say()
    passages = len(_things_known(wanted))
    summary = f"{count(len(wanted), 'hit')} in {count(len({h.store for h in wanted}), 'store')}"
    summary += f", {count(passages, 'distinct passage')}" * bool(passages)
    summary = summary if wanted else "No certain hit" if possible else "Nothing found"
    say(summary + f"; {len(possible):,} possible" * bool(possible) + ".", "bold")
    if beside := sum(hit.other_address for hit in wanted):
        warning = f"In {count(beside, 'hit')} the name stands beside an address that was not given."
        say(f"{warning} If that is a namesake's, add it with --not.", "yellow")
    if found.suggestions:
        options = (f"{each.option} {shlex.quote(each.value)}" for each in found.suggestions)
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


def print_receipt(receipt: Receipt, home: object, path: Path) -> None:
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
    print_problems([Problem(**problem) for problem in receipt["problems"]])
    say()
    say(verdict(receipt), "bold green" if receipt["status"] == "complete" else "bold red")
    say(f"Receipt: {path}")


def verdict(receipt: Receipt) -> str:
    totals = receipt["totals"]
    erased = f"{count(totals['erased'], 'hit')} erased"
    left = "".join(
        f" {totals[name]:,} {name} left as they were."
        for name in ("possible", "kept")
        if totals[name]
    )
    if receipt["status"] != "complete":
        return f"Incomplete: {erased}, {count(len(receipt['problems']), 'problem')}.{left}"
    if not totals["erased"]:
        return f"Complete: there was nothing to erase.{left}"
    return f"Complete: {erased}, and a new search finds none.{left}"


def _print_passages(found: Found, hits: Sequence[Hit], as_plan: bool, everything: bool) -> None:
    """A plan shows what happens in each store. Otherwise each thing stands under one."""
    if as_plan or everything:
        known = fold((hit for hit in hits if hit.action != "scrub"), exactly=everything)
    else:
        known = _things_known(hits)
    for store in found.stores:
        own = [hit for hit in hits if hit.store == store.id]
        if not own:
            continue
        say()
        place = short_path(store.location, found.home)
        say(f"{store.id} {place} ({count(len(own), 'hit')})", "bold")
        passages = sorted((p for p in known if _first(p).store == store.id), key=_importance)
        for passage in passages if everything else passages[:_MOST_SHOWN]:
            say(safe(passage.text, None if everything else _WIDTH), indent=2)
            say(_details(passage, store.location, found.home, as_plan), "dim", 6)
        if not everything and len(passages) > _MOST_SHOWN:
            say(f"and {len(passages) - _MOST_SHOWN:,} more; --all shows them.", "yellow", 2)
        residue = sum(hit.action == "scrub" for hit in own)
        shown = sum(hit.store == store.id for passage in passages for hit in passage.hits)
        if rest := len(own) - residue - shown:
            say(f"{count(rest, 'hit')} in file names, or shown under another store", "dim", 2)
        if residue:
            say(f"{count(residue, 'leftover')} in databases' free pages, logs or indexes", "dim", 2)


def _things_known(hits: Sequence[Hit]) -> list[Folded]:
    """Without the hits that only mention a file which is called after the person."""
    names = {os.path.basename(h.path) for h in hits if h.action == "rename" or h.rule == "title"}

    def is_path(hit: Hit) -> bool:
        is_entry = hit.rule in ("title", "derived") or "](" in hit.text
        return not is_entry and any(name in hit.text for name in names)

    said = (hit for hit in hits if hit.action != "scrub" and hit.rule != "leftover")
    return condensed(fold(hit for hit in said if not is_path(hit)))


def _first(passage: Folded) -> Hit:
    notes = (hit for hit in passage.hits if hit.kind in NOTE_KINDS)
    return min(notes, key=lambda hit: "line" not in hit.where, default=passage.hits[0])


def _fate(hit: Hit) -> str:
    if hit.status != "erase":
        return hit.status
    if hit.action == "delete" and hit.rule not in ("title", "owner", "leftover"):
        return "delete the git history" if hit.path.endswith(".git") else "delete its whole record"
    return _VERBS[hit.action]


def _importance(passage: Folded) -> tuple[bool, bool, bool]:
    """What a reader must check comes first: shared sentences and records that go whole."""
    hits = passage.hits
    is_note = any(hit.kind in ("memory", "instructions", "skill") for hit in hits)
    return not is_note, not any(hit.shared for hit in hits), all(h.action == "edit" for h in hits)


def _details(passage: Folded, location: str, home: str, as_plan: bool) -> str:
    hits, first = passage.hits, _first(passage)
    place = first.path.removeprefix(location).lstrip("/\\") if first.path != location else ""
    place = short_path(first.path, home) if not first.path.startswith(location + "/") else place
    if "table" in first.where:
        place += f" ({first.where['table']})"
    elif "record" in first.where:
        place += f" ({first.where['record']})"
    elif "line" in first.where:
        place += f":{first.where['line']}"
    notes = [place + f", and {len(hits) - 1:,} more like it" * (len(hits) > 1)]
    if as_plan:
        notes.append(", ".join(sorted(set(map(_fate, hits)))))
    if any(hit.shared and hit.action == "edit" for hit in hits):
        notes.append("names someone else too, so only the identifier goes")
    if first.status in ("possible", "kept"):
        notes.append(first.reason or first.rule)
    return " · ".join(notes)
