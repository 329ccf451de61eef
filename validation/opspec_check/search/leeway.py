"""What is not held against a decomposition: results that are open, and results that are ill-conditioned."""

from collections.abc import Iterator

import numpy as np

from opspec_check.analysis.straying import Straying
from opspec_check.numerics.distances import absolute_distances
from opspec_check.search.lab import Lab
from opspec_check.search.subject import is_unary
from opspec_model.values.data_types import TYPES, Array, is_float
from opspec_model.values.graph import Call, Graph

NUDGE_ULP = 4
_NUDGES = 12


def open_results(lab: Lab, trial: Call, output: int, truth: Array, data_type: str, is_exact: bool) -> Array:
    """Return the elements for which WebNN requires no particular value."""
    has_nan = any(is_float(array) and np.isnan(array).any() for array in trial.arrays)
    if not is_float(data_type):
        return _wrapped(lab, trial, output, truth, data_type) | (has_nan and not is_exact)
    undefined: Array = np.isnan(truth)
    # Arithmetic hands on a NaN that it is given. An op that only selects, like relu, need not.
    if has_nan and not is_exact:
        one, other = (_with_nan_as(lab, trial, number)[output] for number in (1, -0.5))
        # Nor need it read an element that has no bearing on the result, such as gemm's `c` if `beta` is 0.
        is_needless = (one == other) if len(trial.arrays) > 1 else False
        undefined = undefined & (np.isnan(one) | is_needless)
    return undefined


def _with_nan_as(lab: Lab, trial: Call, number: float) -> list[Array]:
    return lab.reference(trial, lambda _, x: np.where(np.isnan(x), number, x) if is_float(x) else x)


def _wrapped(lab: Lab, trial: Call, output: int, truth: Array, data_type: str) -> Array:
    """Return where integer arithmetic leaves its type."""
    source = lab.op.output_limits(output).same_type_as
    if source is None or trial.data_type != data_type:
        return np.zeros(truth.shape, bool)
    rows = {name for name, row in lab.op.inputs.items() if source in (name, row.same_type_as)}
    real = lab.reference(trial, lambda name, x: x.astype(np.float64) if name in rows else x)[output]
    limits = TYPES[data_type]
    return np.asarray(~((real >= limits.lowest) & (real <= limits.largest)))


def sensitivities(lab: Lab, trial: Call, output: int) -> Iterator[Array]:
    """Yield growing estimates of how far each true value moves when the inputs move by a few ULP.

    No method that works in the data type can be expected to come nearer. The operand of a unary op
    stays as it is: there is nothing that it could cancel with.
    """
    straying, moves_operands = Straying(lab.model, Graph.of(trial)), not is_unary(lab.op)
    if is_float(trial.data_type) and (moves_operands or straying.has_numbers):
        # A snippet can do no better for a narrow type than to compute it in float32.
        is_narrow = TYPES[trial.data_type].min_exponent > TYPES["float32"].min_exponent
        rounds = is_narrow and lab.op.definition.accumulates is not None
        for spreads in straying.spreads(NUDGE_ULP, _NUDGES, moves_operands=moves_operands, rounds=rounds):
            lab.count_run(trial)
            yield spreads[output]


def pulled(values: Array, truth: Array, slack: Array | None, data_type: str) -> Array:
    """Return the values, each brought nearer to the truth by its slack."""
    if slack is None:
        return values
    if not is_float(data_type):
        return np.where(absolute_distances(values, truth) <= slack, truth, values)
    nearer = np.where(
        absolute_distances(values, truth) <= slack, truth, values - np.sign(values - truth) * slack
    )
    # No number is near a NaN or an infinity. But a NaN is fair where a nudge makes the truth one too.
    is_near = np.isfinite(values) | (np.isnan(values) & np.isinf(slack))
    return np.where(np.isnan(truth) | ~is_near, values, nearer)
