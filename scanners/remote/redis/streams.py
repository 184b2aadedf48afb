"""XDEL only marks an entry, whose text stays in memory and in every snapshot."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from .values import entries


def write_again(pipe: Any, key: bytes, without: Collection[bytes]) -> None:
    """Queue the commands that make the stream anew, with its ids, groups and pending entries."""
    if not pipe.exists(key):
        pipe.multi()
        return
    kept = {id_: fields for id_, fields in entries(pipe, key) if id_ not in without}
    last, expiry = pipe.xinfo_stream(key)["last-generated-id"], pipe.pttl(key)
    groups = [
        (group, pipe.xpending_range(key, group["name"], "-", "+", group["pending"] or 1))
        for group in pipe.xinfo_groups(key)
    ]
    pipe.multi()
    pipe.delete(key)
    for id_, fields in kept.items():
        pipe.xadd(key, fields, id_)
    if not kept:
        pipe.xadd(key, {"": ""}, last, maxlen=0, approximate=False)
    pipe.execute_command("XSETID", key, last)
    for group, pending in groups:
        pipe.xgroup_create(key, group["name"], group["last-delivered-id"])
        for each in pending:
            if each["message_id"] in kept:
                claim = (key, group["name"], each["consumer"], 0, [each["message_id"]])
                idle, tries = each["time_since_delivered"], each["times_delivered"]
                pipe.xclaim(*claim, idle=idle, retrycount=tries, force=True, justid=True)
    if expiry > 0:
        pipe.pexpire(key, expiry)
