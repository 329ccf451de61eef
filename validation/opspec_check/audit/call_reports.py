"""Shows where a browser, a text and the definitions disagree about calls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from opspec_check.audit.in_browser import BrowserDisagreement, confirmed, steps_of
from opspec_check.audit.three_ways import CallDisagreement, ThreeEndings, ThreeWays
from opspec_check.backends.browser import Browser, BrowserError
from opspec_check.formats.json_writer import spell_case
from opspec_check.real_runtimes.graphs.judge import GraphMismatch, MismatchKind
from opspec_check.real_runtimes.graphs.search import GraphFinding
from opspec_check.step_trials.findings import abridged, brief_call
from opspec_gen.render.executable import rest_of_webnn
from opspec_model import Model
from opspec_model.errors import Diagnostic, Location
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.values.graph import Case, Graph, output_names
from opspec_model.values.wording import first_few, plural
from opspec_model.workers.progress import Progress
from opspec_steps.run.interpreter import Interpreter

_HEADLINES = {
    "text": "the text stands alone",
    "definition": "opspec's definition stands alone",
    "browser": "the browser stands alone",
    "each": "no two sides agree",
}


@dataclass(frozen=True)
class CallReport:
    found: CallDisagreement
    location: Location
    page: BrowserDisagreement | None
    """There is one if the browser differs from both other sides. The rest of the audit shows the others."""

    @property
    def message(self) -> str:
        return f"{first_few(self.found.ops)}: {_HEADLINES[str(self.found.smallest.alone)]}"

    def diagnostic(self) -> Diagnostic:
        found, smallest = self.found, self.found.smallest
        notes = [
            f"smallest of {plural(found.calls, 'call')}: {brief_call(smallest.call)}",
            f"the text {smallest.text.words}",
            f"the definition {smallest.definition.words}",
            f"the browser {smallest.browser.words}",
        ]
        if found.wpt_tests:
            notes.append(
                f"WPT has it in {plural(len(found.wpt_tests), 'test')}, such as: {found.wpt_tests[0]}"
            )
        elif found.wpt_tests is not None:
            notes.append("no test of WPT makes such a call")
        if self.page and not self.page.is_confirmed:
            notes.append("its page did not reproduce this")
        return Diagnostic(self.message, self.location, tuple(notes), "warning", "browser")

    def as_json(self) -> dict[str, Any]:
        found, smallest = self.found, self.found.smallest
        return {
            "op": smallest.call.op,
            "kind": "call",
            "message": self.message,
            "ops": found.ops,
            "line": self.location.line,
            "alone": smallest.alone,
            "calls": found.calls,
            "call": brief_call(smallest.call),
            **{side: getattr(smallest, side).words for side in ("text", "definition", "browser")},
            "wptTests": found.wpt_tests,
            "confirmed": self.page and self.page.is_confirmed,
            "case": spell_case(Case(abridged(brief_call(smallest.call)), _graph(smallest))),
        }


class CallAudit:
    """It needs the browser of a finished comparison to be open still, to confirm each page."""

    def __init__(self, compared: ThreeWays) -> None:
        self.compared, self.excused = compared.compared, compared.excused
        spec, reports = compared.steps.spec, []
        for found in compared.disagreements:
            smallest = found.smallest
            place = (
                Location(spec.file.path, smallest.line) if smallest.line else steps_of(spec, smallest.call.op)
            )
            page = None
            if smallest.alone in ("browser", "each"):
                remark = f"On this call, the text {smallest.text.words}."
                page = confirmed(compared.browser, _finding(smallest), smallest.call.op, place, remark)
            reports.append(CallReport(found, place, page))
        self.reports = sorted(reports, key=lambda report: report.location.line or 0)

    def diagnostics(self) -> Iterator[Diagnostic]:
        return (report.diagnostic() for report in self.reports)

    def summary(self) -> str:
        sides = [report.found.smallest.alone for report in self.reports]
        counts = "; ".join(
            f"{words} in {sides.count(side)}" for side, words in _HEADLINES.items() if side in sides
        )
        return (
            f"Of {plural(self.compared, 'call')}, the browser's limits excuse {self.excused.total():,}, and "
            f"{sum(report.found.calls for report in self.reports):,} others show "
            f"{plural(len(sides), 'disagreement')}{': ' if counts else ''}{counts}"
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "calls": {"compared": self.compared, "excused": dict(sorted(self.excused.items()))},
            "disagreements": [report.as_json() for report in self.reports],
        }


def _graph(found: ThreeEndings) -> Graph:
    """It expects what the definition does."""
    if not (outputs := found.definition.outputs):
        # A case file needs a name even for the result of a call that throws.
        return replace(Graph.of(replace(found.call, outputs=output_names(None))), expected_error="TypeError")
    return Graph.of(found.call, outputs if found.returns_list else outputs[0])


def _finding(found: ThreeEndings) -> GraphFinding:
    graph, answer = _graph(found), found.answer
    kind: MismatchKind
    if isinstance(answer, list):
        kind, what = "shape" if graph.expected else "accepts", f"it {found.browser.words}"
    else:
        kind, what = "throws" if isinstance(answer, BrowserError) else "crashes", str(answer)
    return GraphFinding(graph, GraphMismatch(kind, what, graph.expected, answer))


def audit_calls(
    model: Model, spec: Spec, browser: Browser, wpt: Sequence[Path] | None, seed: int, progress: Progress
) -> CallAudit:
    """The definitions are those of today's WebNN, with no proposal."""
    today = model.with_proposals([])
    comparison = ThreeWays(today, Interpreter(spec, rest_of_webnn(today, spec)), browser, progress)
    comparison.compare(seed, wpt)
    return CallAudit(comparison)
