"""Recognizes the calls that every browser must support, and must compute as the kernels do."""

import numpy as np

from opspec_check.runtime.builder import Builder, as_list
from opspec_check.runtime.calls import BoundCall
from opspec_check.runtime.traces import limited_operands
from opspec_check.search.values import within
from opspec_model.values.data_types import TYPES, is_float

_LARGEST_VALUE = 1000


def is_fair(builder: Builder, call: BoundCall) -> bool:
    """Whether its types and ranks are required ones, its values moderate, and its result not left open."""
    results, op = as_list(builder.apply(call)), call.op
    is_required = all(
        tensor.data_type in op.limits[row].required_types
        and len(tensor.shape) in op.limits[row].required_ranks
        for row, tensor in limited_operands(call, results)
    )
    is_in_domain = all(
        np.array_equal(within(x.data, op.parameters[row].domain), x.data) for row, x in call.operands
    )
    is_moderate = all((np.abs(result.data.astype(float)) <= _LARGEST_VALUE).all() for result in results)
    return is_required and is_in_domain and is_moderate and not _has_open_result(builder, call)


def _has_open_result(builder: Builder, call: BoundCall) -> bool:
    first, last = call.operands[0][1], call.operands[-1][1]
    match call.op.name:
        case "cast":
            target = TYPES[call.output_type()]
            values = first.data.astype(float)
            return is_float(first.data) and bool(((values < target.lowest) | (values > target.largest)).any())
        case "equal" | "notEqual":
            # An earlier op's rounding may bring two close numbers together.
            a, b = first.data.astype(float), last.data.astype(float)
            return is_float(first.data) and bool((np.isclose(a, b, 0.02, 0.02) & (a != b)).any())
        case "div":
            return not is_float(last.data) and not last.data.all()
        case "pow":
            return not is_float(last.data) and bool((last.data < 0).any())
        case "reduceProduct":
            # In some order of its factors, the product may overflow before it meets a 0.
            return bool(
                np.log(np.maximum(np.abs(first.data.astype(float)), 1)).sum()
                > np.log(TYPES["float16"].largest)
            )
        case "averagePool2d" | "maxPool2d":
            # A window that holds only padding has no mean and no maximum.
            [pooled] = as_list(builder.apply(call.rebound([builder.input(np.ones_like(first.data))])))
            return not pooled.data.all()
        case "scatterElements" | "scatterND":
            # Which of two updates of one element wins is open. If there are none, every 1 arrives.
            zeros, ones = builder.input(np.zeros_like(first.data)), builder.input(np.ones_like(last.data))
            [counted] = as_list(builder.apply(call.rebound([zeros, call.operands[1][1], ones])))
            return bool(np.count_nonzero(counted.data) < ones.data.size)
    return False
