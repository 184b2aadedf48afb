"""What the laptop sent, for its owner to read. It also keeps an answer until it is delivered."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from typing import Any

from memcat.catalog.private import write_private
from memcat.erasure.review.earlier_rules import RULES
from memcat.fleet.enrolment import fleet_folder
from memcat.fleet.messages import Passage
from memcat.model import UsageError, timestamp
from memcat.workspace import Workspace

Sent = dict[str, Any]  # `time`, `action`, `delivered`, `body` and `rules`


class SentLog:
    """The latest report, and the answers. It is encrypted, since plans quote passages."""

    def __init__(self, workspace: Workspace) -> None:
        self._path, self._vault = fleet_folder(workspace) / "sent", workspace.vault
        self.messages: list[Sent] = []
        with suppress(FileNotFoundError, UsageError):  # a damaged log must not stop a sync
            self.messages = self._vault.decrypt(self._path.read_bytes().decode("ascii", "ignore"))

    def add(self, action: str, body: dict[str, Any]) -> Sent:
        message = {"time": timestamp(), "action": action, "delivered": False, "body": body}
        message["rules"] = RULES
        self.messages = [old for old in self.messages if not _supersedes(message, old)]
        self.messages.append(message)
        self._save()
        return message

    def delivered(self, message: Sent) -> None:
        message["delivered"] = True
        self._save()

    def undelivered(self, order: str) -> Sent | None:
        """What was done for this order while the server was out of reach."""
        answers = (each for each in self.messages if _receipt(each).get("order") == order)
        return next((each for each in answers if _receipt(each)["erased"]), None)

    def passages_by_earlier_rules(self, request: str) -> list[Passage]:
        return [
            Passage.model_validate(passage)
            for each in self.messages
            if each.get("rules") != RULES and _receipt(each).get("request") == request
            for passage in each["body"]["passages"]
        ]

    def erased_for(self, request: str) -> int:
        """How many passages."""
        receipts = map(_receipt, self.messages)
        return sum(each["erased_passages"] for each in receipts if each.get("request") == request)

    def forget_passages(self, *, except_of: Collection[str] = ()) -> None:
        """Leave only the signed receipts of answers, other than those to these requests."""
        for message in self.messages:
            receipt, body = _receipt(message), message["body"]
            has_details = receipt and (body["passages"] or body["problems"])
            if has_details and receipt["request"] not in except_of:
                message["body"] |= {"passages": [], "stores": [], "problems": []}
                message["body"].pop("context", None)
                self._save()

    def forget_passages_of(self, request: str) -> None:
        others = {_receipt(each).get("request", "") for each in self.messages} - {request}
        self.forget_passages(except_of=others)

    def _save(self) -> None:
        write_private(self._path, self._vault.encrypt(self.messages).encode())


def _receipt(message: Sent) -> dict[str, Any]:
    return dict(message["body"].get("receipt", {}))


def _supersedes(new: Sent, old: Sent) -> bool:
    """A report replaces the last one, and an answer an earlier try that came to nothing."""
    if old["action"] != "answer":
        return bool(old["action"] == new["action"])
    mine, theirs = _receipt(new), _receipt(old)
    same_step = all(mine.get(name) == theirs[name] for name in ("request", "step"))
    if mine.get("order") == theirs["order"]:
        return True
    return same_step and not (
        theirs["erased"] or (old["delivered"] and old["body"].get("passages"))
    )
