"""A bucket's own settings. What the key may not ask is "unknown"."""

from __future__ import annotations

from typing import Any

from memcat.plugin import AwsError

from .place import Place

UNKNOWN = "unknown"


def setting(place: Place, operation: str) -> dict[str, Any] | None:
    """Empty if it is not set, and None if the server does not tell."""
    try:
        return dict(place.call(operation))
    except AwsError as error:
        is_unset = error.aws_code.endswith(("NotFoundError", "NoSuchLifecycleConfiguration"))
        return {} if is_unset or error.aws_code == "NoSuchObjectLockConfiguration" else None


def replicas(place: Place) -> list[str] | None:
    reply = setting(place, "get_bucket_replication")
    rules = (reply or {}).get("ReplicationConfiguration", {}).get("Rules", ())
    targets = [rule["Destination"]["Bucket"] for rule in rules if rule["Status"] == "Enabled"]
    return None if reply is None else targets


def controls_of(place: Place) -> tuple[dict[str, Any], list[str]]:
    """The controls, and notes on those that work against erasure."""
    controls: dict[str, Any] = dict.fromkeys(("versioning", "encryption", "object_lock"), UNKNOWN)
    notes = []
    if (reply := setting(place, "get_bucket_versioning")) is not None:
        controls["versioning"] = reply.get("Status", "off").lower()
        if reply.get("MFADelete") == "Enabled":
            controls["mfa_delete"] = True
            notes.append("MFA Delete is on, so memcat cannot delete versions.")
    if (reply := setting(place, "get_bucket_encryption")) is not None:
        rules = reply.get("ServerSideEncryptionConfiguration", {}).get("Rules") or [{}]
        default = rules[0].get("ApplyServerSideEncryptionByDefault", {})
        controls["encryption"] = default.get("SSEAlgorithm", "off")
        controls["encryption_key"] = default.get("KMSMasterKeyID")
    if (reply := setting(place, "get_object_lock_configuration")) is not None:
        lock = reply.get("ObjectLockConfiguration", {})
        controls["object_lock"] = lock.get("ObjectLockEnabled", "off").lower()
        if default := lock.get("Rule", {}).get("DefaultRetention"):
            days = controls["lock_days"] = default.get("Days") or 365 * default.get("Years", 0)
            controls["object_lock"] = default["Mode"].lower()
            notes.append(f"Object Lock keeps each new version for {days} days, against any purge.")
    targets = replicas(place)
    controls["replicas"] = UNKNOWN if targets is None else targets
    if (reply := setting(place, "get_bucket_lifecycle_configuration")) is not None:
        covering = [rule for rule in reply.get("Rules", ()) if _covers(rule, place.folder)]
        current = _soonest(covering, "Expiration", "Days")
        old = _soonest(covering, "NoncurrentVersionExpiration", "NoncurrentDays")
        controls["expiry_days"] = current
        if controls["versioning"] in ("enabled", "suspended"):
            # With versions, expiry only hides an object until its old version expires too.
            controls["expiry_days"] = current and old and current + old
            controls["old_version_expiry_days"] = old
            if old is None:
                notes.append("Versioning keeps every deleted or replaced object for ever.")
    return controls, notes


def _covers(rule: dict[str, Any], folder: str) -> bool:
    conditions = rule.get("Filter", {})
    start = conditions.get("Prefix", rule.get("Prefix", ""))
    by_prefix = not any(value for name, value in conditions.items() if name != "Prefix")
    return bool(rule["Status"] == "Enabled" and by_prefix and folder.startswith(start))


def _soonest(rules: list[dict[str, Any]], action: str, field: str) -> int | None:
    return min(filter(None, (rule.get(action, {}).get(field) for rule in rules)), default=None)
