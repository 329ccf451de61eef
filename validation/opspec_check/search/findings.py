"""A fault as it is reported: its cause, its smallest example, and a case that shows it."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from opspec_check.cases.compare import ulp_distances
from opspec_check.cases.tensors import spell_number, spell_tensor
from opspec_check.cases.tolerance import Tolerance, tolerance_of
from opspec_check.graph.data_types import Array, narrow
from opspec_check.js.sandbox import SnippetError
from opspec_check.search.blame import Blame
from opspec_check.search.judge import PAST_LIMIT, Fault, Kind, Miss
from opspec_check.search.lab import Lab
from opspec_check.search.leeway import gap
from opspec_check.search.trial import Trial, positional
from opspec_check.search.wording import call_text, is_uniform, number
from opspec_gen.errors import Diagnostic, Location

_ADVICE = {
    "invalid": "mend the function or, if the op should refuse this call, add a check to its definition",
    "wrong": "mend the formula: this is not a matter of precision",
    "overflow": "compute float16 in float32, or rearrange the formula so that its steps stay in range",
    "inaccurate": "compute float16 in float32, or rearrange the formula so that nothing cancels",
}


@dataclass(frozen=True)
class Finding:
    function: str
    kind: Kind
    data_type: str
    cause: str
    """Tells it from the function's other findings. It does not depend on lines or on the example."""
    what: str
    """What the first operation to go wrong did."""
    location: Location
    operation: str | None = None
    call: str = ""
    """The smallest call that shows it."""
    error: dict[str, Any] = field(default_factory=dict)
    """For a value: `output`, `index`, `actual`, `expected`, `absoluteError` and `ulp`."""
    outcome: str = ""
    case: dict[str, Any] | None = None
    """In the format of WPT's cases. None only for a function that does not parse."""
    trial: Trial | None = field(default=None, repr=False, compare=False)
    first_seen: str = ""
    code: str = ""
    """The line that `location` names."""
    accepted: bool = False
    """Whether a caveat or a baseline accounts for it."""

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
        ]
        if advise:
            can_declare = self.data_type == "float32" and self.kind in ("overflow", "inaccurate")
            caveat = f"caveats: [{{kind: {self.kind}, dataTypes: [float32], text: …}}]"
            declare = f"rearrange the formula, or declare the limit: {caveat}"
            notes.append(declare if can_declare else _ADVICE[self.kind])
        message = f"{prefix}{self.function}: {kind}: {self.what}"
        return Diagnostic(message, self.location, tuple(filter(None, notes)))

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
            "case": self.case,
        }


@np.errstate(all="ignore")
def make_finding(lab: Lab, trial: Trial, fault: Fault, cause: str, blamed: Blame) -> Finding:
    error, outcome = _measure(fault.miss, lab.op.returns_sequence) if fault.miss else ({}, "")
    source = lab.subject.source
    lines = dict(zip(source.origins, source.text.split("\n"), strict=True))
    title = f"{lab.op.name} {trial.data_type} {fault.kind}: {cause}"
    return Finding(
        lab.op.name,
        fault.kind,
        trial.data_type,
        cause,
        blamed.what,
        blamed.location or lab.subject.location,
        blamed.operation,
        call_text(lab.op, trial),
        error,
        outcome,
        _case(lab, trial, title, fault),
        trial,
        code=lines[blamed.location].strip()[:120] if blamed.location in lines else "",
    )


def _measure(miss: Miss, is_one_of_several: bool) -> tuple[dict[str, Any], str]:
    actual, truth = (np.asarray(array[miss.index]) for array in (miss.actual, miss.truth))
    ulp = float(ulp_distances(actual, truth, miss.data_type))
    absolute = float(gap(actual, truth)) if actual.dtype.kind == "f" else ulp
    error = {
        "output": miss.output,
        "index": list(miss.index),
        "actual": spell_number(actual.item()),
        "expected": spell_number(truth.item()),
        "absoluteError": spell_number(absolute),
        "ulp": spell_number(int(ulp) if ulp < 2**53 else ulp),
    }
    place = (
        f" at {list(miss.index)}" * (miss.truth.size > 1) + f" in output {miss.output}" * is_one_of_several
    )
    digits = (number(narrow(value, miss.data_type)[()]) for value in (actual, truth))
    outcome = "gives {}{place}, not {}".format(*digits, place=place)
    if math.isfinite(ulp):
        outcome += (
            f" (off by {number(float(f'{absolute:.3g}'))}, or {ulp:,.0f} ULP; {miss.tolerance} allowed)"
        )
    return error, outcome


def _case(lab: Lab, trial: Trial, title: str, fault: Fault) -> dict[str, Any]:
    call = lab.bind(trial)
    inputs: dict[str, Any] = {}

    def name_input(name: str, array: Array) -> str:
        name += str(len(inputs)) if isinstance(trial.values[name], list) else ""
        inputs[name] = _tensor(array)
        return name

    values = positional(lab.op, {name: _plain(value) for name, value in trial.mapped(name_input).items()})
    arguments = [{name: value} for name, value in zip([*call.arguments, "options"], values, strict=False)]
    operator: dict[str, Any] = {"name": lab.op.name, "arguments": arguments, "outputs": "output"}
    graph: dict[str, Any] = {"inputs": inputs, "operators": [operator]}
    try:
        # Without a kernel, a function that fails has no right answer to offer.
        truths = lab.reference(trial) if fault.symptom != PAST_LIMIT or lab.has_reference(call) else []
    except SnippetError:
        truths = []
    if lab.op.returns_sequence:
        operator["outputs"] = [f"output{index}" for index in range(len(truths) or len(lab.op.outputs))]
    if truths:
        names = operator["outputs"] if lab.op.returns_sequence else ["output"]
        tensors = (_tensor(narrow(truth, call.output_type(i))) for i, truth in enumerate(truths))
        graph["expectedOutputs"] = dict(zip(names, tensors, strict=True))
    tolerance: Tolerance = fault.miss.tolerance if fault.miss else tolerance_of([call], call.output_type())
    return {
        "name": title,
        "tolerance": {"metric": tolerance.metric, "value": tolerance.value},
        "graph": graph,
    }


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value if isinstance(value, bool | str) else spell_number(value)


def _tensor(array: Array) -> dict[str, Any]:
    if array.size <= 16 or not is_uniform(array):
        return spell_tensor(array)
    fill = spell_tensor(array.flat[:1])["data"][0]
    return {"data": fill, "descriptor": {"shape": list(array.shape), "dataType": array.dtype.name}}
