"""The tolerance of a graph, worked out from the definitions."""

from collections.abc import Sequence

import numpy as np

from opspec_check.numerics.conversion import narrow
from opspec_check.numerics.distances import absolute_distances, stepped
from opspec_check.runtime.calls import BoundCall
from opspec_check.runtime.events import Event
from opspec_model.errors import InputError
from opspec_model.values.data_types import Array
from opspec_model.values.graph import Tolerance


def tolerance_of(calls: Sequence[BoundCall], output_type: str) -> Tolerance:
    """Return one op's own tolerance; for several, the sum of those that count in graphs.

    Where that sum is 0, the largest of the others holds: an op does not become exact beside a reshape.
    """
    if len(calls) == 1:
        return Tolerance(calls[0].op.definition.tolerance.metric, _value(calls[0], output_type))
    in_ulp = [call for call in calls if call.op.definition.tolerance.metric == "ULP"]
    total = sum(_value(call, output_type) for call in in_ulp if call.op.definition.tolerance.in_graphs)
    return Tolerance("ULP", total or max((_value(call, output_type) for call in in_ulp), default=0))


def off_by_tolerance(event: Event, signs: Array, least: int = 0) -> Array:
    """Return a result, rounded and then moved up or down by its op's whole tolerance."""
    assert event.call
    data_type, signs = event.data_type, np.nan_to_num(signs).astype(np.int64)
    tolerance = tolerance_of([event.call], data_type)
    if tolerance.metric == "ULP":
        return stepped(narrow(event.output.data, data_type), signs * max(least, int(tolerance.value)))
    # Rounding must not take it past the tolerance.
    moved = narrow(np.asarray(event.value + signs * tolerance.value), data_type)
    return stepped(moved, np.where(absolute_distances(moved, event.value) > tolerance.value, -signs, 0))


def _value(call: BoundCall, output_type: str) -> float:
    expression = call.op.definition.tolerance.for_type(output_type)
    if expression.isdecimal():
        return int(expression)
    value = call.evaluate(expression)
    if isinstance(value, bool) or not isinstance(value, int | float) or value < 0:
        message = f"the tolerance '{expression}' must give a finite number, at least 0"
        raise InputError(message, call.op.node.at("tolerance"))
    return value
