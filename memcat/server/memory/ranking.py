"""Scores memories by words, with BM25, in work that does not grow with the store.

Every memory with a rare word of the query is scored. Of those with only common words, the newest
are: for each word, for pairs of the rarer ones, and for all of them together.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from memcat.server.memory import rows
from memcat.server.memory.indexing import stems_in
from memcat.server.memory.scope import Scope
from memcat.server.memory.tables import memories

_PAIRED = 3
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75  # BM25's usual k1 and b


class Ranking(NamedTuple):
    scores: dict[int, float]  # by `seq`
    is_cut: bool  # more memories match than were scored


def by_words(scope: Scope, terms: Sequence[str], depth: int) -> Ranking:
    """A word is common if `depth` memories have it."""
    holders = dict(zip(terms, scope.newest([[term] for term in terms], depth), strict=True))
    rarity = {term: _rarity(scope, found, depth) for term, found in holders.items()}
    common = sorted((t for t in terms if len(holders[t]) == depth), key=lambda t: -rarity[t])
    together: list[Sequence[str]] = list(combinations(common[:_PAIRED], 2))
    if len(common) > 2:
        together.append(common)
    candidates = set[int]().union(*holders.values(), *scope.newest(together, depth))

    wanted = (memories.c.seq, memories.c.words, memories.c.confidence)
    read = [
        (row.seq, stems_in(row.words), row.confidence)
        for row in rows.numbered(scope.connection, candidates, wanted)
    ]
    usual_length = sum(len(stems) for _, stems, _ in read) / len(read) if read else 0
    scores = {}
    for seq, stems, confidence in read:
        length = len(stems) / (usual_length or 1)
        damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * length)
        counts = ((rarity[term], stems.count(term)) for term in terms if term in stems)
        score = sum(weight * count / (count + damping) for weight, count in counts)
        scores[seq] = score * (1 + confidence)
    return Ranking(scores, bool(common))


def _rarity(scope: Scope, newest: Sequence[int], depth: int) -> float:
    """Counting takes as long as the store is large, so both numbers are judged from `seq`."""
    total, having = max(scope.last - scope.first + 1, len(newest)), float(len(newest))
    if having == depth:
        having *= total / (scope.last - newest[-1] + 1)
    return math.log(1 + (total + 1) / (having + 0.5))
