"""Identifiers, their spellings, and finding them in text and in raw bytes."""

from memcat.subject.bystanders import other_people
from memcat.subject.identifier import Identifier
from memcat.subject.matcher import Match, Matcher
from memcat.subject.suggestions import identifiers_in
from memcat.subject.triggers import Triggers

__all__ = ["Identifier", "Match", "Matcher", "Triggers", "identifiers_in", "other_people"]
