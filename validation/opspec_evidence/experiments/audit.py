"""What the WebNN spec's decompositions get wrong, beside what ours give on the same inputs.

It also searches the three formulas that the description of pull request 957 proposes.
"""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from opspec_check.audit.functions import audit_functions
from opspec_check.numerics.conversion import narrow
from opspec_check.search.driver import search_subjects
from opspec_check.search.findings import Finding
from opspec_check.search.judge import KINDS, judge
from opspec_check.search.lab import Lab
from opspec_check.search.plan import USUAL_DEPTH
from opspec_check.search.report import SearchReport
from opspec_check.search.subject import Subject
from opspec_gen.render.examples import script_of
from opspec_model import Model
from opspec_model.definitions.snippets import Source
from opspec_model.errors import Location
from opspec_model.sources.bikeshed.spec import Spec, source_digest, source_in
from opspec_model.values.data_types import Array
from opspec_model.values.js_values import read_number
from opspec_model.values.wording import show_nested, show_number
from opspec_model.workers.progress import silent

PROPOSAL = "stable-decompositions"

_PULL_REQUEST = "https://github.com/webmachinelearning/webnn/pull/957"
# Each formula, and our own reading of it as code.
_PROPOSED = {
    "reduceLogSumExp": (
        "log(reduceSum(exp(x − max))) + max",
        """const top = builder.reduceMax(x, {axes: options.axes, keepDimensions: true});
        const logarithm = builder.log(builder.reduceSum(builder.exp(builder.sub(x, top)), options));
        return builder.add(logarithm, builder.reshape(top, logarithm.shape));""",
    ),
    "softplus": (
        "max(0, x) + log(1 + exp(−|x|))",
        """const decay = builder.exp(builder.neg(builder.abs(x)));
        return builder.add(builder.max(of(0), x), builder.log(builder.add(of(1), decay)));""",
    ),
    "tanh": (
        "sign(x) × (1 − e) / (1 + e), with e = exp(−2|x|)",
        """const e = builder.exp(builder.mul(of(-2), builder.abs(x)));
        return builder.mul(builder.sign(x), builder.div(builder.sub(of(1), e), builder.add(of(1), e)));""",
    ),
}


def run(model: Model, upstream: Path) -> dict[str, Any]:
    spec = Spec.read(source_in(upstream))
    reports = audit_functions(model, spec, None, {}, USUAL_DEPTH, 0, silent).reports
    kinds = Counter(finding.kind for report in reports for finding in report.findings)
    faulty = [report for report in reports if report.findings]
    return {
        "specSha256": source_digest(spec.file.text),
        "summary": {
            "decompositions": len(reports),
            "faulty": len(faulty),
            "findings": kinds.total(),
            "findingsByKind": {kind: kinds[kind] for kind in KINDS},
            "functionsByWorstKind": {k: [r.name for r in faulty if r.findings[0].kind == k] for k in KINDS},
            "clean": [report.name for report in reports if not report.findings],
        },
        "functions": [{"name": r.name, "line": r.location.line, "findings": _rows(model, r)} for r in faulty],
        "proposed": {
            "source": _PULL_REQUEST,
            "note": "The formulas are from the description of the pull request; the code is this project's.",
            "functions": [
                {"name": r.name, "formula": _PROPOSED[r.name][0], "findings": _rows(model, r)}
                for r in search_subjects(model, [_proposed(model, name) for name in _PROPOSED], USUAL_DEPTH)
            ],
        },
    }


def _proposed(model: Model, name: str) -> Subject:
    head = f"function {name}(builder, x, options) {{ const of = (n) => builder.constant(x.dataType, n);"
    here = Location(Path(__file__))
    return Subject(model.op(name), Source.generated(f"{head}\n{_PROPOSED[name][1]}}}", here), here, True)


def _rows(model: Model, report: SearchReport) -> list[dict[str, Any]]:
    ours = Lab(model, Subject.of(model, model.op(report.name)))
    return [_row(ours, finding) for finding in report.findings]


def _row(ours: Lab, finding: Finding) -> dict[str, Any]:
    row = {
        "kind": finding.kind,
        "dataType": finding.data_type,
        "cause": finding.cause,
        "line": finding.location.line,
        "operation": finding.operation,
        "what": finding.what,
        "input": finding.call,
        "script": finding.case and script_of(ours.op, finding.case, by_snippet=True),
    }
    if finding.trial is None:
        return row
    error, results = finding.error, [result.data for result in ours.run(finding.trial)]
    truths = [
        narrow(output, like.dtype.name)
        for output, like in zip(ours.reference(finding.trial), results, strict=True)
    ]
    output = error.get("output", 0)

    def text(arrays: list[Array]) -> str:
        """Return the one wrong element, or else every output."""
        if error:
            return show_number(arrays[output][tuple(error["index"])])
        return ", ".join(map(show_nested, arrays))

    actual = narrow(np.asarray(read_number(error.get("actual", 0))), results[output].dtype.name)[()]
    return row | {
        "gives": show_number(actual) if error else "an error" if finding.kind == "invalid" else finding.what,
        "right": text(truths),
        "ours": text(results),
        "oursPasses": judge(ours, finding.trial) == [],
        "absoluteError": error.get("absoluteError"),
        "ulp": error.get("ulp"),
    }
