"""Each TypeError in the steps of the ops that do not sum, with the cause that the message must name."""

import itertools
import tracemalloc

import numpy as np
import pytest

from opspec import evaluate
from opspec.project import Project
from opspec_check.numerics.conversion import cast_number


def f(*shape):
    return np.ones(shape, "float32")


def i(*shape):
    return np.zeros(shape, "int32")


def u(*shape):
    return np.zeros(shape, "uint8")


BIG = 2**31 - 1
LONG = np.broadcast_to(np.uint8(0), [2**26])

INVALID = [
    ("add", [f(2), f(3)], {}, "broadcast"),
    ("pow", [f(2), i(2)], {}, "b is int32"),
    ("equal", [f(2), f(3)], {}, "broadcast"),
    ("logicalAnd", [u(2), u(3)], {}, "broadcast"),
    ("logicalOr", [f(2), f(2)], {}, "must be uint8"),
    ("logicalNot", [i(2)], {}, "must be uint8"),
    ("isNaN", [i(2)], {}, "floating-point"),
    ("isInfinite", [u(2)], {}, "floating-point"),
    ("abs", [u(2)], {}, "input is uint8"),
    ("exp", [i(2)], {}, "input is int32"),
    ("relu", [u(2)], {}, "input is uint8"),
    ("elu", [f(2)], {"alpha": np.inf}, "finite"),
    ("prelu", [f(2), f(3)], {}, "broadcast"),
    ("prelu", [f(2), i(2)], {}, "slope is int32"),
    ("cast", [f(2), "float64"], {}, "dataType"),
    ("clamp", [f(2)], {"minValue": 2, "maxValue": 1}, "above"),
    ("clamp", [i(2)], {"minValue": 1.5, "maxValue": 1.4}, "above"),
    ("clamp", [np.int64([0])], {"minValue": 2**53 + 1, "maxValue": 2**53}, "above"),
    ("where", [f(2), f(2), f(2)], {}, "condition is float32"),
    ("where", [u(2), f(2), i(2)], {}, "falseValue is int32"),
    ("where", [u(3), f(2), f(1)], {}, "broadcast"),
    ("where", [u(1), f(2), f(3)], {}, "broadcast"),
    ("argMax", [f(2), 1], {}, "rank"),
    ("argMin", [f(), 0], {}, "rank"),
    ("argMin", [f(2), 0], {"outputDataType": "uint32"}, "int32 or int64"),
    ("concat", [[], 0], {}, "at least one"),
    ("concat", [[f(1)] * 8193, 0], {}, "8192"),
    ("concat", [[f(2)], 1], {}, "rank"),
    ("concat", [[f(2), i(2)], 0], {}, "data type"),
    ("concat", [[f(2, 2), f(2, 3)], 0], {}, "differ"),
    ("concat", [[f(2, 2), f(2)], 1], {}, "differ"),
    ("concat", [[LONG] * 32, 0], {}, "valid dimension"),
    ("expand", [f(2), [3]], {}, "broadcast"),
    ("expand", [f(2, 1), [2]], {}, "broadcast"),
    ("expand", [f(2), [1]], {}, "broadcast"),
    ("expand", [f(1), [0]], {}, "valid dimension"),
    ("reshape", [f(2), [3]], {}, "as many"),
    ("reshape", [f(2), [0, 2]], {}, "valid dimension"),
    ("reshape", [f(2), [-1]], {}, "range"),
    ("transpose", [f(2, 2)], {"permutation": [0]}, "exactly once"),
    ("transpose", [f(2, 2)], {"permutation": [0, 0]}, "exactly once"),
    ("transpose", [f(2, 2)], {"permutation": [0, 2]}, "exactly once"),
    ("reverse", [f(2)], {"axes": [1]}, "axes"),
    ("reverse", [f(2)], {"axes": [0, 0]}, "axes"),
    ("slice", [f(4), [0, 0], [1]], {}, "length"),
    ("slice", [f(4), [0], []], {}, "length"),
    ("slice", [f(4), [0], [1]], {"strides": []}, "length"),
    ("slice", [f(4), [0], [0]], {}, "is 0"),
    ("slice", [f(4), [0], [1]], {"strides": [0]}, "is 0"),
    ("slice", [f(4), [2], [3]], {}, "past the end"),
    ("split", [f(4), 2], {"axis": 1}, "rank"),
    ("split", [f(4), 0], {}, "number of parts"),
    ("split", [f(4), []], {}, "number of parts"),
    ("split", [f(8193), 8193], {}, "number of parts"),
    ("split", [f(4), 3], {}, "divide"),
    ("split", [f(4), [4, 0]], {}, "holds a 0"),
    ("split", [f(4), [1, 2]], {}, "add up"),
    ("pad", [f(2), [1, 1], [1]], {}, "length"),
    ("pad", [f(2), [1], []], {}, "length"),
    ("pad", [f(2), [2], [0]], {"mode": "reflection"}, "reflection"),
    ("pad", [f(2), [0], [2]], {"mode": "reflection"}, "reflection"),
    ("pad", [f(2), [1], [1]], {"mode": "symmetric"}, "one of"),
    ("pad", [f(2), [BIG], [0]], {}, "valid dimension"),
    ("tile", [f(2), [1, 1]], {}, "length"),
    ("tile", [f(2), [0]], {}, "is 0"),
    ("tile", [f(2), [-1]], {}, "valid dimension"),
    ("triangular", [f(2)], {}, "rank"),
    ("triangular", [f(2, 2)], {"diagonal": 2**31}, "range"),
    ("resample2d", [f(2, 2)], {}, "rank"),
    ("resample2d", [f(1, 1, 2, 2)], {"scales": [1]}, "two positive"),
    ("resample2d", [f(1, 1, 2, 2)], {"scales": [1, 0], "sizes": [1, 1]}, "two positive"),
    ("resample2d", [f(1, 1, 2, 2)], {"scales": [1, 0.4]}, "valid dimensions"),
    ("resample2d", [f(1, 1, 2, 2)], {"sizes": [1, 0]}, "valid dimensions"),
    ("resample2d", [f(1, 1, 2, 2)], {"sizes": [1, 1, 1]}, "valid dimensions"),
    ("resample2d", [f(1, 1, 2, 2)], {"axes": [2, 2]}, "different axes"),
    ("resample2d", [f(1, 1, 2, 2)], {"axes": [2, 4]}, "different axes"),
    ("resample2d", [f(1, 1, 2, 2)], {"axes": [2]}, "different axes"),
    ("gather", [f(2), f(1)], {}, "indices is float32"),
    ("gather", [f(2), i(1)], {"axis": 1}, "rank"),
    ("gatherElements", [f(2), i(1)], {"axis": 1}, "rank"),
    ("gatherElements", [f(2, 2), i(2)], {}, "rank"),
    ("gatherElements", [f(2, 2), i(2, 1)], {}, "differ"),
    ("gatherND", [f(2), i()], {}, "rank"),
    ("gatherND", [f(2), i(2)], {}, "last dimension"),
    ("scatterElements", [f(2), i(1), f(1)], {"axis": 1}, "rank"),
    ("scatterElements", [f(2), i(1), i(1)], {}, "updates is int32"),
    ("scatterElements", [f(2), i(1), f(2)], {}, "updates has the shape"),
    ("scatterElements", [f(2, 2), i(2, 1), f(2, 1)], {}, "differ"),
    ("scatterND", [f(2), i(2), f()], {}, "last dimension"),
    ("scatterND", [f(2, 3), i(1, 1), f(1, 2)], {}, "updates has the shape"),
    ("quantizeLinear", [f(4), f(), u()], {}, "rank"),
    ("quantizeLinear", [f(4), f(3), u(3)], {}, "divide"),
    ("quantizeLinear", [f(4), f(2), u(1)], {}, "zeroPoint has the shape"),
    ("quantizeLinear", [f(4), np.float16([1]), u(1)], {}, "scale is float16"),
    ("dequantizeLinear", [u(4), f(1), i(1)], {}, "zeroPoint is int32"),
    ("dequantizeLinear", [u(1), f(4), u(4)], {}, "divide"),
    ("squeeze", [f(1), [1]], {}, "axes"),
    ("unsqueeze", [f(1), [2]], {}, "axes"),
    ("unsqueeze", [f(1), [0, 0]], {}, "axes"),
    ("flatten", [f(1), 2], {}, "rank"),
]

TOO_LARGE = [
    ("add", [LONG, u(4, 1)], {}),
    ("where", [LONG, u(4, 1), u()], {}),
    ("concat", [[LONG] * 4, 0], {}),
    ("expand", [f(1), [BIG, BIG, BIG]], {}),
    ("reshape", [f(1), [1] * 100], {}),
    ("unsqueeze", [f(1), range(100)], {}),
    ("pad", [f(1), [2**30], [0]], {}),
    ("tile", [f(1, 1), [2**15, 2**15]], {}),
    ("gather", [f(1, 2**14), i(2**14)], {}),
    ("gatherND", [f(1, 2**14), i(2**14, 1)], {}),
    ("resample2d", [f(1, 1, 1, 1)], {"scales": [2**15, 2**15]}),
]


@pytest.mark.parametrize(("op", "arguments", "options", "cause"), INVALID, ids=[row[0] for row in INVALID])
def test_an_invalid_call_names_its_cause(op, arguments, options, cause):
    with pytest.raises(TypeError, match=f"^{op}: .*{cause}"):
        evaluate(op, *arguments, **options)


@pytest.mark.parametrize(("op", "arguments", "options"), TOO_LARGE, ids=[row[0] for row in TOO_LARGE])
def test_a_huge_output_is_refused_before_it_is_allocated(op, arguments, options):
    tracemalloc.start()
    try:
        with pytest.raises(TypeError, match="past the limit"):
            evaluate(op, *arguments, **options)
        assert tracemalloc.get_traced_memory()[1] < 2**25
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("data_type", Project().model.data_types)
def test_clamp_compares_its_bounds_after_the_cast(data_type):
    numbers = [-np.inf, -(2**63) + 1, -300, -30, -2.5, -1.5, -0.5, np.nan, 1.5, 2.5, 2048, 2049, 1e5, 1e30]
    x = np.zeros([], data_type)
    for low, high in itertools.product(numbers, numbers):
        if cast_number(low, data_type) > cast_number(high, data_type):
            with pytest.raises(TypeError, match="above"):
                evaluate("clamp", x, minValue=low, maxValue=high)
        else:
            assert evaluate("clamp", x, minValue=low, maxValue=high).dtype == data_type
