"""Passages with their copies folded in, for the terminal."""

from __future__ import annotations

import os
from collections.abc import Sequence

from memcat.api import Found
from memcat.cli.output import count, safe, say, short_path
from memcat.erasure.folding import Folded, condensed, fold
from memcat.model import NOTE_KINDS, Hit

_MOST_SHOWN, _WIDTH = 25, 240
_VERBS = {"edit": "cut", "delete": "delete whole", "rename": "rename", "scrub": "scrub"}


def print_passages(found: Found, hits: Sequence[Hit], as_plan: bool, everything: bool) -> None:
    """A plan shows what happens in each store. Otherwise each thing stands under one."""
    if as_plan or everything:
        known = fold((hit for hit in hits if hit.action != "scrub"), exactly=everything)
    else:
        known = things_known(hits)
    for store in found.stores:
        own = [hit for hit in hits if hit.store == store.id]
        if not own:
            continue
        say()
        place = short_path(store.location, found.home)
        say(f"{store.id} {place} ({count(len(own), 'hit')})", "bold")
        passages = sorted((p for p in known if _first(p).store == store.id), key=importance)
        for passage in passages if everything else passages[:_MOST_SHOWN]:
            say(safe(passage.text, None if everything else _WIDTH), indent=2)
            say(_details(passage, store.location, found.home, as_plan), "dim", 6)
        if not everything and len(passages) > _MOST_SHOWN:
            say(f"and {len(passages) - _MOST_SHOWN:,} more; --all shows them.", "yellow", 2)
        residue = sum(hit.action == "scrub" for hit in own)
        shown = sum(hit.store == store.id for passage in passages for hit in passage.hits)
        if rest := len(own) - residue - shown:
            what = "the same text as under another store, or a file's name"
            say(f"{count(rest, 'hit')} not shown: {what}", "dim", 2)
        if residue:
            say(f"{count(residue, 'leftover')} in databases' free pages, logs or indexes", "dim", 2)


def things_known(hits: Sequence[Hit]) -> list[Folded]:
    """Without the hits that only mention a file which is called after the person."""
    names = {os.path.basename(h.path) for h in hits if h.action == "rename" or h.role == "own-note"}

    def is_path(hit: Hit) -> bool:
        is_entry = hit.role in ("own-note", "note-copy") or "](" in hit.text
        return not is_entry and any(name in hit.text for name in names)

    said = (hit for hit in hits if hit.action != "scrub" and hit.role != "related-change")
    return condensed(fold(hit for hit in said if not is_path(hit)))


def place_of(hit: Hit, location: str, home: object) -> str:
    """Its path from `location`, if it lies there, with its line, table or record."""
    if location and hit.path.startswith((f"{location}/", location + os.sep)):
        place = hit.path.removeprefix(location).replace(os.sep, "/").lstrip("/")
    else:
        place = short_path(hit.path, home)
    if "table" in hit.where:
        place += f" ({hit.where['table']})"
    elif "record" in hit.where:
        place += f" ({hit.where['record']})"
    elif "line" in hit.where:
        place += f":{hit.where['line']}"
    return place


def namesake_warning(wanted: Sequence[Hit]) -> str:
    if beside := sum(hit.other_address for hit in wanted):
        warning = f"In {count(beside, 'hit')} the name stands beside an address that was not given."
        return f"{warning} If that is a namesake's, add it with --not."
    return ""


def _first(passage: Folded) -> Hit:
    notes = (hit for hit in passage.hits if hit.kind in NOTE_KINDS)
    return min(notes, key=lambda hit: "line" not in hit.where, default=passage.hits[0])


def _fate(hit: Hit) -> str:
    if hit.status != "erase":
        return hit.status
    if hit.action == "delete" and hit.role not in ("own-note", "own-record", "related-change"):
        return "delete the git history" if hit.path.endswith(".git") else "delete its whole record"
    return _VERBS[hit.action]


def importance(passage: Folded) -> tuple[bool, bool, bool]:
    """What a reader must check comes first: shared sentences and records that go whole."""
    hits = passage.hits
    is_note = any(hit.kind in NOTE_KINDS for hit in hits)
    return not is_note, not any(hit.shared for hit in hits), all(h.action == "edit" for h in hits)


def _details(passage: Folded, location: str, home: str, as_plan: bool) -> str:
    hits, first = passage.hits, _first(passage)
    place = place_of(first, location, home)
    notes = [f"{place}, and {len(hits) - 1:,} more like it" if len(hits) > 1 else place]
    if as_plan:
        notes.append(", ".join(sorted(set(map(_fate, hits)))))
    if any(hit.shared and hit.action == "edit" for hit in hits):
        notes.append("names someone else too, so only the identifier goes")
    if first.status in ("possible", "kept"):
        notes.append(first.reason or first.rule)
    return " · ".join(notes)
