import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

import opspec

ROW, COLUMN = np.ones((1, 4096), np.float16), np.ones((4096, 1), np.float16)


def test_the_accumulator_is_the_backends_and_the_option_wins_where_wider():
    half = opspec.Accumulator("float16", order="sequential", rounding="nearest-even", fused=False)
    assert half == opspec.Accumulator("float16")
    assert opspec.evaluate("matmul", ROW, COLUMN).item() == 4096
    assert opspec.evaluate("matmul", ROW, COLUMN, accumulator=half).item() == 2048
    assert opspec.evaluate("matmul", ROW, COLUMN, accumulator=half, accumulatorType="float32").item() == 4096
    assert opspec.evaluate("matmul", ROW, COLUMN, accumulator="float32", accumulatorType="float16") == 4096


def test_numpy_in_numpy_out():
    x = np.arange(6, dtype=np.int32).reshape(2, 3)
    total = opspec.evaluate("reduceSum", x, axes=np.array([1]))
    assert (total.tolist(), total.dtype) == ([3, 12], np.int32)
    halves = opspec.evaluate("split", x, splits=2)
    assert [half.tolist() for half in halves] == [[[0, 1, 2]], [[3, 4, 5]]]
    assert not np.shares_memory(halves[0], x)
    assert opspec.evaluate("cast", x, np.float16).dtype == np.float16


@pytest.mark.parametrize("dtype", [ml_dtypes.bfloat16, ml_dtypes.float8_e5m2])
def test_low_precision_inputs(dtype):
    ones = np.ones(1024, dtype)
    assert opspec.evaluate("reduceSum", ones).dtype == dtype
    assert float(opspec.evaluate("reduceSum", ones)) == 1024
    assert float(opspec.evaluate("reduceSum", ones, accumulator=opspec.Accumulator("bfloat16"))) == 256
    image = np.array([[[[1, 2], [3, 4]]]], dtype)
    assert opspec.evaluate("maxPool2d", image).item() == 4
    assert opspec.evaluate("conv2d", image, np.ones_like(image)).item() == 10


def test_threads_may_share_an_op_that_its_decomposition_defines():
    ones = np.ones((1, 8, 8, 8, 8), np.float32)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: opspec.evaluate("conv3d", ones, ones).item(), range(16))) == {4096}


def test_any_real_number_is_a_number():
    assert opspec.evaluate("clamp", ROW, maxValue=Fraction(1, 2)).max() == 0.5


@pytest.mark.parametrize(
    ("integer", "to", "accumulator", "expected"),
    [
        (np.int64(2**60 + 2**52 + 1), "bfloat16", None, 2**60 + 2**53),
        (np.int64(1 - 2**60), "float32", "float32,toward-zero", 2**36 - 2**60),
        (np.int64(-(2**63)), "float32", "float32,toward-zero", -(2**63)),
        (np.uint64(2**64 - 1), "float32", "float32,toward-zero", 2**64 - 2**40),
        (np.int8(-128), "bfloat16", None, -128),
    ],
)
def test_an_integer_is_rounded_once(integer, to, accumulator, expected):
    assert float(opspec.evaluate("cast", integer, to, accumulator=accumulator)) == expected


@pytest.mark.parametrize(
    ("call", "options", "error", "cause"),
    [
        (("matmull", ROW, COLUMN), {}, ValueError, "did you mean 'matmul'"),
        (("matmul", ROW), {}, TypeError, "b is missing"),
        (("matmul", ROW, ROW), {}, TypeError, "matmul"),
        (("reduceSum", ROW), {"axis": 1}, TypeError, "did you mean 'axes'"),
        (("reduceSum", ROW, [1]), {}, TypeError, "by keyword"),
        (("relu", ROW), {"input": ROW}, TypeError, "input twice"),
        ((ROW, "relu"), {}, TypeError, "op's name"),
        (("clamp", ROW), {"minValue": 1j}, TypeError, "complex cannot stand for"),
        (("relu", np.ones(2)), {}, TypeError, "no float64"),
        (("relu", [1, 2]), {}, TypeError, "numpy array"),
        (("expand", ROW, [2**20, 4096]), {}, TypeError, "that WebNN allows"),
    ],
)
def test_a_bad_call_says_why(call, options, error, cause):
    with pytest.raises(error, match=cause):
        opspec.evaluate(*call, **options)


def test_nothing_is_compiled_unless_sums_are_emulated():
    program = (
        "import sys, numpy, opspec; x = numpy.ones((256, 256), 'float16'); opspec.evaluate('matmul', x, x); "
        "print(sorted({'llvmlite', 'bikeshed', 'jinja2'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
