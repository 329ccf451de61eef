"""What the search says of an op's own snippet besides its findings: of its caveats, and of idle code."""

from collections.abc import Iterator
from dataclasses import replace

from opspec_check.search.branches import Branch, users_of
from opspec_check.search.caveats import can_hold_for
from opspec_check.search.report import SearchReport
from opspec_model import Model, Op
from opspec_model.errors import Diagnostic

_SHOWN_CHARACTERS = 80


def with_remarks(model: Model, ops: list[Op], reports: list[SearchReport], deep: bool) -> list[SearchReport]:
    remarked = []
    for op, report in zip(ops, reports, strict=True):
        slight = [f for f in report.findings if f.is_slight and not (f.accepted or deep)]
        idle = map(_never_runs, idle_branches(model, report, reports))
        remarks = [*report.remarks, *_caveats(op, report, deep), *idle]
        for diagnostic in (finding.diagnostic(advise=True) for finding in slight):
            notes = (
                *diagnostic.notes,
                "a float32 implementation can do no better, so only --deep fails for it",
            )
            remarks.append(replace(diagnostic, notes=notes, severity="warning"))
        findings = tuple(finding for finding in report.findings if finding not in slight)
        remarked.append(replace(report, findings=findings, remarks=tuple(remarks)))
    return remarked


def _is_complete(report: SearchReport) -> bool:
    """A function that throws, or whose formula is wrong, may never get as far as its caveat."""
    return not report.is_cut_short and not {finding.kind for finding in report.findings} & {
        "invalid",
        "wrong",
    }


def _caveats(op: Op, report: SearchReport, deep: bool) -> Iterator[Diagnostic]:
    for index, caveat in enumerate(op.definition.caveats):
        location = op.node.at("caveats", index)
        if caveat.kind == "overflow" and not caveat.is_bounded:
            message = f"{op.name}: this caveat is unbounded, so it excuses an overflow on any input"
            yield Diagnostic(message, location, ("state the inputs that it applies to in 'where'",), "note")
        if others := [name for name in caveat.data_types if not can_hold_for(caveat, name)]:
            message = f"{op.name}: without 'maxError', a caveat does not account for {', '.join(others)}"
            yield Diagnostic(message, location, ("compute a narrow type in float32",), "warning")
        elif (deep or caveat.example) and _is_complete(report) and index not in report.confirmed:
            message = f"{op.name}: the search finds no '{caveat.kind}' within this caveat to confirm it"
            hint = "remove it, or give it an 'example' that shows the limit and keeps to its bounds"
            yield Diagnostic(message, location, (hint,), "warning")


def idle_branches(model: Model, report: SearchReport, reports: list[SearchReport]) -> Iterator[Branch]:
    """A helper's branch is idle only if no op reaches it. The first op that has the helper reports it."""
    by_name = {other.name: other for other in reports}
    for branch in report.missed:
        users = [report.name] if branch.function == report.name else users_of(model, branch.function)
        searched = [by_name.get(name) for name in users]
        if users[:1] == [report.name] and all(other and branch in other.missed for other in searched):
            yield branch


def _never_runs(branch: Branch) -> Diagnostic:
    code = branch.code[:_SHOWN_CHARACTERS] + ("…" if len(branch.code) > _SHOWN_CHARACTERS else "")
    message = f"{branch.function}: this branch never runs in the search, so it is untested: {code}"
    hint = "add a case that reaches it or, if no valid call can, remove it"
    return Diagnostic(message, branch.location, (hint,), "warning")
