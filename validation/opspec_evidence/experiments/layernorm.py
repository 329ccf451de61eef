"""LayerNorm in float16: a mean that is narrowed toward zero, against normalizing in float32.

The report (onnxruntime pull request 32896) gives a mean and one output, but not its input. The row here is
a reconstruction that fits those figures. All results are emulated.
"""

from typing import Any

import numpy as np

from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.profile import Profile
from opspec_check.numerics.rounding import ROUNDINGS
from opspec_check.runtime.builder import Builder, as_list
from opspec_evidence.figures import figure
from opspec_model import Model
from opspec_model.values.data_types import Array
from opspec_model.values.operand import Operand

PROPOSAL = "accumulation-precision"

ROW = [-2.0, -1.75, -1.5]
EPSILON = 1e-5
TOLERANCE = 0.002
REPORTED = {
    "source": "https://github.com/microsoft/onnxruntime/pull/32896",
    "mean": -1.7499998807907104,
    "narrowedMean": -1.7490234375,
    "middle": -0.004779815673828125,
    "tolerance": TOLERANCE,
}
WIDTHS = [3, 6, 64, 768, 4096]
_ROWS = 64


def run(model: Model) -> dict[str, Any]:
    exact = _exact(np.array([ROW]))[0]
    variants = []
    for normalized_in in ("float16", "float32"):
        for rounding in ROUNDINGS:
            mean, output = _shader(model, normalized_in, rounding)
            error = np.abs(output - exact).max()
            variants.append(
                {
                    "normalizedIn": normalized_in,
                    "narrowing": rounding,
                    "mean": mean,
                    "output": output.tolist(),
                    "largestError": figure(error),
                    "meetsTolerance": bool(error <= TOLERANCE),
                }
            )
    return {
        "reported": REPORTED,
        "note": "The report does not give its input; this row is a reconstruction that fits its figures.",
        "row": ROW,
        "epsilon": EPSILON,
        "exact": exact.tolist(),
        "variants": variants,
        "randomRows": _random_rows(model),
    }


def _shader(model: Model, normalized_in: str, rounding: str) -> tuple[float, Array]:
    """Statistics in float32, then the rest in `normalized_in`. Gives the mean as used, and the output."""
    builder = Builder(model, Profile(Accumulator("float32", rounding=rounding)))

    def call(name: str, *values: Any) -> Operand:
        return as_list(builder.call(name, *values))[0]

    x = builder.input(np.array(ROW, np.float32))
    # WGSL's division may be off by an ULP or two. One ULP low gives the reported mean.
    reciprocal = builder.input(np.asarray(np.nextafter(np.float32(1 / len(ROW)), np.float32(0))))
    mean = call("mul", call("reduceSum", x), reciprocal)
    variance = call("mul", call("reduceSumSquare", call("sub", x, mean)), reciprocal)
    inverse = call("reciprocal", call("sqrt", call("add", variance, call("constant", "float32", EPSILON))))
    x, mean, inverse = (call("cast", operand, normalized_in) for operand in (x, mean, inverse))
    output = call("cast", call("mul", call("sub", x, mean), inverse), "float16")
    return float(mean.data), output.data.astype(np.float64)


def _random_rows(model: Model) -> dict[str, Any]:
    """Run the op itself, on a backend that holds its statistics in float16 unless it is asked for more."""
    generator = np.random.default_rng(0)
    inputs = [generator.uniform(ROW[0], ROW[-1], (_ROWS, width)).astype(np.float16) for width in WIDTHS]

    def largest_errors(mode: Accumulator, options: dict[str, str]) -> list[float | None]:
        builder = Builder(model, Profile(mode))
        outputs = (as_list(builder.call("layerNormalization", builder.input(x), options))[0] for x in inputs)
        return [figure(np.abs(y.data - _exact(x)).max()) for x, y in zip(inputs, outputs, strict=True)]

    modes = [Accumulator("float16", order, r) for order in ("sequential", "pairwise") for r in ROUNDINGS]
    return {
        "data": f"{_ROWS} rows of each width, uniform from {ROW[0]} to {ROW[-1]}",
        "widths": WIDTHS,
        "largestErrors": [
            {
                "mode": mode.name,
                "default": largest_errors(mode, {}),
                "withFloat32": largest_errors(mode, {"accumulatorType": "float32"}),
            }
            for mode in modes
        ],
    }


def _exact(rows: Array) -> Array:
    x = rows.astype(np.float64)
    return np.asarray((x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + EPSILON))
