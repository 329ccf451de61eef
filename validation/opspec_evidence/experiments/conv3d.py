"""Conv3D in float16: why multiples of 0.5 hide the accumulator, and how far a stack of layers drifts.

The report (onnxruntime pull request 32357) measured a 3D U-Net on a GPU. This is a plain stack of layers
with random weights, emulated: its figures stand beside the reported ones, and do not reproduce them.
"""

import math
from typing import Any

import numpy as np

from opspec_check.numerics.accumulator import MODES, Accumulator
from opspec_check.numerics.profile import Profile
from opspec_check.runtime.builder import Builder, as_list
from opspec_evidence.figures import figure
from opspec_model import Model
from opspec_model.values.data_types import Array

PROPOSAL = "accumulation-precision"

TESTED_CHANNELS = [1, 3, 4, 6, 7]
REPORTED = {
    "source": "https://github.com/microsoft/onnxruntime/pull/32357",
    "channels": TESTED_CHANNELS,
    "oneLayerPercent": 0.069,
    "uNetPercent": 0.872,
}
LAYERS = 30
CHANNELS = 32  # the reported network's base width
VOLUME = [8, 8, 8]

_FILTER = [3, 3, 3]
_SAME = {"padding": [1] * 6}
_HALF = Accumulator("float16")
# float16 holds every multiple of 0.25 up to this.
_EXACT_UP_TO = 2048 * 0.25


def run(model: Model) -> dict[str, Any]:
    exactness = [_exactness(model, c, _safe_magnitude(c)) for c in TESTED_CHANNELS]
    return {
        "reported": REPORTED,
        "note": (
            f"The models differ. The report's is a 3D U-Net on a GPU; this is {LAYERS} emulated layers of "
            "3×3×3 conv3d and relu with random weights. The report does not define its relative difference; "
            "ours is the mean absolute difference over the mean absolute value, in percent."
        ),
        "exactness": exactness,
        # Multiples of 0.5 alone are not enough: the same values, at the width of the reported network.
        "pastTheLimit": _exactness(model, CHANNELS, exactness[-1]["largestValue"]),
        "oneLayer": _one_layer(model),
        "drift": _drift(model),
    }


def _conv3d(model: Model, mode: Accumulator | None, x: Array, filter: Array, **options: Any) -> Array:
    builder = Builder(model, Profile(mode))
    options = {key: builder.input(value) if key == "bias" else value for key, value in options.items()}
    return as_list(builder.call("conv3d", builder.input(x), builder.input(filter), options))[0].data


def _largest_sum(channels: int, magnitude: float) -> float:
    """No partial sum of the products and the bias, in any order, can exceed this."""
    return channels * math.prod(_FILTER) * magnitude**2 + magnitude


def _safe_magnitude(channels: int) -> float:
    return max(halves / 2 for halves in range(64) if _largest_sum(channels, halves / 2) <= _EXACT_UP_TO)


def _exactness(model: Model, channels: int, magnitude: float) -> dict[str, Any]:
    """Find the modes that give exact sums, on values of either sign, positive ones, and the largest."""
    generator, most = np.random.default_rng(channels), int(2 * magnitude)

    def halves(shape: list[int]) -> Array:
        return np.concatenate([generator.integers(least, most + 1, shape) for least in (-most, 1, most)]) / 2

    x, filter, bias = halves([8, channels, *_FILTER]), halves([4, channels, *_FILTER]), halves([4])
    exact = x.reshape(len(x), -1) @ filter.reshape(len(filter), -1).T + bias
    x, filter, bias, exact = (array.astype(np.float16) for array in (x, filter, bias, exact))
    modes = [mode for mode in MODES if mode.meets("float16")]
    outputs = (_conv3d(model, mode, x, filter, bias=bias).reshape(exact.shape) for mode in modes)
    return {
        "channels": channels,
        "terms": channels * math.prod(_FILTER) + 1,
        "largestValue": magnitude,
        "largestSum": _largest_sum(channels, magnitude),
        "exactInAnyOrder": _largest_sum(channels, magnitude) <= _EXACT_UP_TO,
        "modes": len(modes),
        "exactModes": sum(np.array_equal(output, exact) for output in outputs),
    }


def _one_layer(model: Model) -> dict[str, Any]:
    """Return the shapes of the report's smallest example."""
    generator = np.random.default_rng(0)
    x, filter = generator.standard_normal([1, 1, 8, 32, 32], np.float32), _weights(generator, 8, 1)
    outputs = _three_ways(model, [x] * 3, filter)
    return {"input": list(x.shape), "filter": list(filter.shape), **_differences(*outputs)}


def _drift(model: Model) -> dict[str, Any]:
    generator = np.random.default_rng(0)
    inputs: list[Array] = [generator.standard_normal([1, 1, *VOLUME], np.float32)] * 3
    layers = []
    for layer in range(1, LAYERS + 1):
        outputs = _three_ways(model, inputs, _weights(generator, CHANNELS, inputs[0].shape[1]))
        layers.append({"layer": layer, **_differences(*outputs)})
        inputs = [np.maximum(output, 0) for output in outputs]
    return {"channels": CHANNELS, "volume": VOLUME, "backend": _HALF.name, "layers": layers}


def _weights(generator: np.random.Generator, outputs: int, inputs: int) -> Array:
    """He's initialization, with the taps that fall on padding made up for, keeps the layers at one scale."""
    inside = math.prod((3 * size - 2) / size for size in VOLUME)
    return generator.normal(0, math.sqrt(2 / (inputs * inside)), [outputs, inputs, *_FILTER]).astype(
        np.float32
    )


def _three_ways(model: Model, inputs: list[Array], filter: Array) -> list[Array]:
    """Run the float32 model, the float16 model, and that with a float32 accumulator, on one backend."""
    ways = [(np.float32, {}), (np.float16, {}), (np.float16, {"accumulatorType": "float32"})]
    return [
        _conv3d(model, _HALF, x.astype(dtype), filter.astype(dtype), **_SAME, **request)
        for x, (dtype, request) in zip(inputs, ways, strict=True)
    ]


def _differences(single: Array, half: Array, mixed: Array) -> dict[str, float | None]:
    """Compare each float16 model with the float32 one, as the report does; then one with the other."""
    return {
        "float16Accumulator": _percent(half, single),
        "float32Accumulator": _percent(mixed, single),
        "betweenAccumulators": _percent(half, mixed),
    }


def _percent(got: Array, reference: Array) -> float | None:
    reference = reference.astype(np.float64)
    return figure(100 * np.abs(got - reference).mean() / np.abs(reference).mean())
