"""The identifiers that stand beside a person's, whether or not they are theirs."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from memcat.erasure.target import Target
from memcat.model import Suggestion
from memcat.records import Account
from memcat.subject import Identifier, Matcher
from memcat.subject.person import Person
from memcat.subject.suggestions import identifiers_in

_MOST_READ = 5000  # distinct passages
_MOST_SUGGESTED = 20


def suggest(
    targets: Sequence[Target],
    people: Sequence[Person],
    matcher: Matcher,
    accounts: Sequence[Sequence[Account]],
) -> list[Suggestion]:
    """Also marks the hits in which the name stands beside an address that was not given."""
    seen: Counter[tuple[str, str, str]] = Counter()
    found: dict[tuple[int, str], list[tuple[str, str]]] = {}
    for each in targets:
        hit, key = each.hit, (each.person, each.hit.text)
        if (
            hit.status == "kept"
            or hit.action == "scrub"
            or hit.role in ("note-copy", "related-change")
        ):
            continue
        if owner := hit.where.get("owner"):
            seen["--id", f"{each.source.store.name or hit.store}={owner}", "id"] += 1
        elif not hit.shared and (key in found or len(found) < _MOST_READ):
            if key not in found:
                found[key] = _new_identifiers(people[each.person], hit.text, matcher)
            has_address = any(i.kind == "email" for i in people[each.person].identifiers)
            hit.other_address = has_address and any(kind == "email" for _, kind in found[key])
            seen.update(("--subject", *identifier) for identifier in found[key])
    for person, own in zip(people, accounts, strict=True):
        for account in own:
            text = "\n".join([account.id, *account.identifiers])
            new = _new_identifiers(person, text)
            seen.update(("--subject", *identifier) for identifier in new)
    return [Suggestion(*what, count) for what, count in seen.most_common(_MOST_SUGGESTED)]


def _is_end_of(given: list[Identifier], found: Identifier, line: str) -> bool:
    """An agent that keeps only the end of a text can cut it in the middle of an address."""
    is_first = line.lstrip(".… ").startswith(found.text)
    return is_first and any(known.text.endswith(found.text) for known in given)


def _new_identifiers(
    who: Person, text: str, matcher: Matcher | None = None
) -> list[tuple[str, str]]:
    """With a matcher, only those on a line that names the person."""
    new = []
    given = [*who.identifiers, *who.exclude, *(Identifier(owner, "id") for _, owner in who.ids)]
    for line in text.split("\n"):
        if not re.search(r"[@\d]", line):
            continue
        for _, _, found in identifiers_in(line):
            if any(known.same_as(found.text) for known in given) or _is_end_of(given, found, line):
                continue
            if matcher is None or matcher.find(line):
                new.append((found.text, str(found.kind)))
    return list(dict.fromkeys(new))
