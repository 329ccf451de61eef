"""Chooses few rows that hold every pair of levels of every two factors."""

import itertools
import random
from collections import Counter
from collections.abc import Sequence

type Combination = tuple[int, ...]
"""A combination has, for each factor, the index of its level."""
type _Pair = tuple[int, int, int, int]

_CANDIDATES = 3
_ATTEMPTS = 2


class Pairs:
    def __init__(self, counts: Sequence[int], source: random.Random) -> None:
        """`counts` has the number of levels of each factor. There are at least two factors."""
        self.counts, self.random = counts, source
        self.open = {
            (i, a, j, b)
            for i, j in itertools.combinations(range(len(counts)), 2)
            for a, b in itertools.product(range(counts[i]), range(counts[j]))
        }
        self._failures: Counter[_Pair] = Counter()

    def next_row(self) -> Combination | None:
        """Return a combination with many pairs that no row has held so far."""
        if not self.open:
            return None
        starts = self.random.choices(sorted(self.open), k=_CANDIDATES)
        return max(map(self._grown, starts), key=lambda row: len(self.open & _pairs(row)))

    def note(self, row: Combination, is_valid: bool) -> None:
        """A pair that is in invalid rows again and again is given up: the op's checks forbid it."""
        pairs = self.open & _pairs(row)
        if not is_valid:
            self._failures.update(pairs)
            pairs = {pair for pair in pairs if self._failures[pair] >= _ATTEMPTS}
        self.open -= pairs

    def _grown(self, start: _Pair) -> Combination:
        chosen = {start[0]: start[1], start[2]: start[3]}
        # A pair that has failed goes with levels at random, lest it meet the same culprit again.
        is_greedy = start not in self._failures

        def gain(i: int, a: int) -> float:
            pairs = ((i, a, j, b) if i < j else (j, b, i, a) for j, b in chosen.items())
            fresh = sum(pair in self.open and pair not in self._failures for pair in pairs)
            return fresh * is_greedy + self.random.random()

        for factor in self.random.sample(range(len(self.counts)), len(self.counts)):
            if factor not in chosen:
                chosen[factor] = max((gain(factor, a), a) for a in range(self.counts[factor]))[1]
        return tuple(chosen[factor] for factor in range(len(self.counts)))


def _pairs(row: Combination) -> set[_Pair]:
    return {(i, row[i], j, row[j]) for i, j in itertools.combinations(range(len(row)), 2)}
