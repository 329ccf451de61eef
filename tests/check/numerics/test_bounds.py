import math
from fractions import Fraction

import numpy as np
import pytest

from opspec_check.numerics import plain
from opspec_check.numerics.accumulator import MODES, Accumulator
from opspec_check.numerics.bounds import error_bound, growth
from opspec_check.numerics.rounding import round_to
from opspec_model.values.data_types import TYPES

SUM_TYPES = ("float16", "bfloat16", "float32")
# Harsher than any hardware: no guard bits, the shortest blocks, and every loss at once.
HARSH = [
    Accumulator.parse(f"{format},{order},toward-zero,flush")
    for format in SUM_TYPES
    for order in (
        "sequential",
        "blocks=1,inner=float64",
        *(f"aligned={size},bits={TYPES[format].precision - 1}" for size in (1, 2, 4)),
    )
]


def adversaries(format, terms):
    """Pairs of rows of float32 factors, aimed at a format's roundings."""
    epsilon, tiny = TYPES[format].epsilon, TYPES[format].smallest_normal
    random, ones = np.random.default_rng(terms), np.ones(terms)
    for share in (0.499, 0.5, 0.501, 0.999, -0.001, -0.249, 1.999):  # of an ULP, lost or gained each step
        tail = np.full(terms - 1, share * epsilon)
        yield np.append(1, tail), ones
        yield np.append(tail, 1), ones
        yield np.append(1, tail), np.append(1 + epsilon * 0.999, ones[1:])
        yield np.append(1, tail), np.append(ones[1:], -1 / (share * epsilon))
    yield ones, ones
    yield ones * (1 + epsilon), ones * (2 - epsilon)
    yield ones * 0.999 * math.sqrt(tiny), ones * math.sqrt(tiny)  # every product flushes
    yield np.resize([1.999, -1], terms) * math.sqrt(tiny), ones * math.sqrt(tiny)  # and every other sum
    for spread in (0, 1, 4):
        for _ in range(8):
            a, b = random.uniform(1, 2, (2, terms)) * 2.0 ** random.integers(-3 * spread, 1, (2, terms))
            yield a, b
            yield a, b * random.choice([-1, 1], terms)


def errors_and_bounds(mode, format, terms, output=None):
    a, b = round_to(list(adversaries(format, terms)), "float32").swapaxes(0, 1)
    computed = plain.dot(a[:, None, :], b[:, :, None], mode).ravel()
    if output:
        computed = round_to(computed, output, mode.rounding, mode.flush)
    products = (a * b).tolist()  # exact, and fsum rounds only once
    errors = [abs(math.fsum([*row, -value])) for row, value in zip(products, computed, strict=True)]
    exact, magnitude = [math.fsum(row) for row in products], np.abs(products).sum(axis=1)
    return np.array(errors), error_bound(terms, magnitude, format, output, exact)


@pytest.mark.parametrize("mode", [*MODES, *HARSH], ids=lambda mode: mode.name)
def test_no_wide_enough_mode_exceeds_the_bound(mode):
    for format in filter(mode.meets, SUM_TYPES):
        for terms, output in ((1, None), (2, None), (3, "float16"), (7, None), (70, None), (33, "float16")):
            errors, bounds = errors_and_bounds(mode, format, terms, output)
            assert np.isfinite(bounds).mean() > 0.9  # a few rows overflow float16
            assert (errors <= bounds).all(), (format, terms, output)


@pytest.mark.parametrize("mode", [m for m in MODES if not m.meets("float32")], ids=lambda mode: mode.name)
def test_every_narrow_mode_exceeds_the_float32_bound(mode):
    errors, bounds = errors_and_bounds(mode, "float32", 70)
    assert (errors > bounds).any()


def test_truncation_reaches_half_of_the_bound():
    errors, bounds = errors_and_bounds(Accumulator("float32", rounding="toward-zero"), "float32", 70)
    assert (errors / bounds).max() > 0.48


def test_rounding_always_away_from_zero_in_any_tree_stays_inside():
    """No emulated mode rounds this way, and only this way do errors compound."""

    def up(x):
        ulp = Fraction(2) ** (math.frexp(x)[1] - 11)
        return math.ceil(x / ulp) * ulp

    random = np.random.default_rng(0)
    products = [Fraction(1)] + [Fraction(1, 2**13)] * 1499
    for pick in (lambda count: 0, random.integers):
        live = list(map(up, products))
        while len(live) > 1:
            live.insert(0, up(live.pop(pick(len(live))) + live.pop(pick(len(live)))))
        assert 0 < live[0] - sum(products) <= error_bound(1500, float(sum(products)), "float16").item()


def test_the_formula():
    assert growth(3, "float16") == pytest.approx(float(Fraction(1025, 1024) ** 6 - 1), rel=1e-14)
    inner = float((Fraction(2**23 + 1, 2**23) ** 8 - 1) * (100 + Fraction(1, 2**103)))
    expected = inner + (7 + inner) / 1024 + 2**-14
    assert error_bound(4, 100, "float32", "float16", exact=-7) == pytest.approx(expected, rel=1e-14)


def test_no_claim_where_a_sum_may_overflow():
    assert error_bound(2, 65504, "float16") == math.inf
    assert error_bound(2, 1e5, "float32", "float16") == math.inf
    assert error_bound(2, 1e5, "float32", "float16", exact=1) < 1
    assert error_bound(10**9, [0, 1, math.inf, math.nan], "float16").tolist() == [math.inf] * 4


@pytest.mark.parametrize("arguments", [(0, 1, "float16"), (1, -1, "float16"), (1, 1, "int8")])
def test_bad_arguments(arguments):
    with pytest.raises(ValueError):
        error_bound(*arguments)
