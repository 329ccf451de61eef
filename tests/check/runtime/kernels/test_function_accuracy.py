"""Kernels against mpmath on a sample, then decompositions against those kernels on far more values."""

import mpmath
import numpy as np
import pytest

from opspec import evaluate
from opspec_check.analysis.tolerances import tolerance_of
from opspec_check.numerics.distances import farthest, ulp_distances
from opspec_check.runtime.builder import Builder

TRUE = {
    "exp": mpmath.exp,
    "log": mpmath.log,
    "sqrt": mpmath.sqrt,
    "sin": mpmath.sin,
    "cos": mpmath.cos,
    "tan": mpmath.tan,
    "erf": mpmath.erf,
    "tanh": mpmath.tanh,
    "sigmoid": lambda x: 1 / (1 + mpmath.exp(-x)),
    "softplus": lambda x: mpmath.log1p(mpmath.exp(x)),
    "softsign": lambda x: x / (1 + abs(x)),
    "elu": lambda x: x if x > 0 else mpmath.expm1(x),
    "gelu": lambda x: x * mpmath.ncdf(x),
    "hardSwish": lambda x: x * max(0, min(6, x + 3)) / 6,
}
ACTIVATIONS = ["softplus", "tanh", "sigmoid", "elu", "gelu", "hardSwish", "softsign"]
EVERY_FLOAT16 = np.arange(2**16, dtype="uint16").view("float16")


def sample(data_type, count):
    """Spread over every exponent, and densely where the functions bend and their tails fade."""
    rng, size = np.random.default_rng(0), np.dtype(data_type).itemsize
    anywhere = np.frombuffer(rng.bytes(count * size), data_type)
    ranges = [rng.uniform(-end, end, count) for end in (2, 16, 110)]
    return np.concatenate([anywhere[np.isfinite(anywhere)], *ranges]).astype(data_type)


def as_wrong_as_wpt_allows(event):
    """Moves each float32 result up or down by the whole tolerance of the op that made it."""
    data = event.output.data
    if event.call is None or data.dtype != np.float32:
        return None
    tolerance = tolerance_of([event.call], "float32")
    signs = np.random.default_rng(event.number).choice([-1, 1], data.shape)
    with np.errstate(all="ignore"):
        unit = np.spacing(abs(data)) if tolerance.metric == "ULP" else 1
        moved = (data + signs * tolerance.value * unit).astype(np.float32)
    return np.where(np.isfinite(moved), moved, data)


def scaled_error(result, true):
    return np.max(abs(result.astype(float) - true) / (1 + abs(true.astype(float))))


def decomposed(builder, op, x, **options):
    values = [builder.input(x), options]
    return builder.decompose(builder.bind(builder.model.op(op), values)).data


def worst(builder, op, x, **options):
    return farthest(decomposed(builder, op, x, **options), evaluate(op, x, **options), x.dtype.name, "ULP")


@pytest.mark.parametrize("data_type", ["float32", "float16"])
@pytest.mark.parametrize("op", TRUE)
def test_the_kernel_is_correctly_rounded(op, data_type):
    x = sample(data_type, 100)
    x = abs(x) if op in ("log", "sqrt") else x
    with mpmath.workprec(120):
        true = np.array([float(TRUE[op](mpmath.mpf(value))) for value in x.tolist()])
    assert farthest(evaluate(op, x), true, data_type, "ULP").distance == 0


@pytest.mark.parametrize("op", ACTIVATIONS)
def test_the_decomposition_is_within_2_ulp_on_every_float16(model, op):
    assert worst(Builder(model), op, EVERY_FLOAT16).distance <= 2


def test_an_activation_makes_at_most_14_operations(model):
    counts = {}
    for op in (op for op in model.ops.values() if "Activation" in op.definition.category):
        events = []
        builder = Builder(model, observer=events.append)
        x = builder.input(np.float16([1]))
        builder.decompose(
            builder.bind(op, [x if name in op.inputs else 0 for name in op.definition.arguments])
        )
        counts[op.name] = sum(event.method != "constant" for event in events)
    assert {*ACTIVATIONS, "softmax"} <= counts.keys() and counts["linear"] == 4
    assert max(counts.values()) <= 14, counts


@pytest.mark.parametrize("op", ACTIVATIONS)
def test_in_float32_it_meets_its_tolerance_or_the_bounds_of_a_caveat(model, op):
    x, definition = sample("float32", 30_000), model.op(op).definition
    result, true = decomposed(Builder(model), op, x), evaluate(op, x)
    is_fine = ulp_distances(result, true, "float32") <= float(definition.tolerance.for_type("float32"))
    for caveat in (caveat for caveat in definition.caveats if caveat.kind == "inaccurate"):
        (name, sizes), bound = *caveat.where.items(), caveat.max_error.absolute
        is_fine |= (abs(x if name == "input" else true) < sizes.below) & (abs(result - true) <= bound)
    assert x[~is_fine].tolist() == []
    assert scaled_error(result, true) <= 2e-7


# WPT lets exp be 32 ULP off, which is 4e-6 of its value, and log and erf 2^-10. A snippet hands that on
# and does not magnify it, except that gelu multiplies erf by up to 15 / 2.
@pytest.mark.parametrize("op", ACTIVATIONS)
def test_it_relies_on_no_primitive_being_more_accurate_than_wpt_requires(model, op):
    x = sample("float32", 10_000)
    x = x[abs(x) < 1e38]
    result, true = decomposed(Builder(model, observer=as_wrong_as_wpt_allows), op, x), evaluate(op, x)
    handed_on = {"softplus": 2**-10, "gelu": 7.5 * 2**-10}.get(op, 0)
    assert scaled_error(decomposed(Builder(model), op, x), true) < scaled_error(result, true)
    assert scaled_error(result, true) <= handed_on + 5e-6


def test_a_correction_that_relies_on_an_exact_log_fails_that_test(model):
    """Kahan's exp(x) - 1, as (exp(x) - 1) x / log(exp(x))."""
    builder, x = Builder(model, observer=as_wrong_as_wpt_allows), np.linspace(-1, -1e-4, 10_000, dtype="f")

    def call(op, *operands):
        return builder.apply(builder.bind(model.op(op), operands))

    power = call("exp", builder.input(x))
    plain = call("sub", power, builder.input(np.float32(1)))
    corrected = call("mul", plain, call("div", builder.input(x), call("log", power)))
    assert scaled_error(plain.data, np.expm1(x)) <= 5e-6 < 1e-3 < scaled_error(corrected.data, np.expm1(x))


@pytest.mark.parametrize("op", ["tanh", "softsign", "hardSwish", "gelu"])
def test_a_zero_keeps_its_sign(model, op):
    zeros = np.float32([0.0, -0.0])
    for result in (evaluate(op, zeros), decomposed(Builder(model), op, zeros)):
        assert result.tobytes() == zeros.tobytes()


# These are not own cases: WebNN's steps cast alpha to the input's type, so its snippets may overflow here.
@pytest.mark.parametrize("alpha", [-131072.5, 1e30, 1e-10])
@pytest.mark.parametrize("op", ["elu", "leakyRelu", "linear", "hardSigmoid"])
def test_alpha_may_lie_beyond_float16(model, op, alpha):
    assert worst(Builder(model), op, EVERY_FLOAT16, alpha=alpha).distance <= 1


@pytest.mark.parametrize("op", ["elu", "leakyRelu"])
def test_no_alpha_affects_the_positive_side(model, op):
    assert decomposed(Builder(model), op, np.float32([0, 3]), alpha=1e39).tolist() == [0, 3]


def test_the_caveat_of_linear_is_needed(model):
    x, options = np.float32(3e38), {"alpha": 2, "beta": -3e38}
    assert evaluate("linear", x, **options) == x
    assert decomposed(Builder(model), "linear", x, **options) == np.inf
