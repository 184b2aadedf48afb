"""The session policy that limits credentials to one store."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence

from memcat.run.bucket import LEASE


def session_policy(
    bucket: str, folder: str, access: Collection[str], others: Sequence[str], partition: str
) -> str:
    """`folder` is empty or ends in a slash. `others` are the folders of stores inside it."""
    root = f"arn:{partition}:s3:::{bucket}"
    statements: list[dict[str, object]] = []

    def add(effect: str, actions: list[str], folders: Sequence[str]) -> None:
        if on_objects := [f"s3:{action}" for action in actions if action != "ListBucket"]:
            resources = [f"{root}/{each}*" for each in folders]
            statements.append({"Effect": effect, "Action": on_objects, "Resource": resources})
        if "ListBucket" in actions:
            within = {"StringLike": {"s3:prefix": [f"{each}*" for each in folders]}}
            listing = {"Effect": effect, "Action": ["s3:ListBucket"], "Resource": [root]}
            statements.append({**listing, **({"Condition": within} if any(folders) else {})})

    reading = ["GetObject", "ListBucket"]
    writing = ["PutObject", "DeleteObject", "AbortMultipartUpload"]
    add("Allow", reading * ("read" in access) + writing * ("write" in access), [folder])
    if "write" in access:  # old versions are a purge's business, but for those of the lease
        add("Allow", ["DeleteObjectVersion"], [folder + LEASE])
    if others:
        add("Deny", reading + writing, others)
    return json.dumps({"Version": "2012-10-17", "Statement": statements}, separators=(",", ":"))
