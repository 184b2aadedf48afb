"""Gathers what a search's targets show of each person's identifiers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress

from memcat.env import Env
from memcat.erasure.selectors.person.following import Trail, identifier_key
from memcat.erasure.target import Target
from memcat.model import UsageError
from memcat.passages.identifier_labels import is_role_address
from memcat.passages.leads import ROLE, Lead, Sighting
from memcat.records import Account
from memcat.subject import Identifier


def note_in_trails(
    trails: Sequence[Trail],
    targets: Iterable[Target],
    accounts: Sequence[Sequence[Account]],
    env: Env,
) -> None:
    """`accounts` are each person's own, at vendors."""
    for each in targets:
        trail, sighting = trails[each.person], each.sighting
        if each.contested:
            trail.contested.add(each.contested)
        elif sighting and each.hit.status == "kept":
            trail.contested.update(identifier_key(lead.identifier) for lead in sighting.leads)
        elif sighting and each.hit.certainty == "certain":
            place = sighting.place.replace(str(env.home), "~", 1)
            trail.see(sighting._replace(place=place))
    for trail, own in zip(trails, accounts, strict=True):
        for account in own:
            if leads := tuple(filter(None, map(_lead, account.identifiers))):
                given = frozenset(map(identifier_key, trail.person.identifiers))
                trail.see(Sighting("their account at a vendor", leads, given, has_name=False))
    if len(trails) > 1:
        # What two people of one batch both lead to is neither's alone.
        keys = [
            {identifier_key(Identifier(k.text, k.kind)) for k in trail.known()} for trail in trails
        ]
        holders = Counter(key for own in keys for key in own)
        for trail, own_keys in zip(trails, keys, strict=True):
            trail.contested.update(key for key in own_keys if holders[key] > 1)


def _lead(text: str) -> Lead | None:
    with suppress(UsageError):
        identifier = Identifier.parse(text)
        if identifier.kind == "email":
            return Lead(identifier, "email", "address", ROLE if is_role_address(text) else "")
        if identifier.kind == "phone":
            return Lead(identifier, "phone", "phone")
    return None
