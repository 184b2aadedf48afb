"""Sets and unsets one field of the policy file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from memcat.model import UsageError
from memcat.policy.editing import edited_policy, section
from memcat.policy.loading import nearest
from memcat.policy.schema import Match, PolicyFile, Refusal, Rule

RULE_FIELDS = tuple(field.name for field in fields(Rule) if field.name != "match")
REFUSAL_FIELDS = {f"refuse-{field.name}": field.name for field in fields(Refusal)}
_LISTS = ("recipients", "readers", "writers", "crawl")
_FIELDS = (*RULE_FIELDS, *REFUSAL_FIELDS, "crawl")

Conditions = dict[str, str]


def conditions_of(match: Match) -> Conditions:
    return {name: value for name, value in asdict(match).items() if value is not None}


def set_field(path: Path, name: str, words: Sequence[str], match: Conditions) -> None:
    _check(name, match)
    if not all(word.strip() for word in words):
        step = f"To remove it, run `memcat policy unset {name}`."
        raise UsageError(f"The value of {name} is empty.", step)
    value = list(dict.fromkeys(words)) if name in _LISTS else " ".join(words)
    with edited_policy(path) as document:
        if name in RULE_FIELDS:
            _rule_for(section(document, "policies", []), name, match)[name] = value
        elif name in REFUSAL_FIELDS:
            section(document, "refuse", {})[REFUSAL_FIELDS[name]] = value
        else:
            document[name] = value


def unset_field(path: Path, name: str, match: Conditions) -> None:
    _check(name, match)
    key = REFUSAL_FIELDS.get(name, name)
    with edited_policy(path) as document:
        rules = document.get("policies") or []
        if name in RULE_FIELDS:
            places = [rule for rule in rules if _match_of(rule) == match]
        elif name in REFUSAL_FIELDS:
            places = [document.get("refuse") or {}]
        else:
            places = [document]
        if not (places := [place for place in places if key in place]):
            step = "`memcat policy show` lists what is set, and for what."
            raise UsageError(f"{name} is not set for {described(match)}.", step)
        for place in places:
            del place[key]
        for number in reversed(range(len(rules))):
            if _match_of(rules[number]) == match and set(rules[number]) <= {"match"}:
                del rules[number]


def overriding(file: PolicyFile, name: str, match: Conditions) -> list[Rule]:
    """The later rules that set the same field for some of the same stores."""
    if name not in RULE_FIELDS:
        return []
    later: list[Rule] = []
    for rule in (rule for rule in file.policies if getattr(rule, name) is not None):
        other = conditions_of(rule.match)
        if other == match:
            later.clear()
        elif all(other.get(key, value) == value for key, value in match.items()):
            later.append(rule)
    return later


def described(match: Conditions) -> str:
    return ", ".join(f"{name} {value}" for name, value in match.items()) or "all stores"


def _check(name: str, match: Conditions) -> None:
    if name not in _FIELDS:
        step = f"{nearest(name, list(_FIELDS))} The fields are {', '.join(_FIELDS)}."
        raise UsageError(f"There is no field {name!r}.", step)
    if match and name not in RULE_FIELDS:
        raise UsageError(f"{name} holds for all stores.", f"Leave out --{next(iter(match))}.")
    for condition, value in match.items():
        if not value.strip():
            raise UsageError(f"--{condition} is empty.", "Give it a value, or leave it out.")


def _rule_for(rules: list[Any], name: str, match: Conditions) -> Any:
    """Later rules win, so a field goes after its wider settings and before its narrower ones."""
    first, last = 0, len(rules)
    for number, rule in enumerate(rules):
        if name in rule and _match_of(rule).items() <= match.items():
            first = number if _match_of(rule) == match else number + 1
    for number in reversed(range(first, len(rules))):
        if name in rules[number] and _match_of(rules[number]).items() > match.items():
            last = number
    if same := [rule for rule in rules[first:last] if _match_of(rule) == match]:
        return same[-1]
    rules.insert(last, {"match": dict(match)} if match else {})
    return rules[last]


def _match_of(rule: Any) -> Conditions:
    return {name: value for name, value in (rule.get("match") or {}).items() if value is not None}
