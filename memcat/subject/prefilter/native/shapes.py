"""Shapes: four classes of bytes in a row. Every match holds one, at its start or soon after.

The processor looks for eight rough shapes at once, and then for up to 64 exact ones where it found
any. A poor choice of shapes costs time, never a match.
"""

import heapq
import struct
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations
from math import prod

from memcat.subject.prefilter.native.steps import ANY_BYTE, Steps, members

_DEPTH, _ROUGH_DEPTH, _LEAD, _ROUGH, _EXACT = 4, 3, 16, 8, 64  # as in _walk.c
_COMMON = 0.002
Shape = tuple[int, ...]

# Roughly how many of a thousand bytes in a conversation are each of these. Others are rarer.
_PER_THOUSAND = {
    bytes(range(0x80, 0x100)): 0.06,
    bytes(range(ord("A"), ord("Z") + 1)) + b"jkqxz#'()*+/=[]{}": 2.0,
    b'0123456789bgvwy_-.,:"': 8.0,
    b"cdfhlmpu\\": 22.0,
    b"aeinorst": 48.0,
    b" ": 150.0,
}
_SHARES = [(sum(1 << byte for byte in each), n / 1000) for each, n in _PER_THOUSAND.items()]
_SHARES.append((ANY_BYTE ^ sum(byte_class for byte_class, _ in _SHARES), 0.0002))


class Shapes:
    def __init__(self, steps: Steps) -> None:
        self._steps = steps
        found = {each for pattern in steps.patterns for each in self._rarest_in(pattern)}
        #: With each, whether it is late.
        self._exact = sorted(found)
        self._rough = _merged({_halves(shape) for shape, _ in found})
        #: The share of ordinary text's bytes at which a rough shape stands.
        self.share = sum(map(_rough_share, self._rough))

    def packed(self) -> bytes:
        rough = bytes(
            sum(1 << at for at in range(_ROUGH) if not self._allows(at, bit))
            for bit in range(_ROUGH_DEPTH * 32)
        )
        by_class: dict[tuple[int, int], int] = {}
        late = 0
        for number, (shape, is_late) in enumerate(self._exact):
            bit = 1 << number * _EXACT // max(len(self._exact), _EXACT)  # neighbours may share one
            late |= bit * is_late
            for key in enumerate(shape):
                by_class[key] = by_class.get(key, 0) | bit
        exact = [0] * (_DEPTH * 256)
        for (depth, byte_class), bits in by_class.items():
            for byte in members(byte_class):
                exact[depth * 256 + byte] |= bits
        return rough + struct.pack(f"{len(exact) + 1}Q", *exact, late)

    def _allows(self, at: int, bit: int) -> bool:
        return at < len(self._rough) and bool(self._rough[at] >> bit & 1)

    def _rarest_in(self, pattern: range) -> list[tuple[Shape, bool]]:
        first = self._steps.first & (1 << pattern.stop) - (1 << pattern.start)
        best = [(self._shape_from(step), False) for step in members(first)]
        if _share_of_all(best) > _COMMON:
            for gate in self._gates(pattern, first):
                late = [(self._shape_from(step), True) for step in members(gate)]
                if _share_of_all(late) * _LEAD < _share_of_all(best) * (_LEAD if best[0][1] else 1):
                    best = late
        return best

    def _gates(self, pattern: range, first: int) -> Iterator[int]:
        """Sets of steps of which every match takes one within its first `_LEAD` bytes."""
        for cut in pattern[1:]:
            before = (1 << cut) - 1
            reached, gate = first, 0
            for _ in range(_LEAD):
                if reached & before & self._steps.last:
                    return
                gate |= reached & ~before
                reached = self._steps.after(reached & before)
            if reached:
                return
            yield gate

    def _shape_from(self, step: int) -> Shape:
        classes: list[int] = []
        reached, has_ended = 1 << step, False
        for _ in range(_DEPTH):
            classes.append(ANY_BYTE if has_ended else self._steps.bytes_of(reached))
            has_ended = has_ended or bool(reached & self._steps.last)
            reached = self._steps.after(reached)
        return tuple(classes)


def _share_of_all(shapes: Iterable[tuple[Shape, bool]]) -> float:
    return sum(prod(map(_share, shape)) for shape, _ in shapes)


@cache
def _share(byte_class: int) -> float:
    return sum((byte_class & alike).bit_count() * share for alike, share in _SHARES)


def _halves(shape: Shape) -> int:
    """A rough shape: 32 bits a byte, for the 16 values of its low half and those of its high."""
    return sum(_halves_of(shape[depth]) << 32 * depth for depth in range(_ROUGH_DEPTH))


@cache
def _halves_of(byte_class: int) -> int:
    found = 0
    for high in range(16):
        if lows := byte_class >> 16 * high & 0xFFFF:
            found |= 1 << 16 + high | lows * (high < 8)  # beyond ASCII, any low half will do
    return found


def _rough_share(shape: int) -> float:
    return prod(_share_of_halves(shape >> 32 * at & 0xFFFFFFFF) for at in range(_ROUGH_DEPTH))


@cache
def _share_of_halves(halves: int) -> float:
    highs = members(halves >> 16)
    return _share(sum((halves & 0xFFFF if at < 8 else 0xFFFF) << 16 * at for at in highs))


def _merged(shapes: set[int]) -> list[int]:
    """Joins the two that widen each other least, until few enough are left."""
    by_start: dict[int, int] = {}
    for shape in shapes:
        by_start[shape % 2**64] = by_start.get(shape % 2**64, 0) | shape
    shares = {shape: _rough_share(shape) for shape in by_start.values()}

    def pair(one: int, other: int) -> tuple[float, int, int]:
        return _rough_share(one | other) - shares[one] - shares[other], one, other

    pairs = sorted(pair(*each) for each in combinations(sorted(shares), 2))
    while len(shares) > _ROUGH:
        _, one, other = heapq.heappop(pairs)
        if one in shares and other in shares:
            del shares[one], shares[other]
            shares[one | other] = _rough_share(one | other)
            for rest in shares.keys() - {one | other}:
                heapq.heappush(pairs, pair(rest, one | other))
    return list(shares)
