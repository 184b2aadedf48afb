"""Notes, conversations and passages with their ids, for the terminal."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Sequence

from memcat.cli.fitting import ending
from memcat.cli.output import console, count, safe, say, short_path
from memcat.cli.passage_views import place_of
from memcat.model import KINDS, NOTE_KINDS, Hit, Store
from memcat.passages.sentences import after_prefix
from memcat.workspace.showing import Listed, Reading

_MOST_HITS, _MOST_LISTED = 10, 40
_MARGIN = 14  # an id and two blanks
_SPEAKERS = {"user": "You", "assistant": "Agent"}


def print_hits(
    hits: Sequence[Hit],
    stores: Sequence[Store],
    words: Sequence[str],
    home: object,
    everything: bool,
) -> None:
    """Each passage once, notes first."""
    copies: dict[str, list[Hit]] = {}
    for hit in sorted(hits, key=_importance):
        text = hit.text[after_prefix(hit.text, 0, len(hit.text)) :] or hit.text
        copies.setdefault(" ".join(text.split()), []).append(hit)
    room, by_id = console().width - _MARGIN, {store.id: store for store in stores}
    for text, (first, *others) in list(copies.items())[: None if everything else _MOST_HITS]:
        _print_with_id(first.id, text if everything else _around(text, words, room))
        rest = f" · {first.kind}"
        if others:
            rest += f" · {count(len(others), 'copy', 'copies')}"
        place = _place(first, by_id[first.store], home)
        say((place if everything else ending(place, room - len(rest))) + rest, "dim", _MARGIN)
    if not copies:
        say(f"No passage in {count(len(stores), 'store')} has all of these words.", "bold")
        return
    say()
    summary = count(len(copies), "passage")
    if len(copies) > _MOST_HITS and not everything:
        summary = f"{_MOST_HITS} of {summary}; --all shows the rest"
    say(f"{summary}. `memcat read ID` opens one; `memcat forget ID` erases it.", "bold")


def print_listed(title: str, listed: Sequence[Listed], everything: bool) -> None:
    if not listed:
        return
    say()
    say(f"{title} ({len(listed):,})", "bold")
    for each in listed if everything else listed[:_MOST_LISTED]:
        label = (
            f"{ending(each.name.removeprefix('memory/'), 24)}: " if each.kind in NOTE_KINDS else ""
        )
        day = (each.modified or "")[:10]
        say(f"{each.id} {day} {label}{each.text or each.name}", indent=2, one_line=True)
    if len(listed) > _MOST_LISTED and not everything:
        say(f"and {len(listed) - _MOST_LISTED:,} more; --all lists them.", "yellow", 2)


def print_reading(reading: Reading, home: object, *, with_ids: bool) -> None:
    say(short_path(reading.path, home), "bold")
    facts = (reading.id, reading.kind, reading.store, (reading.modified or "")[:10])
    say(" · ".join(filter(None, facts)), "dim")
    for turn in reading.turns:
        say()
        if turn.role:
            say(f"{_SPEAKERS[turn.role]}:", "bold")
        if with_ids and turn.passages:
            for passage in turn.passages:
                _print_with_id(passage["id"], passage["text"])
            continue
        for line in turn.text.strip("\ufeff\r\n").expandtabs(4).split("\n"):
            indent = len(line) - len(line.lstrip(" ")) + (2 if turn.role else 0)
            is_asked_for = reading.passage and line.strip() and line.strip() in reading.passage
            say(line, "cyan" if is_asked_for else "", min(indent, 40) if line.strip() else 0)


def _print_with_id(passage_id: str, text: str) -> None:
    lines = textwrap.wrap(safe(text), max(console().width - _MARGIN, 20), break_on_hyphens=False)
    print(f"{passage_id}  " + ("\n" + " " * _MARGIN).join(lines))


def _place(hit: Hit, store: Store, home: object) -> str:
    """A project's store goes by its project, since an agent's name for the folder is unreadable."""
    if store.scope == "project" and len(store.projects) == 1:
        return f"{os.path.basename(store.projects[0])}: {place_of(hit, store.location, home)}"
    return place_of(hit, "", home)


def _importance(hit: Hit) -> tuple[bool, int, bool]:
    return hit.kind not in NOTE_KINDS, KINDS.index(hit.kind), "table" in hit.where


def _around(text: str, words: Sequence[str], room: int) -> str:
    """Up to two lines, in which the first of the words is seen."""
    first = min(max(text.lower().find(word), 0) for word in words)
    most = 2 * room - 12  # wrapping wastes a little
    if first > room and len(text) > most:
        text = "…" + text[first - room // 2 :]
    return safe(text, most)
