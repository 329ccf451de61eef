"""The plain definitions against exact rational arithmetic, and against independent libraries."""

import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opspec_check.numerics import plain
from opspec_check.numerics.accumulator import MODES, SUM_FORMATS, Accumulator
from opspec_check.numerics.rounding import ROUNDINGS, round_to

# Significand bits, least and greatest exponent: written out again, so that the oracle shares nothing.
IEEE = {
    "float16": (11, -14, 15),
    "bfloat16": (8, -126, 127),
    "float32": (24, -126, 127),
    "float64": (53, -1022, 1023),
}
TWO = Fraction(2)


def examples(count):
    return settings(max_examples=count, derandomize=True, deadline=None, database=None)


def exponent(x):
    return math.frexp(x)[1] - 1


def rounded(x, format, mode):
    bits, least, greatest = IEEE[format]
    size = abs(x)
    power = size.numerator.bit_length() - size.denominator.bit_length()
    ulp = TWO ** (max(power - (size < TWO**power), least) - bits + 1)
    nearest = mode.rounding == "nearest-even"
    size = (round(size / ulp) if nearest else math.floor(size / ulp)) * ulp
    if size >= TWO ** (greatest + 1):
        size = math.inf if nearest else TWO ** (greatest + 1) * (1 - TWO**-bits)
    if mode.flush and size < TWO**least:
        size = 0
    return -float(size) if x < 0 else float(size)


def add(x, y, format, mode):
    if not (math.isfinite(x) and math.isfinite(y)) or x == -y:
        return x + y
    return rounded(Fraction(x) + Fraction(y), format, mode)


def multiply(x, y, mode):
    if mode.fused or not math.isfinite(x * y) or x * y == 0:
        return x * y  # exact: neither has more than 24 bits
    return rounded(Fraction(x) * Fraction(y), mode.inner or mode.format, mode)


def in_sequence(terms, format, mode):
    total = 0.0
    for term in terms:
        total = add(total, term, format, mode)
    return total


def in_tree(terms, mode):
    def whole(terms):
        half = len(terms) // 2
        return add(whole(terms[:half]), whole(terms[half:]), mode.format, mode) if half else terms[0]

    if not terms:
        return 0.0
    size = 1 << (len(terms).bit_length() - 1)
    return add(whole(terms[:size]), in_tree(terms[size:], mode), mode.format, mode)


def aligned(total, pairs, mode):
    terms = [total, *(x * y for x, y in pairs)]
    if not all(map(math.isfinite, terms)):
        return sum(terms)
    exponents = [exponent(x) + exponent(y) for x, y in [(total, 1), *pairs] if x and y]
    place = TWO ** (max(exponents, default=0) - mode.aligned_bits)
    return rounded(sum(math.trunc(Fraction(term) / place) for term in terms) * place, mode.format, mode)


def exact_dot(pairs, mode):
    terms = [multiply(x, y, mode) for x, y in pairs]
    if mode.order == "sequential":
        return in_sequence(terms, mode.format, mode)
    if mode.order == "pairwise":
        return in_tree(terms, mode)
    if mode.order == "lanes":
        lanes = [terms[lane :: mode.lanes] for lane in range(mode.lanes)]
        return in_tree([in_sequence(lane, mode.format, mode) for lane in lanes], mode)
    blocks = [slice(start, start + mode.block) for start in range(0, len(pairs), mode.block)]
    if mode.order == "blocks":
        sums = [in_sequence(terms[block], mode.inner or mode.format, mode) for block in blocks]
        return in_sequence(sums, mode.format, mode)
    total = 0.0
    for block in blocks:
        total = aligned(total, pairs[block], mode)
    return total


def plain_dot(pairs, mode):
    a, b = np.array(pairs, np.float64).T
    return plain.dot(a[None, :], b[:, None], mode).item()


def spelled(values):
    """Tells the zeros apart, and makes NaN equal to itself."""
    return [repr(float(value)) for value in values]


@examples(300)
@given(st.data(), st.sampled_from(SUM_FORMATS), st.sampled_from(ROUNDINGS), st.booleans())
def test_a_sum_is_rounded_once(data, format, rounding, flush):
    """x is a value of the format or a tie, at either end of its range or inside; y may be far smaller."""
    bits, least, greatest = IEEE[format]
    power = data.draw(st.sampled_from([least - 2, least - 1, least, 0, greatest]))
    width = min(bits + 1, 53)
    x = math.ldexp(
        data.draw(st.integers(-(2**width) + 1, -(2**width) + 5) | st.integers(1, 2**width - 1)), -width
    )
    x = math.ldexp(x, power + 1)
    y = math.ldexp(
        data.draw(st.integers(-3, 3)), power - data.draw(st.sampled_from([2, bits, bits + 1, 53, 70]))
    )
    mode = Accumulator(format, rounding=rounding, flush=flush)
    with np.errstate(all="ignore"):
        actual = plain.add(np.array(x), np.array(y), format, mode)
    assert spelled([actual]) == spelled([add(x, y, format, mode)])


@st.composite
def accumulators(draw):
    size = draw(st.integers(1, 5))
    order = draw(
        st.sampled_from(
            [
                {},
                {"order": "pairwise"},
                {"order": "lanes", "lanes": size},
                {"order": "blocks", "block": size, "inner": draw(st.sampled_from(SUM_FORMATS))},
                {"order": "aligned", "block": size, "aligned_bits": draw(st.integers(1, 40))},
            ]
        )
    )
    format, rounding = draw(st.sampled_from(SUM_FORMATS)), draw(st.sampled_from(ROUNDINGS))
    return Accumulator(
        format, rounding=rounding, fused=draw(st.booleans()), flush=draw(st.booleans()), **order
    )


small = st.builds(math.ldexp, st.integers(-9, 9), st.integers(-14, 8))
factors = st.one_of(small, small, st.floats(width=16), st.floats(width=32))


@examples(300)
@given(st.lists(st.tuples(factors, factors), min_size=1, max_size=9), accumulators())
def test_any_accumulator_matches_rationals(pairs, mode):
    assert spelled([plain_dot(pairs, mode)]) == spelled([exact_dot(pairs, mode)])


@pytest.mark.parametrize("mode", MODES, ids=lambda mode: mode.name)
def test_each_mode_matches_rationals_over_several_blocks(mode):
    random = np.random.default_rng(1)
    a = (random.normal(size=(5, 70)) * [[2.0**-14], [2.0**-10], [1], [1], [9000]]).astype(np.float16)
    b = random.normal(size=70).astype(np.float16)
    actual = plain.dot(a.astype(float), b.astype(float)[:, None], mode)[:, 0]
    expected = [exact_dot(list(zip(row, b.tolist(), strict=True)), mode) for row in a.tolist()]
    assert spelled(actual) == spelled(expected)

    running = plain.running_total(a[2, :36].astype(float), mode)
    pairs = [(x, 1.0) for x in a[2].tolist()]
    for count in (1, 7, 16, 17, 36):
        assert running[count - 1] == exact_dot(pairs[:count], mode)


@pytest.mark.parametrize(
    ("name", "pairs", "expected"),
    [
        ("float16", [(2048, 1), (1, 1), (1, 1)], 2048),  # ties go to even
        ("float16", [(2050, 1), (1, 1)], 2052),
        ("float16", [(65504, 1), (15, 1)], 65504),
        ("float16", [(65504, 1), (16, 1), (-65504, 1)], math.inf),
        ("float16", [(256, 256), (-256, 256)], math.nan),
        ("float16,toward-zero", [(256, 256), (1, 1)], 65504),
        ("float16", [(2**-12, 2**-12)], 2**-24),
        ("float16,flush", [(2**-12, 2**-12)], 0),
        ("float16", [(2048, 1), (1 + 2**-10, 1 - 2**-11)], 2048),  # the product rounds to a tie
        ("float16,fused", [(2048, 1), (1 + 2**-10, 1 - 2**-11)], 2050),
        ("float16,fused", [(2**-24, 1), (683, 3)], 2050),  # float32 would round to a tie first
        ("float32,fused", [(2**-100, 1), (24929, 673)], 2**24 + 2),  # so would float64
        ("float64,toward-zero", [(1, 1), (-(2**-100), 1)], 1 - 2**-53),
    ],
)
def test_known_results(name, pairs, expected):
    assert spelled([plain_dot(pairs, Accumulator.parse(name))]) == spelled([expected])


FLOAT8 = "e3m4 e4m3 e4m3fn e4m3fnuz e4m3b11fnuz e5m2 e5m2fnuz"


@pytest.mark.parametrize("format", ["float16", "bfloat16", *(f"float8_{kind}" for kind in FLOAT8.split())])
def test_rounding_matches_numpy_and_ml_dtypes_around_every_value(format):
    dtype = np.dtype(getattr(ml_dtypes, format, np.float16))
    with np.errstate(all="ignore"):
        values = np.arange(256**dtype.itemsize, dtype=f"u{dtype.itemsize}").view(dtype).astype(np.float64)
        values = np.unique(values[np.isfinite(values)])
        beyond = values[-1] + (values[-1] - values[-2]) / 2
        ties = np.append((values[1:] + values[:-1]) / 2, [beyond, -beyond]).astype(np.float32)
        x = np.concatenate([values, ties, np.nextafter(ties, np.inf), np.nextafter(ties, -np.inf)])
        np.testing.assert_array_equal(round_to(x, format), x.astype(np.float32).astype(dtype).astype(float))
    below = values[np.searchsorted(values, np.abs(x), side="right") - 1]
    np.testing.assert_array_equal(round_to(x, format, "toward-zero"), np.copysign(below, x))


@pytest.mark.parametrize("rounding", ROUNDINGS)
@pytest.mark.parametrize(("format", "exponent_bits"), [("float16", 5), ("bfloat16", 8), ("float32", 8)])
def test_sequential_sums_match_apytypes(format, exponent_bits, rounding):
    import apytypes

    random, bits = np.random.default_rng(2), {"exp_bits": exponent_bits, "man_bits": IEEE[format][0] - 1}
    a, b = (round_to(random.normal(size=shape), format) for shape in ((9, 200), (200, 7)))
    quantization = getattr(
        apytypes.QuantizationMode, "TIES_EVEN" if rounding == "nearest-even" else "TO_ZERO"
    )
    with apytypes.APyFloatAccumulatorContext(**bits, quantization=quantization):
        expected = apytypes.APyFloatArray.from_float(a, **bits) @ apytypes.APyFloatArray.from_float(b, **bits)
    np.testing.assert_array_equal(
        plain.dot(a, b, Accumulator(format, rounding=rounding)), expected.to_numpy()
    )
