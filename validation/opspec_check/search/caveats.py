"""Holds a decomposition to the bounds of its caveats."""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from opspec_check.analysis.straying import Straying
from opspec_check.numerics.conversion import widen
from opspec_check.runtime.builder import Builder
from opspec_check.runtime.events import Event
from opspec_check.runtime.execution import execute
from opspec_check.search.leeway import NUDGE_ULP
from opspec_model import Op
from opspec_model.definitions.caveats import ANY_OPERAND, OUTPUT
from opspec_model.definitions.schema import Caveat, ErrorBound
from opspec_model.values.data_types import TYPES, Array
from opspec_model.values.graph import Call, Graph

_RUNS, _MARGIN = 10, 4


def can_hold_for(caveat: Caveat, data_type: str) -> bool:
    """A narrow type can be computed in float32, so its caveat must state how large the error is."""
    format, single = TYPES[data_type], TYPES["float32"]
    if caveat.max_error or not format.is_float:
        return caveat.max_error is not None
    has_its_range = format.min_exponent <= single.min_exponent
    return format.precision >= single.precision or (has_its_range and caveat.is_bounded)


def caveats_for(op: Op, kind: str, data_type: str) -> Iterator[tuple[int, Caveat]]:
    for index, caveat in enumerate(op.definition.caveats):
        if caveat.kind == kind and data_type in caveat.data_types and can_hold_for(caveat, data_type):
            yield index, caveat


def covered(op: Op, caveat: Caveat, trial: Call, output: int, truth: Array, error: Array) -> Array:
    """Return the elements of an output that are within the caveat's bounds.

    For a caveat of the kind `overflow`, the caller must know that a step did leave the range.
    """

    def sizes(name: str) -> Array:
        if name == OUTPUT and name not in op.parameters:
            return np.abs(truth.astype(np.float64))
        arrays = [x.array for row, x in trial.tensors if name in (row, ANY_OPERAND)]
        if name in op.parameters and name not in op.inputs:
            number = trial.values.get(name, getattr(op.parameters[name], "default", None))
            arrays = [] if number is None else [np.asarray(float(number))]
        return np.abs(np.concatenate([np.empty(0), *(widen(array).ravel() for array in arrays)]))

    applies = np.full(truth.shape, not caveat.where)
    for name, limits in caveat.where.items():
        if limits.has:
            value = trial.values.get(name, getattr(op.parameters[name], "default", None))
            enum, given = (
                min(op.parameters[name].idl_type.leaves()),
                value if isinstance(value, list) else [value],
            )
            olds = [op.model.definitions.old_name("value", enum, it) for it in given if it]
            applies |= limits.has in (*given, *olds)
            continue
        found = sizes(name)
        is_far = (found > (limits.above or np.inf)) | ((found < (limits.below or 0)) & (found > 0))
        applies |= is_far if name == OUTPUT and name not in op.parameters else is_far.any()
    if not applies.any() or (caveat.kind == "overflow" and caveat.max_error is None):
        return applies
    most = _most(caveat.max_error, truth, sizes) if caveat.max_error else _conditioning(op, trial)[output]
    return np.asarray(applies & np.isfinite(error) & (error <= most))


@np.errstate(all="ignore")
def leaves_range(op: Op, call: Call) -> bool:
    """Whether a step of the op's decomposition overflows, or underflows to 0."""
    events: list[Event] = []
    execute(Builder(op.model, observer=events.append), Graph.of(call), "decomposition")
    return any(event.overflows.any() or event.underflows.any() for event in events)


@lru_cache(maxsize=1)
def _conditioning(op: Op, trial: Call) -> list[Array]:
    """Return the error that the op itself accounts for at this input, whatever snippet computes it."""
    *_, spreads = Straying(op.model, Graph.of(trial)).spreads(NUDGE_ULP, _RUNS, rounds=True)
    return [_MARGIN * spread for spread in spreads]


def _most(bound: ErrorBound, truth: Array, sizes: Callable[[str], Array]) -> Array:
    factors = sizes(bound.times) if bound.times else np.empty(0)
    factor = np.fmax.reduce(factors, axis=None) if factors.size else 1
    return np.asarray(
        (bound.absolute or 0) * factor + (bound.relative or 0) * np.abs(truth.astype(np.float64))
    )
