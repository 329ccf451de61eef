"""How each op that sums is fed the rows of `terms`. Expected values are formulas, never kernels' results.

The tolerance is 0 where the result is an exact sum that float16 holds. It is 1 where the last rounding is
open, and a little more where the op also takes an exponential, a logarithm or a reciprocal square root.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from opspec_check.numerics.conversion import narrow
from opspec_check.numerics.rounding import Floats
from opspec_evidence.conformance.terms import LENGTH, LONG, cancelling, comb, far_apart, overflowing
from opspec_model import Op
from opspec_model.values.graph import Case, Graph, Tensor, Tolerance

Kind = Literal["precision", "range"]

REQUIREMENTS = {
    "accumulation-exact-sum": (
        *("matmul", "gemm", "conv2d", "convTranspose2d"),
        *("cumulativeSum", "reduceSum", "reduceL1", "reduceSumSquare"),
    ),
    "accumulation-mean": ("reduceMean", "averagePool2d"),
    "accumulation-norm": ("reduceL2", "l2Pool2d"),
    "accumulation-logarithm": ("reduceLogSum",),
    "accumulation-exponentials": ("softmax", "reduceLogSumExp"),
    "accumulation-normalization": ("layerNormalization", "instanceNormalization"),
    "accumulation-recurrent": ("gru", "gruCell", "lstm", "lstmCell"),
}
"""The id of each normative sentence of the proposal, and the ops whose cases test it."""


@dataclass(frozen=True)
class AccumulatorCase(Case):
    kind: Kind = "precision"


@dataclass(frozen=True)
class CaseMaker:
    op: Op
    option: str

    def __call__(
        self, kind: Kind, title: str, values: dict[str, Any], expected: list[Tensor], tolerance: int = 0
    ) -> AccumulatorCase:
        """`values` has the arguments and options by name."""
        call = self.op.call(values | {self.option: "float32"})
        graph = Graph.of(call, expected if self.op.returns_sequence else expected[0])
        name = f"{self.op.name} float16 accumulatorType=float32 {kind}: {title}"
        [requirement] = (sentence for sentence, ops in REQUIREMENTS.items() if self.op.name in ops)
        return AccumulatorCase(name, graph, Tolerance("ULP", tolerance), requirement=requirement, kind=kind)


def _half(data: ArrayLike, shape: tuple[int, ...], constant: bool = False) -> Tensor:
    """One number fills the shape."""
    halves = narrow(np.asarray(data, np.float64), "float16")
    return Tensor.of(halves.reshape(shape) if halves.ndim else np.broadcast_to(halves, shape), constant)


_CANCELS, _OVERFLOWS = "small terms beside large ones that cancel", "partial sums beyond 65504"
_COMB, _SQUARES = "terms of half an ULP", "squares beyond 65504"
_SIDE = math.isqrt(LENGTH)
_PLANE = (1, 1, _SIDE, _SIDE)


def _products() -> Iterator[tuple[Kind, str, Floats, Callable[[tuple[int, ...]], Tensor]]]:
    """Yield a row, and weights of any shape. The products sum to 4.

    Backends may pick other kernels for constant weights, so one case has those and the other does not.
    """
    yield "precision", _CANCELS, cancelling() / 8, partial(_half, 16, constant=True)
    yield "range", "products beyond 65504", overflowing() / 128, partial(_half, 256)


def _dot(left: str, right: str, *shapes: tuple[int, ...], make: CaseMaker) -> Iterator[AccumulatorCase]:
    for kind, title, row, weights in _products():
        operands = {left: _half(row, shapes[0]), right: weights(shapes[1])}
        yield make(kind, title, operands, [_half(4, shapes[2])])


def _matrices(make: CaseMaker) -> Iterator[AccumulatorCase]:
    yield from _dot("a", "b", (1, LENGTH), (LENGTH, 8), (1, 8), make=make)
    # cuBLAS splits a sum this long if there are few outputs, but more than one row of them.
    operands = {"a": _half([far_apart()] * 2, (2, LONG)), "b": _half(16, (LONG, 4))}
    yield make("precision", "a long sum, whose parts float16 cannot hold", operands, [_half(0.5, (2, 4))])


def _recurrent(gates: int, is_cell: bool, make: CaseMaker) -> Iterator[AccumulatorCase]:
    """With relu for every activation, each gate is 4 and all that follows is exact."""
    lead = () if is_cell else (1,)
    for kind, title, row, weights in _products():
        for source in ("input", "hidden state"):
            from_input = source == "input"
            inputs, hidden = (LENGTH, 1) if from_input else (1, LENGTH)
            state = _half(0 if from_input else row, (*lead, 1, hidden))
            values: dict[str, Any] = {
                "input": _half(row if from_input else 0, (*lead, 1, inputs)),
                "weight": weights((*lead, gates * hidden, inputs)),
                "recurrentWeight": weights((*lead, gates * hidden, hidden)),
                "hiddenState" if is_cell else "initialHiddenState": state,
                "hiddenSize": hidden,
                "activations": ["relu"] * (gates - 1),
            }
            if not is_cell:
                values["steps"] = 1
            elif gates == 4:
                values["cellState"] = _half(0, state.shape)
            # gru: (1 − update) × candidate + update × state; the reset gate scales a recurrent candidate.
            results: list[ArrayLike] = [-3 * 4 if from_input else -3 * 16 + 4 * row]
            if gates == 4:
                results = [4 * 16, 16]  # output gate × cell, and cell = input gate × candidate
            expected = [_half(result, state.shape) for result in results]
            yield make(kind, f"{title}, from the {source}", values, expected, 1)


def _reduction(
    make: CaseMaker,
    kind: Kind,
    title: str,
    row: ArrayLike,
    result: float,
    tolerance: int = 0,
    shape: tuple[int, ...] = (LENGTH,),
) -> AccumulatorCase:
    """All of a row becomes a scalar, or all of a plane one pixel."""
    output = (1, 1, 1, 1) if shape == _PLANE else ()
    return make(kind, title, {"input": _half(row, shape)}, [_half(result, output)], tolerance)


def _sum(result: float, tolerance: int, make: CaseMaker) -> Iterator[AccumulatorCase]:
    yield _reduction(make, "precision", _CANCELS, cancelling(), result, tolerance)
    yield _reduction(make, "range", _OVERFLOWS, overflowing(), result, tolerance)


def _mean(shape: tuple[int, ...], make: CaseMaker) -> Iterator[AccumulatorCase]:
    yield _reduction(make, "precision", _CANCELS, cancelling(), 2 / LENGTH, 1, shape)
    yield _reduction(make, "range", _OVERFLOWS, 32768, 32768, 1, shape)


def _l1(make: CaseMaker) -> Iterator[AccumulatorCase]:
    # No range case exists: every partial sum lies between one input and the output.
    yield _reduction(make, "precision", _COMB, comb(2048, -1, teeth=10), 2058)


def _sum_square(make: CaseMaker) -> Iterator[AccumulatorCase]:
    yield _reduction(make, "precision", _COMB, comb(47, 1), 47**2 + 11)
    # No partial sum exceeds the output, so only the lower end of the range can show.
    small, count = 1.25 * 2**-14, 2**14
    yield _reduction(
        make, "range", "squares below the least float16", small, count * small**2, shape=(count,)
    )


def _l2(shape: tuple[int, ...], make: CaseMaker) -> Iterator[AccumulatorCase]:
    yield _reduction(make, "precision", _COMB, comb(47, 1), math.sqrt(47**2 + 11), 1, shape)
    yield _reduction(make, "range", _SQUARES, 256, 256 * _SIDE, 1, shape)


def _cumulative_sum(make: CaseMaker) -> Iterator[AccumulatorCase]:
    rows: list[tuple[Kind, str, Floats]] = [
        ("precision", _CANCELS, cancelling()),
        ("range", _OVERFLOWS, overflowing()),
    ]
    for kind, title, row in rows:
        values = {"input": _half(row, row.shape), "axis": 0}
        yield make(kind, title, values, [_half(np.cumsum(row), row.shape)], 1)


# exp(−7.625) is just under 2^−11.
_LOGITS = comb(0, -7.625, gap=-32)


def _log_sum_exp(make: CaseMaker) -> Iterator[AccumulatorCase]:
    yield _reduction(make, "precision", _COMB, _LOGITS, math.log(np.exp(_LOGITS).sum()), 4)
    count = 2**17  # no exponential exceeds 1, so only a very long row can overflow
    yield _reduction(make, "range", _OVERFLOWS, 0, math.log(count), 2, (count,))


def _softmax(make: CaseMaker) -> Iterator[AccumulatorCase]:
    # No range case exists: if the sum overflows float16, every output is subnormal and may be flushed.
    shape, weights = (1, LENGTH), np.exp(_LOGITS)
    expected = _half(weights / weights.sum(), shape)
    yield make("precision", _COMB, {"input": _half(_LOGITS, shape), "axis": 1}, [expected], 2)


def _normalization(shape: tuple[int, ...], make: CaseMaker) -> Iterator[AccumulatorCase]:
    rows: list[tuple[Kind, str, Floats]] = [
        ("precision", _CANCELS, cancelling() / 8),  # scaled so that its squares stay in range
        ("range", "sums and squares beyond 65504", np.resize([1536.0, 512.0], LENGTH)),
    ]
    for kind, title, row in rows:
        expected = (row - row.mean()) / math.sqrt(row.var() + 1e-5)
        yield make(kind, title, {"input": _half(row, shape)}, [_half(expected, shape)], 2)


RECIPES: dict[str, Callable[..., Iterator[AccumulatorCase]]] = {
    "matmul": _matrices,
    "gemm": _matrices,
    "conv2d": partial(
        _dot, "input", "filter", (1, LENGTH // 16, 4, 4), (8, LENGTH // 16, 4, 4), (1, 8, 1, 1)
    ),
    "convTranspose2d": partial(_dot, "input", "filter", (1, LENGTH, 1, 1), (LENGTH, 2, 2, 2), (1, 2, 2, 2)),
    "gru": partial(_recurrent, gates=3, is_cell=False),
    "gruCell": partial(_recurrent, gates=3, is_cell=True),
    "lstm": partial(_recurrent, gates=4, is_cell=False),
    "lstmCell": partial(_recurrent, gates=4, is_cell=True),
    "reduceSum": partial(_sum, 2, tolerance=0),
    "reduceLogSum": partial(_sum, math.log(2), tolerance=2),
    "reduceMean": partial(_mean, (LENGTH,)),
    "averagePool2d": partial(_mean, _PLANE),
    "reduceL1": _l1,
    "reduceSumSquare": _sum_square,
    "reduceL2": partial(_l2, (LENGTH,)),
    "l2Pool2d": partial(_l2, _PLANE),
    "cumulativeSum": _cumulative_sum,
    "reduceLogSumExp": _log_sum_exp,
    "softmax": _softmax,
    "layerNormalization": partial(_normalization, (1, LENGTH)),
    "instanceNormalization": partial(_normalization, _PLANE),
}
