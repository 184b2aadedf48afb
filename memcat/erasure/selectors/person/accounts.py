"""Who a person is in each store."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from memcat.records import Account, Record, Source
from memcat.subject import Matcher
from memcat.subject.person import Person, identifiers_of


@dataclass
class Owners:
    """People by their relation to a record's owner."""

    own: set[int] = field(default_factory=set)
    excluded: set[int] = field(default_factory=set)  # it is their namesake, by --not
    same_name: dict[int, str] = field(default_factory=dict)  # an account's name is theirs
    named_id: dict[int, str] = field(default_factory=dict)  # the id itself spells their name


class Identities:
    def __init__(self, people: Sequence[Person], matcher: Matcher | None = None) -> None:
        self.people = people
        self._matcher = matcher or Matcher(identifiers_of(people))
        self.linked: list[set[tuple[str, str]]] = [set() for _ in people]  # store id, owner id
        self.accounts: list[list[Account]] = [[] for _ in people]  # the linked ones
        self._by_store: dict[str, dict[str, Owners]] = defaultdict(lambda: defaultdict(Owners))
        self._judge = lru_cache(maxsize=4096)(self._judge_id)

    def link(self, source: Source) -> None:
        """Read the store's accounts. An address or an id links one; a name only suggests it."""
        store, known = source.store, self._by_store[source.store.id]
        for number, person in enumerate(self.people):
            given = [owner for name, owner in person.ids if name in (store.id, store.name)]
            self.linked[number].update((store.id, owner) for owner in given)
        for account in source.accounts():
            judged = [self._judge(value) for value in (account.id, *account.identifiers) if value]
            for number in range(len(self.people)):
                values = {(store.id, value) for value in (account.id, *account.identifiers)}
                if any(number in each.own for each in judged) or values & self.linked[number]:
                    self.linked[number].add((store.id, account.id))
                    self.accounts[number].append(account)
                elif any(number in each.excluded for each in judged):
                    known[account.id].excluded.add(number)
                elif account.name and number in self._judge(account.name).named_id:
                    known[account.id].same_name[number] = account.id
        for number, linked in enumerate(self.linked):
            for owner in [owner for store_id, owner in list(linked) if store_id == store.id]:
                known[owner].own.add(number)

    def wanted_in(self, source: Source) -> frozenset[str]:
        given = (identifier.text for person in self.people for identifier in person.identifiers)
        known = self._by_store[source.store.id]
        return frozenset([*given, *(id for id, o in known.items() if o.own or o.same_name)])

    def owners(self, source: Source, record: Record) -> Owners:
        found, known = Owners(), self._by_store[source.store.id]
        for owner in record.owners:
            for each in filter(None, (known.get(owner), self._judge(owner))):
                found.own |= each.own
                found.excluded |= each.excluded
                found.same_name |= each.same_name
                found.named_id |= each.named_id
        return found

    def _judge_id(self, value: str) -> Owners:
        judged = Owners()
        for match in self._matcher.find(value):
            if match.certainty != "certain" and match.rule != "other-address":
                continue
            if match.kind == "name":
                judged.named_id[match.person] = value
            elif match.kind != "id" or _is_all_of(value, match.start, match.end):
                judged.own.add(match.person)
        for number, person in enumerate(self.people):
            if any(other.same_as(value) for other in person.exclude):
                judged.excluded.add(number)
        return judged


def _is_all_of(value: str, start: int, end: int) -> bool:
    """`cust-4471` is also `user:cust-4471`, but not `cust-4471-b`."""
    return not value[end:].strip() and value[:start].strip()[-1:] in ("", ":", "/")
