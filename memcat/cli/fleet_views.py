"""Shows the fleet's inventory, holds and log. A row maps each column's heading to its cell."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from memcat.cli.output import count, say, size

Item = dict[str, Any]


def machine_row(machine: Item) -> Item:
    erases = ""
    if limits := machine["limits"]:
        erases = f"up to {limits['max_erase']}" if limits["allow_erase"] else "no"
    return {
        "ID": machine["id"],
        **_titled(machine, "name", "kind", "status"),
        "Erases": erases,
        **_titled(machine, "stores", "findings", "seen"),
        "Problems": ", ".join(sorted({each["code"] for each in machine["last_problems"]})),
    }


def store_row(store: Item) -> Item:
    periods = store["policy"]["retention"].items()
    return {
        "ID": store["id"],
        "Machine": store["machine_name"],
        **_titled(store, "agent", "scope"),
        "Clients": ", ".join(store["clients"]),
        "Items": store["items"],
        "Size": size(store["bytes"]),
        "Problems": ", ".join(store.get("problems", ())),
        "Retention": ", ".join(f"{kind}: {period or 'no limit'}" for kind, period in periods),
        "Location": store["location"],
    }


def finding_row(finding: Item) -> Item:
    return {
        "ID": finding["id"],
        "Machine": finding["machine_name"],
        **_titled(finding, "severity", "check", "rule", "store"),
        "State": "accepted" if finding.get("accepted") else "open",
        "Since": _day(finding.get("since")),
    }


def print_folded_findings(groups: Sequence[Item]) -> None:
    for group in groups:
        since = f", since {_day(group['since'])}" if group.get("since") else ""
        times = count(group.get("findings", 1), "finding")
        say(f"{group['severity']}: {group['check']} ({group['rule']}), {times}{since}", "bold")
        say(f"On {group['machine_name']}, in {group['store'] or 'no store'}", indent=2)
        for name in ("meaning", "next_step"):
            say(group.get(name, ""), indent=2)


def hold_row(hold: Item) -> Item:
    what = hold["store"] or hold["client"] or ", ".join(hold.get("subjects", ()))
    return {
        "ID": hold["id"],
        "On": hold["kind"],
        "What": f"{what} on {hold['machine_name']}" if hold["machine_name"] else what,
        "Taken by": hold["taken"],
        "Left under it": hold["abandoned"],
        "Placed": _step(hold["created"], hold["placed_by"], hold.get("reason")),
        "Released": _step(*map(hold.get, ("released", "released_by", "release_reason"))),
    }


def uptake_row(laptop: Item) -> Item:
    return {
        "ID": laptop["id"],
        **_titled(laptop, "name", "status"),
        "Taken": _day(laptop["taken"]) or "not taken",
        "Left under it": _day(laptop["abandoned"]),
    }


def log_row(names: dict[str, str], entry: Item) -> Item:
    detail = dict(entry["detail"])
    user = detail.pop("who", {}).get("user", "")
    request = entry["ref"].startswith("request-") and entry["ref"]  # and not an HTTP call's id
    about = map(str, filter(None, (request, entry["store"], *detail.values())))
    return {
        "Time": entry["time"],
        "Who": names.get(user, user),
        **_titled(entry, "action", "outcome"),
        "About": ", ".join(names.get(each, each) for each in about),
    }


def _titled(item: Item, *names: str) -> Item:
    return {name.title(): item[name] for name in names}


def _day(moment: str | None) -> str:
    return (moment or "")[:10]


def _step(moment: str | None, officer: str | None, reason: str | None) -> str:
    by, why = f" by {officer}" if officer else "", f": {reason}" if reason else ""
    return _day(moment) + by + why
