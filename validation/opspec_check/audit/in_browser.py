"""The part of an audit that runs graphs in a browser, and the reports of what the browser gets wrong."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from opspec_check.backends.browser import Browser, BrowserError
from opspec_check.formats.json_writer import cases_text, spell_case
from opspec_check.real_runtimes.graphs.reports import FindingReport
from opspec_check.real_runtimes.graphs.search import GraphFinding, search_graphs
from opspec_model import Model
from opspec_model.errors import Diagnostic, Location
from opspec_model.files.outputs import generated_folder
from opspec_model.files.text import write_text
from opspec_model.sources.bikeshed.spec import Mismatch, Spec
from opspec_model.values.graph import Case
from opspec_model.values.wording import plural, show_call, show_tensor
from opspec_model.workers.progress import Progress, silent

USUAL_GRAPHS, DEEP_GRAPHS = 2_000, 10_000


@dataclass(frozen=True)
class BrowserDisagreement:
    op: str
    location: Location
    """It is that of the op's steps."""
    report: FindingReport
    is_confirmed: bool
    """Whether the report's page went wrong in the same way."""

    @property
    def case(self) -> Case:
        finding = self.report.finding
        return Case(self.report.title, replace(finding.graph, expected=finding.mismatch.expected))

    def diagnostic(self) -> Diagnostic:
        graph = self.report.finding.graph
        notes = [
            *(
                f"{name}: {'the constant ' if it.constant else ''}{show_tensor(it)}"
                for name, it in graph.inputs.items()
            ),
            *(f"{', '.join(call.output_names)} = {show_call(call)}" for call in graph.calls),
            *([f"the outputs are {', '.join(graph.expected)}"] if len(graph.calls) > 1 else []),
            *([] if self.is_confirmed else ["its page did not reproduce this"]),
        ]
        return Diagnostic(self.report.title, self.location, tuple(notes), "warning", "browser")

    def as_json(self) -> dict[str, Any]:
        finding = self.report.finding
        return {
            "op": self.op,
            "ops": finding.ops,
            "line": self.location.line,
            "kind": finding.mismatch.kind,
            "message": self.report.title,
            "confirmed": self.is_confirmed,
            "case": spell_case(self.case),
        }


@dataclass(frozen=True)
class BrowserAudit:
    backend: dict[str, str]
    graphs: int
    mismatches: int
    """How many of the graphs went wrong, before they were shrunk and grouped."""
    disagreements: list[BrowserDisagreement]
    cautions: list[str]

    def diagnostics(self) -> Iterator[Diagnostic]:
        return (disagreement.diagnostic() for disagreement in self.disagreements)

    def summary(self) -> str:
        confirmed = sum(disagreement.is_confirmed for disagreement in self.disagreements)
        counts = (
            f"{self.backend['name']} {self.backend['version']} goes wrong on {self.mismatches:,} of "
            f"{plural(self.graphs, 'generated graph')}, which shrink to "
            f"{plural(len(self.disagreements), 'disagreement')}; {confirmed} confirmed by their pages"
        )
        return ". ".join([counts, *self.cautions])

    def as_json(self) -> dict[str, Any]:
        return {
            "backend": self.backend,
            "graphs": {"tried": self.graphs, "wrong": self.mismatches},
            "disagreements": [disagreement.as_json() for disagreement in self.disagreements],
        }


def write_reports(folder: Path, disagreements: Sequence[BrowserDisagreement]) -> None:
    """Each disagreement gets a report and its page, and all are cases for `opspec run`."""
    disagreements = _distinct(disagreements)
    with generated_folder(folder, "audit", removes_stale=True) as stage:
        for number, found in enumerate(disagreements, 1):
            name = f"{number:02}-{'-'.join(found.report.finding.ops)}"
            write_text(stage / f"{name}.html", found.report.page())
            write_text(stage / f"{name}.md", found.report.markdown(f"{name}.html"))
        write_text(stage / "cases.json", cases_text((it.case for it in disagreements), "found by opspec"))


def _distinct(disagreements: Sequence[BrowserDisagreement]) -> list[BrowserDisagreement]:
    """A call and a graph that meet the same exception are one thing to file, and the call is the simpler."""
    alike: dict[Hashable, list[BrowserDisagreement]] = {}
    for index, found in enumerate(disagreements):
        finding = found.report.finding
        alike.setdefault(finding.key if finding.mismatch.kind == "throws" else index, []).append(found)
    return [min(group, key=lambda it: it.case.graph.needs_values) for group in alike.values()]


def audit_in_browser(
    model: Model, spec: Spec, browser: Browser, count: int, seed: int = 0, progress: Progress = silent
) -> BrowserAudit:
    """The graphs use the ops of today's WebNN that the text has, and no proposal."""
    today = model.with_proposals([])
    ops = [op for op in today.ops.values() if op.name in spec.methods and not op.definition.declared_only]
    search = search_graphs(today, browser, ops, count, seed, progress)
    backend = browser.identity.as_data(browser.name)
    found = [_disagreement(spec, browser, finding) for finding in search.findings]
    found.sort(key=lambda it: it.location.line or 0)
    return BrowserAudit(backend, search.answered, search.mismatches, found, browser.cautions())


def _disagreement(spec: Spec, browser: Browser, finding: GraphFinding) -> BrowserDisagreement:
    answer = finding.mismatch.answer
    op = (
        answer.method if isinstance(answer, BrowserError) and answer.method in finding.ops else finding.ops[0]
    )
    return confirmed(browser, finding, op, steps_of(spec, op))


def steps_of(spec: Spec, op: str) -> Location:
    try:
        return spec.file.at(spec.steps(op).start)
    except Mismatch:
        return spec.file.at(spec.method(op).span.start)


def confirmed(
    browser: Browser, finding: GraphFinding, op: str, location: Location, remark: str = ""
) -> BrowserDisagreement:
    """Write the finding's page, and open it. `remark` says what the steps do with its call."""
    answer = finding.mismatch.answer
    steps = f"{op}(), from line {location.line} of {location.path.name}. {remark}".rstrip()
    report = FindingReport(finding, browser.identity, browser.device, steps)
    kind, text = browser.verdict_of(report.page())
    has_same_words = not isinstance(answer, BrowserError) or answer.message in text
    return BrowserDisagreement(op, location, report, kind == finding.mismatch.kind and has_same_words)
