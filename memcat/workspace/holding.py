"""Adds and releases holds, with their ledger entries."""

from __future__ import annotations

from contextlib import suppress

from memcat.catalog.chain import Entry
from memcat.catalog.holds import LOCAL, Hold
from memcat.model import Store, UsageError
from memcat.policy.holds import is_cleaned_up
from memcat.workspace.discovery import discover
from memcat.workspace.opening import Workspace
from memcat.workspace.search_scope import SearchScope


def add_hold(
    workspace: Workspace,
    reason: str,
    store: str | None,
    client: str | None,
    subjects: list[str],
    *,
    laptop: str | None = None,
    by: str = "",
) -> tuple[list[Hold], list[str]]:
    """The new holds, and a warning for each clean-up of an agent's own that will break them.

    With `laptop`, the store is one that this laptop of the fleet reported.
    """
    if not reason.strip():
        raise UsageError("A hold needs a reason.", 'Give one, such as --reason "Case 2026-114".')
    search_scope = SearchScope(local=True) if store is None else SearchScope(stores=(store,))
    if laptop:
        search_scope = SearchScope(store_ids=(), configured_only=True, local=True)
    with discover(workspace, search_scope) as inventory:
        for source in inventory.sources:
            with suppress(Exception):  # a store that is down can still be held
                list(source.measure())
    stores = inventory.stores
    if store is not None:
        is_entry = any(entry.name == store for entry in workspace.config.stores)
        # The server, which vends its credentials, knows a bucket by the entry's name.
        own = [each.name if each.agent == "s3" and each.name else each.id for each in stores]
        targets = [store] if is_entry or laptop else own
        holds = [Hold("store", reason, store=target, machine=laptop) for target in targets]
    elif client is not None:
        holds = [Hold("client", reason, client=workspace.config.require_client(client))]
        stores = [each for each in stores if client in each.clients]
    else:
        holds = [Hold("subject", reason, subjects=subjects)]
    for hold in holds:
        hold.placed_by = by
        _record(workspace, "hold-add", "intent", hold)
        workspace.holds.add(hold)
        _record(workspace, "hold-add", "complete", hold)
    expiring = (each for each in stores if is_cleaned_up(each))
    return holds, list(dict.fromkeys(map(_clean_up_warning, expiring)))


def has_own_store(workspace: Workspace, store_id: str) -> bool:
    with discover(workspace, SearchScope(local=True)) as inventory:
        return any(store.id == store_id for store in inventory.stores)


def release_hold(workspace: Workspace, hold_id: str, reason: str = "", by: str = "") -> Hold:
    why = {"reason": reason} if reason else {}
    for hold in workspace.holds.active():
        if hold.id == hold_id and hold.origin == LOCAL:
            _record(workspace, "hold-release", "intent", hold, **why)
    hold = workspace.holds.release(hold_id, by, reason)
    _record(workspace, "hold-release", "complete", hold)
    return hold


def _record(workspace: Workspace, action: str, outcome: str, hold: Hold, **detail: str) -> None:
    detail["kind"] = hold.kind
    workspace.ledger.append(Entry(action, outcome, hold.id, hold.store or "", detail=detail))


def _clean_up_warning(store: Store) -> str:
    days, setting = store.controls["expiry_days"], store.controls.get("expiry_setting")
    step = f"Raise {setting or 'its own expiry'}, or keep a copy."
    if "expiry_file" in store.controls:
        step = f"Raise {setting}, which `memcat hold stop-cleanup` does for you."
    return (
        f"{store.agent} deletes data by itself after {days:g} days, whatever hold there is. {step}"
    )
