"""The prefilter over raw bytes: patterns name candidates, and a decoded stretch confirms them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache

from memcat.subject.decoding import readings
from memcat.subject.identifier import Identifier
from memcat.subject.match.key_index import KeyIndex
from memcat.subject.match.matcher import Matcher
from memcat.subject.match.rules import rules_for
from memcat.subject.prefilter.engines import Engine, Search, compile_search, fastest
from memcat.subject.prefilter.index_words import index_words
from memcat.subject.prefilter.literals import literal_patterns
from memcat.subject.prefilter.term_search import TermSearch
from memcat.subject.prefilter.word_check import is_deeply_escaped

_REACH = 512


class Triggers:
    """Fires wherever `Matcher` would find more than a lone name, or one of `literals` stands.

    It also fires on a given name and a surname that may be two fields of one record.
    Thread-safe. With `plain`, `re` stands in for the faster engines.
    """

    overlap = 4096

    def __init__(
        self,
        people: Sequence[Sequence[Identifier]],
        literals: Sequence[str] = (),
        plain: bool = False,
    ) -> None:
        identifiers = tuple(dict.fromkeys(identifier for known in people for identifier in known))
        self._identifiers = identifiers
        self._people = _people(identifiers, fastest(plain))
        self._sought = people
        self._literals = [literal_text for literal_text in literals if literal_text]
        self._plain = plain
        self.words = index_words(identifiers)

    @cached_property
    def _literal_search(self) -> Search:
        patterns = (
            pattern for literal_text in self._literals for pattern in literal_patterns(literal_text)
        )
        return compile_search(dict.fromkeys(patterns, True), self._plain)

    def beyond(self, earlier: Triggers) -> Triggers:
        """Those for what these look for, and `earlier` do not."""
        known = {*earlier._identifiers, *earlier._literals}
        identifiers = [each for each in self._identifiers if each not in known]
        literals = [each for each in self._literals if each not in known]
        return Triggers([identifiers], literals, self._plain)

    def fires(self, data: bytes) -> bool:
        return bool(self._literal_search(data)) or self._people.are_in(data)

    def names(self, text: str) -> bool:
        """Exact, where `fires` may be too eager: `cust-10` does not name `cust-1`."""
        data = text.encode("utf-8", "replace")
        matches = self._matcher.find(text) if self._people.are_in(data) else ()
        return any(m.rule != "lone-name" for m in matches) or bool(self._literal_search(data))

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._sought)

    def offsets(self, data: bytes) -> list[int]:
        """A byte inside each possible match, lone names included, in order."""
        found = self._people.term_search.offsets(data) | self._people.lone_names.offsets(data)
        found.update(end - 1 for end, _ in self._literal_search(data))
        return sorted(found)


class _People:
    def __init__(self, identifiers: Sequence[Identifier], engine: Engine) -> None:
        self._rules = [rule for identifier in identifiers for rule in rules_for(identifier)]
        self._index = KeyIndex(self._rules)
        self._engine = engine
        self.term_search = TermSearch([rule.terms() for rule in self._rules], engine)

    @cached_property
    def lone_names(self) -> TermSearch:
        terms = [rule.lone_terms() for rule in self._rules]
        return TermSearch(terms, self._engine, self.term_search)

    def are_in(self, data: bytes) -> bool:
        covered = -1
        for offset in sorted(self.term_search.offsets(data)):
            if offset <= covered:
                continue
            covered = offset + _REACH // 2
            stretch = data[max(offset - _REACH, 0) : covered + _REACH]
            for decoded in readings(stretch.decode("utf-8", "surrogateescape")):
                words = self._index.words_in(decoded.folded)
                rules = (self._rules[at] for at in self._index.positions(decoded.folded, words))
                if is_deeply_escaped(stretch, decoded) or any(
                    rule.may_match(decoded) for rule in rules
                ):
                    return True
        return False


# A purge makes triggers for the same people again, with other literals.
_people = lru_cache(4)(_People)
