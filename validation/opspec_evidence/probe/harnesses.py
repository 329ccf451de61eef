"""Makes a call for each op that sums, which adds up given rows of terms."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opspec_check.numerics.rounding import Floats
from opspec_evidence.probe.graphs import make_call
from opspec_evidence.probe.rows import Row, linear_rows, positive_rows, signed_rows, square_rows, weights
from opspec_model.values.data_types import Array
from opspec_model.values.graph import Call

# Terms in a sum, and columns of weights. Runtimes choose kernels by both.
_SIZES = {64: 4, 1024: 32, 4096: 4}


@dataclass(frozen=True)
class Harness:
    shape: str
    call: Call
    rows: list[Row]
    watched: Array
    """It has, for each row and column of weights, the flat index of the output that holds the sum."""
    is_recent: bool = False
    """Whether the first release lacked it. A saved run is complete without it."""


def harnesses(op: str) -> list[Harness]:
    return [harness for size in _SIZES for harness in _BUILDERS[op](op, size)]


def _matrix_product(op: str, size: int) -> Iterator[Harness]:
    rows, x, w = _factors(linear_rows(size))
    constants = ("b",) if op == "gemm" else ()
    yield _product_harness(make_call(op, {"a": x, "b": w}, constants=constants), rows, w)
    if size == 1024:
        # One row, as in decoding a token, often has a kernel of its own.
        call = make_call(op, {"a": w.T[:1].copy(), "b": x.T.copy()}, constants=constants)
        yield Harness(f"1×{size}×{len(rows)}", call, rows, np.arange(len(rows))[:, None])
    if size == 1024 and op == "matmul":
        # cuBLAS splits this sum. For gemm, it splits the longest one too.
        few = w[:, :4].copy()
        yield replace(_product_harness(make_call(op, {"a": x, "b": few}), rows, few), is_recent=True)


def _convolution(op: str, size: int) -> Iterator[Harness]:
    rows, x, w = _factors(linear_rows(size))
    # A 1×1 filter is often run as a matrix product, so a window is tried too. It has one channel, so that
    # its terms are in the same order in every layout.
    for side in (1, 8) if op == "conv2d" and size == 64 else (1,):
        filter = w.T.reshape(w.shape[1], -1, side, side) if op == "conv2d" else w[:, :, None, None]
        tensors = {"input": x.reshape(len(x), -1, side, side), "filter": filter.copy()}
        call = make_call(op, tensors, constants=("filter",))
        yield _product_harness(call, rows, w, ", 8×8 window" if side > 1 else "")


def _recurrent(op: str, size: int) -> Iterator[Harness]:
    """One step from a zero state. Only the candidate gate, the last in the default layout, has weights."""
    rows, x, w = _factors(signed_rows(size))
    hidden, gates = w.shape[1], 3 if op.startswith("gru") else 4
    weight = np.concatenate([np.zeros(((gates - 1) * hidden, size), np.float16), w.T])
    tensors = {"input": x, "weight": weight, "recurrentWeight": np.zeros((len(weight), hidden), np.float16)}
    arguments = {"hiddenSize": hidden}
    if op.endswith("Cell"):
        states = ("hiddenState", "cellState")[: gates - 2]
        tensors |= {name: np.zeros((len(x), hidden), np.float16) for name in states}
    else:
        tensors, arguments = (
            {name: tensor[None] for name, tensor in tensors.items()},
            {"steps": 1} | arguments,
        )
    yield _product_harness(
        make_call(op, tensors, arguments, constants=("weight", "recurrentWeight")), rows, w
    )


def _factors(rows: list[Row]) -> tuple[list[Row], Array, Array]:
    size = len(rows[0].terms)
    return rows, _stacked(rows).astype(np.float16), weights(size, _SIZES[size]).astype(np.float16)


def _product_harness(call: Call, rows: list[Row], w: Array, remark: str = "") -> Harness:
    size, columns = w.shape
    watched = np.arange(len(rows) * columns).reshape(-1, columns)
    return Harness(f"{len(rows)}×{size}×{columns}{remark}", call, rows, watched)


def _along_rows(op: str, size: int) -> Iterator[Harness]:
    rows, x = _terms_as_input(op, size)
    arguments: dict[str, Any] = {"axis": 1} if op in ("softmax", "cumulativeSum") else {}
    options = {"axes": [1]} if op.startswith("reduce") else {}
    watched = np.arange(len(rows))
    if op in ("softmax", "cumulativeSum"):
        watched = watched * size + (0 if op == "softmax" else size - 1)
    if op.endswith("Normalization"):
        # The element nearest to zero shows an error in the mean best.
        watched = watched * size + np.abs(x).argmin(axis=1)
    if op.endswith("Pool2d") or op == "instanceNormalization":
        x = x.reshape(1, len(x), math.isqrt(size), -1)
    yield Harness(
        f"{len(rows)}×{size}", make_call(op, {"input": x}, arguments, options), rows, watched[:, None]
    )


def _terms_as_input(op: str, size: int) -> tuple[list[Row], Array]:
    if op in ("reduceSumSquare", "reduceL2", "l2Pool2d"):
        rows = square_rows(size)
        return rows, _rounded_up(np.sqrt(_stacked(rows)))
    if op in ("softmax", "reduceLogSumExp"):
        rows = positive_rows(size)
        return rows, _rounded_up(np.log(np.maximum(_stacked(rows), math.exp(-40))))
    signed = signed_rows if op.endswith("Normalization") else linear_rows
    rows = positive_rows(size) if op == "reduceL1" else signed(size)
    return rows, _stacked(rows).astype(np.float16)


def _stacked(rows: list[Row]) -> Floats:
    return np.stack([row.terms for row in rows])


def _rounded_up(values: Floats) -> Array:
    """A term just short of its value would be lost whole by a backend that rounds toward zero."""
    nearest = values.astype(np.float16)
    return np.where(nearest < values, np.nextafter(nearest, np.float16(np.inf)), nearest)


_REDUCTIONS = ("Sum", "Mean", "L1", "L2", "SumSquare", "LogSum", "LogSumExp")

_BUILDERS: dict[str, Callable[[str, int], Iterator[Harness]]] = {
    **dict.fromkeys(["matmul", "gemm"], _matrix_product),
    **dict.fromkeys(["conv2d", "convTranspose2d"], _convolution),
    **dict.fromkeys([f"reduce{name}" for name in _REDUCTIONS], _along_rows),
    **dict.fromkeys(["cumulativeSum", "averagePool2d", "l2Pool2d", "softmax"], _along_rows),
    **dict.fromkeys(["instanceNormalization", "layerNormalization"], _along_rows),
    **dict.fromkeys(["gru", "gruCell", "lstm", "lstmCell"], _recurrent),
}

PROBED_OPS = tuple(_BUILDERS)
