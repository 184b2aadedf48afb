"""What a purge had changed when Ctrl-C stopped it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from memcat.cli.output import count, print_json, say, short_path
from memcat.erasure.interruption import Interrupted
from memcat.model import Hit, Problem

_MOST_LISTED = 20


def print_interruption(stop: Interrupted, home: object, *, as_json: bool) -> None:
    reason = "Interrupted before anything was erased."
    if stop.erased or stop.unsure:
        reason = f"Interrupted after erasing {count(len(stop.erased), 'hit')}."
    step = "No receipt was signed. Run the same command again to finish."
    say(reason, "bold red", err=True)
    _print_places("Erased from:", stop.erased, home)
    _print_places("These were being changed, and may be old or new:", stop.unsure, home)
    say(step, "bold", err=True)
    if as_json:
        problem = Problem("interrupted", None, None, reason, step, retryable=True)
        places = {"erased": _places(stop.erased), "unsure": _places(stop.unsure)}
        print_json({"error": reason, "problems": [problem], **places})


def _places(hits: Sequence[Hit]) -> list[dict[str, object]]:
    counts = Counter((hit.store, hit.path) for hit in hits)
    return [{"store": store, "path": path, "hits": hits} for (store, path), hits in counts.items()]


def _print_places(title: str, hits: Sequence[Hit], home: object) -> None:
    paths = Counter(hit.path for hit in hits)
    if paths:
        say(title, err=True)
    for path, number in paths.most_common(_MOST_LISTED):
        say(f"{short_path(path, home)} ({count(number, 'hit')})", indent=2, err=True)
    if len(paths) > _MOST_LISTED:
        say(f"and {len(paths) - _MOST_LISTED:,} more", indent=2, err=True)
