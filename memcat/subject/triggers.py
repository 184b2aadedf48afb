"""The prefilter over raw bytes: patterns name candidates, and a decoded stretch confirms them."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from memcat.subject.candidates import Candidates, is_deeply_escaped
from memcat.subject.decoding import readings
from memcat.subject.engines import Search, compile_search
from memcat.subject.identifier import Identifier
from memcat.subject.index_words import index_words
from memcat.subject.key_index import KeyIndex
from memcat.subject.phrases import phrase_patterns
from memcat.subject.rules import rule_for

_REACH = 512


class Triggers:
    """Fires wherever `Matcher` would find more than a lone name, or one of `literals` stands.

    Thread-safe. Patterns compile on first use. With `plain`, `re` stands in for Hyperscan.
    """

    overlap = 4096

    def __init__(
        self,
        people: Sequence[Sequence[Identifier]],
        literals: Sequence[str] = (),
        plain: bool = False,
    ) -> None:
        identifiers = list(dict.fromkeys(identifier for known in people for identifier in known))
        self._rules = [rule_for(identifier) for identifier in identifiers]
        self._index = KeyIndex(self._rules)
        self._literals = [phrase for phrase in literals if phrase]
        self._plain = plain
        self.words = index_words(identifiers)

    @cached_property
    def _candidates(self) -> Candidates:
        return Candidates([rule.clues() for rule in self._rules], self._plain)

    @cached_property
    def _lone_names(self) -> Candidates:
        return Candidates(
            [rule.lone_clues() for rule in self._rules], self._plain, self._candidates
        )

    @cached_property
    def _phrases(self) -> Search:
        patterns = (pattern for phrase in self._literals for pattern in phrase_patterns(phrase))
        return compile_search(dict.fromkeys(patterns, True), self._plain)

    def fires(self, data: bytes) -> bool:
        return bool(self._phrases(data)) or self._confirms(data, self._candidates.offsets(data))

    def offsets(self, data: bytes) -> list[int]:
        """A byte inside each possible match, lone names included, in order."""
        found = self._candidates.offsets(data) | self._lone_names.offsets(data)
        found.update(end - 1 for end, _ in self._phrases(data))
        return sorted(found)

    def _confirms(self, data: bytes, offsets: Iterable[int]) -> bool:
        covered = -1
        for offset in sorted(offsets):
            if offset <= covered:
                continue
            covered = offset + _REACH // 2
            stretch = data[max(offset - _REACH, 0) : covered + _REACH]
            for decoded in readings(stretch.decode("utf-8", "surrogateescape")):
                rules = (self._rules[at] for at in self._index.positions(decoded.folded))
                if is_deeply_escaped(stretch, decoded) or any(
                    rule.may_match(decoded) for rule in rules
                ):
                    return True
        return False
