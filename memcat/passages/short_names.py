"""Whether a short name means the person."""

from memcat.passages.model import Text
from memcat.subject import Match


def settled(text: Text) -> list[Match]:
    return list(text.matches)
