"""The console's words for the service's codes."""

from __future__ import annotations

import re
from typing import NamedTuple

from memcat.policy.decide import REASONS


class Label(NamedTuple):
    text: str
    tone: str  # a class in console.css


STATUSES = {
    "outstanding": Label("Waiting for machines", "quiet"),
    "needs-review": Label("Needs review", "warn"),
    "needs-approval": Label("Needs approval", "warn"),
    "waits-for-access": Label("Waits for access request", "quiet"),
    "erasing": Label("Erasing", "busy"),
    "paused": Label("Paused", "bad"),
    "needs-attention": Label("Needs attention", "bad"),
    "complete": Label("Ready to close", "good"),
    "closed": Label("Closed", "quiet"),
    "cancelled": Label("Cancelled", "quiet"),
}
# In the order of the progress bar.
STATES = {
    "done": Label("Done", "good"),
    "closed": Label("Closed unfinished", "dark"),
    "erasing": Label("Erasing", "busy"),
    "approved": Label("Approved", "busy"),
    "reviewed": Label("Needs approval", "warn"),
    "planned": Label("Needs review", "warn"),
    "incomplete": Label("Incomplete", "bad"),
    "refused": Label("Refused", "bad"),
    "waiting": Label("No answer yet", "quiet"),
}
MACHINE_STATUSES = {
    "active": Label("Active", "good"),
    "silent": Label("Silent for a week", "warn"),
    "problems": Label("With problems", "bad"),
    "left": Label("Left", "quiet"),
    "revoked": Label("Revoked", "bad"),
    "removed": Label("Removed", "quiet"),
}
SEVERITIES = {
    "high": Label("High", "bad"),
    "medium": Label("Medium", "warn"),
    "low": Label("Low", "quiet"),
    "accepted": Label("Accepted by its owner", "busy"),
}
OUTCOMES = {
    "clean": "Nothing about the person.",
    "erased": "Erased, and signed for.",
    "kept": "All that it found was kept.",
    "no-answer": "It never answered.",
    "not-approved": "Its plan was never approved.",
    "no-receipt": "It never confirmed the erasure.",
}
CHECKS = {
    "poisoning": "Planted instructions",
    "skill": "Unsafe skill",
    "secret": "Key or password",
    "cross-client": "Another client's material",
    "exposure": "Exposed store",
}
FINDING_RULES = {"hold-expires": "Held data will expire"}  # where the check's name would mislead
PROBLEMS = {
    "unreadable": "Could not be read",
    "malformed": "Partly damaged",
    "damaged": "Partly damaged",
    "misconfigured": "Set up wrongly",
    "missing": "Not there",
    "missing-key": "Its key is missing",
    "refused": "Access was refused",
    "timeout": "Took too long",
    "unsupported": "Unknown format",
    "unavailable": "Did not answer",
    "unreachable": "Could not be reached",
}
SCOPES = {
    "project": "One project",
    "user": "All of a user's work",
    "pooled": "Pooled",
    "team": "Team",
}
DECISIONS = {
    "erasure": {"include": "Erase", "keep": "Keep"},
    "access": {"include": "Disclose", "keep": "Withhold"},
}
EFFECTS = {"delete": "The whole note or record goes", "scrub": "Left-over bytes"}
LEDGER_OUTCOMES = {"permit": Label("Permitted", "good"), "refuse": Label("Refused", "bad")}
HOLD_KINDS = {"store": "on a store", "client": "on a client", "subject": "on a person"}
ACTIONS = {
    "view": "Viewed a page",
    "log-view": "Viewed the log",
    "sign-in": "Signed in",
    "connect": "Connected",
    "enroll": "Enrolled a laptop",
    "sync": "Checked in",
    "report": "Reported its stores",
    "answer": "Answered an order",
    "leave": "Left the fleet",
    "laptop-revoke": "Revoked a laptop",
    "token-create": "Made a token",
    "token-revoke": "Revoked a token",
    "hold-add": "Placed a hold",
    "hold-release": "Released a hold",
    "hold-taken": "Took a hold",
    "hold-abandoned": "Left under a hold",
    "request-create": "Opened a request",
    "request-read": "Read a request",
    "request-review": "Reviewed",
    "request-approve": "Approved",
    "request-extend": "Extended",
    "request-amend": "Amended",
    "request-withdraw": "Withdrew an approval",
    "request-reopen": "Asked a machine again",
    "request-cancel": "Cancelled",
    "request-close": "Closed, or stopped waiting",
    "request-plan": "Searched",
    "request-erase": "Erased",
    "request-end": "Ended a request",
}
RULES = REASONS
NOTICES = {
    "signed-out": "You have signed out.",
    "timed-out": "You were no longer signed in, so nothing was done. Sign in and try again.",
    "create": "The request is open. Each machine answers when it next syncs.",
    "mark": "Your decisions were saved.",
    "review": "Your review was recorded. A second officer must approve it.",
    "approve": "Your approval was recorded.",
    "withdraw": "The approval was taken back from every machine that had not begun to erase.",
    "amend": "The request was amended. If its identifiers changed, each machine plans again.",
    "reopen": "The machine is asked again, and sends a fresh plan when it next syncs.",
    "redact": "The passage was changed, with all its copies.",
    "extend": "The due date was extended. Tell the person, with the reason.",
    "resume": "The other machines will now erase.",
    "give-up": "The request no longer waits for that machine.",
    "close": "The request was closed, and its identifiers and passages were destroyed.",
    "cancel": "The request was cancelled, and its identifiers and passages were destroyed.",
    "revoke": "The laptop was revoked.",
    "hold-add": "The hold is in force. Each laptop takes it at its next sync.",
    "hold-release": "The hold was released.",
}

_OPTIONS = {"under --not": "a namesake's", "Give --not": "For a namesake, give", "--id '": "'"}


def plain_words(message: str) -> str:
    """A message of the service's, without its advice for the command line."""
    for option, words in _OPTIONS.items():
        message = message.replace(option, words)
    first, *advice = re.split(r"(?<=\.) ", message)
    return " ".join([first, *(each for each in advice if not re.search("`| --", each))])
