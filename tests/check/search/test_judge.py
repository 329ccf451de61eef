"""Single trials, whose kind follows from IEEE 754 and the formula."""

import numpy as np
import pytest

from opspec_check.search.judge import judge
from opspec_model.values.graph import Tensor

inf, nan = np.inf, np.nan
SOFTPLUS = "return b.log(b.add(b.exp(x), c(1)));"
SIGMOID = "return b.reciprocal(b.add(b.exp(b.neg(x)), c(1)));"
LOG_SUM_EXP = "return b.log(b.reduceSum(b.exp(x), options));"
LINEAR = "return b.add(b.mul(x, c(options.alpha)), c(options.beta));"
SHIFTED = "const e = b.exp(b.sub(x, b.reduceMax(x))); return b.div(e, b.reduceSum(e));"
SELECTING = "return b.where(b.lesser(x, c(0)), b.mul(slope, x), x);"
GUARDED = "return b.where(b.greater(x, c(10)), x, b.log(b.add(b.exp(x), c(1))));"


def faults_of(lab, values):
    tensors = {name: Tensor.of(value) for name, value in values.items() if isinstance(value, np.ndarray)}
    return judge(lab, lab.op.call(values | tensors))


def half(*numbers):
    return np.array(numbers, np.float16)


def single(*numbers):
    return np.array(numbers, np.float32)


@pytest.mark.parametrize(
    ("op", "body", "values", "expected"),
    [
        ("softplus", SOFTPLUS, {"input": half(1)}, None),
        ("softplus", SOFTPLUS, {"input": half(12)}, "overflow overflow"),
        ("softplus", SOFTPLUS, {"input": single(-20)}, "inaccurate rounding"),
        ("softplus", "return b.log(b.add(b.exp(x), c(2)));", {"input": single(1)}, "wrong value"),
        # Even float64 overflows, underflows or cancels here, but the formula is right.
        ("softplus", SOFTPLUS, {"input": single(1000)}, "overflow overflow"),
        ("softplus", SOFTPLUS, {"input": single(-50)}, "inaccurate rounding"),
        ("reduceLogSumExp", LOG_SUM_EXP, {"input": single(-740)}, "overflow underflow"),
        ("reduceLogSumExp", LOG_SUM_EXP, {"input": single(-1000)}, "overflow underflow"),
        # The output is finite, 0, where it should be 6.1e-6. At -100 it is right.
        ("sigmoid", SIGMOID, {"input": half(-12)}, "overflow overflow"),
        ("sigmoid", SIGMOID, {"input": half(-100)}, None),
        ("softplus", GUARDED, {"input": half(100)}, None),
        # The tolerance of so long an axis is wider than the type.
        ("softmax", SHIFTED, {"input": np.zeros(2**16, np.float16), "axis": 0}, "overflow overflow"),
        # 0.1 is not a float16, and no method in float16 could get 0.1 × 10 − 1.0001 right.
        ("linear", LINEAR, {"input": half(10), "alpha": 0.1, "beta": -1.0001}, None),
        ("linear", LINEAR, {"input": half(40000), "alpha": 2, "beta": -60000}, "overflow overflow"),
        ("linear", LINEAR, {"input": half(40000), "alpha": 2}, None),
        ("relu", "return b.mul(x, b.cast(b.greater(x, c(0)), x.dataType));", {"input": single(-1)}, None),
        (
            "relu",
            "return b.mul(x, b.cast(b.greater(x, c(0)), x.dataType));",
            {"input": single(-inf)},
            "wrong value",
        ),
        ("relu", "return b.where(b.greater(x, c(0)), x, c(0));", {"input": single(nan)}, None),
        ("tanh", "return b.where(b.isNaN(x), c(0), b.tanh(x));", {"input": single(nan)}, "wrong value"),
        # A NaN has to come through only where the result depends on that element.
        ("prelu", SELECTING, {"input": single(1), "slope": single(nan)}, None),
        ("prelu", "return b.relu(x);", {"input": single(-1), "slope": single(nan)}, "wrong value"),
        # The two differ by less than a double shows.
        ("relu", "return b.sub(x, c(1));", {"input": np.array([2**62 + 1])}, "wrong value"),
        # The allowance for cancellation does not bring a number near a NaN.
        ("elu", "return b.where(b.isNaN(x), c(0), b.elu(x));", {"input": single(nan)}, "wrong value"),
        ("softmax", "return b.expand(c(0), x.shape);", {"input": single(inf, inf), "axis": 0}, None),
        ("relu", "return b.cast(b.relu(x), 'float32');", {"input": half(1)}, "wrong type"),
        ("relu", "return b.reshape(b.relu(x), []);", {"input": half(1)}, "wrong shape"),
        ("split", "return [x];", {"input": half(1, 2), "splits": 2}, "wrong count"),
    ],
)
def test_kind(lab_for, op, body, values, expected):
    faults = faults_of(lab_for(op, body), values)
    assert [f"{fault.kind} {fault.symptom}" for fault in faults] == ([expected] if expected else [])


def test_integers_that_wrap_are_open(lab_for):
    lab = lab_for("reduceL1", "return b.cast(b.reduceSum(b.abs(b.cast(x, 'float32'))), x.dataType);")
    assert faults_of(lab, {"input": np.array([2**30] * 3, np.int32)}) == []
    assert faults_of(lab, {"input": np.array([2**30, 60], np.int32)})[0].kind == "inaccurate"


def test_a_tie_rounded_the_wrong_way_is_wrong_although_within_tolerance(lab_for):
    lab = lab_for("quantizeLinear", "return b.cast(b.floor(b.add(b.div(x, scale), c(0.5))), 'uint8');")
    values = {"input": single(2.5), "scale": single(1), "zeroPoint": np.zeros(1, np.uint8)}
    (fault,) = faults_of(lab, values)
    assert (fault.kind, fault.miss.tolerance.value) == ("wrong", 0)


def test_a_call_that_the_op_refuses_says_nothing(lab_for):
    assert faults_of(lab_for("softmax", "throw 1;"), {"input": half(1), "axis": 1}) is None
