"""Shows a fleet request to an officer."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from memcat.cli.output import await_a_decision, count, say, table

Item = dict[str, Any]

_MOST_MACHINES = 40
_NEXT = {
    "needs-review": "Read the passages, then: memcat request review {id} --revision {revision}",
    "needs-approval": "A second officer runs: memcat request approve {id} --revision {revision}",
    "paused": "One of the first machines failed. To go on anyway: memcat request resume {id}",
    "waits-for-access": "It waits until the same person's access request is closed.",
    "erasing": "Each machine erases when it next syncs.",
    "outstanding": "Each machine answers when it next syncs.",
    "needs-attention": "Machines try again as they sync. Or: memcat request close {id} --reason …",
    "complete": "All have answered. Next: memcat request close {id}",
    "closed": "Its identifiers and passages were destroyed. `memcat request receipt` has the rest.",
    "cancelled": "Its identifiers and passages were destroyed.",
}
_ACTIONS = {"delete": "its note or record goes whole", "scrub": "left-over bytes"}
_IN_CONFLICT = (
    "These copies go too. If one is the only copy of a passage that you chose to keep, the "
    "snapshot stays and its machine cannot finish."
)
_FLAGS = {
    "namesake": "beside another address: a namesake?",
    "shared": "names someone else too",
    "in_snapshot": "in a snapshot that can only go whole",
    "conflict": "another passage of that snapshot is to be erased",
}


def print_requests(requests: Sequence[Item]) -> None:
    if not requests:
        say("There are no requests. `memcat request create` opens one.")
        return
    rows = [
        (
            each["id"],
            each["kind"],
            each["law"].upper(),
            (each["subjects"] or [""])[0],
            _due(each),
            _status(each),
            f"{each['total'] - each['outstanding']} of {each['total']}",
            each["reference"],
        )
        for each in requests
    ]
    headers = ("ID", "Kind", "Law", "Subject", "Due", "Status", "Settled", "Reference")
    table(headers, rows, ["red" if each["overdue"] else "" for each in requests])


def print_summary(request: Item) -> None:
    say(f"{request['id']}: {request['law'].upper()} {request['kind']}, {request['status']}", "bold")
    if request["subjects"]:
        say(f"Subject: {', '.join(request['subjects'])}", indent=2)
    if request["namesakes"]:
        say(f"Not: {', '.join(request['namesakes'])}", indent=2)
    extended = f", extended: {request['extension']}" if request["extension"] else ""
    due = f"Received {request['received']}, due {_due(request)}{extended}"
    say(due, "red" if request["overdue"] else "", indent=2)
    if request["extension"] and request.get("first_due"):
        say(f"First due {request['first_due']}", indent=2)
    for event in request.get("history", ()):
        why = f": {event['reason']}" if event["reason"] else ""
        say(f"{event['time'][:10]} {event['text']}, by {event['by']}{why}", indent=2)
    states = ", ".join(f"{n:,} {state}" for state, n in request["progress"].items() if n)
    say(f"Machines and stores: {states}", indent=2)
    if request["waits_for"]:
        say(f"Nothing is erased while {', '.join(request['waits_for'])} is open.", "yellow", 2)
    _print_hints(request)


def _print_hints(request: Item) -> None:
    amend = f"memcat request amend {request['id']}"
    for duplicate in request.get("duplicates", ()):
        say(f"{duplicate} is open too, of the same kind and about the same person.", "yellow", 2)
    for source in ("followed", "suggested"):
        if texts := [e["text"] for e in request.get("identifiers", ()) if e["source"] == source]:
            say(f"Machines {source}: {', '.join(texts)}", indent=2)
    if request.get("identifiers"):
        say(f"To search the whole fleet for one: {amend} --subject TEXT", "dim", 2)
    if request.get("nothing_found"):
        say(
            f"No machine has found anything. Check the spelling; `{amend}` corrects it.",
            "yellow",
            2,
        )
    if undecided := request.get("undecided"):
        say(f"{count(undecided, 'passage')} may be a namesake's, and must be decided.", "yellow", 2)
    if conflicts := request.get("conflicts"):
        say(
            f"Kept, but in a snapshot that must go whole: {count(conflicts, 'passage')}.",
            "yellow",
            2,
        )
        say(_IN_CONFLICT, "dim", 2)


def print_next_step(request: Item) -> None:
    step = _NEXT[request["status"]]
    if (request["kind"], request["status"], request["exported"]) == ("access", "complete", None):
        step = "All have answered. Next: memcat request export {id} report.html"
    say(step.format(**request))


def print_machines(machines: Sequence[Item]) -> None:
    shown = machines[:_MOST_MACHINES]
    headers = ("ID", "Machine", "State", "Passages", "Erased", "Last seen", "Note")
    columns = ("id", "name", "state", "passages", "erased")
    rows = [(*map(each.get, columns), each["seen"] or "never", _note(each)) for each in shown]
    say()
    table(headers, rows)
    if len(machines) > len(shown):
        say(f"and {len(machines) - len(shown):,} more; --json lists all.")
    for machine in shown:
        for problem in machine["problems"][:5]:
            place = problem["path"] or problem["store"] or ""
            say(f"{machine['name']}: [{problem['code']}] {place} {problem['reason']}", "red")
    say()


def print_passages(passages: Sequence[Item], kind: str) -> None:
    verbs = {"include": "erase", "keep": "keep"}
    if kind == "access":
        verbs = {"include": "disclose", "keep": "withhold"}
    where = itemgetter("machine_name", "machine", "store")
    for (name, machine, store), of_store in groupby(sorted(passages, key=where), where):
        say(f"{name} ({machine}), {store}", "bold")
        for text, places in groupby(of_store, lambda passage: passage["text"]):
            say(text, indent=2)
            for passage in places:
                verb = verbs.get(passage["decision"], passage["decision"])
                line = f"{passage['id']} [{verb}] {_facts(passage, kind)}"
                say(line, "yellow" if passage["namesake"] else "dim", 4)
                if passage.get("sent") not in (None, text):
                    lead = "Sent as" if passage["decision"] == "include" else "If disclosed"
                    say(f"{lead}: {passage['sent'] or '(nothing)'}", indent=4)
        say()


def _facts(passage: Item, kind: str) -> str:
    facts = [
        passage["path"],
        passage["copies"] > 1 and f"{passage['copies']:,} copies",
        passage["certainty"] == "possible" and "possible",
        *(text for flag, text in _FLAGS.items() if passage.get(flag)),
        kind == "erasure" and not passage.get("in_snapshot") and _ACTIONS.get(passage["action"]),
        passage["obstacle"],
        passage["reason"] and f"reason: {passage['reason']}",
    ]
    return "; ".join(fact for fact in facts if fact)


def print_receipt(receipt: Item, file: Path | None) -> None:
    totals, is_complete = receipt["totals"], receipt["status"] == "complete"
    summary = f"{totals['finished']:,} of {totals['machines']:,} machines and stores finished"
    counts = f"{count(totals['erased'], 'hit')} erased, {totals['kept']:,} kept"
    undecided = receipt.get("undecided", 0)
    if undecided and is_complete:
        say(f"Receipt: {summary}; {counts}.", "yellow")
    else:
        say(
            f"Receipt: {receipt['status']}. {summary}; {counts}.", "green" if is_complete else "red"
        )
    if undecided:
        say(f"Of those kept, {await_a_decision(undecided)}. To decide, open a new request, or:")
        for machine in [each for each in receipt["machines"] if each["kept"]][:_MOST_MACHINES]:
            if local := machine["receipts"] and machine["receipts"][-1]["local_receipt"]:
                say(f"On {machine['name']}: memcat review {local}", indent=2)
    unfinished = [machine for machine in receipt["machines"] if machine["reason"]]
    for machine in unfinished[:_MOST_MACHINES]:
        say(f"{machine['name']} [{machine['outcome']}]: {machine['reason']}", indent=2)
    save = f"To save it: memcat request receipt {receipt['id']} --receipt receipt.json"
    say(f"Written to {file}." if file else save)


def _status(request: Item) -> str:
    if request["status"] == "closed" and request.get("outcome"):
        return f"closed {request['ended'][:10]}, {request['outcome']}"
    return str(request["status"])


def _due(request: Item) -> str:
    days = request["days_left"]
    remarks = []
    if days is not None:
        remarks.append(f"{count(abs(days), 'day')} {'overdue' if days < 0 else 'left'}")
    if request.get("extended_late"):
        remarks.append("extended too late")
    return f"{request['due']} ({', '.join(remarks)})" if remarks else str(request["due"])


def _note(machine: Item) -> str:
    gone = "" if machine["machine_status"] == "active" else f"({machine['machine_status']})"
    parts = (gone, machine["explanation"] or machine["outcome"], machine["reason"])
    return " ".join(part for part in parts if part)
