"""Kernels against mpmath on a sample, then decompositions against those kernels on far more values."""

import mpmath
import numpy as np
import pytest

from opspec import evaluate
from opspec_check.numerics.distances import farthest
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


class SloppyBuilder(Builder):
    """A backend whose exp, log and erf are up to 3 ULP off."""

    def apply(self, call):
        result = super().apply(call)
        if call.op.name not in ("exp", "log", "erf"):
            return result
        data = result.data
        steps = np.random.default_rng(len(call.op.name) + ord(call.op.name[1])).integers(-3, 4, data.shape)
        with np.errstate(all="ignore"):
            nudged = (data + steps * np.spacing(data)).astype(data.dtype)
        return self.input(np.where(np.isfinite(data) & (data != 0), nudged, data))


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


@pytest.mark.parametrize("backend", [Builder, SloppyBuilder])
@pytest.mark.parametrize("op", ACTIVATIONS)
def test_the_decomposition_is_within_1_ulp_on_every_float16(model, op, backend):
    assert worst(backend(model), op, EVERY_FLOAT16).distance <= 1


@pytest.mark.parametrize("op", ACTIVATIONS)
def test_the_decomposition_meets_its_tolerance_across_float32(model, op):
    tolerance = float(model.op(op).definition.tolerance.for_type("float32"))
    assert worst(Builder(model), op, sample("float32", 30_000)).distance <= tolerance


@pytest.mark.parametrize("op", ["softplus", "tanh", "sigmoid", "elu"])
def test_it_still_does_when_exp_and_log_are_3_ulp_off(model, op):
    x = sample("float32", 30_000)
    tolerance = float(model.op(op).definition.tolerance.for_type("float32"))
    assert worst(Builder(model), op, x).distance < worst(SloppyBuilder(model), op, x).distance <= tolerance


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
