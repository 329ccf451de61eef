"""The page of every finding in the WebNN specification's steps and snippets."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from opspec.manual.finding_causes import Causes, Fix, as_read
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
Each finding has its line, its cause, and the smallest call found for it. Tensors are written in short:

| Notation | Meaning |
|---|---|
| `float32 [2, 3]` | In the steps, an operand with that data type and shape. |
| `[[1, 2]]` | In a snippet, a tensor with these values. |
| `<2×3 of 0>` | A tensor of the shape [2, 3], filled with 0. |
| `<1×9×2 from 0 to 1>` | A tensor of the shape [1, 9, 2], whose least value is 0 and whose greatest is 1. |

If values are wrong, one wrong element is shown. *Run it* opens the call as JavaScript for an
`MLGraphBuilder` named `builder`, with the right result in a comment. For a snippet, first paste the
specification's function, and those that it calls."""
_PARTLY_QUOTED = """\
Only the words that a fix replaces are quoted here. `opspec site --upstream CHECKOUT` quotes whole lines."""
_TITLES: dict[SpecPart, str] = {"steps": "Steps", "snippet": "Snippets"}


def pages(faults: SpecFaults, ops: Collection[str], lines: list[str] | None = None) -> Pages:
    """`lines` are those of the specification, to quote from."""
    parts = [
        *_totals(faults),
        md.heading("How to read a finding"),
        _NOTATION,
        "" if lines else _PARTLY_QUOTED,
    ]
    parts += [*_by_op(faults, Causes(faults, lines), ops), *_proposed(faults)]
    files = {
        _case_file(name): '{"cases": [\n' + ",\n".join(cases) + "\n]}\n"
        for name in faults.faulty["steps"]
        if (cases := _cases(faults, name))
    }
    return {"findings.md": md.page("Every finding of the audit", *parts), **files}


def _cases(faults: SpecFaults, name: str) -> list[str]:
    return [finding["case"] for finding in faults.findings("steps", name) if finding["case"]]


def _case_file(name: str) -> str:
    return f"findings/{name}.json"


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


def _by_op(faults: SpecFaults, causes: Causes, ops: Collection[str]) -> Iterator[str]:
    yield md.heading("In the specification")
    for name in _in_order([*faults.faulty["steps"], *faults.faulty["snippet"]]):
        yield md.heading(name, 3)
        for part in FAULTS:
            if faults.findings(part, name):
                yield " ".join(faults.sentences(part, name))
                yield from _findings(faults, causes, part, name)
        if name not in faults.others:
            yield f"{{.source}}\nopspec's own definition: {op_link(name, ops)}"


def _findings(faults: SpecFaults, causes: Causes, part: SpecPart, name: str) -> Iterator[str]:
    start, rows, others = faults.faulty[part][name]["line"], [], causes.fixes(part, name)
    for finding in faults.findings(part, name):
        shows_at = finding["line"] or start
        if fix := causes.fix_of(part, name, finding):
            others = [other for other in others if other != fix]
            line, cause = _cause(causes, part, fix, shows_at)
        else:
            # A step that is missing has no line of its own, so its finding stands at the method.
            is_missing = part == "steps" and finding["kind"] == "accepts"
            line, cause = shows_at, ["" if is_missing else causes.quotation(part, shows_at)]
        rows.append((_step_row if part == "steps" else _snippet_row)(finding, faults.line(line), cause))
    yield _table(rows)
    if others:
        yield f"The proposal also mends these faults of the {part}:"
        traced = (_cause(causes, part, fix, start) for fix in others)
        yield md.bullets([Markup(f"At {faults.line(line)}: {_stacked(cause)}") for line, cause in traced])
    if part == "steps" and _cases(faults, name):
        yield f"To see the steps go wrong, save {md.page_link(f'{name}.json', _case_file(name))} and run:"
        yield md.code_block(f"opspec run {name}.json --via text --spec index.bs", "sh")


def _cause(causes: Causes, part: SpecPart, fix: Fix, shows_at: int) -> tuple[int, list[str]]:
    """Return the line that an edit mends, and its reason with the words that are at fault."""
    line, words = fix.line_near(shows_at), fix.replaced_words
    link = md.file_link("See the fix", f"spec/{fix.proposal}/index.html#fix-{fix.number}")
    quotation = causes.quotation(part, line, words) if words or line == shows_at else ""
    return line, [f"{md.message(fix.edit.why)} {link}.", quotation]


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
    return md.rows(["Kind", "Cause, call and result"], rows, "findings")


def _step_row(finding: dict[str, Any], line: str, cause: Sequence[str]) -> list[Markup]:
    once = f", once the step on line {finding['behind']} is mended" if finding["behind"] else ""
    result = finding["outcome"] and f"It {as_read(finding['outcome'])}{once}."
    call = finding["call"] and md.code(finding["call"])
    return _row(finding, [line], [*cause, call, result], as_read(finding["what"]))


def _snippet_row(finding: dict[str, Any], line: str = "", cause: Sequence[str] = ()) -> list[Markup]:
    result = ""
    if "right" in finding:
        gives, right, ours = (finding[key] for key in ("gives", "right", "ours"))
        result = "" if gives == finding["what"] else f"It gives {md.text(gives)}. "
        result += f"The right result is {_outputs(right)}"
        result += (
            ", as opspec's snippet gives" if ours == right else f". opspec's snippet gives {_outputs(ours)}"
        )
        result += "." if finding["oursPasses"] else ", which is wrong too."
    lines = [*cause, md.code(finding["input"]), result]
    return _row(finding, [finding["dataType"], line], lines, md.message(finding["what"]))


def _outputs(text: str) -> str:
    """Several outputs are stored with commas between them, as the items of one output are."""
    depth, outputs = 0, list[str]()
    for piece in text.split(", "):
        outputs.append(f"{outputs.pop()}, {piece}" if depth else piece)
        depth += piece.count("[") - piece.count("]")
    return listed(map(md.code, outputs)) + (f" ({len(outputs)} outputs)" if len(outputs) > 1 else "")


def _row(finding: dict[str, Any], facts: list[str], lines: list[str], what: Markup) -> list[Markup]:
    kind = [md.badge(finding["kind"]), *(f"<small>{fact}</small>" for fact in facts if fact)]
    script = md.folded_code("Run it", finding["script"]) if finding.get("script") else ""
    return [Markup(" ".join(kind)), Markup(_stacked([*lines, f"<small>{what}</small>"]) + script)]


def _stacked(lines: Sequence[str]) -> str:
    return " <br>".join(filter(None, lines))
