"""`opspec.evaluate` on a small and a large float32 input and at ten times that, beside plain numpy."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from opspec_evidence.bench._workloads import Evaluate, timed
from opspec_model.values.data_types import Array
from opspec_model.values.wording import columns

_SIZES = (4, 1_000, 10_000)
_WIDTH, _CHANNELS, _REPEATS = 256, 4, 5
_GROWTH_TARGET = 2
"""The last size leaves the processor's caches, so the growth is taken relative to numpy's."""


def _softmax(x: Array) -> Any:
    powers = np.exp(x - x.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def _windows(x: Array) -> Array:
    return sliding_window_view(x, (3, 3), axis=(2, 3))


def _max_pool(x: Array) -> Any:
    return reduce(np.maximum, (_windows(x)[..., row, column] for row, column in np.ndindex(3, 3)))


def _calls(rows: int) -> dict[str, tuple[list[Any], dict[str, Any], Callable[[], Any]]]:
    """Return, for each op, its arguments, its options, and the same in numpy."""
    shapes = (1, _CHANNELS, rows, _WIDTH), (_WIDTH, _WIDTH), (_CHANNELS, _CHANNELS, 3, 3)
    x, matrix, weights = (np.random.default_rng(0).standard_normal(shape, np.float32) for shape in shapes)
    order = np.arange(rows, dtype=np.int32)[::-1]
    return {
        "add": ([x, x], {}, lambda: x + x),
        "gather": ([x, order], {"axis": 2}, lambda: x.take(order, 2)),
        "softmax": ([x, 3], {}, lambda: _softmax(x)),
        "matmul": ([x, matrix], {}, lambda: x @ matrix),
        "conv2d": (
            [x, weights],
            {},
            lambda: np.einsum("nihwyx,oiyx->nohw", _windows(x), weights, optimize=True),
        ),
        "maxPool2d": ([x], {"windowDimensions": [3, 3]}, lambda: _max_pool(x)),
    }


def run(evaluate: Evaluate, sizes: Sequence[int] = _SIZES) -> dict[str, Any]:
    rows: dict[str, dict[str, Any]] = {}
    agrees = True
    for size in sizes:
        for op, (arguments, options, plain) in _calls(size).items():
            seconds, result = timed(partial(evaluate, op, *arguments, **options), _REPEATS)
            baseline, wanted = timed(plain, _REPEATS)
            agrees &= np.allclose(result, wanted, atol=1e-3)
            row = rows.setdefault(op, {"op": op, "seconds": [], "timesNumpy": []})
            row["seconds"].append(seconds)
            row["timesNumpy"].append(seconds / baseline)
    growth = max(row["timesNumpy"][-1] / row["timesNumpy"][-2] for row in rows.values())
    return {
        "elements": [_CHANNELS * size * _WIDTH for size in sizes],
        "rows": list(rows.values()),
        "agrees": agrees,
        "growth": growth,
        "meetsTargets": agrees and growth <= _GROWTH_TARGET,
    }


def report(result: dict[str, Any]) -> str:
    rows = [["ms (× numpy), for elements", *(f"{count:,}" for count in result["elements"])]]
    for row in result["rows"]:
        pairs = zip(row["seconds"], row["timesNumpy"], strict=True)
        rows.append([row["op"], *(f"{seconds * 1e3:.2f} ({ratio:.1f})" for seconds, ratio in pairs)])
    return "\n".join(
        [
            *columns(rows),
            f"The results {'agree with' if result['agrees'] else 'DIFFER from'} numpy's.",
            f"At the last size, a ratio to numpy is at most {result['growth']:.1f} times what it was. "
            f"The target is {_GROWTH_TARGET}.",
        ]
    )
