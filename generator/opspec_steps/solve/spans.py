"""Sets of integers, written as ordered spans that do not touch."""

from collections.abc import Iterable
from functools import cache

type Spans = tuple[tuple[int, int], ...]
"""Each span includes both of its ends."""


def joined(spans: Iterable[tuple[int, int]]) -> Spans:
    result: list[tuple[int, int]] = []
    for low, high in sorted(span for span in spans if span[0] <= span[1]):
        if result and low <= result[-1][1] + 1:
            result[-1] = result[-1][0], max(result[-1][1], high)
        else:
            result.append((low, high))
    return tuple(result)


@cache
def common(a: Spans, b: Spans) -> Spans:
    return joined((max(one[0], other[0]), min(one[1], other[1])) for one in a for other in b)


def complement(spans: Spans, low: int, high: int) -> Spans:
    """Return the integers from `low` to `high` that no span holds."""
    starts, ends = [low, *(end + 1 for _, end in spans)], [*(start - 1 for start, _ in spans), high]
    return joined(zip(starts, ends, strict=True))


def count(spans: Spans) -> int:
    return sum(high - low + 1 for low, high in spans)
