"""The one receipt that outlives a request, and how to check it without the server."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from memcat.catalog.vault import is_signed_by
from memcat.fleet.envelope import laptop_id
from memcat.fleet.messages import REFUSALS
from memcat.model import WORST_FIRST
from memcat.receipts.fleet_model import (
    Conclusions,
    FleetReceipt,
    MachineLine,
    MachineProblem,
    MachineStore,
    Notes,
)
from memcat.receipts.model import ALWAYS

ONLY_POSSIBLE = "Only a possible match."  # the reason for which a passage stays until one decides

_LIMITS = {
    "one-client": "The owner limits the company to one client's stores.",
    "shared-stores": "Stores that also hold the owner's other work were not searched.",
    "skipped-stores": "Vendors' accounts or gaps in a laptop's own policy file were left out.",
    "project-file": "An agent read the person from a project's own file, which is not memory.",
    "git-history": "A project's git history keeps text that was erased from a tracked file.",
    "database-log": "Postgres keeps old rows in its write-ahead log, standbys and backups.",
    "fleet-requests": "Other requests keep their passages, encrypted, until they are closed.",
    "former-laptops": "Laptops that had left or were revoked before the request were not asked.",
    "picture": "Pictures and PDF files were not searched inside.",
}


def conclusions(machines: Sequence[MachineLine], kind: str, *, cancelled: bool) -> Conclusions:
    unfinished = [machine for machine in machines if not _is_finished(machine, kind)]
    receipts = [receipt for machine in machines for receipt in machine["receipts"]]
    return {
        "status": "incomplete" if unfinished or cancelled else "complete",
        "totals": {
            "machines": len(machines),
            "finished": len(machines) - len(unfinished),
            "erased": sum(receipt["erased"] for receipt in receipts),
            "kept": sum(kept["hits"] for machine in machines for kept in machine["kept"]),
        },
        "stores": [store for machine in machines for store in _stores(machine)],
    }


def notes(machines: Sequence[MachineLine], kind: str, *, has_former_laptops: bool) -> Notes:
    unfinished = [machine for machine in machines if not _is_finished(machine, kind)]
    codes = {code for each in machines for last in each["receipts"][-1:] for code in last["limits"]}
    codes |= {"former-laptops"} if has_former_laptops else set()
    codes -= {limit.code for limit in ALWAYS}
    left = (kept for machine in machines for kept in machine["kept"] if kind == "erasure")
    return {
        "undecided": sum(kept["hits"] for kept in left if kept["reason"] == ONLY_POSSIBLE),
        "skipped": [{"machine": each["id"], "reason": each["reason"]} for each in unfinished],
        "problems": [problem for machine in unfinished for problem in _problems(machine)],
        "limits": [{"code": limit.code, "reason": limit.reason} for limit in ALWAYS]
        + [
            {
                "code": code,
                "reason": _LIMITS.get(code, "`memcat find` on that machine explains this."),
            }
            for code in sorted(codes)
        ],
    }


def faults(receipt: FleetReceipt, public_key: str) -> list[str]:
    """Each reason not to trust a combined receipt, given the server's public key."""
    if not is_signed_by(receipt, public_key):
        return ["It was changed, or it was not signed with this key."]
    try:
        machines = receipt["machines"]
        found = [fault for each in machines for fault in _faults(receipt, each, public_key)]
        expected = conclusions(machines, receipt["scope"]["kind"], cancelled=receipt["cancelled"])
        wrong = [name for name, value in expected.items() if receipt.get(name) != value]
    except (KeyError, TypeError, ValueError):
        return ["It lacks fields that a combined receipt has."]
    return found + [f"Its {name} field is not what the machines signed." for name in wrong]


def _faults(combined: FleetReceipt, machine: MachineLine, server_key: str) -> Iterator[str]:
    name, key = machine["id"], machine["key"] or server_key
    if (machine["key"] or name.startswith("laptop-")) and laptop_id(key) != name:
        yield f"The key given for {name} is not its own."
    for receipt in machine["receipts"]:
        if not is_signed_by(receipt, key):
            yield f"A receipt of {name} was changed, or signed by someone else."
        elif (receipt["request"], receipt["machine"]) != (combined["id"], name):
            yield f"A receipt of {name} belongs to another request or machine."
    if len({receipt["order"] for receipt in machine["receipts"]}) < len(machine["receipts"]):
        yield f"A receipt of {name} is there twice."


def _is_finished(machine: MachineLine, kind: str) -> bool:
    if machine["state"] != "done" or not machine["receipts"]:
        return False
    last, kept = machine["receipts"][-1], sum(each["hits"] for each in machine["kept"])
    only_planned = kind == "erasure" and last["step"] == "plan" and last["found"] > kept
    return last["status"] == "complete" and not only_planned


def _stores(machine: MachineLine) -> Iterator[MachineStore]:
    """Each store that had a hit or a problem, as its latest receipt leaves it."""
    stores: dict[str, MachineStore] = {}
    for receipt in machine["receipts"]:
        if receipt["searched"]:
            for known in stores.values():
                known["outcome"] = "erased" if known["erased"] else "clean"
        for told in receipt["stores"]:
            first = MachineStore(
                id=told["id"], machine=machine["id"], found=0, erased=0, outcome="clean"
            )
            store = stores.setdefault(told["id"], first)
            store["found"] = max(store["found"], told["found"])
            store["erased"] += told["erased"]
            store["outcome"] = told["outcome"]
    if machine["outcome"] == "kept":
        for store in stores.values():
            store["outcome"] = "kept"
    order = ("found", *WORST_FIRST, "kept")
    yield from sorted(stores.values(), key=lambda each: (order.index(each["outcome"]), each["id"]))


def _problems(machine: MachineLine) -> Iterator[MachineProblem]:
    last = machine["receipts"][-1] if machine["receipts"] else None
    unfinished = MachineProblem(
        machine=machine["id"],
        code=machine["outcome"],
        store=None,
        path=None,
        reason="The request ended before the machine had finished.",
        next_step="Open a new request, or run memcat on that machine.",
        retryable=False,
    )
    if last and last["refusal"]:
        yield unfinished | {"code": last["refusal"], "reason": REFUSALS[last["refusal"]]}
    elif last and last["problems"]:
        for problem in last["problems"]:
            yield unfinished | problem | {"reason": "The machine could not finish this store."}
    else:
        yield unfinished
