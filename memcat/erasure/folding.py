"""Reads a plan as people would: the things that are known, each once."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from memcat.erasure.plan import Plan
from memcat.erasure.selectors.person.selector import People
from memcat.model import Hit
from memcat.passages.markdown import body_start
from memcat.passages.sentences import after_prefix
from memcat.subject import Identifier
from memcat.subject.suggestions import identifiers_in

_MOST_READ = 5000  # distinct passages
_MOST_SUGGESTED = 20
_MOST_COMPARED = 1000


@dataclass
class Folded:
    """Copies of one passage."""

    store: str
    text: str
    certainty: str
    hits: list[Hit] = field(default_factory=list)


@dataclass(frozen=True)
class Suggestion:
    """A further identifier, seen beside the person's."""

    option: str  # "--subject" or "--id"
    value: str
    kind: str
    seen: int


def fold(hits: Iterable[Hit], *, exactly: bool = False) -> list[Folded]:
    """By store, ignoring bullets, blanks and digits, so a log's thousand lines are one."""
    groups: dict[tuple[str, str, str, bool], Folded] = {}
    shapes: dict[str, tuple[str, str]] = {}
    for hit in hits:
        if hit.text not in shapes:
            body = hit.text[body_start(hit.text) :].strip() or hit.text
            text = " ".join(body[after_prefix(body, 0, len(body)) :].split())
            shapes[hit.text] = text, text if exactly else shape_of(text)
        text, shape = shapes[hit.text]
        # A note or a vendor's record that goes whole must not hide among copies that are only cut.
        key = (hit.store, shape, hit.certainty, hit.action == "delete" and hit.kind != "cache")
        if key not in groups:
            groups[key] = Folded(hit.store, text, hit.certainty)
        groups[key].hits.append(hit)
    return list(groups.values())


def shape_of(text: str) -> str:
    return re.sub(r"\d+", "0", text.casefold()).strip(" .…")


def condensed(passages: list[Folded]) -> list[Folded]:
    """Each passage that another one contains is folded into that: a title, a preview, a quote."""
    if len(passages) > _MOST_COMPARED:
        return passages
    longest: dict[str, Folded] = {}
    for passage in sorted(passages, key=lambda passage: -len(passage.text)):
        shape = shape_of(passage.text)
        if whole := next((each for text, each in longest.items() if shape in text), None):
            whole.hits += passage.hits
        else:
            longest[shape] = replace(passage, hits=list(passage.hits))
    order = {passage.text: number for number, passage in enumerate(passages)}
    return sorted(longest.values(), key=lambda passage: order[passage.text])


def suggest(plan: Plan) -> list[Suggestion]:
    """Also marks the hits in which the name stands beside an address that was not given."""
    selector = plan.job.selector
    if not isinstance(selector, People):
        return []
    seen: Counter[tuple[str, str, str]] = Counter()
    found: dict[tuple[int, str], list[tuple[str, str]]] = {}
    for each in plan.targets:
        hit, key = each.hit, (each.person, each.hit.text)
        if hit.status == "kept" or hit.action == "scrub" or hit.rule in ("derived", "leftover"):
            continue
        if owner := hit.where.get("owner"):
            seen["--id", f"{each.source.store.name or hit.store}={owner}", "id"] += 1
        elif not hit.shared and (key in found or len(found) < _MOST_READ):
            if key not in found:
                found[key] = _new_identifiers(selector, *key)
            has_address = any(i.kind == "email" for i in selector.people[each.person].identifiers)
            hit.other_address = has_address and any(kind == "email" for _, kind in found[key])
            seen.update(("--subject", *identifier) for identifier in found[key])
    for person, accounts in enumerate(selector.identities.accounts):
        for account in accounts:
            text = "\n".join([account.id, *account.identifiers])
            new = _new_identifiers(selector, person, text, beside_name=False)
            seen.update(("--subject", *identifier) for identifier in new)
    return [Suggestion(*what, count) for what, count in seen.most_common(_MOST_SUGGESTED)]


def _is_end_of(given: list[Identifier], found: Identifier, line: str) -> bool:
    """An agent that keeps only the end of a text can cut it in the middle of an address."""
    is_first = line.lstrip(".… ").startswith(found.text)
    return is_first and any(known.text.endswith(found.text) for known in given)


def _new_identifiers(
    selector: People, person: int, text: str, *, beside_name: bool = True
) -> list[tuple[str, str]]:
    who, new = selector.people[person], []
    given = [*who.identifiers, *who.exclude, *(Identifier(owner, "id") for _, owner in who.ids)]
    for line in text.split("\n"):
        for _, _, found in identifiers_in(line) if re.search(r"[@\d]", line) else ():
            if any(known.same_as(found.text) for known in given) or _is_end_of(given, found, line):
                continue
            if not beside_name or selector.matcher.find(line):
                new.append((found.text, str(found.kind)))
    return list(dict.fromkeys(new))
