"""Identifiers, their spellings, and finding them in text and in raw bytes."""

from importlib import import_module
from typing import TYPE_CHECKING

from memcat.subject.identifier import Identifier
from memcat.subject.match.matcher import Match, Matcher

if TYPE_CHECKING:
    from memcat.subject.prefilter.triggers import Triggers
    from memcat.subject.suggestions import identifiers_in

__all__ = ["Identifier", "Match", "Matcher", "Triggers", "identifiers_in"]

# The guard hook needs only the matcher, and has no time to load the rest.
_LOADED_LATE = {
    "identifiers_in": "suggestions",
    "Triggers": "triggers",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _LOADED_LATE:
            raise AttributeError(name)
        return getattr(import_module(f"{__name__}.{_LOADED_LATE[name]}"), name)
