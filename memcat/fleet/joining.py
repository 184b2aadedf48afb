"""Joins a company's fleet, and leaves it."""

from __future__ import annotations

import os
import platform
from contextlib import suppress

from memcat.catalog.chain import Entry
from memcat.client.transport import Transport, server_address
from memcat.fleet import company, orders
from memcat.fleet.enrolment import (
    Enrolment,
    alone,
    current_enrolment,
    load_enrolment,
    save_enrolment,
)
from memcat.fleet.envelope import laptop_id
from memcat.fleet.link import Link
from memcat.fleet.messages import Limits
from memcat.fleet.scope import without_company
from memcat.fleet.sent import SentLog
from memcat.fleet.settings import EnrolSettings, system_settings
from memcat.model import UsageError, timestamp
from memcat.records import SourceError
from memcat.workspace import Workspace


def enrol(workspace: Workspace, settings: EnrolSettings, *, rejoin: bool = True) -> Enrolment:
    """Join, or change what was given of an enrolment, which needs neither token nor server."""
    before = load_enrolment(workspace)
    if before and before.left and not rejoin:
        raise UsageError("Its owner has left the fleet.", "They can run `memcat enroll` again.")
    is_new = not before or before.left
    if is_new:
        settings = _with_defaults(workspace, settings, before)
    enrolment = _merged(workspace, None if is_new else before, settings)
    if client := enrolment.limits.client:
        without_company(workspace).config.require_client(client)
    if is_new and not settings.token:
        step = "Give --token. An admin makes one with `memcat token create --role enroll`."
        raise UsageError("Enrolling needs a token.", step)
    with alone(workspace):
        if settings.token:
            transport = Transport(enrolment.url, settings.token, enrolment.ca_file)
            with Link(transport, workspace.vault, enrolment.server_key) as link:
                link.call("enroll", enrolment.about().plain())
            enrolment.server_key = link.server_key
        save_enrolment(workspace, enrolment)
        workspace.ledger.append(Entry("enroll", "complete", ref=enrolment.laptop))
    return enrolment


def leave(workspace: Workspace) -> tuple[bool, int]:
    """Whether the server could be told, and how many of its holds were dropped."""
    current_enrolment(workspace)
    with alone(workspace):
        enrolment, told = current_enrolment(workspace), False
        with suppress(SourceError, UsageError), connect(workspace, enrolment) as link:
            link.call("leave", {})
            told = True
        holds = company.drop(workspace)
        SentLog(workspace).forget_passages()
        orders.forget_unfinished(workspace, except_of=())
        save_enrolment(workspace, enrolment.model_copy(update={"left": timestamp()}))
        workspace.ledger.append(Entry("leave", "complete", ref=enrolment.laptop))
    return told, holds


def connect(workspace: Workspace, enrolment: Enrolment) -> Link:
    transport = Transport(enrolment.url, ca_file=enrolment.ca_file)
    return Link(transport, workspace.vault, enrolment.server_key)


def _with_defaults(
    workspace: Workspace, settings: EnrolSettings, left: Enrolment | None
) -> EnrolSettings:
    """The system-wide config's token goes to its own server only."""
    system = system_settings(workspace.env)
    urls = (system.url, settings.url) if system else ()
    if system and len({server_address(url) for url in urls if url}) == 1:
        settings = settings.over(system)
    if left:  # coming back must not show more than before
        settings = settings.over(EnrolSettings(client=left.limits.client, owner=left.owner))
    return settings


def _merged(workspace: Workspace, before: Enrolment | None, settings: EnrolSettings) -> Enrolment:
    if not (settings.url or before):
        raise UsageError("The server's address is missing.", "Run: memcat enroll URL --token TOKEN")
    url = server_address(settings.url or (before.url if before else ""))
    if before and (url != before.url or settings.server_key not in (None, before.server_key)):
        raise UsageError(
            f"This laptop is enrolled with {before.url}.", "Run `memcat fleet leave` first."
        )
    enrolment = before or Enrolment(
        url=url,
        server_key=settings.server_key or "",
        laptop=laptop_id(workspace.vault.public_key),
        name=_default_name(workspace),
        limits=Limits(),
        enrolled=timestamp(),
    )
    given = settings.model_dump(exclude_none=True)
    limits = enrolment.limits.plain() | {k: v for k, v in given.items() if k in Limits.model_fields}
    enrolment.limits = Limits.model_validate(limits | {"client": limits["client"] or None})
    enrolment.name = (settings.name or "").strip() or enrolment.name
    enrolment.owner = settings.owner or enrolment.owner
    if settings.ca_file:
        enrolment.ca_file = os.path.abspath(settings.ca_file)
    return enrolment


def _default_name(workspace: Workspace) -> str:
    return f"{platform.node().partition('.')[0]}/{workspace.env.home.name}"
