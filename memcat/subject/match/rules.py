"""The rule for each kind of identifier."""

from functools import lru_cache
from typing import Protocol

from memcat.subject.match.addresses import AddressRule
from memcat.subject.match.ids import IdRule
from memcat.subject.match.name_rule import NameRule
from memcat.subject.match.phones import PhoneRule
from memcat.subject.match.rule import Rule


class Identifying(Protocol):
    """All that a rule needs of an `Identifier`, which itself compares values by these rules."""

    @property
    def text(self) -> str: ...

    @property
    def kind(self) -> str: ...


def rule_for(identifier: Identifying) -> Rule:
    return _rule(identifier.text, identifier.kind)


@lru_cache(maxsize=4096)
def _rule(text: str, kind: str) -> Rule:
    if kind == "name":
        return NameRule(text)
    if kind == "email":
        return AddressRule(text)
    if kind == "phone":
        return PhoneRule(text)
    return IdRule(text)


def rules_for(identifier: Identifying, short_names: bool = True) -> list[Rule]:
    """Its own rule, and those for a name's short names or a phone number's other forms."""
    rule = rule_for(identifier)
    if isinstance(rule, PhoneRule):
        return [rule, *(_rule(form, "phone") for form in rule.other_forms())]
    if short_names and identifier.kind == "name":
        return [rule, _short_name_rule(identifier.text)]
    return [rule]


@lru_cache(maxsize=4096)
def _short_name_rule(name: str) -> Rule:
    from memcat.subject.match.short_names import ShortNameRule

    return ShortNameRule(name)
