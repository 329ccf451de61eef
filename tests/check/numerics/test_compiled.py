"""The compiled path against the plain one, bit for bit."""

import os
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest

from opspec_check.numerics import plain, sums
from opspec_check.numerics.accumulator import MODES, SUM_FORMATS, Accumulator
from opspec_check.numerics.compiled import driver
from opspec_check.numerics.compiled.halves import as_float32
from opspec_check.numerics.compiled.processor import Processor, host
from opspec_check.numerics.rounding import ROUNDINGS

HALF = Accumulator("float16")
# The number of random accumulators; raise it for a longer search.
TRIALS = int(os.environ.get("OPSPEC_NUMERICS_TRIALS", "30"))


class WideRegisters(Processor):
    """The code for AVX-512's registers, which LLVM splits where the processor has narrower ones."""

    vector_bytes = 64


def assert_same_bits(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)
    assert (np.signbit(actual) == np.signbit(expected))[expected == 0].all()


def assert_dot_matches(a, b, mode, processor=None):
    with np.errstate(all="ignore"):
        expected = plain.dot(a.astype(np.float64), b.astype(np.float64), mode)
    assert_same_bits(driver.dot(a, b, mode, processor), expected)


@np.errstate(all="ignore")
def hostile(random, shape, dtype, powers, specials=False):
    """Each row has its own scale. Few significant bits make ties and cancellation common."""
    coarse = random.integers(-4, 5, shape) * 2.0 ** random.integers(-6, 1, shape)
    values = np.where(random.random(shape) < 0.5, random.normal(size=shape), coarse)
    values *= 2.0 ** random.integers(*powers, (*shape[:-1], 1))
    if specials:
        values.flat[random.integers(values.size, size=4)] = [np.inf, -np.inf, np.nan, -0.0]
    return values.astype(dtype)


def matrices(random, dtype, powers, specials=False, shape=(21, 37, 35)):
    m, k, n = shape
    return hostile(random, (m, k), dtype, powers, specials), hostile(random, (n, k), dtype, powers).T


@pytest.mark.parametrize("mode", MODES, ids=lambda mode: mode.name)
def test_each_mode(mode):
    random = np.random.default_rng(0)
    assert_dot_matches(*matrices(random, np.float16, (-14, 3)), mode)
    assert_dot_matches(*matrices(random, np.float16, (-14, 12), specials=True), mode)
    x = hostile(random, (2, 40), np.float16, (-3, 3))
    assert_same_bits(driver.running_total(x, mode), plain.running_total(x.astype(np.float64), mode))


@pytest.mark.parametrize("seed", range(TRIALS))
def test_any_accumulator_on_any_input_type_and_processor(seed):
    random = np.random.default_rng(seed)

    def pick(*choices):
        return choices[random.integers(len(choices))]

    size = pick(1, 2, 3, 8)
    mode = Accumulator(
        pick("float16", *SUM_FORMATS),
        rounding=pick(*ROUNDINGS),
        fused=pick(False, True),
        flush=pick(False, False, True),
        **pick(
            {},
            {"order": "pairwise"},
            {"order": "lanes", "lanes": size},
            {"order": "blocks", "block": size, "inner": pick(*SUM_FORMATS)},
            {"order": "aligned", "block": size, "aligned_bits": pick(3, 23, 40)},
        ),
    )
    dtype, powers = pick(
        (np.float16, (-20, 3)),
        (np.float16, (-20, 14)),
        (ml_dtypes.bfloat16, (-30, 20)),
        (ml_dtypes.bfloat16, (-80, 70)),
        (ml_dtypes.float8_e4m3fn, (-6, 5)),
        (ml_dtypes.float8_e5m2, (-14, 12)),
        (np.float32, (-14, 9)),
        (np.float32, (-80, 70)),
        (np.float64, (-14, 9)),
        (np.float64, (-540, 520)),
    )
    shape = pick(1, 2, 19), pick(1, 5, 26), pick(1, 3, 37)
    processor = pick(host(), WideRegisters(host().features), Processor(frozenset()))
    assert_dot_matches(*matrices(random, dtype, powers, pick(False, False, True), shape), mode, processor)


@pytest.mark.parametrize("name", ["float16", "float16,fused", "float16,toward-zero,flush", "float32,fused"])
def test_a_processor_without_half_conversion_or_fused_multiply_add(name):
    a, b = matrices(np.random.default_rng(0), np.float16, (-14, 12), specials=True)
    assert_dot_matches(a, b, Accumulator.parse(name), Processor(frozenset()))


@pytest.mark.parametrize("name", ["float16", "float16,toward-zero", "float16,lanes=8,fused"])
def test_sixteen_sums_in_a_register(name):
    a, b = matrices(np.random.default_rng(0), np.float16, (-14, 12), specials=True)
    assert_dot_matches(a, b, Accumulator.parse(name), WideRegisters(host().features))


@pytest.mark.parametrize("format", ["float16", "bfloat16"])
def test_shortcuts_round_every_product_and_sum_of_two_significands(format):
    significands, mode = np.arange(1024, 2048) / 1024, Accumulator(format)
    for scale in (1, -(2.0**-15)):  # the second straddles float16's smallest normal number
        assert_dot_matches(significands[:, None] * scale, significands[None, :], mode)
    ones = np.ones(1024)
    for scale in (1, -(2.0**-10)):
        assert_dot_matches(np.stack([significands, ones], 1), np.stack([ones, significands * scale]), mode)


def test_batches_broadcast_and_strides_do_not_matter():
    random = np.random.default_rng(0)
    a, b = hostile(random, (2, 1, 5, 18), np.float32, (0, 1)), hostile(random, (3, 40, 9), np.float32, (0, 1))
    assert_dot_matches(a[..., ::-2], b.mT, HALF)
    assert_dot_matches(np.broadcast_to(a[0, 0, 0, :9], (50, 9)), b[0, :2].T, HALF)


def test_every_float16_value_arrives_intact_in_any_layout():
    values = np.arange(2**16 + 49, dtype=np.uint32).astype(np.uint16).view(np.float16)
    square = values[: 2**16].reshape(256, 256)
    for x in (values[1:-1], values[::-3], square.T, square[:, 3:]):
        with np.errstate(invalid="ignore"):
            assert_same_bits(as_float32(x, host()), x.astype(np.float32))


def test_wide_matrices():
    assert_dot_matches(
        *(x.copy() for x in matrices(np.random.default_rng(0), np.float16, (0, 1), shape=(2, 37, 1030))), HALF
    )


def test_long_rows():
    ones = np.ones((2, 65536), np.float16)
    assert sums.total(ones, HALF).tolist() == [2048, 2048]
    assert sums.total(ones / 2, Accumulator("float16", "pairwise")).tolist() == [32768, 32768]
    assert sums.running_total(ones, HALF)[1].tolist() == [min(k + 1, 2048) for k in range(65536)]


def test_threads_share_the_work(monkeypatch):
    monkeypatch.setattr(driver, "_TERMS_PER_THREAD", 1)
    monkeypatch.setattr(driver, "usable_processors", lambda: 5)
    assert_dot_matches(*matrices(np.random.default_rng(0), np.float16, (-14, 3)), HALF)


LIFE_CYCLE = """
import os, sys
import numpy as np
from opspec_check.numerics import sums
from opspec_check.numerics.accumulator import Accumulator

small, large = np.ones((8, 8), np.float16), np.ones((48, 4096), np.float16)
sums.dot(small, small, Accumulator())
sums.dot(large, large.T, None)
assert "llvmlite" not in sys.modules
assert (sums.dot(large, large.T, Accumulator()) == 2048).all() and "llvmlite" in sys.modules
if hasattr(os, "fork"):
    if os.fork() == 0:
        totals = [sums.dot(large, large.T, Accumulator(name)).max() for name in ("float16", "float32")]
        os._exit(totals != [2048, 4096])
    assert os.wait()[1] == 0
"""


def test_small_sums_compile_nothing_and_a_forked_process_can_go_on():
    subprocess.run([sys.executable, "-c", LIFE_CYCLE], check=True, timeout=120)


def test_without_llvmlite_the_plain_path_gives_the_same_sums():
    script = LIFE_CYCLE.partition("sums.dot")[0] + (
        "sys.modules['llvmlite'] = None\nassert (sums.dot(large, large.T, Accumulator()) == 2048).all()"
    )
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)
