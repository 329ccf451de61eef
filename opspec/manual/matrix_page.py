"""The stored matrix of cases against accumulators, which is too long for a written page."""

from collections.abc import Collection
from itertools import groupby
from typing import Any

from opspec.manual.myst import Pages, md
from opspec.manual.op_pages import op_link
from opspec.project import BUNDLED
from opspec_evidence.experiments import discrimination
from opspec_model.project.proposal import load_proposal
from opspec_model.sources.bikeshed.markup import Markup

_FAILS, _PASSES = Markup("**✕**"), "·"

_MATRIX = """\
Each of [the cases that tell accumulators apart](accumulators.md#cases-that-tell-accumulators-apart), on an
emulated backend that sums in each mode and ignores the request for float32. **✕** is a case that fails, and
so catches that mode. The last row of each op is ✕ if WPT has a float16 case of that op which fails.

A good case fails on the left, in the {narrowModes} modes with a stage narrower than float32, and passes on
the right, in the {wideModes} that meet it. The results are from
`opspec experiment discrimination --wpt PATH`. In a narrow window the table scrolls sideways."""


def pages(ops: Collection[str]) -> Pages:
    evidence = load_proposal(discrimination.PROPOSAL, [BUNDLED / "spec"]).evidence
    return {"discrimination.md": _matrix(evidence["discrimination"], ops)}


def _matrix(result: dict[str, Any], ops: Collection[str]) -> str:
    modes = result["modes"]
    order = sorted(range(len(modes)), key=lambda index: modes[index]["meetsFloat32"])
    rows: list[list[object]] = []
    for op, cases in groupby(result["cases"], lambda case: case["op"]):
        for position, case in enumerate(cases):
            title = case["name"].partition("accumulatorType=float32 ")[2] or case["name"]
            marks = [_FAILS if case["verdicts"][index] == "x" else _PASSES for index in order]
            rows.append(["" if position else op_link(op, ops), title, *marks])
        marks = [_FAILS if op in modes[index]["wptOps"] else _PASSES for index in order]
        rows.append(["", Markup("*WPT's cases*"), *marks])
    head = ["Op", "Case", *(md.code(modes[index]["mode"]) for index in order)]
    introduction = _MATRIX.format(**result["summary"])
    return md.page("Cases against modes", introduction, md.rows(head, rows, "wide matrix cases"), wide=True)
