"""The rule for each kind of identifier."""

from functools import lru_cache

from memcat.subject.addresses import AddressRule
from memcat.subject.identifier import Identifier
from memcat.subject.ids import IdRule
from memcat.subject.name_rule import NameRule
from memcat.subject.phones import PhoneRule
from memcat.subject.rule import Rule


@lru_cache(maxsize=4096)
def rule_for(identifier: Identifier) -> Rule:
    if identifier.kind == "name":
        return NameRule(identifier.text)
    if identifier.kind == "email":
        return AddressRule(identifier.text)
    if identifier.kind == "phone":
        return PhoneRule(identifier.text)
    return IdRule(identifier.text)
