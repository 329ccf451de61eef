"""A fault as it is reported: its cause, its smallest example, and a case that shows it."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from opspec_check.analysis.diagnosis import Blame, blame, blame_last
from opspec_check.analysis.tolerances import tolerance_of
from opspec_check.formats.json_writer import spell_case
from opspec_check.numerics.conversion import narrow
from opspec_check.numerics.distances import absolute_distances, ulp_distances
from opspec_check.runtime.errors import ResultMismatch, SnippetError
from opspec_check.runtime.events import Observer
from opspec_check.search.judge import PAST_LIMIT, Fault, Kind, Miss
from opspec_check.search.lab import Lab
from opspec_model.errors import Diagnostic, Location
from opspec_model.values.data_types import Array, is_float
from opspec_model.values.graph import Call, Case, Graph, Tensor, output_names
from opspec_model.values.js_values import spell_number
from opspec_model.values.wording import show_call, show_number

_ADVICE = {
    "invalid": "mend the function or, if the op should refuse this call, add a check to its definition",
    "wrong": "mend the formula: this is not a matter of precision",
    "overflow": "compute {} in float32, or rearrange the formula so that its steps stay in range",
    "inaccurate": "compute {} in float32, or rearrange the formula so that nothing cancels",
}


@dataclass(frozen=True)
class Finding:
    function: str
    kind: Kind
    data_type: str
    cause: str
    """The cause tells it from the function's other findings, and depends on no line or example."""
    what: str
    """What the first operation to go wrong did."""
    location: Location
    operation: str | None = None
    call: str = ""
    """The smallest call that shows it."""
    error: dict[str, Any] = field(default_factory=dict)
    """A wrong value has `output`, `index`, `actual`, `expected`, `absoluteError` and `ulp`."""
    outcome: str = ""
    case: Case | None = field(default=None, compare=False)
    """None only for a function that does not parse."""
    trial: Call | None = field(default=None, repr=False, compare=False)
    first_seen: str = ""
    code: str = ""
    """The line that `location` names."""
    symptom: str = ""
    """The symptom is the cause, less what triggers it."""
    accepted: bool = False
    """Whether a caveat or a baseline accounts for it."""
    is_declared: bool = False
    """Whether a caveat's bounds hold every example of it that was found."""
    is_slight: bool = False
    """A slight fault is a warning, unless the search is a deep one."""
    oversteps: tuple[str, ...] = ()
    """The bounds of the caveats that speak of its kind and type, but do not hold its example."""

    @property
    def key(self) -> tuple[str, str, str]:
        return self.kind, self.data_type, self.cause

    @property
    def example(self) -> str:
        return f"{self.call} {self.outcome}".strip()

    @property
    def message(self) -> str:
        return "; ".join(filter(None, (self.what, self.example)))

    def diagnostic(self, prefix: str = "", advise: bool = False) -> Diagnostic:
        kind = f"{self.kind} in {self.data_type}" if self.data_type else self.kind
        notes = [
            self.code and f"| {self.code}",
            self.example and f"smallest input: {self.example}",
            self.first_seen,
            *self.oversteps,
        ]
        if advise:
            notes.append(self._advice)
        message = f"{prefix}{self.function}: {kind}: {self.what}"
        return Diagnostic(message, self.location, tuple(filter(None, notes)))

    @property
    def _advice(self) -> str:
        if self.kind in ("invalid", "wrong"):
            return _ADVICE[self.kind]
        if not is_float(self.data_type):
            return f"compute in a type that holds every {self.data_type} value exactly"
        if self.data_type not in ("float32", "float64", "bfloat16"):
            return _ADVICE[self.kind].format(self.data_type)
        bounds = "where: …" + (", maxError: …" if self.kind == "inaccurate" else "")
        caveat = f"caveats: [{{kind: {self.kind}, dataTypes: [{self.data_type}], text: …, {bounds}}}]"
        # bfloat16 has the range of float32, so computing in that may be no cure.
        widen = (
            "compute bfloat16 in float32 if the function does not yet, "
            if self.data_type == "bfloat16"
            else ""
        )
        return f"{widen}rearrange the formula, or declare the limit: {caveat}"

    def as_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "dataType": self.data_type,
            "cause": self.cause,
            "line": self.location.line,
            "operation": self.operation,
            "message": self.message,
            "call": self.call,
            **self.error,
            "accepted": self.accepted,
            "case": self.case and spell_case(self.case),
        }


def blame_for(lab: Lab, trial: Call, fault: Fault) -> Blame:
    miss = fault.miss

    def rerun(observer: Observer, locates: bool) -> Array:
        outputs = lab.run(trial, observer, locates)
        return np.asarray(outputs[miss.output].data[miss.index] if miss else 0)

    if fault.kind == "invalid":
        return Blame(fault.detail, fault.operation, fault.location)
    if miss is None:
        return blame_last(rerun, fault.detail)
    return blame(rerun, miss.cause, miss.actual[miss.index], miss.truth[miss.index])


@np.errstate(all="ignore")
def make_finding(lab: Lab, trial: Call, fault: Fault, cause: str, blamed: Blame) -> Finding:
    error, outcome = _measure(fault.miss, lab.op.returns_sequence) if fault.miss else ({}, "")
    title = f"{lab.op.name} {trial.data_type} {fault.kind}: {cause}"
    return Finding(
        lab.op.name,
        fault.kind,
        trial.data_type,
        cause,
        blamed.what,
        blamed.location or lab.subject.location,
        blamed.operation,
        show_call(trial),
        error,
        outcome,
        _case(lab, trial, title, fault),
        trial,
        code=lab.subject.source.line_at(blamed.location)[:120],
        symptom=fault.symptom,
    )


def _measure(miss: Miss, is_one_of_several: bool) -> tuple[dict[str, Any], str]:
    actual, truth = (np.asarray(array[miss.index]) for array in (miss.actual, miss.truth))
    ulp = float(ulp_distances(actual, truth, miss.data_type))
    absolute = float(absolute_distances(actual, truth)) if is_float(actual) else ulp
    error = {
        "output": miss.output,
        "index": list(miss.index),
        "actual": spell_number(actual.item()),
        "expected": spell_number(truth.item()),
        "absoluteError": spell_number(absolute),
        "ulp": spell_number(int(ulp) if ulp < 2**53 else ulp),
    }
    place = (f" at {list(miss.index)}" if miss.truth.size > 1 else "") + (
        f" in output {miss.output}" if is_one_of_several else ""
    )
    digits = (show_number(narrow(value, miss.data_type)[()]) for value in (actual, truth))
    outcome = "gives {}{place}, not {}".format(*digits, place=place)
    if math.isfinite(ulp):
        outcome += f" (off by {show_number(absolute, digits=3)}, or {ulp:,.0f} ULP; {miss.tolerance} allowed)"
    return error, outcome


def _case(lab: Lab, trial: Call, title: str, fault: Fault) -> Case:
    try:
        call, is_sequence = lab.bind(trial), lab.op.returns_sequence
    except ResultMismatch:
        return Case(title, Graph.of(trial))
    try:
        # Without a kernel, a function that fails has no right answer to offer.
        truths = lab.reference(trial) if fault.symptom != PAST_LIMIT or lab.has_reference(call) else []
    except (SnippetError, ResultMismatch):
        truths = []
    expected = [Tensor.of(narrow(truth, call.output_type(index))) for index, truth in enumerate(truths)]
    named = replace(trial, outputs=output_names(len(lab.op.outputs) if is_sequence else None))
    graph = Graph.of(named, None if not expected else expected if is_sequence else expected[0])
    return Case(
        title, graph, fault.miss.tolerance if fault.miss else tolerance_of([call], call.output_type())
    )
