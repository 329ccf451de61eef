"""What the manual promises where WebNN leaves a result open."""

import numpy as np
import pytest

from opspec import evaluate

NAN, INF = np.nan, np.inf


def f(*values):
    return np.float32(values)


CHOICES = [
    ("max", [f(NAN, 1), f(1, NAN)], {}, [NAN, NAN]),
    ("min", [f(NAN, 1), f(1, NAN)], {}, [NAN, NAN]),
    ("clamp", [np.int8([-5, 5])], {"minValue": NAN}, [0, 5]),
    ("linear", [f(INF)], {"alpha": 0}, [NAN]),
    ("hardSigmoid", [f(INF)], {"alpha": 0}, [NAN]),
    ("leakyRelu", [f(-INF)], {"alpha": 0}, [NAN]),
    ("prelu", [f(-INF, 1, -1), f(0, INF, INF)], {}, [NAN, NAN, -INF]),
    ("argMax", [f(1, 3, 3), 0], {}, 1),
    ("argMin", [f(1, NAN, 0, NAN), 0], {}, 1),
    ("gatherND", [f(1, 2, 3), np.uint32([[2**32 - 1]])], {}, [3]),
    ("scatterND", [f(1, 2), np.int32([[0], [-2], [9]]), f(5, 6, 7)], {}, [6, 7]),
    ("scatterElements", [f(1, 2), np.int32([1, 1, -9]), f(5, 6, 7)], {}, [7, 6]),
    ("quantizeLinear", [f(NAN, 4), f(1, -2), np.int8([7, 7])], {}, [7, 5]),
    ("resample2d", [np.int8([[[[0, 1, 1, 2]]]])], {"mode": "linear", "sizes": [1, 2]}, [[[[0, 2]]]]),
]


@pytest.mark.parametrize(("op", "arguments", "options", "expected"), CHOICES, ids=[row[0] for row in CHOICES])
def test_the_documented_choice(op, arguments, options, expected):
    np.testing.assert_array_equal(evaluate(op, *arguments, **options), expected)
