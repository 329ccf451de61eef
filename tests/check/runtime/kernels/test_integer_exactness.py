"""Integer kernels and decompositions against Python's own integers, at the ends of every type."""

import math
import operator
from fractions import Fraction

import numpy as np
import pytest

from opspec import evaluate
from opspec_check.runtime.builder import Builder

INTEGERS = ["int8", "uint8", "int32", "uint32", "int64", "uint64"]
SIGNED = ["int8", "int32", "int64"]


def power(a, b):
    if b >= 0:
        return pow(a, b, 2**64)
    return a ** (b % 2) if abs(a) == 1 else 0


BINARY = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": lambda a, b: math.trunc(Fraction(a, b)) if b else 0,
    "pow": power,
    "max": max,
    "min": min,
    "equal": operator.eq,
    "notEqual": operator.ne,
    "greater": operator.gt,
    "greaterOrEqual": operator.ge,
    "lesser": operator.lt,
    "lesserOrEqual": operator.le,
}
UNARY = {"abs": abs, "neg": operator.neg, "sign": lambda x: (x > 0) - (x < 0), "relu": lambda x: max(x, 0)}


def edges(data_type):
    low, high = np.iinfo(data_type).min, np.iinfo(data_type).max
    values = {low, low + 1, -7, -2, -1, 0, 1, 2, 7, 2**53, 2**53 + 1, high // 3, high - 1, high}
    return sorted(value for value in values if low <= value <= high)


def wrapped(value, data_type):
    low, high = np.iinfo(data_type).min, np.iinfo(data_type).max
    return (value - low) % (high - low + 1) + low


def both_ways(model, op, *arrays, **options):
    """The kernel's result, and the decomposition's if there is one."""
    builder = Builder(model)
    values = [*map(builder.input, arrays), options]
    call = builder.bind(model.op(op), values)
    decomposed = [builder.decompose(call)] if call.op.definition.decomposition else []
    return [operand.data.tolist() for operand in (builder.apply(call), *decomposed)]


@pytest.mark.parametrize("data_type", INTEGERS)
@pytest.mark.parametrize("op", BINARY)
def test_binary(op, data_type):
    values = edges(data_type)
    x = np.array(values, data_type)
    expected = [[wrapped(BINARY[op](a, b), data_type) for b in values] for a in values]
    assert evaluate(op, x[:, None], x).tolist() == expected
    assert evaluate(op, x[0], x[-1]).tolist() == expected[0][-1]


@pytest.mark.parametrize("data_type", SIGNED)
def test_signs(model, data_type):
    values = edges(data_type)
    x = np.array(values, data_type)
    for op, function in UNARY.items():
        for result in both_ways(model, op, x):
            assert result == [wrapped(function(value), data_type) for value in values]
    for result in both_ways(model, "prelu", x[:, None], x):
        assert result == [[wrapped(a * b if a < 0 else a, data_type) for b in values] for a in values]


@pytest.mark.parametrize("data_type", INTEGERS)
def test_casts(data_type):
    low, high = np.iinfo(data_type).min, np.iinfo(data_type).max
    for source in INTEGERS:
        result = evaluate("cast", np.array(edges(source), source), data_type)
        assert result.tolist() == [wrapped(value, data_type) for value in edges(source)]
    beyond = np.float32([np.nan, np.inf, -np.inf, 1e30, -1e30])
    assert evaluate("cast", beyond, data_type).tolist() == [0, high, low, high, low]


@pytest.mark.parametrize("data_type", INTEGERS)
def test_numbers_in_options(model, data_type):
    values = edges(data_type)
    x, low, high = np.array(values, data_type), values[1], values[-2]
    for result in both_ways(model, "clamp", x, minValue=low, maxValue=high):
        assert result == [low, *values[1:-1], high]
    # Both bounds saturate, so they are in order after the cast.
    for result in both_ways(model, "clamp", x, minValue=1e30, maxValue=1e25):
        assert result == [values[-1]] * len(values)
    assert evaluate("pad", x, [1], [0], value=high).tolist() == [high, *values]


@pytest.mark.parametrize("data_type", ["int8", "uint8", "int32", "uint32"])
def test_quantization_at_the_ends_of_the_type(model, data_type):
    zeros, floats = edges(data_type), [-(2.0**40), -(2.0**31), -300, -2.5, 0, 1.5, 255, 2.0**32, 2.0**100]
    zero, scale = np.array([zeros], data_type), np.ones([1, len(zeros)], "float32")
    x = np.float32(floats)[:, None].repeat(len(zeros), 1)
    expected = [[min(max(round(value) + z, zeros[0]), zeros[-1]) for z in zeros] for value in floats]
    assert both_ways(model, "quantizeLinear", x, scale, zero) == [expected, expected]
    expected = np.float32([[value - z for z in zeros] for value in zeros]).tolist()
    assert both_ways(model, "dequantizeLinear", zero.T.repeat(len(zeros), 1), scale, zero) == [expected] * 2
