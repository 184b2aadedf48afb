"""Who the person is beyond the identifiers that were given.

All that a search has seen is kept, and judged again as a whole. So the order of the stores does
not matter, and neither does it that a purge destroys the evidence.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, field
from itertools import compress
from typing import Any, Literal

from memcat.model import Known
from memcat.passages.leads import Sighting
from memcat.subject import Identifier
from memcat.subject.person import Person

ROUNDS = 3
_CONTESTED = "it is somebody else's too"
_OWNERS = "it is this machine's owner's"
_NAMESAKE = "only the name leads to it, and that may be a namesake's"
_OF_ONE_STORE = "--id says that it is theirs in one store only"
_TOO_MANY = "there are too many to follow"
_MOST_FOLLOWED, _MOST_DOUBTFUL = 100, 30


def identifier_key(identifier: Identifier) -> str:
    """The same for all the usual ways to write it."""
    if identifier.kind == "phone":
        return re.sub(r"\D", "", identifier.text)[-8:]
    text = identifier.text.casefold()
    return text if identifier.kind == "email" else re.sub(r"[\W_]", "", text)


@dataclass
class Trail:
    """What is known of one person."""

    person: Person
    sightings: dict[tuple[Any, ...], Sighting] = field(default_factory=dict)
    contested: set[str] = field(default_factory=set)  # keys
    owners: set[str] = field(default_factory=set)  # the keys of the machine's owner
    earlier: list[Known] = field(default_factory=list)  # from a run that was cut short

    def see(self, sighting: Sighting) -> None:
        self.sightings.setdefault(sighting[1:], sighting)

    def known(self, *, trust_name: bool = True) -> list[Known]:
        """Without `trust_name`, nothing is followed that only their name leads to."""
        given = [Known(each.text, each.kind, "given") for each in self.person.identifiers]
        learnt = {_key(each): each for each in self.earlier}
        anchors = {*map(_key, given), *(k for k, e in learnt.items() if e.source == "followed")}
        anchors -= self.contested - set(map(_key, given))
        waiting = sorted(self.sightings.values(), key=_most_telling_first)
        doubted = set(self._namesakes(waiting, anchors) if trust_name else waiting)
        for _ in range(ROUNDS):
            is_sure = [
                bool(_keys(e) & anchors) or (e.has_name and e not in doubted) for e in waiting
            ]
            for sighting in compress(waiting, is_sure):
                self._learn(learnt, sighting, "")
            waiting = [each for each, sure in zip(waiting, is_sure, strict=True) if not sure]
            anchors |= {key for key, each in learnt.items() if each.source == "followed"}
        for sighting in waiting:
            if sighting.has_name:
                self._learn(learnt, sighting, _NAMESAKE)
        return given + [self._weighed(each) for each in learnt.values()]

    def saved(self) -> list[tuple[str, ...]]:
        return [astuple(each) for each in self.known() if each.source != "given"]

    def restore(self, saved: Iterable[Sequence[Any]]) -> None:
        self.earlier += [Known(*each) for each in saved]

    def _learn(self, learnt: dict[str, Known], sighting: Sighting, doubt: str) -> None:
        for lead in sighting.leads:
            text, key = lead.identifier.text, identifier_key(lead.identifier)
            told = (*self.person.identifiers, *self.person.exclude)
            if lead.sort == "birth" or any(
                key == identifier_key(e) or e.same_as(text) for e in told
            ):
                continue
            if lead.doubt and len(learnt) >= _MOST_DOUBTFUL:
                continue  # such as a new ticket's number beside each mention
            why = lead.doubt or doubt or self._objection(key)
            if lead.doubt and any(text == owner for _, owner in self.person.ids):
                why = _OF_ONE_STORE
            if len(learnt) >= _MOST_FOLLOWED:
                why = why or _TOO_MANY
            if key not in learnt or (learnt[key].source == "suggested" and not why):
                label = f"as their {lead.label}" if lead.label else "beside them"
                evidence = "; ".join(filter(None, [why, f"{label} in {sighting.place}"]))
                source: Literal["followed", "suggested"] = "suggested" if why else "followed"
                learnt[key] = Known(text, lead.identifier.kind, source, evidence)

    def _objection(self, key: str) -> str:
        return _CONTESTED if key in self.contested else _OWNERS if key in self.owners else ""

    def _weighed(self, known: Known) -> Known:
        """What an earlier run followed may have turned out to be shared since."""
        if known.source == "followed" and (why := self._objection(_key(known))):
            return Known(known.text, known.kind, "suggested", f"{why}; {known.evidence}")
        return known

    def _namesakes(self, sightings: list[Sighting], anchors: set[str]) -> list[Sighting]:
        """Those that only the name leads to, and that another sighting contradicts."""
        addresses = {
            identifier_key(each) for each in self.person.identifiers if each.kind == "email"
        }
        by_name = [each for each in sightings if each.has_name and not _keys(each) & anchors]
        values: dict[str, set[frozenset[str]]] = defaultdict(set)
        for sighting in sightings:
            for trait, keys in _traits(sighting).items():
                if sighting.has_name or _keys(sighting) & anchors:
                    values[trait].add(keys)
        if addresses:
            values["email"] = {frozenset(addresses)}
        places = {
            each.place
            for each in by_name
            for trait, keys in _traits(each).items()
            if any(keys.isdisjoint(other) for other in values[trait])
        }
        return [each for each in by_name if each.place in places]


def _most_telling_first(sighting: Sighting) -> tuple[bool, str, str]:
    """The first to give an identifier is its evidence, and a note is the easiest to look up."""
    return not sighting.place.endswith(".md"), sighting.place, repr(sighting.leads)


def _key(known: Known) -> str:
    return identifier_key(Identifier(known.text, known.kind))


def _keys(sighting: Sighting) -> set[str]:
    return {
        *sighting.found_by,
        *(identifier_key(e.identifier) for e in sighting.leads if not e.doubt),
    }


def _traits(sighting: Sighting) -> dict[str, frozenset[str]]:
    """What one person has one of, as a rule: an address, a birthday, a number under one label."""
    traits: dict[str, frozenset[str]] = defaultdict(frozenset)
    for lead in sighting.leads:
        if lead.sort == "birth":
            # Only the year, as dates are written in many ways.
            traits["birth"] |= set(re.findall(r"\d{4}", lead.identifier.text))
        elif not lead.doubt:
            trait = "email" if lead.sort == "email" else f"{lead.sort} {lead.label}"
            traits[trait] |= {identifier_key(lead.identifier)}
    return {trait: keys for trait, keys in traits.items() if keys}


def sources_of(people: Sequence[Sequence[Known]]) -> list[dict[str, str]]:
    """All that a search depends on, which the evidence is no part of."""
    return [{_key(each): each.source for each in known} for known in people]


def has_withdrawn(before: Sequence[Sequence[Known]], now: Sequence[Sequence[Known]]) -> bool:
    """Whether an identifier that was followed no longer is."""
    return any(
        source == "followed" and new.get(key) != source
        for old, new in zip(sources_of(before), sources_of(now), strict=False)
        for key, source in old.items()
    )
