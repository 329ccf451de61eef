"""What is not held against a decomposition: results that are open, and results that are ill-conditioned."""

from collections.abc import Iterator

import numpy as np

from opspec_check.graph.data_types import Array, dtype_of, is_float
from opspec_check.graph.errors import InvalidCall
from opspec_check.js.sandbox import SnippetError
from opspec_check.numerics.formats import FORMATS
from opspec_check.search.lab import Lab
from opspec_check.search.trial import Trial, is_unary

NUDGE_ULP = 4
_NUDGES = 12


def open_results(lab: Lab, trial: Trial, output: int, truth: Array, data_type: str, is_exact: bool) -> Array:
    """The elements for which WebNN requires no particular value."""
    has_nan = any(array.dtype.kind == "f" and np.isnan(array).any() for array in trial.arrays)
    if not is_float(data_type):
        return _wrapped(lab, trial, output, truth, data_type) | (has_nan and not is_exact)
    undefined: Array = np.isnan(truth)
    # Arithmetic hands on a NaN that it is given. An op that only selects, like relu, need not.
    if has_nan and not is_exact:
        without_nan = lab.reference(trial, lambda _, array: np.where(array != array, 1, array))
        undefined = undefined & np.isnan(without_nan[output])
    return undefined


def _wrapped(lab: Lab, trial: Trial, output: int, truth: Array, data_type: str) -> Array:
    """Where integer arithmetic leaves its type."""
    source = lab.op.output_limits(output).same_type_as
    if source is None or trial.data_type != data_type:
        return np.zeros(truth.shape, bool)
    rows = {name for name, row in lab.op.inputs.items() if source in (name, row.same_type_as)}
    real = lab.reference(trial, lambda name, x: x.astype(np.float64) if name in rows else x)[output]
    limits = np.iinfo(dtype_of(data_type))
    return np.asarray(~((real >= limits.min) & (real <= limits.max)))


def sensitivities(lab: Lab, trial: Trial, output: int, truth: Array) -> Iterator[Array]:
    """Growing estimates of how far each true value moves when the inputs move by a few ULP.

    No method that works in the data type can be expected to come nearer. The operand of a unary op
    stays as it is: there is nothing that it could cancel with.
    """
    if not is_float(trial.data_type):
        return
    reach = NUDGE_ULP * FORMATS[trial.data_type].epsilon
    given = {
        name: trial.values.get(name, getattr(parameter, "default", None))
        for name, parameter in lab.subject.parameters.items()
        if parameter.idl_type.name in ("double", "float")
    }
    numbers = {name: number for name, number in given.items() if number}
    keeps_operands = is_unary(lab.op)
    if keeps_operands and not numbers:
        return
    random = np.random.default_rng(0)

    def nudge(_: str, array: Array) -> Array:
        if keeps_operands or array.dtype.kind != "f":
            return array
        return array * (1 + random.uniform(-reach, reach, array.shape))

    farthest = np.zeros(truth.shape)
    for _ in range(_NUDGES):
        nudged = {name: number * (1 + random.uniform(-reach, reach)) for name, number in numbers.items()}
        try:
            moved = lab.reference(Trial(trial.values | nudged), nudge)[output]
        except (InvalidCall, SnippetError):
            continue
        farthest = np.maximum(farthest, gap(moved, truth))
        yield farthest


def gap(a: Array, b: Array) -> Array:
    """|a − b|: zero between equal infinities or two NaNs, and infinite between a NaN and a number."""
    a, b = a.astype(np.float64, copy=False), b.astype(np.float64, copy=False)
    difference = np.abs(a - b)
    if np.isnan(difference).any():
        same = (a == b) | (np.isnan(a) & np.isnan(b))
        return np.where(same, 0, np.where(np.isnan(difference), np.inf, difference))
    return np.asarray(difference)


def pulled(values: Array, truth: Array, slack: Array | None, data_type: str) -> Array:
    """The values, each brought nearer to the truth by its slack."""
    if slack is None:
        return values
    if not is_float(data_type):
        return np.where(gap(values, truth) <= slack, truth, values)
    largest = FORMATS[data_type].largest
    error = np.where(np.isnan(values), largest, gap(np.clip(values, -largest, largest), truth))
    return np.where(error <= slack, truth, values - np.sign(values - truth) * slack)
