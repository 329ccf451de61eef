"""Judges one test of values: its expected numbers, and whether its tolerance is too tight or too loose."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from opspec_check.analysis.gaps import largest_gap
from opspec_check.analysis.straying import CANNOT_RUN, Straying, distance_of
from opspec_check.analysis.tolerances import tolerance_of
from opspec_check.coverage.shortcuts import shortcuts
from opspec_check.numerics.conversion import narrow
from opspec_model import Model
from opspec_model.errors import Location
from opspec_model.values.graph import Case, Tolerance
from opspec_model.values.js_values import spell_number

_MOST_ELEMENTS = 2**16
_EXACT = Tolerance("ULP", 0)


@dataclass(frozen=True)
class ValueVerdict:
    name: str
    location: Location | None
    ops: tuple[str, ...]
    is_graph: bool
    """Whether the test's graph has several calls."""
    data_type: str
    tolerance: Tolerance
    untrue_by: float = 0
    """How many ULP the worst expected value is from the true result, correctly rounded."""
    untrue: str = ""
    witness: str = ""
    """How a conforming implementation fails the test. It is empty if no way was found."""
    is_plain: bool = False
    """Whether that implementation rounds every step correctly."""
    needed: float = 0
    """The least tolerance that passes every plain implementation that was tried."""
    needed_absolute: float = 0
    shortcuts: dict[str, float] = field(default_factory=dict)
    """How far off each wrong way is that does worse here than all the plain implementations."""

    @property
    def passing_shortcuts(self) -> list[str]:
        return [name for name, distance in self.shortcuts.items() if distance <= self.tolerance.value]

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "place": self.location and str(self.location),
            "ops": list(self.ops),
            "tolerance": {"metric": self.tolerance.metric, "value": self.tolerance.value},
            "expectedIsOffBy": spell_number(self.untrue_by),
            "expectedIsOff": self.untrue or None,
            "witness": self.witness or None,
            "witnessIsPlain": self.is_plain,
            "passingShortcuts": self.passing_shortcuts,
        }


@np.errstate(all="ignore")
def judge_values(model: Model, case: Case) -> ValueVerdict | None:
    """Return None for a test that expects no values, is too large, or cannot run on the definitions."""
    graph = case.graph
    size = sum(tensor.size for tensor in (*graph.inputs.values(), *graph.expected.values()))
    if case.is_runnable and graph.expected and graph.needs_values and size <= _MOST_ELEMENTS:
        with suppress(*CANNOT_RUN):
            return _verdict(case, Straying(model, graph))
    return None


def _verdict(case: Case, straying: Straying) -> ValueVerdict:
    expected, calls = case.graph.expected, straying.exact.calls
    data_type = next(iter(expected.values())).data_type
    tolerance = case.tolerance or tolerance_of(calls, data_type)
    rounded = {name: narrow(true.array, true.data_type) for name, true in straying.truth.items()}
    gap = largest_gap(rounded, expected, _EXACT)
    verdict = ValueVerdict(
        case.name, case.locate(), case.ops, len(calls) > 1, data_type, tolerance, gap.distance
    )
    if gap.distance:
        verdict = replace(verdict, untrue=f"the exact computation {gap.headline}")
    is_exact = not any(tolerance_of([call], call.output_type()).value for call in calls)
    if gap.mismatch or (is_exact and not gap.distance):
        return verdict
    plain = list(straying.plain_witnesses(expected, tolerance))
    worst, witness = max(plain, key=distance_of), straying.witness_among(plain)
    if not witness.gap.passes:
        words = f"if {witness.words}, it {witness.gap.headline}: {witness.gap.detail}"
        verdict = replace(verdict, witness=words, is_plain=witness.is_plain)
    if verdict.is_plain:
        absolute = (largest_gap(it.outputs, expected, Tolerance("ATOL", 0)).distance for it in plain)
        verdict = replace(verdict, needed_absolute=max(absolute))
    distances = {
        name: largest_gap(outputs, expected, tolerance).distance for name, outputs in shortcuts(straying)
    }
    worse = {name: distance for name, distance in distances.items() if distance > worst.gap.distance}
    return replace(verdict, needed=worst.gap.distance, shortcuts=worse)
