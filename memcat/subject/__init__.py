"""Identifiers and their spellings. `match` finds them in text, and `prefilter` in raw bytes.

The guard's hook loads this file, and has time only for the matcher.
"""

from memcat.subject.identifier import Identifier
from memcat.subject.match.matcher import Match, Matcher

__all__ = ["Identifier", "Match", "Matcher"]
