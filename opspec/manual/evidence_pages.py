"""Stored results that are too long for a written page: the audit's findings, and the matrix of cases."""

from collections.abc import Collection, Iterator
from itertools import groupby
from typing import Any

from opspec.manual.myst import Pages, md
from opspec.manual.op_pages import op_link
from opspec.project import BUNDLED
from opspec_evidence.experiments import audit, discrimination
from opspec_gen.render.markup import Markup
from opspec_model.proposal import load_proposal
from opspec_model.wording import plural

_FAILS, _PASSES = Markup("**✕**"), "·"

_MATRIX = """\
Each of [the cases that tell accumulators apart](accumulators.md#cases-that-tell-accumulators-apart), on an
emulated backend that sums in each mode and ignores the request for float32. **✕** is a case that fails, and
so catches that mode. The last row of each op is ✕ if WPT has a float16 case of that op which fails.

A good case fails on the left, in the {narrowModes} modes with a stage narrower than float32, and passes on
the right, in the {wideModes} that meet it. The results are from
`opspec experiment discrimination --wpt PATH`. In a narrow window the table scrolls sideways."""
_FINDINGS = """\
Every finding in the decompositions of the WebNN specification, with the smallest input found for it. Read
[the summary](audit.md#findings-in-the-webnn-spec) first: it names the commit, explains the causes, and marks
the findings that lie outside a scope which the specification states for its snippet.

*Ours* is what opspec's decomposition gives for the same input, and `<2×3 of 0>` is a tensor filled with one
value. The results are from `opspec experiment audit --upstream CHECKOUT`."""


def pages(ops: Collection[str]) -> Pages:
    def evidence(proposal: str, name: str) -> Any:
        return load_proposal(proposal, [BUNDLED / "spec"]).evidence[name]

    return {
        "discrimination.md": _matrix(evidence(discrimination.PROPOSAL, "discrimination"), ops),
        "findings.md": md.page(
            "Every finding of the audit", *_findings(evidence(audit.PROPOSAL, "audit"), ops)
        ),
    }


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


def _findings(result: dict[str, Any], ops: Collection[str]) -> Iterator[str]:
    yield _FINDINGS
    yield md.heading("In the specification")
    for function in sorted(result["functions"], key=lambda function: function["name"]):
        yield md.heading(function["name"], 3)
        count = plural(len(function["findings"]), "finding")
        yield f"{count} in the function at line {function['line']}. Ours: {op_link(function['name'], ops)}."
        yield _table(function["findings"])
    proposed = result["proposed"]
    yield md.heading("In the formulas proposed upstream")
    yield f"{md.link('A pull request', proposed['source'])} proposes these. {md.text(proposed['note'])}"
    for function in proposed["functions"]:
        yield md.heading(f"{function['name']}, as proposed", 3)
        yield f"{{.formula}}\n{md.code(function['formula'])}"
        yield _table(function["findings"]) or "Nothing was found."


def _table(findings: list[dict[str, Any]]) -> str:
    rows = []
    for finding in findings:
        what = md.text(finding["what"]) + (f" (line {finding['line']})" if finding["line"] else "")
        lines = [md.code(finding["input"])] if finding["input"] else []
        if "right" in finding:
            gives = "" if finding["gives"] == finding["what"] else f"Gives {md.text(finding['gives'])}. "
            limit = "" if finding["oursPasses"] else ", which is wrong too"
            lines.append(
                Markup(f"{gives}Right: {md.text(finding['right'])}. Ours: {md.text(finding['ours'])}{limit}.")
            )
        kind = f"{md.badge(finding['kind'])}<br><small>{md.text(finding['dataType'] or '')}</small>"
        rows.append([Markup(kind), Markup("<br>".join([*lines, f"<small>{what}</small>"]))])
    return md.rows(["Kind", "Input, result and cause"], rows, "findings")
