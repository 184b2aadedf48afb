"""What the server's log says of a hold. Whom it is on, and why it was placed, stay sealed."""

from __future__ import annotations

from memcat.catalog.holds import Hold
from memcat.server import link
from memcat.workspace import Workspace


def logged_facts(hold: Hold) -> dict[str, str]:
    facts = {"hold": hold.id, "kind": hold.kind}
    if hold.machine:
        facts["machine"] = hold.machine
    return facts


def log_command(workspace: Workspace, action: str, hold: Hold, reason: str = "") -> None:
    """For `memcat hold` on the server's machine. Elsewhere it does nothing."""
    if backend := link.known_backend(workspace):
        why = {"reason": reason} if reason else {}
        backend.clear(link.operator(), action, detail=logged_facts(hold) | why)
