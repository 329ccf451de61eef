"""Runs cases on a browser's own WebNN, which also says whether a call is valid."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import tee

from opspec_check.backends.browser import Browser, BrowserAnswer, BrowserError
from opspec_check.backends.interface import Crashed, Refused
from opspec_check.cases.verdicts import CaseResult, Verdict
from opspec_check.real_runtimes.backend_runner import BackendRunner, NamedOutputs, NoOutputs
from opspec_check.runtime.execution import Via
from opspec_check.runtime.sandbox import Script
from opspec_check.runtime.traces import UNTRACEABLE, GraphTrace, limited_operands, trace
from opspec_model import Model
from opspec_model.values.graph import Case, Graph, Tensor
from opspec_model.values.wording import show_tensor


@dataclass(frozen=True)
class BrowserRequest:
    graph: Graph
    output_names: tuple[str, ...] = ()
    """What the case calls the graph's outputs."""
    excuse: str | None = None
    """Why the browser's own limits allow it to refuse the graph."""


def request_for(browser: Browser, traced: GraphTrace) -> BrowserRequest:
    excuses = (
        browser.excuse(call.op.name, limited_operands(call, results)) for call, results in traced.calls
    )
    return BrowserRequest(traced.as_graph(), tuple(traced.outputs), next(filter(None, excuses), None))


def outputs_from(request: BrowserRequest, answer: BrowserAnswer) -> NamedOutputs | NoOutputs:
    """A browser fails if it crashes, or if it refuses a valid graph that its limits allow."""
    if isinstance(answer, Refused):
        return NoOutputs(str(answer), "failed" if isinstance(answer, Crashed) else "skipped")
    if isinstance(answer, BrowserError):
        return NoOutputs(request.excuse) if request.excuse else NoOutputs(f"got a {answer}", "failed")
    return dict(zip(request.output_names, answer, strict=False))


class BrowserRunner(BackendRunner):
    """`functions` are a specification's own, by op, to run in place of the snippets."""

    why_not_taken = "opspec gives a browser no scripts, and no graphs that build() is to refuse"

    def __init__(self, model: Model, browser: Browser, functions: Mapping[str, Script] | None = None) -> None:
        super().__init__(model, browser.name, browser.identity)
        self._browser, self._functions = browser, functions

    def cautions(self) -> list[str]:
        return self._browser.cautions()

    def takes(self, case: Case) -> bool:
        """A NotSupportedError comes only from `build()`, which an invalid graph is never given to."""
        return case.is_runnable and case.graph.expected_error in (None, "TypeError")

    def _request(self, case: Case, via: Via) -> BrowserRequest:
        graph = case.graph
        if not graph.needs_values:
            graph = replace(graph, inputs={n: Tensor(t.data_type, t.shape) for n, t in graph.inputs.items()})
        if graph.expected_error:
            return BrowserRequest(graph, excuse=self._excuse_if_valid(graph))
        return request_for(self._browser, trace(self.model, graph, via, self._functions))

    def _excuse_if_valid(self, graph: Graph) -> str | None:
        """A TypeError that only the browser's limits call for does not show that a graph is invalid."""
        with suppress(*UNTRACEABLE):
            return request_for(self._browser, trace(self.model, replace(graph, expected_error=None))).excuse
        return None

    def _ask(self, requests: Iterable[BrowserRequest]) -> Iterator[NamedOutputs | NoOutputs]:
        sent, kept = tee(requests)
        answers = self._browser.answer(request.graph for request in sent)
        for request, answer in zip(kept, answers, strict=True):
            if request.graph.expected_error and isinstance(answer, list):
                given = ", ".join(map(show_tensor, answer))
                yield NoOutputs(
                    f"expected a TypeError, but the browser accepts the call and gives {given}", "failed"
                )
            elif isinstance(answer, BrowserError) and answer.name == request.graph.expected_error:
                yield NoOutputs(request.excuse) if request.excuse else NoOutputs("", "passed")
            else:
                yield outputs_from(request, answer)

    def run(self, case: Case, vias: tuple[Via, ...] = ("kernel",)) -> CaseResult:
        """The definitions do not judge a case that expects an error."""
        if not (self.takes(case) and case.graph.expected_error):
            return super().run(case, vias)
        answers = ((via, self._answers[case.graph, via]) for via in vias)
        return CaseResult(
            tuple(Verdict(via, it.status, it.reason) for via, it in answers if isinstance(it, NoOutputs))
        )
