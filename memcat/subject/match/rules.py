"""The rule for each kind of identifier."""

from functools import lru_cache

from memcat.subject.identifier import Identifier
from memcat.subject.match.addresses import AddressRule
from memcat.subject.match.ids import IdRule
from memcat.subject.match.name_rule import NameRule
from memcat.subject.match.phones import PhoneRule
from memcat.subject.match.rule import Rule


@lru_cache(maxsize=4096)
def rule_for(identifier: Identifier) -> Rule:
    if identifier.kind == "name":
        return NameRule(identifier.text)
    if identifier.kind == "email":
        return AddressRule(identifier.text)
    if identifier.kind == "phone":
        return PhoneRule(identifier.text)
    return IdRule(identifier.text)


def rules_for(identifier: Identifier, short_names: bool = True) -> list[Rule]:
    """Its own rule, and those for a name's short names or a phone number's other forms."""
    rule = rule_for(identifier)
    if isinstance(rule, PhoneRule):
        return [rule, *(rule_for(Identifier(form, "phone")) for form in rule.other_forms())]
    if short_names and identifier.kind == "name":
        return [rule, _short_name_rule(identifier.text)]
    return [rule]


@lru_cache(maxsize=4096)
def _short_name_rule(name: str) -> Rule:
    from memcat.subject.match.short_names import ShortNameRule

    return ShortNameRule(name)
