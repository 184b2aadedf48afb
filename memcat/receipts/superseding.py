"""A receipt that supersedes another tells the whole request, not only its last run."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable
from contextlib import suppress

from memcat.model import WORST_FIRST
from memcat.receipts.files import receipt_path
from memcat.receipts.model import UNDECIDED, Counts, LimitLine, Receipt, StoreLine
from memcat.receipts.signature import signature_faults
from memcat.workspace import Workspace


def latest_of(workspace: Workspace, receipt_ids: Collection[str]) -> list[Receipt]:
    """The receipt that each of these has led to by now, oldest first. Only what this data
    folder signed is believed, and a run that was killed has left none."""
    if not receipt_ids:
        return []
    since = min(receipt_ids).partition("-")[0]  # an id starts with its time
    later: dict[str, Receipt] = {}
    for path in sorted(receipt_path(workspace, since).parent.glob("*.json")):
        if path.name < since:
            continue
        with suppress(OSError, ValueError, AttributeError):  # it is no receipt
            receipt = json.loads(path.read_bytes())
            if not signature_faults(receipt, workspace.vault):
                later[receipt["id"]] = receipt
    successors = {each["supersedes"]: each["id"] for each in later.values()}
    latest = set()
    for receipt_id in receipt_ids:
        while receipt_id in successors:
            receipt_id = successors[receipt_id]
        latest.add(receipt_id)
    return [receipt for receipt_id, receipt in later.items() if receipt_id in latest]


def add_earlier_run(draft: Receipt, earlier: Receipt) -> None:
    """Count what `earlier` erased, with all that it superseded in turn."""
    lines = {line["id"]: line for line in draft["stores"]}
    for old in earlier["stores"]:
        if old["erased"]:
            line = lines.setdefault(old["id"], _emptied(old))  # a store may have gone whole
            _add_erased(line, old["erased"])
            _add_erased(draft["totals"], old["erased"])
            if line["outcome"] == "clean":
                line["outcome"] = "erased"
    draft["stores"], draft["supersedes"] = list(lines.values()), earlier["id"]
    # No search could find these again, such as the git history of a file that is now clean.
    _add_limits(draft, (each for each in earlier["limits"] if each.get("store") in lines))


def add_reviewed_purge(draft: Receipt, purge: Receipt) -> None:
    """A review repeats no search for the person, so what the purge could not do still stands."""
    problems = [each for each in purge["problems"] if each["code"] != UNDECIDED]
    draft["problems"] = problems + [each for each in draft["problems"] if each not in problems]
    draft["status"] = "incomplete" if draft["problems"] else "complete"
    draft["scope"], draft["skipped"] = purge["scope"], purge["skipped"]
    draft["identifiers"] = purge.get("identifiers", [])
    _add_limits(draft, purge["limits"])
    lines = {line["id"]: line for line in draft["stores"]}
    for old in purge["stores"]:
        line = lines.setdefault(old["id"], _emptied(old))
        for counts in (line, draft["totals"]):
            counts["hits"] += old["remaining"]
            counts["remaining"] += old["remaining"]
        line["outcome"] = min(line["outcome"], old["outcome"], key=WORST_FIRST.index)
    draft["stores"] = list(lines.values())


def _emptied(line: StoreLine) -> StoreLine:
    nothing = Counts(hits=0, erased=0, erased_earlier=0, remaining=0, possible=0, shared=0, kept=0)
    return {**line, **nothing, "outcome": "clean"}


def _add_erased(counts: Counts, hits: int) -> None:
    counts["hits"] += hits
    counts["erased"] += hits
    counts["erased_earlier"] = counts.get("erased_earlier", 0) + hits


def _add_limits(draft: Receipt, limits: Iterable[LimitLine]) -> None:
    draft["limits"] += [each for each in limits if each not in draft["limits"]]
