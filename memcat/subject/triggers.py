"""The prefilter over raw bytes."""

from collections.abc import Sequence

from memcat.subject.decoding import readings
from memcat.subject.identifier import Identifier
from memcat.subject.index_words import index_words
from memcat.subject.rules import rule_for


class Triggers:
    overlap = 4096

    def __init__(
        self,
        people: Sequence[Sequence[Identifier]],
        literals: Sequence[str] = (),
        plain: bool = False,
    ) -> None:
        identifiers = [identifier for known in people for identifier in known]
        self._rules = [rule_for(identifier) for identifier in identifiers]
        self._literals = literals
        self.words = index_words(identifiers)

    def fires(self, data: bytes) -> bool:
        text = data.decode("utf-8", "surrogateescape")
        return bool(self._literals) or any(
            rule.may_match(decoded) for decoded in readings(text) for rule in self._rules
        )

    def offsets(self, data: bytes) -> list[int]:
        return list(range(0, len(data), 2))
