"""The exact matcher: where, and how surely, a string names one of several people."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from memcat.subject.decoding import Decoded, readings
from memcat.subject.identifier import Identifier, Kind
from memcat.subject.match.context import Window
from memcat.subject.match.key_index import KeyIndex
from memcat.subject.match.rule import Certainty, Part
from memcat.subject.match.rules import rules_for


@dataclass(frozen=True, slots=True)
class Match:
    start: int
    end: int
    person: int
    kind: Kind
    certainty: Certainty
    rule: str
    part: Part = ""


class Matcher:
    """Without `short_names`, it starts sooner and finds no nicknames or bare initials."""

    def __init__(self, people: Sequence[Sequence[Identifier]], short_names: bool = True) -> None:
        self._rules = [
            (person, identifier.kind, rule)
            for person, known in enumerate(people)
            for identifier in known
            for rule in rules_for(identifier, short_names)
        ]
        self._index = KeyIndex([rule for _, _, rule in self._rules])
        self._has_address = [any(i.kind == "email" for i in known) for known in people]

    def find(self, text: str) -> list[Match]:
        return self.find_in(readings(text), len(text))

    def find_in(self, ways: Iterable[Decoded], length: int) -> list[Match]:
        """In the readings of a text of this length, which several matchers can share."""
        matches = list(self._matches(ways, length))
        return _without_overlaps([*matches, *_packed_together(matches)]) if matches else []

    def _matches(self, ways: Iterable[Decoded], length: int) -> Iterator[Match]:
        for decoded in ways:
            window = Window(decoded, True, True, length, self._index.words_in(decoded.folded))
            positions = self._index.positions(decoded.folded, window.keys)
            for at in positions | self._index.for_lone_names(window):
                person, kind, finder = self._rules[at]
                for start, end, certainty, rule, part in finder.find(window):
                    if rule == "own-address":
                        known = self._has_address[person]
                        certainty, rule = (
                            ("possible", "other-address") if known else ("certain", "exact")
                        )
                    yield Match(*decoded.span(start, end), person, kind, certainty, rule, part)


def _packed_together(matches: list[Match]) -> Iterator[Match]:
    """A given name and a surname in one run of base64, whose fields no later step can see."""
    given = {(match.start, match.end, match.person) for match in matches if match.part == "given"}
    for match in matches:
        is_with_given = match.part == "surname" and (match.start, match.end, match.person) in given
        if is_with_given and match.rule == "lone-name":
            yield replace(match, rule="encoded", part="")


def _without_overlaps(matches: list[Match]) -> list[Match]:
    """Within a person, certain beats possible, anything beats a lone name, then the first wins."""
    kept: list[Match] = []
    cluster: list[Match] = []
    reach = 0
    for match in sorted(set(matches), key=lambda match: (match.person, match.start)):
        if cluster and (match.person != cluster[0].person or match.start >= reach):
            kept += _best(cluster)
            cluster, reach = [], 0
        cluster.append(match)
        reach = max(reach, match.end)
    kept += _best(cluster)
    return sorted(kept, key=lambda match: (match.start, match.end, match.person))


def _best(cluster: list[Match]) -> list[Match]:
    if len(cluster) < 2:
        return cluster
    origin = cluster[0].start
    taken = bytearray(max(match.end for match in cluster) - origin)
    kept = []
    for match in sorted(cluster, key=_rank):
        if 1 not in taken[match.start - origin : match.end - origin]:
            taken[match.start - origin : match.end - origin] = b"\1" * (match.end - match.start)
            kept.append(match)
    return kept


def _rank(match: Match) -> tuple[bool, bool, bool, int, int, str, str, str]:
    return (
        match.certainty != "certain",
        match.rule == "lone-name",
        match.rule != "exact",
        match.start,
        -match.end,
        match.rule,
        match.kind,
        match.part,
    )
