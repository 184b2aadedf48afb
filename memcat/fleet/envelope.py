"""Signed calls and replies. Each names its action, its two ends and a counter that only rises."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import Field

from memcat.catalog.vault import Vault, is_signed_by
from memcat.fleet.messages import Code, Message
from memcat.model import short_hash

Action = Literal["enroll", "sync", "report", "answer", "leave"]

ROUTES = "/v1/fleet"
_REPLY = "memcat-fleet-reply/1"


class Signature(Message):
    algorithm: Code
    key: Code
    value: Code


class Call(Message):
    format: Literal["memcat-fleet-call/1"]
    action: Action
    server: str = Field(max_length=128)  # its public key; a laptop that enrols may not know it
    counter: int = Field(gt=0, lt=2**62)
    body: dict[str, Any]
    signature: Signature


def laptop_id(public_key: str) -> str:
    """A laptop is its key, so nobody can take over another's id."""
    return f"laptop-{short_hash(public_key, length=20)}"


def sign_call(
    vault: Vault, action: Action, server_key: str, counter: int, body: dict[str, Any]
) -> dict[str, Any]:
    fields = {"action": action, "server": server_key, "counter": counter, "body": body}
    return vault.sign({"format": "memcat-fleet-call/1", **fields})


def sign_reply(vault: Vault, call: Call, body: dict[str, Any]) -> dict[str, Any]:
    return vault.sign({"format": _REPLY, "call": call.signature.value, "body": body})


def is_reply_to(call: dict[str, Any], reply: object, server_key: str) -> bool:
    return (
        isinstance(reply, dict)
        and is_signed_by(reply, server_key)
        and (reply.get("format"), reply.get("call")) == (_REPLY, call["signature"]["value"])
    )
