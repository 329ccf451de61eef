"""Finds the cases that a conforming implementation could fail, because their result cancels."""

import math
from dataclasses import replace

import numpy as np

from opspec_check.analysis.gaps import largest_gap
from opspec_check.analysis.straying import CANNOT_RUN, Straying
from opspec_check.runtime.execution import Execution
from opspec_model.values.data_types import is_float
from opspec_model.values.graph import Tolerance

MAX_ELEMENTS = 2**14
_NUDGES = 4
_FAR_ULP = 4


@np.errstate(all="ignore")
def ill_conditioning(run: Execution, tolerance: Tolerance) -> str | None:
    """Return a warning about a graph that has run, if two things hold.

    A change of half an ULP in the inputs moves the result far, so the case is to blame and not one way of
    computing it. And some rounding that WebNN allows does move the result past its tolerance.
    """
    straying, first = Straying(run.builder.model, run.graph), run.calls[0]
    is_small = sum(operand.data.size for operand in run.operands.values()) <= MAX_ELEMENTS
    has_steps = len(run.calls) > 1 or straying.has_sums or straying.model.decomposed(run.graph.ops)
    if not (straying.float_type and is_small and has_steps and all(map(is_float, run.outputs.values()))):
        return None
    # The lone operand of an op that does not sum stays as it is: there is nothing to cancel with.
    mixes = len(run.calls) > 1 or len(first.operands) > 1 or straying.has_sums
    if not (mixes or straying.has_numbers):
        return None
    far = max(tolerance.value, _FAR_ULP if tolerance.metric == "ULP" else 0)
    try:
        *_, spreads = straying.spreads(0.5, _NUDGES, moves_operands=mixes)
        truth = straying.truth
        pairs = zip(truth.items(), spreads, strict=True)
        moved = {name: replace(true, data=np.asarray(true.array + spread)) for (name, true), spread in pairs}
        if largest_gap(moved, truth, tolerance).distance <= far:
            return None
        witness = straying.witness(truth, tolerance)
    except CANNOT_RUN:
        return None  # it is reported where the case runs
    if not tolerance.value < witness.gap.distance < math.inf:
        return None
    return (
        f"the case is ill-conditioned, so a conforming implementation could fail it: if {witness.words}, "
        f"the result moves by {Tolerance(tolerance.metric, witness.gap.distance)}, "
        f"and the tolerance is {tolerance}"
    )
