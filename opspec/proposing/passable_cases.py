"""Keeps a kit from holding a test of values that a correct implementation can fail."""

import math
from dataclasses import replace
from functools import cache, partial

from opspec_check.analysis.straying import CANNOT_RUN, Straying, distance_of
from opspec_check.check.tight_tolerances import reason_to_keep, tight_tolerance
from opspec_gen.patch.selection import loosest_ulp
from opspec_model import Model
from opspec_model.errors import Diagnostic
from opspec_model.values.data_types import TYPES, is_float
from opspec_model.values.graph import Case, Tolerance

_MARGIN = 2
"""Other orders and roundings than those that were tried need room too."""


class PassableCases:
    def __init__(self, model: Model) -> None:
        self.model, self.warnings = model, list[Diagnostic]()
        self._tight = cache(partial(tight_tolerance, model))

    def passable(self, case: Case) -> Case | None:
        """Return the case with a tolerance that every plain implementation meets, if there is one."""
        tolerance, straying = case.tolerance, Straying(self.model, case.graph)
        assert tolerance
        try:
            witnesses = list(straying.plain_witnesses(case.graph.expected, tolerance))
        except CANNOT_RUN:
            return case
        if not witnesses[0].gap.passes:
            return case  # its expectation or its op is wrong, which the check reports
        output = witnesses[0].gap.data_type
        most = (
            max(tolerance.value, loosest_ulp(output))
            if tolerance.metric == "ULP" and is_float(output)
            else TYPES[output].largest
        )
        # A case for a new requirement is there to fail the implementations that go far wrong.
        near = [it for it in witnesses if it.gap.distance <= most]
        worst = max(near if case.requirement and near else witnesses, key=distance_of)
        value, reason = (
            min(most, self._for_the_op(straying, tolerance)),
            "its op's tolerance is too tight for long sums",
        )
        if not worst.gap.passes:
            value = max(value, _MARGIN * worst.gap.distance)
            reason = f"if {worst.words}, {worst.gap.detail}"
        if value <= tolerance.value:
            return case
        wider = (
            replace(tolerance, value=int(value) if value % 1 == 0 else value)
            if worst.gap.distance <= most
            else None
        )
        fate = f"has the tolerance {wider} in the kit" if wider else "is left out of the kit"
        message = f'case "{case.name}" {fate}, since a correct implementation could fail it'
        self.warnings.append(Diagnostic(message, case.locate(), (reason,), "warning"))
        return replace(case, tolerance=wider) if wider else None

    def _for_the_op(self, straying: Straying, tolerance: Tolerance) -> float:
        """Return what `check` suggests for this call, if it questions the op's tolerance."""
        call = straying.exact.calls[0]
        is_open = tolerance.metric == "ULP" and is_float(call.output_type()) and not reason_to_keep(call.op)
        tight = self._tight(call.op) if is_open else None
        return math.ceil(call.evaluate(tight.suggestion)) if tight and tight.error.metric == "ULP" else 0
