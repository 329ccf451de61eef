"""Ways to write a normalization of each row in WebNN, which has no RMSNorm."""

import math

from opspec_evidence.language_model.network_builder import NetworkBuilder
from opspec_model.values.operand import Operand

_ROWS = {"axes": [1], "keepDimensions": True}


def by_reduce_mean(graph: NetworkBuilder, x: Operand, epsilon: float) -> Operand:
    """The formula as it is written. The squares are a tensor of the input's type."""
    mean = graph.sum("normalization", "reduceMean", graph.op("mul", x, x), **_ROWS)
    return graph.op("div", x, graph.op("sqrt", graph.op("add", mean, graph.constant(epsilon, x.data_type))))


def by_casts(graph: NetworkBuilder, x: Operand, epsilon: float) -> Operand:
    return graph.op("cast", by_reduce_mean(graph, graph.op("cast", x, "float32"), epsilon), x.data_type)


def by_reduce_l2(graph: NetworkBuilder, x: Operand, epsilon: float) -> Operand:
    """The squares exist only inside one op, so its accumulator alone decides whether they fit."""
    norm = graph.sum("normalization", "reduceL2", _with_epsilon(graph, x, epsilon), **_ROWS)
    return graph.op("div", x, graph.op("div", norm, graph.constant(math.sqrt(x.shape[1]))))


def by_rescaling(graph: NetworkBuilder, x: Operand, epsilon: float) -> Operand:
    """Each row is first divided by its largest magnitude, so that even a float16 sum cannot overflow."""
    padded = _with_epsilon(graph, x, epsilon)
    largest = graph.op("reduceMax", graph.op("abs", padded), _ROWS)
    norm = graph.sum("normalization", "reduceL2", graph.op("div", padded, largest), **_ROWS)
    share = graph.op("div", norm, graph.constant(math.sqrt(x.shape[1])))
    return graph.op("div", x, graph.op("mul", largest, share))


def _with_epsilon(graph: NetworkBuilder, x: Operand, epsilon: float) -> Operand:
    """Add one more column, whose square adds epsilon to the mean of the squares."""
    return graph.op("pad", x, [0, 0], [0, 1], {"value": math.sqrt(x.shape[1] * epsilon)})


RMS_LOWERINGS = {
    "reduceL2": by_reduce_l2,
    "reduceMean": by_reduce_mean,
    "casts": by_casts,
    "rescaled": by_rescaling,
}
