"""How far each activation's snippet is from its kernel, on a real runtime."""

import math
from collections.abc import Iterable

import numpy as np

from opspec_check.cases.runner import Runner
from opspec_check.cases.verdicts import Verdict
from opspec_check.numerics.distances import absolute_distances, ulp_distances
from opspec_check.real_runtimes.backend_runner import BackendRunner
from opspec_check.search.caveats import caveats_for
from opspec_model import Op
from opspec_model.definitions.caveats import ANY_OPERAND
from opspec_model.values.data_types import Array
from opspec_model.values.graph import Call, Case, Graph, Tensor
from opspec_steps.print.expressions.axes import axis_parameters

_SIZES = np.concatenate([np.linspace(0, 20, 8_000), np.geomspace(1e-38, 3e38, 2_000)])
FLOAT32_INPUTS = np.concatenate([-_SIZES, _SIZES]).astype(np.float32)
FLOAT32_BOUND = 2e-6
"""It bounds an error over 1 + |true value|. A stable form meets it with primitives that are a few ULP off."""


def activation_errors(
    runner: BackendRunner, ops: Iterable[Op], inputs: Array = FLOAT32_INPUTS
) -> dict[str, float | str]:
    """Return the worst error of each activation among `ops`, with default options, or why it did not run.

    In float32 the error is over 1 + |true value|, and in any other type in ULP.
    """
    cases = [case for op in ops if (case := _sweep(op, inputs))]
    truths = Runner(runner.model).run_all([(case, ("kernel",)) for case in cases])
    results = runner.run_all([(case, ("decomposition",)) for case in cases])
    return {
        case.name: _error(result.verdicts[0], truth.verdicts[0])
        for case, result, truth in zip(cases, results, truths, strict=True)
    }


def _sweep(op: Op, inputs: Array) -> Case | None:
    """Return a call with the inputs in rows of two, along which any axis runs. Other operands are 0.25."""
    definition = op.definition
    if "Activation" not in definition.category or not definition.decomposition:
        return None
    first, *others = op.inputs
    values: dict[str, object] = {first: Tensor.of(_in_range(op, inputs).reshape(-1, 2))}
    values |= dict.fromkeys(others, Tensor.of(np.array([0.25], inputs.dtype)))
    values |= {name: 1 for name in axis_parameters(op) if op.parameters[name].idl_type.is_integer}
    if not values.keys() >= definition.arguments.keys():
        return None
    return Case(op.name, Graph.of(Call(op.name, {name: values[name] for name in definition.arguments})))


def _in_range(op: Op, inputs: Array) -> Array:
    """Put 0 in place of each input for which a caveat says that the snippet leaves the type's range."""
    for _, caveat in caveats_for(op, "overflow", inputs.dtype.name):
        for sizes in filter(None, map(caveat.where.get, (next(iter(op.inputs)), ANY_OPERAND))):
            is_outside = (abs(inputs) > (sizes.above or np.inf)) | (abs(inputs) < (sizes.below or 0))
            inputs = np.where(is_outside, 0, inputs)
    return inputs


@np.errstate(invalid="ignore")
def _error(verdict: Verdict, truth: Verdict) -> float | str:
    if not (verdict.outputs and truth.outputs):
        return (truth if verdict.outputs else verdict).reason
    got, true = (next(iter(side.outputs.values())) for side in (verdict, truth))
    if got.shape != true.shape:
        return math.inf
    if true.data_type != "float32":
        return float(ulp_distances(got.array, true.array, true.data_type).max())
    sizes = np.nan_to_num(np.abs(true.array.astype(float)), posinf=0)
    return float((absolute_distances(got.array, true.array) / (1 + sizes)).max())
