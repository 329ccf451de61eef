"""gru, lstm and their cells."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from opspec_check.numerics.conversion import widen
from opspec_check.runtime.errors import require_size
from opspec_check.runtime.kernels.table import Context, insist, kernel
from opspec_check.runtime.kernels.working_precision import WorkingPrecision
from opspec_model.values.data_types import Array

type Activations = list[Literal["relu", "sigmoid", "tanh"]] | None
type Direction = Literal["forward", "backward", "both"]
type GruLayout = Literal["zrn", "rzn"]
type LstmLayout = Literal["iofg", "ifgo"]

_ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "relu": lambda x: np.maximum(x, 0),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "tanh": np.tanh,
}
# 1 − activation(x). Subtracting would leave no digit where the activation nears 1, even in float64.
_COMPLEMENTS: dict[str, Callable[[Array], Array]] = {
    "relu": lambda x: 1 - np.maximum(x, 0),
    "sigmoid": lambda x: 1 / (1 + np.exp(x)),
    "tanh": lambda x: 2 / (1 + np.exp(2 * x)),
}


@dataclass(frozen=True)
class _Gates:
    """The arithmetic of a cell whose weights are packed in `layout`, one letter a gate."""

    layout: str
    work: WorkingPrecision

    def sums(self, x: Array, weight: Array, bias: Array | None) -> dict[str, Array]:
        """x · weightᵀ + bias, by gate."""
        require_size([len(x), len(weight)])
        packed = self.work.dot(x, weight.T)
        return self.unpack(packed if bias is None else self.work.add(packed, bias))

    def unpack(self, packed: Array) -> dict[str, Array]:
        return dict(zip(self.layout, np.split(packed, len(self.layout), axis=-1), strict=True))

    def activate(self, name: str, x: Array) -> Array:
        return self.work.hold(_ACTIVATIONS[name](x))


@kernel(widen=False)
def gru_cell(
    x: Array,
    weight: Array,
    recurrent_weight: Array,
    hidden: Array,
    hidden_size: int,
    *,
    bias: Array | None,
    recurrent_bias: Array | None,
    reset_after: bool,
    layout: GruLayout,
    activations: Activations,
    context: Context,
) -> Array:
    work = WorkingPrecision(context.accumulator)
    gates, (f, g) = _Gates(layout, work), ("sigmoid", "tanh") if activations is None else activations
    from_input, from_hidden = (
        gates.sums(x, weight, bias),
        gates.sums(hidden, recurrent_weight, recurrent_bias),
    )
    update, reset = (work.add(from_input[gate], from_hidden[gate]) for gate in "zr")
    z, r = gates.activate(f, update), gates.activate(f, reset)
    if reset_after:
        remembered = work.multiply(r, from_hidden["n"])
    else:
        remembered = gates.sums(work.multiply(r, hidden), recurrent_weight, recurrent_bias)["n"]
    n = gates.activate(g, work.add(from_input["n"], remembered))
    return work.add(work.multiply(z, hidden), work.multiply(work.hold(_COMPLEMENTS[f](update)), n))


@kernel(widen=False)
def lstm_cell(
    x: Array,
    weight: Array,
    recurrent_weight: Array,
    hidden: Array,
    cell: Array,
    hidden_size: int,
    *,
    bias: Array | None,
    recurrent_bias: Array | None,
    peephole_weight: Array | None,
    layout: LstmLayout,
    activations: Activations,
    context: Context,
) -> list[Array]:
    work = WorkingPrecision(context.accumulator)
    gates = _Gates(layout, work)
    first, second, third = ("sigmoid", "tanh", "tanh") if activations is None else activations
    from_input, from_hidden = (
        gates.sums(x, weight, bias),
        gates.sums(hidden, recurrent_weight, recurrent_bias),
    )
    sums = {gate: work.add(from_input[gate], from_hidden[gate]) for gate in layout}
    if peephole_weight is not None:
        # All three see the old cell state. In ONNX, the output gate sees the new one.
        for gate, peephole in _Gates("iof", work).unpack(peephole_weight).items():
            sums[gate] = work.add(sums[gate], work.multiply(peephole, cell))
    i, o, f = (gates.activate(first, sums[gate]) for gate in "iof")
    cell = work.add(work.multiply(f, cell), work.multiply(i, gates.activate(second, sums["g"])))
    return [work.multiply(o, gates.activate(third, cell)), cell]


@kernel(widen=False)
def gru(
    x: Array,
    weight: Array,
    recurrent_weight: Array,
    steps: int,
    hidden_size: int,
    *,
    bias: Array | None,
    recurrent_bias: Array | None,
    initial_hidden_state: Array | None,
    reset_after: bool,
    return_sequence: bool,
    direction: Direction,
    layout: GruLayout,
    activations: Activations,
    context: Context,
) -> list[Array]:
    def step(d: int, x: Array, states: list[Array]) -> list[Array]:
        hidden = gru_cell(
            x,
            weight[d],
            recurrent_weight[d],
            states[0],
            hidden_size,
            bias=_row(bias, d),
            recurrent_bias=_row(recurrent_bias, d),
            reset_after=reset_after,
            layout=layout,
            activations=activations,
            context=context,
        )
        return [hidden]

    return _unroll(step, x, steps, [initial_hidden_state], hidden_size, direction, return_sequence)


@kernel(widen=False)
def lstm(
    x: Array,
    weight: Array,
    recurrent_weight: Array,
    steps: int,
    hidden_size: int,
    *,
    bias: Array | None,
    recurrent_bias: Array | None,
    peephole_weight: Array | None,
    initial_hidden_state: Array | None,
    initial_cell_state: Array | None,
    return_sequence: bool,
    direction: Direction,
    layout: LstmLayout,
    activations: Activations,
    context: Context,
) -> list[Array]:
    def step(d: int, x: Array, states: list[Array]) -> list[Array]:
        return lstm_cell(
            x,
            weight[d],
            recurrent_weight[d],
            states[0],
            states[1],
            hidden_size,
            bias=_row(bias, d),
            recurrent_bias=_row(recurrent_bias, d),
            peephole_weight=_row(peephole_weight, d),
            layout=layout,
            activations=activations,
            context=context,
        )

    initial_states = [initial_hidden_state, initial_cell_state]
    return _unroll(step, x, steps, initial_states, hidden_size, direction, return_sequence)


def _row(x: Array | None, index: int) -> Array | None:
    return None if x is None else x[index]


def _unroll(
    step: Callable[[int, Array, list[Array]], list[Array]],
    x: Array,
    steps: int,
    initial_states: Sequence[Array | None],
    hidden_size: int,
    direction: Direction,
    return_sequence: bool,
) -> list[Array]:
    """Return the last states, the hidden one first, and then if asked the hidden state at each time."""
    insist(len(x) == steps, "an input for each step")
    orders = {"forward": [1], "backward": [-1], "both": [1, -1]}[direction]
    shape = [len(orders), x.shape[1], hidden_size]
    require_size([len(x) if return_sequence else 1, *shape])
    last = [np.zeros(shape) if state is None else np.array(widen(state)) for state in initial_states]
    sequence = np.empty([len(x) if return_sequence else 0, *shape])
    for d, order in enumerate(orders):
        for time in range(len(x))[::order]:
            for state, new in zip(last, step(d, x[time], [state[d] for state in last]), strict=True):
                state[d] = new
            if return_sequence:
                sequence[time, d] = last[0][d]
    return [*last, sequence] if return_sequence else last
