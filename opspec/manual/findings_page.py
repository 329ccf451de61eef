"""The page of every finding in the WebNN specification's steps and snippets."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from opspec.manual.myst import Pages, md
from opspec.manual.op_pages import op_link
from opspec.manual.spec_faults import FAULTS, SpecFaults, SpecPart, proposal_link
from opspec_model.sources.bikeshed.markup import Markup, listed
from opspec_model.values.wording import plural

_INTRODUCTION = """\
`opspec audit` makes **{total}** in the WebNN specification at commit `{commit}`: {steps} in the numbered
*steps* that check a call, and {snippets} in the *snippets*, the sample JavaScript that emulates one op with
others. A *finding* is one way in which the text departs from opspec's definition of the op."""
_READING = """\
One slip can give several findings: one for each op that shares the step, or for each data type. The audit
does not read prose, so some calls lie outside the scope that the specification states for a snippet.
[The audit](audit.md) explains the method. The results are from
`opspec experiment step-audit --upstream CHECKOUT` and `opspec experiment audit --upstream CHECKOUT`."""
_NOTATION = """\
Each finding has the smallest call found for it. `float32 [2, 3]` in the steps is an operand of that type and
shape. In a snippet's call a list holds values, and `<2×3 of 0>` is a tensor filled with one value. If values
are wrong, one wrong element is shown; otherwise every output is."""
_TITLES: dict[SpecPart, str] = {"steps": "Steps", "snippet": "Snippets"}


def pages(faults: SpecFaults, ops: Collection[str]) -> Pages:
    parts = [*_totals(faults), *_by_op(faults, ops), *_proposed(faults)]
    return {"findings.md": md.page("Every finding of the audit", *parts)}


def _totals(faults: SpecFaults) -> Iterator[str]:
    found = {
        part: [
            (name, finding["kind"]) for name in faults.faulty[part] for finding in faults.findings(part, name)
        ]
        for part in FAULTS
    }
    steps, snippets = len(found["steps"]), len(found["snippet"])
    total = plural(steps + snippets, "finding")
    yield _INTRODUCTION.format(total=total, commit=faults.commit[:7], steps=steps, snippets=snippets)
    totals, kinds = [], []
    for part, title in _TITLES.items():
        totals.append(
            [title, faults.executed[part], len(faults.faulty[part].keys() - faults.others), len(found[part])]
        )
        for kind, fault in FAULTS[part].items():
            names = [name for name, other in found[part] if other == kind]
            links = ", ".join(
                md.page_link(name, f"#{name.lower().replace(' ', '-')}") for name in _in_order(names)
            )
            meaning = f"**{plural(len(names), 'finding')}.** The {part} {fault}. <br><small>{links}</small>"
            kinds += [[md.badge(kind), Markup(meaning)]] if names else []
    yield md.rows(["Part", "Ops run", "With findings", "Findings"], totals)
    answers = Counter(faults.mended_by(part, name, kind) for part in FAULTS for name, kind in found[part])
    unanswered = answers.pop(None, 0)
    shares = listed(f"{proposal_link(str(name))} addresses {count}" for name, count in answers.most_common())
    yield f"Of the findings, {shares}. No proposal here addresses the other {unanswered}."
    yield md.rows(["Kind", "Meaning, and the ops"], kinds, "findings")
    yield _READING


def _by_op(faults: SpecFaults, ops: Collection[str]) -> Iterator[str]:
    yield md.heading("In the specification")
    yield _NOTATION
    for name in _in_order([*faults.faulty["steps"], *faults.faulty["snippet"]]):
        yield md.heading(name, 3)
        for part in FAULTS:
            if findings := faults.findings(part, name):
                yield " ".join(faults.sentences(part, name))
                row = _step_row if part == "steps" else _snippet_row
                start = faults.faulty[part][name]["line"]
                yield _table([row(finding, faults.line(finding["line"] or start)) for finding in findings])
        if name not in faults.others:
            yield f"{{.source}}\nopspec's own definition: {op_link(name, ops)}"


def _proposed(faults: SpecFaults) -> Iterator[str]:
    proposed = faults.audit["proposed"]
    yield md.heading("In the formulas proposed upstream")
    yield f"{md.link('A pull request', proposed['source'])} proposes these. {md.text(proposed['note'])}"
    for function in proposed["functions"]:
        yield md.heading(f"{function['name']}, as proposed", 3)
        yield f"{{.formula}}\n{md.code(function['formula'])}"
        yield _table([_snippet_row(finding) for finding in function["findings"]]) or "Nothing was found."


def _in_order(names: list[str]) -> list[str]:
    return sorted(set(names), key=str.lower)


def _table(rows: list[list[Markup]]) -> str:
    return md.rows(["Kind", "Call, result and cause"], rows, "findings")


def _step_row(finding: dict[str, Any], line: str) -> list[Markup]:
    once = f", once the step on line {finding['behind']} is mended" if finding["behind"] else ""
    result = finding["outcome"] and f"It {md.message(finding['outcome'])}{once}."
    return _row(finding, [line], finding["call"], result)


def _snippet_row(finding: dict[str, Any], line: str = "") -> list[Markup]:
    result = ""
    if "right" in finding:
        gives, right, ours = (finding[key] for key in ("gives", "right", "ours"))
        result = "" if gives == finding["what"] else f"It gives {md.text(gives)}. "
        result += f"The right result is {_outputs(right)}"
        result += (
            ", as opspec's snippet gives" if ours == right else f". opspec's snippet gives {_outputs(ours)}"
        )
        result += "." if finding["oursPasses"] else ", which is wrong too."
    return _row(finding, [finding["dataType"], line], finding["input"], result)


def _outputs(text: str) -> str:
    """Several outputs are stored with commas between them, as the items of one output are."""
    depth, outputs = 0, list[str]()
    for piece in text.split(", "):
        outputs.append(f"{outputs.pop()}, {piece}" if depth else piece)
        depth += piece.count("[") - piece.count("]")
    return listed(map(md.code, outputs)) + (f" ({len(outputs)} outputs)" if len(outputs) > 1 else "")


def _row(finding: dict[str, Any], facts: list[str], call: str | None, result: str) -> list[Markup]:
    kind = [md.badge(finding["kind"]), *(f"<small>{fact}</small>" for fact in facts if fact)]
    lines = [call and md.code(call), result, f"<small>{md.message(finding['what'])}</small>"]
    return [Markup(" ".join(kind)), Markup(" <br>".join(filter(None, lines)))]
