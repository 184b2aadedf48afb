"""Which of many rules are worth running on a text."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from memcat.subject.letters import bare
from memcat.subject.match.context import Window
from memcat.subject.match.rule import Rule
from memcat.subject.prefilter.byte_spellings import literal
from memcat.subject.prefilter.engines import Search, compile_search, is_plain

# Up to here, looking for each key in turn is as fast as one pass for all.
_FEW = 32
_NOT_DIGITS = bytes(byte for byte in range(256) if byte not in b"0123456789")


class Keys:
    """Finds which of some folded strings a folded text holds, with or without accents."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = list(dict.fromkeys(map(bare, keys)))
        self._one_pass = len(self._keys) > _FEW and not is_plain()

    @cached_property
    def _search(self) -> Search:
        return compile_search({literal(key.encode()): key for key in self._keys})

    def found_in(self, folded: str) -> set[str]:
        text = bare(folded)
        if self._one_pass:
            return {key for _, key in self._search(text.encode("utf-8", "replace"))}
        return {key for key in self._keys if key in text}


class KeyIndex:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._by_word: dict[str, list[int]] = {}
        self._by_number: dict[str, list[int]] = {}
        self._by_capitalised: dict[str, list[int]] = {}
        for position, rule in enumerate(rules):
            for key in rule.capitalised_keys:
                self._by_capitalised.setdefault(key, []).append(position)
            for key in rule.keys:
                self._by_word.setdefault(bare(key), []).append(position)
            for key in rule.digit_keys:
                self._by_number.setdefault(key, []).append(position)
        self._words, self._numbers = Keys(self._by_word), Keys(self._by_number)

    def words_in(self, folded: str) -> set[str]:
        return self._words.found_in(folded)

    def for_lone_names(self, window: Window) -> set[int]:
        """The positions of further rules, which can find nothing but a lone name."""
        words = window.capitalised & self._by_capitalised.keys() if self._by_capitalised else ()
        return {at for word in words for at in self._by_capitalised[word]}

    def positions(self, folded: str, words: Iterable[str]) -> set[int]:
        """The positions of the rules that have a key in `folded`, given `words_in` it."""
        found = {at for key in words for at in self._by_word[key]}
        if self._by_number:
            digits = folded.encode("ascii", "ignore").translate(None, _NOT_DIGITS).decode()
            found.update(
                at for key in self._numbers.found_in(digits) for at in self._by_number[key]
            )
        return found
